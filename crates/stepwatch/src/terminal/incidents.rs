//! The incidents, worst first, each with its largest changes.

use std::io;

use stepwatch_model::{Change, CommitIndex, Incident, IncidentState};
use stepwatch_report::Report;
use stepwatch_report::wording::{self, count};

use super::Limit;
use super::screen::{BOLD, FAINT, PLAIN, Screen, colour, fit};
use super::table::Table;

const MOST_INCIDENTS: usize = 8;
const MOST_ROWS: usize = 5;
const MOST_RELATED: usize = 5;

pub fn print(screen: &mut Screen, report: &Report, limit: &mut Limit) -> io::Result<()> {
    let incidents = report.incidents_worst_first();
    let (shown, hidden) = limit.split(&incidents, MOST_INCIDENTS);
    let changes: Vec<_> = shown.iter().map(|incident| report.changes_of(incident)).collect();
    let lists: Vec<_> = changes.iter().map(|changes| limit.split(changes, MOST_ROWS)).collect();
    let rows: Vec<&Change> = lists.iter().flat_map(|(rows, _)| rows.iter().copied()).collect();
    let table = Table::new(report, &rows, screen);

    for (place, (incident, (rows, smaller))) in shown.iter().zip(lists).enumerate() {
        screen.blank()?;
        print_heading(screen, report, incident)?;
        if place == 0 {
            table.print_heading(screen)?;
        }
        rows.iter().try_for_each(|change| table.print_row(screen, change))?;
        if let Some(next) = smaller.first() {
            let more =
                format!("and {}, the largest {}", count(smaller.len(), "more series"), wording::size(next));
            screen.paragraph(2, &[(FAINT, &more)])?;
        }
    }
    if !hidden.is_empty() {
        screen.blank()?;
        screen.paragraph(0, &[(PLAIN, &format!("And {}.", count(hidden.len(), "more incident")))])?;
    }
    Ok(())
}

fn print_heading(screen: &mut Screen, report: &Report, incident: &Incident) -> io::Result<()> {
    let commits = &report.history.commits;
    let id = |commit: CommitIndex| commits.short_id(commit);
    let state = wording::state(incident);
    let state = match (incident.fixed_by, incident.recoveries.len()) {
        (Some(commit), _) => format!("({state} by {})", id(commit)),
        (None, 0) => format!("({state})"),
        (None, back) => format!("({state}: {back} of {} back)", incident.changes.len()),
    };
    let is_open = incident.state == IncidentState::Open;
    let accent = if is_open { colour(incident.direction).bold() } else { BOLD };
    let name = format!("Incident {}", incident.id);
    screen.paragraph(
        0,
        &[(accent, &name), (BOLD, &format!("· {}", report.headline(incident))), (PLAIN, &state)],
    )?;

    let range = incident.range;
    let mut suspects = if commits.count_in_git(range) == Some(1) {
        format!("suspect: {}", id(range.first_bad))
    } else {
        format!(
            "suspects: {}..{}, {}",
            id(range.last_good),
            id(range.first_bad),
            wording::suspects(commits, range)
        )
    };
    if let Some(subject) =
        wording::subject(commits, range.first_bad).filter(|_| commits.count_in_git(range) == Some(1))
    {
        suspects += &format!(" {}", fit(subject, 56));
    }
    if !incident.related.is_empty() {
        let related: Vec<_> = incident.related.iter().take(MOST_RELATED).map(ToString::to_string).collect();
        let more = if incident.related.len() > MOST_RELATED { " and more" } else { "" };
        suspects += &format!("; possibly related to incident {}{more}", related.join(", "));
    }
    screen.paragraph(2, &[(PLAIN, &suspects)])
}
