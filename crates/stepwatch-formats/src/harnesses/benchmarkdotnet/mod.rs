//! BenchmarkDotNet's JSON exports, its summary as CSV or Markdown (which the console prints too), and
//! the folder that holds them. Each form is turned into a `report`. Each launch is a process of its own.

mod csv;
mod folder;
mod json;
mod markdown;
mod report;
mod summary;

use crate::results::{Harness, Shape};

const NAME: &str = "benchmarkdotnet";

pub(crate) const OUTPUTS: &[Harness] = &[
    Harness { name: NAME, shape: Shape::JsonList { recognises: json::recognises, read: json::read } },
    Harness { name: NAME, shape: Shape::AnyLog(csv::read) },
    Harness { name: NAME, shape: Shape::Log { markers: &["Method ", "Method|"], read: markdown::read } },
    Harness { name: NAME, shape: Shape::Folder { recognises: folder::recognises, read: folder::read } },
];
