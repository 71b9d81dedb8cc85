//! What holds for any history.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stepwatch_model::ChangeKind;
use stepwatch_sim::{Track, pool, steps};

use crate::*;

/// Stretches of wildly different levels and noises, with ties, zeros, signs and extremes.
fn awkward_values() -> impl Strategy<Value = Vec<f64>> {
    let level = prop_oneof![
        8 => 1.0..3.0,
        2 => -2.0..2.0,
        1 => prop::sample::select(vec![0.0, 1e-310, 1e-40, 1e40, f64::MAX / 4.0, f64::MIN / 4.0]),
    ];
    let noise = prop::sample::select(vec![0.0, 1e-9, 0.01, 0.1, 2.0]);
    let stretch = (level, noise, -0.02..0.02, any::<bool>(), prop::collection::vec(-1.0..1.0_f64, 1..60));
    let values = |(level, noise, slope, rounded, draws): (f64, f64, f64, bool, Vec<f64>)| {
        let value = move |(at, draw): (usize, f64)| level * (1.0 + noise * draw) + slope * at as f64;
        draws.into_iter().enumerate().map(value).map(move |value| if rounded { value.round() } else { value })
    };
    prop::collection::vec(stretch, 1..24).prop_map(move |all| all.into_iter().flat_map(values).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_values_give_well_formed_findings(
        series in prop::collection::vec(awkward_values(), 1..4),
        copies in 1..4_usize,
        cpus in 0..4_usize,
        exact in prop::bool::weighted(0.2),
        autofiler in prop::bool::weighted(0.2),
    ) {
        let tracks = series.iter().cycle().take(series.len() * copies).enumerate().map(|(index, values)| {
            let track = Track::new(format!("a/{index}"), 1.0, values);
            if cpus > 1 { track.on_cpus(|at| ["A", "B", "C"][at * at / 7 % cpus]) } else { track }
        });
        let mut history = history(tracks);
        history.series[0].exact = exact;
        let rules = if autofiler { Rules::Autofiler } else { Rules::Default };
        let findings = analyze(&history, &AnalysisSettings::default(), rules);
        for change in &findings.changes {
            let numbers = [change.before.value, change.after.value, change.before.noise, change.quality];
            prop_assert!(numbers.iter().all(|number| number.is_finite()), "{change:?}");
            prop_assert!(change.interval.iter().flatten().all(|number| !number.is_nan()), "{change:?}");
            prop_assert!(change.range.last_good <= change.previous_commit, "{change:?}");
            prop_assert!(change.previous_commit < change.commit && change.commit <= change.range.first_bad);
            prop_assert_eq!(change.actionable(), change.incident.is_some());
            prop_assert!(change.checks.iter().all(|check| !check.detail.contains("NaN")), "{change:?}");
        }
        prop_assert!(findings.incidents.iter().all(|incident| incident.range.width() > 0));
    }
}

#[test]
fn findings_do_not_depend_on_the_number_of_threads() {
    let mut simulated = pool(60, 400, 7);
    simulated.tracks.iter_mut().skip(20).for_each(|track| track.cpus.clear());
    let history = simulated.history();
    let [one, five] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| detect_with("", &history))
    });
    assert!(!one.changes.is_empty());
    assert_eq!(one, five);
}

#[test]
fn findings_do_not_depend_on_the_unit() {
    let tracks = steps(56, 250, 7).tracks;
    let rescaled = tracks.iter().map(|track| track.clone().scaled(|_| 1.0 / 1024.0 / 1024.0));
    assert_eq!(changes(&detect(rescaled)), changes(&detect(tracks.clone())));
}

#[test]
fn new_points_leave_steps_more_than_a_window_back_as_they_were() {
    let tracks = steps(56, 2_000, 7).tracks;
    let early_steps = |points: usize| {
        let mut tracks = tracks.clone();
        tracks.iter_mut().for_each(|track| track.commits.truncate(points));
        tracks.iter_mut().for_each(|track| track.values.truncate(points));
        let changes = detect(tracks).changes.into_iter();
        let early = changes.filter(|change| change.kind == ChangeKind::Step && change.point < 1_500 - 512);
        early.map(|change| (change.series, describe(&change), change.ratio)).collect::<Vec<_>>()
    };
    assert!(early_steps(1_500).len() > 30);
    assert_eq!(early_steps(1_500), early_steps(2_000));
}
