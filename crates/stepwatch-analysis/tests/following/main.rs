//! Histories arrive run by run, and the ledger is compared as text.

mod figures;
mod grouping;
mod importing;
mod life;
mod opening;
mod quick_succession;
mod replay;
mod triage;
mod withdrawal;

use std::ops::Range;

use replay::Replay;
use stepwatch_analysis::follow::News;
use stepwatch_model::{CommitIndex, IncidentId, TrackedIncident};
use stepwatch_sim::arrival::{Runs, runs_of};
use stepwatch_sim::{Noise, NoiseKind, Simulated, Track, generator};

/// A series at level 100 with 0.5% of noise. Its name seeds its noise.
fn flat(name: &str, points: usize) -> Track {
    let seed =
        name.bytes().fold(points as u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
    let noise = Noise::with_spread(NoiseKind::Gaussian, 0.005, points, &mut generator(seed, 0));
    Track::new(name, 100.0, &noise.factors)
}

/// The same on a queue that measures every `stride`-th commit from `first`.
fn queued(name: &str, points: usize, queue: &'static str, first: usize, stride: usize) -> Track {
    Track { benchmark: name.into(), ..flat(&format!("{name}{queue}"), points).on_queue(queue, first, stride) }
}

/// Nothing has arrived yet.
fn project(tracks: impl IntoIterator<Item = Track>) -> Replay {
    Replay { is_strict: true, ..Replay::new(tracks.into_iter().collect::<Simulated>().history()) }
}

impl Replay {
    /// The runs at these commits, of one queue or of all.
    fn runs(&self, queue: Option<&str>, commits: Range<u32>) -> Runs {
        let mut runs = runs_of(&self.history);
        runs.retain(|config, _| queue.is_none_or(|queue| config["queue"] == queue));
        runs.values_mut().for_each(|all| all.retain(|commit| commits.contains(&commit.0)));
        runs
    }

    fn import(&mut self, commits: Range<u32>) -> News {
        self.add(&self.runs(None, commits))
    }

    fn import_queue(&mut self, queue: &str, commits: Range<u32>) -> News {
        self.add(&self.runs(Some(queue), commits))
    }

    /// Analyses after each commit.
    fn run(&mut self, commits: Range<u32>) {
        commits.for_each(|commit| drop(self.import(commit..commit + 1)));
    }

    fn delete(&mut self, commits: Range<u32>) -> News {
        self.arrived.values_mut().for_each(|all| all.retain(|commit| !commits.contains(&commit.0)));
        self.analyze()
    }

    /// Rewrites the past, as further runs at old commits do.
    fn remeasure(&mut self, series: usize, commits: Range<u32>, factor: f64) {
        let samples = &mut self.history.series[series].samples;
        let pairs = samples.values.iter_mut().zip(&samples.commits);
        pairs
            .filter(|(_, CommitIndex(commit))| commits.contains(commit))
            .for_each(|(value, _)| *value *= factor);
    }

    fn set(&mut self, policy: &str) {
        self.settings.policy = vec![toml::from_str(policy).unwrap()];
    }

    fn incident(&self, id: u32) -> &TrackedIncident {
        self.ledger.get(IncidentId(id)).unwrap()
    }

    /// Such as `open regression in 49..50 of 3`: the range, and the number of members.
    fn incidents(&self) -> Vec<String> {
        let describe = |TrackedIncident { state, direction, range, members, .. }: &TrackedIncident| {
            let (state, direction, count) = (state.as_str(), direction.as_str(), members.len());
            format!("{state} {direction} in {}..{} of {count}", range.last_good.0, range.first_bad.0)
        };
        self.ledger.incidents.iter().map(describe).collect()
    }

    fn log(&self, id: u32) -> Vec<&'static str> {
        self.incident(id).events.iter().map(|event| event.kind.as_str()).collect()
    }
}

const NONE: [&str; 0] = [];

#[track_caller]
fn assert_says(text: Option<&String>, words: &str) {
    assert!(text.is_some_and(|text| text.contains(words)), "{text:?} lacks {words:?}");
}
