//! Pictures of one change.

mod axis;
pub(crate) mod histogram;
pub(crate) mod mermaid;
mod sparkline;
pub(crate) mod svg;

pub use sparkline::Sparkline;
