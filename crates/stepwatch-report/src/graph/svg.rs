//! A graph as an SVG file.

use std::ops::Range;

use stepwatch_model::{Change, ChangeKind, Commits, Direction, Side, Unit};

use super::axis::{Axis, extent};
use crate::Report;
use crate::excerpt::{Excerpt, Points};
use crate::html::escape;
use crate::wording::{self, shorten};

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 240.0;
const LEFT: f64 = 76.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 52.0;
const BOTTOM: f64 = HEIGHT - 28.0;
const LABEL_WIDTH: f64 = 76.0;
/// Beyond this, points are thinned: there are no more pixels to show them in.
const MOST_POINTS: usize = 700;

/// The picture paints its own background, since a forge's theme need not be the system's.
pub(crate) const STYLE: &str = "\
svg{--paper:#fff;--ink:#1f2328;--faint:#59636e;--grid:#e4e8ec;--point:#3b6fb6;--regression:#cf222e;\
--improvement:#1a7f37}\
@media(prefers-color-scheme:dark){svg{--paper:#0d1117;--ink:#e6edf3;--faint:#9198a1;--grid:#262c36;\
--point:#79a8ea;--regression:#ff7b72;--improvement:#56d364}}";

pub(crate) fn draw(report: &Report, excerpt: &Excerpt) -> String {
    let change = excerpt.change;
    let series = report.series_of(change);
    let window = excerpt.window();
    let values = excerpt.values_at(window.clone()).iter().copied();
    let axis = Axis::new(extent(values, [change.before.value, change.after.value]), &series.unit).padded();
    let plot = Plot { points: excerpt, commits: &report.history.commits, window, axis };
    frame(report, change.series, &plot, Some(change))
}

/// The newest points of a series, with a mark at each change.
pub(crate) fn draw_series(report: &Report, series: usize) -> String {
    let points = Points::of(report, series);
    let window = points.values.len().saturating_sub(MOST_POINTS)..points.values.len();
    let axis = axis_of(points.values_at(window.clone()), &report.history.series[series].unit);
    frame(report, series, &Plot { points: &points, commits: &report.history.commits, window, axis }, None)
}

/// It has room for the newest value, even if that is a far spike.
pub(super) fn axis_of(values: &[f64], unit: &Unit) -> Axis {
    Axis::new(extent(values.iter().copied(), [values.last().copied().unwrap_or(0.0); 2]), unit).padded()
}

fn frame(report: &Report, place: usize, plot: &Plot, change: Option<&Change>) -> String {
    let series = &report.history.series[place];
    let name = escape(&shorten(&series.key.benchmark, 72));
    let newest = || plot.points.values.last().map_or(String::new(), |&it| series.unit.format(it));
    let size = escape(&change.map_or_else(|| shorten(&newest(), 20), wording::size));
    let mut notes = Vec::from_iter(change.map(|change| wording::sides(change, &series.unit).join(" → ")));
    notes.extend(wording::qualifiers(&series.key));
    notes.push(format!("{} is better", series.better.as_str()));
    notes.extend(plot.points.measured.as_ref().map(|_| "adjusted; grey as measured".into()));
    let notes = escape(&shorten(&notes.join(" · "), 110));
    // Colours are attributes as well as rules, for viewers that know no CSS variables.
    let (direction, accent) = tone(change);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" font-family="system-ui, sans-serif" font-size="11">
<title>{name}: {size}</title>
<style>{STYLE}@supports(color:var(--ink)){{.paper{{fill:var(--paper)}}.ink{{color:var(--ink)}}.faint{{color:var(--faint)}}.grid{{color:var(--grid)}}.point{{color:var(--point)}}.change{{color:var(--{direction})}}}}</style>
<rect class="paper" width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#fff"/>
<text class="ink" color="#1f2328" fill="currentColor" x="12" y="21" font-size="13" font-weight="600">{name}</text>
<text class="change" color="{accent}" fill="currentColor" x="{RIGHT}" y="21" font-size="13" font-weight="600" text-anchor="end">{size}</text>
<g class="grid" color="#e4e8ec" stroke="currentColor">{grid}</g>
<g class="faint" color="#59636e" fill="currentColor"><text x="12" y="39">{notes}</text>{labels}{measured}{baseline}</g>
<g class="point" color="#3b6fb6" fill="none" stroke="currentColor">{points}</g>
<g class="change" color="{accent}" fill="currentColor">{marks}</g>
</svg>
"##,
        grid = plot.grid(),
        labels =
            plot.value_labels() + &plot.commit_labels(change) + &plot.other_changes(report, place, change),
        measured = plot.measured(),
        points = plot.points(),
        baseline = change.map_or(String::new(), |it| plot.levels(&it.before)),
        marks = change.map_or(String::new(), |it| plot.range(it) + &plot.slope(it) + &plot.levels(&it.after)),
    )
}

