//! What a user's script hands to github-action-benchmark: a list of `name`, `unit` and `value`.

use jiter::JsonValue;
use stepwatch_model::Unit;

use crate::ReadError;
use crate::json::Json;
use crate::message::{listed, quoted};
use crate::results::{Harness, Metric, Metrics, Outline, Shape, Sink, error_bar};
use crate::units::Scale;

pub(crate) const JSON: Harness = Harness { name: "custom-json", shape: Shape::JsonList { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    ["name", "unit", "value"].iter().all(|key| document.first().has(key))
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let mut metrics = Metrics::default();
    document.each_with(
        "",
        ["name", "unit", "value", "range"],
        sink,
        |[name, unit, value, range], sink| {
            let name = name.as_ref().and_then(Json::text).filter(|name| !name.trim_start().is_empty());
            let name = name.ok_or("this result has no `name`; add it or remove the result")?;
            let value = value.and_then(|value| value.sample().ok());
            let value =
                value.ok_or_else(|| format!("the value of {} is not a number; correct it", quoted(name)))?;
            let unit = unit.as_ref().and_then(Json::text).unwrap_or_default().trim();
            // The same metric as in `data.js`, where these results end up.
            let metric = metrics.get(unit, || Metric::of_unit(unit));
            let benchmark = sink.benchmark(name);
            sink.next_process();
            sink.estimate(benchmark, metric, value);
            let margin = range.and_then(|range| margin(&range, value, &metric.scale));
            sink.standard_error(error_bar::of_usual_margin(margin.unwrap_or(f64::NAN)));
            Ok(())
        },
    )?;
    let has_no_direction =
        |metric: &Metric| matches!(metric.scale.unit, Unit::Bytes | Unit::Other(_) | Unit::Unspecified);
    let mut units: Vec<_> = metrics
        .spellings()
        .enumerate()
        .filter(|&(id, _)| has_no_direction(&metrics[id]))
        .map(|(_, unit)| unit)
        .collect();
    if !units.is_empty() {
        units.sort_unstable();
        sink.note(None, format!("took lower as better for values in {}, since the workflow sets the direction and the file does not", listed(units)));
    }
    Ok(())
}

/// `range` is free text: `3`, `± 1.2`, `+/- 5%`, `stddev: 0.4 ms`. What is not one such figure is no margin.
fn margin(range: &JsonValue, value: f64, scale: &Scale) -> Option<f64> {
    let Some(text) = range.text() else { return range.number() };
    let signs = ["±", "+/-", "+-", "stddev:", "stddev"];
    let text = signs.iter().find_map(|sign| text.trim_start().strip_prefix(sign)).unwrap_or(text).trim();
    let (margin, len) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    match text[len..].trim_start() {
        "" => Some(margin),
        "%" => Some(value.abs() * margin / 100.0),
        unit => Scale::known(unit)
            .filter(|own| own.unit == scale.unit)
            .map(|own| margin * own.factor / scale.factor),
    }
}
