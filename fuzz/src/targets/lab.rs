//! Benchfiles, and the journal that `run --resume` reads. Nothing that an input names is ever started.

use std::convert::Infallible;
use std::time::Duration;

use stepwatch_lab::benchfile::Benchfile;
use stepwatch_lab::engine::{Bench, Plan, Reading, Role, Run, Slot, measure};
use stepwatch_lab::record::{Record, Start};
use stepwatch_model::{Labels, Unit};

use crate::checks::placed;
use crate::scratch::Scratch;
use crate::seeds::{blocks, files};
use crate::{Outcome, Target};

pub const BENCHFILE: Target = Target {
    name: "benchfile",
    run: benchfile,
    seeds: || {
        let examples = ["examples/bimodal/bench.yaml", "examples/dotnet-gc/benchfile.yaml"].map(files);
        let mut shown = blocks("docs/run.md", "yaml");
        // The page shows scores without the rest of a file.
        shown.iter_mut().filter(|it| it.starts_with(b"scores:")).for_each(|it| it.extend(b"command: a\n"));
        [shown, examples.concat()].concat()
    },
    sources: &["lab/src/benchfile", "events/src/dotnet/metrics.rs"],
};

pub const JOURNAL: Target = Target {
    name: "journal",
    run: journal,
    seeds: || files("fuzz/seeds/journal.jsonl"),
    sources: &["lab/src/record/line.rs"],
};

/// Gives each metric a value in a few runs, and is then interrupted.
struct Imitation<'a> {
    plan: &'a Plan,
    runs_left: u32,
}

impl Bench for Imitation<'_> {
    type Error = Infallible;

    fn run(&mut self, slot: Slot) -> Result<Option<Run>, Infallible> {
        let Some(runs_left) = self.runs_left.checked_sub(1) else { return Ok(None) };
        self.runs_left = runs_left;
        let (cell, value) = (&self.plan.cells[slot.cell], 1e6 + f64::from(runs_left));
        let metrics = self.plan.also_deciding.iter().map(String::as_str).chain(["time"]);
        let readings = metrics.map(|it| Reading::of(cell, it, Unit::Nanoseconds, value, Role::Decides));
        Ok(Some(Run {
            slot,
            took: Duration::from_secs(1),
            outcome: Ok(readings.collect()),
            unmeasured: Vec::new(),
            facts: Labels::new(),
            silence: None,
        }))
    }
}

fn benchfile(input: &[u8]) -> Outcome {
    let file = Benchfile::read(&Scratch::new().write("bench.yaml", input)).map_err(placed)?;
    let plan = &file.plan;
    assert_eq!(file.jobs.len(), plan.cells.len());
    file.fingerprint();
    let measured = measure(plan, Vec::new(), &mut Imitation { plan, runs_left: 8 }, &mut ())?;
    for score in &file.scores {
        let is_sound = |weight: f64| weight.is_finite() && weight != 0.0;
        assert!(!score.parts.is_empty() && score.parts.iter().all(|it| is_sound(it.weight)), "{score:?}");
        score.apply(plan, &measured.runs);
    }
    Ok(())
}

fn journal(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let benchfile = scratch.write("bench.yaml", "benchmarks: {a: a}\nvariants: {old: old, new: new}\n");
    let plan = &Benchfile::read(&benchfile).unwrap().plan;
    scratch.write("runs.csv.runs/journal", input);
    let table = scratch.path().join("runs.csv");
    let (record, earlier) = Record::open(&table, Start::Resume, plan, "same", Labels::new())?;
    record.finish(&measure(plan, earlier, &mut Imitation { plan, runs_left: 2 }, &mut ())?).unwrap();
    Ok(())
}
