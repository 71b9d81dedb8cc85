//! Confirms and bisects the stored incidents. `docs/work.md` has the rules.
//!
//! A job is not stored: the `queue` derives it from its incident, so it cannot be lost or outlive its cause.
//! A worker takes a `lease`, reads its `task` from the store, makes the `inquiry` and stores the `outcome`.

mod inquiry;
mod lease;
mod outcome;
mod queue;
mod task;

use std::collections::BTreeSet;

use stepwatch_model::{IncidentId, Labels, TrialKind};
use stepwatch_store::IfMissing;

use self::inquiry::Inquiry;
use self::lease::Worker;
pub use self::queue::{Job, JobState, jobs, retry_jobs};
use self::task::Task;
use super::branches::MainNames;
use super::view::View;
use super::{Database, Error, Result, analyze};
use crate::Settings;
use crate::revisions::{Bisection, Question, Workshop};

/// What became of one job.
#[derive(Debug)]
pub struct Worked {
    pub incident: IncidentId,
    pub kind: TrialKind,
    pub config: Labels,
    pub runs: usize,
    /// Its budget ended it.
    pub is_cut_short: bool,
    /// The sentences that it added to incidents' histories, or why it failed.
    pub outcome: Result<Vec<(IncidentId, String)>, String>,
}

/// Does the most urgent job that this machine can, if there is one. `failed` are the incidents to pass over.
pub fn work_once(
    database: &Database,
    settings: &Settings,
    workshop: &mut Workshop,
    failed: &BTreeSet<IncidentId>,
) -> Result<Option<Worked>> {
    let analysis = analyze(database, settings)?;
    let worker = Worker::new(database, workshop.lab);
    let Some(task) = worker.take(&analysis, settings, failed)? else { return Ok(None) };
    workshop.begin_budget();
    let inquiry = worker.keeping_lease(task.incident, || {
        check_branch(&task, workshop, settings)?;
        Inquiry::make(&task, &Question::default(), workshop)
    });
    let is_cut_short = inquiry.as_ref().is_ok_and(|inquiry| inquiry.is_cut_short);
    let (runs, outcome) = match inquiry {
        _ if workshop.is_interrupted() => return worker.give_up(task.incident, None).map(|()| None),
        Ok(inquiry) => {
            let stored = outcome::store(database, &task, &inquiry, Some(&worker), &workshop.repository)?;
            let lost =
                || "its lease ran out and another worker took it, so the result was dropped".to_owned();
            (inquiry.runs, stored.ok_or_else(lost))
        }
        Err(error) => {
            worker.give_up(task.incident, Some(&error.to_string()))?;
            (0, Err(error.to_string()))
        }
    };
    Ok(Some(Worked {
        incident: task.incident,
        kind: task.kind,
        config: task.config,
        runs,
        is_cut_short,
        outcome,
    }))
}

/// Whoever can write to the store could otherwise have any commit of the clone built and run.
fn check_branch(task: &Task, workshop: &Workshop, settings: &Settings) -> Result<()> {
    let repository = &workshop.repository;
    let names = MainNames::new(settings, || repository.default_branch());
    let stranger = || {
        let tips = repository.tips_of(&names.all());
        let is_watched = |name: &str| {
            repository
                .hash_of(name)
                .is_some_and(|hash| tips.iter().any(|tip| repository.contains(tip, &hash)))
        };
        task.commits().find(|name| !is_watched(name))
    };
    if stranger().is_none() {
        return Ok(());
    }
    let fetched = names.all().into_iter().find(|name| repository.fetch_branch(name).is_ok());
    stranger().map_or(Ok(()), |name| {
        let branch = fetched.unwrap_or(names.all()[0]);
        Err(Error::Refused(format!(
            "the commit `{name}` is not on this clone's branch `{branch}`, so it is not built"
        )))
    })
}

/// Bisects an incident as a job would, and stores what that shows. `asked` has the flags that the incident does not
/// replace. Also gives the sentences that were added to incidents' histories.
pub fn bisect_incident(
    database: &Database,
    id: IncidentId,
    asked: &Question,
    settings: &Settings,
    workshop: &mut Workshop,
) -> Result<(Bisection, Vec<(IncidentId, String)>)> {
    let analysis = analyze(database, settings)?;
    let task = {
        let mut store = database.open(IfMissing::Fail)?;
        let store = store.read()?;
        let view = View::open(&store)?;
        Task::asked_for(&view, &view.ledger(&store)?, id, &analysis, (&workshop.lab.config, &asked.gauge))?
    };
    let mut inquiry = Inquiry::make(&task, asked, workshop)?;
    let news = match workshop.is_interrupted() {
        true => None,
        false => outcome::store(database, &task, &inquiry, None, &workshop.repository)?,
    };
    let bisection = inquiry.tried.swap_remove(0).bisection;
    Ok((Bisection { runs: inquiry.runs, ..bisection }, news.unwrap_or_default()))
}
