//! Analysis by lanes, with memos and little memory, finds what one analysis of the whole does.

use std::collections::BTreeSet;

use rand::Rng;
use stepwatch_analysis::LaneFindings;
use stepwatch_model::{Adjustment, Better, Samples};
use stepwatch_sim::{Generator, pool, quiet, steps};

use crate::store::{Store, without_empty_series};
use crate::*;

const COMMITS: usize = 2_700;

/// Three queues at every other commit: one steady, one on a recorded pool and one on an unrecorded
/// one. They have lone, shared and faint steps, a bad run, gaps, and several samples a point.
fn lab(seed: u64) -> History {
    let random = &mut generator(seed, 0);
    let points = COMMITS / 2;
    let [large, faint, bad_run] = [(); 3].map(|()| random.random_range(100..COMMITS - 100));
    let mut tracks = Vec::new();
    for (number, queue) in ["steady", "pool", "hosted"].into_iter().enumerate() {
        let machines: Vec<usize> =
            (0..COMMITS).map(|_| if number == 0 { 0 } else { random.random_range(0..3) }).collect();
        for (index, track) in steps(14, points, seed + 100 * number as u64).tracks.into_iter().enumerate() {
            let name = format!("group{}/{index:02}", index % 3);
            let calm = Noise::with_spread(NoiseKind::Gaussian, 0.02, points, random).factors;
            let track = if index % 4 == 3 {
                Track { benchmark: name, ..track }
            } else {
                Track::new(name, 50.0, &calm)
            };
            let mut track = track
                .on_queue(queue, number % 2, 2)
                .step(large, if index % 3 == 0 { 1.15 } else { 1.0 })
                .scaled(|at| if (faint..faint + 60).contains(&at) { 1.015 } else { 1.0 })
                .scaled(|at| if at / 2 == bad_run / 2 { 1.8 } else { 1.0 })
                .scaled(|at| 1.0 + 0.12 * machines[at] as f64);
            if queue == "pool" {
                track = track.on_cpus(|at| ["C", "A", "B"][machines[at]]);
            }
            tracks.push(track);
        }
    }
    let mut history = history(tracks);
    for (index, series) in history.series.iter_mut().enumerate() {
        let samples = &series.samples;
        series.samples = match index % 7 {
            0 => picked(samples, |_| usize::from(random.random_bool(0.9))),
            1 => picked(samples, |_| random.random_range(1..4)),
            2 if index < 10 => picked(samples, |commit| usize::from(commit > 1_100)),
            _ => continue,
        };
        // Some commits are measured on several machines.
        if let (1, Some(&first)) = (index % 7, series.samples.facts.first()) {
            series.samples.facts.iter_mut().step_by(50).for_each(|facts| *facts = first);
        }
    }
    history.series[4].better = Better::Higher;
    history.series[5].exact = true;
    history
}

/// Each sample as many times as `copies` says for its commit.
fn picked(samples: &Samples, mut copies: impl FnMut(usize) -> usize) -> Samples {
    let repeated =
        |(at, commit): (usize, &stepwatch_model::CommitIndex)| std::iter::repeat_n(at, copies(commit.get()));
    let places: Vec<usize> = samples.commits.iter().enumerate().flat_map(repeated).collect();
    Samples {
        commits: places.iter().map(|&at| samples.commits[at]).collect(),
        values: places.iter().map(|&at| samples.values[at]).collect(),
        facts: places.iter().filter_map(|&at| samples.facts.get(at).copied()).collect(),
    }
}

fn only_at(history: &History, is_measured: impl Fn(usize) -> bool) -> History {
    let mut history = history.clone();
    for series in &mut history.series {
        series.samples = picked(&series.samples, |commit| usize::from(is_measured(commit)));
    }
    history
}

#[track_caller]
fn assert_same_findings(store: &mut Store, history: &History, settings: &AnalysisSettings) -> Findings {
    let whole = analyze(&without_empty_series(history), settings, Rules::Default);
    let by_lanes = store.analyze(history, settings).unwrap();
    assert_eq!(changes(&by_lanes), changes(&whole));
    assert!(by_lanes == whole);
    whole
}

/// Damages a memo, cuts one short, and puts one in another's place.
fn spoil_memos(store: &mut Store, random: &mut Generator) {
    let mut memos: Vec<&mut Vec<u8>> = store.memos.values_mut().filter(|memo| !memo.is_empty()).collect();
    if memos.len() < 4 {
        return;
    }
    let [damaged, cut, from, to] = [(); 4].map(|()| random.random_range(0..memos.len()));
    let at = random.random_range(0..memos[damaged].len());
    memos[damaged][at] ^= 1;
    *memos[to] = memos[from].clone();
    memos[cut].truncate(at);
}

