//! A base and a diff with a known answer.

use rand::Rng;
use rand_distr::{Exp1, StandardNormal, StudentT};
use stepwatch_model::{Measurement, Process, Results, Unit};

use crate::noise::log_uniform;
use crate::{Generator, generator};

/// How the samples of one benchmark vary, beyond Gaussian noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Clean,
    /// Student's t with three degrees of freedom.
    HeavyTailed,
    /// This share of the samples takes 1.1 to 2.2 times as long.
    Spiky {
        share: f64,
    },
    /// This share of the samples is slower by an exponential fraction, a half on average.
    OftenSpiky {
        share: f64,
    },
    /// This share of the samples is slower by the fraction `gap`.
    TwoModes {
        gap: f64,
        share: f64,
    },
    /// As `TwoModes`, and 7% of the samples are slower by a further 5% to 65%.
    SpikyModes {
        gap: f64,
        share: f64,
    },
    /// Two fifths of the samples are slower by the first gap, and a quarter by both.
    ThreeModes {
        gaps: [f64; 2],
    },
    /// Gaussian noise of this spread too.
    Wide {
        spread: f64,
    },
    /// Values are rounded to a tick, of which the base's level has this many.
    Ticks {
        count: f64,
    },
}

impl Shape {
    pub fn spiky(random: &mut Generator) -> Self {
        Self::Spiky { share: random.random_range(0.04..0.1) }
    }

    pub fn two_modes([least_gap, most_gap]: [f64; 2], random: &mut Generator) -> Self {
        Self::TwoModes { gap: log_uniform(least_gap, most_gap, random), share: random.random_range(0.2..0.5) }
    }

    pub fn spiky_modes(random: &mut Generator) -> Self {
        Self::SpikyModes { gap: log_uniform(0.06, 0.5, random), share: random.random_range(0.2..0.8) }
    }

    pub fn three_modes(random: &mut Generator) -> Self {
        let gap = log_uniform(0.06, 0.5, random);
        Self::ThreeModes { gaps: [gap, gap * random.random_range(0.5..1.5)] }
    }

    pub fn wide(random: &mut Generator) -> Self {
        Self::Wide { spread: log_uniform(0.03, 0.2, random) }
    }

    /// Each of the five usual shapes in turn.
    pub fn any(turn: usize, random: &mut Generator) -> Self {
        match turn % 5 {
            0 => Self::Clean,
            1 => Self::HeavyTailed,
            2 => Self::spiky(random),
            3 => Self::two_modes([0.08, 1.4], random),
            _ => Self::Ticks { count: random.random_range(8.0..30.0) },
        }
    }

    /// In turn, the shapes that a slowdown of a tenth is hardest to tell from, and the rest.
    pub fn awkward(turn: usize, random: &mut Generator) -> Self {
        match turn % 5 {
            2 => Self::OftenSpiky { share: 0.2 },
            3 => Self::two_modes([0.08, 0.18], random),
            _ => Self::any(turn, random),
        }
    }

    fn sample(self, level: f64, noise: f64, random: &mut Generator) -> f64 {
        let deviation: f64 = match self {
            Self::HeavyTailed => {
                random.sample(StudentT::new(3.0).expect("three degrees of freedom are valid"))
            }
            _ => random.sample(StandardNormal),
        };
        let value = level * (noise * deviation).exp();
        match self {
            Self::Spiky { share } if random.random_bool(share) => value * random.random_range(1.1..2.2),
            Self::OftenSpiky { share } if random.random_bool(share) => {
                value * (1.0 + 0.5 * random.sample::<f64, _>(Exp1))
            }
            Self::TwoModes { gap, share } if random.random_bool(share) => value * (1.0 + gap),
            Self::SpikyModes { gap, share } => {
                let spike = if random.random_bool(0.07) { random.random_range(1.05..1.65) } else { 1.0 };
                Self::TwoModes { gap, share }.sample(level, noise, random) * spike
            }
            Self::ThreeModes { gaps } => match random.random_range(0..20) {
                0..7 => value,
                7..15 => value * (1.0 + gaps[0]),
                _ => value * (1.0 + gaps[0]) * (1.0 + gaps[1]),
            },
            Self::Wide { spread } => Self::Clean.sample(value, spread, random),
            Self::Ticks { count } => (value * count).round() / count,
            _ => value,
        }
    }
}

/// How each side is measured.
#[derive(Debug, Clone, Copy)]
pub struct Design {
    pub benchmarks: usize,
    pub processes: usize,
    /// In each process.
    pub samples: usize,
    /// The spread of the luck that all samples of a benchmark share in one process.
    pub process_spread: f64,
    /// The shape of each unchanged benchmark, such as [`Shape::any`].
    pub shapes: fn(usize, &mut Generator) -> Shape,
}

/// The first benchmark of a pair, which is slower in the diff.
#[derive(Debug, Clone, Copy)]
pub struct Slowdown {
    pub shape: Shape,
    pub noise: f64,
    pub ratio: f64,
}

/// `[base, diff]`. All but `slowdown` are unchanged, of any shape, with noise from 0.3% to 4%.
pub fn pair(design: Design, slowdown: Option<Slowdown>, seed: u64) -> [Results; 2] {
    let mut sides = [Results::default(), Results::default()];
    for benchmark in 0..design.benchmarks {
        let random = &mut generator(seed, benchmark);
        let Slowdown { shape, noise, ratio } =
            slowdown.filter(|_| benchmark == 0).unwrap_or_else(|| Slowdown {
                shape: (design.shapes)(benchmark, random),
                noise: log_uniform(0.003, 0.04, random),
                ratio: 1.0,
            });
        for (side, level) in sides.iter_mut().zip([1.0, ratio]) {
            let process = |_| {
                let level = level * (design.process_spread * random.sample::<f64, _>(StandardNormal)).exp();
                let values = (0..design.samples).map(|_| 1000.0 * shape.sample(level, noise, random));
                Process { values: values.collect(), ..Process::default() }
            };
            side.measurements.push(Measurement {
                benchmark: format!("benchmark{benchmark}"),
                metric: "time".into(),
                unit: Unit::Nanoseconds,
                processes: (0..design.processes).map(process).collect(),
                ..Measurement::default()
            });
        }
    }
    sides
}

/// As a harness that prints only each process's mean and its standard error. Needs two samples each.
pub fn summarise(mut results: Results) -> Results {
    for process in results.measurements.iter_mut().flat_map(|measurement| &mut measurement.processes) {
        let count = process.values.len() as f64;
        let mean = process.values.iter().sum::<f64>() / count;
        let squares: f64 = process.values.iter().map(|value| (value - mean).powi(2)).sum();
        process.standard_error = Some((squares / (count - 1.0) / count).sqrt()).filter(|&error| error > 0.0);
        (process.values, process.is_estimate) = (vec![mean].into(), true);
    }
    results
}
