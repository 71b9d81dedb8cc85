//! The kinds of history that the accuracy figures are measured on.

use rand::Rng;

use crate::noise::log_uniform;
use crate::{Generator, Noise, NoiseKind, Simulated, Track, generator};

/// A stream for what all series of a history share.
const SHARED_STREAM: usize = u32::MAX as usize;

fn level(random: &mut Generator) -> f64 {
    log_uniform(10.0, 1e7, random)
}

/// No change, under each kind of noise in turn.
pub fn quiet(series: usize, points: usize, seed: u64) -> Simulated {
    let track = |index: usize| {
        let random = &mut generator(seed, index);
        let kind = NoiseKind::ALL[index % NoiseKind::ALL.len()];
        Track::new(
            format!("{}/{index}", kind.name()),
            level(random),
            &Noise::draw(kind, points, random).factors,
        )
    };
    (0..series).map(track).collect()
}

/// Steps of at least 7% and four times the noise, in four shapes: one step, one in the last 5 to 8
/// points, a regression reverted after 8 to 19 points, and three in a row. `points` is at least 50.
pub fn steps(series: usize, points: usize, seed: u64) -> Simulated {
    let track = |index: usize| {
        let random = &mut generator(seed, index);
        let shape = ["step", "recent", "reverted", "three"][index % 4];
        let kind = match NoiseKind::ALL[index / 4 % NoiseKind::ALL.len()] {
            // So few points cannot tell a step from a stay in one mode.
            NoiseKind::Bimodal | NoiseKind::StickyBimodal if matches!(shape, "recent" | "reverted") => {
                NoiseKind::Gaussian
            }
            kind => kind,
        };
        let noise = Noise::draw(kind, points, random);
        let track = Track::new(format!("{shape}/{}/{index}", kind.name()), level(random), &noise.factors);
        let slower = |random: &mut Generator| {
            1.0 + f64::max(random.random_range(0.07..0.2), noise.grain * random.random_range(4.0..8.0))
        };
        let either = |random: &mut Generator| slower(random).powi(if random.random() { 1 } else { -1 });
        let within = |from: f64, to: f64, random: &mut Generator| {
            (points as f64 * random.random_range(from..to)) as usize
        };
        match shape {
            "step" => track.step(within(0.15, 0.85, random), either(random)),
            "recent" => track.step(points - random.random_range(5..=8), either(random)),
            "reverted" => {
                let (start, ratio) = (within(0.15, 0.55, random), slower(random));
                track.step(start, ratio).step(start + random.random_range(8..=19), 1.0 / ratio)
            }
            _ => [0.2, 0.46, 0.72]
                .into_iter()
                .fold(track, |track, from| track.step(within(from, from + 0.08, random), either(random))),
        }
    };
    (0..series).map(track).collect()
}

/// Each run lands on one of four CPU models, which for each benchmark lie up to 30% apart. Every
/// other series has one regression of 10% to 22%.
pub fn pool(series: usize, points: usize, seed: u64) -> Simulated {
    const CPUS: [&str; 4] = ["Model A", "Model B", "Model C", "Model D"];
    let shared = &mut generator(seed, SHARED_STREAM);
    let models: Vec<usize> =
        (0..points).map(|_| [0, 0, 0, 0, 0, 1, 1, 2, 2, 3][shared.random_range(0..10)]).collect();
    let track = |index: usize| {
        let random = &mut generator(seed, index);
        let speeds = CPUS.map(|_| random.random_range(1.0..1.3));
        let name = format!("{}/{index}", ["quiet", "step"][index % 2]);
        let track =
            Track::new(name, level(random), &Noise::draw(NoiseKind::Gaussian, points, random).factors)
                .scaled(|commit| speeds[models[commit]])
                .on_cpus(|commit| CPUS[models[commit]]);
        if index.is_multiple_of(2) {
            return track;
        }
        track.step(random.random_range(points / 6..=points * 11 / 12), random.random_range(1.1..1.22))
    };
    (0..series).map(track).collect()
}

/// Three queues that each measure every third commit, `points` times. Two of four suites regress,
/// two to six commits apart, and later one queue's CPU is replaced by a slower one.
pub fn fleet(benchmarks: usize, points: usize, seed: u64) -> Simulated {
    const QUEUES: [&str; 3] = ["linux-arm64", "linux-x64", "windows-x64"];
    const SUITES: [&str; 4] = ["Collections", "Exceptions", "Json", "Text"];
    let shared = &mut generator(seed, SHARED_STREAM);
    let first_cause = shared.random_range(points..points * 3 / 2);
    let causes = [first_cause, first_cause + shared.random_range(2..=6)];
    let swap = shared.random_range(points * 2..points * 5 / 2);
    let track = |index: usize| {
        let random = &mut generator(seed, index);
        let (benchmark, queue) = (index / QUEUES.len(), index % QUEUES.len());
        let suite = benchmark % SUITES.len();
        let noise =
            Noise::with_spread(NoiseKind::Gaussian, log_uniform(0.003, 0.025, random), points, random);
        let replaced = |commit: usize| queue == 2 && commit >= swap;
        let track = Track::new(format!("{}.Case{benchmark}", SUITES[suite]), level(random), &noise.factors)
            .on_queue(QUEUES[queue], queue, QUEUES.len())
            .scaled(|commit| if replaced(commit) { 1.2 } else { 1.0 })
            .on_cpus(|commit| if replaced(commit) { "Model B" } else { "Model A" });
        match causes.get(suite) {
            Some(&cause) => track.step(cause, random.random_range(1.1..1.4)),
            None => track,
        }
    };
    (0..benchmarks * QUEUES.len()).map(track).collect()
}
