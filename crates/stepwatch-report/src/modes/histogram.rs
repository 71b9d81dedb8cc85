//! The observations as text: a histogram, and their order where it matters.

use stepwatch_explain::Explanation;

use crate::excerpt::{condense, sorted};
use crate::graph::axis::{Axis, extent};
use crate::graph::histogram::{bars, bins, counts};
use crate::graph::sparkline::BLOCKS;
use crate::wording::{printable, shorten};

const MOST_BLOCKS: usize = 60;

/// Far spikes are left outside it; modes and the levels of trends never are.
pub(super) fn value_axis(it: &Explanation) -> Axis {
    let levels =
        it.modes.iter().map(|mode| mode.center).chain(it.trends.iter().flat_map(|trend| trend.levels));
    let levels = levels.fold([f64::MAX, f64::MIN], |[low, high], level| [low.min(level), high.max(level)]);
    Axis::new(extent(it.points.iter().map(|point| point.value), levels), &it.unit)
}

/// Printable lines.
pub fn text_picture(it: &Explanation) -> Vec<String> {
    let values: Vec<f64> = it.points.iter().map(|point| point.value).collect();
    let axis = value_axis(it);
    let bins = bins(sorted(values.iter().copied()), &axis);
    let symbol = printable(&shorten(&axis.symbol, 16));
    let heading = if symbol.is_empty() { "value".into() } else { symbol };
    let labels = bins.iter().map(|bin| &bin.label).chain([&heading]);
    let width = labels.map(|label| label.chars().count()).max().unwrap_or(0).max(8);
    let line = |label: &str, bar: &str| format!("{label:>width$} │ {bar}").trim_end().to_owned();

    let mut lines = vec![line(&heading, &format!("{}s", it.observation.as_str()))];
    lines.extend(bins.iter().zip(bars(&counts(&values, &bins))).map(|(bin, bar)| line(&bin.label, &bar)));
    // Medians of several would make up a level between the modes.
    if it.is_ordered
        && (!it.trends.is_empty()
            || it.has_streaks
            || it.wander.is_some()
            || it.modes.len() > 1 && values.len() <= MOST_BLOCKS)
    {
        let block = |value: f64| BLOCKS[(axis.fraction(value) * 7.0).round() as usize];
        lines.push(line(
            "in order",
            &condense(&values, MOST_BLOCKS).into_iter().map(block).collect::<String>(),
        ));
    }
    lines
}
