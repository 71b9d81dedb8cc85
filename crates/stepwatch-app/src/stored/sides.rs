//! The sides of a comparison in which the store has one or both, with the past of the base's series.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use stepwatch_analysis::{Past, PastPoint};
use stepwatch_formats::ReadOptions;
use stepwatch_git::Repository;
use stepwatch_model::{
    CommitIndex, DECLARED_MACHINE, Labels, Measurement, Process, Results, median, short_id,
};
use stepwatch_report::wording;
use stepwatch_store::{IfMissing, Meaning, Run, Slot, Transaction};

use super::branches::MainNames;
use super::commits::{Named, resolve};
use super::ingest::AddedFacts;
use super::view::{Lane, View};
use super::{Database, Error, Result};
use crate::input::open_repository;
use crate::{Settings, Sides};

/// Enough points to know a series' noise, spikes and modes.
const PAST_COMMITS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub enum Side<'a> {
    Files(&'a [PathBuf]),
    /// A commit, or a branch for its newest measured commit.
    Stored(&'a str),
}

#[derive(Debug)]
pub struct StoredSides<'a> {
    pub base: Side<'a>,
    pub diff: Side<'a>,
    /// Picks among the stored configs, and is added to those of files, as `ingest` would.
    pub config: &'a Labels,
    /// For files, as `ingest` takes them.
    pub facts: &'a Labels,
    pub measured_elsewhere: bool,
}

/// Whether there is a store for a name to be a commit of.
pub fn exists(database: &Database) -> bool {
    database.open(IfMissing::Fail).is_ok()
}

/// A stored side: a commit on a branch.
struct Spot<'a> {
    rank: CommitIndex,
    branch: &'a Option<String>,
    /// A branch was named, and not one commit.
    is_branch: bool,
}

struct Reader<'a> {
    store: &'a Transaction<'a>,
    view: &'a View,
    repository: Option<&'a Repository>,
    main: MainNames,
    config: &'a Labels,
}

