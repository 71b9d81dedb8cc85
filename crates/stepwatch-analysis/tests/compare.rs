//! Verdicts on small cases with plain answers.

use stepwatch_analysis::{AnalysisSettings, CompareOptions, compare};
use stepwatch_model::comparison::{Comparison, ComparisonTable, Evidence, Needed, Reason, Verdict};
use stepwatch_model::{Better, Measurement, Process, Results, Unit};
use stepwatch_sim::pairs::{Design, Shape, pair};

fn measurement(processes: impl IntoIterator<Item = Vec<f64>>) -> Measurement {
    let processes =
        processes.into_iter().map(|values| Process { values: values.into(), ..Process::default() }).collect();
    Measurement { benchmark: "a".into(), metric: "time".into(), processes, ..Measurement::default() }
}

fn rows(values: &[f64]) -> Measurement {
    measurement(values.iter().map(|&value| vec![value]))
}

/// `count` values within 1% of each level.
fn around(levels: &[(f64, usize)]) -> Vec<f64> {
    let jitter = |at: usize| 0.99 + (at * 7 % 11) as f64 / 500.0;
    levels.iter().flat_map(|&(level, count)| (0..count).map(move |at| level * jitter(at))).collect()
}

fn ten(level: f64) -> Measurement {
    rows(&around(&[(level, 10)]))
}

fn table(sides: [Vec<Measurement>; 2], options: &CompareOptions) -> Result<ComparisonTable, String> {
    let [base, diff] = sides.map(|measurements| Results { measurements, unmeasured: Vec::new() });
    compare(&base, &diff, &AnalysisSettings::default(), options).map_err(|error| error.to_string())
}

fn judge(base: Measurement, diff: Measurement) -> Comparison {
    table([vec![base], vec![diff]], &CompareOptions::default()).unwrap().comparisons.remove(0)
}

#[test]
fn a_verdict_follows_the_size_the_sign_and_the_better_direction() {
    for (base, diff, better, verdict) in [
        (100.0, 110.0, Better::Lower, Verdict::Regression),
        (100.0, 90.0, Better::Lower, Verdict::Improvement),
        (100.0, 90.0, Better::Higher, Verdict::Regression),
        (100.0, 103.0, Better::Lower, Verdict::Unchanged),
        (100.0, 104.8, Better::Lower, Verdict::Inconclusive),
        (-100.0, -80.0, Better::Lower, Verdict::Regression),
        (-100.0, 50.0, Better::Higher, Verdict::Improvement),
        (0.0, 8.0, Better::Lower, Verdict::Regression),
        (8.0, 0.0, Better::Lower, Verdict::Improvement),
        (0.0, 0.0, Better::Lower, Verdict::Unchanged),
    ] {
        let [before, after] = [base, diff].map(|level| Measurement { better, ..ten(level) });
        assert_eq!(judge(before, after).verdict, verdict, "{base} to {diff}");
    }
}

#[test]
fn an_exact_count_needs_one_sample_and_one_percent() {
    let count = |value| Measurement { exact: true, ..rows(&[value]) };
    for (base, diff, verdict) in [
        (100.0, 101.0, Verdict::Regression),
        (1000.0, 1009.0, Verdict::Unchanged),
        (0.0, 1.0, Verdict::Regression),
    ] {
        let comparison = judge(count(base), count(diff));
        assert_eq!((comparison.verdict, comparison.evidence), (verdict, Evidence::Exact));
    }
}

#[test]
fn one_timing_a_side_is_large_but_unproven() {
    let comparison = judge(rows(&[100.0]), rows(&[200.0]));
    assert_eq!((comparison.reason, comparison.needed), (Reason::TooFewSamples, Some(Needed::Samples(5))));
    assert!(comparison.is_large_and_unproven());
}

#[test]
fn the_samples_that_are_asked_for_decide() {
    let (base, diff) = ([96.0, 100.0, 104.0], [103.0, 107.0, 111.0]);
    let Some(Needed::Samples(needed)) = judge(rows(&base), rows(&diff)).needed else { panic!("no advice") };
    let repeat = |side: [f64; 3]| (0..needed).map(|at| side[at % 3] + at as f64 / 10.0).collect::<Vec<_>>();
    assert!(needed < 20);
    assert_eq!(judge(rows(&repeat(base)), rows(&repeat(diff))).verdict, Verdict::Regression);
}

#[test]
fn a_mix_is_a_regression_only_beyond_chance() {
    let mixed = |fast, slow| rows(&around(&[(100.0, fast), (140.0, slow)]));
    let by_chance = judge(mixed(7, 3), mixed(3, 7));
    assert_eq!((by_chance.verdict, by_chance.reason), (Verdict::Inconclusive, Reason::MixWithinChance));
    assert!(!by_chance.is_large_and_unproven());
    for [base, diff] in
        [[mixed(70, 30), mixed(30, 70)], [mixed(45, 5), mixed(5, 45)], [mixed(50, 0), mixed(30, 20)]]
    {
        let beyond = judge(base, diff);
        assert_eq!((beyond.verdict, beyond.reason), (Verdict::Regression, Reason::MixChanged));
    }
}

