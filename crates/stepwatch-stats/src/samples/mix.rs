//! The shares that each side gives to the modes, and whether they differ beyond chance.

use super::fit::{Fit, Group};
use super::{Estimate, fisher_exact};

/// Smaller groups are spikes.
const LEAST_SAMPLES: usize = 3;
const LEAST_SHARE: f64 = 0.05;
/// So many spikes on one flank are a wide mode: a tail that grows is a change too.
const LEAST_SPIKES: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SharedMode {
    /// `None` for a side that never fell into the mode.
    pub centers: [Option<f64>; 2],
    pub counts: [usize; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mix {
    /// Ascending; at least two.
    pub modes: Vec<SharedMode>,
    /// The difference of the means, which counts the shares as well as any shift.
    pub whole: Estimate,
}

impl SharedMode {
    fn of(groups: &[Group]) -> Self {
        let counts = [0, 1].map(|side| groups.iter().map(|group| group.counts[side]).sum::<usize>());
        let total =
            |side: usize| groups.iter().map(|it| it.means[side] * it.counts[side] as f64).sum::<f64>();
        Self {
            centers: [0, 1].map(|side| (counts[side] > 0).then(|| total(side) / counts[side] as f64)),
            counts,
        }
    }
}

impl Mix {
    pub(super) fn of(fit: &Fit, whole: impl FnOnce() -> Estimate) -> Option<Self> {
        let least = LEAST_SAMPLES.max((LEAST_SHARE * (fit.count(0) + fit.count(1)) as f64).ceil() as usize);
        let runs = fit.groups.chunk_by(|a, b| a.size() < least && b.size() < least);
        let is_mode = |run: &&[Group]| {
            let least = if run.len() > 1 { least.max(LEAST_SPIKES) } else { least };
            run.iter().map(Group::size).sum::<usize>() >= least
        };
        let modes: Vec<_> = runs.filter(is_mode).map(SharedMode::of).collect();
        (modes.len() > 1).then(|| Self { modes, whole: whole() })
    }

    /// From the lowest mode to the highest.
    pub fn gap(&self) -> f64 {
        let center =
            |mode: Option<&SharedMode>| mode.and_then(|it| it.centers[0].or(it.centers[1])).unwrap_or(0.0);
        center(self.modes.last()) - center(self.modes.first())
    }

    /// Fisher's exact test across each gap between modes, with Bonferroni's correction for the gaps.
    pub fn p_value(&self) -> f64 {
        self.p_value_with(1)
    }

    /// What the p-value would be with `times` as many samples in the same shares.
    pub fn p_value_with(&self, times: usize) -> f64 {
        let counts = |modes: &[SharedMode]| {
            [0, 1].map(|side| times * modes.iter().map(|mode| mode.counts[side]).sum::<usize>())
        };
        let across = |gap: usize| fisher_exact([counts(&self.modes[..gap]), counts(&self.modes[gap..])]);
        let least = (1..self.modes.len()).map(across).fold(1.0, f64::min);
        (least * (self.modes.len() - 1) as f64).min(1.0)
    }
}

/// How much cheaper a fit becomes if each side has shares of its own: half the G statistic, less
/// Schwarz's (1978) price of the added parameters.
pub(super) fn gain_of_own_shares(fit: &Fit) -> f64 {
    let totals = [0, 1].map(|side| fit.count(side) as f64);
    let total = totals[0] + totals[1];
    let cell = |group: &Group, side: usize| match group.counts[side] as f64 {
        0.0 => 0.0,
        count => count * (count * total / (totals[side] * group.size() as f64)).ln(),
    };
    let gain: f64 = fit.groups.iter().map(|group| cell(group, 0) + cell(group, 1)).sum();
    (gain - (fit.groups.len() - 1) as f64 * total.ln() / 2.0).max(0.0)
}
