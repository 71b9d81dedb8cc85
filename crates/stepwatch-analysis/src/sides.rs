//! Describes a series on each side of a shift: its level, noise and modes.

use std::ops::Range;

use stepwatch_model::{ChangeKind, Mode, SeriesSummary, Side};
use stepwatch_stats::robust::{clipped_mean, mean, median, quantile, spread};
use stepwatch_stats::{Cluster, Scale, Shift, ShiftKind, find_modes, tick};

use crate::detect::{Found, LEAST_SIZE};
use crate::timeline::Timeline;

/// The most points that a level is measured on. Further ones add more wander than precision.
pub(crate) const SIDE_POINTS: usize = 60;
/// The fewest points in which modes are looked for.
const MODE_POINTS: usize = 16;

/// One side of a shift, on the pair's common scale.
pub(crate) struct Sample {
    pub points: Range<usize>,
    /// With modes that moved together, all moved onto one of them.
    pub scaled: Vec<f32>,
    pub level: f32,
    pub noise: f32,
    /// The level in the series' unit.
    pub value: f64,
    modes: Vec<Cluster>,
}

pub(crate) struct Sides {
    pub kind: ChangeKind,
    pub before: Sample,
    pub after: Sample,
    pub scale: Scale,
    /// Whether the sides had modes that moved together, and were each reduced to one.
    pub folded: bool,
}

impl Sample {
    fn new(values: &[f64], points: Range<usize>, scale: Scale) -> Self {
        let scaled = scale.apply_all(&values[points.clone()]);
        let least_gap = LEAST_SIZE.max(1.5 * tick(&scaled).unwrap_or(0.0));
        let modes = if scaled.len() >= MODE_POINTS { find_modes(&scaled, least_gap) } else { Vec::new() };
        let level = median(scaled.iter().copied());
        let value = stepwatch_model::median(&values[points.clone()]);
        Self { points, noise: spread(&scaled, level), scaled, level, value, modes }
    }

    fn set_level(&mut self, level: f32, noise: f32, scale: Scale) {
        (self.level, self.noise, self.value) = (level, noise, scale.undo(level));
    }

    /// Moves every point onto the `kept`-th of `centers`, from the one that it is nearest to.
    fn fold(&mut self, centers: &[f32], kept: usize, scale: Scale) {
        for value in &mut self.scaled {
            let distance = |center: &f32| (center - *value).abs();
            let nearest = centers.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            *value += nearest.map_or(0.0, |nearest| centers[kept] - nearest);
        }
        let level = median(self.scaled.iter().copied());
        self.set_level(level, spread(&self.scaled, level), scale);
    }

    /// The distance between the outer deciles, as the standard deviation of a Gaussian. Unlike the
    /// median distance, it sees a mode or a tail that holds a minority of the points.
    fn width(&self) -> f32 {
        (quantile(self.scaled.iter().copied(), 0.9) - quantile(self.scaled.iter().copied(), 0.1)) / 2.563
    }

    /// A median jumps between modes as their shares pass a half; the mean moves with the shares.
    fn use_mean(&mut self, scale: Scale) {
        let width = self.width();
        let reach = self.modes.iter().map(|mode| (mode.center - self.level).abs() + 3.0 * mode.spread);
        self.set_level(
            clipped_mean(&self.scaled, self.level, reach.fold(3.0 * width, f32::max)),
            width,
            scale,
        );
    }

    /// The noise within a mode.
    pub fn grain(&self) -> f32 {
        let within = self.modes.iter().map(|mode| mode.share * mode.spread).sum::<f32>();
        if self.modes.len() > 1 { within } else { self.noise }
    }

    fn centers(&self) -> Vec<f32> {
        if self.modes.len() > 1 {
            self.modes.iter().map(|mode| mode.center).collect()
        } else {
            vec![self.level]
        }
    }

    pub fn describe(&self, scale: Scale) -> Side {
        let mode = |mode: &Cluster| Mode { center: scale.undo(mode.center), share: f64::from(mode.share) };
        let modes = if self.modes.len() > 1 { self.modes.iter().map(mode).collect() } else { Vec::new() };
        Side { value: self.value, points: self.points.clone(), noise: f64::from(self.noise), modes }
    }
}

impl Sides {
    /// The medians of two stretches, which must not be empty.
    pub fn plain(kind: ChangeKind, values: &[f64], [before, after]: [Range<usize>; 2]) -> Self {
        let scale = Scale::of(&[&values[before.clone()], &values[after.clone()]].concat());
        Self {
            kind,
            before: Sample::new(values, before, scale),
            after: Sample::new(values, after, scale),
            scale,
            folded: false,
        }
    }

    /// The sides of a shift that has the points in `around` to itself.
    pub fn of(shift: &Shift, values: &[f64], around: Range<usize>) -> Self {
        let within = |reach: usize| {
            [
                around.start.max(shift.at.saturating_sub(reach))..shift.at,
                shift.at..around.end.min(shift.at + reach),
            ]
        };
        match &shift.kind {
            ShiftKind::Ramp(ramp) => Self::plain(ChangeKind::Drift, values, ends_of(ramp, shift.at, around)),
            ShiftKind::Shape => Self::plain(ChangeKind::Noise, values, within(2 * SIDE_POINTS)).reshaped(),
            ShiftKind::Step => {
                let near = Self::plain(ChangeKind::Step, values, within(SIDE_POINTS)).stepped(shift);
                if near.kind == ChangeKind::Noise || shift.modes.is_some() || near.size() * shift.size > 0.0 {
                    return near;
                }
                // So faint a step shows only in all the points that it was found in.
                Self::plain(ChangeKind::Step, values, within(8 * SIDE_POINTS)).stepped(shift)
            }
        }
    }

