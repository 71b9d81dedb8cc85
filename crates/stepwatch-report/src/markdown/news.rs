//! Short texts for a forge: a comment on what became of an incident, and the summary of a flood.

use std::collections::BTreeMap;

use stepwatch_model::{Commits, Direction, EventKind, IncidentId, IncidentState, Member};

use super::case::{other_fixers, series_name};
use super::{described_commit, issue_reference, linked_commit, text};
use crate::source::Source;
use crate::wording::{self, count};
use crate::{Case, Report, Suspect};

const MOST_ROWS: usize = 15;

pub(crate) fn news(report: &Report, case: &Case, numbers: &BTreeMap<IncidentId, u64>) -> String {
    let (incident, commits) = (&case.incident, &report.history.commits);
    let is_regression = incident.direction == Direction::Regression;
    let last = |kinds: &[EventKind]| incident.events.iter().rev().find(|event| kinds.contains(&event.kind));
    let note = last(&[EventKind::Triaged]).and_then(|event| event.note.as_deref());
    let note = note.map(|note| format!(" Note: {}", text::prose(note))).unwrap_or_default();
    match incident.state {
        IncidentState::Fixed => {
            let by = incident.fixed_by.map(|it| {
                let (time, subject) = (commits.time(it), wording::subject(commits, it));
                format!(" by {}", described_commit(report.source().as_ref(), commits.id(it), time, subject))
            });
            let word = if is_regression { "Fixed" } else { "Undone" };
            let (by, others) = (by.unwrap_or_default(), other_fixers(case));
            format!("**{word}**{by}{others}\n\n{}{}", reverts(report, case), recoveries(report, case))
        }
        IncidentState::Open if case.recovered() > 0 => format!(
            "**Partly {}:** {} of {} back at the old level.\n\n{}",
            if is_regression { "fixed" } else { "undone" },
            case.recovered(),
            count(incident.members.len(), "series"),
            recoveries(report, case)
        ),
        IncidentState::Open => {
            let why =
                last(&[EventKind::Reopened, EventKind::Triaged]).map(|event| text::prose(&event.detail));
            format!("**Open again.** {}\n", why.unwrap_or_default())
        }
        IncidentState::Withdrawn => {
            format!("**Withdrawn.** {}\n", text::prose(incident.withdrawal.as_deref().unwrap_or_default()))
        }
        // GitHub marks an issue as a duplicate on these very words.
        IncidentState::Merged => {
            let into = incident.merged_into.map(|id| issue_reference(id, numbers));
            format!("Duplicate of {}\n", into.unwrap_or_else(|| "another incident".into()))
        }
        IncidentState::Accepted => {
            format!("**Accepted:** a person took the new level as the baseline.{note}\n")
        }
        IncidentState::Noise => format!("**Noise:** a person found this to be no real change.{note}\n"),
    }
}

/// Of the unmeasured commits that may be the fix, the likeliest.
fn reverts(report: &Report, case: &Case) -> String {
    const MOST: usize = 3;
    let reverts =
        case.before_fix.iter().filter(|it| it.subject.as_ref().is_some_and(|it| it.starts_with("Revert")));
    let line = |it: &Suspect| {
        let commit = described_commit(report.source().as_ref(), &it.id, None, it.subject.as_deref());
        format!("Among those is {commit}\n\n")
    };
    reverts.take(MOST).map(line).collect()
}

/// The numbers of the series that are back.
fn recoveries(report: &Report, case: &Case) -> String {
    let (commits, source) = (&report.history.commits, report.source());
    let changes = report.incident_of(case).into_iter().flat_map(|incident| &incident.recoveries);
    let levels: BTreeMap<_, _> = changes
        .map(|&change| &report.findings.changes[change])
        .map(|change| (&report.series_of(change).key, change.after.value))
        .collect();
    let row = |Member { series, before, after, unit, recovered_at, .. }: &Member| {
        let level = |value: f64| text::quantity(&unit.format(value));
        let now = levels.get(series).copied().map(level).unwrap_or_default();
        let commit = linked_commit(source.as_ref(), commits.id((*recovered_at)?));
        Some(text::row([series_name(series), level(*before), level(*after), now, commit]))
    };
    let rows: String = case.incident.members.iter().filter_map(row).take(MOST_ROWS).collect();
    let table =
        format!("| Benchmark | Baseline | Then | Now | Since |\n| :-- | --: | --: | --: | :-- |\n{rows}");
    match case.recovered().checked_sub(MOST_ROWS) {
        Some(rest @ 1..) => format!("{table}\nAnd {}.\n", count(rest, "more series")),
        _ => table,
    }
}

/// The body of one issue for many incidents, worst first.
pub fn flood_summary(
    cases: &[&Case],
    (commits, source_url): (&Commits, Option<&str>),
    most_bytes: usize,
) -> String {
    /// For the line that counts the rows left out.
    const LAST_LINE: usize = 100;
    let source = source_url.and_then(|url| Source::new(url, None));
    let mut page = format!(
        "{} came at once, which is more than one run may file. So many often share a cause outside the code, \
         such as a new machine or compiler. `stepwatch report ID` shows one, and `stepwatch file ID` gives it an \
         issue of its own. Closing this issue accepts all that are still open.\n\n\
         | Incident | State | Largest change | Size | Series | First bad |\n| --: | :-- | :-- | --: | --: | :-- |\n",
        count(cases.len(), "incident")
    );
    for (shown, case) in cases.iter().enumerate() {
        let (incident, largest) = (&case.incident, &case.incident.members[0]);
        let row = text::row([
            incident.id.to_string(),
            text::prose(&case.state(commits)),
            series_name(&largest.series),
            wording::size_of_move([largest.before, largest.after], largest.ratio),
            incident.members.len().to_string(),
            linked_commit(source.as_ref(), commits.id(incident.range.first_bad)),
        ]);
        if page.len() + row.len() + LAST_LINE > most_bytes {
            let rest = count(cases.len() - shown, "more incident");
            return page + &format!("\nAnd {rest}, which `stepwatch incidents` lists.\n");
        }
        page += &row;
    }
    page
}
