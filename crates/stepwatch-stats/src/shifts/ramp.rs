//! Tells a gradual move from a step.

use std::ops::Range;

use super::{LONGEST_RAMP, Profile, Shift, ShiftKind, WINDOW};
use crate::Scale;
use crate::robust::{mean, median, running_median, spread_of_moves};

/// A move over fewer points than this is a step whose position is in doubt.
const LEAST_WIDTH: usize = 8;
/// What one more parameter must gain, in nats. A ramp has one more than a step, and one fewer than
/// two steps.
const PARAMETER_PRICE: f32 = 3.0;
/// How many starts, and how many ends, are tried.
const TRIES: usize = 12;

/// A straight line between two flats.
pub(super) struct Ramp {
    pub points: Range<usize>,
    levels: [f32; 2],
}

impl Ramp {
    /// The ramp through `cut`, if one fits `values` better than a step there does. The noise is
    /// taken to be at least `least_noise`, which must be positive.
    pub fn fit(values: &[f32], cut: usize, least_noise: f32) -> Option<Self> {
        let squares = LeastSquares::new(values, least_noise);
        if squares.jumps_at(values, cut) {
            return None;
        }
        let (ramp, explained) = squares.best_ramp(cut);
        let gain = squares.nats(explained - squares.explained_by_steps(&[cut]), &ramp, values);
        // A burst nearby can pull least squares into a ramp, but not absolute distances.
        let fits_closer = || {
            let from_flat = |side: &[f32]| {
                let level = median(side.iter().copied());
                side.iter().map(|value| (value - level).abs()).sum::<f32>()
            };
            let from_ramp: f32 =
                values.iter().enumerate().map(|(at, value)| (value - ramp.at(at)).abs()).sum();
            from_ramp < from_flat(&values[..cut]) + from_flat(&values[cut..])
        };
        (ramp.points.len() >= LEAST_WIDTH
            && gain > PARAMETER_PRICE
            && fits_closer()
            && !squares.hides_a_jump(values, &ramp))
        .then_some(ramp)
    }

    pub fn at(&self, point: usize) -> f32 {
        let climbed = (point + 1).saturating_sub(self.points.start) as f32 / (self.points.len() + 1) as f32;
        self.levels[0] + (self.levels[1] - self.levels[0]) * climbed.min(1.0)
    }
}

/// Running sums from which any ramp or steps are fitted in constant time.
struct LeastSquares {
    sums: Vec<f64>,
    /// The sums of each value times its position.
    moments: Vec<f64>,
    noise: f32,
}

impl LeastSquares {
    fn new(values: &[f32], least_noise: f32) -> Self {
        let noise = spread_of_moves(values, 1).max(least_noise);
        let (mut sums, mut moments) = (vec![0.0; values.len() + 1], vec![0.0; values.len() + 1]);
        for (at, (value, smooth)) in values.iter().zip(running_median(values)).enumerate() {
            // Least squares needs the spikes pulled in.
            let value = f64::from(value.clamp(smooth - 2.0 * noise, smooth + 2.0 * noise));
            (sums[at + 1], moments[at + 1]) = (sums[at] + value, moments[at] + value * at as f64);
        }
        Self { sums, moments, noise }
    }

    fn count(&self) -> usize {
        self.sums.len() - 1
    }

    /// A sum of squares as a log-likelihood. Where the points on the ramp scatter more than the rest,
    /// as in a burst, it is their scatter that counts.
    fn nats(&self, sum_of_squares: f64, ramp: &Ramp, values: &[f32]) -> f32 {
        let scatter = 1.25 * mean(ramp.points.clone().map(|point| (values[point] - ramp.at(point)).abs()));
        sum_of_squares as f32 / (2.0 * self.noise.max(scatter).powi(2))
    }

    /// Whether the values leap at `cut` by more than any slope around it explains.
    fn jumps_at(&self, values: &[f32], cut: usize) -> bool {
        const POINTS: usize = 3;
        let level = |start: usize| median(values[start..values.len().min(start + POINTS)].iter().copied());
        let [far_before, before] = [2, 1].map(|groups| level(cut.saturating_sub(groups * POINTS)));
        let [after, far_after] = [0, 1].map(|groups| level((cut + groups * POINTS).min(values.len() - 1)));
        let slopes = (before - far_before).abs() + (far_after - after).abs();
        (after - before).abs() > 5.0 * self.noise + slopes
    }

    /// Whether much of the ramp's rise happens at one point.
    fn hides_a_jump(&self, values: &[f32], ramp: &Ramp) -> bool {
        let rise = ramp.levels[1] - ramp.levels[0];
        let smooth = running_median(
            &values[ramp.points.start.saturating_sub(3)..values.len().min(ramp.points.end + 3)],
        );
        smooth
            .windows(2)
            .any(|pair| (pair[1] - pair[0]) * rise.signum() > (rise.abs() / 3.0).max(3.0 * self.noise))
    }

    fn explained_by_steps(&self, cuts: &[usize]) -> f64 {
        let bounds = [&[0], cuts, &[self.count()]].concat();
        let power =
            |start: usize, end: usize| (self.sums[end] - self.sums[start]).powi(2) / (end - start) as f64;
        bounds.windows(2).map(|pair| power(pair[0], pair[1])).sum::<f64>() - power(0, self.count())
    }

