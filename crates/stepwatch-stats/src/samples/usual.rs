//! What the earlier values of an unchanged series make usual, and how far new ones depart from it.

use std::f64::consts::E;
use std::sync::OnceLock;

use statrs::function::beta::checked_beta_reg;

use super::tails::Tails;
use super::{Estimate, Mix, SharedMode};
use crate::Moments;
use crate::modes::modes_of_sorted;
use crate::robust::{self, MAD_TO_SPREAD};

/// Values that never vary still get this much noise, so that distances stay finite.
const LEAST_SPREAD: f64 = 1e-4;
/// Closer modes are left as noise.
const LEAST_GAP: f64 = 0.02;
/// Residuals count toward the spread up to this many median deviations.
const REACH: f64 = 3.5;
/// A residual beyond this many spreads is a spike.
const SPIKE: f64 = 5.0;
/// A value between two modes is the nearer one moved, if the other is this many times as far.
const CLEARLY_NEARER: f64 = 2.0;
/// The latest values are looked at in stretches of these lengths...
const LATEST: [usize; 3] = [1, 3, 7];
/// ...and have left their level if this many standard errors off it.
const OFF_LEVEL: f64 = 2.5;
/// However few the values, a spike is not the rule.
const MOST_UNSEEN: f64 = 0.25;

#[derive(Debug, Clone)]
pub struct Usual {
    /// Ascending; never empty.
    centers: Vec<f64>,
    /// Oldest first.
    values: Vec<f64>,
    sorted: Vec<f64>,
    /// From the nearest center.
    residuals: Vec<f64>,
    spread: f64,
    least_spread: f64,
    /// How many independent values would tell as much.
    worth: f64,
    /// They take longer to fit than all the rest.
    tails: OnceLock<Tails>,
}

impl Usual {
    /// `values` are oldest first, and at least four.
    pub fn of(values: Vec<f64>) -> Self {
        let sorted = robust::sorted(&values);
        Self::with_sorted(values, sorted)
    }

    fn with_sorted(values: Vec<f64>, sorted: Vec<f64>) -> Self {
        let tick = super::fit::tick(&sorted);
        // Modes are found in single precision.
        let narrowed: Vec<f32> = sorted.iter().map(|value| value.clamp(-1e12, 1e12) as f32).collect();
        let modes = modes_of_sorted(&narrowed, LEAST_GAP as f32);
        let centers: Vec<f64> = modes.iter().map(|mode| f64::from(mode.center)).collect();
        let residuals: Vec<f64> =
            values.iter().map(|&value| value - centers[nearest(&centers, value)]).collect();

        let least_spread = (tick / 12.0_f64.sqrt()).max(LEAST_SPREAD);
        let deviation = MAD_TO_SPREAD * robust::median(residuals.iter().map(|it| it.abs().min(1e12) as f32));
        let reach = REACH * f64::from(deviation).max(least_spread);
        let clipped: Vec<f32> = residuals.iter().map(|it| it.clamp(-reach, reach) as f32).collect();
        let count = values.len() as f64;
        let squares: f64 = clipped.iter().map(|&it| f64::from(it).powi(2)).sum();
        let spread = (squares / (count - centers.len() as f64)).sqrt().max(least_spread);
        let worth = (count / f64::from(robust::inflation(robust::lag_correlation(&clipped)))).max(3.0);
        Self { centers, values, sorted, residuals, spread, least_spread, worth, tails: OnceLock::new() }
    }

    fn tails(&self) -> &Tails {
        self.tails.get_or_init(|| Tails::fit(&self.residuals, self.spread, self.least_spread, self.worth))
    }

