//! Seeded runs of a made-up program, whose slow ones may change their ways at a known event.

use std::fmt::Write;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use stepwatch_events::{Finding, Parting, Place, Stream, Subject, parting};

use crate::stream;

const EVENTS: usize = 400;
const PLACE: usize = 250;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Change {
    Nothing,
    /// No more `minor` events, and many pins.
    KindsAndPins,
    /// `size` rises by three times its scatter between events.
    Step,
    Ramp,
    /// Pins for 40 events.
    Burst,
    Label,
    Time,
    Length,
}

/// Every run has levels and a wander of its own, so that its events are far from independent.
fn run(random: &mut Pcg64, change: Change, place: usize) -> Stream {
    let normal = |random: &mut Pcg64| random.sample::<f64, _>(StandardNormal);
    let length = EVENTS + random.random_range(0..20) + if change == Change::Length { 200 } else { 0 };
    let (own, process) = (2.0 * normal(random), random.random_range(1..30_000));
    let (mut text, mut wander) = (String::new(), 0.0);
    for event in 0..length {
        let is = |wanted| change == wanted && event >= place;
        wander = 0.98 * wander + normal(random);
        let kind = match random.random_range(if is(Change::KindsAndPins) { 80..100 } else { 0..100 }) {
            _ if event + 5 >= length => "exit",
            0..80 => "minor",
            80..95 => "middle",
            _ => "major",
        };
        let rise = if is(Change::Ramp) { (event - place) as f64 } else { 30.0 * f64::from(is(Change::Step)) };
        let size = 100.0 + own + rise + 10.0 * normal(random);
        let is_pinning = is(Change::KindsAndPins) || is(Change::Burst) && event < place + 40;
        let pins = (normal(random).exp() * 20.0) as u32 + if is_pinning { 15_000 } else { 0 };
        let wait = random.random_range(10..20) * if is(Change::Time) { 3 } else { 1 };
        let path = if is(Change::Label) || random.random_bool(0.1) { "disk" } else { "cache" };
        writeln!(
            text,
            r#"{{"event":"{kind}","size":{},"pins":{pins},"load":{},"pid":{process},"wait_us":{wait},"path":"{path}"}}"#,
            size as i32, wander as i32
        )
        .unwrap();
    }
    stream(text)
}

/// Runs to draw trials from, since making them takes longer than comparing them.
fn pool(seed: u64, change: Change, place: impl Fn(&mut Pcg64) -> usize, size: usize) -> Vec<Stream> {
    let mut random = Pcg64::seed_from_u64(seed);
    let one = |_| {
        let place = place(&mut random);
        run(&mut random, change, place)
    };
    (0..size).map(one).collect()
}

fn plain_runs() -> &'static [Stream] {
    static RUNS: std::sync::OnceLock<Vec<Stream>> = std::sync::OnceLock::new();
    RUNS.get_or_init(|| pool(1, Change::Nothing, |_| 0, 200))
}

/// Without a pool of slow runs, they are further plain ones.
fn trials(slow_runs: Option<&[Stream]>, [fast, slow]: [usize; 2], count: usize) -> Vec<Parting> {
    let mut random = Pcg64::seed_from_u64(2);
    let (mut plain, mut changed) =
        (Vec::from_iter(plain_runs()), Vec::from_iter(slow_runs.unwrap_or_default()));
    let trial = |_| {
        plain.shuffle(&mut random);
        changed.shuffle(&mut random);
        parting(&plain[..fast], if changed.is_empty() { &plain[fast..][..slow] } else { &changed[..slow] })
    };
    (0..count).map(trial).collect()
}

fn changed(change: Change, place: usize) -> Vec<Parting> {
    trials(Some(&pool(3, change, |_| place, 40)), [8, 6], 100)
}

