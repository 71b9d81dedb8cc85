//! Splits text into rows of trimmed cells.
//!
//! Unlike the `csv` crate this takes a quote after padding spaces, reports a quote that is never
//! closed, and copies nothing, which the time budget for large tables needs.

use memchr::{memchr, memchr2_iter};

use super::separators::Separators;
use crate::text::is_padding;

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Row {
    /// A range of [`Records::cells`]. Empty cells at the end are left out.
    cells: Span,
    line: u32,
    end_offset: u32,
}

/// The rows of a block that are not blank. Lines count from 0 at the start of the block.
pub(super) struct Records {
    /// The block, followed by those cells whose doubled quotes had to be rewritten.
    text: String,
    cells: Vec<Span>,
    rows: Vec<Row>,
    pub lines: u32,
    /// The line of a quote that is never closed. The rows end before it.
    pub unclosed_quote: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    text: &'a str,
    cells: &'a [Span],
    pub line: u32,
    /// Where the next line starts in the block.
    pub end_offset: u32,
}

impl<'a> Record<'a> {
    /// Up to the last cell that is not empty.
    pub fn width(self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn cell(self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |span| &self.text[span.start as usize..span.end as usize])
    }

    /// The cell as bytes, which spares the checks for the bounds of characters.
    #[inline(always)]
    pub fn bytes(self, column: usize) -> &'a [u8] {
        self.cells
            .get(column)
            .map_or(&[], |span| &self.text.as_bytes()[span.start as usize..span.end as usize])
    }

    /// Empty when the table has no such column.
    #[inline]
    pub fn optional(self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.cell(column))
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |column| self.cell(column))
    }

    pub fn filled(self) -> impl Iterator<Item = &'a str> {
        self.cells().filter(|cell| !cell.is_empty())
    }
}

impl Records {
    pub fn split(mut text: String, delimiter: u8) -> Self {
        let bytes = text.as_bytes();
        let mut separators = Separators::new(bytes, delimiter);
        let mut unquoter = Unquoter { text: &text, delimiter, line: 0, rewritten: String::new() };
        let (mut cells, mut rows) =
            (Vec::with_capacity(text.len() / 12), Vec::with_capacity(text.len() / 48));
        let (mut start, mut unclosed_quote) = (0, None);
        'rows: while start < bytes.len() {
            let (first_cell, line) = (cells.len(), unquoter.line);
            let mut filled = first_cell;
            loop {
                let mut end = separators.next();
                let cell = match bytes[start..end] {
                    [b'#'..=b'~', .., b'!'..=b'~'] => span(start, end),
                    _ => {
                        let Some((cell, after)) = unquoter.cell(start, end) else {
                            unclosed_quote = Some(unquoter.line);
                            break 'rows;
                        };
                        while end < after {
                            end = separators.next();
                        }
                        cell
                    }
                };
                cells.push(cell);
                if cell.start != cell.end {
                    filled = cells.len();
                }
                start = end + 1;
                match bytes.get(end) {
                    Some(&byte) if byte == delimiter => continue,
                    Some(b'\r') if bytes.get(start) == Some(&b'\n') => start = separators.next() + 1,
                    _ => {}
                }
                break;
            }
            unquoter.line += 1;
            if filled > first_cell {
                rows.push(Row {
                    cells: span(first_cell, filled),
                    line,
                    end_offset: start.min(bytes.len()) as u32,
                });
            }
        }
        let Unquoter { line: lines, rewritten, .. } = unquoter;
        text.push_str(&rewritten);
        Self { text, cells, rows, lines, unclosed_quote }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Record<'_> {
        let Row { cells, line, end_offset } = self.rows[index];
        Record {
            text: &self.text,
            cells: &self.cells[cells.start as usize..cells.end as usize],
            line,
            end_offset,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// The quote that closes the one at `opening`. A doubled quote is part of the cell.
pub(super) fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// How many line ends there are, a CRLF being one.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

/// Reads the cells that may be padded or quoted.
struct Unquoter<'a> {
    text: &'a str,
    delimiter: u8,
    line: u32,
    rewritten: String,
}

impl Unquoter<'_> {
    /// The cell, and where it ends: after `first_separator` if that is inside quotes.
    /// `None` when its quote is never closed.
    #[inline(never)]
    fn cell(&mut self, start: usize, first_separator: usize) -> Option<(Span, usize)> {
        let bytes = self.text.as_bytes();
        let opening = start + bytes[start..first_separator].iter().take_while(|&&byte| byte == b' ').count();
        if bytes.get(opening) != Some(&b'"') {
            return Some((self.trimmed(start, first_separator), first_separator));
        }
        let closing = closing_quote(bytes, opening)?;
        let is_inside = |&&byte: &&u8| byte != self.delimiter && byte != b'\n' && byte != b'\r';
        let end = closing + bytes[closing..].iter().take_while(is_inside).count();
        let lines = if closing < first_separator { 0 } else { count_lines(&bytes[opening..closing]) };
        if !self.text[closing + 1..end].chars().all(is_padding) {
            // `"hot" path` is a name. Across lines, a stray quote has met the start of another cell.
            return (lines == 0).then(|| (self.trimmed(start, end), end));
        }
        self.line += lines as u32;
        let inside = &self.text[opening + 1..closing];
        if !inside.contains('"') {
            return Some((self.trimmed(opening + 1, closing), end));
        }
        let start = self.text.len() + self.rewritten.len();
        self.rewritten.push_str(&inside.trim_matches(is_padding).replace("\"\"", "\""));
        Some((span(start, self.text.len() + self.rewritten.len()), end))
    }

    fn trimmed(&self, start: usize, end: usize) -> Span {
        let rest = self.text[start..end].trim_start_matches(is_padding);
        let start = end - rest.len();
        span(start, start + rest.trim_end_matches(is_padding).len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_unquoted_and_trimmed_and_rows_know_their_line() {
        let text = "a, \"b,\"\"c\"\"\" ,,\r\n\r\n ,,\n\"two\r\nlines\",a long\tcell é\r\"hot\" path,,3\"";
        let records = Records::split(text.into(), b',');
        let rows: Vec<_> = records.iter().map(|row| (row.line, row.cells().collect::<Vec<_>>())).collect();
        assert_eq!(
            rows,
            [
                (0, vec!["a", "b,\"c\""]),
                (3, vec!["two\r\nlines", "a long\tcell é"]),
                (5, vec!["\"hot\" path", "", "3\""])
            ]
        );
    }

    #[test]
    fn a_stray_quote_does_not_swallow_rows() {
        for text in ["a,b\n\"c,d\ne,f\n", "a,b\n\"c,d\n\"e\",f\n"] {
            assert_eq!(Records::split(text.into(), b',').unclosed_quote, Some(1));
        }
    }
}
