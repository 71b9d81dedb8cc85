//! Builds commits and measures them against each other. `docs/bisect.md` has the rules.
//!
//! The `workshop` keeps one build of each commit, made by the `recipe`. `versus` hands two of them to the
//! lab's engine, compares their `listings`, and leaves `keepsakes`. `bisection` lets the search ask the `line` of
//! commits for runs, which a `gauge` reads and the `journal` remembers. The `checkout` is measured in place.

mod bisection;
mod checkout;
mod gauge;
mod journal;
mod keepsakes;
mod line;
mod listings;
mod recipe;
mod selection;
mod shelf;
mod versus;
mod workshop;

use std::io;
use std::path::PathBuf;

pub use bisection::{Bisection, Question, Suspect};
pub use checkout::{Audience, Measured, measure_checkout};
pub use gauge::{Gauge, Gauged};
pub use stepwatch_bisect::{Difference, Ending, Verdict};
use stepwatch_git::GitError;
use stepwatch_lab::bench::BenchError;
use stepwatch_lab::engine::Observer;
use stepwatch_lab::process::ProcessError;
pub use versus::{Contested, Versed, VersusOptions};
pub use workshop::Workshop;

use crate::SettingsError;

/// Who is told how the work goes.
pub trait Watcher: Observer {
    /// What is being done now.
    fn status(&mut self, text: &str);
    /// What the user should know.
    fn note(&mut self, text: &str);
    /// Keeps the status out of the way of other output.
    fn aside(&mut self, print: &mut dyn FnMut());
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Bench(#[from] BenchError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("cannot write in {}: {cause}; --work-dir names another folder", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("{0}")]
    Refused(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Sixteen hexadecimal digits, for a file's name.
fn digest(text: &str) -> String {
    crate::digest::first_digits(text, 16)
}

/// A reason, with the end of what the command printed below it.
fn with_last_words(reason: &str, words: &str) -> String {
    words.lines().fold(reason.to_owned(), |text, line| format!("{text}\n  | {line}"))
}
