//! Brendan Gregg's mvalue ("Frequency Trails: Modes and Modality"), on the histogram that BenchmarkDotNet
//! uses for it. It is shown for those who know it, and decides nothing.

use crate::sorted::{moments, quantile, sorted};

/// Above this BenchmarkDotNet warns of several modes, and above the second it calls a sample bimodal.
pub const MVALUE_LIMITS: [f64; 2] = [2.8, 3.2];
/// The edges of bins are multiples of this.
const GRAIN: f64 = 1e-4;
/// A bin is at least this share of its values wide.
const LEAST_RELATIVE_WIDTH: f64 = 0.02;
/// A remainder under this share of a bin gets no bin of its own.
const SLIVER: f64 = 0.1;

/// 2 for one peak, 4 for two of equal height. `None` where the histogram cannot be built.
pub fn mvalue(values: &[f64]) -> Option<f64> {
    let mut values = sorted(values.iter().copied());
    values.first()?;
    let [low, high] = [0.25, 0.75].map(|fraction| quantile(&values, fraction));
    values.retain(|value| (low - 1.5 * (high - low)..=high + 1.5 * (high - low)).contains(value));
    let range = values.last()? - values[0];
    // Three quarters of Scott's rule.
    let width = 0.75 * 3.5 * moments(&values).1 / (values.len() as f64).cbrt();
    let mut width = Some(if width < 1e-9 { 1.0 } else { width }).filter(|it| it.is_finite())?;
    let mut highest = 0.0_f64;
    loop {
        let counts = [&[0], &counts(&values, round_up(width.max(GRAIN)))?[..], &[0]].concat();
        let travel: usize = counts.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
        highest = highest.max(travel as f64 / counts.into_iter().max()?.max(1) as f64);
        if width > range {
            return Some(highest);
        }
        width *= 2.0;
    }
}

fn round_up(value: f64) -> f64 {
    (value / GRAIN).ceil() * GRAIN
}

fn round_down(value: f64) -> f64 {
    (value / GRAIN).floor() * GRAIN
}

/// Bins are centred on the densest values first, and the room between them is divided in the same way.
fn edges(sorted: &[f64], width: f64) -> Option<Vec<f64>> {
    let mut edges = vec![round_down(sorted[0] - width / 2.0), round_up(sorted.last()? + width / 2.0)];
    let is_wide = |bin: &[f64]| {
        bin[1] - bin[0] > (width * (1.0 + 2.0 * SLIVER)).max(bin[0].midpoint(bin[1]) * LEAST_RELATIVE_WIDTH)
    };
    let mut settled = 0;
    while let Some(bin) = edges.windows(2).skip(settled).position(is_wide).map(|at| settled + at) {
        let (lower, upper) = (edges[bin], edges[bin + 1]);
        let inside = &sorted[sorted.partition_point(|&it| it <= lower - 1e-9)..];
        let inside = &inside[..inside.partition_point(|&it| it < upper - 1e-9)];
        let (edge, settles) =
            densest(inside, width).map_or((Some(round_down(lower + width)), true), |center| {
                let half = width.max(center * LEAST_RELATIVE_WIDTH) / 2.0;
                let (left, right) = (round_down(center - half), round_down((center + half).min(upper)));
                let (least, most) = (lower + width * SLIVER, upper - width * SLIVER);
                if left > least {
                    (Some(left), false)
                } else {
                    ((least < right && right < most).then_some(right), true)
                }
            });
        edges.splice(bin + 1..bin + 1, edge);
        settled += usize::from(settles);
        if edges.len() > 10 * sorted.len() {
            return None;
        }
    }
    Some(edges)
}

/// The middle of the stretch under `width` that holds the most values; of several, the shortest.
fn densest(sorted: &[f64], width: f64) -> Option<f64> {
    let from = |start: usize| {
        let rest = &sorted[start..];
        &rest[..rest.partition_point(|value| value - rest[0] < width)]
    };
    let length = |stretch: &[f64]| stretch[stretch.len() - 1] - stretch[0];
    let best = (0..sorted.len())
        .map(from)
        .min_by(|a, b| b.len().cmp(&a.len()).then(length(a).total_cmp(&length(b))))?;
    Some(best[0] + length(best) / 2.0)
}

struct Bin {
    width: f64,
    /// Places among the sorted values.
    start: usize,
    end: usize,
}

fn counts(sorted: &[f64], width: f64) -> Option<Vec<usize>> {
    if sorted.last()? - sorted[0] < width {
        return Some(vec![sorted.len()]);
    }
    let place = |edge: f64| sorted.partition_point(|&value| value < edge);
    let bin =
        |edges: &[f64]| Bin { width: edges[1] - edges[0], start: place(edges[0]), end: place(edges[1]) };
    let edges = edges(sorted, width)?;
    let mut bins: Vec<Bin> =
        edges.windows(2).map(bin).filter(|it| it.end > 0 && it.start < sorted.len()).collect();

    // A narrow bin joins the narrower of its neighbours.
    let (mut at, mut largest) = (0, 0.0_f64);
    while let Some(bin) = bins.get(at) {
        largest = if bin.end > bin.start { largest.max(sorted[bin.end - 1]) } else { largest };
        if bin.width >= (width / 3.0).max(largest * LEAST_RELATIVE_WIDTH) {
            at += 1;
            continue;
        }
        let width_of = |at: usize| bins.get(at).map_or(f64::MAX, |it| it.width);
        let first = if width_of(at.wrapping_sub(1)) < width_of(at + 1) { at - 1 } else { at };
        if first + 1 == bins.len() {
            break;
        }
        let second = bins.remove(first + 1);
        bins[first] =
            Bin { width: bins[first].width + second.width, start: bins[first].start, end: second.end };
    }
    Some(bins.iter().map(|bin| bin.end.saturating_sub(bin.start)).collect())
}
