//! Where slow runs part from fast ones, as JSON.

use serde::Serialize;
use stepwatch_events::{Difference, Finding, Parting, Place, Subject};

#[derive(Serialize)]
pub struct PartingJson {
    /// `differ`, `only_time`, `only_length`, `alike` or `nothing_to_compare`.
    finding: &'static str,
    /// `after`, `from_the_start` or `scattered`.
    place: Option<&'static str>,
    /// The last event up to which all the runs are alike.
    alike_until: Option<usize>,
    /// The same for each slow run in which it is clear, where the place is `scattered`.
    places: Vec<usize>,
    differences: Vec<DifferenceJson>,
    p_value: Option<f64>,
    tentative: bool,
    runs: Pair<usize>,
    left_out: usize,
    events: Pair<usize>,
    lengths_differ: bool,
    compared: usize,
    summary: String,
}

#[derive(Serialize)]
struct Pair<T> {
    fast: T,
    slow: T,
}

impl<T> From<[T; 2]> for Pair<T> {
    fn from([fast, slow]: [T; 2]) -> Self {
        Self { fast, slow }
    }
}

#[derive(Serialize)]
struct DifferenceJson {
    /// `kind`, `label`, `presence` or `number`. All but the last are shares of the events.
    of: &'static str,
    name: String,
    value: Option<String>,
    unit: Option<String>,
    #[serde(flatten)]
    levels: Pair<f64>,
    events: [usize; 2],
    lasts: bool,
    p_value: f64,
}

pub fn parting(parting: &Parting) -> PartingJson {
    let (finding, place) = match &parting.finding {
        Finding::NothingToCompare => ("nothing_to_compare", None),
        Finding::Alike if parting.lengths_differ => ("only_length", None),
        Finding::Alike => ("alike", None),
        Finding::OnlyTime(place) => ("only_time", Some(place)),
        Finding::Differ(place) => ("differ", Some(place)),
    };
    let (place, alike_until, places) = match place {
        None => (None, None, Vec::new()),
        Some(Place::FromTheStart) => (Some("from_the_start"), Some(0), Vec::new()),
        Some(Place::After(event)) => (Some("after"), Some(*event), Vec::new()),
        Some(Place::Scattered(events)) => (Some("scattered"), events.first().copied(), events.clone()),
    };
    PartingJson {
        finding,
        place,
        alike_until,
        places,
        differences: parting.differences.iter().map(difference).collect(),
        p_value: parting.p_value,
        tentative: parting.is_tentative,
        runs: parting.runs.into(),
        left_out: parting.left_out,
        events: parting.lengths.into(),
        lengths_differ: parting.lengths_differ,
        compared: parting.compared,
        summary: stepwatch_report::parting::sentences(parting).join(" "),
    }
}

fn difference(difference: &Difference) -> DifferenceJson {
    let (of, name, value, unit) = match difference.subject.clone() {
        Subject::Kind(kind) => ("kind", kind, None, None),
        Subject::Label { field, value } => ("label", field, Some(value), None),
        Subject::Presence(field) => ("presence", field, None, None),
        Subject::Number { field, unit } => ("number", field, None, Some(unit.symbol())),
    };
    let Difference { levels, events, lasts, p_value, .. } = *difference;
    DifferenceJson { of, name, value, unit, levels: levels.into(), events, lasts, p_value }
}
