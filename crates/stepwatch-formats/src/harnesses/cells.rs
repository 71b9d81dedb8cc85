//! The lines of a table that a log may surround, and their cells.

use std::borrow::Cow;

use crate::text::keyword;

pub(super) const CUT_SHORT: &str =
    "this row is incomplete; the file seems to be cut short, so fetch or write it again";

/// Where the line that holds a byte starts.
pub(super) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The lines from a byte on, trimmed, each with where it starts.
pub(super) fn lines_from(text: &str, mut start: usize) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let line_end = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        let at = start;
        start += length + line_end;
        Some((at, rest[..length].trim_ascii()))
    })
}

/// Whether the line that starts at a byte is the last and has no line end, as when a file is cut.
pub(super) fn is_unterminated(text: &str, start: usize) -> bool {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]).is_none()
}

/// Where the first line starts that may be a header with this title. Only near the start of a file is the
/// title found in another spelling, such as `Time Unit` for `time_unit`, as a spreadsheet's user leaves it.
pub(super) fn line_with_title(text: &str, title: &str) -> Option<usize> {
    const LINES: usize = 32;
    const BYTES: usize = 8 << 10;
    let wanted = keyword(title);
    let head = &text[..(0..=text.len().min(BYTES)).rfind(|&end| text.is_char_boundary(end))?];
    let respelled = lines_from(head, 0).take(LINES).find(|(_, line)| keyword(line).contains(&wanted));
    let exact = || memchr::memmem::find(text.as_bytes(), title.as_bytes()).map(|at| line_start(text, at));
    respelled.map(|(at, _)| at).or_else(exact)
}

/// The separator of a CSV header, which follows the locale of the machine or of a spreadsheet.
pub(super) fn separator(header: &str) -> Option<u8> {
    header.bytes().find(|byte| matches!(byte, b',' | b';' | b'\t'))
}

/// Replaces `cells` with those of one line of CSV.
pub(super) fn split_csv<'a>(line: &'a str, separator: u8, cells: &mut Vec<Cow<'a, str>>) {
    cells.clear();
    let mut rest = line;
    loop {
        // Nearly every cell is empty or starts with neither a blank nor a quote.
        while rest.as_bytes().first() == Some(&separator) {
            cells.push(Cow::Borrowed(""));
            rest = &rest[1..];
        }
        if rest.bytes().next().is_none_or(|first| first > b'"') {
            let end = position(rest.as_bytes(), separator);
            cells.push(rest[..end.unwrap_or(rest.len())].trim_ascii_end().into());
            let Some(end) = end else { return };
            rest = &rest[end + 1..];
            continue;
        }
        let quoted = rest.trim_ascii_start().strip_prefix('"').map(split_quoted);
        if let Some((_, after)) = quoted {
            rest = after;
        }
        let end = rest.bytes().position(|byte| byte == separator);
        cells.push(
            quoted.map_or_else(|| rest[..end.unwrap_or(rest.len())].trim_ascii().into(), |(cell, _)| cell),
        );
        let Some(end) = end else { return };
        rest = &rest[end + 1..];
    }
}

/// `memchr` for the few bytes of a cell: eight at a time, without a call.
#[inline(always)]
pub(super) fn position(bytes: &[u8], wanted: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    let in_words = words.iter().enumerate().find_map(|(index, word)| {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (zeros != 0).then(|| 8 * index + zeros.trailing_zeros() as usize / 8)
    });
    in_words.or_else(|| Some(8 * words.len() + tail.iter().position(|&byte| byte == wanted)?))
}

/// The content of a cell whose opening quote is gone, and what follows its closing one.
fn split_quoted(text: &str) -> (Cow<'_, str>, &str) {
    let (mut end, mut has_quotes) = (0, false);
    while let Some(quote) = position(&text.as_bytes()[end..], b'"').map(|at| end + at) {
        if !text[quote + 1..].starts_with('"') {
            let cell = text[..quote].trim_ascii();
            return (
                if has_quotes { cell.replace("\"\"", "\"").into() } else { cell.into() },
                &text[quote + 1..],
            );
        }
        (end, has_quotes) = (quote + 2, true);
    }
    (text.into(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hide_separators() {
        let mut cells = Vec::new();
        split_csv(r#""a,""b""", 1 ,, "c",3" disk,"open"#, b',', &mut cells);
        assert_eq!(cells, ["a,\"b\"", "1", "", "c", "3\" disk", "open"]);
    }
}
