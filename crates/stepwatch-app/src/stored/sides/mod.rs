//! The sides of a comparison in which the store has one or both, with the past of the base's series.

mod past;
mod samples;
mod sent;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use stepwatch_analysis::Past;
use stepwatch_formats::ReadOptions;
use stepwatch_git::Repository;
use stepwatch_model::{CommitIndex, DECLARED_MACHINE, Labels, Measurement, Results, has_labels, short_id};
use stepwatch_report::wording;
use stepwatch_store::{IfMissing, Run, Slot};

use self::samples::Gathered;
pub use self::sent::Compared;
use super::branches::MainNames;
use super::commits::{Named, resolve};
use super::ingest::AddedFacts;
use super::view::Lane;
use super::{Browser, Database, Error, Result, browse};
use crate::input::open_repository;
use crate::wire::GitHints;
use crate::{Settings, Sides};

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
    browser: &'a Browser<'a>,
    /// A server has the client's hints in place of a clone.
    repository: Option<&'a Repository>,
    hints: &'a GitHints,
    main: MainNames,
    config: &'a Labels,
}

impl<'a> Side<'a> {
    fn name(self) -> Option<&'a str> {
        if let Self::Stored(name) = self { Some(name) } else { None }
    }
}

impl StoredSides<'_> {
    pub fn read(&self, database: &Database, reading: ReadOptions, settings: &Settings) -> Result<Sides> {
        let mut sides = self.read_files(&reading, settings)?;
        let repository = open_repository(settings, &mut sides.notes)?;
        let (repository, hints) = (repository.as_ref(), &GitHints::default());
        let main = MainNames::new(settings, || repository?.default_branch());
        browse(database, settings, |browser| {
            let reader = Reader { browser, repository, hints, main, config: self.config };
            reader.complete([self.base.name(), self.diff.name()], &mut sides)
        })?;
        Ok(sides)
    }

    /// Their results get the facts that they would be stored with.
    fn read_files(&self, reading: &ReadOptions, settings: &Settings) -> Result<Sides> {
        let mut sides = Sides::default();
        for (side, given) in [self.base, self.diff].into_iter().enumerate() {
            if let Side::Files(files) = given {
                sides.read_side(side, files, reading, settings)?;
                let added = AddedFacts::new(self.facts.clone(), !self.measured_elsewhere);
                let mut completed: HashMap<Arc<Labels>, Arc<Labels>> = HashMap::new();
                for process in sides.results[side].measurements.iter_mut().flat_map(|it| &mut it.processes) {
                    let facts = completed
                        .entry(process.facts.clone())
                        .or_insert_with_key(|own| Arc::new(added.to(own)));
                    process.facts = facts.clone();
                }
            }
        }
        Ok(sides)
    }
}

impl<'a> Reader<'a> {
    /// Fills in the sides that are `named`, and gives the others the store's names and machines.
    fn complete(&self, named: [Option<&str>; 2], sides: &mut Sides) -> Result<()> {
        sides.results.iter_mut().for_each(|results| self.adopt(results));
        let [base, diff] = named.map(|name| name.map(|name| self.spot(name)).transpose());
        let (base, diff) = (base?, diff?);
        if let Some(diff) = &diff {
            sides.results[1] = self.diff(diff)?;
        }
        if let Some(base) = base {
            let base = self.merge_base(base, diff.as_ref(), &mut sides.notes)?;
            (sides.results[0], sides.past) = self.base(&base, &sides.results[1], &mut sides.notes)?;
        }
        Ok(())
    }

    fn adopt(&self, results: &mut Results) {
        let view = &self.browser.view;
        let mut completed: HashMap<(Arc<Labels>, &String), Arc<Labels>> = HashMap::new();
        for Measurement { benchmark, config, processes, .. } in &mut results.measurements {
            Arc::make_mut(config).extend(self.config.clone());
            *benchmark = view.renames.get(benchmark).unwrap_or(benchmark).clone();
            let lane = view.lanes.iter().find(|lane| lane.config == **config);
            let Some(declared) = lane.and_then(|lane| lane.runs.last()?.1.facts.get(DECLARED_MACHINE)) else {
                continue;
            };
            for process in processes {
                let facts = completed.entry((process.facts.clone(), declared)).or_insert_with(|| {
                    let mut facts = Labels::clone(&process.facts);
                    facts.insert(DECLARED_MACHINE.into(), declared.clone());
                    Arc::new(facts)
                });
                process.facts = facts.clone();
            }
        }
    }

