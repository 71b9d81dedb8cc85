//! Numbers as people and spreadsheets write them.

use crate::DecimalMark;
use crate::text::is_among;

/// What a number's spelling shows of its file's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Nothing: `1234`.
    Whole,
    /// `12.5` and `1,234,567` show a point; `12,5` and `1.234,5` a comma.
    Shows(DecimalMark),
    /// In `1,234` the mark may be the decimal one or separate thousands.
    Doubtful(DecimalMark),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Number {
    /// Finite. A doubtful mark is taken as the decimal one.
    pub value: f64,
    pub spelling: Spelling,
    /// How many bytes at the end of the text follow the number, as its unit would.
    pub suffix_len: u8,
}

impl Number {
    /// What follows the number in the text that it was parsed from.
    #[inline]
    pub fn suffix(self, text: &str) -> &str {
        &text[text.len() - usize::from(self.suffix_len)..]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Parsed {
    Number(Number),
    /// Empty, NaN, infinite, or a word for "no result".
    Missing,
    Garbage,
}

impl Parsed {
    pub fn number(self) -> Option<Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

/// A short number such as `1234.5`, which is nearly every cell of a large table. The result is
/// correctly rounded, because both the digits and the power of ten are exact as floats.
#[inline(always)]
pub(crate) fn parse_short(text: &[u8]) -> Option<Number> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if text.len() > POWERS.len() {
        return None;
    }
    let read_digits = |mut sum: i64, mut at: usize| {
        while let Some(&digit @ b'0'..=b'9') = text.get(at) {
            sum = sum * 10 + i64::from(digit - b'0');
            at += 1;
        }
        (sum, at)
    };
    let (whole, point) = read_digits(0, 0);
    let (value, spelling) = match text.get(point) {
        _ if point == 0 => return None,
        None => (whole as f64, Spelling::Whole),
        Some(b'.') => {
            let (digits, end) = read_digits(whole, point + 1);
            if end < text.len() {
                return None;
            }
            let mark = DecimalMark::Point;
            let spelling = if could_separate_thousands(text, point) {
                Spelling::Doubtful(mark)
            } else {
                Spelling::Shows(mark)
            };
            (digits as f64 / POWERS[end - point - 1], spelling)
        }
        Some(_) => return None,
    };
    Some(Number { value, spelling, suffix_len: 0 })
}

/// A short number such as `12,345.6`, with one comma and decimals.
pub(crate) fn parse_thousands(text: &[u8]) -> Option<Number> {
    let comma = text.iter().take(4).position(|&byte| byte == b',').filter(|&comma| comma > 0)?;
    let mut plain = [0; 16];
    plain.get_mut(..text.len()).filter(|_| text.get(comma + 4) == Some(&b'.'))?.copy_from_slice(text);
    plain.copy_within(..comma, 1);
    let number = parse_short(&plain[1..text.len()])?;
    Some(Number { spelling: Spelling::Shows(DecimalMark::Point), ..number })
}

pub(crate) fn parse(text: &str) -> Parsed {
    match fast_float2::parse::<f64, _>(text) {
        Ok(value) if value.is_finite() => {
            Parsed::Number(Number { value, spelling: plain_spelling(text.as_bytes()), suffix_len: 0 })
        }
        Ok(_) => Parsed::Missing,
        Err(_) if is_missing(text) => Parsed::Missing,
        Err(_) => match parse_decorated(text) {
            Some(number) if number.value.is_finite() => Parsed::Number(number),
            Some(_) => Parsed::Missing,
            None => Parsed::Garbage,
        },
    }
}

/// The value of a doubtful number whose mark turned out to separate thousands.
pub(crate) fn as_thousands(value: f64) -> f64 {
    (value * 1000.0).round()
}

pub(crate) fn is_missing(text: &str) -> bool {
    const WORDS: &str = "n/a n.a. na nan -nan null nil none undefined missing - -- --- – — ? . ∞ -∞ +∞ \\n <na> nat \
                         failed fail error skipped timeout #n/a #div/0! #value! #num! #ref! #name? #null! #nv";
    text.is_empty() || !text.starts_with(|c: char| c.is_ascii_digit()) && is_among(text, WORDS)
}

#[inline]
fn plain_spelling(text: &[u8]) -> Spelling {
    let unsigned = if let [b'-' | b'+', rest @ ..] = text { rest } else { text };
    match unsigned.iter().position(|&byte| byte == b'.') {
        None => Spelling::Whole,
        Some(at) if could_separate_thousands(unsigned, at) => Spelling::Doubtful(DecimalMark::Point),
        Some(_) => Spelling::Shows(DecimalMark::Point),
    }
}

#[inline(always)]
fn could_separate_thousands(digits: &[u8], at: usize) -> bool {
    (1..=3).contains(&at)
        && digits.len() == at + 4
        && digits[0] != b'0'
        && digits[at + 1..].iter().all(u8::is_ascii_digit)
}

/// A number with a decimal comma, grouped digits, a typographic sign or a unit after it.
fn parse_decorated(text: &str) -> Option<Number> {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or_else(|| text.strip_prefix(['-', '\u{2212}', '\u{2013}']));
    let unsigned = negated.or_else(|| text.strip_prefix('+')).unwrap_or(text);

    let is_grouping = |c| matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '\u{2019}' | '_');
    let end = unsigned.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',' || is_grouping(c)));
    let (digits, rest) = unsigned.split_at(end.unwrap_or(unsigned.len()));
    let digits = digits.trim_end();
    let (exponent, suffix) = split_exponent(rest)?;
    if bracketed.is_some() && !suffix.is_empty() {
        return None;
    }

    let (decimal_at, spelling) = find_decimal_mark(digits, exponent.is_some());
    let (whole, fraction) = decimal_at.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    if !is_well_grouped(whole) || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut plain = String::with_capacity(text.len() + 1);
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    plain.extend([".", fraction]);
    plain.extend(exponent.map(|exponent| format!("e{exponent}")));
    let value: f64 = fast_float2::parse(plain).ok()?;
    let suffix_len = u8::try_from(suffix.trim_start().len()).ok()?;
    Some(Number { value: if negated.is_some() { -value } else { value }, spelling, suffix_len })
}

