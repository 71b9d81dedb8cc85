//! What comparing the streams of fast and slow runs gives. Pairs are always fast, then slow.

use stepwatch_model::Unit;

#[derive(Debug, Clone, PartialEq)]
pub struct Parting {
    pub finding: Finding,
    /// Whether the events are a .NET process's garbage collections.
    pub is_collections: bool,
    /// The streams compared.
    pub runs: [usize; 2],
    /// Streams that were empty, far shorter than their group's, or of the rarer format.
    pub left_out: usize,
    /// The median number of events.
    pub lengths: [usize; 2],
    /// Whether those differ by more than chance, or where runs are too few to tell, plainly.
    pub lengths_differ: bool,
    /// Kinds of event that every slow run has, all beyond the compared events, and no fast run has.
    pub late_kinds: Vec<String>,
    /// How many events were compared, from the start of each run.
    pub compared: usize,
    /// How many kinds and fields were tried.
    pub signals: usize,
    /// The share of the ways to split these runs in two that show as large a difference anywhere.
    /// `None` where nothing was found.
    pub p_value: Option<f64>,
    /// There are too few runs for any difference to beat chance, so only plain ones are named, as hints.
    pub is_tentative: bool,
    /// The clearest first.
    pub differences: Vec<Difference>,
    /// Each kind's share of the events, where the first difference in kinds is. Empty if there is none.
    pub mix: Vec<(String, [f64; 2])>,
    /// What to plot: the differences, or else the commonest kinds and fields.
    pub curves: Vec<Curve>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// One group has no events.
    NothingToCompare,
    /// In all that the compared events hold. Their number may still differ.
    Alike,
    /// Only durations differ, which says where the time goes and not why.
    OnlyTime(Place),
    Differ(Place),
}

/// Events count from 1.
#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    FromTheStart,
    /// Up to and including this event, the runs are alike.
    After(usize),
    /// Each slow run parts at a place of its own. These are the last alike events, ascending, of the slow
    /// runs in which that is clear: two or more.
    Scattered(Vec<usize>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The share of the events that are of this kind.
    Kind(String),
    /// The share of the events whose field has this text.
    Label { field: String, value: String },
    /// The share of the events that have this numeric field.
    Presence(String),
    /// The mean of a numeric field.
    Number { field: String, unit: Unit },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub subject: Subject,
    /// The mean over the runs of each run's share or mean, within `events`.
    pub levels: [f64; 2],
    /// The first and the last event that `levels` cover.
    pub events: [usize; 2],
    /// Whether it lasts to the end of the compared events.
    pub lasts: bool,
    /// Corrected for all kinds, fields and places tried.
    pub p_value: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    pub subject: Subject,
    /// How many events each point stands for.
    pub step: usize,
    /// Each group's runs, and each run's points: NaN where it lacks the field, and none after its end.
    pub runs: [Vec<Vec<f64>>; 2],
}

impl Curve {
    /// The mean of a group's runs, for as long as half of them last.
    pub fn mean(&self, group: usize) -> Vec<f64> {
        let runs = &self.runs[group];
        let is_reached =
            |point: &usize| 2 * runs.iter().filter(|run| run.len() > *point).count() >= runs.len().max(1);
        let at = |point: usize| super::mean(runs.iter().filter_map(|run| run.get(point).copied()));
        (0..).take_while(is_reached).map(at).collect()
    }
}
