//! The events of one run, as columns.

use stepwatch_model::{Better, Unit};

use crate::dotnet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    JsonLines,
    /// .NET's EventPipe trace. Its events here are its garbage collections.
    NetTrace,
}

/// One number about a whole stream.
#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    pub name: String,
    /// Times are nanoseconds and sizes bytes, whatever the name says: see [`par_factor`](crate::par_factor).
    pub unit: Unit,
    pub better: Better,
    /// Finite.
    pub value: f64,
    /// It counts a kind of event, so a stream that lacks this metric had none.
    pub zero_if_absent: bool,
}

impl Metric {
    pub(crate) fn new(name: impl Into<String>, unit: Unit, value: f64) -> Self {
        Self { name: name.into(), unit, better: Better::Lower, value, zero_if_absent: false }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stream {
    pub format: Format,
    /// What the user should know, such as lost events. Each reads on after the file's name and a colon.
    pub notes: Vec<String>,
    /// Nothing was lost or cut off. Otherwise the metrics cover only part of the run.
    pub is_complete: bool,
    pub(crate) kinds: Labels,
    pub(crate) labels: Vec<Labels>,
    pub(crate) numbers: Vec<Numbers>,
    pub(crate) metrics: Vec<Metric>,
}

impl Stream {
    /// How many events are kept for [`parting`](crate::parting).
    pub fn len(&self) -> usize {
        self.kinds.codes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The metrics worth recording for every run. One that the stream cannot give is left out.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// One of those, or of the further ones that a score may name, such as `PromotedMB_95PWhereIsGen1`.
    pub fn metric(&self, name: &str) -> Option<Metric> {
        let usual = self.metrics.iter().find(|metric| metric.name == name).cloned();
        usual.or_else(|| (self.format == Format::NetTrace).then(|| dotnet::metric(self, name))?)
    }

    /// The kind of each event, in order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|event| self.kinds.at(event).unwrap_or_default())
    }

    /// The time from the first event to the last, in the unit of their clock.
    pub fn span(&self) -> Option<(f64, Unit)> {
        let intervals = self.numbers.iter().find(|field| field.name == INTERVAL)?;
        Some((intervals.values.iter().filter(|it| it.is_finite()).sum(), intervals.unit.clone()))
    }

    /// A numeric field of each event, NaN where an event lacks it.
    pub fn field(&self, name: &str) -> Option<&[f64]> {
        self.numbers.iter().find(|field| field.name == name).map(|field| &field.values[..])
    }
}

/// A numeric field.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Numbers {
    pub name: String,
    pub unit: Unit,
    /// One for each event; NaN where it has none.
    pub values: Vec<f64>,
}

/// A field that takes a few values as text.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Labels {
    pub name: String,
    pub values: Vec<String>,
    /// One for each event: a place in `values`, or [`Labels::NONE`].
    pub codes: Vec<u8>,
}

impl Labels {
    pub const NONE: u8 = u8::MAX;

    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn code(&self, value: &str) -> Option<u8> {
        self.values.iter().position(|known| known == value).map(|code| code as u8)
    }

    /// The value's code, unless it would be one more than `most` values.
    pub fn admit(&mut self, value: &str, most: u8) -> Option<u8> {
        self.code(value).or_else(|| {
            let code = u8::try_from(self.values.len()).ok().filter(|&code| code < most)?;
            self.values.push(value.into());
            Some(code)
        })
    }

    pub fn at(&self, event: usize) -> Option<&str> {
        self.values.get(usize::from(*self.codes.get(event)?)).map(String::as_str)
    }
}

/// The field that holds the time since the event before.
pub(crate) const INTERVAL: &str = "interval";
