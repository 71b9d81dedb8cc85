//! How often the gate fails on identical code, and how often it catches a slowdown.

use rayon::prelude::*;
use stepwatch_analysis::{AnalysisSettings, CompareOptions, compare};
use stepwatch_model::comparison::{ComparisonTable, Verdict};
use stepwatch_sim::pairs::{Design, Shape, Slowdown, pair, summarise};
use stepwatch_sim::{Generator, generator};

const ROWS_AS_PROCESSES: Design =
    Design { benchmarks: 200, processes: 10, samples: 1, process_spread: 0.0, shapes: Shape::any };
const ONE_PROCESS: Design = Design { processes: 1, samples: 10, ..ROWS_AS_PROCESSES };

fn table(design: Design, slowdown: Option<Slowdown>, seed: u64) -> ComparisonTable {
    let [base, diff] = pair(design, slowdown, seed);
    compare(&base, &diff, &AnalysisSettings::default(), &CompareOptions::default()).unwrap()
}

fn trials_or(usual: u64) -> u64 {
    std::env::var("STEPWATCH_TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}

fn rate(trials: u64, happens: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..trials).into_par_iter().filter(|&seed| happens(seed)).count() as f64 / trials as f64
}

fn false_alarms(design: Design, trials: u64) -> f64 {
    let rate = rate(trials, |seed| table(design, None, seed).count(Verdict::Regression) > 0);
    println!("false alarms {rate:.4} in {design:?}");
    rate
}

fn caught(design: Design, name: &str, shape: impl Fn(&mut Generator) -> Shape + Sync) -> f64 {
    let rate = rate(trials_or(120), |seed| {
        let slowdown = Slowdown { shape: shape(&mut generator(seed, 1 << 20)), noise: 0.02, ratio: 1.1 };
        table(design, Some(slowdown), seed).comparisons[0].verdict == Verdict::Regression
    });
    println!("caught {rate:.3} of {name} in {design:?}");
    rate
}

#[test]
fn identical_code_fails_the_gate_in_at_most_one_trial_in_a_hundred() {
    for design in [ROWS_AS_PROCESSES, ONE_PROCESS, Design { shapes: Shape::awkward, ..ROWS_AS_PROCESSES }] {
        assert!(false_alarms(design, 400) <= 0.01);
    }
}

/// Short of 1%: the gate takes noise to be narrow Gaussian modes, of which there are at most two.
#[test]
fn identical_code_seldom_fails_when_half_the_table_is_of_a_shape_unforeseen() {
    fn half(turn: usize, random: &mut Generator, shape: fn(&mut Generator) -> Shape) -> Shape {
        if turn.is_multiple_of(2) { Shape::any(turn, random) } else { shape(random) }
    }
    let check = |name: &str, shapes| {
        print!("{name}: ");
        assert!(false_alarms(Design { shapes, ..ROWS_AS_PROCESSES }, trials_or(200)) <= 0.06, "{name}");
    };
    check("wide noise", |turn, random| half(turn, random, Shape::wide));
    check("two modes and spikes", |turn, random| half(turn, random, Shape::spiky_modes));
    check("three modes", |turn, random| half(turn, random, Shape::three_modes));
}

#[test]
fn a_tenth_slower_is_caught_among_two_hundred_whatever_its_shape() {
    for design in [ROWS_AS_PROCESSES, ONE_PROCESS] {
        assert!(caught(design, "clean", |_| Shape::Clean) >= 0.95);
        assert!(caught(design, "spiky", Shape::spiky) >= 0.95);
        assert!(caught(design, "two modes", |random| Shape::two_modes([0.18, 1.4], random)) >= 0.95);
    }
}

/// Short of 95%: the diff's fast samples land on the base's slow ones, which an unchanged benchmark can
/// mimic. `scripts/compare_bound.py` measures how often.
#[test]
fn a_slowdown_as_large_as_close_modes_or_frequent_spikes_is_mostly_caught() {
    assert!(
        caught(ROWS_AS_PROCESSES, "close modes", |random| Shape::two_modes([0.08, 0.18], random)) >= 0.85
    );
    assert!(caught(ROWS_AS_PROCESSES, "frequent spikes", |_| Shape::OftenSpiky { share: 0.2 }) >= 0.9);
}

#[test]
fn fifteen_samples_catch_a_slowdown_as_large_as_close_modes() {
    let design = Design { processes: 15, ..ROWS_AS_PROCESSES };
    assert!(caught(design, "close modes", |random| Shape::two_modes([0.08, 0.18], random)) >= 0.95);
}

#[test]
fn the_luck_of_a_process_is_no_regression() {
    for processes in [1, 3] {
        assert!(false_alarms(Design { processes, process_spread: 0.03, ..ONE_PROCESS }, 200) <= 0.01);
    }
}

#[test]
fn summaries_with_error_bars_pass_identical_code_and_catch_a_slowdown() {
    let summarised = |slowdown, seed| {
        let [base, diff] =
            pair(Design { process_spread: 0.01, ..ONE_PROCESS }, slowdown, seed).map(summarise);
        compare(&base, &diff, &AnalysisSettings::default(), &CompareOptions::default()).unwrap()
    };
    let false_alarms = rate(400, |seed| summarised(None, seed).count(Verdict::Regression) > 0);
    let slowdown = Some(Slowdown { shape: Shape::Clean, noise: 0.02, ratio: 1.2 });
    let caught = rate(120, |seed| summarised(slowdown, seed).comparisons[0].verdict == Verdict::Regression);
    println!("false alarms {false_alarms:.4} and caught {caught:.3} in summaries");
    assert!(false_alarms <= 0.01 && caught >= 0.95);
}

#[test]
fn five_samples_that_part_into_modes_by_chance_are_no_regression() {
    assert!(false_alarms(Design { processes: 5, ..ROWS_AS_PROCESSES }, 400) <= 0.01);
}

#[test]
fn three_runs_a_side_catch_what_one_does() {
    let design = Design { benchmarks: 20, processes: 3, process_spread: 0.005, ..ONE_PROCESS };
    assert!(caught(design, "clean", |_| Shape::Clean) >= 0.95);
}
