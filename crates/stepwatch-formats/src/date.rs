//! Dates and times as people, git and spreadsheets write them. Without a zone they are in UTC.

use jiff::civil::Date;

use crate::DateOrder;
use crate::text::is_among;

/// Microseconds since 1970.
pub(crate) type Micros = i64;

pub(crate) const SECOND: Micros = 1_000_000;
const MINUTE: Micros = 60 * SECOND;
const HOUR: Micros = 60 * MINUTE;
const DAY: Micros = 24 * HOUR;

/// What a date means in each [`DateOrder`]; `None` where there is no such day.
pub(crate) type ByOrder = [Option<Micros>; 3];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Parsed {
    Known(Micros),
    ByOrder(ByOrder),
}

#[inline]
pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Option<Parsed> {
    parse_utc(text.as_bytes()).map(Parsed::Known).or_else(|| match parse_count(text) {
        Some(time) => Some(Parsed::Known(time)),
        None => Parts::of(text)?.resolve(order),
    })
}

/// A time that needs no order to be understood.
pub(crate) fn parse_known(text: &str) -> Option<Micros> {
    match parse(text, None)? {
        Parsed::Known(time) => Some(time),
        Parsed::ByOrder(_) => None,
    }
}

/// Whether the text is a time of day without a date.
pub(crate) fn is_clock(text: &str) -> bool {
    Parts::of(text).is_some_and(|parts| parts.clock.is_some() && parts.count == 0)
}

/// The time as ISO 8601 writes it, or the day alone.
pub(crate) fn iso(time: Micros, day_only: bool) -> String {
    let mut text =
        jiff::Timestamp::from_microsecond(time).map_or_else(|_| time.to_string(), |time| time.to_string());
    if day_only && time % DAY == 0 {
        text.truncate(text.find('T').unwrap_or(text.len()));
    }
    text
}

/// `2024-01-31T12:00:00Z`, the spelling of large files, which is worth a path of its own.
#[inline(always)]
pub(crate) fn parse_utc(text: &[u8]) -> Option<Micros> {
    let (stamp, zone) = text.split_first_chunk::<19>()?;
    if !matches!(zone, b"Z" | b"" | b"+00:00") || !matches!(stamp[10], b'T' | b' ') {
        return None;
    }
    let (day, time) =
        (three_pairs(stamp[2..].first_chunk()?, b'-')?, three_pairs(stamp.last_chunk()?, b':')?);
    let century = match stamp[..2] {
        [b'2', b'0'] => 2000,
        [b'1', b'9'] => 1900,
        _ => return None,
    };
    Some(midnight(century + day[0], day[1], day[2])? + clock(time[0], time[1], time[2])?)
}

/// The numbers in `12:34:56`, with all eight bytes checked and combined at once.
#[inline(always)]
fn three_pairs(text: &[u8; 8], mark: u8) -> Option<[i64; 3]> {
    let digits =
        u64::from_le_bytes(*text) ^ u64::from_le_bytes([b'0', b'0', mark, b'0', b'0', mark, b'0', b'0']);
    // Adding these sets the top bit of a digit above 9 and of a mark that differs.
    let limits = u64::from_le_bytes([118, 118, 127, 118, 118, 127, 118, 118]);
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8).to_le_bytes();
    ((digits | digits.wrapping_add(limits)) & 0x8080_8080_8080_8080 == 0)
        .then(|| [pairs[0], pairs[3], pairs[6]].map(i64::from))
}

