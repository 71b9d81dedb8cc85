//! The sequential rule's error rate and thrift, on seeded noise. `--nocapture` shows the figures.

use stepwatch_analysis::compare;
use stepwatch_lab::engine::{Measured, Runs};
use stepwatch_model::comparison::{ComparisonTable, Verdict};
use stepwatch_model::{Measurement, Process, Results, Unit};
use stepwatch_sim::{Noise, NoiseKind, generator};

use crate::engine::{measure, plan};

const MOST: usize = 100;
const KINDS: [NoiseKind; 3] = [NoiseKind::Gaussian, NoiseKind::Spiky, NoiseKind::Bimodal];

fn trials() -> u64 {
    std::env::var("STEPWATCH_TRIALS").map_or(200, |trials| trials.parse().unwrap())
}

/// One machine's noise, met by the runs in the order that they come.
fn noise(kind: NoiseKind, spread: f64, seed: u64) -> Vec<f64> {
    Noise::with_spread(kind, spread, 2 * MOST + 1, &mut generator(seed, kind as usize)).factors
}

fn trial(noise: &[f64], slowdown: f64, threshold: f64, seed: u64) -> Measured {
    let mut plan = plan(1, Runs::UntilDecided { most: MOST });
    (plan.schedule.seed, plan.options.threshold) = (seed, Some(threshold));
    measure(&plan, vec![], |slot| Some(noise[slot.number.unwrap_or(0)] * [1.0, slowdown][slot.cell]))
}

fn is_regression(table: &ComparisonTable) -> bool {
    table.count(Verdict::Regression) > 0
}

/// `compare` at its full risk after every round, until it says something.
fn naive_peeking(noise: &[f64], threshold: f64) -> bool {
    let mut plan = plan(1, Runs::Fixed(MOST));
    plan.options.threshold = Some(threshold);
    let side = |side: usize, count: usize| {
        let values = noise.iter().skip(side).step_by(2).take(count);
        let processes =
            values.map(|&value| Process { values: vec![value].into(), ..Process::default() }).collect();
        let measurement = Measurement { unit: Unit::Nanoseconds, processes, ..Measurement::default() };
        Results { measurements: vec![measurement], unmeasured: Vec::new() }
    };
    let mut tables = (3..=MOST)
        .map(|count| compare(&side(0, count), &side(1, count), &plan.settings, &plan.options).unwrap());
    tables.find(|table| table.count(Verdict::Inconclusive) == 0).is_some_and(|table| is_regression(&table))
}

/// With no threshold nothing is ever "unchanged" and any proven change counts: the hardest case.
#[test]
fn identical_variants_rarely_get_a_regression() {
    for kind in KINDS {
        let rates = [(0.0, 0.03), (0.05, 0.1)].map(|(threshold, spread)| {
            let errs = |&seed: &u64| {
                let measured = trial(&noise(kind, spread, seed), 1.0, threshold, seed);
                is_regression(measured.contests[0].table.as_ref().unwrap())
            };
            (0..trials()).filter(errs).count() as f64 / trials() as f64
        });
        println!("{}: false regressions at thresholds of 0 and 5%: {rates:?}", kind.name());
        assert!(rates.iter().all(|&rate| rate <= 0.01));
    }
}

#[test]
fn peeking_after_every_round_would_err_more_often() {
    // Each trial is a hundred comparisons.
    let trials = trials() / 10;
    let rates = KINDS.map(|kind| {
        (0..trials).filter(|&seed| naive_peeking(&noise(kind, 0.03, seed), 0.0)).count() as f64
            / trials as f64
    });
    println!("naive peeking at a threshold of 0: {rates:?}");
    assert!(rates.iter().sum::<f64>() / 3.0 > 0.02);
}

#[test]
fn clear_cases_end_early_with_the_right_verdict() {
    for (slowdown, expected) in [(1.2, Verdict::Regression), (1.0, Verdict::Unchanged)] {
        for (kind, most_on_average) in KINDS.into_iter().zip([10, 10, 24]) {
            let (mut right, mut runs) = (0, 0);
            for seed in 0..trials() {
                let measured = trial(&noise(kind, 0.01, seed), slowdown, 0.05, seed);
                right += measured.contests[0].table.as_ref().unwrap().count(expected) as u64;
                runs += measured.runs.len() as u64 / 2;
            }
            let mean = runs as f64 / trials() as f64;
            println!(
                "{} ×{slowdown}: {right} of {} {}, {mean:.1} runs a side",
                kind.name(),
                trials(),
                expected.as_str()
            );
            assert!(100 * right >= 90 * trials() && runs <= most_on_average * trials());
        }
    }
}
