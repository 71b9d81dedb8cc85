//! The harnesses that save their results as JSON, CSV or a folder.

pub(crate) mod benchmarkdotnet;
pub(crate) mod bmf;
mod cells;
pub(crate) mod criterion;
pub(crate) mod custom_json;
pub(crate) mod google_benchmark;
pub(crate) mod hyperfine;
pub(crate) mod hyperfine_tables;
pub(crate) mod jmh;
pub(crate) mod pyperf;
pub(crate) mod pytest_benchmark;
pub(crate) mod vitest;