    /// The best ramp over `points`, and the sum of squares that it explains.
    fn ramp(&self, points: Range<usize>) -> (Ramp, f64) {
        let (sums, Range { start, end }) = (&self.sums, points.clone());
        let (count, total) = (self.count() as f64, sums[self.count()]);
        // The regressor is 0 before the ramp, 1 after it and straight between.
        let (width, after) = (points.len() as f64, count - end as f64);
        let shape_sum = width / 2.0 + after;
        let shape_power = width * (2.0 * width + 1.0) / (6.0 * (width + 1.0)) + after;
        let on_ramp =
            self.moments[end] - self.moments[start] - (start as f64 - 1.0) * (sums[end] - sums[start]);
        let covariance = on_ramp / (width + 1.0) + total - sums[end] - shape_sum * total / count;
        let rise = covariance / (shape_power - shape_sum.powi(2) / count);
        let foot = (total - rise * shape_sum) / count;
        (Ramp { points, levels: [foot as f32, (foot + rise) as f32] }, rise * covariance)
    }

    fn best_ramp(&self, through: usize) -> (Ramp, f64) {
        let part = |of: usize, tried: usize| of * tried * tried / (TRIES * TRIES);
        let starts = (0..=TRIES).map(|tried| through - part(through, tried));
        let ends = || (0..=TRIES).map(|tried| through + part(self.count() - through, tried));
        let better = |a: (Ramp, f64), b: (Ramp, f64)| if b.1 > a.1 { b } else { a };
        let coarse = starts.flat_map(|start| ends().map(move |end| self.ramp(start..end)));
        let mut best = coarse.fold(self.ramp(through..through), better);
        for by in (0..=best.0.points.len().max(4).ilog2() - 2).rev().map(|power| 1 << power) {
            let Range { start, end } = best.0.points;
            let starts = [start.saturating_sub(by), start, through.min(start + by)];
            let ends = [through.max(end.saturating_sub(by)), end, self.count().min(end + by)];
            best = starts.iter().flat_map(|&start| ends.map(|end| self.ramp(start..end))).fold(best, better);
        }
        best
    }
}

/// Joins the pieces of each gradual move, which a fit of flat levels cuts into a staircase.
pub(super) fn join_ramps(shifts: Vec<Shift>, values: &[f64], least_noise: f32) -> Vec<Shift> {
    // The values that the shifts in `pieces` have to themselves, from the given point on.
    let around = |pieces: Range<usize>| {
        let start = pieces.start.checked_sub(1).map_or(0, |before| shifts[before].at);
        let end = shifts.get(pieces.end).map_or(values.len(), |after| after.at);
        let start = start.max(shifts[pieces.start].at.saturating_sub(WINDOW));
        let near = &values[start..end.min(shifts[pieces.end - 1].at + WINDOW)];
        (start, Scale::of(near).apply_all(near))
    };
    let continues = |&first: &usize, &second: &usize| {
        let (a, b) = (&shifts[first], &shifts[second]);
        let may_be_gradual = |shift: &Shift| match shift.kind {
            ShiftKind::Step => shift.modes.is_none(),
            ShiftKind::Ramp(_) => true,
            ShiftKind::Shape => false,
        };
        let alike = (a.size > 0.0) == (b.size > 0.0) && a.at / LONGEST_RAMP == b.at / LONGEST_RAMP;
        if !(alike && may_be_gradual(a) && may_be_gradual(b)) {
            return false;
        }
        let (start, scaled) = around(first..second + 1);
        let squares = LeastSquares::new(&scaled, least_noise);
        let cuts = [a.at - start, b.at - start];
        if cuts.iter().any(|&cut| squares.jumps_at(&scaled, cut)) {
            return false;
        }
        // Pieces that touch are one move even where it bends, and no straight ramp fits it.
        let touch = a.span().len() + b.span().len() > 0 && b.span().start <= a.span().end + LEAST_WIDTH;
        let (ramp, explained) = squares.best_ramp(cuts[0].midpoint(cuts[1]));
        let gain = squares.nats(explained - squares.explained_by_steps(&cuts), &ramp, &scaled);
        (touch || gain > -PARAMETER_PRICE) && !squares.hides_a_jump(&scaled, &ramp)
    };
    let join = |pieces: &[usize]| {
        let pieces = pieces[0]..pieces[0] + pieces.len();
        let parts = &shifts[pieces.clone()];
        let [first, .., last] = parts else { return parts[0].clone() };
        let (start, scaled) = around(pieces);
        let (ramp, _) = LeastSquares::new(&scaled, least_noise).best_ramp(first.at.midpoint(last.at) - start);
        let points = first.at.min(start + ramp.points.start)..last.at.max(start + ramp.points.end);
        let at = points.start.midpoint(points.end);
        Shift {
            at,
            kind: ShiftKind::Ramp(points),
            size: parts.iter().map(|part| part.size).sum(),
            evidence: parts.iter().map(|part| part.evidence).sum(),
            modes: None,
            profile: Profile::certain(at),
        }
    };
    (0..shifts.len()).collect::<Vec<_>>().chunk_by(continues).map(join).collect()
}
