//! All the incidents, ready to be listed, searched and matched to their series.

use std::collections::HashMap;

use serde::Deserialize;
use stepwatch_analysis::follow::TriageError;
use stepwatch_model::{
    Change, CommitIndex, CommitRange, Direction, IncidentId, IncidentState, Labels, Ledger, Member,
    SeriesKey, has_labels,
};
use stepwatch_report::{Case, wording};
use stepwatch_store::CommitId;
use utoipa::IntoParams;

use super::index::Words;
use crate::Settings;
use crate::stored::analysis::Numbering;
use crate::stored::commits::Lineage;
use crate::stored::view::View;
use crate::stored::{Cases, Error, Result};

pub(crate) struct Docket {
    pub cases: Cases,
    /// One for each of the cases' commits.
    ids: Vec<CommitId>,
    worst_first: Vec<usize>,
    /// For each case, what a search looks through, in lower case.
    texts: Vec<String>,
    /// The places of each benchmark's cases, with that of its member in each.
    members: HashMap<String, Vec<[usize; 2]>>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct IncidentFilter {
    /// Some of `open`, `fixed`, `withdrawn`, `merged`, `accepted` and `noise`, with commas between.
    pub state: Option<String>,
    /// `regression` or `improvement`.
    pub direction: Option<String>,
    /// Only those that were already in an imported history, or only the others.
    pub historical: Option<bool>,
    /// Words that its benchmarks, metrics, configs, branch, suspects or notes must hold.
    pub q: Option<String>,
}

/// `text` as the one of `all` that has this name.
pub(crate) fn choice<T: Copy>(text: &str, all: &[T], name_of: fn(T) -> &'static str) -> Result<T> {
    all.iter().copied().find(|&it| name_of(it).eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|&it| name_of(it)).collect();
        Error::Refused(format!("`{text}` is not one of: {}", names.join(", ")))
    })
}

impl Docket {
    /// The ledger has ranks for its commits.
    pub(super) fn of(view: &View, mut ledger: Ledger, settings: &Settings) -> Self {
        let numbering = Numbering::new([], &mut ledger);
        let cases = Cases::new(view, ledger, &numbering, settings, Vec::new());
        let mut worst_first: Vec<usize> = (0..cases.cases.len()).collect();
        worst_first.sort_by(|&a, &b| Case::worst_first(&&cases.cases[a], &&cases.cases[b]));
        let mut members: HashMap<String, Vec<_>> = HashMap::new();
        for (place, case) in cases.cases.iter().enumerate() {
            for (own, member) in case.incident.members.iter().enumerate() {
                members.entry(member.series.benchmark.clone()).or_default().push([place, own]);
            }
        }
        Self {
            ids: numbering.ranks().iter().map(|&rank| view.lineage.id(rank)).collect(),
            texts: cases.cases.iter().map(text_of).collect(),
            cases,
            worst_first,
            members,
        }
    }

    pub fn case(&self, id: IncidentId) -> Result<&Case> {
        let place = self.cases.cases.binary_search_by_key(&id, |case| case.incident.id);
        Ok(&self.cases.cases[place.map_err(|_| TriageError::NoSuchIncident(id))?])
    }

    /// Worst first. A case must have a series whose config has all of `config`.
    pub fn matching(&self, filter: &IncidentFilter, config: &Labels) -> Result<Vec<&Case>> {
        let states = filter.state.iter().flat_map(|it| it.split(',')).filter(|it| !it.is_empty());
        let states = states.map(|it| choice(it, &IncidentState::ALL, IncidentState::as_str));
        let states: Vec<_> = states.collect::<Result<_>>()?;
        let directions = [Direction::Regression, Direction::Improvement];
        let direction = filter.direction.as_deref().filter(|it| !it.is_empty());
        let direction = direction.map(|it| choice(it, &directions, Direction::as_str)).transpose()?;
        let words = Words::of(filter.q.as_deref());
        let has_config = |it: &Member| has_labels(&it.series.config, config);
        let is_wanted = |&&place: &&usize| {
            let incident = &self.cases.cases[place].incident;
            (states.is_empty() || states.contains(&incident.state))
                && direction.is_none_or(|it| it == incident.direction)
                && filter.historical.is_none_or(|it| it == incident.historical)
                && words.are_in(|word| self.texts[place].contains(word))
                && incident.members.iter().any(has_config)
        };
        Ok(self.worst_first.iter().filter(is_wanted).map(|&place| &self.cases.cases[place]).collect())
    }

    /// Each incident that has the benchmark, with its member.
    pub fn of_benchmark(&self, benchmark: &str) -> impl Iterator<Item = (&Case, &Member)> {
        self.members.get(benchmark).into_iter().flatten().map(|&[case, member]| {
            let case = &self.cases.cases[case];
            (case, &case.incident.members[member])
        })
    }

    pub(super) fn rank(&self, commit: CommitIndex, lineage: &Lineage) -> CommitIndex {
        lineage.rank(self.ids[commit.get()]).unwrap_or(CommitIndex(0))
    }

    pub(super) fn ranks(&self, range: CommitRange, lineage: &Lineage) -> CommitRange {
        range.map(|commit| self.rank(commit, lineage))
    }

    /// The one that a change, which has ranks, belongs to or ends.
    pub(super) fn incident_of(
        &self,
        key: &SeriesKey,
        change: &Change,
        lineage: &Lineage,
    ) -> Option<IncidentId> {
        let is_over =
            |case: &Case| matches!(case.incident.state, IncidentState::Merged | IncidentState::Withdrawn);
        let own = self.of_benchmark(&key.benchmark).filter(|(case, it)| it.series == *key && !is_over(case));
        let mut fitting = own.filter(|(case, member)| match case.incident.direction == change.direction {
            true => self.ranks(member.range, lineage).intersection(change.range).is_some(),
            false => member.recovered_at.is_some_and(|it| self.rank(it, lineage) == change.commit),
        });
        fitting.next().map(|(case, _)| case.incident.id)
    }
}

fn text_of(case: &Case) -> String {
    let incident = &case.incident;
    let configs: std::collections::BTreeSet<_> =
        incident.members.iter().map(|it| &it.series.config).collect();
    let configs: Vec<String> = configs.into_iter().map(wording::labels).collect();
    let names = incident.members.iter().flat_map(|it| [&it.series.benchmark, &it.series.metric]);
    let suspects = case.suspects.iter().flat_map(|it| [&it.id].into_iter().chain(&it.subject));
    let notes = incident.events.iter().filter_map(|it| it.note.as_ref()).chain(&incident.cause);
    let parts = names.chain(&configs).chain(&incident.branch).chain(suspects).chain(notes);
    parts.map(String::as_str).collect::<Vec<_>>().join("\n").to_lowercase()
}
