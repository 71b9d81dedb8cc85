//! The harnesses that save their results as JSON, CSV or a folder.

pub(crate) mod hyperfine;
