//! The points before and after a change, counted side by side. As text it shows in mail as well.

use stepwatch_model::Unit;

use super::axis::{Axis, extent};
use crate::excerpt::{Excerpt, sorted};
use crate::wording::{printable, shorten};

const BINS: usize = 10;
const BAR: usize = 20;

#[derive(Debug)]
pub(crate) struct Bin {
    pub label: String,
    /// The least value that falls into it.
    pub from: f64,
}

pub(crate) fn draw(excerpt: &Excerpt, unit: &Unit) -> String {
    let change = excerpt.change;
    let sides = [&change.before, &change.after].map(|side| excerpt.values_at(side.points.clone()));
    let values = sorted(sides.concat());
    let axis = Axis::new(extent(values.iter().copied(), [change.before.value, change.after.value]), unit);
    let bins = bins(values, &axis);
    let [before, after] = sides.map(|values| bars(&counts(values, &bins)));

    let symbol = printable(&shorten(&axis.symbol, 16));
    let heading = if symbol.is_empty() { "value".into() } else { format!("value, {symbol}") };
    let labels = bins.iter().map(|bin| &bin.label).chain([&heading]);
    let width = labels.map(|label| label.chars().count()).max().unwrap_or(0);
    let line = |label: &str, before: &str, after: &str| {
        format!("{label:>width$} │ {before:<column$} │ {after}", column = BAR + 5).trim_end().to_owned()
    };
    let rows = bins.iter().zip(before.iter().zip(&after));
    let rows = rows.map(|(bin, (before, after))| line(&bin.label, before, after));
    [line(&heading, "before", "after")].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

pub(crate) fn bins(mut values: Vec<f64>, axis: &Axis) -> Vec<Bin> {
    let label = |value| format!("{}{}", axis.number(value, 2.0 * BINS as f64), axis.suffix);
    values.dedup();
    // Counts and timer ticks take few values, and even bins would be mostly empty.
    let labels: Vec<_> = values.iter().take(BINS + 1).map(|&value| label(value)).collect();
    if values.len() <= BINS && labels.windows(2).all(|pair| pair[0] != pair[1]) {
        return labels.into_iter().zip(values).map(|(label, from)| Bin { label, from }).collect();
    }
    let edge = |index: usize| {
        let fraction = index as f64 / BINS as f64;
        axis.low * (1.0 - fraction) + axis.high * fraction
    };
    let bin = |index: usize| match index {
        0 => Bin { label: format!("under {}", label(edge(1))), from: f64::MIN },
        _ if index == BINS - 1 => Bin { label: format!("from {}", label(edge(index))), from: edge(index) },
        _ => {
            Bin { label: format!("{} to {}", label(edge(index)), label(edge(index + 1))), from: edge(index) }
        }
    };
    (0..BINS).map(bin).collect()
}

pub(crate) fn counts(values: &[f64], bins: &[Bin]) -> Vec<usize> {
    let mut counts = vec![0; bins.len()];
    for &value in values {
        counts[bins.partition_point(|bin| bin.from <= value).saturating_sub(1)] += 1;
    }
    counts
}

/// Each side has its own scale, so that a few new points are not dwarfed by a long past.
pub(crate) fn bars(counts: &[usize]) -> Vec<String> {
    let most = counts.iter().copied().max().unwrap_or(1);
    let bar = |&count: &usize| match count {
        0 => String::new(),
        _ => format!("{} {count}", "█".repeat((count * BAR).div_ceil(most))),
    };
    counts.iter().map(bar).collect()
}
