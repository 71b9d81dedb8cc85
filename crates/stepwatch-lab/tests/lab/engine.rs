//! The engine, on made-up times.

use std::convert::Infallible;
use std::time::Duration;

use stepwatch_lab::engine::{
    self, Bench, Cell, Failure, Measured, Plan, Reading, Role, Run, Runs, Schedule, Slot, Stop,
};
use stepwatch_lab::scores::{Part, Score};
use stepwatch_lab::warnings::Warning;
use stepwatch_model::Unit;
use stepwatch_model::comparison::Verdict;

/// The time of a run that reports no results.
pub const SILENT: f64 = 7.0;

/// Each run takes a second. A time of NaN is a failure, and none an interrupt.
pub struct MadeUp<'a, F>(pub &'a Plan, pub F);

impl<F: FnMut(Slot) -> Option<f64>> Bench for MadeUp<'_, F> {
    type Error = Infallible;

    fn run(&mut self, slot: Slot) -> Result<Option<Run>, Infallible> {
        let Some(time) = self.1(slot) else { return Ok(None) };
        let cell = &self.0.cells[slot.cell];
        let readings = vec![
            Reading::of(cell, "time", Unit::Nanoseconds, time, Role::Decides),
            Reading::of(cell, "switches", Unit::Unspecified, 1.0 + cell.variant as f64, Role::Informs),
        ];
        let failure = || Failure { reason: "broke".into(), ..Failure::default() };
        let outcome = if time.is_nan() { Err(failure()) } else { Ok(readings) };
        Ok(Some(Run {
            slot,
            took: Duration::from_secs(1),
            outcome,
            unmeasured: vec![],
            facts: <_>::default(),
            silence: (time == SILENT).then(|| "cannot open input".into()),
        }))
    }
}

/// Cell `2 * benchmark + variant`.
pub fn plan(benchmarks: usize, runs: Runs) -> Plan {
    let cell =
        |place: usize| Cell { variant: place % 2, benchmark: format!("b{}", place / 2), ..Cell::default() };
    Plan {
        variants: vec!["old".into(), "new".into()],
        cells: (0..2 * benchmarks).map(cell).collect(),
        schedule: Schedule { runs, ..Schedule::default() },
        ..Plan::default()
    }
}

pub fn measure(plan: &Plan, earlier: Vec<Run>, time: impl FnMut(Slot) -> Option<f64>) -> Measured {
    let Ok(measured) = engine::measure(plan, earlier, &mut MadeUp(plan, time), &mut ());
    measured
}

/// Evenly spread over ±1, and the same for a slot whenever it runs.
fn wobble(slot: Slot) -> f64 {
    ((slot.round * 37 + slot.cell * 11) % 101) as f64 / 50.0 - 1.0
}

fn order(measured: &Measured) -> Vec<usize> {
    measured.runs.iter().map(|run| run.slot.cell).collect()
}

pub fn counts(measured: &Measured, cells: usize) -> Vec<usize> {
    (0..cells).map(|cell| order(measured).iter().filter(|&&it| it == cell).count()).collect()
}

#[test]
fn each_round_runs_every_cell_in_an_order_that_the_seed_decides() {
    let with_seed = |seed| {
        let mut plan = plan(3, Runs::Fixed(40));
        plan.schedule = Schedule { seed, warmup: 2, ..plan.schedule };
        let mut warmups = 0;
        let measured = measure(&plan, vec![], |slot| {
            warmups += usize::from(slot.number.is_none());
            Some(if slot.number.is_none() { 1e9 } else { 100.0 })
        });
        assert_eq!((warmups, measured.stop), (12, Stop::Completed));
        assert!(measured.results[0].measurements[0].samples().eq([100.0; 40]));
        order(&measured)
    };
    let order = with_seed(1);
    assert!(order == with_seed(1) && order != with_seed(2));
    assert!(order.chunks(6).all(|round| (0..6).all(|cell| round.contains(&cell))));
    assert!(order.chunks(2).all(|rivals| rivals[0] / 2 == rivals[1] / 2));
    assert!((40..80).contains(&order.chunks(2).filter(|rivals| rivals[0] % 2 == 0).count()));
}

