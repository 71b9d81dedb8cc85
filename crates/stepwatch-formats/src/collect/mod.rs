//! Gathers the samples of every reader into one history.

mod hashes;
mod order;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use stepwatch_model::{
    Better, CommitIndex, Commits, FactsIndex, History, Labels, Samples, Series, SeriesKey, Timestamp, Unit,
    Unmeasured,
};

use crate::date::{Micros, SECOND};
use crate::interner::Interner;
use crate::message::{Tally, counted, other_unit, quoted};
use crate::units::better_by_unit;
use crate::{ColumnSort, Note, Place, Reading};

const NO_TIME: Micros = Micros::MIN;

/// How the id of a point starts that is made of a row without a commit or a time.
pub(crate) const NUMBERED_ROW: &str = "row ";

/// The process that measured a sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    /// From [`Collector::new_runs`]. A sample without one is a process of its own.
    pub id: Option<u32>,
    pub is_estimate: bool,
}

/// A series that is being collected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SeriesId(usize);

/// What an input says of a series' values. Where it says nothing, the unit decides.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Meaning {
    pub unit: Unit,
    pub better: Option<Better>,
    pub exact: Option<bool>,
}

/// Until [`Collector::finish`], commits are numbered by first appearance and samples are in the
/// order of their rows.
#[derive(Default)]
pub(crate) struct Collector {
    pub notes: Vec<Note>,
    pub repository_url: Option<String>,
    /// How many points were made of rows that have neither a commit nor a time.
    pub numbered_rows: u32,
    /// The ids of the points that were made of rows that have a time but no commit.
    pub dated_points: HashSet<String>,
    /// Whether some table has a column of branches.
    pub names_branches: bool,
    /// How the tables' undeclared columns were sorted, by their keys.
    pub column_sorts: BTreeMap<String, ColumnSort>,
    /// Whether samples remember their run. They do so by their facts, which then repeat for each run.
    pub keeps_runs: bool,
    /// What failed or was skipped at the newest commit.
    pub unmeasured: Vec<Unmeasured>,
    /// Series without a unit, and the name that makes each a rate unless some row gives a direction.
    pub named_rates: BTreeMap<SeriesId, String>,
    runs: u32,
    commit_ids: Interner,
    times: Vec<Micros>,
    with_several_times: Option<CommitIndex>,
    subjects: BTreeMap<CommitIndex, String>,
    series_ids: HashMap<SeriesKey, SeriesId>,
    meanings: Vec<Meaning>,
    samples: Vec<Samples>,
    facts: HashMap<(Labels, Run), FactsIndex>,
}

impl Collector {
    pub fn new(keeps_runs: bool) -> Self {
        Self { keeps_runs, ..Self::default() }
    }

    /// A commit that is given several times keeps the earliest, whatever the order of the rows.
    #[inline]
    pub fn commit(&mut self, id: &str, time: Option<Micros>) -> CommitIndex {
        let commit = CommitIndex(self.commit_ids.intern(id));
        match (self.times.get_mut(commit.get()), time) {
            (None, time) => self.times.push(time.unwrap_or(NO_TIME)),
            (Some(known), Some(time)) if *known == NO_TIME => *known = time,
            (Some(known), Some(time)) if *known != time => {
                *known = time.min(*known);
                self.with_several_times.get_or_insert(commit);
            }
            _ => {}
        }
        commit
    }

    /// The short way through [`Self::commit`] for a known commit that is the one expected next.
    #[inline(always)]
    pub fn expected_commit(&mut self, id: &[u8], time: Option<Micros>) -> Option<CommitIndex> {
        let commit = CommitIndex(self.commit_ids.guess(id)?);
        time.is_none_or(|time| self.times[commit.get()] == time).then_some(commit)
    }

