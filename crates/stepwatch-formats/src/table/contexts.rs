//! All that a row says of a sample beyond its series, commit and value, stored once per combination.

use stepwatch_model::Better;

use super::batch::not_a_number;
use super::layout::{Layout, Leaning};
use super::names;
use super::records::Record;
use super::spreadsheet::unguarded;
use crate::interner::Interner;
use crate::message::quoted;
use crate::text::clean_name;
use crate::units::Scale;
use crate::{DecimalMark, number};

/// A column that nobody declared is dropped when it has more values than this...
pub(super) const MAX_VALUES: usize = 1000;
/// ...and each time the columns together have this many more combinations, the most varied one is.
const MAX_COMBINATIONS: usize = 20_000;

/// Joins cells into one key. It is ASCII's unit separator.
pub(super) const JOINT: char = '\x1f';

/// What a row says of its value's unit and direction.
pub(super) struct Declared {
    /// `None` leaves it to the header.
    pub scale: Option<Scale>,
    pub better: Option<Better>,
    pub exact: Option<bool>,
}

pub(super) struct Context {
    /// A place in [`Contexts::declared`].
    pub declared: u32,
    /// The value's mark, if it was not yet known to be the decimal one.
    pub doubt: Option<DecimalMark>,
    /// For each loose column, a place in its values. 0 is the empty cell.
    pub labels: Box<[u32]>,
    /// A place in [`Contexts::runs`].
    pub run: Option<u32>,
}

#[derive(Default)]
pub(super) struct LooseValues {
    pub values: Interner,
    pub dropped: bool,
}

#[derive(Default)]
pub(super) struct Contexts {
    pub all: Vec<Context>,
    pub declared: Vec<Declared>,
    pub loose: Vec<LooseValues>,
    pub runs: Interner,
    /// In a table without any column for them, the context of all values that are just a number.
    pub of_bare_values: Option<u32>,
    ids: Interner,
    declared_ids: Interner,
    key: String,
}

/// One value in its row.
#[derive(Clone, Copy)]
pub(super) struct ValueCell<'a> {
    pub record: Record<'a>,
    pub column: usize,
    pub suffix: &'a str,
    pub doubt: Option<DecimalMark>,
}

impl Contexts {
    pub fn new(layout: &Layout) -> Self {
        let mut contexts = Self::default();
        contexts.loose.resize_with(layout.loose.len(), LooseValues::default);
        for loose in &mut contexts.loose {
            loose.values.intern("");
        }
        contexts
    }

    pub fn of(&mut self, cell: ValueCell, layout: &Layout) -> Result<u32, String> {
        self.key.clear();
        if !cell.suffix.is_empty() {
            self.key.push_str(cell.suffix);
        }
        for column in [layout.unit, layout.better, layout.exact].into_iter().flatten() {
            self.key.push(JOINT);
            self.key.push_str(cell.record.cell(column));
        }
        let declared_len = self.key.len();
        for (loose, seen) in layout.loose.iter().zip(&self.loose) {
            self.key.push(JOINT);
            self.key.push_str(if seen.dropped { "" } else { cell.record.cell(loose.column) });
        }
        if let Some(column) = layout.run {
            self.key.push(JOINT);
            self.key.push_str(cell.record.cell(column));
        }
        if let Some(mark) = cell.doubt {
            self.key.push(JOINT);
            self.key.push_str(mark.as_str());
        }
        let id = self.ids.intern(&self.key);
        if id as usize == self.all.len() {
            self.add(cell, layout, declared_len)?;
            if self.key.is_empty() {
                self.of_bare_values = Some(id);
            }
        }
        Ok(id)
    }

    fn add(&mut self, cell: ValueCell, layout: &Layout, declared_len: usize) -> Result<(), String> {
        let declared = self.declared_ids.intern(&self.key[..declared_len]);
        if declared as usize == self.declared.len() {
            self.declared.push(Declared::of(cell, layout)?);
        }
        let labels = layout.loose.iter().zip(&mut self.loose).map(|(loose, seen)| {
            if seen.dropped {
                0
            } else {
                seen.values.intern(&clean_name(unguarded(cell.record.cell(loose.column))))
            }
        });
        let run = Some(cell.record.optional(layout.run))
            .filter(|run| !run.is_empty())
            .map(|run| self.runs.intern(run));
        self.all.push(Context { declared, doubt: cell.doubt, labels: labels.collect(), run });

        let undeclared = layout.loose.iter().zip(&mut self.loose).filter_map(|(loose, seen)| {
            (matches!(loose.leaning, Leaning::Unknown | Leaning::NamedLikeFact)
                && loose.key != "cpu"
                && !seen.dropped)
                .then_some(seen)
        });
        if let Some(most_varied) = undeclared.max_by_key(|seen| seen.values.len()) {
            // The empty cell has a place too.
            let values = most_varied.values.len() - 1;
            most_varied.dropped = values > MAX_VALUES
                || self.all.len().is_multiple_of(MAX_COMBINATIONS) && values > MAX_VALUES / 10;
        }
        Ok(())
    }
}

impl Declared {
    fn of(cell: ValueCell, layout: &Layout) -> Result<Self, String> {
        let said = |column| Some(cell.record.optional(column)).filter(|text| !number::is_missing(text));
        let unit = said(layout.unit).map(unguarded);
        let scale = if cell.suffix.is_empty() {
            unit.map(Scale::of)
        } else {
            // Without this, `12abc` and `3 or 4` would pass for numbers.
            let is_named_elsewhere = unit == Some(cell.suffix)
                || layout.measures.iter().any(|measure| measure.unit == cell.suffix);
            let scale =
                Scale::known(cell.suffix).or_else(|| is_named_elsewhere.then(|| Scale::of(cell.suffix)));
            Some(scale.ok_or_else(|| not_a_number(cell.record.cell(cell.column), layout, cell.column))?)
        };
        let better = said(layout.better).map(|text| {
            names::direction(text)
                .ok_or_else(|| format!("`better` is {}; write `lower` or `higher`", quoted(text)))
        });
        let exact = said(layout.exact).map(|text| {
            names::truth(text).ok_or_else(|| format!("`exact` is {}; write `true` or `false`", quoted(text)))
        });
        Ok(Self { scale, better: better.transpose()?, exact: exact.transpose()? })
    }
}
