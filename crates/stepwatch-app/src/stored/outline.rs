//! An incident in a few lines of plain text, as the terminal and the inbox list it.

use serde::{Deserialize, Serialize};
use stepwatch_model::{Commits, Direction, IncidentState, Member, SeriesKey, short_id};
use stepwatch_report::Case;
use stepwatch_report::wording::{self, shorten};
use utoipa::ToSchema;

use super::Cases;

const LONGEST_SUBJECT: usize = 56;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Outline {
    pub id: u32,
    pub direction: String,
    pub state: String,
    pub historical: bool,
    pub headline: String,
    /// The state in words, such as `partly fixed: 2 of 5 back`.
    pub standing: String,
    /// Its suspects or culprits, with any cause and note that a person recorded.
    pub remarks: Vec<String>,
    /// The address of its issue.
    pub issue: Option<String>,
    pub series_count: usize,
    /// The largest changes.
    pub series: Vec<OutlinedSeries>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OutlinedSeries {
    pub name: String,
    pub levels: String,
    pub size: String,
    pub remark: String,
}

impl Cases {
    /// Worst first.
    pub fn outlines(&self, most_series: usize) -> Vec<Outline> {
        let mut cases: Vec<_> = self.cases.iter().collect();
        cases.sort_by(Case::worst_first);
        cases.into_iter().map(|case| Outline::of(case, &self.commits, most_series)).collect()
    }
}

impl Outline {
    pub fn is_open(&self) -> bool {
        self.state == IncidentState::Open.as_str()
    }

    pub fn is_regression(&self) -> bool {
        self.direction == Direction::Regression.as_str()
    }

    pub fn of(case: &Case, commits: &Commits, most_series: usize) -> Self {
        let incident = &case.incident;
        let cause =
            incident.cause.as_ref().map(|cause| format!("cause, as recorded and not measured: {cause}"));
        let note = incident.events.iter().rev().find_map(|event| event.note.as_ref());
        let remarks = [
            cause,
            Some(blame(case, commits)),
            incident.withdrawal.clone(),
            note.map(|it| format!("note: {it}")),
        ];
        let row = |Member { series, before, after, ratio, unit, recovered_at, verdict, .. }: &Member| {
            let back = recovered_at.filter(|_| incident.fixed_by.is_none());
            let back = back.map(|it| format!("back at {}", commits.short_id(it)));
            let verdict = verdict.map(|it| it.as_str().to_owned()).filter(|it| it != incident.state.as_str());
            OutlinedSeries {
                name: series_name(series),
                levels: format!("{} → {}", unit.format(*before), unit.format(*after)),
                size: wording::size_of_move([*before, *after], *ratio),
                remark: [back, verdict].into_iter().flatten().collect::<Vec<_>>().join(", "),
            }
        };
        Self {
            id: incident.id.0,
            direction: incident.direction.as_str().into(),
            state: incident.state.as_str().into(),
            historical: incident.historical,
            headline: case.headline(commits),
            standing: case.state(commits),
            remarks: remarks.into_iter().flatten().collect(),
            issue: case.issue_url.clone(),
            series_count: incident.members.len(),
            series: incident.members.iter().take(most_series).map(row).collect(),
        }
    }
}

fn blame(case: &Case, commits: &Commits) -> String {
    let described =
        |id, subject| format!("{} {}", short_id(id), shorten(subject, LONGEST_SUBJECT)).trim_end().to_owned();
    let culprits = case.incident.culprits().into_iter();
    let culprits: Vec<String> =
        culprits.filter_map(|(it, _)| Some(described(it.commit()?, &it.subject))).collect();
    if !culprits.is_empty() {
        return format!("culprit: {}", culprits.join("; "));
    }
    let mut suspects = match &case.suspects[..] {
        [only] if case.knows_unmeasured => {
            format!("suspect: {}", described(&only.id, only.subject.as_deref().unwrap_or("")))
        }
        _ => {
            let range = case.incident.range;
            let [good, bad] = [range.last_good, range.first_bad].map(|it| commits.short_id(it));
            format!("suspects: {good}..{bad}, {}", case.count_suspects())
        }
    };
    if let Some([before, after]) = &case.benchmarks_edit {
        suspects += &format!("; also the benchmarks' own {}..{}", short_id(before), short_id(after));
    }
    suspects
}

pub fn series_name(key: &SeriesKey) -> String {
    match wording::qualifiers(key) {
        qualifiers if qualifiers.is_empty() => key.benchmark.clone(),
        qualifiers => format!("{} ({})", key.benchmark, qualifiers.join(", ")),
    }
}
