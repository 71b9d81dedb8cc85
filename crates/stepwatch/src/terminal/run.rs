//! What `run` measured, or would run.

use std::io::{self, Write};
use std::path::Path;

use anstyle::AnsiColor;
use stepwatch_lab::benchfile::Benchfile;
use stepwatch_lab::process::{Launch, quoted};
use stepwatch_model::Unit;
use stepwatch_model::comparison::ComparisonTable;
use stepwatch_report::matrix::Account;
use stepwatch_report::wording::count;

use super::print_comparison;
use super::screen::{self, BOLD, FAINT, PLAIN, Screen};

pub fn print_matrix(
    out: &mut dyn Write,
    account: &Account,
    table: Option<&ComparisonTable>,
    all: bool,
) -> io::Result<()> {
    Screen::new(out, screen::width()).paragraph(0, &[(PLAIN, &account.headline)])?;
    if let Some(table) = table {
        writeln!(out)?;
        print_comparison(out, table, all)?;
    }
    let screen = &mut Screen::new(out, screen::width());
    for listing in &account.listings {
        screen.heading(listing.title)?;
        let headings = listing.headings.iter().map(|&heading| heading.into()).collect();
        let rows: Vec<_> = [headings].into_iter().chain(listing.rows.iter().cloned()).collect();
        screen.columns(&rows, &vec![PLAIN; listing.headings.len()], 1)?;
    }
    if !account.warnings.is_empty() || !account.remarks.is_empty() {
        screen.blank()?;
    }
    for warning in &account.warnings {
        screen.paragraph(0, &[(AnsiColor::Yellow.on_default().bold(), "Warning:"), (PLAIN, warning)])?;
    }
    account.remarks.iter().try_for_each(|remark| screen.paragraph(0, &[(PLAIN, remark)]))
}

/// Commands are never wrapped or cut, so that they can be pasted. `folder` is where runs' files would go.
pub fn print_dry_run(out: &mut dyn Write, benchfile: &Benchfile, folder: &Path) -> io::Result<()> {
    let (screen, plan) = (&mut Screen::new(out, screen::width()), &benchfile.plan);
    for build in &benchfile.builds {
        let title = build.variant.as_ref().map_or("build".into(), |name| format!("build of {name}"));
        screen.line(&[(BOLD, format!("# {title}"))])?;
        print_launch(screen, &build.launch)?;
    }
    for (place, (cell, job)) in plan.cells.iter().zip(&benchfile.jobs).enumerate() {
        let (runs, launch) = (plan.runs_of(cell), job.launch_in(folder));
        let mut terms =
            format!("{}{}", if runs.is_fixed() { "" } else { "up to " }, count(runs.most(), "run"));
        terms.extend(
            launch
                .time_limit
                .map(|it| format!(", each within {}", Unit::Nanoseconds.format(it.as_nanos() as f64))),
        );
        terms.extend(launch.cpus.iter().map(|cpus| format!(", on CPU {cpus}")));
        screen.line(&[(BOLD, format!("# {}", plan.name_of(place))), (FAINT, format!("; {terms}"))])?;
        print_launch(screen, &launch)?;
    }
    let (warmups, seed) = (count(plan.schedule.warmup, "warm-up"), plan.schedule.seed);
    screen.line(&[(FAINT, format!("# {warmups} of each, then rounds shuffled by seed {seed}"))])
}

fn print_launch(screen: &mut Screen, launch: &Launch) -> io::Result<()> {
    let word = |text: &std::ffi::OsStr| quoted(&text.to_string_lossy()).into_owned();
    let folder = launch.folder.iter().map(|folder| format!("cd {}", word(folder.as_os_str())));
    let removed = launch.removed_variables.iter().map(|name| format!("unset {}", word(name)));
    let added = launch.variables.iter().map(|(name, value)| format!("{}={} \\", word(name), word(value)));
    for line in folder.chain(removed).chain(added).chain([launch.command_line()]) {
        screen.line(&[(PLAIN, line)])?;
    }
    screen.blank()
}
