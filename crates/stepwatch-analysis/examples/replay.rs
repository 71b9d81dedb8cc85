//! Replays a history one commit at a time through `analyze` and `follow`, and prints the figures.

#[path = "../tests/following/replay.rs"]
mod replay;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use clap::Parser;
use replay::{Replay, Truth, score, truth_of};
use stepwatch_analysis::follow::{Context, follow};
use stepwatch_analysis::{AnalysisSettings, analyze};
use stepwatch_model::{Direction, EventKind, History, IncidentState, Ledger, Rules, Timestamp};
use stepwatch_sim::{Simulated, arrival};

#[derive(Parser)]
struct Arguments {
    /// quiet, steps, pool or fleet, or a history table, whose truth.json is read if it lies beside it
    history: String,
    /// For fleet, benchmarks
    #[arg(long, default_value_t = 140)]
    series: usize,
    #[arg(long, default_value_t = 250, value_parser = clap::value_parser!(u32).range(50..))]
    points: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many histories to replay, each with the next seed
    #[arg(long, default_value_t = 1)]
    repeat: u64,
    /// Delay and shuffle the runs
    #[arg(long)]
    delayed: bool,
    /// Print each incident's log
    #[arg(long)]
    log: bool,
    /// Check at each analysis that following twice changes nothing
    #[arg(long)]
    strict: bool,
    /// Replay nothing, and time `follow` on the whole history
    #[arg(long)]
    time: bool,
}

const KINDS: [&str; 3] = ["steps", "steps under one mode", "steps under two modes"];

type Tally = BTreeMap<String, usize>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let mut tally = Tally::new();
    for seed in arguments.seed..arguments.seed + arguments.repeat {
        let (history, truth) = load(&arguments, seed)?;
        if arguments.time {
            time(&history);
            continue;
        }
        let mut replay = Replay { is_strict: arguments.strict, ..Replay::new(history) };
        let mut add = |name: &str, count: usize| *tally.entry(name.into()).or_default() += count;
        match truth.filter(|_| !arguments.delayed) {
            Some(truth) => {
                let score = score(&mut replay, &truth);
                add("points", score.points);
                add("false incidents", score.false_incidents);
                add("true steps that are recoveries", score.recoveries);
                for step in &score.steps {
                    for kind in [KINDS[0], KINDS[1 + usize::from(step.has_two_modes())]] {
                        add(kind, 1);
                        add(&format!("{kind}, on time"), step.is_on_time.into());
                    }
                }
                add("true steps opened twice", score.opened_twice);
                add("true steps split off", score.split_off);
            }
            None if arguments.delayed => {
                arrival::delayed(&replay.history, seed).iter().for_each(|runs| drop(replay.add(runs)));
            }
            None => arrival::in_order(&replay.history).iter().for_each(|runs| drop(replay.add(runs))),
        }
        count(&replay, add);
        if arguments.log {
            print_log(&replay.ledger);
        }
    }
    tally.iter().for_each(|(name, count)| println!("{count:>9}  {name}"));
    let share =
        |name: &str, of: &str| Some(*tally.get(name)? as f64 / *tally.get(of).filter(|&&it| it > 0)? as f64);
    if let Some(share) = share("false incidents", "points") {
        println!("{:>9.2}  false incidents per 100,000 points", share * 1e5);
    }
    for kind in KINDS {
        if let Some(share) = share(&format!("{kind}, on time"), kind) {
            println!("{:>8.1}%  of {kind} opened by the fifth point", share * 100.0);
        }
    }
    Ok(())
}

fn load(arguments: &Arguments, seed: u64) -> Result<(History, Option<Truth>), Box<dyn Error>> {
    let simulate: fn(usize, usize, u64) -> Simulated = match arguments.history.as_str() {
        "quiet" => stepwatch_sim::quiet,
        "steps" => stepwatch_sim::steps,
        "pool" => stepwatch_sim::pool,
        "fleet" => stepwatch_sim::fleet,
        table => return read(Path::new(table)),
    };
    let simulated = simulate(arguments.series, arguments.points as usize, seed);
    Ok((simulated.history(), (arguments.history != "fleet").then(|| truth_of(&simulated))))
}

fn read(table: &Path) -> Result<(History, Option<Truth>), Box<dyn Error>> {
    #[derive(serde::Deserialize)]
    struct Step {
        index: usize,
        ratio: f64,
    }
    let history = stepwatch_formats::read_history(&[table.to_owned()], &Default::default())?.history;
    let text = std::fs::read_to_string(table.with_file_name("truth.json")).unwrap_or_default();
    let steps: Option<BTreeMap<String, Vec<Step>>> = serde_json::from_str(&text).ok();
    let describe = |step: &Step| (step.index, Direction::of(step.ratio > 1.0, Default::default()));
    let truth = steps
        .map(|steps| steps.into_iter().map(|(name, it)| (name, it.iter().map(describe).collect())).collect());
    Ok((history, truth))
}

fn count(replay: &Replay, mut add: impl FnMut(&str, usize)) {
    let incidents = &replay.ledger.incidents;
    add("incidents ever", incidents.len());
    for incident in incidents {
        add(&format!("incidents that end {}", incident.state.as_str()), 1);
        incident.events.iter().for_each(|event| add(&format!("events: {}", event.kind.as_str()), 1));
        let reopenings = incident.events.iter().filter(|event| event.kind == EventKind::Reopened).count();
        add("incidents reopened more than once", usize::from(reopenings > 1));
    }
    let detected = analyze(&replay.history, &replay.settings, Rules::Default).incidents;
    let remaining =
        incidents.iter().filter(|it| matches!(it.state, IncidentState::Open | IncidentState::Fixed));
    let remaining: Vec<_> =
        remaining.map(|it| (it.direction, it.state, it.range, it.members.len())).collect();
    let same = detected
        .iter()
        .filter(|it| remaining.contains(&(it.direction, it.state, it.range, it.changes.len())));
    add("incidents of detect", detected.len());
    add("incidents of detect that the ledger ends with", same.count());
}

fn print_log(ledger: &Ledger) {
    for incident in &ledger.incidents {
        let (direction, state, range) =
            (incident.direction.as_str(), incident.state.as_str(), incident.range);
        println!("{}: {state} {direction} in {}..{}", incident.id, range.last_good.0, range.first_bad.0);
        for event in &incident.events {
            println!("  run {:>4}  {}: {}", event.at.as_second(), event.kind.as_str(), event.detail);
        }
    }
}

fn time(history: &History) {
    let settings = AnalysisSettings::default();
    let (findings, mut ledger) = (analyze(history, &settings, Rules::Default), Ledger::default());
    for pass in ["first", "next"] {
        let mut findings = findings.clone();
        let start = Instant::now();
        follow(&mut ledger, history, &mut findings, &Context::new(Timestamp::UNIX_EPOCH, &settings));
        let (seconds, incidents) = (start.elapsed().as_secs_f64(), ledger.incidents.len());
        let members: usize = ledger.incidents.iter().map(|incident| incident.members.len()).sum();
        println!("{pass} analysis: {seconds:.3} s for {incidents} incidents of {members} series");
    }
}
