//! Tells a gradual move from a step.

use std::ops::Range;

use super::{LONGEST_RAMP, Profile, Shift, ShiftKind, WINDOW};
use crate::robust::{running_median, spread_of_moves};
use crate::{Scale, tune};

/// A move over fewer points than this is a step whose position is in doubt.
const LEAST_WIDTH: usize = 8;
/// How many starts, and how many ends, are tried on each side.
const TRIES: usize = 12;

/// The points over which `values` move, if a straight ramp between two flats fits them better than
/// a step at `cut` does. The noise is taken to be at least `least_noise`, which must be positive.
pub(super) fn find_ramp(values: &[f32], cut: usize, least_noise: f32) -> Option<Range<usize>> {
    let count = values.len();
    let noise = spread_of_moves(values, 1).max(least_noise);
    let (mut sums, mut moments) = (vec![0.0], vec![0.0]);
    for (at, (value, smooth)) in values.iter().zip(running_median(values)).enumerate() {
        // Least squares needs the spikes pulled in.
        let value = f64::from(value.clamp(smooth - 2.0 * noise, smooth + 2.0 * noise) - values[cut]);
        sums.push(sums[at] + value);
        moments.push(moments[at] + value * at as f64);
    }
    // The sum of squares that a shape explains: 0 before `start`, 1 from `end`, straight between.
    let explained = |start: usize, end: usize| {
        let (width, after) = ((end - start) as f64, (count - end) as f64);
        let shape_sum = width / 2.0 + after;
        let shape_power = width * (2.0 * width + 1.0) / (6.0 * (width + 1.0)) + after;
        let on_ramp = moments[end] - moments[start] - (start as f64 - 1.0) * (sums[end] - sums[start]);
        let product = on_ramp / (width + 1.0) + sums[count] - sums[end];
        (product - shape_sum * sums[count] / count as f64).powi(2)
            / (shape_power - shape_sum.powi(2) / count as f64)
    };
    let starts = (0..=TRIES).map(|tried| cut - cut * tried * tried / (TRIES * TRIES));
    let ends = || (0..=TRIES).map(|tried| cut + (count - cut) * tried * tried / (TRIES * TRIES));
    let (ramp, best) = starts
        .flat_map(|start| ends().map(move |end| start..end))
        .map(|ramp| (ramp.clone(), explained(ramp.start, ramp.end)))
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    let gain = (best - explained(cut, cut)) / (2.0 * f64::from(noise).powi(2));
    (ramp.len() >= LEAST_WIDTH && gain > f64::from(tune(17, 2.5))).then_some(ramp)
}

/// Joins the pieces of each gradual move, which a fit of flat levels cuts into a staircase.
pub(super) fn join_ramps(shifts: Vec<Shift>, values: &[f64], least_size: f32) -> Vec<Shift> {
    let is_ramp = |shift: &Shift| matches!(shift.kind, ShiftKind::Ramp(_));
    let is_vague = |shift: &Shift| shift.kind == ShiftKind::Step && shift.profile.within(3.0).count() > 2;
    let continues = |a: &Shift, b: &Shift| {
        let reach = LEAST_WIDTH + (b.at - a.at) / 2;
        (a.size > 0.0) == (b.size > 0.0)
            && a.at / LONGEST_RAMP == b.at / LONGEST_RAMP
            && match (is_ramp(a), is_ramp(b)) {
                (true, true) => b.span().start <= a.span().end + reach,
                (true, false) | (false, true) => {
                    (is_vague(a) || is_vague(b)) && b.span().start <= a.span().end + reach
                }
                (false, false) => is_vague(a) && is_vague(b),
            }
    };
    let mut joined: Vec<Shift> = Vec::new();
    let mut taken = 0;
    for pieces in shifts.chunk_by(continues) {
        taken += pieces.len();
        let (first, last) = (&pieces[0], &pieces[pieces.len() - 1]);
        let start = joined.last().map_or(0, |before| before.at).max(first.at.saturating_sub(WINDOW / 2));
        let end = shifts.get(taken).map_or(values.len(), |next| next.at).min(last.at + WINDOW / 2);
        let ramp = (pieces.len() > 1).then(|| {
            let scaled = Scale::of(&values[start..end]).apply_all(&values[start..end]);
            find_ramp(&scaled, first.at.midpoint(last.at) - start, least_size.max(1e-5) / 4.0)
        });
        let Some(ramp) = ramp.flatten() else {
            joined.extend_from_slice(pieces);
            continue;
        };
        let at = start + ramp.start.midpoint(ramp.end);
        joined.push(Shift {
            at,
            kind: ShiftKind::Ramp(start + ramp.start..start + ramp.end),
            size: pieces.iter().map(|piece| piece.size).sum(),
            evidence: pieces.iter().map(|piece| piece.evidence).sum(),
            modes: None,
            profile: Profile::certain(at),
        });
    }
    joined
}
