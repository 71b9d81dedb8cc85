//! Google Benchmark's JSON, CSV and console table. Each form is turned into `rows`, which tells
//! repetitions from the aggregates that sum them up. Repetitions come from one process.

mod console;
mod context;
mod csv;
mod json;
mod rows;

use crate::results::{Harness, Shape};

const NAME: &str = "google-benchmark";

pub(crate) const OUTPUTS: &[Harness] = &[
    Harness { name: NAME, shape: Shape::JsonList { recognises: json::recognises, read: json::read } },
    Harness { name: NAME, shape: Shape::AnyLog(csv::read) },
    Harness { name: NAME, shape: Shape::Log { markers: &[" Iterations"], read: console::read } },
];
