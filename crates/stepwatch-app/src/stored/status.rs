//! The health of a project: its open incidents, what stopped reporting, and what is too noisy.

use std::cmp::Reverse;

use stepwatch_model::{CommitIndex, Labels, Mode, SeriesKey, Timestamp, Unit};
use stepwatch_store::{IfMissing, StoreError, Transaction};

use super::analysis::{LaneResult, Source, analyse_lanes, place_in};
use super::branches::has_no_incidents;
use super::view::View;
use super::{Cases, Database, Result};
use crate::Settings;

/// Runs arrive late and out of order, so fewer missed commits mean nothing yet.
const LEAST_MISSED: usize = 3;
/// The newest points that show how often something usually reports.
const CADENCE_POINTS: usize = 20;
/// The noise of fewer points is itself mostly chance.
const LEAST_POINTS: usize = 8;

#[derive(Debug)]
pub struct Status {
    pub cases: Cases,
    pub series: usize,
    pub commits: usize,
    pub runs: usize,
    pub samples: u64,
    pub last_upload: Option<Timestamp>,
    /// The most recently heard from first.
    pub silent: Vec<Silent>,
    /// The noisiest first.
    pub noisy: Vec<Noisy>,
}

/// A series, or a whole config, that stopped reporting.
#[derive(Debug)]
pub struct Silent {
    /// The benchmark and metric, unless it is the whole config.
    pub series: Option<(String, String)>,
    pub config: Labels,
    pub branch: Option<String>,
    pub last_commit: String,
    pub last_time: Option<Timestamp>,
    /// The later commits that others measured: its config or, for a config, its branch.
    pub missed: usize,
}

#[derive(Debug)]
pub struct Noisy {
    pub series: SeriesKey,
    pub unit: Unit,
    /// A robust standard deviation of the newest points, as a fraction of their level.
    pub noise: f64,
    pub modes: Vec<Mode>,
}

pub fn status(database: &Database, settings: &Settings) -> Result<Status> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    let mut cases = Cases::stored(&view, view.ledger(&store)?, settings);
    cases.notes.extend([view.note_on_force_pushes(), view.note_on_gaps()].into_iter().flatten());
    Status::of(&store, &view, (analyse_lanes(&store, &view, settings)?, cases), settings)
}

impl Status {
    pub(super) fn of(
        store: &Transaction,
        view: &View,
        (lanes, cases): (Vec<LaneResult>, Cases),
        settings: &Settings,
    ) -> Result<Self> {
        let by_branch = view.commits_by_branch();
        let runs = || view.lanes.iter().flat_map(|lane| &lane.runs);
        let mut status = Status {
            cases,
            series: 0,
            commits: runs().map(|(rank, _)| rank).collect::<std::collections::BTreeSet<_>>().len(),
            runs: runs().count(),
            samples: runs().map(|(_, run)| run.sample_count).sum(),
            last_upload: runs().map(|(_, run)| run.stored_at).max(),
            silent: Vec::new(),
            noisy: Vec::new(),
        };

        let mut silent = Vec::new();
        for result in lanes {
            let (lane, summaries) = (result.lane, result.own_findings().summaries());
            status.series += summaries.iter().filter(|summary| summary.points > 0).count();
            if lane.id.branch.as_deref().is_some_and(has_no_incidents) {
                continue;
            }
            let (commits, of_branch) = (lane.commits(), &by_branch[&lane.id.branch]);
            let entry = |series: Option<&SeriesKey>, last: CommitIndex, missed| {
                let commit = view.lineage.commit(last);
                let series = series.map(|key| (key.benchmark.clone(), key.metric.clone()));
                let (config, branch) = (lane.config.clone(), lane.id.branch.clone());
                (
                    last,
                    Silent {
                        series,
                        config,
                        branch,
                        last_commit: commit.name.clone(),
                        last_time: commit.time,
                        missed,
                    },
                )
            };
            let in_branch: Vec<_> = commits.iter().map(|&rank| place_in(of_branch, rank)).collect();
            if let Some(missed) = missed(&in_branch, of_branch.len()) {
                silent.push(entry(None, commits[commits.len() - 1], missed));
                continue;
            }
            let stopped = stopped(store, &result, settings)?;
            for (place, (series, summary)) in result.heads.series.iter().zip(summaries).enumerate() {
                match (stopped.binary_search_by_key(&place, |it| it.0), summary.last_commit) {
                    (Ok(at), Some(last)) => {
                        silent.push(entry(Some(&series.key), commits[last.get()], stopped[at].1))
                    }
                    _ if summary.points >= LEAST_POINTS && summary.noise > 0.0 => status.noisy.push(Noisy {
                        series: series.key.clone(),
                        unit: series.unit.clone(),
                        noise: summary.noise,
                        modes: summary.modes.clone(),
                    }),
                    _ => {}
                }
            }
        }
        silent.sort_by_key(|(last, it)| (it.series.is_some(), Reverse(*last)));
        status.silent = silent.into_iter().map(|(_, it)| it).collect();
        status.noisy.sort_by(|a, b| b.spread().total_cmp(&a.spread()));
        Ok(status)
    }
}

impl Noisy {
    /// The noise, or how far its modes scatter it if that is more.
    pub fn spread(&self) -> f64 {
        let mean: f64 = self.modes.iter().map(|mode| mode.center * mode.share).sum();
        let variance: f64 =
            self.modes.iter().map(|mode| (mode.center / mean - 1.0).powi(2) * mode.share).sum();
        self.noise.max(Some(variance.sqrt()).filter(|it| it.is_finite()).unwrap_or(0.0))
    }
}

/// The places of the lane's series that stopped, ascending, each with the commits that it missed.
fn stopped(
    store: &Transaction,
    result: &LaneResult,
    settings: &Settings,
) -> Result<Vec<(usize, usize)>, StoreError> {
    let commits = result.lane.commits();
    let summaries = result.own_findings().summaries().iter().enumerate();
    let is_late = |last: CommitIndex| commits.len() - last.get() > LEAST_MISSED;
    let late: Vec<usize> =
        summaries.filter(|(_, it)| it.last_commit.is_some_and(is_late)).map(|(place, _)| place).collect();
    let source = Source::new(store, (result.lane, &result.heads), &settings.analysis.machine, |rank| {
        place_in(&commits, rank)
    })?;
    let mut stopped = Vec::new();
    for some in late.chunks(1024) {
        for (&place, mut samples) in some.iter().zip(source.samples_of(some)?) {
            samples.commits.dedup();
            stopped.extend(missed(&samples.commits, commits.len()).map(|missed| (place, missed)));
        }
    }
    Ok(stopped)
}

/// How many of `total` commits follow the last of `measured`, if that is far more than it usually skips.
fn missed(measured: &[CommitIndex], total: usize) -> Option<usize> {
    let missed = total - 1 - measured.last()?.get();
    let gaps = measured.windows(2).rev().take(CADENCE_POINTS).map(|pair| pair[1].get() - pair[0].get());
    (missed >= LEAST_MISSED && missed > 2 * gaps.max().unwrap_or(1)).then_some(missed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_is_judged_by_how_often_something_reported() {
        let missed = |measured: &[u32], total| {
            missed(&measured.iter().copied().map(CommitIndex).collect::<Vec<_>>(), total)
        };
        assert_eq!([missed(&[0, 1, 2], 5), missed(&[0, 1, 2], 6)], [None, Some(3)]);
        assert_eq!([missed(&[0, 10, 20], 41), missed(&[0, 10, 20], 42)], [None, Some(21)]);
    }
}
