//! Settings and use cases. Internal to stepwatch: this API may change in any release.
//!
//! [`Settings::load`], then [`Input::read`], then [`Detection::new`]. [`ReportPaths`] writes the
//! reports and [`json`] gives the objects that commands print.

pub mod code;
mod comparison;
mod detection;
mod digest;
pub mod explanation;
mod input;
pub mod inputs;
pub mod json;
pub mod matrix;
mod outputs;
pub mod pull_request;
mod remote;
pub mod revisions;
mod settings;
pub mod setup;
pub mod stored;
mod suspects;
pub mod wire;

pub use comparison::{Sides, SidesError};
pub use detection::Detection;
pub use input::{Input, InputError, measurement_facts, shared_facts};
pub use outputs::{OutputError, ReportPaths, TextFile};
pub use remote::{RemoteComparison, RemoteTriage, Server, ServerError};
pub use settings::{
    CodeSettings, CommandLine, LabSettings, ServedProject, ServerSettings, Settings, SettingsError,
    parse_duration, parse_size,
};
pub use stepwatch_analysis::{CompareOptions, LEAST_POINTS};
