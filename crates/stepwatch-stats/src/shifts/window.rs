//! Finds the shifts in one window of a series.

use std::cell::OnceCell;
use std::ops::Range;

use super::propose::{NoiseModel, propose};
use super::prune::Verdict;
use super::ramp::find_ramp;
use super::shape::find_reshapings;
use super::{Shift, ShiftKind};
use crate::rank::Ranked;
use crate::robust::{clipped_mean, median, spread_of_moves};
use crate::{Scale, tick, tune};

pub(super) struct Window<'a> {
    pub values: &'a [f32],
    pub least_size: f32,
    pub noise: NoiseModel,
    pub tick: f32,
    /// The values with the high mode's points moved down onto the low one, given two modes.
    folded: Option<Vec<f32>>,
    ranked: OnceCell<Ranked>,
    ranked_folded: OnceCell<Ranked>,
}

impl<'a> Window<'a> {
    /// The window, and the bounds of its segments from 0 to its length.
    pub fn fit(values: &'a [f32], least_size: f32) -> (Self, Vec<usize>) {
        let proposal = propose(values, least_scale(least_size));
        let mut window = Self {
            values,
            least_size,
            noise: proposal.noise,
            tick: tick(values).unwrap_or(0.0),
            folded: None,
            ranked: OnceCell::new(),
            ranked_folded: OnceCell::new(),
        };
        let flats = &proposal.path.flats;
        window.fold(flats.iter().map(|flat| (flat.points.clone(), flat.level)).collect());
        let mut bounds: Vec<usize> =
            flats.iter().map(|flat| flat.points.start).chain([values.len()]).collect();
        window.prune(&mut bounds);
        window.settle(&mut bounds);
        if window.search_quiet_segments(&mut bounds) {
            window.prune(&mut bounds);
            window.settle(&mut bounds);
        }
        (window, bounds)
    }

    /// The values as if there were one mode.
    pub fn levelled(&self) -> &[f32] {
        self.folded.as_deref().unwrap_or(self.values)
    }

    pub fn ranked(&self) -> &Ranked {
        self.ranked.get_or_init(|| Ranked::new(self.values))
    }

    pub fn ranked_levelled(&self) -> &Ranked {
        match &self.folded {
            Some(folded) => self.ranked_folded.get_or_init(|| Ranked::new(folded)),
            None => self.ranked(),
        }
    }

    /// The raw values' ranks, where they differ from the levelled values'.
    pub fn ranked_apart_from_levelled(&self) -> Option<&Ranked> {
        self.folded.is_some().then(|| self.ranked())
    }

    /// Assigns each point to a mode, given the low mode's level in each segment.
    fn fold(&mut self, segments: Vec<(Range<usize>, f32)>) {
        let NoiseModel::TwoModes(noise) = self.noise else { return };
        let mut folded = self.values.to_vec();
        for (points, level) in segments {
            let high = folded[points].iter_mut().filter(|value| **value > level + noise.gap / 2.0);
            high.for_each(|value| *value -= noise.gap);
        }
        self.folded = Some(folded);
        self.ranked_folded.take();
    }

    /// Moves each cut to its best position now that its neighbours are known, and judges it there.
    fn settle(&mut self, bounds: &mut Vec<usize>) {
        let mut moved = false;
        for cut in 1..bounds.len() - 1 {
            let best = self.locate(bounds[cut - 1]..bounds[cut + 1], bounds[cut]).best();
            moved |= std::mem::replace(&mut bounds[cut], best) != best;
        }
        if moved {
            let level =
                |points: Range<usize>| (points.clone(), median(self.levelled()[points].iter().copied()));
            self.fold(bounds.windows(2).map(|pair| level(pair[0]..pair[1])).collect());
            self.prune(bounds);
        }
    }

    /// Proposes cuts in segments far quieter than the window, whose noise would hide them.
    fn search_quiet_segments(&self, bounds: &mut Vec<usize>) -> bool {
        let count = bounds.len();
        if count == 2 || self.noise.spread() < 2.0 * least_scale(self.least_size) {
            return false;
        }
        for segment in 0..count - 1 {
            let (start, values) = (bounds[segment], &self.values[bounds[segment]..bounds[segment + 1]]);
            if values.len() >= 12 && spread_of_moves(values, 1) < tune(18, 0.5) * self.noise.spread() {
                let path = propose(values, least_scale(self.least_size).max(0.35 * self.tick)).path;
                bounds.extend(path.flats[1..].iter().map(|flat| start + flat.points.start));
            }
        }
        bounds.sort_unstable();
        bounds.len() > count
    }

    /// The shift at each inner bound, and any shifts of shape between them.
    pub fn shifts(&self, bounds: &[usize], scale: Scale) -> Vec<Shift> {
        let mut shifts: Vec<Shift> = bounds
            .windows(3)
            .map(|around| self.shift_of_level(around[0]..around[2], around[1], scale))
            .collect();
        for segment in bounds.windows(2) {
            let reshaped = find_reshapings(&self.values[segment[0]..segment[1]], self.least_size);
            shifts.extend(reshaped.into_iter().map(|shift| shift.moved(segment[0])));
        }
        shifts.sort_by_key(|shift| shift.at);
        shifts
    }

    fn shift_of_level(&self, stretch: Range<usize>, at: usize, scale: Scale) -> Shift {
        let Verdict { evidence, levels, .. } = self.judge(stretch.clone(), at);
        let least_noise = least_scale(self.least_size).max(0.35 * self.tick);
        let kind = match find_ramp(&self.levelled()[stretch.clone()], at - stretch.start, least_noise) {
            Some(ramp) => ShiftKind::Ramp(stretch.start + ramp.start..stretch.start + ramp.end),
            None => ShiftKind::Step,
        };
        let modes = match self.noise {
            NoiseModel::OneMode(_) => None,
            NoiseModel::TwoModes(noise) => {
                Some(levels.map(|low| [low, low + noise.gap].map(|at| scale.undo(at))))
            }
        };
        Shift { at, kind, size: levels[1] - levels[0], evidence, modes, profile: self.locate(stretch, at) }
    }

    /// Each point's distance from its segment's level, in spreads, and at most three.
    pub fn residuals(&self, bounds: &[usize]) -> Vec<f32> {
        let per_spread = self.noise.spread().recip();
        let mut residuals = self.levelled().to_vec();
        for pair in bounds.windows(2) {
            let segment = &mut residuals[pair[0]..pair[1]];
            let rough = median(segment.iter().copied().step_by(segment.len() / 32 + 1));
            let level = clipped_mean(segment, rough, 3.0 / per_spread);
            segment.iter_mut().for_each(|value| *value = ((*value - level) * per_spread).clamp(-3.0, 3.0));
        }
        residuals
    }
}

/// Noise finer than this cannot affect a shift of the least size, and would only slow the search.
fn least_scale(least_size: f32) -> f32 {
    (tune(19, 0.3) * least_size).max(1e-6)
}
