//! Code size and disassembly differences. Internal to stepwatch: this API may change in any release.
//!
//! [`compare`] makes a `selection` of files. It `open`s each as a `listing` or as `native` code, and matches the
//! methods of each `pair`. Only where their fingerprints differ is their `code` read again, and put into `hunks`.

mod budget;
mod code;
mod compared;
mod error;
mod file;
mod hunks;
mod listing;
mod metric;
mod native;
mod open;
mod pair;
mod selection;
mod sizes;
pub mod summary;

pub use budget::Budget;
pub use compared::{Compared, Options, compare};
pub use error::Error;
pub use metric::{Metric, Metrics};
pub use open::may_be_code;
pub use pair::{Method, Pair};
pub use selection::Selection;
pub use sizes::{Sizes, sizes};
pub use summary::Summary;