    fn without(&self, at: usize) -> Self {
        let (mut values, mut sorted) = (self.values.clone(), self.sorted.clone());
        let value = values.remove(at);
        sorted.remove(sorted.partition_point(|it| it.total_cmp(&value).is_lt()));
        Self::with_sorted(values, sorted)
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// The standard deviation within a mode, spikes aside.
    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// How far each of `new` lies from the mode that it came from, and whether its direction is clear. A
    /// value between two modes is the nearer one moved, unless others lie beyond all the modes.
    pub fn departures(&self, new: &[f64]) -> Vec<(f64, bool)> {
        let noise = OFF_LEVEL * self.spread;
        let is_beyond = |sign: f64| {
            new.iter().any(|value| self.centers.iter().all(|center| (value - center) * sign > 2.0 * noise))
        };
        let direction = f64::from(i8::from(is_beyond(1.0)) - i8::from(is_beyond(-1.0)));
        let departure = |&value: &f64| {
            let near = value - self.centers[nearest(&self.centers, value)];
            let opposed = self.centers.iter().map(|center| value - center).filter(|other| other * near < 0.0);
            match opposed.min_by(|a, b| a.abs().total_cmp(&b.abs())) {
                Some(far) if near * direction < -noise => (far, true),
                Some(far) => (near, near * direction > 0.0 || far.abs() >= CLEARLY_NEARER * near.abs()),
                None => (near, true),
            }
        };
        new.iter().map(departure).collect()
    }

    /// The median of `residuals`, with the error of one value: runs made together may share their luck.
    pub fn shift(&self, residuals: &[f64]) -> Estimate {
        let mut sorted = residuals.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let value = sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]);
        Estimate { value, error: self.spread * (1.0 + self.worth.recip()).sqrt(), freedom: self.worth - 1.0 }
    }

    /// How far the latest values had already gone toward `sign`, if beyond their noise. No search for
    /// shifts can tell so few from spikes.
    pub fn head_start(&self, sign: f64) -> f64 {
        let origin = if sign > 0.0 { self.centers[0] } else { self.centers[self.centers.len() - 1] };
        let of_latest = |count: usize| {
            let from = self.count().checked_sub(count)?;
            let level = self.shift(&self.residuals[from..]).value;
            let is_off = level.abs() > OFF_LEVEL * self.spread * (1.5 / count as f64).min(1.0).sqrt();
            // A value that is in no mode may have come from any.
            let furthest = self.shift(&self.values[from..]).value - origin;
            is_off.then_some(if count == 1 { furthest * sign } else { level * sign })
        };
        LATEST.into_iter().filter_map(of_latest).fold(0.0, f64::max)
    }

    /// The chance that one value strays as far as `residual`, on that side, as the values show it.
    pub fn chance_of(&self, residual: f64) -> f64 {
        self.tails().chance_beyond(residual).max(self.chance_of_spike(residual))
    }

    /// Whether [`Self::chance_of`] exceeds `chance` at that distance, on either side.
    pub fn may_stray(&self, distance: f64, chance: f64) -> bool {
        [-distance, distance].into_iter().any(|residual| self.chance_of_spike(residual) > chance)
            || self.tails().may_pass(distance, chance)
    }

    fn chance_of_spike(&self, residual: f64) -> f64 {
        let spikes =
            self.residuals.iter().map(|it| it * residual.signum()).filter(|&it| it > SPIKE * self.spread);
        let (count, largest) =
            spikes.fold((0.0, 0.0_f64), |(count, largest), it| (count + 1.0, largest.max(it)));
        // The next spike may be larger than any so far, so they thin out slowly.
        count / (self.count() + 1) as f64 * (largest / residual.abs()).min(1.0).powi(2)
    }

    /// The most that the chance can be, for each of `spikes` new values, of being a spike of a kind that
    /// no earlier value was. At any rate q, `q^s (1 - q)^n` is at most `(s / e n)^s`.
    pub fn chance_of_unseen(&self, spikes: usize) -> f64 {
        (spikes as f64 / (E * self.count() as f64)).min(MOST_UNSEEN)
    }

    /// Two-sided, of new values with these residuals. For one value it leaves out
    /// [`Self::chance_of_unseen`], which other series can tell more about.
    pub fn p_value(&self, residuals: &[f64]) -> f64 {
        let shift = self.shift(residuals);
        let sign = shift.value.signum();
        let mut distances: Vec<f64> = residuals.iter().map(|it| (it * sign).max(0.0)).collect();
        distances.sort_unstable_by(|a, b| b.total_cmp(a));
        let chance_of_least = |many: usize| self.chance_of(distances[many - 1] * sign);
        self.chance_of_agreeing(distances.len(), chance_of_least).max(shift.p_value())
    }

    /// [`Self::p_value`] for any count of new values that all have this residual.
    pub fn p_value_of_repeats(&self, residual: f64) -> impl Fn(usize) -> f64 {
        let (each, of_shift) = (self.chance_of(residual), self.shift(&[residual]).p_value());
        move |count| self.chance_of_agreeing(count, |_| each).max(of_shift)
    }

    /// The chance that all of `count` values stray so far, or a majority. `chance_of_least` is that of
    /// one value straying as far as the least of so many.
    fn chance_of_agreeing(&self, count: usize, chance_of_least: impl Fn(usize) -> f64) -> f64 {
        let agreeing = |many: usize| {
            let unseen = if count > 1 { self.chance_of_unseen(many) } else { 0.0 };
            let each = chance_of_least(many).max(unseen).min(1.0);
            checked_beta_reg(many as f64, (count - many + 1) as f64, each).unwrap_or(1.0)
        };
        let majority = (3 * count).div_ceil(4).min(count - usize::from(count > 2));
        let strays =
            if majority == count { agreeing(count) } else { 2.0 * agreeing(count).min(agreeing(majority)) };
        (2.0 * strays).min(1.0)
    }

    /// The lowest and the highest residual where they reach `least`, each with the p-value that the
    /// other values would have given it, if that is at most `most_p_value`.
    pub fn surprises(&self, least: f64, most_p_value: f64) -> Vec<(f64, f64)> {
        let extreme = |sign: f64| {
            let far = self.residuals.iter().enumerate().filter(|&(_, it)| it * sign >= least);
            let (at, &residual) = far.max_by(|a, b| (a.1 * sign).total_cmp(&(b.1 * sign)))?;
            let others = self.without(at);
            // The p-value is no less than either, and they need no tails.
            if others.chance_of_spike(residual) > most_p_value
                || others.shift(&[residual]).p_value() > most_p_value
            {
                return None;
            }
            Some((residual, others.p_value(&[residual]))).filter(|&(_, p_value)| p_value <= most_p_value)
        };
        [-1.0, 1.0].into_iter().filter_map(extreme).collect()
    }

    /// How the earlier values and the `new` ones fall into the modes, where there are several.
    pub fn mix(&self, new: &[f64]) -> Option<Mix> {
        let mode = |(at, &center): (usize, &f64)| {
            let is_member = |value: &f64| nearest(&self.centers, *value) == at;
            let newcomers = Moments::of(new.iter().copied().filter(is_member));
            SharedMode {
                centers: [Some(center), (newcomers.count > 0).then_some(newcomers.mean)],
                counts: [self.sorted.iter().copied().filter(is_member).count(), newcomers.count],
            }
        };
        (self.centers.len() > 1).then(|| {
            let [before, after] = [&self.values[..], new].map(|side| Moments::of(side.iter().copied()));
            let whole = Estimate {
                value: after.mean - before.mean,
                error: before.variance.sqrt(),
                freedom: self.worth - 1.0,
            };
            Mix { modes: self.centers.iter().enumerate().map(mode).collect(), whole }
        })
    }
}

fn nearest(centers: &[f64], value: f64) -> usize {
    centers.windows(2).filter(|pair| value > pair[0].midpoint(pair[1])).count()
}
