//! What the order of the runs explains: a warm-up, steps and drift. Taking them out leaves the modes.

mod trends;
mod wander;
mod warm_up;

use std::ops::Range;

use stepwatch_model::{Better, median};

pub(crate) use self::wander::wander;
use crate::modes::{self, LEAST_RUNS};
use crate::ticks::{self, Smoothed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TrendKind {
    WarmUp,
    Step,
    Drift,
}

impl TrendKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::WarmUp => "warm_up",
            Self::Step => "step",
            Self::Drift => "drift",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Trend {
    pub kind: TrendKind,
    /// The observations over which the level moves. For a step it is empty, and starts at the new level.
    pub span: Range<usize>,
    /// The level before and after.
    pub levels: [f64; 2],
}

/// Values with their trends taken out, and the modes of what is left.
pub(crate) struct Settled {
    pub trends: Vec<Trend>,
    /// How many of the first values are warm-up. The fields below leave them out.
    pub warm_up: usize,
    /// Moved to the latest level.
    pub values: Vec<f64>,
    pub labels: Vec<usize>,
    pub tick: Option<f64>,
}

/// `may_warm_up` is the better direction, where the values followed each other on one machine.
pub(crate) fn settle(
    values: &[f64],
    is_timed: bool,
    is_ordered: bool,
    may_warm_up: Option<Better>,
) -> Settled {
    let Smoothed { values: smooth, tick } = ticks::smooth(values, is_timed);
    let label = |smooth: &[f64]| modes::labels(smooth, &modes::cuts(smooth));
    if !is_ordered || values.len() < LEAST_RUNS {
        return Settled {
            trends: Vec::new(),
            warm_up: 0,
            values: values.to_vec(),
            labels: label(&smooth),
            tick,
        };
    }
    let axis = Axis { is_logarithmic: smooth.iter().chain(values).all(|&value| value > 0.0) };
    let warm_up = may_warm_up.map_or(0, |better| {
        let sign = if better == Better::Lower { 1.0 } else { -1.0 };
        warm_up::length(&smooth.iter().map(|&value| sign * axis.apply(value)).collect::<Vec<_>>())
    });
    let (cold, warm, smooth) = (&values[..warm_up], &values[warm_up..], &smooth[warm_up..]);
    let mut labels = label(smooth);
    let mut trends = trends::find(warm, &labels);
    let mut values = warm.to_vec();
    if !trends.is_empty() {
        let level = axis.level(warm, &trends);
        let dithered: Vec<f64> = level
            .iter()
            .zip(smooth.iter().zip(warm))
            .map(|(it, (smooth, raw))| it + (smooth - raw))
            .collect();
        let level_labels = label(&dithered);
        let moves: Vec<f64> =
            warm.iter().zip(&level).map(|(&raw, &it)| axis.apply(raw) - axis.apply(it)).collect();
        let rest: Vec<f64> = smooth.iter().zip(&moves).map(|(&it, moved)| axis.apply(it) - moved).collect();
        // Levels that were taken out imperfectly would come back as modes, each in one stretch.
        if trends::returns(&level_labels) >= 2 {
            (values, labels) = (level, level_labels);
        } else if wander::are_beyond_wander(&trends, &moves, &rest) {
            values = level;
            labels.fill(0);
        } else {
            trends.clear();
            if trends::returns(&labels) < 2 {
                labels.fill(0);
            }
        }
    }
    let first_level = trends.first().map_or_else(|| median(warm), |trend| trend.levels[0]);
    trends.iter_mut().for_each(|it| it.span = it.span.start + warm_up..it.span.end + warm_up);
    if let Some(better) = may_warm_up.filter(|_| warm_up == 0) {
        name_early_gain(&mut trends, values.len(), better);
    } else if warm_up > 0 {
        let levels = [median(&cold[..warm_up.div_ceil(3)]), first_level];
        let gain = |levels: [f64; 2]| levels[0] - levels[1];
        let is_its_tail = |it: &Trend| {
            it.span.start <= 3 * warm_up && (0.0..0.25).contains(&(gain(it.levels) / gain(levels)))
        };
        trends.retain(|trend| !is_its_tail(trend));
        trends.insert(0, Trend { kind: TrendKind::WarmUp, span: 0..warm_up, levels });
    }
    Settled { trends, warm_up, values, labels, tick }
}

/// A gain that is over within the first runs is a warm-up too mild to stand out run by run.
fn name_early_gain(trends: &mut [Trend], count: usize, better: Better) {
    if let Some(first) = trends.first_mut()
        && (first.levels[1] < first.levels[0]) == (better == Better::Lower)
        && first.span.start <= count / 5
        && first.span.end <= count * 2 / 5
    {
        (first.kind, first.span.start) = (TrendKind::WarmUp, 0);
    }
}

#[derive(Clone, Copy)]
struct Axis {
    is_logarithmic: bool,
}

impl Axis {
    fn apply(self, value: f64) -> f64 {
        if self.is_logarithmic { value.ln() } else { value }
    }

    /// Moves each value by the trends that come after it.
    fn level(self, values: &[f64], trends: &[Trend]) -> Vec<f64> {
        let moved = |value: f64, at: usize, trend: &Trend| {
            let (Range { start, end }, [before, after]) = (trend.span.clone(), trend.levels);
            let done = at.saturating_sub(start) as f64 / (end - start).saturating_sub(1).max(1) as f64;
            let level = before * (1.0 - done) + after * done;
            if self.is_logarithmic { value * (after / level) } else { value + (after - level) }
        };
        let level = |(at, &value): (usize, &f64)| {
            let later = trends.iter().filter(|trend| at < trend.span.end);
            Some(later.fold(value, |value, trend| moved(value, at, trend)))
                .filter(|it| it.is_finite())
                .unwrap_or(value)
        };
        values.iter().enumerate().map(level).collect()
    }
}
