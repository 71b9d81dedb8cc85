//! Inputs for benchmarks: measuring the identifiers of a code base, and generating from what was measured.

mod generation;
mod histogram;
mod languages;
mod literals;
mod measurement;
mod scanner;

use std::io;
use std::path::PathBuf;

pub use generation::{Generated, Lengths, Mix, Request};
pub use languages::Language;
pub use measurement::Measurement;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    #[error("{}: {problem}", file.display())]
    Histogram { file: PathBuf, problem: String },
    #[error("{0}")]
    Request(String),
    #[error(transparent)]
    Impossible(#[from] stepwatch_inputs::Error),
}

/// UTF-8, or what a byte-order mark says, with every line ended by `\n`.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
