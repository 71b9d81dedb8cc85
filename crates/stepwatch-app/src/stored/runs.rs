//! Lists and deletes stored runs.

use stepwatch_model::{Labels, Timestamp, has_labels};
use stepwatch_store::{Artifact, ArtifactId, IfMissing, Run, RunId, Transaction};

use super::branches::MainNames;
use super::commits::{Named, resolve};
use super::view::View;
use super::{Database, Error, Result};
use crate::Settings;
use crate::input::open_repository;

/// A run must match every part that is given.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RunFilter {
    pub ids: Vec<RunId>,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub run_id: Option<String>,
    pub config: Labels,
}

#[derive(Debug)]
pub struct ListedRun {
    /// Its branch is the one that it counts as now.
    pub run: Run,
    pub commit: String,
    pub time: Option<Timestamp>,
    pub config: Labels,
    pub artifacts: Vec<(ArtifactId, Artifact)>,
}

fn matching(store: &Transaction, filter: &RunFilter, settings: &Settings) -> Result<Vec<ListedRun>> {
    let view = View::open(store)?;
    let repository = open_repository(settings, &mut Vec::new())?;
    let commit =
        filter.commit.as_ref().map(|name| resolve(&Named::new(store, &view, repository.as_ref())?, name));
    let commit = commit.transpose()?;
    let main = MainNames::new(settings, || repository.as_ref()?.default_branch());
    let branch = filter.branch.as_ref().map(|branch| main.stored(branch));
    let lanes = view.lanes.iter().filter(|lane| {
        branch.as_ref().is_none_or(|branch| *branch == lane.id.branch)
            && has_labels(&lane.config, &filter.config)
    });
    let mut runs: Vec<_> =
        lanes.flat_map(|lane| lane.runs.iter().map(move |(rank, run)| (*rank, run, lane))).collect();
    runs.retain(|&(rank, run, _)| {
        commit.is_none_or(|commit| commit == rank)
            && (filter.ids.is_empty() || filter.ids.contains(&run.id))
            && (filter.run_id.is_none() || filter.run_id == run.label)
    });
    if let Some(missing) = filter.ids.iter().find(|&&id| runs.iter().all(|(_, run, _)| run.id != id)) {
        return Err(Error::Refused(format!(
            "there is no such run as {}; `stepwatch runs` lists them",
            missing.0
        )));
    }
    runs.sort_by_key(|&(rank, run, _)| (rank, run.id));
    let mut listed = Vec::with_capacity(runs.len());
    for (rank, run, lane) in runs {
        let commit = view.lineage.commit(rank);
        listed.push(ListedRun {
            run: Run { branch: lane.id.branch.clone(), ..run.clone() },
            commit: commit.name.clone(),
            time: commit.time,
            config: lane.config.clone(),
            artifacts: store.artifacts_of(run.id)?,
        });
    }
    Ok(listed)
}

/// In the order of history.
pub fn list_runs(database: &Database, filter: &RunFilter, settings: &Settings) -> Result<Vec<ListedRun>> {
    matching(&database.open(IfMissing::Fail)?.read()?, filter, settings)
}

/// Gives the runs that were deleted.
pub fn delete_runs(database: &Database, filter: &RunFilter, settings: &Settings) -> Result<Vec<ListedRun>> {
    if *filter == RunFilter::default() {
        return Err(Error::Refused(
            "name the runs to delete, by number or with a flag such as --commit".into(),
        ));
    }
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let runs = matching(&store, filter, settings)?;
    if runs.is_empty() {
        return Err(Error::Refused(
            "no run matches, so none was deleted; `stepwatch runs` lists them".into(),
        ));
    }
    store.delete_runs(&runs.iter().map(|it| it.run.id).collect::<Vec<_>>())?;
    store.next_revision()?;
    store.commit()?;
    Ok(runs)
}
