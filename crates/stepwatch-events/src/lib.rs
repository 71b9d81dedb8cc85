//! Streams of events from a run. Internal to stepwatch: this API may change in any release.
//!
//! [`read`] turns JSON lines (`json_lines`) or a .NET trace (`nettrace`, then `dotnet`) into a [`Stream`],
//! which has metrics of its own. [`parting`] finds where the streams of slow runs leave those of fast ones.

mod dotnet;
mod input;
mod json_lines;
mod nettrace;
mod parting;
mod stream;

pub use dotnet::{Collect, Gathered, dotnet_environment, gather_trace, is_dotnet_metric, par_factor};
pub use input::{StreamError, compressed, read, read_from, recognise};
pub use parting::{Curve, Difference, Finding, Parting, Place, Subject, parting};
pub use stream::{Format, Metric, Stream};

/// The variable that names the file to which a program may append its events, as JSON lines.
pub const EVENTS_VARIABLE: &str = "STEPWATCH_EVENTS";

/// The fact by which a table names each run's stream, relative to the table's folder.
pub const EVENTS_FACT: &str = "events";
