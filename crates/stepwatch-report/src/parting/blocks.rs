//! Both groups as rows of block characters.

use stepwatch_events::{Curve, Parting};

use super::{level, marked, noun, title};
use crate::graph::sparkline::BLOCKS;
use crate::wording::group_digits;

const MARGIN: &str = "       ";

/// Printable lines of about `width` characters: for each curve a title and a row for each group, then the
/// scale of events. Empty if there is nothing to plot.
pub fn terminal_plot(parting: &Parting, width: usize) -> Vec<String> {
    let Some(first) = parting.curves.first() else { return Vec::new() };
    let points = first.mean(0).len().max(first.mean(1).len()).max(1);
    let columns = width.saturating_sub(MARGIN.len()).clamp(16, 100).min(points);
    let mut lines: Vec<_> =
        parting.curves.iter().flat_map(|curve| rows(parting, curve, points, columns)).collect();
    let events = points * first.step;
    let mut scale = vec![' '; columns];
    let mut legend = format!("{}s 1 to {}", noun(parting), group_digits(events));
    if let Some([from, to]) = marked(parting) {
        let [start, end] = [from, to].map(|event| (event * columns / events).min(columns - 1));
        scale[start..=end].fill('^');
        legend += &match from == to {
            true => format!("; ^ is {}", group_digits(from)),
            false => format!("; ^ is {} to {}", group_digits(from), group_digits(to)),
        };
        lines.push(format!("{MARGIN}{}", String::from_iter(scale).trim_end()));
    }
    lines.push(format!("{MARGIN}{legend}"));
    lines
}

fn rows(parting: &Parting, curve: &Curve, points: usize, columns: usize) -> [String; 3] {
    let condense = |group: usize| -> Vec<f64> {
        let means = curve.mean(group);
        let column = |column: usize| {
            let within = means.iter().take((column + 1) * points / columns).skip(column * points / columns);
            let values: Vec<f64> = within.copied().filter(|value| !value.is_nan()).collect();
            values.iter().sum::<f64>() / values.len() as f64
        };
        (0..columns).map(column).collect()
    };
    let groups = [condense(0), condense(1)];
    // From zero, so that a small wobble does not look like a difference.
    let low = groups.iter().flatten().copied().fold(0.0, f64::min);
    let high = groups.iter().flatten().copied().fold(low, f64::max);
    let block = |value: &f64| match value.is_nan() {
        true => ' ',
        false => BLOCKS[(((value - low) / (high - low) * 7.0).round() as usize).min(7)],
    };
    let row = |name: &str, values: &[f64]| {
        format!("  {name} {}", String::from_iter(values.iter().map(block)).trim_end())
    };
    let [low, high] = [low, high].map(|value| level(&curve.subject, value));
    [
        format!("{}, {low} to {high}", title(parting, &curve.subject)),
        row("fast", &groups[0]),
        row("slow", &groups[1]),
    ]
}
