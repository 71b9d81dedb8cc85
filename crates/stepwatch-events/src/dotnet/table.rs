//! Collections as the columns of a stream: about 80 bytes each, however large the trace.

use stepwatch_model::Unit;

use crate::stream::{INTERVAL, Labels, Numbers};
use crate::{Format, Stream};

/// Hours of the busiest collector.
pub(super) const MOST_COLLECTIONS: usize = 2_000_000;

/// The runtime's number for that type of collection.
pub(super) const BACKGROUND: u32 = 1;

const GENERATIONS: [&str; 3] = ["gen 0", "gen 1", "gen 2"];
/// In the order of the runtime's numbers. A foreground collection interrupts a background one.
const TYPES: [&str; 3] = ["blocking", "background", "foreground"];
const REASONS: [&str; 15] = [
    "AllocSmall",
    "Induced",
    "LowMemory",
    "Empty",
    "AllocLarge",
    "OutOfSpaceSOH",
    "OutOfSpaceLOH",
    "InducedNotForced",
    "Internal",
    "InducedLowMemory",
    "InducedCompacting",
    "LowMemoryHost",
    "PMFullGC",
    "LowMemoryHostBlocking",
    "other",
];

#[derive(Debug, Clone, Copy)]
pub(crate) enum Field {
    Interval,
    Pause,
    Duration,
    Suspension,
    Pinned,
    HeapBefore,
    HeapAfter,
    Promoted,
    Fragmentation,
}

/// In the order of [`Field`].
const FIELDS: [(&str, Unit); 9] = [
    (INTERVAL, Unit::Nanoseconds),
    ("pause", Unit::Nanoseconds),
    ("duration", Unit::Nanoseconds),
    ("suspension", Unit::Nanoseconds),
    ("pinned_objects", Unit::Unspecified),
    ("heap_before", Unit::Bytes),
    ("heap_after", Unit::Bytes),
    ("promoted", Unit::Bytes),
    ("fragmentation", Unit::Bytes),
];

impl Field {
    pub fn name(self) -> &'static str {
        FIELDS[self as usize].0
    }
}

#[derive(Default)]
pub(super) struct Table {
    generations: Vec<u8>,
    types: Vec<u8>,
    reasons: Vec<u8>,
    compacts: Vec<u8>,
    numbers: [Vec<f64>; FIELDS.len()],
}

impl Table {
    pub fn len(&self) -> usize {
        self.generations.len()
    }

    /// A new row, unless the table is full.
    pub fn push(&mut self, generation: u32, reason: u32, kind: u32) -> Option<usize> {
        let row = Some(self.len()).filter(|&row| row < MOST_COLLECTIONS)?;
        self.generations.push(code(generation, &GENERATIONS));
        self.types.push(code(kind, &TYPES));
        self.reasons.push(code(reason, &REASONS));
        self.compacts.push(Labels::NONE);
        self.numbers.iter_mut().for_each(|column| column.push(f64::NAN));
        Some(row)
    }

    /// What the collector decided once it had begun.
    pub fn settle(&mut self, row: usize, generation: u32, compacts: bool) {
        if u32::from(self.types[row]) != BACKGROUND {
            self.generations[row] = code(generation, &GENERATIONS);
        }
        self.compacts[row] = compacts.into();
    }

    pub fn add(&mut self, row: usize, field: Field, value: f64) {
        let cell = &mut self.numbers[field as usize][row];
        *cell = if cell.is_nan() { value } else { *cell + value };
    }

    /// It has no metrics or notes yet.
    pub fn into_stream(self) -> Stream {
        let labels = |name: &str, values: &[&str], codes| Labels {
            name: name.into(),
            values: values.iter().map(|&value| value.into()).collect(),
            codes,
        };
        let numbers = |((name, unit), values): ((&str, Unit), _)| Numbers { name: name.into(), unit, values };
        Stream {
            format: Format::NetTrace,
            notes: Vec::new(),
            is_complete: true,
            kinds: labels("generation", &GENERATIONS, self.generations),
            labels: vec![
                labels("type", &TYPES, self.types),
                labels("reason", &REASONS, self.reasons),
                labels("compacts", &["false", "true"], self.compacts),
            ],
            numbers: FIELDS.into_iter().zip(self.numbers).map(numbers).collect(),
            metrics: Vec::new(),
        }
    }
}

pub(super) fn is_background(stream: &Stream, event: usize) -> bool {
    u32::from(stream.labels[0].codes[event]) == BACKGROUND
}

fn code(number: u32, names: &[&str]) -> u8 {
    number.min(names.len() as u32 - 1) as u8
}
