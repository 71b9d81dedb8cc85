//! Results: what harnesses measured, with no commit attached.
//!
//! A [`Harness`] says how its output is recognised, and its reader fills a [`Sink`] with values of
//! some [`Metric`]. `text` offers a file to the readers, and `documents` finds the JSON in it.

mod by_benchmark;
mod configs;
mod distinct;
pub(crate) mod documents;
pub(crate) mod error_bar;
pub(crate) mod fact;
mod file_state;
mod harness;
mod markers;
pub(crate) mod metric;
mod metrics;
pub(crate) mod newest;
mod outline;
mod places;
mod sink;
pub(crate) mod text;

pub(crate) use by_benchmark::ByBenchmark;
pub(crate) use distinct::Distinct;
pub(crate) use harness::{Harness, Shape};
pub(crate) use metric::Metric;
pub(crate) use metrics::Metrics;
pub(crate) use outline::{Outline, picked};
pub(crate) use sink::{BenchmarkId, Sink};
