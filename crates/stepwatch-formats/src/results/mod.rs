//! Results: what harnesses measured, with no commit attached.
//!
//! A [`Harness`] says how its output is recognised, and its reader fills a [`Sink`] with values of
//! some [`Metric`]. `text` offers a file to the readers, and `documents` finds the JSON in it.

mod documents;
mod harness;
pub(crate) mod metric;
pub(crate) mod newest;
mod sink;
pub(crate) mod text;

pub(crate) use harness::{Harness, Shape};
pub(crate) use metric::Metric;
pub(crate) use sink::{BenchmarkId, Sink};