#[test]
fn a_replayed_history_gives_the_findings_of_one_analysis() {
    let all_settings =
        ["", "[[policy]]\nmatch = 'group1/*'\nthreshold = '1%'"].map(|it| settings(it).unwrap());
    let mut seen = BTreeSet::new();
    for (seed, budget) in [(1, 0), (2, 200_000), (3, usize::MAX)] {
        let (lab, random) = (lab(seed), &mut generator(seed, 1));
        let mut store = Store::new(seed as usize + 1, budget);
        let mut missing = BTreeSet::new();
        for points in
            [0, 1, 9, 255, 256, 257, 511, 512, 513, 514, 561, 895, 896, 897, 1_024, 1_025, 1_281, 1_350]
        {
            let settings = &all_settings[usize::from(points % 4 == 2)];
            let mut check = |store: &mut Store, missing: &BTreeSet<usize>| {
                let history = only_at(&lab, |commit| commit < 2 * points && !missing.contains(&commit));
                let findings = assert_same_findings(store, &history, settings);
                let adjustments = findings.series.iter().filter_map(|it| it.adjusted.as_ref());
                seen.extend(
                    adjustments
                        .map(|it| if it.by == Adjustment::Neighbours { "neighbours" } else { "facts" }),
                );
                seen.extend(findings.bad_runs.first().map(|_| "bad run"));
                seen.extend(
                    findings.incidents.iter().find(|it| it.changes.len() > 8).map(|_| "shared incident"),
                );
            };
            check(&mut store, &missing);
            match random.random_range(0..4) {
                0 => missing.extend([(); 2].map(|()| random.random_range(0..=2 * points))),
                1 => missing.clear(),
                2 => spoil_memos(&mut store, random),
                _ => continue,
            }
            check(&mut store, &missing);
        }
    }
    assert_eq!(Vec::from_iter(seen), ["bad run", "facts", "neighbours", "shared incident"]);
}

#[test]
fn a_lanes_changes_do_not_depend_on_commits_that_others_measured() {
    let tracks = steps(200, 120, 5).tracks;
    let checks = |stride: usize| {
        let findings = detect(tracks.iter().map(|track| track.clone().on_queue("a", 0, stride)));
        findings
            .changes
            .into_iter()
            .map(|change| (change.series, change.point, change.checks))
            .collect::<Vec<_>>()
    };
    assert!(checks(1) == checks(40));
}

#[test]
fn memos_are_small_and_seldom_written() {
    let mut unrecorded = pool(16, 1_000, 2);
    unrecorded.tracks.iter_mut().for_each(|track| track.cpus.clear());
    for simulated in [steps(16, 1_000, 2), pool(48, 1_000, 2), unrecorded] {
        let (history, mut store) = (simulated.history(), Store::new(16, usize::MAX));
        let mut writes = 0;
        for points in 980..=1_000 {
            store
                .analyze(&only_at(&history, |commit| commit < points), &AnalysisSettings::default())
                .unwrap();
            writes += usize::from(store.writes > 0);
        }
        let bytes_a_point =
            store.memos.values().map(Vec::len).sum::<usize>() as f64 / history.series.len() as f64 / 1e3;
        assert!((0.4..1.05).contains(&bytes_a_point), "{bytes_a_point}");
        assert_eq!(writes, 1);
    }
}

#[test]
fn a_batch_is_loaded_again_only_when_it_did_not_fit_and_a_pass_needs_it() {
    let history = history(
        (0..64).map(|index| flat(&format!("a/{index}"), 100).step(50, if index == 0 { 1.2 } else { 1.0 })),
    );
    let loads = |budget| {
        let mut store = Store::new(1, budget);
        assert_same_findings(&mut store, &history, &AnalysisSettings::default());
        store.loads.get()
    };
    assert_eq!(loads(usize::MAX), 64);
    // Two passes survey all series, one reads the panel, one searches all and one judges the step.
    assert_eq!(loads(0), 2 * 64 + 32 + 64 + 1);
}

#[test]
fn a_failed_load_is_the_analysis_error() {
    let history = quiet(8, 50, 1).history();
    for load in 0..8 {
        let mut store = Store { failing_load: Some(load), ..Store::new(4, 0) };
        assert_eq!(store.analyze(&history, &AnalysisSettings::default()), Err("cannot load"));
    }
}

#[test]
fn bytes_that_are_not_a_lanes_findings_do_not_open() {
    let mut store = Store::new(4, 0);
    store.analyze(&quiet(4, 600, 1).history(), &AnalysisSettings::default()).unwrap();
    let memo = store.memos.into_values().next().unwrap();
    for bytes in [&[][..], &[0; 22], &memo] {
        assert_eq!(LaneFindings::from_bytes(bytes), None);
    }
}

#[test]
fn settings_that_differ_have_different_fingerprints() {
    let texts = [
        "",
        "[machine]\nfacts = ['host']",
        "[[policy]]\nthreshold = '2%'",
        "[[policy]]\nthreshold = '3%'",
        "[[policy]]\nthreshold = '3%'\nmatch = 'a*'",
        "[[policy]]\nthreshold = '3%'\nmatch = 'b*'",
        "[[policy]]\nthreshold = '3%'\nmetric = 'b*'",
    ];
    let fingerprints = || texts.map(|text| settings(text).unwrap().fingerprint());
    assert_eq!(BTreeSet::from(fingerprints()).len(), texts.len());
    assert_eq!(fingerprints(), fingerprints());
}
