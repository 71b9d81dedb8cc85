//! The observations as SVG for the page: in order on the left, and counted on the right, on one axis.

use stepwatch_explain::{Explanation, Point, TrendKind};

use super::histogram::value_axis;
use super::phrases;
use crate::html::escape;
use crate::wording::{group_digits, shorten};

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 260.0;
const LEFT: f64 = 76.0;
/// Where the points end and the bars begin.
const MIDDLE: f64 = 540.0;
const LONGEST_BAR: f64 = 160.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = HEIGHT - 28.0;
const BINS: usize = 34;
/// Beyond this, points are thinned: there are no more pixels to show them in.
const MOST_POINTS: usize = 600;

pub(super) fn svg(it: &Explanation) -> String {
    let axis = value_axis(it).padded();
    let count = it.points.len();
    let x = |at: f64| LEFT + (MIDDLE - LEFT - 16.0) * (at + 0.5) / count as f64;
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * axis.fraction(value);
    let class = |mode: Option<usize>| match mode {
        None => "cold".into(),
        Some(mode) => format!("mode{}", mode.abs_diff(it.best_mode()) % 4),
    };
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
    };

    let mut parts = Vec::new();
    for (value, label) in axis.ticks() {
        parts.push(format!(r#"<path class="grid" d="M{LEFT} {:.1}H{}"/>"#, y(value), WIDTH - 12.0));
        parts.push(text(LEFT - 8.0, y(value) + 4.0, "end", &label));
    }
    let noun = it.observation.as_str();
    let order = if it.is_ordered { "in order" } else { "as given" };
    parts.extend([
        text(LEFT - 8.0, 14.0, "end", &escape(&shorten(&axis.symbol, 10))),
        text(LEFT, BOTTOM + 18.0, "start", "1"),
        text(LEFT.midpoint(MIDDLE), BOTTOM + 18.0, "middle", &format!("{noun}s, {order}")),
        text(MIDDLE - 16.0, BOTTOM + 18.0, "end", &group_digits(count)),
        text(MIDDLE, BOTTOM + 18.0, "start", &format!("number of {noun}s")),
        format!(r#"<path class="rule" d="M{MIDDLE} {TOP}V{BOTTOM}"/>"#),
    ]);
    for trend in &it.trends {
        let ([before, after], [start, end]) =
            (trend.levels.map(y), [trend.span.start, trend.span.end].map(|at| x(at as f64 - 0.5)));
        parts.push(match trend.kind {
            TrendKind::Drift => {
                format!(r#"<path class="trend" d="M{start:.1} {before:.1}L{end:.1} {after:.1}"/>"#)
            }
            TrendKind::Step | TrendKind::WarmUp => {
                format!(r#"<path class="trend" d="M{end:.1} {TOP}V{BOTTOM}"/>"#)
            }
        });
    }
    let radius = if count > 150 { 1.8 } else { 3.0 };
    for (at, point) in it.points.iter().enumerate().step_by(count.div_ceil(MOST_POINTS)) {
        // A hollow point lies beyond the axis.
        let beyond = if (axis.low..=axis.high).contains(&point.value) { "" } else { " beyond" };
        let (class, value) = (class(point.mode), escape(&it.unit.format(point.value)));
        let tip =
            if count > 150 { String::new() } else { format!("<title>{noun} {}: {value}</title>", at + 1) };
        parts.push(format!(
            r#"<circle class="{class}{beyond}" cx="{:.1}" cy="{:.1}" r="{radius}">{tip}</circle>"#,
            x(at as f64),
            y(point.value)
        ));
    }

    let mut bins: Vec<Vec<&Point>> = vec![Vec::new(); BINS];
    it.points.iter().for_each(|point| {
        bins[((axis.fraction(point.value) * BINS as f64) as usize).min(BINS - 1)].push(point)
    });
    let (most, height) = (bins.iter().map(Vec::len).max().unwrap_or(1), (BOTTOM - TOP) / BINS as f64);
    for (at, bin) in bins.iter().enumerate().filter(|(_, bin)| !bin.is_empty()) {
        let (top, width) =
            (BOTTOM - height * (at + 1) as f64, (LONGEST_BAR * bin.len() as f64 / most as f64).max(1.5));
        let class = class(bin[bin.len() / 2].mode);
        parts.push(format!(r#"<rect class="{class}" x="{MIDDLE}" y="{top:.1}" width="{width:.1}" height="{:.1}"><title>{}</title></rect>"#, height - 1.0, phrases::observations(it, bin.len())));
        parts.extend(
            (bins.iter().position(|it| it.len() == most) == Some(at))
                .then(|| text(MIDDLE + width + 5.0, top + 7.0, "start", &group_digits(most))),
        );
    }
    let label = escape(&phrases::headline(it));
    format!(
        "<svg class=\"modes\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{label}\">{}</svg>\n",
        parts.concat()
    )
}
