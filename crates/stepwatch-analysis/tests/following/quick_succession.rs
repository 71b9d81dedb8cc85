//! Changes that follow one another within a few commits, as a revert does.

use rand::Rng;
use stepwatch_sim::{Noise, NoiseKind, Track, generator};

use crate::replay::Replay;
use crate::{flat, project};

/// Not the seed that the rules were chosen on.
const SEED: u64 = 3_000;
const TWO_MODES: [NoiseKind; 2] = [NoiseKind::Bimodal, NoiseKind::StickyBimodal];

/// What happens, each step as a power of the first, and what each incident's log should then say.
const STORIES: [(&str, &[i32], &[&str]); 4] = [
    ("reverted", &[1, -1], &["opened fixed"]),
    ("reverted and landed again", &[1, -1, 1], &["opened fixed", "opened"]),
    ("fixed, with a gain", &[1, -2], &["opened fixed"]),
    ("followed by another", &[1, 1], &["opened", "opened"]),
];

/// Each incident's events, without those that only adjust its range.
fn logs(project: &Replay) -> Vec<String> {
    let log = |incident: &stepwatch_model::TrackedIncident| {
        let mut events = project.log(incident.id.0);
        events.retain(|&event| event != "narrowed" && event != "moved");
        events.join(" ")
    };
    project.ledger.incidents.iter().map(log).collect()
}

/// The share of the trials in which a regression of 12% to 60%, with further steps every 4 to 9 commits, gets
/// these logs.
fn share_told_rightly(steps: &[i32], expected: &[&str], kinds: &[NoiseKind], trials: usize) -> f64 {
    let is_right = |&trial: &usize| {
        let random = &mut generator(SEED, trial);
        let start = random.random_range(40..120);
        let noise = Noise::draw(kinds[trial % kinds.len()], start + 60, random);
        let slower = 1.0 + f64::max(random.random_range(0.12..0.6), 8.0 * noise.grain);
        let (mut track, mut commit) = (Track::new("a", 100.0, &noise.factors), start);
        for &power in steps {
            track = track.step(commit, slower.powi(power));
            commit += random.random_range(4..=9);
        }
        let mut project = Replay { is_strict: false, ..project([track]) };
        project.import(0..start as u32);
        project.run(start as u32..start as u32 + 60);
        logs(&project) == expected
    };
    (0..trials).filter(is_right).count() as f64 / trials as f64
}

#[test]
fn under_any_noise_most_get_their_incidents_and_no_other_news() {
    let trials = std::env::var("STEPWATCH_TRIALS").map_or(50, |trials| trials.parse().unwrap());
    let one_mode: Vec<_> = NoiseKind::ALL.into_iter().filter(|kind| !TWO_MODES.contains(kind)).collect();
    for (name, steps, expected) in STORIES {
        let shares =
            [&one_mode[..], &TWO_MODES].map(|kinds| share_told_rightly(steps, expected, kinds, trials));
        println!("{name}: {:.1}% under one mode, {:.1}% under two", 100.0 * shares[0], 100.0 * shares[1]);
        assert!(shares[0] >= 0.8 && shares[1] >= 0.2, "{name}: {shares:?}");
    }
}

#[test]
fn a_quick_revert_fixes_the_incident_by_its_fourth_point() {
    for lasts in 4..=9 {
        let fix = 60 + lasts;
        let mut project = project([flat("a", 110).step(60, 1.2).step(fix, 1.0 / 1.2)]);
        project.import(0..60);
        project.run(60..fix as u32 + 4);
        assert_eq!(project.incidents(), ["fixed regression in 59..60 of 1"], "after {lasts}");
        project.run(fix as u32 + 4..110);
        assert_eq!(project.log(1), ["opened", "fixed"], "after {lasts}");
    }
}

#[test]
fn a_second_return_in_a_short_series_waits_to_rule_out_modes() {
    let mut project = project([flat("a", 70).step(32, 1.2).step(38, 1.0 / 1.2).step(44, 1.2)]);
    project.run(0..63);
    assert_eq!(project.incidents(), ["fixed regression in 31..32 of 1"]);
    project.run(63..64);
    assert_eq!(project.incidents()[1..], ["open regression in 43..44 of 1"]);
}

#[test]
fn a_fixed_regression_that_fades_is_withdrawn_only_after_thirty_points() {
    let mut project = project([flat("a", 110).step(60, 1.2).step(66, 1.0 / 1.2)]);
    project.run(0..75);
    project.remeasure(0, 60..66, 1.0 / 1.2);
    project.run(75..104);
    assert_eq!(project.log(1), ["opened", "fixed"]);
    project.run(104..105);
    assert_eq!(project.log(1), ["opened", "fixed", "withdrawn"]);
}