#[test]
fn spikes_that_become_common_are_a_regression() {
    let spikes = (0..30).map(|at| 115.0 * 1.035_f64.powi(at));
    let diff: Vec<f64> = around(&[(100.0, 70)]).into_iter().chain(spikes).collect();
    let comparison = judge(rows(&around(&[(100.0, 99), (150.0, 1)])), rows(&diff));
    assert_eq!((comparison.verdict, comparison.reason), (Verdict::Regression, Reason::MixChanged));
}

#[test]
fn modes_that_move_are_a_regression_even_where_the_medians_fall() {
    let comparison =
        judge(rows(&around(&[(100.0, 4), (150.0, 6)])), rows(&around(&[(110.0, 6), (165.0, 4)])));
    assert_eq!((comparison.verdict, comparison.reason), (Verdict::Regression, Reason::Shift));
    assert!(comparison.ratio().unwrap() < 1.0 && (comparison.change.unwrap().size - 0.1).abs() < 0.01);
}

#[test]
fn many_samples_do_not_outweigh_processes_that_disagree() {
    let runs = |levels: &[f64]| measurement(levels.iter().map(|&level| around(&[(level, 100)])));
    let comparison = judge(runs(&[92.0, 100.0, 109.0]), runs(&[99.0, 108.0, 115.0]));
    assert_eq!(comparison.verdict, Verdict::Inconclusive);
    assert!(matches!(comparison.needed, Some(Needed::Processes(_))));
    assert_eq!(judge(runs(&[100.0, 100.5]), runs(&[110.0, 109.0])).verdict, Verdict::Regression);
}

#[test]
fn one_process_a_side_gets_an_allowance_and_a_note() {
    let sides = || [100.0, 110.0].map(|level| vec![measurement([around(&[(level, 100)])])]);
    let allowed = table(sides(), &CompareOptions::default()).unwrap();
    let [low, high] = allowed.comparisons[0].ratio_interval().unwrap();
    assert!((1.065..1.075).contains(&low) && (1.125..1.135).contains(&high), "{low} {high}");
    assert!(allowed.count(Verdict::Regression) == 1 && allowed.notes[0].contains("1.0%"));
    let wary = CompareOptions { process_spread: Some(0.08), ..CompareOptions::default() };
    assert_eq!(table(sides(), &wary).unwrap().count(Verdict::Inconclusive), 1);
}

#[test]
fn unlike_units_are_never_compared() {
    let sides = [vec![ten(1.0)], vec![Measurement { unit: Unit::Bytes, ..ten(1.0) }]];
    assert!(table(sides, &CompareOptions::default()).unwrap_err().contains("cannot be compared"));
}

