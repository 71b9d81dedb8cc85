//! Recorded machines.

use rand::Rng;
use stepwatch_model::{Adjustment, DECLARED_MACHINE, FactsIndex, Labels, MachineChange};
use stepwatch_sim::{Track, generator};

use crate::*;

fn swapped_at(track: Track, swap: usize, ratio: f64) -> Track {
    track.step(swap, ratio).on_cpus(|at| if at < swap { "Old" } else { "New" })
}

/// Runs land at random on `models(commit)` of four machines, 10% apart.
fn on_pool(track: Track, models: impl Fn(usize) -> std::ops::Range<usize>) -> Track {
    let random = &mut generator(5, 0);
    let drawn: Vec<usize> = track.commits.iter().map(|&at| random.random_range(models(at))).collect();
    track.scaled(|at| 1.0 + 0.1 * drawn[at] as f64).on_cpus(|at| ["A", "B", "C", "D"][drawn[at]])
}

#[test]
fn a_step_where_the_cpu_was_replaced_is_the_machines() {
    let findings = detect([swapped_at(flat("a", 100), 60, 1.2)]);
    assert_eq!(changes(&findings), ["step regression at 60, fails machine"]);
    let machine = MachineChange { fact: "cpu".into(), from: "Old".into(), to: "New".into() };
    assert_eq!(findings.changes[0].machine, Some(machine));
}

#[test]
fn the_settings_say_which_facts_are_the_machines() {
    let history = history([swapped_at(flat("a", 100), 60, 1.2)]);
    assert_eq!(changes(&detect_with("[machine]\nfacts = ['host']", &history)), ["step regression at 60"]);
}

#[test]
fn a_regression_soon_after_a_harmless_swap_is_the_codes() {
    assert_eq!(
        changes(&detect([swapped_at(flat("a", 100), 55, 1.0).step(60, 1.2)])),
        ["step regression at 60"]
    );
}

#[test]
fn a_faster_machine_fixes_nothing_but_a_later_fix_still_counts() {
    let swapped = || swapped_at(flat("a", 140).step(30, 1.25), 60, 0.8);
    assert_eq!(incidents(&detect([swapped()])), ["open regression in 29..30 of 1"]);
    assert_eq!(incidents(&detect([swapped().step(100, 0.8)])), ["fixed regression in 29..30 of 1"]);
}

#[test]
fn a_step_smaller_than_the_pools_spread_is_found_and_sized() {
    for points in [200, 1_000] {
        let findings = detect([on_pool(flat("a", points).step(points - 8, 1.08), |_| 0..4)]);
        assert_eq!(changes(&findings), [format!("step regression at {}", points - 8)]);
        assert_near(findings.changes[0].ratio.unwrap(), 1.08, 0.015);
        assert_eq!(findings.series[0].adjusted.as_ref().map(|it| it.by), Some(Adjustment::MachineFacts));
    }
}

#[test]
fn a_pool_that_is_slowly_renewed_shows_no_change() {
    let track = on_pool(flat("a", 900), |at| at / 300..at / 300 + 2);
    assert_eq!(changes(&detect([track])), NONE);
}

#[test]
fn a_pool_that_is_replaced_at_once_opens_no_incident() {
    let findings = detect([on_pool(flat("a", 200), |at| if at < 120 { 0..2 } else { 2..4 })]);
    assert_eq!(changes(&findings), ["step regression at 120, fails machine"]);
}

/// The same series with `count` samples at each commit, which scatter by 0.5% around its value there.
fn with_samples(track: &Track, count: usize) -> Track {
    let random = &mut generator(6, 0);
    let places = || (0..track.values.len()).flat_map(|at| std::iter::repeat_n(at, count));
    Track {
        commits: places().map(|at| track.commits[at]).collect(),
        values: places().map(|at| track.values[at] * random.random_range(0.995..1.005)).collect(),
        cpus: places().map(|at| track.cpus[at]).collect(),
        ..track.clone()
    }
}

