//! The small history that the README runs on.

use crate::{Noise, NoiseKind, Simulated, Track, generator};

const QUEUES: [&str; 2] = ["linux-x64", "linux-arm64"];
const POINTS: usize = 70;

/// Two queues that measure alternate commits, with one of each thing that stepwatch tells apart:
/// a regression, a reverted one, an improvement, a drift, two modes, spikes and a new CPU.
pub fn example(seed: u64) -> Simulated {
    let benchmarks = [
        ("json/parse_small", 840.0, NoiseKind::Gaussian),
        ("json/parse_large", 1.9e6, NoiseKind::Gaussian),
        ("json/serialize", 52_000.0, NoiseKind::Correlated),
        ("hashmap/insert", 31.0, NoiseKind::Spiky),
        ("hashmap/lookup", 18.0, NoiseKind::HeavyTailed),
        ("regex/compile", 410_000.0, NoiseKind::Gaussian),
        ("gc/collect", 2.5e7, NoiseKind::StickyBimodal),
        ("startup/cold", 9.6e7, NoiseKind::Gaussian),
    ];
    let track = |index: usize| {
        let ((name, level, kind), queue) = (benchmarks[index / QUEUES.len()], index % QUEUES.len());
        let noise = Noise::with_spread(kind, 0.012, POINTS, &mut generator(seed, index));
        let replaced = |commit: usize| queue == 1 && commit >= 116;
        let track = Track::new(name, level * [1.0, 1.25][queue], &noise.factors)
            .on_queue(QUEUES[queue], queue, QUEUES.len())
            .scaled(|commit| if replaced(commit) { 0.85 } else { 1.0 })
            .on_cpus(|commit| {
                ["Simulated x64", "Simulated Arm", "Simulated Arm 2"][queue + usize::from(replaced(commit))]
            });
        match name {
            "json/parse_small" => track.step(81, 1.12),
            "json/parse_large" => track.step(81, 1.31),
            "hashmap/lookup" => track.step(34, 1.4).step(58, 1.0 / 1.4),
            "regex/compile" => track.step(66, 0.78),
            "startup/cold" => track.scaled(|commit| 1.0 + 0.12 * (commit.clamp(24, 96) - 24) as f64 / 72.0),
            _ => track,
        }
    };
    (0..benchmarks.len() * QUEUES.len()).map(track).collect()
}