    /// Keeps the first line only: the trailers below it name people.
    pub fn describe(&mut self, commit: CommitIndex, message: &str) {
        if let Some(subject) = message.lines().next().map(str::trim).filter(|line| !line.is_empty()) {
            self.subjects.entry(commit).or_insert_with(|| subject.into());
        }
    }

    pub fn facts(&mut self, facts: Labels, run: Run) -> FactsIndex {
        let next = FactsIndex(self.facts.len() as u32 + 1);
        let key = (facts, if self.keeps_runs { run } else { Run::default() });
        if key == Default::default() { FactsIndex::default() } else { *self.facts.entry(key).or_insert(next) }
    }

    /// The first of some ids that no other input has.
    pub fn new_runs(&mut self, count: u32) -> u32 {
        self.runs += count;
        self.runs - count
    }

    /// For each place in the history's facts, the run of the samples that have them.
    pub fn runs_by_facts(&self) -> Vec<Run> {
        let mut runs = vec![Run::default(); self.facts.len() + 1];
        for (&(_, run), &FactsIndex(index)) in &self.facts {
            runs[index as usize] = run;
        }
        runs
    }

    /// Finds or starts a series. The error says how `meaning` contradicts its earlier samples.
    pub fn series(&mut self, key: SeriesKey, meaning: Meaning) -> Result<SeriesId, String> {
        if let Some(&id) = self.series_ids.get(&key) {
            return match self.meanings[id.0].merge(meaning) {
                Ok(()) => Ok(id),
                Err(conflict) => {
                    Err(format!("{} of {} {conflict}", quoted(&key.metric), quoted(&key.benchmark)))
                }
            };
        }
        let id = SeriesId(self.samples.len());
        self.series_ids.insert(key, id);
        self.meanings.push(meaning);
        self.samples.push(Samples::default());
        Ok(id)
    }

    /// The value is finite and in the series' unit.
    pub fn push(&mut self, series: SeriesId, commit: CommitIndex, value: f64, facts: FactsIndex) {
        let samples = &mut self.samples[series.0];
        if facts != FactsIndex::default() || !samples.facts.is_empty() {
            samples.facts.resize(samples.values.len(), FactsIndex::default());
            push_lean(&mut samples.facts, facts);
        }
        push_lean(&mut samples.commits, commit);
        push_lean(&mut samples.values, value);
    }

    /// The first samples of a series are kept without being copied.
    pub fn append(&mut self, series: SeriesId, samples: Samples) {
        if self.samples[series.0].values.is_empty() {
            self.samples[series.0] = samples;
            return;
        }
        for (sample, (&commit, &value)) in samples.commits.iter().zip(&samples.values).enumerate() {
            self.push(series, commit, value, samples.facts.get(sample).copied().unwrap_or_default());
        }
    }

    pub fn finish(mut self) -> Reading {
        self.commit_ids.seal();
        self.direct_named_rates();
        let mut series = self.take_series();
        let aliases = self.merge_aliases(&mut series);
        let order = order::commit_order(&self.commit_ids, &self.times, &series, &mut self.notes);
        if let Some(commit) = self.with_several_times {
            self.notes.push(Place::default().note(format!(
                "commit {} has more than one time, so each commit's earliest was used; `time` should be when \
                 the commit was made, not when it was measured",
                quoted(self.commit_ids.get(commit.0))
            )));
        }

        let mut commits = Commits::default();
        let mut places = vec![CommitIndex(0); self.times.len()];
        for commit in order.into_iter().filter(|commit| !aliases.contains_key(commit)) {
            let time = Some(self.times[commit.get()]).filter(|&time| time != NO_TIME);
            let time = time.and_then(|time| Timestamp::from_second(time.div_euclid(SECOND)).ok());
            let place = commits.push(self.commit_ids.get(commit.0), time);
            places[commit.get()] = place;
            if let Some(subject) = self.subjects.remove(&commit) {
                commits.details_mut(place).subject = Some(subject);
            }
        }
        for Series { samples, .. } in &mut series {
            samples.renumber(&places);
            samples.commits.shrink_to_fit();
            samples.values.shrink_to_fit();
            samples.facts.shrink_to_fit();
        }
        series.sort_unstable_by(|a, b| a.key.cmp(&b.key));

        let mut facts = vec![Labels::new(); self.facts.len() + 1];
        for ((labels, _), FactsIndex(index)) in self.facts {
            facts[index as usize] = labels;
        }
        Reading {
            history: History { commits, series, facts, repository_url: self.repository_url },
            notes: self.notes,
        }
    }

