//! Both groups as an SVG picture: a panel for each curve, with every run and each group's mean.

use stepwatch_events::{Curve, Parting, Subject};
use stepwatch_model::Unit;

use super::{marked, noun, title};
use crate::graph::axis::Axis;
use crate::graph::svg::STYLE;
use crate::html::escape;
use crate::wording::{count, group_digits};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 76.0;
const RIGHT: f64 = WIDTH - 24.0;
const HEAD: f64 = 34.0;
/// A panel with its title, and the part of it that is drawn in.
const PANEL: f64 = 132.0;
const DRAWN: f64 = 100.0;
const FOOT: f64 = 36.0;
/// Of each group. More would hide each other.
const MOST_RUNS: usize = 20;

/// The class, the colour for viewers that know no CSS variables, and the dashes that need no colour.
const PENS: [(&str, &str, &str); 2] = [("fast", "#3b6fb6", "none"), ("slow", "#cf222e", "6 3")];

/// `None` if there is nothing to plot. It can be a file, or part of a page.
pub fn svg(parting: &Parting) -> Option<String> {
    let reach = |curve: &Curve| curve.runs.iter().flatten().map(|run| run.len() * curve.step).max();
    let events = parting.curves.iter().filter_map(reach).max()? as f64;
    let x = |event: f64| LEFT + (RIGHT - LEFT) * (event / events).min(1.0);
    let bottom = HEAD + PANEL * parting.curves.len() as f64;
    let height = bottom + FOOT;
    let panel = |(index, curve)| panel(parting, curve, HEAD + PANEL * (index + 1) as f64, &x);
    let panels: String = parting.curves.iter().enumerate().map(panel).collect();
    let tick = |(event, _): (f64, String)| {
        let number = group_digits(event as usize);
        format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{number}</text>"#, x(event), bottom + 15.0)
    };
    let ticks = Axis::new([0.0, events], &Unit::Unspecified).ticks();
    let ticks: String = ticks.into_iter().filter(|(event, _)| event.fract() == 0.0).map(tick).collect();
    let noun = noun(parting);
    let heading = match marked(parting).map(|events| events.map(group_digits)) {
        Some([from, to]) if from == to => format!("Alike until {noun} {from}"),
        Some([from, to]) => format!("Slow runs part between {noun}s {from} and {to}"),
        None => format!("Fast and slow runs, {noun} by {noun}"),
    };
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" class="parting" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="system-ui, sans-serif" font-size="11">
<title>{heading}</title>
<style>{STYLE}svg.parting{{max-width:100%;height:auto}}@supports(color:var(--ink)){{.parting .paper{{fill:var(--paper)}}.parting .ink{{color:var(--ink)}}.parting .faint{{color:var(--faint)}}.parting .grid{{color:var(--grid)}}.parting .fast{{color:var(--point)}}.parting .slow{{color:var(--regression)}}}}</style>
<rect class="paper" width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>
<text class="ink" color="#1f2328" fill="currentColor" x="12" y="21" font-size="13" font-weight="600">{heading}</text>
{legend}
{panels}<g class="faint" color="#59636e" fill="currentColor">{ticks}<text x="{middle}" y="{foot}" text-anchor="middle">{noun}</text></g>
</svg>
"##,
        legend = legend(parting),
        middle = LEFT.midpoint(RIGHT),
        foot = height - 7.0,
    ))
}

fn legend(parting: &Parting) -> String {
    let entry = |(group, (class, colour, dashes)): (usize, (&str, &str, &str))| {
        let (x, runs) =
            (RIGHT - 240.0 + 126.0 * group as f64, count(parting.runs[group], &format!("{class} run")));
        format!(
            r#"<g class="{class}" color="{colour}"><path d="M{x} 17h24" stroke="currentColor" stroke-width="2" stroke-dasharray="{dashes}"/><text x="{}" y="21" fill="currentColor">{runs}</text></g>"#,
            x + 30.0
        )
    };
    PENS.into_iter().enumerate().map(entry).collect()
}

fn panel(parting: &Parting, curve: &Curve, bottom: f64, x: &impl Fn(f64) -> f64) -> String {
    let (unit, scale) = match &curve.subject {
        Subject::Number { unit, .. } => (unit.clone(), 1.0),
        _ => (Unit::Other("%".into()), 100.0),
    };
    let means = [curve.mean(0), curve.mean(1)];
    let bounds = |[low, high]: [f64; 2], value: &f64| [low.min(value * scale), high.max(value * scale)];
    let [low, high] = means.iter().flatten().fold([0.0; 2], bounds);
    // One run's spike may leave the panel, or it would flatten the rest.
    let [lowest, highest] = curve.runs.iter().flatten().flatten().fold([0.0; 2], bounds);
    let [low, high] = [lowest.max(1.5 * low), highest.min(1.5 * high)];
    let axis = Axis::new([low, if high > low { high } else { low + 1.0 }], &unit);
    let y = |value: f64| bottom - DRAWN * axis.fraction(value);
    let line = |points: &Vec<f64>| {
        let present = points.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let place = |(point, value): (usize, &f64)| {
            format!("{:.1} {:.1} ", x((point as f64 + 0.5) * curve.step as f64), y(value * scale))
        };
        let places: String = present.map(place).collect();
        if places.is_empty() { places } else { format!("M{places}h.01") }
    };
    let (mut grid, mut labels) = (String::new(), String::new());
    for (value, number) in axis.ticks() {
        grid += &format!("M{LEFT} {:.1}H{RIGHT}", y(value));
        let text = escape(format!("{number} {}", axis.symbol).trim_end());
        labels +=
            &format!(r#"<text x="{}" y="{:.1}" text-anchor="end">{text}</text>"#, LEFT - 6.0, y(value) + 4.0);
    }
    let top = bottom - DRAWN;
    let mark = marked(parting).map_or_else(String::new, |events| {
        let [from, to] = events.map(|event| x(event as f64));
        let (width, opacity) = if to - from < 1.5 { (1.5, 0.7) } else { (to - from, 0.15) };
        format!(r#"<rect x="{from:.1}" y="{top}" width="{width:.1}" height="{DRAWN}" opacity="{opacity}"/>"#)
    });
    let group = |(group, (class, colour, dashes)): (usize, (&str, &str, &str))| {
        let runs: String = curve.runs[group].iter().take(MOST_RUNS).map(line).collect();
        format!(
            r#"<g class="{class}" color="{colour}" fill="none" stroke="currentColor" stroke-linejoin="round"><path d="{runs}" opacity=".18"/><path d="{}" stroke-width="2" stroke-dasharray="{dashes}"/></g>"#,
            line(&means[group])
        )
    };
    format!(
        r##"<path class="grid" color="#e4e8ec" stroke="currentColor" d="{grid}"/><g class="faint" color="#59636e" fill="currentColor">{labels}{mark}</g><text class="ink" color="#1f2328" fill="currentColor" x="{LEFT}" y="{}" font-weight="600">{}</text>{}
"##,
        top - 9.0,
        escape(&title(parting, &curve.subject)),
        PENS.into_iter().enumerate().map(group).collect::<String>(),
    )
}
