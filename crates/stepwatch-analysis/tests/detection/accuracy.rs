//! The false-alert and found rates, on seeded simulations. `--nocapture` prints them.

use stepwatch_sim::{Score, Simulated, fleet, pool, quiet, steps};

use crate::{detect_with, incidents};

/// Not the seeds that the detector's constants were chosen on.
const SEED: u64 = 2_000;

fn score(name: &str, simulated: &Simulated) -> Score {
    let score = Score::of(simulated, &detect_with("", &simulated.history()));
    let Score { points, true_steps, found, exact, .. } = score;
    let wrong = score.false_count();
    println!("{name}: {points} points, {true_steps} true steps, {found} found, {exact} exact, {wrong} false");
    score
}

#[test]
fn quiet_histories_raise_almost_no_alerts() {
    for (series, points) in [(8_400, 250), (700, 1_500)] {
        let score = score("quiet", &quiet(series, points, SEED));
        assert!(score.false_per_100k_points() <= 0.5, "{score:?}");
    }
}

#[test]
fn steps_are_found_at_their_commits() {
    for (series, points) in [(2_800, 250), (840, 1_200)] {
        let score = score("steps", &steps(series, points, SEED));
        assert!(score.share(score.found) >= 0.985, "{score:?}");
        assert!(score.share(score.exact) >= 0.95, "{score:?}");
        assert!(score.share(score.false_count()) <= 0.01, "{score:?}");
    }
}

#[test]
fn steps_are_found_on_a_pool_of_machines() {
    for seed in SEED..SEED + 3 {
        let score = score("pool", &pool(1_000, 250, seed));
        assert!(score.share(score.found) >= 0.95, "{score:?}");
        assert!(score.false_per_100k_points() <= 2.0, "{score:?}");
    }
}

#[test]
fn steps_are_found_on_a_pool_that_nobody_recorded() {
    let mut simulated = pool(1_000, 250, SEED);
    simulated.tracks.iter_mut().for_each(|track| track.cpus.clear());
    let score = score("pool without facts", &simulated);
    assert!(score.share(score.found) >= 0.95, "{score:?}");
    assert!(score.false_per_100k_points() <= 2.0, "{score:?}");
}

#[test]
fn a_fleet_has_one_incident_for_each_cause() {
    for seed in SEED..SEED + 50 {
        let simulated = fleet(20, 100, seed);
        let mut causes: Vec<usize> =
            simulated.tracks.iter().flat_map(|it| &it.steps).map(|it| it.commit).collect();
        causes.sort_unstable();
        causes.dedup();
        let expected: Vec<String> =
            causes.iter().map(|at| format!("open regression in {}..{at} of 15", at - 1)).collect();
        assert_eq!(incidents(&detect_with("", &simulated.history())), expected, "seed {seed}");
    }
}

#[test]
fn intervals_hold_the_true_ratio_about_19_times_in_20() {
    let simulated = steps(1_400, 250, SEED);
    let (mut count, mut covered) = (0, 0);
    for change in detect_with("", &simulated.history()).changes {
        let steps = &simulated.tracks[change.series].steps;
        if let Some(step) = steps.iter().find(|step| step.commit == change.commit.get()) {
            let [low, high] = change.interval.unwrap();
            count += 1;
            covered += usize::from(low - 1e-5 <= step.ratio && step.ratio <= high + 1e-5);
        }
    }
    println!("intervals: {covered} of {count} hold the true ratio");
    assert!((0.93..0.985).contains(&(covered as f64 / f64::from(count))), "{covered} of {count}");
}