#[inline(always)]
fn midnight(year: i64, month: i64, day: i64) -> Option<Micros> {
    let day = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    // Counting years from March puts the leap day last.
    let (year, month) = (u32::try_from(day.year()).ok()?, day.month() as u32);
    let (year, month) = if month > 2 { (year, month - 3) } else { (year.checked_sub(1)?, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 + day.day() as u32;
    const DAYS_TO_1970: i64 = 719_469;
    Some((i64::from(days) - DAYS_TO_1970) * DAY)
}

#[inline(always)]
fn clock(hour: i64, minute: i64, second: i64) -> Option<Micros> {
    (hour <= 24 && minute < 60 && second <= 60).then(|| hour * HOUR + minute * MINUTE + second * SECOND)
}

/// A bare number, told by its size: a spreadsheet's serial day from 1954 on, `20240131`,
/// `20240131120000`, or a Unix time from 1973 on in seconds or a finer unit.
fn parse_count(text: &str) -> Option<Micros> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (count, millionths) = (whole.parse::<i64>().ok()?, millionths(fraction));
    let compact_day = |day: i64| midnight(day / 10_000, day / 100 % 100, day % 100);
    match whole.len() {
        5 if (20_000..80_000).contains(&count) => {
            const SERIAL_OF_1970: i64 = 25_569;
            let day_fraction: f64 = format!("0.{fraction}").parse().ok()?;
            Some((count - SERIAL_OF_1970) * DAY + (day_fraction * 86_400.0).round() as i64 * SECOND)
        }
        8 if (1900..2200).contains(&(count / 10_000)) => compact_day(count),
        9 | 10 => Some(count * SECOND + millionths),
        12 | 14 if whole.starts_with("20") => {
            let count = if whole.len() == 12 { count * 100 } else { count };
            Some(
                compact_day(count / 1_000_000)?
                    + clock(count / 10_000 % 100, count / 100 % 100, count % 100)?,
            )
        }
        12 | 13 => Some(count * 1000 + millionths / 1000),
        15 | 16 => Some(count),
        18 | 19 => Some(count / 1000),
        _ => None,
    }
}

/// The digits after a decimal mark.
fn millionths(digits: &str) -> i64 {
    digits.bytes().chain([b'0'; 6]).take(6).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The pieces of a written date, in whatever order they came.
#[derive(Default)]
struct Parts {
    /// Year, month and day as far as they are in digits, each with how many digits it has.
    numbers: [(i64, usize); 3],
    count: usize,
    month: Option<i64>,
    clock: Option<Micros>,
    offset: Micros,
    dashed: bool,
}

impl Parts {
    fn of(text: &str) -> Option<Self> {
        let mut parts = Self::default();
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let after = &rest[next.len_utf8()..];
            rest = match next {
                '0'..='9' => parts.take_digits(rest)?,
                'a'..='z' | 'A'..='Z' => parts.take_word(rest)?,
                '+' if parts.clock.is_some() => parts.take_offset(after, 1)?,
                '-' | '\u{2212}' if parts.clock.is_some() => parts.take_offset(after, -1)?,
                // A zone's name, which only repeats the offset before it.
                '(' | '[' if parts.clock.is_some() => "",
                '-' | '/' | '.' | ',' | '_' | '年' | '月' | '日' | ' ' | '\u{a0}' | '\u{202f}' => {
                    parts.dashed |= next == '-';
                    after
                }
                _ => return None,
            };
        }
        Some(parts)
    }

    fn take_digits<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (digits, rest) = split_digits(text);
        let number = i64::from(digits.parse::<u32>().ok()?);
        if rest.starts_with(':') && self.clock.is_none() {
            return self.take_clock(number, &rest[1..]);
        }
        match (digits.len(), self.count) {
            (8, 0) => {
                self.numbers = [(number / 10_000, 4), (number / 100 % 100, 2), (number % 100, 2)];
                self.count = 3;
            }
            (6, 3) if self.clock.is_none() => {
                self.clock = Some(clock(number / 10_000, number / 100 % 100, number % 100)?)
            }
            (1 | 2 | 4, 0..3) => {
                self.numbers[self.count] = (number, digits.len());
                self.count += 1;
            }
            _ => return None,
        }
        Some(rest)
    }

    fn take_clock<'a>(&mut self, hour: i64, text: &'a str) -> Option<&'a str> {
        let (minute, rest) = split_digits(text);
        let (second, rest) = rest.strip_prefix(':').map_or(("0", rest), split_digits);
        let (fraction, rest) = rest.strip_prefix(['.', ',']).map_or(("", rest), split_digits);
        self.clock = Some(clock(hour, minute.parse().ok()?, second.parse().ok()?)? + millionths(fraction));
        Some(rest)
    }

    fn take_offset<'a>(&mut self, text: &'a str, sign: i64) -> Option<&'a str> {
        let (digits, rest) = split_digits(text);
        let (hours, (minutes, rest)) = match digits.len() {
            4 => (&digits[..2], (&digits[2..], rest)),
            _ => (digits, rest.strip_prefix(':').map_or(("0", rest), split_digits)),
        };
        self.offset = sign * clock(hours.parse().ok()?, minutes.parse().ok()?, 0)?;
        Some(rest)
    }

    fn take_word<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        const MONTHS: &str =
            "january february march april may june july august september october november december";
        const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
        const ZONES: [(&str, i64); 9] = [
            ("pst", -8),
            ("pdt mst", -7),
            ("mdt", -6),
            ("cdt est", -5),
            ("edt", -4),
            ("cet bst", 1),
            ("cest eet", 2),
            ("eest", 3),
            ("jst kst", 9),
        ];
        let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let abbreviates = |name: &str| {
            word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        if is_among(word, "t z utc gmt at of st nd rd th") || WEEKDAYS.split(' ').any(abbreviates) {
            return Some(rest);
        }
        if let Some(month) = MONTHS.split(' ').position(abbreviates) {
            self.month = Some(month as i64 + 1);
        } else if is_among(word, "am pm") {
            let afternoon = if word.starts_with(['p', 'P']) { 12 * HOUR } else { 0 };
            self.clock = Some(self.clock? % (12 * HOUR) + afternoon);
        } else {
            self.offset = ZONES.iter().find(|(names, _)| is_among(word, names))?.1 * HOUR;
        }
        Some(rest)
    }

    fn resolve(&self, order: Option<DateOrder>) -> Option<Parsed> {
        let at = |(year, digits): (i64, usize), month: i64, day: i64| {
            // Two digits are read as POSIX's `strptime` reads them.
            let century = match (digits, year) {
                (4, _) => 0,
                (2, ..69) => 2000,
                (2, _) => 1900,
                _ => return None,
            };
            Some(midnight(century + year, month, day)? + self.clock.unwrap_or(0) - self.offset)
        };
        let year_first = order == Some(DateOrder::Ymd);
        match (self.month, &self.numbers[..self.count]) {
            (Some(month), &[year @ (_, 4), (day, _)]) => at(year, month, day).map(Parsed::Known),
            (Some(month), &[year @ (_, 2), (day, 1..=2)]) if year_first => {
                at(year, month, day).map(Parsed::Known)
            }
            (Some(month), &[(day, _), year]) => at(year, month, day).map(Parsed::Known),
            (None, &[year @ (_, 4), (month, _), (day, _)]) => at(year, month, day).map(Parsed::Known),
            (None, &[first, second, third]) => {
                // `31/12/24` is not thought to be in 2031 unless the user says so; `31-12-24` may be.
                let ymd = (year_first || self.dashed).then(|| at(first, second.0, third.0)).flatten();
                let readings = [at(third, second.0, first.0), at(third, first.0, second.0), ymd];
                readings.iter().any(Option::is_some).then_some(Parsed::ByOrder(readings))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