    fn named(&self) -> Result<Named<'_>> {
        Named::new(&self.browser.store, &self.browser.view, self.repository)
    }

    fn lanes(&self) -> impl Iterator<Item = &'a Lane> + Clone {
        let has_config = |lane: &&Lane| has_labels(&lane.config, self.config);
        self.browser.view.lanes.iter().filter(has_config)
    }

    fn name(&self, rank: CommitIndex) -> &str {
        short_id(&self.browser.view.lineage.commit(rank).name)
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
        let named = self.named()?;
        let rank = match (named.find(name)?, self.hints.hashes.get(name)) {
            (None, Some(hash)) => named.find(hash)?,
            (found, _) => found,
        };
        let rank = rank.map_or_else(|| resolve(&named, name), Ok)?;
        let branches = self.lanes().filter(|lane| !lane.runs_at(rank).is_empty()).map(|lane| &lane.id.branch);
        Ok(Spot { rank, branch: branches.min().unwrap_or(&None), is_branch: false })
    }

    /// What the main branch did after the diff left it is none of the diff's doing.
    fn merge_base(&self, base: Spot<'a>, diff: Option<&Spot>, notes: &mut Vec<String>) -> Result<Spot<'a>> {
        let lineage = &self.browser.view.lineage;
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
            repository.merge_base(
                self.browser.view.lineage.commit(base).hash.as_deref()?,
                &repository.hash_of(diff?)?,
            )
        };
        self.hints.merge_base.clone().or_else(hash).map_or(Ok(None), |hash| self.named()?.find(&hash))
    }

    fn diff(&self, spot: &Spot) -> Result<Results> {
        let mut results = Results::default();
        for lane in self.lanes().filter(|lane| lane.id.branch == *spot.branch) {
            results.measurements.extend(self.measurements(lane, lane.runs_at(spot.rank))?.0.into_values());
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
        Error::Absent(format!(
            "the store has no run{config} {when} {}; `stepwatch runs` lists them",
            self.name(rank)
        ))
    }

    /// Each config's last runs up to the spot. Configs that the diff lacks are left out, unless all are.
    fn base(&self, spot: &Spot, diff: &Results, notes: &mut Vec<String>) -> Result<(Results, Past)> {
        let lanes = self
            .lanes()
            .filter(|lane| lane.id.branch == *spot.branch && !lane.runs_up_to(spot.rank).is_empty());
        let is_in_diff = |lane: &&Lane| diff.measurements.iter().any(|it| *it.config == lane.config);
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
            let (catalog, machine) =
                (self.browser.catalog(lane.id.config)?, &self.browser.settings.analysis.machine);
            let index_of = |mut facts: Labels| {
                facts.retain(|name, _| machine.facts.contains(name));
                past.index_of(facts)
            };
            let mut points = past::read(self.browser, (lane, &catalog), spot.rank, index_of)?;
            for (slot, measurement) in self.measurements(lane, runs)?.0 {
                past.insert(&measurement, std::mem::take(&mut points[slot.0 as usize]));
                results.measurements.push(measurement);
            }
        }
        if results.measurements.is_empty() {
            return Err(self.unmeasured("at or before", spot.rank));
        }
        Ok((results, past))
    }

    fn measurements(&self, lane: &Lane, runs: &[(CommitIndex, Run)]) -> Result<Gathered> {
        let catalog = self.browser.catalog(lane.id.config)?;
        let (first_slots, mut gathered) = (catalog.first_slots(), Gathered::default());
        for (_, run) in runs {
            let series_of =
                |slot: Slot| catalog.get(slot).map(|series| (first_slots[slot.0 as usize], series));
            gathered.add(&self.browser.store.content(run)?, &lane.config, series_of)?;
        }
        Ok(gathered)
    }
}
