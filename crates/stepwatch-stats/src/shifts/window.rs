//! Finds the shifts in one window of a series.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use super::judge::Verdict;
use super::landing::split_at_landing;
use super::long_stays::find_long_stays;
use super::noise::NoiseModel;
use super::propose::propose;
use super::prune::Standard;
use super::ramp::Ramp;
use super::shape::find_reshapings;
use super::{Sensitivity, Shift, ShiftKind};
use crate::rank::{Ranked, clustering_evidence};
use crate::robust::{clipped_mean, median, spread, spread_of_moves};
use crate::{Scale, tick};

/// The noise that rounding adds, as a fraction of the tick.
const TICK_NOISE: f32 = 0.35;
/// A point this many spreads from its level is an outlier...
const OUTLIER: f32 = 4.0;
/// ...and with this much evidence, in nats, outliers come in runs. One lone burst has less.
const BURSTS_EVIDENCE: f32 = 20.0;
/// A segment with less than this part of the window's noise is searched again on its own.
const QUIETER: f32 = 0.5;

pub(super) struct Window<'a> {
    pub values: &'a [f32],
    pub sensitivity: Sensitivity,
    pub noise: NoiseModel,
    tick: f32,
    /// The bounds of the segments, from 0 to the window's length.
    bounds: Vec<usize>,
    /// Those of `bounds` that pass the stricter test.
    firm_bounds: Vec<usize>,
    /// The values with the high mode's points moved down onto the low one, given two modes.
    folded: Option<Vec<f32>>,
    ranked: OnceCell<Ranked>,
    ranked_folded: OnceCell<Ranked>,
    verdicts: RefCell<BTreeMap<[usize; 3], Verdict>>,
}

impl<'a> Window<'a> {
    pub fn fit(values: &'a [f32], sensitivity: Sensitivity) -> Self {
        let tick = tick(values).unwrap_or(0.0);
        let proposal = propose(values, sensitivity.least_noise().max(TICK_NOISE * tick));
        let mut window = Self {
            values,
            sensitivity,
            noise: proposal.noise,
            tick,
            bounds: Vec::new(),
            firm_bounds: Vec::new(),
            folded: None,
            ranked: OnceCell::new(),
            ranked_folded: OnceCell::new(),
            verdicts: RefCell::default(),
        };
        let flats = &proposal.path.flats;
        window.fold(flats.iter().map(|flat| (flat.points.clone(), flat.level)).collect());
        let mut bounds: Vec<usize> =
            flats.iter().map(|flat| flat.points.start).chain([values.len()]).collect();

        window.settle(&mut bounds, Standard::Lenient);
        if window.search_quiet_segments(&mut bounds) {
            window.settle(&mut bounds, Standard::Lenient);
        }
        let mut firm = bounds.clone();
        window.prune(&mut firm, Standard::Strict);
        if firm.len() < bounds.len() {
            // Under two modes, runs of outliers are what the model expects.
            let weak =
                if window.has_two_modes() { Vec::new() } else { window.weak_cuts_in_bursts(&bounds, &firm) };
            if weak.is_empty() {
                window.settle(&mut firm, Standard::Strict);
            }
            bounds = [firm.as_slice(), &weak].concat();
            bounds.sort_unstable();
        }
        Self { bounds, firm_bounds: firm, ..window }
    }

    /// The noise is never taken to be finer than this.
    pub fn least_noise(&self) -> f32 {
        self.sensitivity.least_noise().max(self.rounding_noise())
    }

    /// Never zero, so that it can divide.
    pub fn rounding_noise(&self) -> f32 {
        (TICK_NOISE * self.tick).max(1e-7)
    }

