//! What analysis made of one lane, and how lanes join into a project's findings.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use stepwatch_model::{
    Adjusted, BadRun, Change, CommitIndex, Findings, Labels, Rules, Series, SeriesSummary,
};

use crate::AnalysisSettings;
use crate::checks::Judged;
use crate::coverage::Coverage;
use crate::incidents::{self, Subject};
use crate::machine::Machines;
use crate::memo::Recall;
use crate::run_effects::RunEffects;
use crate::sealed::{Contents, open, seal};
use crate::survey::Survey;
use crate::timeline::Timeline;

/// A lane's changes and summaries, with no values of points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LaneFindings {
    /// Every commit that the lane measured, ascending.
    commits: Vec<CommitIndex>,
    /// By place in the lane's series, and in time within each.
    judged: Vec<Judged>,
    /// One for each of the lane's series.
    pub(super) summaries: Vec<SeriesSummary>,
    /// Each series that has an actionable change, and where it was measured.
    coverages: Vec<(usize, Coverage)>,
    effects: RunEffects,
    bad_runs: Vec<BadRun>,
}

impl LaneFindings {
    pub(super) fn new(
        Survey { commits, mut outlines, .. }: Survey,
        judged: Vec<Judged>,
        summaries: Vec<SeriesSummary>,
        effects: RunEffects,
        bad_runs: Vec<BadRun>,
    ) -> Self {
        let actionable = judged.iter().filter(|it| it.change.actionable());
        let mut series: Vec<usize> = actionable.map(|it| it.change.series).collect();
        series.dedup();
        let coverages =
            series.into_iter().map(|it| (it, std::mem::take(&mut outlines[it].coverage))).collect();
        Self { commits, judged, summaries, coverages, effects, bad_runs }
    }

    /// One for each of the lane's series. That of a series with no samples has no points.
    pub fn summaries(&self) -> &[SeriesSummary] {
        &self.summaries
    }

    /// Those of one of the lane's series, oldest first.
    pub fn changes_of(&self, series: usize) -> impl Iterator<Item = &Change> {
        let from = &self.judged[self.judged.partition_point(|it| it.change.series < series)..];
        from.iter().map(|it| &it.change).take_while(move |change| change.series == series)
    }

    pub fn bad_runs(&self) -> &[BadRun] {
        &self.bad_runs
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        seal(Contents::LaneFindings, self)
    }

    /// Gives nothing for bytes that are damaged, or were written under another
    /// [`FINGERPRINT`](crate::FINGERPRINT).
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        open(Contents::LaneFindings, bytes)
    }

    /// Renumbers the commits. `map` is only given [`Self::commits`], and must keep their order.
    pub fn map_commits(&mut self, map: impl Fn(CommitIndex) -> CommitIndex) {
        let Self { commits, judged, summaries, coverages: _, effects, bad_runs } = self;
        let last_commits = summaries.iter_mut().filter_map(|summary| summary.last_commit.as_mut());
        for commit in
            commits.iter_mut().chain(last_commits).chain(bad_runs.iter_mut().map(|run| &mut run.commit))
        {
            *commit = map(*commit);
        }
        for Judged { change, possible, .. } in judged {
            change.map_commits(&map);
            *possible = possible.map(&map);
        }
        effects.map_commits(map);
    }

    /// The values that detection worked on, where they are not the measured ones. `series` is one
    /// of the lane's with all its samples, numbered as these findings now are.
    pub fn adjusted(
        &self,
        series: &Series,
        facts: &[Labels],
        settings: &AnalysisSettings,
    ) -> Option<Adjusted> {
        let machines = Machines::new(facts, &settings.machine);
        let mut timeline = Timeline::new(series, Cow::Borrowed(&series.samples), &machines);
        machines.take_out(&mut timeline, &mut Recall::default());
        self.effects.take_out(&mut timeline);
        timeline.adjusted
    }
}

/// Gathers the changes of all lanes into incidents.
///
/// `series` holds the project's heads, sorted by key. Each lane, in any order and in the project's
/// numbering of commits, comes with the place there of each of its series. That of a series with no
/// samples is not looked at.
pub fn group_lanes(series: &[Series], mut lanes: Vec<(LaneFindings, Vec<usize>)>, rules: Rules) -> Findings {
    let mut summaries = vec![SeriesSummary::default(); series.len()];
    let (mut judged, mut bad_runs) = (Vec::new(), Vec::new());
    for (lane, places) in &mut lanes {
        let mut branch = &None;
        for (summary, &place) in lane.summaries.drain(..).zip(&*places).filter(|(it, _)| it.points > 0) {
            (summaries[place], branch) = (summary, &series[place].key.branch);
        }
        bad_runs.extend(lane.bad_runs.drain(..).map(|run| (branch, run)));
        let mut own = std::mem::take(&mut lane.judged);
        own.iter_mut().for_each(|it| it.change.series = places[it.change.series]);
        // The longer list takes in the shorter, so that one large lane is not copied.
        if own.len() > judged.len() {
            std::mem::swap(&mut own, &mut judged);
        }
        judged.append(&mut own);
    }
    judged.sort_by_cached_key(|it| it.change.series);
    bad_runs.sort_by(|a, b| (a.1.commit, a.0, &a.1.config).cmp(&(b.1.commit, b.0, &b.1.config)));

    let coverage = &Coverage::default();
    let mut subjects: Vec<_> =
        series.iter().map(|series| Subject { series, coverage, lane_commits: &[] }).collect();
    for (lane, places) in &lanes {
        for (own_place, coverage) in &lane.coverages {
            let subject = &mut subjects[places[*own_place]];
            (subject.coverage, subject.lane_commits) = (coverage, &lane.commits);
        }
    }
    let (changes, incidents) = incidents::group(judged, &subjects);
    let bad_runs = bad_runs.into_iter().map(|(_, run)| run).collect();
    Findings { rules, changes, incidents, series: summaries, bad_runs }
}
