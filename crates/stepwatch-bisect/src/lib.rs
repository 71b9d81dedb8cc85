//! The search for a slow commit in noisy measurements. Internal to stepwatch: this API may change in any
//! release. `docs/bisect.md` explains the method.
//!
//! Commits are places on one line: 0 is the good end. The crate starts no process and reads no clock, and
//! the same answers from a [`Bench`] lead to the same questions, which is how a search resumes.
//!
//! A model of the `noise` steers the search (`belief`, `choice`), but blames nobody. Only a `duel` does:
//! fresh runs in random order, judged by a test (`evidence`) that holds however wrong the model is.

mod belief;
mod bench;
mod choice;
mod duel;
mod evidence;
mod finding;
mod fit;
mod mirror;
mod noise;
mod search;
mod size;
mod trial;

pub use bench::{Bench, Options, Reading, Stage, Stop};
pub use finding::{Difference, Ending, Finding, Step, Suspect, Undone, Verdict};
pub use search::{LEAST_SHARE, bisect, confirm};
