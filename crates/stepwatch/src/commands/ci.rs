//! `stepwatch ci`: all that a CI job does. The `plan` lists other commands, and the `runner` starts each.

mod plan;
mod runner;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::json;
use stepwatch_app::LabSettings;
use stepwatch_app::pull_request::Job;
use stepwatch_lab::process::Interrupt;

use self::plan::{Plan, PullRequest};
use self::runner::Runner;
use super::{Invocation, Outcome, measure};
use crate::arguments::ci::CiArguments;
use crate::arguments::place::PlaceArguments;

pub fn run(
    arguments: &CiArguments,
    place: &PlaceArguments,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let settings = &invocation.settings;
    let mut lab = LabSettings::clone(&settings.lab);
    // The settings' config is that of their own commands' results.
    if !arguments.measure {
        lab.config.clear();
    }
    lab.config.extend(arguments.labels.config()?);
    let plan = Plan {
        arguments,
        config: &lab.config,
        facts: &arguments.labels.facts()?,
        pull_request: pull_request(arguments)?,
        has_server: invocation.server.is_some(),
    };
    // Nobody should learn of these only after an hour of measuring.
    ensure!(
        arguments.work.is_none() || lab.measure.is_some(),
        "--work needs a command to measure with; `stepwatch init` finds one, or set `measure` under `[lab]`"
    );
    ensure!(
        plan.pull_request.is_none() || arguments.measure || !arguments.files.is_empty(),
        "a pull request needs results to compare; name their files, or give --measure"
    );
    if arguments.dry_run {
        return print_plan(&plan, invocation);
    }
    let interrupt = &Interrupt::on_signals()?;
    let mut runner = Runner::new(&plan, place, invocation, interrupt)?;

    runner.take(plan.pull().as_slice())?;
    // Measuring starts by removing the last results.
    let measures = plan.measures() && !interrupt.is_set();
    let measured = measures.then(|| measure::measure(settings, &lab, interrupt)).transpose()?;
    let outcome = runner.take(&plan.steps(measured.as_ref().map_or(&arguments.files, |it| &it.results)))?;
    if !matches!(outcome, Outcome::Interrupted) {
        measured.iter().try_for_each(measure::fail_if_a_run_did)?;
    }
    invocation.show(&json!({"task": plan.task(), "steps": runner.taken}), |_| Ok(()))?;
    Ok(outcome)
}

fn pull_request(arguments: &CiArguments) -> anyhow::Result<Option<PullRequest>> {
    let job = Job::from_environment();
    let Some(number) = arguments.pr.or(job.number) else {
        ensure!(
            arguments.base.is_none(),
            "--base is for a pull request, and this is no pull request's job; give --pr"
        );
        return Ok(None);
    };
    let base = arguments
        .base
        .clone()
        .or(job.base)
        .context("it is not known which branch the pull request is for; give --base")?;
    Ok(Some(PullRequest { number, base }))
}

fn print_plan(plan: &Plan, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let results = if plan.measures() { &[PathBuf::from("RESULTS")] } else { &plan.arguments.files[..] };
    let mut lines = Vec::from_iter(plan.pull().map(|step| step.line()));
    lines.extend(plan.measures().then(|| "stepwatch measure".into()));
    lines.extend(plan.steps(results).iter().map(|step| step.line()));
    let steps: Vec<_> =
        lines.iter().map(|line| json!({"command": line, "status": null, "result": null})).collect();
    invocation.show(&json!({"task": plan.task(), "steps": steps}), |out| {
        lines.iter().try_for_each(|line| writeln!(out, "{}", crate::console::printable(line)))
    })
}