impl StoredSides<'_> {
    pub fn read(&self, database: &Database, reading: ReadOptions, settings: &Settings) -> Result<Sides> {
        let mut sides = Sides::default();
        let repository = open_repository(settings, &mut sides.notes)?;
        let mut store = database.open(IfMissing::Fail)?;
        let store = store.read()?;
        let view = View::open(&store)?;
        let main = MainNames::new(settings, || repository.as_ref()?.default_branch());
        let reader =
            Reader { store: &store, view: &view, repository: repository.as_ref(), main, config: self.config };

        let mut spots = [None, None];
        for (side, given) in [self.base, self.diff].into_iter().enumerate() {
            match given {
                Side::Stored(name) => spots[side] = Some(reader.spot(name)?),
                Side::Files(files) => {
                    sides.read_side(side, files, &reading, settings)?;
                    self.complete(&mut sides.results[side], &view);
                }
            }
        }
        let [base, diff] = spots;
        if let Some(diff) = &diff {
            sides.results[1] = reader.diff(diff)?;
        }
        if let Some(base) = base {
            let base = reader.merge_base(base, diff.as_ref(), &mut sides.notes)?;
            (sides.results[0], sides.past) = reader.base(&base, &sides.results[1], &mut sides.notes)?;
        }
        Ok(sides)
    }

    /// Gives a file's results the names, config and facts that they would be stored with.
    fn complete(&self, results: &mut Results, view: &View) {
        let added = AddedFacts::new(self.facts.clone(), !self.measured_elsewhere);
        let mut completed: HashMap<(Arc<Labels>, Option<&String>), Arc<Labels>> = HashMap::new();
        for Measurement { benchmark, config, processes, .. } in &mut results.measurements {
            config.extend(self.config.clone());
            *benchmark = view.renames.get(benchmark).unwrap_or(benchmark).clone();
            let lane = view.lanes.iter().find(|lane| lane.config == *config);
            let declared = lane.and_then(|lane| lane.runs.last()?.1.facts.get(DECLARED_MACHINE));
            for process in processes {
                let facts = completed.entry((process.facts.clone(), declared)).or_insert_with(|| {
                    let mut facts = added.to(&process.facts);
                    facts.extend(declared.map(|name| (DECLARED_MACHINE.to_owned(), name.clone())));
                    Arc::new(facts)
                });
                process.facts = facts.clone();
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn lanes(&self) -> impl Iterator<Item = &'a Lane> + Clone {
        let has_config =
            |lane: &&Lane| self.config.iter().all(|(key, value)| lane.config.get(key) == Some(value));
        self.view.lanes.iter().filter(has_config)
    }

    fn name(&self, rank: CommitIndex) -> &str {
        short_id(&self.view.lineage.commit(rank).name)
    }

    fn spot(&self, name: &str) -> Result<Spot<'a>> {
        let branch = self.main.stored(name);
        let newest = self
            .lanes()
            .filter(|lane| lane.id.branch == branch)
            .filter_map(|lane| Some((lane.runs.last()?.0, lane)));
        if let Some((rank, lane)) = newest.max_by_key(|(rank, _)| *rank) {
            return Ok(Spot { rank, branch: &lane.id.branch, is_branch: true });
        }
        let rank = resolve(&Named::new(self.store, self.view, self.repository)?, name)?;
        let branches = self.lanes().filter(|lane| !lane.runs_at(rank).is_empty()).map(|lane| &lane.id.branch);
        Ok(Spot { rank, branch: branches.min().unwrap_or(&None), is_branch: false })
    }

    /// What the main branch did after the diff left it is none of the diff's doing.
    fn merge_base(&self, base: Spot<'a>, diff: Option<&Spot>, notes: &mut Vec<String>) -> Result<Spot<'a>> {
        let lineage = &self.view.lineage;
        let is_in_git = lineage.commit(base.rank).hash.is_some();
        let mut known = |merge_base: Option<CommitIndex>| {
            if merge_base.is_none() && is_in_git {
                notes.push(
                    "the merge base is unknown, as in a shallow clone, so the base may hold changes that the diff \
                     lacks; fetch the full history, or measure the diff merged into the main branch"
                        .into(),
                );
            }
            merge_base
        };
        let limit = match diff {
            _ if base.branch.is_some() => None,
            Some(diff) if diff.branch.is_none() => {
                diff.rank.0.checked_sub(1).map(CommitIndex).filter(|_| base.is_branch)
            }
            Some(diff) => {
                let by_ancestry = lineage.fork_point(diff.rank);
                let in_git = self.merge_base_in_git(base.rank, lineage.commit(diff.rank).hash.as_deref())?;
                // With neither, the branch cannot hold what came after its own commit.
                known(in_git.or(by_ancestry)).or(base.is_branch.then_some(diff.rank))
            }
            None if base.is_branch => known(self.merge_base_in_git(base.rank, Some("HEAD"))?),
            None => None,
        };
        let rank = limit.map_or(base.rank, |limit| limit.min(base.rank));
        if rank != base.rank && !base.is_branch {
            notes.push(format!("the base is {}, where the diff left the main branch", self.name(rank)));
        }
        Ok(Spot { rank, ..base })
    }

    /// A branch that merged the main one since it began has a later base than its first parents show.
    fn merge_base_in_git(&self, base: CommitIndex, diff: Option<&str>) -> Result<Option<CommitIndex>> {
        let hash = || {
            let repository = self.repository?;
            repository
                .merge_base(self.view.lineage.commit(base).hash.as_deref()?, &repository.hash_of(diff?)?)
        };
        hash().map_or(Ok(None), |hash| Named::new(self.store, self.view, None)?.find(&hash))
    }

    fn diff(&self, spot: &Spot) -> Result<Results> {
        let mut results = Results::default();
        for lane in self.lanes().filter(|lane| lane.id.branch == *spot.branch) {
            let measurements = self.measurements(lane, lane.runs_at(spot.rank))?;
            results.measurements.extend(measurements.into_iter().map(|(_, measurement)| measurement));
        }
        if results.measurements.is_empty() {
            return Err(self.unmeasured("at", spot.rank));
        }
        Ok(results)
    }

    fn unmeasured(&self, when: &str, rank: CommitIndex) -> Error {
        let config = if self.config.is_empty() {
            String::new()
        } else {
            format!(" with {}", wording::labels(self.config))
        };
        Error::Refused(format!(
            "the store has no run{config} {when} {}; `stepwatch runs` lists them",
            self.name(rank)
        ))
    }

    /// Each config's last runs up to the spot. Configs that the diff lacks are left out, unless all are.
    fn base(&self, spot: &Spot, diff: &Results, notes: &mut Vec<String>) -> Result<(Results, Past)> {
        let lanes = self
            .lanes()
            .filter(|lane| lane.id.branch == *spot.branch && !lane.runs_up_to(spot.rank).is_empty());
        let is_in_diff = |lane: &&Lane| diff.measurements.iter().any(|it| it.config == lane.config);
        let shares_any = lanes.clone().any(|lane| is_in_diff(&lane));
        let (mut results, mut past) = (Results::default(), Past::default());
        for lane in lanes.filter(|lane| !shares_any || is_in_diff(lane)) {
            let runs = lane.runs_up_to(spot.rank);
            if runs[0].0 != spot.rank || spot.is_branch {
                let config = if lane.config.is_empty() {
                    String::new()
                } else {
                    format!(" on {}", wording::labels(&lane.config))
                };
                notes.push(format!(
                    "the base{config} is {}, the last measured commit that fits",
                    self.name(runs[0].0)
                ));
            }
            let mut points = self.past(lane, spot.rank)?;
            for (slot, measurement) in self.measurements(lane, runs)? {
                past.insert(&measurement, points.remove(&slot).unwrap_or_default());
                results.measurements.push(measurement);
            }
        }
        if results.measurements.is_empty() {
            return Err(self.unmeasured("at or before", spot.rank));
        }
        Ok((results, past))
    }

    /// What these runs measured, each with its series' first slot.
    fn measurements(&self, lane: &Lane, runs: &[(CommitIndex, Run)]) -> Result<Vec<(Slot, Measurement)>> {
        let catalog = self.view.catalog(self.store, lane.id.config)?;
        let first_slots = catalog.first_slots();
        let mut measurements = BTreeMap::new();
        for (_, run) in runs {
            let content = self.store.content(run)?;
            let facts: Vec<_> = content.facts.iter().cloned().map(Arc::new).collect();
            let mut places = HashMap::new();
            for group in &content.groups {
                let (series, origin) = (catalog.get(group.slot)?, group.origin);
                let slot = first_slots[group.slot.0 as usize];
                let Measurement { processes, .. } = measurements.entry(slot).or_insert_with(|| {
                    let Meaning { unit, better, exact } = series.meaning.clone();
                    let (benchmark, metric) = (series.benchmark.clone(), series.metric.clone());
                    Measurement {
                        benchmark,
                        metric,
                        config: lane.config.clone(),
                        unit,
                        better,
                        exact,
                        processes: Vec::new(),
                    }
                });
                for &value in content.values_of(group) {
                    let next = processes.len();
                    let place =
                        origin.process.map_or(next, |process| *places.entry((slot, process)).or_insert(next));
                    if place == next {
                        let (is_estimate, standard_error) = (origin.is_estimate, origin.standard_error);
                        let facts = facts[origin.facts as usize].clone();
                        processes.push(Process { values: Vec::new(), is_estimate, standard_error, facts });
                    }
                    processes[place].values.push(value);
                }
            }
        }
        Ok(measurements.into_iter().collect())
    }

    /// Each series' newest points up to `rank`, by its first slot. A point is one run's samples on one machine.
    fn past(&self, lane: &Lane, rank: CommitIndex) -> Result<HashMap<Slot, Vec<PastPoint>>> {
        let first_slots = self.view.catalog(self.store, lane.id.config)?.first_slots();
        let runs = &lane.runs[..lane.runs.partition_point(|(it, _)| *it <= rank)];
        let commits: Vec<_> = runs.chunk_by(|a, b| a.0 == b.0).collect();
        let mut points: HashMap<Slot, Vec<PastPoint>> = HashMap::new();
        for (_, run) in commits[commits.len().saturating_sub(PAST_COMMITS)..].iter().copied().flatten() {
            let content = self.store.content(run)?;
            let facts: Vec<_> = content.facts.iter().cloned().map(Arc::new).collect();
            for groups in content.groups.chunk_by(|a, b| a.slot == b.slot) {
                let values = &content.values[groups[0].values.start..groups[groups.len() - 1].values.end];
                let facts = facts[groups[0].origin.facts as usize].clone();
                let slot = first_slots.get(groups[0].slot.0 as usize).copied().unwrap_or(groups[0].slot);
                points.entry(slot).or_default().push(PastPoint {
                    value: median(values),
                    samples: values.len(),
                    facts,
                });
            }
        }
        Ok(points)
    }
}