#[test]
fn many_samples_a_point_give_the_changes_that_one_does() {
    let one_run_on_the_new = |at| if at < 60 && at != 40 { "Old" } else { "New" };
    let tracks = [
        swapped_at(flat("a", 100), 60, 1.2),
        swapped_at(flat("a", 100), 55, 1.0).step(60, 1.2),
        // One lucky run is no proof that the new machine used to be fast, however many its samples.
        flat("a", 100).step(60, 1.2).on_cpus(one_run_on_the_new),
        on_pool(flat("a", 200).step(192, 1.08), |_| 0..4),
        on_pool(flat("a", 1_000).step(600, 1.08), |_| 0..4),
        on_pool(flat("a", 900), |at| at / 300..at / 300 + 2),
        on_pool(flat("a", 200), |at| if at < 120 { 0..2 } else { 2..4 }),
    ];
    for (case, track) in tracks.iter().enumerate() {
        for count in [10, 100] {
            let expected = changes(&detect([track.clone()]));
            assert_eq!(changes(&detect([with_samples(track, count)])), expected, "{case} with {count}");
        }
    }
}

#[test]
fn a_pool_is_levelled_as_well_with_many_samples_a_point() {
    let simulated = stepwatch_sim::pool(100, 250, 3);
    let findings = detect(simulated.tracks.iter().map(|track| with_samples(track, 30)));
    let actionable: Vec<_> = findings.changes.iter().filter(|change| change.actionable()).collect();
    let is_true = |change: &&Change| {
        simulated.tracks[change.series].steps.iter().any(|step| step.commit.abs_diff(change.point) <= 2)
    };
    assert_eq!(actionable.len(), 50);
    assert!(actionable.iter().all(is_true));
}

#[test]
fn commits_that_were_measured_on_two_machines_are_levelled() {
    let track = with_samples(&flat("a", 200).step(120, 1.08).on_cpus(|_| "A"), 10);
    let random = &mut generator(7, 0);
    let drawn: Vec<usize> = (0..400).flat_map(|_| [random.random_range(0..4); 5]).collect();
    let values =
        track.values.iter().zip(&drawn).map(|(value, &cpu)| value * (1.0 + 0.1 * cpu as f64)).collect();
    let cpus = drawn.iter().map(|&cpu| ["A", "B", "C", "D"][cpu]).collect();
    assert_eq!(changes(&detect([Track { values, cpus, ..track }])), ["step regression at 120"]);
}

/// The history of one series, in which a person declared a new machine from `commit` on.
fn declared_from(commit: u32, track: Track) -> History {
    let mut history = history([track]);
    let sets = history.facts.len() as u32;
    let declared = |facts: &Labels| {
        facts.clone().into_iter().chain([(DECLARED_MACHINE.into(), "new rack".into())]).collect()
    };
    history.facts.extend(history.facts.iter().map(declared).collect::<Vec<Labels>>());
    let samples = &mut history.series[0].samples;
    samples.facts.resize(samples.values.len(), FactsIndex(0));
    samples
        .facts
        .iter_mut()
        .zip(&samples.commits)
        .filter(|(_, at)| at.0 >= commit)
        .for_each(|(facts, _)| facts.0 += sets);
    history
}

#[test]
fn a_declared_change_of_machine_counts_whatever_the_settings() {
    let stepped = || flat("a", 200).step(120, 1.2);
    let large_pool = stepped().on_cpus(|at| ["A", "B", "C", "D", "E", "F"][at % 6]);
    for settings in ["", "[machine]\nfacts = []"] {
        for track in [stepped(), stepped().on_cpus(|_| "A"), large_pool.clone()] {
            let findings = detect_with(settings, &declared_from(120, track));
            assert_eq!(changes(&findings), ["step regression at 120, fails machine"]);
            let check = findings.changes[0].checks.iter().find(|check| !check.passed).unwrap();
            assert_eq!(check.detail, "A change of machine was declared here: new rack.");
        }
    }
}

#[test]
fn a_regression_near_a_declared_change_of_machine_is_the_codes() {
    for declared in [115, 125] {
        let history = declared_from(declared, flat("a", 200).step(120, 1.2));
        assert_eq!(changes(&detect_with("", &history)), ["step regression at 120"]);
    }
}
