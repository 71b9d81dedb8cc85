//! Brings the changes and incidents up to date.
//!
//! The slow part, the `lanes`, works on a snapshot and keeps no writer waiting. Only joining them and
//! following the incidents holds the store.

mod lanes;
mod source;

use std::collections::BTreeSet;

use stepwatch_analysis::follow::{Context, News, follow};
use stepwatch_analysis::group_lanes;
use stepwatch_model::{CommitIndex, Findings, History, Ledger, SeriesKey, Timestamp};
use stepwatch_store::{IfMissing, Project};

pub(super) use self::lanes::{LaneResult, analyse_lanes, stored_lanes};
pub(super) use self::source::{Heads, Source};
use super::branches::has_no_incidents;
use super::commits::close_gaps;
use super::view::View;
use super::{Cases, Database, Result};
use crate::Settings;
use crate::input::open_repository;

#[derive(Debug)]
pub struct Analysis {
    /// Its series have no samples.
    pub history: History,
    pub findings: Findings,
    pub cases: Cases,
    pub news: News,
}

pub fn analyze(database: &Database, settings: &Settings) -> Result<Analysis> {
    let mut notes = Vec::new();
    let repository = open_repository(settings, &mut notes)?;
    let mut store = database.open(IfMissing::Fail)?;
    let mut unasked = repository.as_ref();
    loop {
        let mut snapshot = store.read()?;
        let mut view = View::open(&snapshot)?;
        if let Some(repository) = unasked.take() {
            drop(snapshot);
            let has_learnt = close_gaps(&mut store, &view, repository)?;
            snapshot = store.read()?;
            if has_learnt || snapshot.project()? != view.project {
                view = View::open(&snapshot)?;
            }
        }
        let mut lanes = analyse_lanes(&snapshot, &view, settings)?;
        drop(snapshot);

        let writing = store.write()?;
        let project = writing.project()?;
        // Following older findings would withdraw what a newer analysis has just opened.
        if project.analysed_revision > view.project.revision || writing.renames()? != view.renames {
            continue;
        }

        lanes.iter_mut().try_for_each(|lane| lane.save(&writing))?;
        let Followed { history, findings, ledgers: [before, ledger], numbering, news } =
            Followed::consuming(&view, lanes, view.ledger(&writing)?, settings);
        view.save(&writing, [&before, &ledger], |index| numbering.rank(index))?;
        let (analysed_revision, analysed_run) = (view.project.revision, view.newest_run());
        writing.update_project(&Project { analysed_revision, analysed_run, ..project })?;
        if let Some(memory) = database.remembered() {
            memory.shelves.prepare(&writing, settings)?;
        }
        writing.commit()?;

        notes.extend([view.note_on_force_pushes(), view.note_on_gaps()].into_iter().flatten());
        let cases = Cases::new(&view, ledger, &numbering, settings, notes);
        return Ok(Analysis { history, findings, cases, news });
    }
}

/// The commits that a history names, as their ascending ranks.
pub(super) struct Numbering(Vec<CommitIndex>);

impl Numbering {
    /// Takes in the ledger's commits too, and renumbers it.
    pub fn new(measured: impl IntoIterator<Item = CommitIndex>, ledger: &mut Ledger) -> Self {
        let ranks: BTreeSet<_> = measured.into_iter().chain(ledger.commits_mut().map(|rank| *rank)).collect();
        let numbering = Self(ranks.into_iter().collect());
        ledger.commits_mut().for_each(|commit| *commit = numbering.index(*commit));
        numbering
    }

    pub fn ranks(&self) -> &[CommitIndex] {
        &self.0
    }

    pub fn index(&self, rank: CommitIndex) -> CommitIndex {
        place_in(&self.0, rank)
    }

    pub fn rank(&self, index: CommitIndex) -> CommitIndex {
        self.0[index.get()]
    }
}

pub(super) fn place_in(ranks: &[CommitIndex], rank: CommitIndex) -> CommitIndex {
    CommitIndex(ranks.partition_point(|&earlier| earlier < rank) as u32)
}

/// The lanes' findings joined, and the ledger carried on to them.
pub(super) struct Followed {
    pub history: History,
    pub findings: Findings,
    /// As it was, and as it is now.
    pub ledgers: [Ledger; 2],
    pub numbering: Numbering,
    pub news: News,
}

impl Followed {
    /// The ledger has ranks for its commits.
    pub fn new(view: &View, lanes: &[LaneResult], ledger: Ledger, settings: &Settings) -> Self {
        Self::consuming(view, lanes.iter().map(LaneResult::copy).collect(), ledger, settings)
    }

    fn consuming(view: &View, results: Vec<LaneResult>, mut ledger: Ledger, settings: &Settings) -> Self {
        let numbering = Numbering::new(results.iter().flat_map(|it| it.lane.commits()), &mut ledger);
        let lanes: Vec<_> = results.iter().map(|result| (result.lane, result.analysed_before)).collect();
        let (mut measured, mut joined) = (Vec::new(), Vec::new());
        for (lane, result) in results.into_iter().enumerate() {
            let (series, findings) = result.into_parts(&numbering);
            let places = vec![0; series.len()];
            let all = series.into_iter().zip(findings.summaries()).enumerate();
            measured.extend(
                all.filter(|(_, (_, it))| it.points > 0).map(|(own, (series, _))| (series, lane, own)),
            );
            joined.push((findings, places));
        }
        measured.sort_by(|a, b| a.0.key.cmp(&b.0.key));
        measured.iter().enumerate().for_each(|(place, &(_, lane, own))| joined[lane].1[own] = place);
        let history = History {
            commits: view.lineage.select(numbering.ranks()),
            series: measured.into_iter().map(|(series, ..)| series).collect(),
            repository_url: view.project.repository_url.clone(),
            ..History::default()
        };
        let mut findings = group_lanes(&history.series, joined, settings.rules);

        let result_of = |key: &SeriesKey| {
            let place = lanes
                .binary_search_by_key(&(&key.config, &key.branch), |(it, _)| (&it.config, &it.id.branch));
            place.ok().map(|place| &lanes[place])
        };
        let context = Context {
            is_pull_request: &has_no_incidents,
            was_analysed: &|key, commit| {
                let before = result_of(key).and_then(|&(_, analysed_before)| analysed_before);
                before.is_some_and(|[first, last]| (first..=last).contains(&numbering.rank(commit)))
            },
            has_run: &|key, commit| {
                result_of(key).is_some_and(|(lane, _)| !lane.runs_at(numbering.rank(commit)).is_empty())
            },
            ..Context::new(Timestamp::now(), &settings.analysis)
        };
        let before = ledger.clone();
        let news = follow(&mut ledger, &history, &mut findings, &context);
        Self { history, findings, ledgers: [before, ledger], numbering, news }
    }
}
