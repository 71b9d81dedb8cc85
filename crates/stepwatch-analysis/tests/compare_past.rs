//! A diff of few runs, judged against the earlier points of the base's series.

use std::sync::Arc;

use rand::Rng;
use rayon::prelude::*;
use stepwatch_analysis::{AnalysisSettings, CompareOptions, Past, PastPoint, compare_with_past};
use stepwatch_model::comparison::{Comparison, ComparisonTable, Evidence, Needed, Reason, Verdict};
use stepwatch_model::{Labels, Measurement, Process, Results};
use stepwatch_sim::{Noise, NoiseKind, generator};

/// A value and the `cpu` that measured it.
type Run = (f64, &'static str);

#[derive(Default)]
struct Case {
    sides: [Results; 2],
    past: Past,
}

impl Case {
    /// The last of `past` is the base.
    fn add(&mut self, past: &[Run], diff: &[Run], exact: bool) {
        let known = ["a", "b"].map(|cpu| Arc::new(Labels::from([("cpu".into(), cpu.into())])));
        let facts = |cpu: &str| known[usize::from(cpu == "b")].clone();
        let benchmark = format!("benchmark{}", self.sides[0].measurements.len());
        let [base, diff] = [&past[past.len() - 1..], diff].map(|runs| {
            let process = |&(value, cpu): &Run| Process {
                values: vec![value].into(),
                facts: facts(cpu),
                ..Process::default()
            };
            let processes = runs.iter().map(process).collect();
            Measurement { benchmark: benchmark.clone(), exact, processes, ..Measurement::default() }
        });
        let point = |&(value, cpu): &Run| PastPoint {
            value,
            samples: 1,
            facts: self.past.index_of(Labels::clone(&facts(cpu))),
        };
        let points = past.iter().map(point).collect();
        self.past.insert(&base, points);
        self.sides[0].measurements.push(base);
        self.sides[1].measurements.push(diff);
    }

    fn table(&self) -> ComparisonTable {
        let [base, diff] = &self.sides;
        compare_with_past(base, diff, &self.past, &AnalysisSettings::default(), &CompareOptions::default())
            .unwrap()
    }
}

/// `count` runs with 1% of noise at each level.
fn runs(levels: &[(f64, &'static str, usize)]) -> Vec<Run> {
    let levels: Vec<Run> = levels.iter().flat_map(|&(level, cpu, count)| vec![(level, cpu); count]).collect();
    let noise = Noise::with_spread(NoiseKind::Gaussian, 0.01, levels.len(), &mut generator(1, 0));
    levels.into_iter().zip(noise.factors).map(|((level, cpu), factor)| (level * factor, cpu)).collect()
}

fn judge(past: &[Run], diff: &[Run]) -> Comparison {
    let mut case = Case::default();
    case.add(past, diff, false);
    case.table().comparisons.remove(0)
}

#[test]
fn one_run_is_judged_against_a_long_past() {
    let past = runs(&[(100.0, "a", 60)]);
    for (diff, verdict) in
        [(112.0, Verdict::Regression), (100.5, Verdict::Unchanged), (88.0, Verdict::Improvement)]
    {
        let comparison = judge(&past, &[(diff, "a")]);
        assert_eq!(
            (comparison.verdict, comparison.evidence, comparison.past_points),
            (verdict, Evidence::Past, Some(60))
        );
    }
}

#[test]
fn a_short_past_cannot_rule_out_a_spike_but_the_runs_asked_for_can() {
    let past = runs(&[(100.0, "a", 20)]);
    let comparison = judge(&past, &[(130.0, "a")]);
    assert_eq!((comparison.reason, comparison.needed), (Reason::PossibleSpike, Some(Needed::Processes(2))));
    assert!(comparison.is_large_and_unproven());
    assert_eq!(judge(&past, &runs(&[(130.0, "a", 2)])).verdict, Verdict::Regression);
    let comparison = judge(&past[..5], &[(130.0, "a")]);
    assert!(comparison.reason == Reason::ShortPast && comparison.is_large_and_unproven());
}

#[test]
fn an_old_step_is_no_noise() {
    let comparison = judge(&runs(&[(150.0, "a", 70), (100.0, "a", 50)]), &[(110.0, "a")]);
    assert_eq!((comparison.verdict, comparison.past_points), (Verdict::Regression, Some(50)));
}

#[test]
fn a_step_just_before_the_base_is_not_blamed_on_the_diff() {
    for (latest, cpu, count) in
        (1..10).flat_map(|latest| [(latest, "a", 1), (latest, "a", 4), (latest, "b", 4)])
    {
        let past = runs(&[(100.0, cpu, 30), (100.0, "a", 80), (120.0, cpu, latest)]);
        let comparison = judge(&past, &runs(&[(120.0, "a", count)]));
        assert!(matches!(comparison.verdict, Verdict::Inconclusive | Verdict::Unchanged), "{comparison:?}");
    }
}

#[test]
fn undoing_a_gain_of_the_base_is_listed_prominently() {
    let comparison = judge(&runs(&[(100.0, "a", 80), (70.0, "a", 1)]), &[(100.0, "a")]);
    assert!(comparison.reason == Reason::UnusualBase && comparison.is_large_and_unproven(), "{comparison:?}");
}

#[test]
fn a_known_mode_or_a_usual_spike_is_no_regression() {
    let modes = runs(&[(100.0, "a", 2), (140.0, "a", 1), (100.0, "a", 1)].repeat(30));
    let comparison = judge(&modes, &[(140.0, "a")]);
    assert!(comparison.reason == Reason::MixWithinChance && !comparison.is_large_and_unproven());
    assert_eq!(judge(&modes, &[(140.0, "a"); 4]).verdict, Verdict::Inconclusive);
    assert_eq!(judge(&modes, &[(160.0, "a")]).verdict, Verdict::Regression);

    let spikes = runs(&[(100.0, "a", 11), (150.0, "a", 1), (100.0, "a", 12)].repeat(5));
    let comparison = judge(&spikes, &[(160.0, "a")]);
    assert!(comparison.reason == Reason::PossibleSpike && comparison.is_large_and_unproven());
}

#[test]
fn machines_are_never_compared() {
    let past = runs(&[(150.0, "b", 1), (100.0, "a", 1)].repeat(50));
    let comparison = judge(&past, &[(150.0, "b")]);
    assert_eq!((comparison.verdict, comparison.past_points), (Verdict::Unchanged, Some(50)));
    assert!((comparison.ratio().unwrap() - 1.0).abs() < 0.01);
    assert_eq!(judge(&past, &[(180.0, "b")]).verdict, Verdict::Regression);

    for (exact, count) in [(false, 1), (false, 10), (true, 1)] {
        let mut case = Case::default();
        case.add(&[(100.0, "a"); 50], &vec![(150.0, "b"); count], exact);
        let table = case.table();
        let comparison = &table.comparisons[0];
        assert_eq!(
            (comparison.verdict, comparison.reason, comparison.ratio()),
            (Verdict::Inconclusive, Reason::OtherMachine, None)
        );
        assert!(!comparison.is_large_and_unproven() && table.geometric_means.is_empty());
    }
}

#[test]
fn an_exact_count_needs_only_one_point_on_a_like_machine() {
    for past in [&[(100.0, "a")][..], &[(100.0, "a"), (100.0, "b")]] {
        let mut case = Case::default();
        case.add(past, &[(102.0, "a")], true);
        let comparison = case.table().comparisons.remove(0);
        assert_eq!((comparison.verdict, comparison.evidence), (Verdict::Regression, Evidence::Exact));
    }
}

#[test]
fn extreme_values_give_finite_numbers() {
    let pool = [0.0, 5e-324, 1e-300, 1.0, 1.0 + f64::EPSILON, -1.0, 1e300, f64::MAX, f64::MIN];
    for seed in 0..2000 {
        let random = &mut generator(seed, 0);
        let chosen = [(); 3].map(|()| pool[random.random_range(0..pool.len())]);
        let (kinds, machines) = (random.random_range(1..=3), random.random_range(1..=2));
        let [past, diff] = [random.random_range(1..60), random.random_range(1..7)].map(|count| {
            let run =
                |_| (chosen[random.random_range(0..kinds)], ["a", "b"][random.random_range(0..machines)]);
            (0..count).map(run).collect::<Vec<Run>>()
        });
        let comparison = judge(&past, &diff);
        let p_values = comparison.p_value.into_iter().flat_map(|it| [it.alone, it.adjusted]);
        let mut numbers = comparison.ratio_interval().into_iter().flatten().chain(p_values);
        assert!(numbers.all(f64::is_finite), "{comparison:?}");
    }
}

#[derive(Debug, Clone, Copy)]
struct Design {
    points: usize,
    runs: usize,
    /// Of any point, on top of its series' own kind of noise.
    rare_spikes: f64,
}

/// 200 series of every kind of noise, one in ten with an old step. The first may be slower in the diff.
fn simulate(design: Design, slowdown: Option<(NoiseKind, f64)>, seed: u64) -> ComparisonTable {
    let mut case = Case::default();
    for series in 0..200 {
        let (random, count) = (&mut generator(seed, series), design.points + design.runs);
        let (noise, ratio) = match slowdown.filter(|_| series == 0) {
            Some((kind, ratio)) => (Noise::with_spread(kind, 0.02, count, random), ratio),
            None => (Noise::draw(NoiseKind::ALL[series % NoiseKind::ALL.len()], count, random), 1.0),
        };
        let step_at = if series % 10 == 9 { random.random_range(0..design.points) } else { 0 };
        let step = random.random_range(0.7..1.3);
        let run = |(at, factor): (usize, f64)| {
            let spike =
                if random.random_bool(design.rare_spikes) { random.random_range(1.1..2.2) } else { 1.0 };
            let level = if at < step_at {
                step
            } else if at < design.points {
                1.0
            } else {
                ratio
            };
            (level * factor * spike, "a")
        };
        let runs: Vec<Run> = noise.factors.into_iter().enumerate().map(run).collect();
        case.add(&runs[..design.points], &runs[design.points..], false);
    }
    case.table()
}

fn rate(trials: u64, happens: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..trials).into_par_iter().filter(|&seed| happens(seed)).count() as f64 / trials as f64
}

const ONE_RUN: Design = Design { points: 200, runs: 1, rare_spikes: 0.0 };

#[test]
fn identical_code_fails_the_gate_in_at_most_one_trial_in_a_hundred() {
    for design in [
        ONE_RUN,
        Design { runs: 3, ..ONE_RUN },
        Design { rare_spikes: 0.001, ..ONE_RUN },
        Design { points: 40, ..ONE_RUN },
        Design { points: 20, runs: 3, ..ONE_RUN },
    ] {
        let rate = rate(300, |seed| simulate(design, None, seed).count(Verdict::Regression) > 0);
        println!("false alarms {rate:.4} in {design:?}");
        assert!(rate <= 0.01);
    }
}

#[test]
fn a_slowdown_is_caught_or_listed_prominently() {
    for (kind, ratio, runs, least_caught, least_listed) in [
        (NoiseKind::Gaussian, 1.1, 1, 0.1, 0.85),
        (NoiseKind::Gaussian, 1.2, 1, 0.65, 0.95),
        (NoiseKind::Gaussian, 1.1, 3, 0.7, 0.85),
        (NoiseKind::Spiky, 1.2, 1, 0.0, 0.95),
        (NoiseKind::Spiky, 1.2, 4, 0.85, 0.9),
        (NoiseKind::Bimodal, 1.2, 1, 0.4, 0.8),
        (NoiseKind::Bimodal, 1.2, 4, 0.5, 0.85),
    ] {
        let first =
            |seed| simulate(Design { runs, ..ONE_RUN }, Some((kind, ratio)), seed).comparisons.remove(0);
        let rows: Vec<Comparison> = (0..50).into_par_iter().map(first).collect();
        let share =
            |is: fn(&Comparison) -> bool| rows.iter().filter(|it| is(it)).count() as f64 / rows.len() as f64;
        let caught = share(|it| it.verdict == Verdict::Regression);
        let listed = caught + share(Comparison::is_large_and_unproven);
        println!("caught {caught:.2}, listed {listed:.2} of {ratio} in {kind:?} with {runs} runs");
        assert!(caught >= least_caught && listed >= least_listed);
    }
}