fn split_exponent(text: &str) -> Option<(Option<i32>, &str)> {
    let Some(signed) = text.strip_prefix(['e', 'E']) else { return Some((None, text)) };
    let negated = signed.strip_prefix(['-', '\u{2212}']);
    let unsigned = negated.or_else(|| signed.strip_prefix('+')).unwrap_or(signed);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    if suffix.len() == unsigned.len() {
        return Some((None, text));
    }
    let exponent: i32 = unsigned[..unsigned.len() - suffix.len()].parse().ok()?;
    Some((Some(if negated.is_some() { -exponent } else { exponent }), suffix))
}

fn find_decimal_mark(digits: &str, has_exponent: bool) -> (Option<usize>, Spelling) {
    use DecimalMark::{Comma, Point};
    let Some(at) = digits.rfind(['.', ',']) else { return (None, Spelling::Whole) };
    let bytes = digits.as_bytes();
    let (mark, other) = if bytes[at] == b'.' { (Point, Comma) } else { (Comma, Point) };
    if bytes[..at].contains(&bytes[at]) {
        (None, Spelling::Shows(other))
    } else if !has_exponent && could_separate_thousands(bytes, at) {
        (Some(at), Spelling::Doubtful(mark))
    } else {
        (Some(at), Spelling::Shows(mark))
    }
}

/// One kind of separator, between groups of three digits, or of two as in India's `12,34,567`.
fn is_well_grouped(whole: &str) -> bool {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    let last = whole.matches(separator).count();
    whole.split(separator).enumerate().all(|(index, group)| {
        let shortest = match index {
            0 => 1,
            _ if index < last && separator == ',' => 2,
            _ => 3,
        };
        (shortest..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::Spelling::{Doubtful, Shows, Whole};
    use super::*;
    use crate::DecimalMark::{Comma, Point};

    #[test]
    fn numbers_tell_what_they_can_of_the_decimal_mark() {
        for (text, value, spelling, suffix_len) in [
            ("0", 0.0, Whole, 0),
            ("2.5e+06", 2.5e6, Shows(Point), 0),
            ("0.123", 0.123, Shows(Point), 0),
            ("1.5e3", 1500.0, Shows(Point), 0),
            ("-1.234", -1.234, Doubtful(Point), 0),
            ("1,234", 1.234, Doubtful(Comma), 0),
            ("1234,567", 1234.567, Shows(Comma), 0),
            ("1,234E\u{2212}03", 0.001234, Shows(Comma), 0),
            ("1,234,567", 1_234_567.0, Shows(Point), 0),
            ("12,34,567.5", 1_234_567.5, Shows(Point), 0),
            ("1.234,5", 1234.5, Shows(Comma), 0),
            ("1\u{a0}234,567", 1234.567, Shows(Comma), 0),
            ("1'234", 1234.0, Whole, 0),
            ("\u{2212}7", -7.0, Whole, 0),
            ("(7.5)", -7.5, Shows(Point), 0),
            ("12.3 µs", 12.3, Shows(Point), 3),
            ("5elem/s", 5.0, Whole, 6),
        ] {
            assert_eq!(parse(text), Parsed::Number(Number { value, spelling, suffix_len }), "{text}");
        }
    }

    #[test]
    fn the_quick_way_to_read_thousands_agrees_with_the_general_one() {
        for text in ["1,234.5", "012,345.678", "999,999.99999999"] {
            assert_eq!(parse_thousands(text.as_bytes()), Some(parse(text).number().unwrap()), "{text}");
        }
        for text in [
            ",123.4",
            "1234,567.8",
            "1,23.4",
            "1,234",
            "1.2,345.6",
            "1,2.4.5",
            "1,234.5,6",
            "1,234.56789012345",
        ] {
            assert_eq!(parse_thousands(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn absent_values_are_told_from_garbage() {
        for text in ["", "NaN", "-inf", "Infinity", "1e999", "1,5e999", "N/A", "#DIV/0!", "-"] {
            assert_eq!(parse(text), Parsed::Missing, "{text}");
        }
        for text in ["about 5", "1.2.3", "1,2,3", "12 34", "1,234.5.6", ",", "ms", "(5 ms)", "10.20.300"] {
            assert_eq!(parse(text), Parsed::Garbage, "{text}");
        }
    }
}
