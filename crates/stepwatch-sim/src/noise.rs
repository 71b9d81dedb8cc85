//! The ways in which an unchanged benchmark varies.

use rand::Rng;
use rand_distr::{StandardNormal, StudentT};

use crate::Generator;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoiseKind {
    Gaussian,
    /// Student's t with three degrees of freedom.
    HeavyTailed,
    /// One point in 25 takes 1.12 to 2.2 times as long.
    Spiky,
    /// Each point keeps 30% to 60% of the last one's error.
    Correlated,
    /// A slow mode, 8% to 140% above the fast one, takes 20% to 50% of the points.
    Bimodal,
    /// Two modes, each held for three to seven points on average.
    StickyBimodal,
    /// Values are rounded to a timer tick of 3% to 12%.
    Quantised,
}

impl NoiseKind {
    pub const ALL: [Self; 7] = [
        Self::Gaussian,
        Self::HeavyTailed,
        Self::Spiky,
        Self::Correlated,
        Self::Bimodal,
        Self::StickyBimodal,
        Self::Quantised,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::HeavyTailed => "heavy_tailed",
            Self::Spiky => "spiky",
            Self::Correlated => "correlated",
            Self::Bimodal => "bimodal",
            Self::StickyBimodal => "sticky_bimodal",
            Self::Quantised => "quantised",
        }
    }
}

/// One series' noise, as factors around 1.
#[derive(Debug, Clone)]
pub struct Noise {
    pub factors: Vec<f64>,
    /// The ordinary spread, or the tick where that is greater, as a fraction of the level.
    pub grain: f64,
}

impl Noise {
    /// Noise with a spread between 0.3% and 4%.
    pub fn draw(kind: NoiseKind, points: usize, random: &mut Generator) -> Self {
        let spread = log_uniform(0.003, 0.04, random);
        Self::with_spread(kind, spread, points, random)
    }

    pub fn with_spread(kind: NoiseKind, spread: f64, points: usize, random: &mut Generator) -> Self {
        let mut logs: Vec<f64> = (0..points).map(|_| spread * normal(random)).collect();
        let mut grain = spread;
        let near_mode = (spread * random.random_range(7.0..12.0)).clamp(0.08, 0.3);
        match kind {
            NoiseKind::Gaussian => {}
            NoiseKind::HeavyTailed => {
                let tails = StudentT::new(3.0).expect("three is a valid number of degrees of freedom");
                logs.fill_with(|| spread * random.sample(tails));
            }
            NoiseKind::Spiky => {
                for log in &mut logs {
                    if random.random_bool(0.04) {
                        *log += random.random_range(1.12..2.2_f64).ln();
                    }
                }
            }
            NoiseKind::Correlated => {
                let kept = random.random_range(0.3..0.6_f64);
                for at in 1..points {
                    logs[at] = kept * logs[at - 1] + (1.0 - kept * kept).sqrt() * logs[at];
                }
            }
            NoiseKind::Bimodal => {
                let gap = [near_mode, near_mode, 0.3, 0.88][random.random_range(0..4)];
                let share = random.random_range(0.2..0.5);
                logs.iter_mut().filter(|_| random.random_bool(share)).for_each(|log| *log += gap);
            }
            NoiseKind::StickyBimodal => {
                let gap = if random.random() { near_mode } else { 0.3 };
                let flip = random.random_range(0.14..0.34);
                let mut slow: bool = random.random();
                for log in &mut logs {
                    slow ^= random.random_bool(flip);
                    *log += if slow { gap } else { 0.0 };
                }
            }
            NoiseKind::Quantised => {
                let ticks = random.random_range(8.0..30.0_f64);
                logs.iter_mut().for_each(|log| *log = ((ticks * log.exp()).round() / ticks).ln());
                grain = grain.max(1.0 / ticks);
            }
        }
        Self { factors: logs.into_iter().map(f64::exp).collect(), grain }
    }
}

fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

pub(crate) fn log_uniform(low: f64, high: f64, random: &mut Generator) -> f64 {
    random.random_range(low.ln()..high.ln()).exp()
}
