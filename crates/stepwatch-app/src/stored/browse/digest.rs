//! What the last analysis found in each series. It names commits by id, so it holds while more runs come.

use std::collections::HashMap;

use stepwatch_analysis::{AnalysisSettings, LaneFindings};
use stepwatch_model::{
    Adjusted, Change, CommitIndex, Direction, Labels, Member, Samples, Series, SeriesKey, SeriesSummary,
};
use stepwatch_store::{CommitId, Transaction};

use crate::stored::Result;
use crate::stored::analysis::stored_lanes;
use crate::stored::commits::Lineage;
use crate::stored::view::View;

pub(crate) struct Digest(HashMap<(Labels, Option<String>), LaneDigest>);

struct LaneDigest {
    /// The benchmark and metric of each of the findings' series, sorted.
    names: Vec<(String, String)>,
    /// By the findings' own numbers.
    commits: Vec<CommitId>,
    numbers: HashMap<CommitId, CommitIndex>,
    findings: LaneFindings,
}

pub(crate) struct SeriesDigest<'a> {
    lane: &'a LaneDigest,
    place: usize,
}

impl Digest {
    pub(super) fn of(store: &Transaction) -> Result<Self> {
        let view = View::as_analysed(store)?;
        let lanes = stored_lanes(store, &view)?.into_iter().map(|result| {
            let lane = result.lane;
            let commits: Vec<_> = lane.commits().into_iter().map(|rank| view.lineage.id(rank)).collect();
            let (series, findings) = result.into_own_parts();
            let names = series.into_iter().map(|it| (it.key.benchmark, it.key.metric)).collect();
            let numbers = commits.iter().copied().zip((0..).map(CommitIndex)).collect();
            ((lane.config.clone(), lane.id.branch.clone()), LaneDigest { names, commits, numbers, findings })
        });
        Ok(Self(lanes.collect()))
    }

    pub fn series(&self, key: &SeriesKey) -> Option<SeriesDigest<'_>> {
        let lane = self.0.get(&(key.config.clone(), key.branch.clone()))?;
        let place =
            lane.names.binary_search_by_key(&(&key.benchmark, &key.metric), |it| (&it.0, &it.1)).ok()?;
        Some(SeriesDigest { lane, place })
    }

    /// The change that an incident's member stands for. Both have ranks for their commits.
    pub fn change_of(&self, member: &Member, direction: Direction, lineage: &Lineage) -> Option<Change> {
        let changes = self.series(&member.series)?.changes(lineage);
        changes
            .into_iter()
            .find(|it| it.direction == direction && it.range.intersection(member.range).is_some())
    }
}

impl SeriesDigest<'_> {
    pub fn summary(&self) -> &SeriesSummary {
        &self.lane.findings.summaries()[self.place]
    }

    fn rank(&self, own: CommitIndex, lineage: &Lineage) -> Option<CommitIndex> {
        lineage.rank(*self.lane.commits.get(own.get())?)
    }

    /// With ranks for their commits, oldest first.
    pub fn changes(&self, lineage: &Lineage) -> Vec<Change> {
        let ranked = |mut change: Change| {
            change.map_commits(|own| self.rank(own, lineage).unwrap_or(CommitIndex(0)));
            change
        };
        self.lane.findings.changes_of(self.place).cloned().map(ranked).collect()
    }

    /// The ranks of the runs that were off for the whole config.
    pub fn bad_runs(&self, lineage: &Lineage) -> Vec<CommitIndex> {
        self.lane.findings.bad_runs().iter().filter_map(|run| self.rank(run.commit, lineage)).collect()
    }

    /// One value for each point of `series`, which has ranks. A point that came after the analysis has NaN.
    pub fn adjusted(
        &self,
        (series, facts): (&Series, &[Labels]),
        lineage: &Lineage,
        settings: &AnalysisSettings,
    ) -> Option<Adjusted> {
        let number = |rank| self.lane.numbers.get(&lineage.id(rank)).copied();
        let mut samples = Samples::default();
        for (place, &rank) in series.samples.commits.iter().enumerate() {
            if let Some(number) = number(rank) {
                samples.commits.push(number);
                samples.values.push(series.samples.values[place]);
                samples.facts.extend(series.samples.facts.get(place));
            }
        }
        if samples.commits.is_empty() || !samples.commits.is_sorted() {
            return None;
        }
        let analysed = Series { samples, key: series.key.clone(), unit: series.unit.clone(), ..*series };
        let Adjusted { by, values } = self.lane.findings.adjusted(&analysed, facts, settings)?;
        let mut values = values.into_iter();
        let values =
            series.points().map(|it| number(it.commit).and_then(|_| values.next()).unwrap_or(f32::NAN));
        Some(Adjusted { by, values: values.collect() })
    }
}
