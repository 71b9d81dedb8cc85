//! What counts as one observation, and values at the edges of what a number can be.

use rand::Rng;
use stepwatch_explain::{Observation, Runs, mvalue};

use crate::draws::{Random, add_fact, dealt, explained, noisy, rates, runs, seeded, tossed};

fn processes(samples: &[Vec<f64>]) -> Runs {
    let mut runs = runs(&vec![0.0; samples.len()]);
    let each =
        samples.iter().enumerate().flat_map(|(run, values)| values.iter().map(move |&value| (run, value)));
    runs.metrics[0].samples = each.collect();
    runs
}

fn process(random: &mut Random, level: f64) -> Vec<f64> {
    let luck = noisy(random, level, 0.03);
    (0..30).map(|_| noisy(random, luck, 0.002)).collect()
}

#[test]
fn the_luck_of_a_few_processes_is_no_mode_and_no_evidence() {
    let [misled] = rates(100, |random| {
        let mut runs = processes(&[(); 4].map(|()| process(random, 100.0)));
        add_fact(&mut runs, "host", |at| ["a", "b"][at % 2]);
        let it = explained(&runs);
        [it.modes.len() > 1 || !it.noise_follows.is_empty() || it.observation != Observation::Run]
    });
    assert_eq!(misled, 0.0);
}

#[test]
fn modes_are_found_between_processes_and_within_them() {
    let random = &mut seeded();
    let between: Vec<_> =
        dealt(random, &[12, 8]).iter().map(|&slow| process(random, [25.0, 60.0][slow])).collect();
    let it = explained(&processes(&between));
    assert_eq!(
        (it.observation, it.modes.iter().map(|it| it.count).collect()),
        (Observation::Run, vec![12, 8])
    );

    let mut mixed = || {
        let values = process(random, 1.0).into_iter().zip(tossed(random, 30));
        values.map(|(value, slow)| value * [25.0, 60.0][slow]).collect()
    };
    let it = explained(&processes(&[(); 5].map(|()| mixed())));
    assert_eq!((it.observation, it.modes.len(), it.elsewhere), (Observation::Sample, 2, None));
}

#[test]
fn two_exact_values_are_ticks_of_a_clock_and_modes_of_a_count() {
    for (name, levels, modes) in [
        ("time", [0.0, 15.6], 1),
        ("time", [2.0, 120.0], 2),
        ("gcs", [0.0, 900.0], 2),
        ("gcs", [3.0, 4.0], 1),
    ] {
        let mut runs =
            runs(&dealt(&mut seeded(), &[18, 12]).iter().map(|&mode| levels[mode]).collect::<Vec<_>>());
        runs.metrics[0].name = name.into();
        assert_eq!(explained(&runs).modes.len(), modes, "{name} {levels:?}");
    }
}

#[test]
fn the_interval_of_a_share_holds_the_truth() {
    let [covered] = rates(500, |random| {
        let values: Vec<_> =
            tossed(random, 30).iter().map(|&slow| noisy(random, [25.0, 60.0][slow], 0.02)).collect();
        [explained(&runs(&values))
            .modes
            .get(1)
            .is_some_and(|it| (it.share_interval[0]..it.share_interval[1]).contains(&0.4))]
    });
    assert!(covered >= 0.93, "{covered}");
}

#[test]
fn any_finite_values_are_explained() {
    const ODD: [f64; 12] = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        2.0,
        1e-320,
        1e-300,
        1e300,
        -1e300,
        f64::MAX,
        f64::MIN,
        1.000_000_000_000_000_2,
    ];
    let [sound] = rates(1500, |random| {
        let pool: Vec<f64> =
            (0..random.random_range(1..5)).map(|_| ODD[random.random_range(0..ODD.len())]).collect();
        let (count, jitter, is_sorted) =
            (random.random_range(1..60), random.random_range(0..2), random.random_bool(0.3));
        let mut value = |at: usize| {
            let level = if is_sorted {
                pool[at * pool.len() / count]
            } else {
                pool[random.random_range(0..pool.len())]
            };
            level * (1.0 - f64::from(jitter) * random.random_range(0.0..0.1))
        };
        let mut runs = runs(&(0..count).map(&mut value).collect::<Vec<_>>());
        add_fact(&mut runs, "other", value);
        let it = explained(&runs);
        let shares: f64 = it.modes.iter().map(|mode| mode.share).sum();
        [(shares - 1.0).abs() < 1e-9 && it.modes.iter().all(|mode| mode.center.is_finite())]
    });
    assert_eq!(sound, 1.0);
}

#[test]
fn the_mvalue_counts_peaks_by_their_heights() {
    for (counts, expected) in
        [(&[20][..], 2.0), (&[10, 10], 4.0), (&[18, 12], 2.0 + 4.0 / 3.0), (&[24, 6], 2.0), (&[9, 9, 9], 6.0)]
    {
        let values: Vec<f64> =
            dealt(&mut seeded(), counts).iter().map(|&mode| 25.0 + 35.0 * mode as f64).collect();
        assert!((mvalue(&values).unwrap() - expected).abs() < 1e-9, "{counts:?}");
    }
}
