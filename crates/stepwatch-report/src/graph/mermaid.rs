//! A graph as Mermaid source, which forges draw without an upload.

use stepwatch_model::{Direction, Unit};

use super::axis::{Axis, extent};
use crate::excerpt::Excerpt;

/// GitLab hides a diagram of more than 2,000 characters behind a button.
const MOST_POINTS: usize = 48;

/// The source holds numbers and fixed words only: Mermaid has no dependable way to quote a name.
pub(crate) fn draw(excerpt: &Excerpt, unit: &Unit) -> String {
    let change = excerpt.change;
    let window = excerpt.window();
    // A long drift is thinned. Otherwise the points nearest the change are the ones to keep.
    let range = excerpt.point_at(change.range.first_bad) - excerpt.point_at(change.range.last_good);
    let stride = (2 * range).div_ceil(MOST_POINTS).max(1);
    let reach = stride * MOST_POINTS / 2;
    let start = change.point - (change.point.saturating_sub(window.start)).min(reach) / stride * stride;
    let points: Vec<_> = (start..window.end.min(change.point + reach)).step_by(stride).collect();
    let values: Vec<_> = points.iter().filter_map(|&point| excerpt.values.get(point).copied()).collect();

    let axis = Axis::new(extent(values.clone(), [change.before.value, change.after.value]), unit).padded();
    let number = |value: f64| axis.number(value.max(axis.low).min(axis.high), 100.0);
    let line = |values: Vec<f64>| values.into_iter().map(number).collect::<Vec<_>>().join(", ");
    let level = |&point: &usize| if point < change.point { change.before.value } else { change.after.value };
    let offset = |point: Option<&usize>| point.map_or(0, |&point| point as i64 - change.point as i64);
    let colour = if change.direction == Direction::Regression { "#e5484d" } else { "#30a46c" };
    let is_ours = !matches!(unit, Unit::PerSecond(_) | Unit::Other(_) | Unit::Unspecified);
    let symbol = if is_ours { axis.symbol.as_str() } else { "value" };
    let scale = if axis.suffix.is_empty() { String::new() } else { format!(" (1 = 1{})", axis.suffix) };
    format!(
        "%%{{init: {{\"xyChart\": {{\"width\": 760, \"height\": 300}}, \
         \"themeVariables\": {{\"xyChart\": {{\"plotColorPalette\": \"#5b8dd6, {colour}\"}}}}}}}}%%\n\
         xychart-beta\n  x-axis \"points from the change\" {} --> {}\n  \
         y-axis \"{symbol}{scale}\" {} --> {}\n  line [{}]\n  line [{}]",
        offset(points.first()),
        offset(points.last()),
        number(axis.low),
        number(axis.high),
        line(values),
        line(points.iter().map(level).collect()),
    )
}
