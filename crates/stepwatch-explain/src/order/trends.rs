//! Steps and drift, told from modes that come and go.

use std::ops::Range;

use stepwatch_model::median;
use stepwatch_stats::robust::inflation;
use stepwatch_stats::{Sensitivity, Shift, ShiftKind, find_shifts};

use super::{Trend, TrendKind};
use crate::sorted::{correlation, ranks, sorted};

/// Lasting moves of half a percent are worth a word, and brief ones of 2%.
const SENSITIVITY: Sensitivity = Sensitivity { least_size: 0.005, least_brief_size: 0.02 };
/// The standard errors by which ranks must follow the order to be a drift: once in 2,000 by chance.
const DRIFT_SURENESS: f64 = 3.5;
/// Below this correlation a drift is lost in the noise, however sure it is.
const LEAST_DRIFT: f64 = 0.3;

/// `labels` are the modes that the values would have if their order meant nothing.
pub(super) fn find(values: &[f64], labels: &[usize]) -> Vec<Trend> {
    let mut trends = shifts(values, labels);
    if trends.is_empty() {
        trends.extend(one_switch(values, labels).or_else(|| drift(values, labels)));
    }
    trends
}

/// The steps and ramps that detection finds, but for moves between modes that keep returning.
fn shifts(values: &[f64], labels: &[usize]) -> Vec<Trend> {
    let mut shifts = find_shifts(values, SENSITIVITY).shifts;
    shifts.retain(|shift| shift.kind != ShiftKind::Shape);
    let has_returning_modes = returns(labels) >= 2;
    let trend = |(at, shift): (usize, &Shift)| {
        let span = shift.span();
        let start = at.checked_sub(1).map_or(0, |before| shifts[before].span().end).min(span.start);
        let end = shifts.get(at + 1).map_or(values.len(), |after| after.span().start).max(span.end);
        let sides = [start..span.start, span.end..end];
        if !span.is_empty() {
            return Some(Trend { kind: TrendKind::Drift, levels: line(&values[span.clone()]), span });
        }
        if sides.iter().any(Range::is_empty) {
            return None;
        }
        if let Some(modes) = shift.modes {
            return Some(Trend { kind: TrendKind::Step, span, levels: modes.map(|side| side[0]) });
        }
        let [before, after] = sides.clone().map(|side| commonest(&labels[side]));
        let of_mode =
            |side: Range<usize>, mode| side.filter(move |&at| labels[at] == mode).map(|at| values[at]);
        let levels = [of_mode(sides[0].clone(), before), of_mode(sides[1].clone(), after)];
        let levels = levels.map(|side| median(&side.collect::<Vec<_>>()));
        (before == after || !has_returning_modes).then_some(Trend { kind: TrendKind::Step, span, levels })
    };
    shifts.iter().enumerate().filter_map(trend).collect()
}

fn commonest(labels: &[usize]) -> usize {
    let modes = 0..=labels.iter().copied().max().unwrap_or(0);
    modes.max_by_key(|mode| labels.iter().filter(|&label| label == mode).count()).unwrap_or(0)
}

/// How often the runs come back to a mode that they had left. One stray run in many does not count.
pub(super) fn returns(labels: &[usize]) -> usize {
    let count = |least: usize| {
        let stays = labels.chunk_by(|a, b| a == b).filter(|stay| stay.len() >= least);
        let mut visits: Vec<usize> = stays.map(|stay| stay[0]).collect();
        visits.dedup();
        (0..visits.len()).filter(|&at| visits[..at].contains(&visits[at])).count()
    };
    let strays = labels.chunk_by(|a, b| a == b).filter(|stay| stay.len() == 1).count();
    count(if strays * 10 >= labels.len() { 1 } else { 2 })
}

/// A step, where there are too few runs for detection but each mode came in one stay.
fn one_switch(values: &[f64], labels: &[usize]) -> Option<Trend> {
    let at = labels.iter().position(|&label| label != labels[0])?;
    let is_one_stay = labels[at..].iter().all(|&label| label == labels[at]);
    let levels = [median(&values[..at]), median(&values[at..])];
    is_one_stay.then_some(Trend { kind: TrendKind::Step, span: at..at, levels })
}

/// A drift over all the runs, by Spearman's correlation within the commonest mode.
fn drift(values: &[f64], labels: &[usize]) -> Option<Trend> {
    let mode = commonest(labels);
    let usual: Vec<f64> = values.iter().zip(labels).filter(|it| *it.1 == mode).map(|it| *it.0).collect();
    let order: Vec<f64> = (0..usual.len()).map(|at| at as f64).collect();
    let ranks = ranks(&usual);
    let slope = correlation(&ranks, &order);
    // Noise that wanders looks like drift more often.
    let rest: Vec<f64> = ranks.iter().zip(order).map(|(rank, at)| rank - slope * at).collect();
    let wander = f64::from(inflation(correlation(&rest, &rest[1..]) as f32));
    (slope.abs() >= LEAST_DRIFT && slope.abs() * ((usual.len() - 1) as f64 / wander).sqrt() >= DRIFT_SURENESS)
        .then(|| Trend { kind: TrendKind::Drift, span: 0..values.len(), levels: line(&usual) })
}

/// The ends of a line that spikes do not move: each value is paired with the one half the runs later.
fn line(values: &[f64]) -> [f64; 2] {
    let half = values.len() / 2;
    if half == 0 {
        return [values[0]; 2];
    }
    let slope = median(&sorted(values.iter().zip(&values[half..]).map(|(a, b)| (b - a) / half as f64)));
    let start = median(&sorted(values.iter().enumerate().map(|(at, value)| value - slope * at as f64)));
    let (low, high) =
        values.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    [start, start + slope * (values.len() - 1) as f64].map(|end| end.max(low).min(high))
}
