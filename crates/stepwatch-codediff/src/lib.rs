//! Code size and disassembly differences. Internal to stepwatch.

mod code;
mod error;
mod file;
mod metric;

pub use code::Code;
pub use error::Error;
pub use file::{Body, CodeFile, Section, Source};
pub use metric::{Metric, Metrics};
