//! What was seen but opened no incident: other changes, and bad runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use stepwatch_model::{Change, CommitIndex};
use stepwatch_report::Report;
use stepwatch_report::wording::{self, count};

use super::Limit;
use super::screen::{BOLD, FAINT, PLAIN, Screen};
use super::table::Table;

const MOST_CHANGES: usize = 4;
const MOST_BAD_RUNS: usize = 3;

pub fn print_changes(screen: &mut Screen, report: &Report, limit: &mut Limit) -> io::Result<()> {
    let (actionable, dismissed): (Vec<_>, Vec<_>) =
        report.changes_largest_first().into_iter().partition(|change| change.actionable());
    // An incident's state already tells of its recoveries, so only the full list has them.
    let is_recovery = |change: &Change| {
        let incident = report.findings.incidents.iter().find(|incident| Some(incident.id) == change.incident);
        incident.is_some_and(|incident| incident.direction != change.direction)
    };
    let is_listed = |change: &&Change| change.incident.is_none() || (limit.lifted && is_recovery(change));
    let actionable: Vec<_> = actionable.into_iter().filter(is_listed).collect();

    let heading = count(actionable.len(), "other actionable change");
    print_list(screen, report, limit, [&heading, ""], &actionable)?;
    let heading = format!("{} not actionable", count(dismissed.len(), "change"));
    print_list(screen, report, limit, [&heading, &tally_failed_checks(&dismissed)], &dismissed)
}

fn print_list(
    screen: &mut Screen,
    report: &Report,
    limit: &mut Limit,
    [heading, note]: [&str; 2],
    changes: &[&Change],
) -> io::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    screen.blank()?;
    screen.paragraph(0, &[(BOLD, heading), (PLAIN, note)])?;
    let (shown, hidden) = limit.split(changes, MOST_CHANGES);
    let table = Table::new(report, shown, screen);
    table.print_heading(screen)?;
    for change in shown {
        table.print_row(screen, change)?;
        let mut place = format!("at {}", commit_and_date(report, change.commit));
        place.extend(change.incident.map(|incident| format!(" · undoes incident {incident}")));
        let failed = change.checks.iter().filter(|check| !check.passed);
        let mut reasons = failed.map(|check| format!("{}: {}", check.name, check.detail));
        place.extend(reasons.next().map(|reason| format!(" · {reason}")));
        screen.paragraph(4, &[(FAINT, &place)])?;
        if limit.lifted {
            reasons.try_for_each(|reason| screen.paragraph(4, &[(FAINT, &reason)]))?;
        }
    }
    screen.rest(hidden.len(), "smaller change")
}

/// `(failed checks: 12 size, 3 machine)`.
fn tally_failed_checks(changes: &[&Change]) -> String {
    let mut tally = BTreeMap::new();
    for name in changes.iter().flat_map(|change| wording::failed_checks(change)) {
        *tally.entry(name).or_insert(0_usize) += 1;
    }
    let mut tally: Vec<_> = tally.into_iter().collect();
    tally.sort_by_key(|&(_, number)| Reverse(number));
    let tally: Vec<_> = tally.iter().map(|(name, number)| format!("{number} {name}")).collect();
    format!("(failed checks: {})", tally.join(", "))
}

pub fn print_bad_runs(screen: &mut Screen, report: &Report, limit: &mut Limit) -> io::Result<()> {
    let mut runs: Vec<_> = report.findings.bad_runs.iter().collect();
    if runs.is_empty() {
        return Ok(());
    }
    runs.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
    screen.blank()?;
    let note = "(most benchmarks far worse than in the runs around)";
    screen.paragraph(0, &[(BOLD, &count(runs.len(), "bad run")), (PLAIN, note)])?;
    let (shown, hidden) = limit.split(&runs, MOST_BAD_RUNS);
    for run in shown {
        let config = if run.config.is_empty() {
            String::new()
        } else {
            format!(" on {}", wording::labels(&run.config))
        };
        let line = format!("{}{config}: {}", commit_and_date(report, run.commit), wording::bad_run(run));
        screen.paragraph(2, &[(PLAIN, &line)])?;
    }
    screen.rest(hidden.len(), "milder run")
}

fn commit_and_date(report: &Report, commit: CommitIndex) -> String {
    let commits = &report.history.commits;
    let date = wording::date(commits, commit).map(|date| format!(" ({date})")).unwrap_or_default();
    format!("{}{date}", commits.short_id(commit))
}
