//! Recorded machines.

use rand::Rng;
use stepwatch_model::{Adjustment, MachineChange};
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
