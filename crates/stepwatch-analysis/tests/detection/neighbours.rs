//! What series that are measured together say of one another.

use std::collections::BTreeSet;

use rand::Rng;
use stepwatch_model::{Adjustment, CommitIndex};
use stepwatch_sim::{NoiseKind, Track, generator};

use crate::*;

fn suite(count: usize, spread: f64, points: usize) -> impl Iterator<Item = Track> {
    (0..count).map(move |index| noisy(&format!("suite/{index:02}"), NoiseKind::Gaussian, spread, points))
}

/// Each run lands on one of four unrecorded machines, which slow each benchmark by its own amount.
fn hosted(count: usize, points: usize) -> Vec<Track> {
    let random = &mut generator(9, 0);
    let runs: Vec<f64> = (0..points).map(|_| [1.0, 1.08, 1.19, 1.3][random.random_range(0..4)]).collect();
    let on_runs = |track: Track| {
        let sensitivity = random.random_range(0.7..1.3);
        track.scaled(|at| runs[at].powf(sensitivity))
    };
    suite(count, 0.01, points).map(on_runs).collect()
}

#[test]
fn many_small_moves_at_one_commit_are_evidence_that_one_is_not() {
    let moved = || suite(30, 0.04, 120).map(|track| track.step(115, 1.07));
    let alone: usize = moved().map(|track| detect([track]).incidents.len()).sum();
    let together = detect(moved());
    assert!(alone <= 10, "{alone}");
    assert_eq!(together.incidents.len(), 1, "{:?}", incidents(&together));
    assert_eq!(together.incidents[0].range.first_bad, CommitIndex(115));
    assert!(together.incidents[0].changes.len() >= 18, "{:?}", incidents(&together));
}

#[test]
fn series_that_did_not_move_are_not_swept_along() {
    let findings =
        detect(suite(40, 0.01, 120).enumerate().map(|(at, it)| if at < 20 { it.step(60, 1.2) } else { it }));
    assert_eq!(changes(&findings), vec!["step regression at 60"; 20]);
}

#[test]
fn everything_spiking_at_once_is_a_bad_run() {
    let findings = detect(suite(10, 0.01, 100).map(|it| it.scaled(|at| if at == 40 { 1.5 } else { 1.0 })));
    assert_eq!(changes(&findings), NONE);
    let [run] = &findings.bad_runs[..] else { panic!("{:?}", findings.bad_runs) };
    assert_eq!((run.commit, run.series), (CommitIndex(40), 10));
    assert_near(run.ratio, 1.5, 0.03);
}

#[test]
fn a_bad_run_just_before_a_step_is_not_blamed() {
    let spoiled = |track: Track| track.scaled(|at| if at == 59 { 1.3 } else { 1.0 });
    let tracks = suite(10, 0.01, 100).enumerate().map(|(at, it)| if at == 0 { it.step(60, 1.3) } else { it });
    let findings = detect(tracks.map(spoiled));
    let [incident] = &findings.incidents[..] else { panic!("{:?}", incidents(&findings)) };
    assert_eq!(incident.range.first_bad, CommitIndex(60));
}

#[test]
fn unrecorded_machines_are_taken_out() {
    let mut tracks = hosted(12, 200);
    tracks[3] = tracks[3].clone().step(190, 1.08);
    let findings = detect(tracks);
    assert_eq!(changes(&findings), ["step regression at 190"]);
    assert_eq!(findings.series[3].adjusted.as_ref().map(|it| it.by), Some(Adjustment::Neighbours));
}

#[test]
fn a_lasting_regression_of_everything_is_not_taken_out() {
    for count in [6, 40] {
        let findings = detect(hosted(count, 200).into_iter().map(|track| track.step(120, 1.12)));
        assert_eq!(changes(&findings), vec!["step regression at 120"; count]);
        assert_eq!(findings.incidents.len(), 1);
        assert_near(findings.changes[0].ratio.unwrap(), 1.12, 0.04);
    }
}

#[test]
fn a_reverted_regression_of_everything_is_not_taken_out() {
    let findings = detect(suite(12, 0.01, 150).map(|track| track.step(70, 1.15).step(78, 1.0 / 1.15)));
    assert_eq!(incidents(&findings), ["fixed regression in 69..70 of 12"]);
}

#[test]
fn a_long_hosted_history_shows_nothing_where_its_blocks_meet() {
    assert_eq!(changes(&detect(hosted(12, 2_000))), NONE);
}

#[test]
fn a_slow_drift_of_everything_is_not_taken_out() {
    let findings =
        detect(hosted(12, 2_000).into_iter().map(|track| track.scaled(|at| 1.0 + at as f64 / 10_000.0)));
    let actionable = findings.changes.iter().filter(|change| change.actionable());
    let slower: BTreeSet<usize> = actionable.filter(|it| it.ratio > Some(1.0)).map(|it| it.series).collect();
    assert_eq!(slower.len(), 12, "{:?}", changes(&findings));
}

/// Twelve benchmarks whose speeds on four unrecorded machines are unrelated. Each run keeps the last
/// one's machine with the chance `keep`.
fn unrecorded_pool(seed: u64, keep: f64) -> Vec<Track> {
    let random = &mut generator(seed, 0);
    let mut machine = 0;
    let mut draw = |_| {
        machine = if random.random_bool(keep) { machine } else { random.random_range(0..4) };
        machine
    };
    let runs: Vec<usize> = (0..150).map(&mut draw).collect();
    let on_runs = |track: Track| {
        let speeds = [(); 4].map(|()| random.random_range(1.0..1.3));
        track.scaled(|at| speeds[runs[at]])
    };
    suite(12, 0.01, 150).map(on_runs).collect()
}

#[test]
fn a_step_of_some_benchmarks_does_not_leak_into_the_others() {
    let leaks = |seed: &u64| {
        let mut tracks = unrecorded_pool(*seed, 0.0);
        tracks[..4].iter_mut().for_each(|track| *track = track.clone().step(144, 1.15));
        detect(tracks).changes.iter().any(|change| change.series >= 4 && change.actionable())
    };
    assert_eq!((0..30).filter(leaks).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn stays_on_one_unrecorded_machine_are_seldom_taken_for_changes() {
    let alerts = (0..150).filter(|&seed| !detect(unrecorded_pool(seed, 0.75)).incidents.is_empty()).count();
    // A machine that comes up in only one or two stays cannot be told from a reverted change. That
    // is so in about one history in six.
    assert!(alerts <= 30, "{alerts} of 150");
}

#[test]
fn starting_to_adjust_a_series_is_no_change() {
    // Only from the second block of runs on are there enough series to show the two machines.
    let random = &mut generator(4, 0);
    let runs: Vec<f64> = (0..420).map(|_| if random.random_bool(0.35) { 1.2 } else { 1.0 }).collect();
    let joins_late = |(index, mut track): (usize, Track)| {
        let skipped = if index < 4 { 0 } else { 210 };
        (track.commits, track.values) = (track.commits.split_off(skipped), track.values.split_off(skipped));
        if (1..4).contains(&index) { track } else { track.scaled(|at| runs[at]) }
    };
    let findings = detect(suite(10, 0.01, 420).enumerate().map(joins_late));
    assert!(findings.series[0].adjusted.is_some());
    assert_eq!(changes(&findings), NONE);
}
