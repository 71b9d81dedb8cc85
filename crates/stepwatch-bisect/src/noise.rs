//! How the scores of a good and of a bad commit are spread.

/// One or two modes with heavy tails, and a few runs that may land anywhere.
///
/// A commit's *progress* is 0 if it is like the good end and 1 if it is like the bad one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Law {
    pub shape: Shape,
    /// Of the good end's lower mode.
    pub level: f64,
    /// How far the bad end's modes lie above the good end's.
    pub step: f64,
    /// Within a mode.
    pub spread: f64,
    /// From the lower mode to the upper.
    pub gap: f64,
    /// Of the upper mode, at each end.
    pub shares: [f64; 2],
    /// The density of stray runs.
    pub strays: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    OneMode,
    /// Both modes move by the step.
    TwoModes,
    /// The modes stay, and their shares change.
    ChangedMix,
}

/// Student's t with seven degrees of freedom, which costs no logarithm and little power on normal noise.
fn bell(distance: f64, spread: f64) -> f64 {
    const PEAK: f64 = 0.385;
    let z = distance / spread;
    PEAK / (spread * (1.0 + z * z / 7.0).powi(4))
}

impl Law {
    /// The densities of the lower mode, the upper mode and strays, at a score above the good end's level.
    pub fn parts(&self, above: f64, progress: f64) -> [f64; 3] {
        let distance = above - progress * self.step;
        if self.shape == Shape::OneMode {
            return [bell(distance, self.spread), 0.0, self.strays];
        }
        let share = self.shares[0] + progress.clamp(0.0, 1.0) * (self.shares[1] - self.shares[0]);
        [
            (1.0 - share) * bell(distance, self.spread),
            share * bell(distance - self.gap, self.spread),
            self.strays,
        ]
    }

    pub fn density(&self, above: f64, progress: f64) -> f64 {
        self.parts(above, progress).iter().sum()
    }

    /// The mean difference between the ends.
    pub fn size(&self) -> f64 {
        self.step + (self.shares[1] - self.shares[0]) * self.gap
    }

    /// For runs that it was not fitted to. Each build is a little unlike the others, so no commit is
    /// expected to match an end to better than an eighth of the step.
    pub fn widened(self) -> Self {
        Self { spread: self.spread.max(self.step.abs() / 8.0), ..self }
    }

    /// The levels that a drifting machine may have given a block's good runs, each with its prior weight.
    pub fn drifted_levels(&self, scores: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
        const MOST_LEVELS: f64 = 48.0;
        let mut scores: Vec<f64> = scores.collect();
        scores.sort_by(f64::total_cmp);
        let (low, high) = (scores[scores.len() / 4], scores[scores.len() * 3 / 4]);
        let from = low - self.step.max(0.0) - self.gap - 2.0 * self.spread;
        let span = high - self.step.min(0.0) + 2.0 * self.spread - from;
        let count = (1.5 * span / self.spread).ceil().clamp(1.0, MOST_LEVELS);
        // Cauchy's law: a drift that matters is about as large as the step, and may be far larger.
        let width = (0.5 * self.size().abs()).max(self.spread);
        let level = |place: usize| {
            let level = from + span * (place as f64 + 0.5) / count;
            let z = (level - self.level) / width;
            (level, span / count / (std::f64::consts::PI * width * (1.0 + z * z)))
        };
        (0..count as usize).map(level).collect()
    }

    /// What one run teaches of a commit that is as likely good as bad: the Jensen-Shannon divergence of the
    /// two densities, in bits.
    pub fn bits_per_run(&self) -> f64 {
        const POINTS: usize = 100;
        let from = self.step.min(0.0) - 4.0 * self.spread;
        let span = self.step.abs() + self.gap + 8.0 * self.spread;
        let (mut bits, mut mass) = (0.0, 0.0);
        for place in 0..POINTS {
            let above = from + span * place as f64 / POINTS as f64;
            let both = [0.0, 1.0].map(|progress| self.density(above, progress));
            let sum = both[0] + both[1];
            bits += both.iter().map(|own| own * (2.0 * own / sum).log2()).sum::<f64>();
            mass += sum;
        }
        bits / mass
    }
}
