//! How many observations would decide a comparison, if its change and its noise stayed as they are.

use std::f64::consts::SQRT_2;

use stepwatch_model::comparison::{Evidence, Needed, Reason};
use stepwatch_stats::samples::Estimate;

use super::observed::Observed;
use super::precedent::ENOUGH_PROCESSES;
use super::verdict::matters;

/// Stands in for the noise where one sample a side shows none.
const ASSUMED_SPREAD: f64 = 0.02;
/// A guess at the noise deserves no smaller advice.
const LEAST_GUESSED: usize = 5;
/// A change that needs more lies too near the threshold for measuring to settle it.
const MOST: usize = 1000;

pub(super) fn to_decide(row: &Observed, reason: Reason, level: f64) -> Option<Needed> {
    let have = row.counts[0].min(row.counts[1]);
    let in_kind = |count: usize| match row.error_within_process {
        Some(_) => Needed::Processes(count),
        None => Needed::Samples(count),
    };
    let decides = |value: f64, spread: f64, allowed_error: f64, count: usize| {
        let error = spread * (2.0 / count as f64).sqrt();
        let estimate = Estimate { value, error, freedom: (2 * count - 2) as f64 };
        let estimate = estimate.with_added_error(allowed_error);
        if matters(row, row.axis.change(value)) {
            estimate.p_value() <= level
        } else {
            !estimate.interval().into_iter().any(|end| matters(row, row.axis.change(end)))
        }
    };
    if let Some(precedent) = &row.precedent {
        let shift = row.difference.as_ref().map_or(row.axis.shift_to(row.medians[1]), |it| it.shift.value);
        let by_past =
            precedent.usual.as_ref().filter(|_| matters(row, row.axis.change(shift))).and_then(|usual| {
                let each = row.pair.sides[1].processes.len().div_ceil(row.counts[1]);
                let p_value = usual.p_value_of_repeats(shift);
                let points = first(row.counts[1] + 1, ENOUGH_PROCESSES, |count| p_value(count) <= level)?;
                Some(points * each)
            });
        let spread = precedent.usual.as_ref().map_or(ASSUMED_SPREAD, |usual| usual.spread());
        let shift = if precedent.is_across_machines { 0.0 } else { shift };
        let on_their_own = || first(ENOUGH_PROCESSES, MOST, |count| decides(shift, spread, 0.0, count));
        return by_past.or_else(on_their_own).map(Needed::Processes);
    }
    let Some(difference) = &row.difference else {
        let shift = row.axis.shift_to(row.medians[1]);
        return first(LEAST_GUESSED, MOST, |count| decides(shift, ASSUMED_SPREAD, 0.0, count)).map(in_kind);
    };
    if let Some(mix) = difference.mix.as_ref().filter(|_| reason == Reason::MixWithinChance) {
        let times = first(2, (MOST / have).max(2), |times| mix.p_value_with(times) <= level)?;
        return Some(in_kind(times * have));
    }

    let Estimate { value, error, .. } = difference.shift;
    let spread = (error.powi(2) - row.allowed_error.powi(2)).max(0.0).sqrt() / row.error_per_spread();
    // Where the t-test is not what falls short, a token sample more would not help.
    let least = have + have.div_ceil(2);
    let more = first(least, MOST.max(least), |count| decides(value, spread, row.allowed_error, count));
    // A summary does not say how many samples it stands for.
    let more = more.filter(|_| !row.is_summarised);
    if more.is_some() || row.evidence != Evidence::Samples {
        return more.map(in_kind);
    }
    // No number of samples shrinks the allowance, but more processes do.
    first(3, MOST, |count| decides(value, error / SQRT_2, 0.0, count)).map(Needed::Processes)
}

/// The first count that is enough, in steps of about a fifth.
fn first(least: usize, most: usize, is_enough: impl Fn(usize) -> bool) -> Option<usize> {
    let counts = std::iter::successors(Some(least), |count| Some(count + count.div_ceil(5)));
    counts.take_while(|&count| count <= most).find(|&count| is_enough(count))
}
