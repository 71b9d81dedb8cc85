//! A graph for a row of a list: no axes, no text and no background.

use stepwatch_model::Change;

use super::svg::{STYLE, axis_of, tone};
use crate::Report;
use crate::excerpt::Points;

const WIDTH: f64 = 160.0;
const HEIGHT: f64 = 40.0;
/// The points on either side of a change. A graph without one has twice as many.
const REACH: usize = 40;

/// The points around the change, those after it in its colour; without one, the newest.
pub(crate) fn draw(report: &Report, series: usize, change: Option<&Change>) -> String {
    let points = Points::of(report, series);
    let count = points.values.len();
    let window = match change {
        Some(change) => {
            let end = points.point_at(change.range.first_bad) + REACH;
            points.point_at(change.range.last_good).saturating_sub(REACH)..end.min(count)
        }
        None => count.saturating_sub(2 * REACH)..count,
    };
    let values = points.values_at(window.clone());
    let mut axis = axis_of(values, &report.history.series[series].unit);
    for level in change.into_iter().flat_map(|it| [it.before.value, it.after.value]) {
        (axis.low, axis.high) = (axis.low.min(level), axis.high.max(level));
    }
    let corner = |(place, &value): (usize, &f64)| {
        let x = WIDTH * (place as f64 + 0.5) / values.len() as f64;
        format!("{x:.1},{:.1}", 1.0 + (HEIGHT - 2.0) * (1.0 - axis.fraction(value)))
    };
    let corners: Vec<String> = values.iter().enumerate().map(corner).collect();
    let turn = change.map_or(0, |it| it.point.saturating_sub(window.start + 1)).min(corners.len());
    // Repeating the last corner gives a lone point a dot.
    let after = [&corners[turn..], corners.last().map_or(&[], std::slice::from_ref)].concat().join(" ");
    let before = corners[..corners.len().min(turn + 1)].join(" ");
    let (variable, colour) = tone(change);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" fill="none" stroke-width="1.3" stroke-linejoin="round" stroke-linecap="round">
<style>{STYLE}@supports(color:var(--ink)){{.before{{stroke:var(--faint)}}.after{{stroke:var(--{variable})}}}}</style>
<polyline class="before" stroke="#59636e" opacity=".7" points="{before}"/><polyline class="after" stroke="{colour}" points="{after}"/>
</svg>
"##
    )
}
