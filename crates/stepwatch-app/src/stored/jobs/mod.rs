//! Confirms and bisects the stored incidents. `docs/work.md` has the rules.
//!
//! A job is not stored: the `queue` derives it from its incident, so it cannot be lost or outlive its cause.
//! At the `board`, a worker gets a `task` with its `lease`. It makes the `inquiry` and hands in the `outcome`.

mod board;
mod inquiry;
mod lease;
mod outcome;
mod queue;
mod task;

use std::collections::BTreeSet;

use stepwatch_model::{IncidentId, Labels, TrialKind};
use stepwatch_store::IfMissing;

pub use self::board::{Board, StoreBoard};
use self::inquiry::Inquiry;
use self::lease::Worker;
pub(super) use self::queue::queue;
use super::branches::MainNames;
use super::{Database, Error, Result, analyze, browse};
use crate::Settings;
use crate::revisions::{Bisection, Question, Workshop};
use crate::wire::{News, Task};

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
    pub outcome: Result<Vec<News>, String>,
}

/// Does the most urgent job that this machine can, if there is one. `failed` are the incidents to pass over.
pub fn work_once(
    board: &dyn Board,
    settings: &Settings,
    workshop: &mut Workshop,
    failed: &BTreeSet<IncidentId>,
) -> Result<Option<Worked>> {
    board.catch_up()?;
    let worker = Worker::new(board, workshop.lab);
    let Some(task) = worker.take(failed)? else { return Ok(None) };
    workshop.begin_budget();
    let inquiry = worker.keeping_lease(task.incident, &workshop.status.clone(), || {
        check_branch(&task, workshop, settings)?;
        Inquiry::make(&task, &Question::default(), workshop)
    });
    let is_cut_short = inquiry.as_ref().is_ok_and(|inquiry| inquiry.is_cut_short);
    let (runs, outcome) = match inquiry {
        _ if workshop.is_interrupted() => return worker.give_up(task.incident, None).map(|()| None),
        Ok(inquiry) => {
            let stored = board.finish(task.incident, &inquiry.outcome(&task, &worker.name))?;
            let lost =
                || "its lease ran out and another worker took it, so the result was dropped".to_owned();
            (inquiry.runs, stored.ok_or_else(lost))
        }
        Err(error) => {
            worker.give_up(task.incident, Some(error.to_string()))?;
            (0, Err(error.to_string()))
        }
    };
    Ok(Some(Worked {
        incident: IncidentId(task.incident),
        kind: task.kind.into(),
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
        task.targets.iter().flat_map(|target| &target.spans).flatten().find(|name| !is_watched(name))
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
) -> Result<(Bisection, Vec<News>)> {
    analyze(database, settings)?;
    let task = browse(database, settings, |browser| {
        let (ledger, asked) = (browser.view.ledger(&browser.store)?, (&workshop.lab.config, &asked.gauge));
        task::asked_for(&browser.view, &ledger, id, &*browser.digest()?, asked)
    })?;
    let mut inquiry = Inquiry::make(&task, asked, workshop)?;
    let mut news = Vec::new();
    if !workshop.is_interrupted() {
        let mut store = database.open(IfMissing::Fail)?;
        let store = store.write()?;
        news = outcome::store(&store, IncidentId(task.incident), &inquiry.outcome(&task, ""))?;
        store.commit()?;
    }
    let bisection = inquiry.tried.swap_remove(0).bisection;
    Ok((Bisection { runs: inquiry.runs, ..bisection }, news))
}