    fn direct_named_rates(&mut self) {
        let mut directed = Tally::default();
        for (series, name) in &self.named_rates {
            self.meanings[series.0].better.get_or_insert_with(|| {
                directed.add(|| quoted(name));
                Better::Higher
            });
        }
        if let Some(first) = directed.first {
            self.notes.push(Place::default().note(format!(
                "took higher as better for {} series whose name spells a rate, such as {first}; a `better` column changes that",
                directed.count
            )));
        }
    }

    /// The series, in order of first appearance.
    fn take_series(&mut self) -> Vec<Series> {
        let mut keys: Vec<_> = std::mem::take(&mut self.series_ids).into_iter().collect();
        keys.sort_unstable_by_key(|(_, id)| id.0);
        let columns = std::mem::take(&mut self.meanings).into_iter().zip(std::mem::take(&mut self.samples));
        keys.into_iter()
            .zip(columns)
            .map(|((key, _), (Meaning { unit, better, exact }, samples))| {
                let better = better.unwrap_or_else(|| better_by_unit(&unit));
                Series { key, unit, better, exact: exact.unwrap_or(false), samples }
            })
            .collect()
    }

    /// Moves what is known of each short hash to its full one.
    fn merge_aliases(&mut self, series: &mut [Series]) -> BTreeMap<CommitIndex, CommitIndex> {
        let hashes::Aliases { full, ambiguous } = hashes::aliases(&self.commit_ids);
        if let Some(first) = ambiguous.first {
            self.notes.push(Place::default().note(format!(
                "kept {} apart that could stand for several commits, such as {}; write more digits",
                counted(ambiguous.count, "short id"),
                quoted(self.commit_ids.get(first.0))
            )));
        }
        for (&short, &long) in &full {
            let times = [short, long].map(|commit| self.times[commit.get()]);
            let earliest = times.into_iter().filter(|&time| time != NO_TIME).min().unwrap_or(NO_TIME);
            self.times[long.get()] = earliest;
            self.times[short.get()] = earliest;
            if let Some(subject) = self.subjects.remove(&short) {
                self.subjects.entry(long).or_insert(subject);
            }
        }
        if !full.is_empty() {
            for commit in series.iter_mut().flat_map(|series| &mut series.samples.commits) {
                *commit = full.get(commit).copied().unwrap_or(*commit);
            }
        }
        full
    }
}

impl Meaning {
    fn merge(&mut self, other: Self) -> Result<(), String> {
        if other.unit != self.unit {
            let conflict = other_unit(&other.unit, &self.unit);
            return Err(format!("{conflict}; correct the unit, or give each its own `metric`"));
        }
        if other.better.zip(self.better).is_some_and(|(here, before)| here != before) {
            return Err("is better both when lower and when higher; give it one direction".into());
        }
        if other.exact.zip(self.exact).is_some_and(|(here, before)| here != before) {
            return Err("is both exact and not exact; give it one `exact`".into());
        }
        self.better = self.better.or(other.better);
        self.exact = self.exact.or(other.exact);
        Ok(())
    }
}

/// Grows by a quarter, not by doubling: all series grow together, and so would their waste.
#[inline(always)]
pub(crate) fn push_lean<T>(column: &mut Vec<T>, item: T) {
    if column.len() == column.capacity() {
        column.reserve_exact(column.len() / 4 + 8);
    }
    column.push(item);
}
