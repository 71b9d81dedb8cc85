//! Splits text into rows of trimmed cells, without copying them.
//!
//! Unlike the `csv` crate this takes a quote after padding spaces, reports a quote that is never
//! closed, and looks at eight bytes at a time, which the time budget for large tables needs.

use memchr::{memchr, memchr2_iter};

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
        let mut splitter = Splitter { text: &text, delimiter, at: 0, line: 0, rewritten: String::new() };
        let (mut cells, mut rows) =
            (Vec::with_capacity(text.len() / 12), Vec::with_capacity(text.len() / 48));
        let mut unclosed_quote = None;
        while splitter.at < text.len() {
            let (start, line) = (cells.len(), splitter.line);
            if splitter.row(&mut cells).is_none() {
                unclosed_quote = Some(splitter.line);
                break;
            }
            while cells[start..].last().is_some_and(|cell| cell.start == cell.end) {
                cells.pop();
            }
            if cells.len() > start {
                rows.push(Row { cells: span(start, cells.len()), line, end_offset: splitter.at as u32 });
            }
        }
        let Splitter { line: lines, rewritten, .. } = splitter;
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

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

struct Splitter<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
    line: u32,
    rewritten: String,
}

impl Splitter<'_> {
    /// `None` when a quote is never closed.
    #[inline]
    fn row(&mut self, cells: &mut Vec<Span>) -> Option<()> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            self.at = self.cell_end(start);
            cells.push(match bytes[start..self.at] {
                [b'#'..=b'~', .., b'!'..=b'~'] | [b'#'..=b'~'] | [] => span(start, self.at),
                _ => self.padded_or_quoted(start)?,
            });
            let Some(&end) = bytes.get(self.at) else { return Some(()) };
            self.at += 1;
            if end != self.delimiter {
                self.at += usize::from(end == b'\r' && bytes.get(self.at) == Some(&b'\n'));
                self.line += 1;
                return Some(());
            }
        }
    }

    /// The next delimiter or line end, or else the end of the text.
    #[inline]
    fn cell_end(&self, mut at: usize) -> usize {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        // Sets the top bit of the first byte that is below the limit, and of no byte before it.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
        let bytes = self.text.as_bytes();
        let ends_cell = |byte: u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        while let Some(word) = bytes[at..].first_chunk().copied().map(u64::from_le_bytes) {
            let candidates = below(word ^ (ONES * u64::from(self.delimiter)), 1) | below(word, b'\r' + 1);
            if candidates == 0 {
                at += 8;
                continue;
            }
            at += candidates.trailing_zeros() as usize / 8;
            if ends_cell(bytes[at]) {
                return at;
            }
            at += 1;
        }
        bytes[at..].iter().position(|&byte| ends_cell(byte)).map_or(bytes.len(), |found| at + found)
    }

    fn padded_or_quoted(&mut self, start: usize) -> Option<Span> {
        let bytes = self.text.as_bytes();
        let opening = start + bytes[start..self.at].iter().take_while(|&&byte| byte == b' ').count();
        if bytes.get(opening) != Some(&b'"') {
            return Some(self.trimmed(start, self.at));
        }
        let closing = closing_quote(bytes, opening)?;
        self.at = self.cell_end(closing + 1);
        let is_line_end = |&at: &usize| bytes[opening + at..][..2] != *b"\r\n";
        let lines = memchr2_iter(b'\n', b'\r', &bytes[opening..closing]).filter(is_line_end).count();
        if !self.text[closing + 1..self.at].chars().all(is_padding) {
            // `"hot" path` is a name. Across lines, a stray quote has met the start of another cell.
            return (lines == 0).then(|| self.trimmed(start, self.at));
        }
        self.line += lines as u32;
        let inside = &self.text[opening + 1..closing];
        if !inside.contains('"') {
            return Some(self.trimmed(opening + 1, closing));
        }
        let start = self.text.len() + self.rewritten.len();
        self.rewritten.push_str(&inside.trim_matches(is_padding).replace("\"\"", "\""));
        Some(span(start, self.text.len() + self.rewritten.len()))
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
