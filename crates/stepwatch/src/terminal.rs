//! Findings, for a person at a terminal.

mod cases;
pub mod code;
mod comparison;
pub mod explain;
mod incidents;
mod leftovers;
mod revisions;
pub mod run;
mod screen;
mod status;
mod summary;
mod table;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use stepwatch_report::Report;

pub use self::cases::{most_series, print_analysis, print_cases, print_open_cases, print_triaged};
pub use self::comparison::print_comparison;
pub use self::revisions::{print_bisection, print_jobs, print_news};
use self::screen::{FAINT, Screen};
pub use self::status::{print_runs, print_status};

/// Without `all_changes`, each list keeps only its worst entries.
pub fn print_findings(out: &mut dyn Write, report: &Report, all_changes: bool) -> io::Result<()> {
    print_on(&mut Screen::new(out, screen::width()), report, all_changes)
}

fn print_on(screen: &mut Screen, report: &Report, all_changes: bool) -> io::Result<()> {
    let mut limit = Limit::new(all_changes);
    summary::print(screen, report)?;
    incidents::print(screen, report, &mut limit)?;
    leftovers::print_changes(screen, report, &mut limit)?;
    leftovers::print_bad_runs(screen, report, &mut limit)?;
    if limit.reached {
        screen.blank()?;
        screen.paragraph(0, &[(FAINT, "--all lists everything, and --html FILE draws every series.")])?;
    }
    Ok(())
}

/// Cuts lists short, and remembers whether it had to.
struct Limit {
    lifted: bool,
    reached: bool,
}

impl Limit {
    fn new(lifted: bool) -> Self {
        Self { lifted, reached: false }
    }

    fn print_hint(&self, screen: &mut Screen) -> io::Result<()> {
        if !self.reached {
            return Ok(());
        }
        screen.blank()?;
        screen.paragraph(0, &[(FAINT, "--all lists everything.")])
    }

    /// The entries to show, and those to only count.
    fn split<'a, T>(&mut self, entries: &'a [T], most: usize) -> (&'a [T], &'a [T]) {
        // "And 1 more" would take the very line that it saves.
        if self.lifted || entries.len() <= most + 1 {
            return (entries, &[]);
        }
        self.reached = true;
        entries.split_at(most)
    }
}