#[track_caller]
fn assert_share(what: &str, trials: &[Parting], least: f64, holds: impl Fn(&Parting) -> bool) {
    let share = trials.iter().filter(|it| holds(it)).count() as f64 / trials.len() as f64;
    println!("{what}: {:.1}% of {}", 100.0 * share, trials.len());
    assert!(
        share >= least,
        "{what}: {share}; {:?}",
        trials.iter().find(|it| !holds(it)).map(|it| &it.finding)
    );
}

fn names(parting: &Parting, wanted: &str) -> bool {
    parting.differences.iter().any(|it| match &it.subject {
        Subject::Kind(name) | Subject::Presence(name) => name == wanted,
        Subject::Label { field, .. } | Subject::Number { field, .. } => field == wanted,
    })
}

#[test]
fn the_place_is_found_and_what_differs_is_named() {
    for (change, subject, within) in [
        (Change::KindsAndPins, "pins", 0),
        (Change::Step, "size", 2),
        (Change::Ramp, "size", 10),
        (Change::Burst, "pins", 0),
        (Change::Label, "path", 1),
    ] {
        assert_share(&format!("{change:?}"), &changed(change, PLACE), 0.95, |it| {
            let is_near =
                matches!(it.finding, Finding::Differ(Place::After(at)) if at.abs_diff(PLACE) <= within);
            is_near && names(it, subject) && it.differences[0].lasts == (change != Change::Burst)
        });
    }
}

#[test]
fn nothing_is_named_where_there_is_nothing() {
    for runs in [[4, 4], [8, 6], [18, 12], [24, 1], [3, 3], [2, 2], [1, 1]] {
        let trials = trials(None, runs, 500);
        assert_share(&format!("nothing named, {runs:?}"), &trials, 0.95, |it| it.differences.is_empty());
    }
}

#[test]
fn runs_that_differ_from_the_start_are_said_to() {
    assert_share("start", &changed(Change::Step, 0), 0.95, |it| {
        it.finding == Finding::Differ(Place::FromTheStart)
    });
}

#[test]
fn runs_that_part_at_places_of_their_own_are_said_to() {
    for change in [Change::KindsAndPins, Change::Step] {
        let slow = pool(4, change, |random| random.random_range(60..300), 40);
        assert_share(
            &format!("scattered {change:?}"),
            &trials(Some(&slow), [8, 6], 100),
            0.95,
            |it| matches!(&it.finding, Finding::Differ(Place::Scattered(places)) if places.iter().all(|at| (50..310).contains(at))),
        );
    }
}

#[test]
fn time_and_length_alone_are_not_differences_in_what_the_runs_do() {
    let is_time = |it: &Parting| it.finding == Finding::OnlyTime(Place::After(PLACE)) && names(it, "wait");
    assert_share("time", &changed(Change::Time, PLACE), 0.9, is_time);
    assert_share("length", &changed(Change::Length, 0), 0.9, |it| {
        it.finding == Finding::Alike && it.lengths_differ
    });
}

#[test]
fn a_few_runs_give_only_a_hint() {
    let slow = pool(5, Change::KindsAndPins, |_| PLACE, 20);
    for (runs, is_tentative) in [([1, 1], true), ([2, 2], true), ([3, 3], true), ([4, 4], false)] {
        assert_share(&format!("{runs:?}"), &trials(Some(&slow), runs, 100), 0.9, |it| {
            it.finding == Finding::Differ(Place::After(PLACE)) && it.is_tentative == is_tentative
        });
    }
}

#[test]
fn an_empty_or_short_stream_is_left_out() {
    let (empty, short) = (stream(""), stream(r#"{"event": "minor"}"#));
    let plain = Vec::from_iter(&plain_runs()[..8]);
    let found = parting(&plain[..4], &[&plain[4..], &[&empty, &short]].concat());
    assert!(found.left_out == 2 && found.compared > 350);
    assert_eq!(parting(&plain, &[&empty]).finding, Finding::NothingToCompare);
    assert_eq!(parting(&[&short], &[&short]).finding, Finding::Alike);
}