/// The variable of [`STYLE`] that colours the change, and its light colour.
pub(super) fn tone(change: Option<&Change>) -> (&'static str, &'static str) {
    match change.map(|change| change.direction) {
        Some(Direction::Regression) => ("regression", "#cf222e"),
        Some(Direction::Improvement) => ("improvement", "#1a7f37"),
        None => ("point", "#3b6fb6"),
    }
}

struct Plot<'a> {
    points: &'a Points,
    commits: &'a Commits,
    window: Range<usize>,
    axis: Axis,
}

impl Plot<'_> {
    fn x(&self, point: usize) -> f64 {
        let place = (point as f64 - self.window.start as f64 + 0.5) / self.window.len().max(1) as f64;
        LEFT + (RIGHT - LEFT) * place.clamp(0.0, 1.0)
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * self.axis.fraction(value)
    }

    fn visible<'v>(&self, values: &'v [f64]) -> impl Iterator<Item = (usize, f64)> + use<'v> {
        let stride = self.window.len().div_ceil(MOST_POINTS).max(1);
        self.window.clone().step_by(stride).filter_map(|point| Some((point, *values.get(point)?)))
    }

    fn is_on_axis(&self, value: f64) -> bool {
        (self.axis.low..=self.axis.high).contains(&value)
    }

    fn grid(&self) -> String {
        let line = |(value, _): &(f64, String)| format!("M{LEFT} {:.1}H{RIGHT}", self.y(*value));
        format!(r#"<path d="{}"/>"#, self.axis.ticks().iter().map(line).collect::<String>())
    }

    fn value_labels(&self) -> String {
        let symbol = if self.axis.symbol.chars().count() <= 5 { self.axis.symbol.as_str() } else { "" };
        let label = |(value, number): &(f64, String)| {
            let text = escape(format!("{number} {symbol}").trim_end());
            format!(
                r#"<text x="{}" y="{:.1}" text-anchor="end">{text}</text>"#,
                LEFT - 6.0,
                self.y(*value) + 4.0
            )
        };
        self.axis.ticks().iter().map(label).collect()
    }

    /// The change's commit, and the two ends where they leave it room.
    fn commit_labels(&self, change: Option<&Change>) -> String {
        let label = |point: usize, x: f64, anchor: &str, with_id: bool| {
            let Some(&commit) = self.points.commits.get(point) else { return String::new() };
            let id = shorten(self.commits.short_id(commit), 20);
            let text = match wording::date(self.commits, commit) {
                Some(date) if with_id => format!("{id} · {date}"),
                Some(date) => date,
                None => id,
            };
            format!(
                r#"<text x="{x:.1}" y="{}" text-anchor="{anchor}">{}</text>"#,
                BOTTOM + 18.0,
                escape(&text)
            )
        };
        let point = change.map_or(self.window.start.midpoint(self.window.end), |change| change.point);
        let x = self.x(point).clamp(LEFT + 50.0, RIGHT - 90.0);
        let mut labels = label(point, x, "middle", change.is_some());
        if x - LEFT > 200.0 {
            labels += &label(self.window.start, LEFT, "start", false);
        }
        if RIGHT - x > 200.0 {
            labels += &label(self.window.end.saturating_sub(1), RIGHT, "end", false);
        }
        labels
    }

    /// Another shift in view would otherwise seem to be part of this one, or to have been missed.
    fn other_changes(&self, report: &Report, series: usize, this: Option<&Change>) -> String {
        let changes = &report.findings.changes;
        let of_series = changes[changes.partition_point(|it| it.series < series)..].iter();
        let others = of_series
            .take_while(|it| it.series == series)
            .filter(|it| this.is_none_or(|this| it.point != this.point));
        let (mut marks, mut free_from) = (String::new(), LEFT);
        for other in others.filter(|other| self.window.contains(&other.point)) {
            let x = self.x(other.point).midpoint(self.x(other.point.saturating_sub(1)));
            marks += &format!(
                r#"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="currentColor" stroke-dasharray="2 3"/>"#
            );
            let label = match (&other.machine, other.incident) {
                (Some(_), _) => "new machine".into(),
                (None, incident) if this.is_some_and(|this| incident == this.incident) => "back".into(),
                (None, Some(incident)) => format!("incident {incident}"),
                (None, None) => wording::size(other),
            };
            if (free_from..RIGHT - LABEL_WIDTH).contains(&x) {
                // Of the two corners, take the one further from the points that follow.
                let y = if self.axis.fraction(other.after.value) > 0.5 { BOTTOM - 5.0 } else { TOP + 11.0 };
                marks += &format!(r#"<text x="{:.1}" y="{y}">{label}</text>"#, x + 4.0);
                free_from = x + LABEL_WIDTH;
            }
        }
        marks
    }

    fn dots(&self, values: &[f64]) -> String {
        let dot = |(point, value)| format!("M{:.1} {:.1}h.01", self.x(point), self.y(value));
        self.visible(values).filter(|&(_, value)| self.is_on_axis(value)).map(dot).collect()
    }

    fn measured(&self) -> String {
        let Some((values, _)) = &self.points.measured else { return String::new() };
        let dots = self.dots(values);
        format!(
            r#"<path d="{dots}" stroke="currentColor" stroke-width="3" stroke-linecap="round" opacity=".35"/>"#
        )
    }

    /// A spike beyond the axis becomes an arrowhead at the edge.
    fn points(&self) -> String {
        let values = &self.points.values;
        let place = |(point, value)| format!("{:.1},{:.1} ", self.x(point), self.y(value));
        let line: String = self.visible(values).map(place).collect();
        let arrowhead = |(point, value): (usize, f64)| {
            let rise = if value > self.axis.high { 5 } else { -5 };
            format!("M{:.1} {:.1}m-4 {rise}l4 {} 4 {rise}", self.x(point), self.y(value), -rise)
        };
        let spikes: String =
            self.visible(values).filter(|it| !self.is_on_axis(it.1)).map(arrowhead).collect();
        format!(
            r#"<polyline points="{line}" opacity=".3"/><path d="{}" stroke-width="4" stroke-linecap="round"/><path d="{spikes}" stroke-width="1.5"/>"#,
            self.dots(values),
        )
    }

    fn range(&self, change: &Change) -> String {
        let range = change.range;
        let [from, to] = [range.last_good, range.first_bad].map(|it| self.x(self.points.point_at(it)));
        let (width, height) = ((to - from).max(2.0), BOTTOM - TOP);
        format!(r#"<rect x="{from:.1}" y="{TOP}" width="{width:.1}" height="{height}" opacity=".16"/>"#)
    }

    fn ends(&self, side: &Side) -> [f64; 2] {
        [self.x(side.points.start), self.x(side.points.end.saturating_sub(1))]
    }

    /// The side's level, or each of its modes.
    fn levels(&self, side: &Side) -> String {
        let [from, to] = self.ends(side);
        let line = |level: f64| format!("M{from:.1} {:.1}H{to:.1}", self.y(level));
        let modes: String = side.modes.iter().map(|mode| line(mode.center)).collect();
        stroke(&if modes.is_empty() { line(side.value) } else { modes })
    }

    fn slope(&self, change: &Change) -> String {
        let Change { kind: ChangeKind::Drift, before, after, .. } = change else {
            return String::new();
        };
        let ([_, from], [to, _]) = (self.ends(before), self.ends(after));
        stroke(&format!("M{from:.1} {:.1}L{to:.1} {:.1}", self.y(before.value), self.y(after.value)))
    }
}

fn stroke(path: &str) -> String {
    format!(r#"<path d="{path}" fill="none" stroke="currentColor" stroke-width="1.5"/>"#)
}
