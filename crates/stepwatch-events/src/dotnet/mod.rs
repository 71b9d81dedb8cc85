//! The garbage collections of a .NET process.

mod metrics;
mod tracing;

use std::io::Read;

pub(crate) use metrics::metric;
pub use metrics::{is_dotnet_metric, par_factor};
pub use tracing::{Collect, Gathered, dotnet_environment, gather_trace};

use crate::Stream;

/// The fields of a collection.
pub(crate) mod fields {
    pub const PAUSE: &str = "pause";
    pub const DURATION: &str = "duration";
    pub const SUSPENSION: &str = "suspension";
    pub const PINNED: &str = "pinned_objects";
    pub const HEAP_BEFORE: &str = "heap_before";
    pub const HEAP_AFTER: &str = "heap_after";
    pub const PROMOTED: &str = "promoted";
    pub const ALLOCATED: &str = "allocated";
    pub const FRAGMENTATION: &str = "fragmentation";
    pub const TYPE: &str = "type";
    pub const BACKGROUND: &str = "background";
}

pub(crate) fn is_trace(head: &[u8]) -> bool {
    head.starts_with(b"Nettrace")
}

pub(crate) fn read(_: impl Read) -> Result<Stream, String> {
    Err(format!("cannot be read yet, so it gives no {}", metrics::USUAL[0]))
}
