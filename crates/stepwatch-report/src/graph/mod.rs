//! Pictures of one change or series.

pub(crate) mod axis;
pub(crate) mod histogram;
pub(crate) mod mermaid;
pub(crate) mod sparkline;
pub(crate) mod svg;
pub(crate) mod thumbnail;

pub use sparkline::Sparkline;
