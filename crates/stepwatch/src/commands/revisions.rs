//! `stepwatch versus`, `bisect` and `work`

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::bail;
use stepwatch_app::revisions::{Watcher, Workshop};
use stepwatch_app::stored::{self, Board, StoreBoard, Worked};
use stepwatch_app::{LabSettings, json};
use stepwatch_lab::process::Interrupt;
use stepwatch_model::IncidentId;
use stepwatch_report::wording::count;

use super::compare::Verdicts;
use super::{Invocation, Outcome};
use crate::arguments::revisions::{BisectArguments, VersusArguments, WorkArguments};
use crate::progress::Progress;
use crate::{console, terminal};

impl Watcher for Progress {
    fn status(&mut self, text: &str) {
        self.show(text);
    }

    fn note(&mut self, text: &str) {
        Progress::note(self, text);
    }

    fn aside(&mut self, print: &mut dyn FnMut()) {
        self.suspend(print);
    }
}

/// The builds stay only for work that is `unfinished`, and can go on.
fn in_workshop<T>(
    (invocation, lab, interrupt): (&Invocation, &LabSettings, &Interrupt),
    work: impl FnOnce(&mut Workshop) -> anyhow::Result<T>,
    is_unfinished: impl FnOnce(&T) -> bool,
) -> anyhow::Result<T> {
    let progress = &mut Progress::new();
    let mut workshop = Workshop::new(&invocation.settings, lab, interrupt, progress)?;
    let outcome = work(&mut workshop);
    workshop.close(outcome.as_ref().is_ok_and(is_unfinished));
    outcome
}

pub fn versus(arguments: &VersusArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let (settings, interrupt) = (&invocation.settings, &Interrupt::on_signals()?);
    let lab = &arguments.lab(&settings.lab)?;
    let inputs: Vec<&Path> = settings.file().into_iter().chain([&*invocation.database.location]).collect();
    let mut verdicts =
        Verdicts::prepare(&arguments.output, (&arguments.pull_request, &lab.config), &inputs, invocation)?;
    let measure =
        |workshop: &mut Workshop| Ok(workshop.versus(&arguments.options(&settings.code), settings)?);
    let Some(versed) = in_workshop((invocation, lab, interrupt), measure, |_| false)? else {
        console::note("interrupted before both sides had run");
        return Ok(Outcome::Interrupted);
    };
    let is_interrupted = interrupt.is_set();
    verdicts.delivery.measured(&versed.commits[1], is_interrupted);
    let table = versed.contested.as_ref().map(|it| &it.table);
    versed.builds.base_failures.iter().for_each(|reason| console::note(reason));
    versed.builds.shortfall(table).into_iter().for_each(console::note);
    let give = || verdicts.give(table, &versed.builds, &json::versus(&versed));
    if let Some(error) = &versed.error {
        // The log of a failed build is the report, and the build stays the error.
        if let Some(Err(other)) = verdicts.is_kept().then(give) {
            console::note(&format!("{other:#}"));
        }
        bail!("{error}");
    }
    let outcome = give()?;
    versed.artifacts.iter().for_each(|folder| console::wrote(&folder.display().to_string()));
    Ok(if is_interrupted { Outcome::Interrupted } else { outcome })
}

pub fn bisect(arguments: &BisectArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { settings, database, .. } = invocation;
    let lab = &arguments.commands.over(&settings.lab)?;
    let question = &arguments.question(lab);
    let search = |workshop: &mut Workshop| match workshop.measure().map(|_| arguments.incident)? {
        Some(id) => Ok(stored::bisect_incident(database, IncidentId(id), question, settings, workshop)?),
        None => Ok((workshop.bisect(question)?, Vec::new())),
    };
    let (found, news) =
        in_workshop((invocation, lab, &Interrupt::on_signals()?), search, |(found, _)| found.can_go_on())?;
    invocation.show(&json::bisection(&found, &news), |out| terminal::print_bisection(out, &found, &news))?;
    Ok(match arguments.fail_on_regression && found.reproduced() && !found.is_improvement {
        _ if found.is_interrupted => Outcome::Interrupted,
        true => Outcome::RegressionFound,
        false => Outcome::Done,
    })
}

pub fn work(arguments: &WorkArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { settings, database, .. } = invocation;
    let (lab, interrupt) = (&arguments.machine.over(settings.lab.clone())?, &Interrupt::on_signals()?);
    let own = StoreBoard { database, settings };
    let board = invocation.server.as_ref().map_or(&own as &dyn Board, |server| server);
    if arguments.retry {
        board.retry()?;
    }
    let mut done = Vec::new();
    while !arguments.list && !interrupt.is_set() {
        let shift = |workshop: &mut Workshop| shift(arguments, (invocation, board), workshop, &mut done);
        in_workshop((invocation, lab, interrupt), shift, |&can_go_on| can_go_on || interrupt.is_set())?;
        let Some(pause) = arguments.every.filter(|_| !arguments.once || done.is_empty()) else { break };
        interrupt.sleep(pause);
    }
    let left = board.jobs(&lab.config)?;
    invocation.show(&json::work(&done, &left), |out| terminal::print_jobs(out, &left, &lab.config))?;
    match done.iter().filter(|it| it.outcome.is_err()).count() {
        _ if interrupt.is_set() => Ok(Outcome::Interrupted),
        0 => Ok(Outcome::Done),
        failed => bail!("{} failed; `stepwatch work --retry` tries again now", count(failed, "job")),
    }
}

/// Works until no job is left. The jobs of one shift share their builds. Says whether a budget cut one short.
fn shift(
    arguments: &WorkArguments,
    (invocation, board): (&Invocation, &dyn Board),
    workshop: &mut Workshop,
    done: &mut Vec<Worked>,
) -> anyhow::Result<bool> {
    workshop.measure()?;
    let (mut passed_over, first) = (BTreeSet::new(), done.len());
    let started = Instant::now();
    while let Some(worked) = stored::work_once(board, &invocation.settings, workshop, &passed_over)? {
        // A job that changed nothing would be the next again.
        if worked.is_cut_short || !worked.outcome.as_ref().is_ok_and(|news| !news.is_empty()) {
            passed_over.insert(worked.incident);
        }
        match &worked.outcome {
            Err(reason) => {
                let (kind, incident) = (worked.kind.as_str(), worked.incident);
                workshop.watcher.note(&format!("the {kind} job of incident {incident} failed: {reason}"));
            }
            Ok(news) if !invocation.as_json => {
                let mut printed = Ok(());
                workshop
                    .watcher
                    .aside(&mut || printed = console::print(|out| terminal::print_news(out, news)));
                printed?;
            }
            Ok(_) => {}
        }
        done.push(worked);
        if arguments.once || arguments.stop_after.is_some_and(|most| started.elapsed() >= most) {
            break;
        }
    }
    Ok(done[first..].iter().any(|worked| worked.is_cut_short))
}