    pub fn has_two_modes(&self) -> bool {
        self.folded.is_some()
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

    /// As [`Self::judge`], which most cuts would go through several times.
    pub fn remembered(&self, stretch: Range<usize>, cut: usize) -> Verdict {
        *self
            .verdicts
            .borrow_mut()
            .entry([stretch.start, cut, stretch.end])
            .or_insert_with(|| self.judge(stretch, cut))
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
        self.verdicts.take();
    }

    /// Prunes, moves each cut to its best position between its new neighbours, and prunes again.
    fn settle(&mut self, bounds: &mut Vec<usize>, standard: Standard) {
        self.prune(bounds, standard);
        let placed = bounds.clone();
        for cut in 1..bounds.len() - 1 {
            bounds[cut] = self.locate(bounds[cut - 1]..bounds[cut + 1], bounds[cut]).best();
        }
        if *bounds != placed && self.has_two_modes() {
            // Points that changed sides are still folded for their old one, so they cannot set a level.
            let level = |pair: &[usize]| median(self.levelled()[pair[0]..pair[1]].iter().copied());
            let segments = bounds.windows(2).map(|pair| pair[0]..pair[1]);
            self.fold(segments.zip(placed.windows(2).map(level)).collect());
        }
        self.prune(bounds, standard);
    }

    /// Proposes cuts in segments far quieter than the window, whose noise would hide them.
    fn search_quiet_segments(&self, bounds: &mut Vec<usize>) -> bool {
        let count = bounds.len();
        if count == 2 || self.noise.spread() < 2.0 * self.least_noise() {
            return false;
        }
        for segment in 0..count - 1 {
            let (start, values) = (bounds[segment], &self.values[bounds[segment]..bounds[segment + 1]]);
            if values.len() >= 12 && spread_of_moves(values, 1) < QUIETER * self.noise.spread() {
                let path = propose(values, self.least_noise()).path;
                bounds.extend(path.flats[1..].iter().map(|flat| start + flat.points.start));
            }
        }
        bounds.sort_unstable();
        bounds.len() > count
    }

    /// Those of `bounds` that lie in a segment of `firm` whose outliers plainly come in runs. One
    /// short burst could be chance; among many, each is known to be real.
    fn weak_cuts_in_bursts(&self, bounds: &[usize], firm: &[usize]) -> Vec<usize> {
        let mut kept = Vec::new();
        for pair in firm.windows(2) {
            let weak = bounds.iter().filter(|&&cut| pair[0] < cut && cut < pair[1]);
            if weak.clone().next().is_none() {
                continue;
            }
            let values = &self.levelled()[pair[0]..pair[1]];
            let level = median(values.iter().copied());
            let reach = OUTLIER * spread(values, level).min(self.noise.spread()).max(self.least_noise());
            let is_outlier: Vec<bool> = values.iter().map(|value| (value - level).abs() > reach).collect();
            if clustering_evidence(&is_outlier) >= BURSTS_EVIDENCE {
                kept.extend(weak);
            }
        }
        kept
    }

    /// The shift at each cut, and any shifts of shape between them.
    pub fn shifts(&self, scale: Scale) -> Vec<Shift> {
        let cuts = 1..self.bounds.len() - 1;
        let mut shifts: Vec<Shift> = cuts.flat_map(|cut| self.shifts_of_level(cut, scale)).collect();
        for segment in self.bounds.windows(2) {
            shifts.extend(self.shifts_of_shape(segment[0]..segment[1]));
        }
        shifts.sort_by_key(|shift| shift.at);
        shifts.dedup_by_key(|shift| shift.at);
        shifts
    }

    fn shifts_of_shape(&self, segment: Range<usize>) -> Vec<Shift> {
        let values = &self.values[segment.clone()];
        let mut shifts = Vec::new();
        if let NoiseModel::TwoModes(noise) = self.noise {
            let is_high =
                values.iter().zip(&self.levelled()[segment.clone()]).map(|(value, folded)| value != folded);
            shifts = find_long_stays(&is_high.collect::<Vec<_>>(), noise.gap);
        }
        let bounds: Vec<usize> =
            [0].into_iter().chain(shifts.iter().map(|it| it.at)).chain([values.len()]).collect();
        for piece in bounds.windows(2) {
            let reshaped = find_reshapings(&values[piece[0]..piece[1]], self.sensitivity.least_size);
            shifts.extend(reshaped.into_iter().map(|shift| shift.moved(piece[0])));
        }
        shifts.into_iter().map(|shift| shift.moved(segment.start)).collect()
    }

    fn shifts_of_level(&self, cut: usize, scale: Scale) -> Vec<Shift> {
        let (stretch, at) = (self.bounds[cut - 1]..self.bounds[cut + 1], self.bounds[cut]);
        let Verdict { mut evidence, levels, .. } = self.verdict_among(&self.bounds, cut);
        if let Ok(firm) = self.firm_bounds.binary_search(&at) {
            evidence = evidence.max(self.verdict_among(&self.firm_bounds, firm).evidence);
        }
        let kind = match Ramp::fit(&self.levelled()[stretch.clone()], at - stretch.start, self.least_noise())
        {
            Some(Ramp { points, .. }) => {
                ShiftKind::Ramp(stretch.start + points.start..stretch.start + points.end)
            }
            None => ShiftKind::Step,
        };
        let modes = match self.noise {
            NoiseModel::OneMode(_) => None,
            NoiseModel::TwoModes(noise) => {
                Some(levels.map(|low| [low, low + noise.gap].map(|at| scale.undo(at))))
            }
        };
        let shift = Shift {
            at,
            kind,
            size: levels[1] - levels[0],
            evidence,
            modes,
            profile: self.locate(stretch.clone(), at),
        };
        if shift.kind != ShiftKind::Step || self.has_two_modes() {
            return vec![shift];
        }
        split_at_landing(
            shift,
            self.values,
            stretch,
            levels,
            self.noise.spread(),
            self.sensitivity.least_brief_size,
        )
    }

    /// Each point's distance from its segment's level, in spreads, and at most three.
    pub fn residuals(&self) -> Vec<f32> {
        let per_spread = self.noise.spread().recip();
        let mut residuals = self.levelled().to_vec();
        for pair in self.bounds.windows(2) {
            let segment = &mut residuals[pair[0]..pair[1]];
            let rough = median(segment.iter().copied().step_by(segment.len() / 32 + 1));
            let level = clipped_mean(segment, rough, 3.0 / per_spread);
            segment.iter_mut().for_each(|value| *value = ((*value - level) * per_spread).clamp(-3.0, 3.0));
        }
        residuals
    }
}