#[test]
fn extreme_values_give_finite_numbers() {
    let pool = [0.0, -0.0, 5e-324, 1e-300, 1.0, 1.0 + f64::EPSILON, -1.0, 1e300, f64::MAX, f64::MIN];
    let side = |seed: usize| {
        let pick = |at: usize| pool[(seed / 7 + at * (seed % 3)) % pool.len()];
        let values: Vec<f64> = (0..1 + seed % 7).map(pick).collect();
        measurement(values.chunks(1 + seed % 4).map(<[f64]>::to_vec))
    };
    for (base, diff) in (0..70).flat_map(|base| (0..70).map(move |diff| (base, diff))) {
        let comparison = judge(side(base), side(diff));
        let p_values = comparison.p_value.into_iter().flat_map(|it| [it.alone, it.adjusted]);
        let mut numbers = comparison.ratio_interval().into_iter().flatten().chain(p_values);
        assert!(numbers.all(f64::is_finite), "{comparison:?}");
        let is_quiet = matches!(comparison.verdict, Verdict::Unchanged | Verdict::Inconclusive);
        assert!(base != diff || is_quiet, "{comparison:?}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let design =
        Design { benchmarks: 100, processes: 1, samples: 10, process_spread: 0.03, shapes: Shape::any };
    let [one, four] = [1, 4].map(|threads| {
        let sides = pair(design, None, 1).map(|side| side.measurements);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| table(sides, &CompareOptions::default()))
    });
    assert_eq!(one, four);
}

#[test]
fn a_side_that_grew_noisier_has_one_mode_and_a_wide_interval() {
    let base = [100.1, 99.73, 101.43, 99.89, 99.6, 99.17, 98.42, 99.94, 99.52, 101.58];
    let diff = [143.87, 122.26, 113.16, 132.95, 127.9, 147.65, 137.25, 114.41, 104.53, 144.07];
    let comparison = judge(rows(&base), rows(&diff));
    assert_eq!(comparison.verdict, Verdict::Regression);
    assert!(comparison.modes.is_empty(), "{comparison:?}");
    let [low, high] = comparison.judged_interval().unwrap();
    assert!((1.1..1.25).contains(&low) && (1.35..1.45).contains(&high), "{low} to {high}");
}

#[test]
fn a_side_that_could_be_either_mode_moved_proves_no_direction() {
    let base = [971.0, 994.0, 994.0, 1002.0, 1025.0, 1299.0, 1302.0, 1303.0, 1307.0, 1310.0];
    let diff = [1054.0, 1073.0, 1073.0, 1085.0, 1092.0, 1094.0, 1098.0, 1100.0, 1134.0, 1165.0];
    assert_eq!(judge(rows(&base), rows(&diff)).verdict, Verdict::Inconclusive);
}

#[test]
fn an_interval_ends_at_zero_where_the_values_do() {
    for sign in [1.0, -1.0] {
        let [base, diff] = [[2.0, 9.0, 5.0], [0.0, 1.0, 0.0]].map(|side| rows(&side.map(|it| it * sign)));
        assert_eq!(judge(base, diff).judged_interval().unwrap()[0], 0.0);
    }
}

#[test]
fn equal_timings_get_the_allowance_and_equal_sizes_do_not() {
    for (unit, width) in [(Unit::Nanoseconds, 0.056), (Unit::Bytes, 0.0)] {
        let side = Measurement { unit, ..measurement([vec![64.0; 10]]) };
        let comparison = judge(side.clone(), side);
        let [low, high] = comparison.judged_interval().unwrap();
        assert!(
            comparison.verdict == Verdict::Unchanged && (high - low - width).abs() < 0.002,
            "{comparison:?}"
        );
    }
}

fn summaries(values: &[f64], error: f64) -> Measurement {
    let process = |&value| Process {
        values: vec![value].into(),
        is_estimate: true,
        standard_error: Some(error),
        ..Process::default()
    };
    Measurement { processes: values.iter().map(process).collect(), ..measurement([]) }
}

#[test]
fn a_summary_is_judged_as_the_samples_that_it_stands_for() {
    let raw = |level| measurement([around(&[(level, 10)])]);
    let summary = |level: f64| summaries(&[level], level * 0.002);
    for (level, verdict) in
        [(100.0, Verdict::Unchanged), (104.0, Verdict::Inconclusive), (110.0, Verdict::Regression)]
    {
        let of_samples = judge(raw(100.0), raw(level));
        assert_eq!(of_samples.verdict, verdict);
        for base in [summary(100.0), raw(100.0)] {
            let comparison = judge(base, summary(level));
            let [ours, theirs] = [&comparison, &of_samples].map(|it| it.judged_interval().unwrap());
            assert!(comparison.verdict == verdict && (ours[0] - theirs[0]).abs() < 0.003, "{comparison:?}");
        }
    }
}

#[test]
fn a_summary_with_a_wide_error_asks_for_runs() {
    let comparison = judge(summaries(&[100.0], 4.0), summaries(&[110.0], 4.0));
    assert!(comparison.is_large_and_unproven() && matches!(comparison.needed, Some(Needed::Processes(_))));
    assert_eq!(judge(summaries(&[100.0], 0.1), rows(&[150.0])).reason, Reason::TooFewSamples);
    let [base, diff] = [[100.0, 100.5], [110.0, 109.0]].map(|side| summaries(&side, 0.2));
    assert_eq!(judge(base, diff).verdict, Verdict::Regression);
}

#[test]
fn a_move_from_nearly_all_one_mode_to_nearly_all_the_other_is_a_mix() {
    let mixed = |fast, slow| rows(&around(&[(100.0, fast), (140.0, slow)]));
    for [base, diff] in
        [[(9, 1), (1, 9)], [(19, 1), (1, 19)], [(48, 2), (2, 48)], [(30, 0), (2, 28)], [(97, 3), (0, 100)]]
    {
        let comparison = judge(mixed(base.0, base.1), mixed(diff.0, diff.1));
        let found = (comparison.verdict, comparison.reason, comparison.modes.len());
        assert_eq!(found, (Verdict::Regression, Reason::MixChanged, 2), "{base:?} to {diff:?}");
    }
    // Strays that miss the other side's level are spikes, and one stray may hit it by chance.
    let spiky = rows(&around(&[(140.0, 18), (120.0, 1), (190.0, 1)]));
    for (base, diff) in [(mixed(19, 1), spiky), (mixed(19, 1), mixed(0, 20))] {
        let comparison = judge(base, diff);
        assert_eq!((comparison.verdict, comparison.reason), (Verdict::Regression, Reason::Shift));
    }
}
