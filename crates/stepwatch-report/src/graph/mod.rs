//! Pictures of one change.

pub(crate) mod axis;
pub(crate) mod histogram;
pub(crate) mod mermaid;
pub(crate) mod sparkline;
pub(crate) mod svg;

pub use sparkline::Sparkline;