    pub fn size(&self) -> f32 {
        self.after.level - self.before.level
    }

    fn with_means(mut self, kind: ChangeKind) -> Self {
        self.before.use_mean(self.scale);
        self.after.use_mean(self.scale);
        Self { kind, ..self }
    }

    fn reshaped(mut self) -> Self {
        let counts = [&self.before, &self.after].map(|side| side.centers().len());
        if counts != [1, 1] {
            return self.with_means(ChangeKind::Modes);
        }
        let widths = [self.before.width(), self.after.width()];
        if self.size().abs() > 3.0 * widths[0].max(widths[1]).max(LEAST_SIZE / 3.0) {
            // Two modes elsewhere in the series made a plain step look like a change of their shares.
            return Self { kind: ChangeKind::Step, ..self };
        }
        [self.before.noise, self.after.noise] = widths;
        self
    }

    /// A far wider spread separates two sides by rank, and moves a median by chance.
    fn is_only_noisier_on_one_side(&self) -> bool {
        let (before, after) = (&self.before, &self.after);
        let variance = |side: &Sample| side.noise.powi(2) / side.scaled.len() as f32;
        before.scaled.len().min(after.scaled.len()) >= MODE_POINTS
            && before.noise.max(after.noise) > 2.0 * before.noise.min(after.noise)
            && self.size().abs() < 4.0 * (variance(before) + variance(after)).sqrt()
    }

    /// Tells modes that all moved, which is a step, from modes of which one stayed.
    fn stepped(mut self, shift: &Shift) -> Self {
        let (before, after) = (self.before.centers(), self.after.centers());
        let fitted = shift.modes.map(|sides| sides.map(|modes| modes.map(|center| self.scale.apply(center))));
        // A long side that stays in one mode cannot say which of the two that is.
        let share_high = |side: &Sample, [low, high]: [f32; 2]| {
            mean(side.scaled.iter().map(|&value| f32::from(value > low.midpoint(high))))
        };
        let uses_both = |side: &Sample, modes: [f32; 2]| {
            let (share, count) = (share_high(side, modes), side.scaled.len() as f32);
            side.scaled.len() < 2 * MODE_POINTS || share.min(1.0 - share) * count > 2.5
        };
        // Nor is it a step if the commonest level stayed, and the fit only gave it the other name.
        let is_renamed = |[from, to]: [[f32; 2]; 2]| {
            let shares = share_high(&self.before, from) - share_high(&self.after, to);
            shares.abs() > 0.5 && self.size().abs() < shift.size.abs() / 3.0
        };
        let moves: Vec<f32> = before.iter().zip(&after).map(|(before, after)| after - before).collect();
        let in_step = before.len() == after.len()
            && moves
                .iter()
                .all(|moved| moved * moves[0] > 0.0 && (moved - moves[0]).abs() < 0.4 * moves[0].abs())
            && moves[0].abs() > 0.5 * shift.size.abs().min(4.0 * LEAST_SIZE)
            && self.before.modes.iter().all(|mode| mode.spread < moves[0].abs());
        let together = match fitted {
            Some([from, to])
                if uses_both(&self.before, from) && uses_both(&self.after, to) && !is_renamed([from, to]) =>
            {
                Some([from.to_vec(), to.to_vec()])
            }
            _ if before.len() > 1 && in_step => Some([before.clone(), after.clone()]),
            _ => None,
        };
        if let Some([from, to]) = together {
            let distance = |mode: &usize| (from[*mode] - self.before.level).abs();
            let commonest = (0..from.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            self.before.fold(&from, commonest, self.scale);
            self.after.fold(&to, commonest, self.scale);
            return Self { folded: true, ..self };
        }
        if self.is_only_noisier_on_one_side() {
            return Self { kind: ChangeKind::Noise, ..self }.reshaped();
        }
        let tolerance = 0.25 * self.size().abs().max(shift.size.abs());
        let one_stayed = before.iter().any(|from| after.iter().any(|to| (to - from).abs() < tolerance));
        let has_modes = before.len().max(after.len()) > 1;
        if has_modes && one_stayed { self.with_means(ChangeKind::Modes) } else { self }
    }
}

/// The stretches at the foot and at the top of a ramp, which reach into it only if they must.
fn ends_of(ramp: &Range<usize>, middle: usize, around: Range<usize>) -> [Range<usize>; 2] {
    const LEAST: usize = 6;
    let least = LEAST.max(ramp.len() / 16);
    let start = around.start.max(ramp.start.saturating_sub(SIDE_POINTS / 2));
    let end = around.end.min(ramp.end + SIDE_POINTS / 2);
    [
        start..ramp.start.max(start + least).min(middle),
        ramp.end.min(end.saturating_sub(least)).max(middle)..end,
    ]
}

/// The noise and modes of the points since the last shift.
pub(crate) fn summarise(timeline: &Timeline, values: &[f64], last: Option<&Found>) -> SeriesSummary {
    let start = last.map_or(0, |found| found.shift.at).max(values.len().saturating_sub(SIDE_POINTS));
    let scale = Scale::of(&values[start..]);
    let Side { noise, modes, .. } = Sample::new(values, start..values.len(), scale).describe(scale);
    SeriesSummary {
        points: timeline.len(),
        last_commit: timeline.commits.last().copied(),
        noise,
        modes,
        adjusted: None,
    }
}
