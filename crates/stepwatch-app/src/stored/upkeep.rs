//! Lists and corrects what is stored: runs, names and machines.

use std::io::Write;

use stepwatch_model::{Labels, Timestamp, has_labels};
use stepwatch_report::wording;
use stepwatch_store::{
    Artifact, ArtifactId, Copied, DeclaredMachine, IfMissing, Location, Run, RunId, StoreError, Transaction,
};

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

/// Copies every project, and the tokens, into a store that has no project.
pub fn copy_store(source: &Database, destination: &Database) -> Result<Copied> {
    let mut source = source.open(IfMissing::Fail)?;
    let refused = |error: StoreError| Error::Refused(format!("{}: {error}", destination.name()));
    let mut target = destination.open(IfMissing::Create).map_err(refused)?;
    source
        .copy_to(&mut target)
        .map_err(|error| Error::Refused(format!("nothing was copied to {}", refused(error))))
}

/// A link has none.
pub fn artifact_file_name(database: &Database, id: ArtifactId) -> Result<String> {
    match database.open(IfMissing::Fail)?.read()?.artifact(id)?.map(|artifact| artifact.location) {
        Some(Location::File(file)) => Ok(file.name),
        _ => Err(Error::Absent(format!("the project has no stored file {}", id.0))),
    }
}

pub fn copy_artifact(database: &Database, id: ArtifactId, out: &mut dyn Write) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    match store.artifact(id)?.map(|artifact| artifact.location) {
        Some(Location::File(file)) => store.copy_file(&file, out).map_err(|error| match error {
            StoreError::File(error) => Error::Output(error),
            error => error.into(),
        }),
        Some(Location::Link(url)) => {
            Err(Error::Refused(format!("artifact {} is only a link, to {url}", id.0)))
        }
        None => Err(Error::Absent(format!("there is no artifact {}; `stepwatch runs` lists them", id.0))),
    }
}

/// Joins the history of `old` to that of `new`, also for what is uploaded as `old` later. Gives how
/// many series it had.
pub fn rename(database: &Database, old: &str, new: &str) -> Result<usize> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let view = View::open(&store)?;
    if let Some(present) = view.renames.get(old) {
        return Err(Error::Refused(format!("`{old}` has already been renamed to `{present}`")));
    }
    let new = view.renames.get(new).filter(|&present| present != old).map_or(new, String::as_str);
    if old == new {
        return Err(Error::Refused("the two names are the same".into()));
    }
    let mut series = 0;
    for (config, labels) in store.configs()? {
        let catalog = view.catalog(&store, config)?;
        for (stored, slots) in catalog.sorted().into_iter().filter(|(stored, _)| stored.benchmark == old) {
            series += 1;
            let others = catalog.slots_of(new, &stored.metric);
            let lanes = view.lanes.iter().filter(|lane| lane.id.config == config && !others.is_empty());
            for branch in lanes.flat_map(|lane| lane.stored_branches()) {
                let units = (catalog
                    .last_used(&store, branch, slots)?
                    .zip(catalog.last_used(&store, branch, others)?))
                .map(|(own, other)| [own, other].map(|slot| &catalog.meaning(slot).unit));
                if let Some([own, other]) = units.filter(|[own, other]| own != other) {
                    let config = Some(wording::labels(&labels))
                        .filter(|it| !it.is_empty())
                        .map(|it| format!(" on {it}"));
                    return Err(Error::Refused(format!(
                        "`{}`{} is in `{}` for `{old}` but in `{}` for `{new}`, so they cannot be one series",
                        stored.metric,
                        config.unwrap_or_default(),
                        own.symbol(),
                        other.symbol()
                    )));
                }
            }
        }
    }
    if series == 0 {
        return Err(Error::Refused(format!(
            "the store has no benchmark `{old}`; `stepwatch export` shows the names"
        )));
    }
    store.rename(old, new)?;
    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    ledger.rename(old, new);
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.next_revision()?;
    store.commit()?;
    Ok(series)
}

/// Parts the histories of `old` and `new` again.
pub fn undo_rename(database: &Database, old: &str, new: &str) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    if store.renames()?.get(old).is_none_or(|present| present != new) {
        return Err(Error::Refused(format!("`{old}` has not been renamed to `{new}`")));
    }
    let view = View::open(&store)?;
    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    // A change goes with the name that its first slower point was uploaded under.
    let members = ledger.incidents.iter_mut().flat_map(|incident| &mut incident.members);
    for member in members.filter(|member| member.series.benchmark == new) {
        let lane = view.lane_of(&member.series);
        let Some((_, run)) = lane.and_then(|lane| lane.runs_from(member.range.first_bad).first()) else {
            continue;
        };
        let catalog = view.catalog(&store, run.config)?;
        let slots = catalog.slots_of(new, &member.series.metric);
        if store
            .content(run)?
            .groups
            .iter()
            .any(|it| slots.contains(&it.slot) && catalog.uploaded_name(it.slot) == old)
        {
            member.series.benchmark = old.into();
        }
    }
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.forget_rename(old)?;
    store.next_revision()?;
    Ok(store.commit()?)
}

/// Says that the configs with `labels` ran on another machine from `commit` on, or with no `name`
/// takes that back. Gives how many configs have the labels.
pub fn declare_machine(
    database: &Database,
    commit: &str,
    labels: &Labels,
    name: Option<&str>,
    settings: &Settings,
) -> Result<usize> {
    let repository = open_repository(settings, &mut Vec::new())?;
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let view = View::open(&store)?;
    let commit = view.lineage.id(resolve(&Named::new(&store, &view, repository.as_ref())?, commit)?);
    let configs = store.configs()?.iter().filter(|(_, config)| has_labels(config, labels)).count();
    match name {
        _ if configs == 0 => {
            return Err(Error::Refused(format!("no config has {}", wording::labels(labels))));
        }
        Some(name) => {
            store.declare_machine(&DeclaredMachine { commit, labels: labels.clone(), name: name.into() })?
        }
        None if store.forget_machine(commit, labels)? => {}
        None => {
            return Err(Error::Refused("no change of machine is declared for that commit and config".into()));
        }
    }
    store.next_revision()?;
    store.commit()?;
    Ok(configs)
}
