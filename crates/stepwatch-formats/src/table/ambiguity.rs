//! What one cell leaves open and another may settle: the decimal mark and the order of dates.

use crate::date::{ByOrder, Micros};
use crate::message::quoted;
use crate::number::{Number, Spelling, as_thousands};
use crate::{DateOrder, DecimalMark, Note, Place, ReadError};

/// A cell that a message can point at.
#[derive(Clone)]
struct Witness {
    line: u64,
    text: String,
}

impl Witness {
    #[cold]
    fn new(line: u64, text: &str) -> Self {
        Self { line, text: quoted(text) }
    }
}

/// The first value of each kind, by [`DecimalMark`].
pub(super) struct Decimals {
    given: Option<DecimalMark>,
    shown: [Option<Witness>; 2],
    doubtful: [Option<Witness>; 2],
}

impl Decimals {
    pub fn new(given: Option<DecimalMark>) -> Self {
        Self { given, shown: [None, None], doubtful: [None, None] }
    }

    /// The value, and its mark if that is still in doubt.
    #[inline(always)]
    pub fn read<'a>(
        &mut self,
        number: Number,
        line: u64,
        text: impl Fn() -> &'a str,
    ) -> (f64, Option<DecimalMark>) {
        match number.spelling {
            Spelling::Whole => {}
            Spelling::Shows(mark) => {
                self.shown[mark as usize].get_or_insert_with(|| Witness::new(line, text()));
            }
            Spelling::Doubtful(mark) => {
                self.doubtful[mark as usize].get_or_insert_with(|| Witness::new(line, text()));
                match self.settled() {
                    None => return (number.value, Some(mark)),
                    Some(decimal) if decimal != mark => return (as_thousands(number.value), None),
                    Some(_) => {}
                }
            }
        }
        (number.value, None)
    }

    fn settled(&self) -> Option<DecimalMark> {
        self.given.or(match self.shown {
            [Some(_), _] => Some(DecimalMark::Point),
            [_, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        })
    }

    /// The table's decimal mark, once every value has been read.
    pub fn finish(&self, file: &str, delimiter: u8, notes: &mut Vec<Note>) -> Result<DecimalMark, ReadError> {
        let at = |witness: &Witness| Place::line(file, witness.line);
        if let Some(given) = self.given {
            return match &self.shown[1 - given as usize] {
                Some(other) => Err(at(other).error(format!(
                    "{} contradicts `--decimal {given}`; correct the value or the flag",
                    other.text
                ))),
                None => Ok(given),
            };
        }
        match (&self.shown, &self.doubtful) {
            ([Some(point), Some(comma)], [Some(doubtful), _] | [_, Some(doubtful)]) => Err(at(doubtful).error(format!(
                "{} is ambiguous, because line {} has {} and line {} has {}; use one decimal mark throughout",
                doubtful.text, point.line, point.text, comma.line, comma.text
            ))),
            ([None, None], [_, Some(doubtful)]) => Err(at(doubtful).error(format!(
                "{} is ambiguous, and no other value settles it; pass `--decimal comma` if the comma marks \
                 decimals, or `--decimal point` if it separates thousands",
                doubtful.text
            ))),
            // Semicolons come from the countries where a point separates thousands.
            ([None, None], [Some(doubtful), None]) if delimiter == b';' => {
                notes.push(at(doubtful).note(format!(
                    "{} is ambiguous and was read with a decimal point, as were the values like it; pass \
                     `--decimal comma` if the point separates thousands, or `--decimal point` if this is right",
                    doubtful.text
                )));
                Ok(DecimalMark::Point)
            }
            _ => Ok(self.settled().unwrap_or(DecimalMark::Point)),
        }
    }
}

/// The date orders that every date so far allows.
pub(super) struct DateOrders {
    given: Option<DateOrder>,
    possible: [bool; 3],
    /// The last date that ruled one out.
    narrowed_by: Option<Witness>,
}

impl DateOrders {
    pub fn new(given: Option<DateOrder>) -> Self {
        let possible = std::array::from_fn(|order| given.is_none_or(|given| given as usize == order));
        Self { given, possible, narrowed_by: None }
    }

    /// Rules out the orders in which the date does not exist. Returns whether there were any.
    pub fn narrow(&mut self, readings: &ByOrder, line: u64, text: &str) -> Result<bool, String> {
        let possible = std::array::from_fn(|order| self.possible[order] && readings[order].is_some());
        if possible == self.possible {
            return Ok(false);
        }
        if possible.contains(&true) {
            (self.possible, self.narrowed_by) = (possible, Some(Witness::new(line, text)));
            return Ok(true);
        }
        let text = quoted(text);
        Err(match (self.given, &self.narrowed_by) {
            (Some(given), _) => {
                format!("{text} is not a date with `--date-order {given}`; correct the date or the flag")
            }
            (None, Some(other)) => format!(
                "{text} has day and month in another order than {} on line {}; write all dates one way",
                other.text, other.line
            ),
            (None, None) => format!("{text} is not a date"),
        })
    }

    /// The date, if it is the same in every order that is left.
    pub fn resolve(&self, readings: &ByOrder) -> Option<Micros> {
        let mut left =
            readings.iter().zip(self.possible).filter_map(|(&time, possible)| time.filter(|_| possible));
        left.next().filter(|&first| left.all(|other| other == first))
    }

    pub fn why_ambiguous(&self, text: &str) -> String {
        let choices = [
            "`--date-order dmy` if the day",
            "`--date-order mdy` if the month",
            "`--date-order ymd` if the year",
        ];
        let left: Vec<_> = choices
            .into_iter()
            .zip(self.possible)
            .filter_map(|(choice, possible)| possible.then_some(choice))
            .collect();
        format!(
            "the date {} is ambiguous, and no other date settles it; pass {} comes first",
            quoted(text),
            left.join(" comes first, or ")
        )
    }
}
