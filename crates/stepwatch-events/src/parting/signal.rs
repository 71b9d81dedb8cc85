//! The kinds and fields of several streams, each as one number an event.

use std::collections::HashSet;
use std::ops::Range;

use stepwatch_model::Unit;

use super::{Subject, mean};
use crate::Stream;
use crate::dotnet::Field;
use crate::stream::{INTERVAL, Labels};

/// Bounds the work where runs share few of their names.
const MOST_SIGNALS: usize = 600;

impl Subject {
    /// Slow runs are bound to differ in these, so they explain nothing.
    pub fn is_time(&self) -> bool {
        let is_timed = |field: &str| [INTERVAL, "duration", "dur", "elapsed", "latency"].contains(&field);
        matches!(self, Self::Number { field, unit } if *unit == Unit::Nanoseconds || is_timed(field))
    }

    pub fn is_pinned_objects(&self) -> bool {
        matches!(self, Self::Number { field, .. } if field == Field::Pinned.name())
    }
}

/// All that any of the streams has, in an order that does not depend on theirs.
pub(super) fn subjects(streams: &[&Stream]) -> Vec<Subject> {
    let labels = || streams.iter().flat_map(|stream| &stream.labels);
    let free_text: HashSet<_> =
        labels().filter(|field| field.values.is_empty()).map(|field| &field.name).collect();
    let mut subjects = HashSet::new();
    for field in labels().filter(|field| !free_text.contains(&field.name)) {
        let label = |value: &String| Subject::Label { field: field.name.clone(), value: value.clone() };
        subjects.extend(field.values.iter().map(label));
    }
    for stream in streams {
        subjects.extend(stream.kinds.values.iter().cloned().map(Subject::Kind));
        for field in &stream.numbers {
            let number = Subject::Number { field: field.name.clone(), unit: field.unit.clone() };
            subjects.extend((field.name != INTERVAL).then(|| Subject::Presence(field.name.clone())));
            subjects.insert(number);
        }
    }
    let mut subjects: Vec<_> = subjects.into_iter().collect();
    subjects.sort_by_cached_key(|subject| match subject {
        Subject::Kind(kind) => (0, kind.clone(), String::new()),
        Subject::Number { field, unit } => (1, field.clone(), unit.symbol()),
        Subject::Presence(field) => (2, field.clone(), String::new()),
        Subject::Label { field, value } => (3, field.clone(), value.clone()),
    });
    subjects.truncate(MOST_SIGNALS);
    subjects
}

/// One subject in one stream.
#[derive(Clone, Copy)]
pub(super) enum Signal<'a> {
    Is(&'a [u8], u8),
    Has(&'a [f64]),
    Values(&'a [f64]),
    Constant(f64),
}

impl<'a> Signal<'a> {
    pub fn of(subject: &Subject, stream: &'a Stream) -> Self {
        let is = |labels: &'a Labels, value| Some(Self::Is(&labels.codes, labels.code(value)?));
        let share = match subject {
            Subject::Kind(kind) => is(&stream.kinds, kind),
            Subject::Label { field, value } => {
                stream.labels.iter().find(|it| it.name == *field).and_then(|labels| is(labels, value))
            }
            Subject::Presence(field) => stream.field(field).map(Self::Has),
            Subject::Number { field, unit } => {
                let found = stream.numbers.iter().find(|it| it.name == *field && it.unit == *unit);
                return found.map_or(Self::Constant(f64::NAN), |field| Self::Values(&field.values));
            }
        };
        share.unwrap_or(Self::Constant(0.0))
    }

    /// NaN where the event has no value.
    pub fn at(self, event: usize) -> f64 {
        match self {
            Self::Is(codes, code) => f64::from(u8::from(codes[event] == code)),
            Self::Has(values) => f64::from(u8::from(!values[event].is_nan())),
            Self::Values(values) => values[event],
            Self::Constant(value) => value,
        }
    }

    pub fn mean(self, events: Range<usize>) -> f64 {
        mean(events.map(|event| self.at(event)))
    }

    /// The sum of the values, and their number.
    pub fn total(self, events: Range<usize>) -> (f64, f64) {
        let values = events.map(|event| self.at(event)).filter(|value| !value.is_nan());
        values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0))
    }
}
