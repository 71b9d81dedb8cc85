//! Events into columns, within a fixed amount of memory.

use stepwatch_model::Unit;

use crate::stream::{Labels, Numbers};

const MOST_KINDS: u8 = 100;
/// Of numbers, and again of text.
const MOST_FIELDS: usize = 64;
/// Text that takes more values than this is an id or a message, which no two runs need share.
const MOST_VALUES: u8 = 16;
/// Events times fields. Dozens of streams are held at once, and this keeps each near 32 MB.
const MOST_CELLS: usize = 4_000_000;

const OTHER_KINDS: &str = "other";

#[derive(Default)]
pub(super) struct Columns {
    kinds: Labels,
    labels: Vec<Labels>,
    numbers: Vec<Numbers>,
    /// The text fields that took too many values.
    free_text: Vec<String>,
    is_full: bool,
    has_too_many_fields: bool,
}

impl Columns {
    /// Begins an event, to which the fields that follow belong.
    pub fn start(&mut self, kind: &str) {
        self.is_full |= self.kinds.codes.len() * (1 + self.numbers.len() + self.labels.len()) >= MOST_CELLS;
        if !self.is_full {
            let code =
                self.kinds.admit(kind, MOST_KINDS).or_else(|| self.kinds.admit(OTHER_KINDS, MOST_KINDS + 1));
            self.kinds.codes.push(code.unwrap_or(Labels::NONE));
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.numbers.retain(|field| field.name != name);
    }

    pub fn number(&mut self, name: &str, unit: Unit, value: f64) {
        let known = self.numbers.iter().position(|field| field.name == name && field.unit == unit);
        if !self.has_room(known.is_none(), self.numbers.len()) {
            return;
        }
        let place = known.unwrap_or(self.numbers.len());
        if known.is_none() {
            self.numbers.push(Numbers { name: name.into(), unit, values: Vec::new() });
        }
        set_last(&mut self.numbers[place].values, self.kinds.codes.len(), value, f64::NAN);
    }

    pub fn label(&mut self, name: &str, value: &str) {
        if self.free_text.iter().any(|known| known == name) {
            return;
        }
        let known = self.labels.iter().position(|field| field.name == name);
        if !self.has_room(known.is_none(), self.labels.len() + self.free_text.len()) {
            return;
        }
        let place = known.unwrap_or(self.labels.len());
        if known.is_none() {
            self.labels.push(Labels::named(name));
        }
        match self.labels[place].admit(value, MOST_VALUES) {
            Some(code) => set_last(&mut self.labels[place].codes, self.kinds.codes.len(), code, Labels::NONE),
            None => self.free_text.push(self.labels.remove(place).name),
        }
    }

    fn has_room(&mut self, is_new: bool, fields: usize) -> bool {
        let too_wide = (fields + 2) * self.kinds.codes.len() > 2 * MOST_CELLS;
        let is_refused = is_new && (fields >= MOST_FIELDS || too_wide);
        self.has_too_many_fields |= is_refused && !self.is_full;
        !self.is_full && !is_refused
    }

    /// The kinds, the fields, and notes of what was left out.
    pub fn finish(mut self) -> (Labels, Vec<Labels>, Vec<Numbers>, Vec<String>) {
        let events = self.kinds.codes.len();
        self.labels.iter_mut().for_each(|field| field.codes.resize(events, Labels::NONE));
        self.numbers.iter_mut().for_each(|field| field.values.resize(events, f64::NAN));
        // Such a field is known by name and has no values, so that other runs do not seem to differ in it.
        self.labels.extend(self.free_text.iter().map(|name| Labels::named(name)));
        let notes = [
            (
                self.is_full,
                format!("is long, so only its first {events} events are compared with other runs"),
            ),
            (self.has_too_many_fields, "has too many fields, so the later ones are not compared".into()),
            (
                self.kinds.values.len() > MOST_KINDS.into(),
                format!("has over {MOST_KINDS} kinds of event, so the later ones count as `{OTHER_KINDS}`"),
            ),
        ];
        let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        (self.kinds, self.labels, self.numbers, notes)
    }
}

fn set_last<T: Copy>(column: &mut Vec<T>, events: usize, value: T, missing: T) {
    column.resize(events - 1, missing);
    column.push(value);
}