#[test]
fn a_settled_benchmark_rests_and_a_side_metric_decides_nothing() {
    let mut plan = plan(3, Runs::UntilDecided { most: 100 });
    let time = |slot: Slot| {
        Some(
            [100.0, 130.0, 100.0, 100.0, 100.0, 100.0][slot.cell]
                + wobble(slot) * [1.0, 1.0, 60.0][slot.cell / 2],
        )
    };
    let verdicts = |measured: &Measured| -> Vec<_> {
        measured.contests[0].table.as_ref().unwrap().comparisons.iter().map(|it| it.verdict).collect()
    };
    let measured = measure(&plan, vec![], time);
    assert_eq!((counts(&measured, 6), measured.stop), (vec![8, 8, 8, 8, 100, 100], Stop::MostRuns));
    assert_eq!(verdicts(&measured), [Verdict::Regression, Verdict::Unchanged, Verdict::Inconclusive]);
    plan.options.metrics = vec!["switches".into()];
    assert_eq!(verdicts(&measure(&plan, vec![], time)), [Verdict::Regression; 3]);
}

#[test]
fn a_resumed_attempt_ends_as_an_unbroken_one_would() {
    let plan = plan(2, Runs::UntilDecided { most: 40 });
    let time = |slot: Slot| 100.0 + wobble(slot) * [1.0, 60.0][slot.cell / 2];
    let whole = measure(&plan, vec![], |slot| Some(time(slot)));
    for cut in [1, 7, 33, 50] {
        let first = measure(&plan, vec![], |slot| (slot.number != Some(cut)).then(|| time(slot)));
        assert_eq!((first.stop, first.runs.len()), (Stop::Interrupted, cut - 1));
        assert_eq!(measure(&plan, first.runs, |slot| Some(time(slot))).runs, whole.runs);
    }
    assert_eq!(measure(&plan, whole.runs.clone(), |_| panic!("nothing is left to run")).stop, whole.stop);
}

#[test]
fn failures_are_no_samples_and_a_hopeless_cell_is_given_up() {
    let plan = plan(2, Runs::Fixed(10));
    let fails = |slot: Slot| slot.cell == 3 || slot.cell == 0 && slot.round.is_multiple_of(2);
    let measured = measure(&plan, vec![], |slot| Some(if fails(slot) { f64::NAN } else { 100.0 }));
    assert_eq!((counts(&measured, 4), measured.failures().count()), (vec![10, 10, 10, 3], 8));
    let table = measured.contests[0].table.as_ref().unwrap();
    assert_eq!((table.comparisons[0].samples, table.newly_failed[0].benchmark.as_str()), ([5, 10], "b1"));
    let survivors = Warning::Survivors { cell: "old: b0".into(), failed: 5, runs: 10 };
    assert_eq!(Warning::of_failures(&plan, &measured), [survivors]);
}

#[test]
fn a_budget_ends_the_runs_between_rounds() {
    let mut plan = plan(1, Runs::Fixed(100));
    plan.schedule.budget = Some(Duration::from_secs(11));
    let measured = measure(&plan, vec![], |_| Some(1.0));
    assert_eq!((counts(&measured, 2), measured.stop), (vec![4, 4], Stop::Budget));
}

#[test]
fn a_scaling_governor_is_warned_of_where_runs_may_go() {
    let folder = tempfile::tempdir().unwrap();
    for (cpu, name) in ["performance\n", "schedutil\n"].iter().enumerate() {
        let folder = folder.path().join(format!("cpu{cpu}/cpufreq"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("scaling_governor"), name).unwrap();
    }
    assert_eq!(
        Warning::of_governor_in(folder.path(), None),
        Some(Warning::Governor { name: "schedutil".into() })
    );
    assert_eq!(Warning::of_governor_in(folder.path(), Some(&"0".parse().unwrap())), None);
}

#[test]
fn a_bound_stands_in_only_beside_a_true_value() {
    let mut plan = plan(1, Runs::Fixed(8));
    plan.variants.push("large".into());
    plan.cells.push(Cell { variant: 2, ..plan.cells[0].clone() });
    let mut runs = measure(&plan, vec![], |_| Some(1.0)).runs;
    for run in &mut runs {
        let (size, role) = if run.slot.cell == 2 { (80.0, Role::Decides) } else { (10.0, Role::Bound) };
        let peak = Reading::of(&plan.cells[0], "peak", Unit::Bytes, size, role);
        run.outcome.as_mut().unwrap().push(peak);
    }
    let measured = measure(&plan, runs, |_| None);
    let peak = |contest: usize| {
        let table = measured.contests[contest].table.as_ref().unwrap();
        table.comparisons.iter().find(|it| it.metric == "peak").map(|it| it.medians)
    };
    assert_eq!([peak(0), peak(1)], [None, Some([10.0, 80.0])]);
    assert!(measured.results[0].measurements.iter().all(|it| &*it.metric != "peak"));
    let score =
        Score { name: "s".into(), parts: vec![Part { metric: "peak".into(), weight: 1.0, par: None }] };
    assert_eq!(score.apply(&plan, &measured.runs)[2].change.unwrap().value, 700.0);
}
