//! Cuts a stream into blocks of whole rows.

use std::io::{self, Read};

use memchr::{memchr, memchr2_iter, memrchr2};

use super::records::closing_quote;
use crate::source::Stream;
use crate::text;

/// Small enough for a block and what is parsed from it to stay in a core's cache.
const BLOCK_BYTES: usize = 64 << 10;
const MAX_ROW_BYTES: usize = 16 << 20;

/// How many line ends the start of a table should hold, however long its rows are.
const START_LINES: usize = 100;

pub(super) enum BlockError {
    Unreadable(io::Error),
    EndlessRow,
}

pub(super) struct Blocks {
    stream: Stream,
    /// Read but not yet handed out. It begins at the start of a row.
    pending: Vec<u8>,
    ended: bool,
    delimiter: u8,
    /// Why the blocks ended before the stream did.
    pub error: Option<BlockError>,
}

impl Blocks {
    pub fn new(stream: Stream) -> Self {
        Self { stream, pending: Vec::new(), ended: false, delimiter: b',', error: None }
    }

    /// The first lines, in which to look for the header.
    pub fn start(&mut self) -> io::Result<String> {
        while !self.ended
            && self.pending.len() < MAX_ROW_BYTES
            && memchr2_iter(b'\n', b'\r', &self.pending).nth(START_LINES).is_none()
        {
            self.read_more()?;
        }
        let end = if self.ended { None } else { last_line_end(&self.pending, 0..self.pending.len()) };
        Ok(text::decode(self.split_at(end.unwrap_or(self.pending.len()))))
    }

    /// Puts back the part of [`Self::start`] that is data.
    pub fn resume(&mut self, data: &str, delimiter: u8) {
        self.pending.splice(0..0, data.bytes());
        self.delimiter = delimiter;
    }

    /// Up to `count` blocks; none at the end.
    pub fn take(&mut self, count: usize) -> Vec<Vec<u8>> {
        let mut blocks = Vec::new();
        while blocks.len() < count && self.error.is_none() && !(self.ended && self.pending.is_empty()) {
            match self.next() {
                Ok(block) => blocks.push(block),
                Err(error) => self.error = Some(error),
            }
        }
        blocks
    }

    fn next(&mut self) -> Result<Vec<u8>, BlockError> {
        loop {
            self.read_more().map_err(BlockError::Unreadable)?;
            if self.ended {
                return Ok(std::mem::take(&mut self.pending));
            }
            if let Some(end) = last_row_end(&self.pending, self.delimiter) {
                return Ok(self.split_at(end));
            }
            if self.pending.len() > MAX_ROW_BYTES {
                return Err(BlockError::EndlessRow);
            }
        }
    }

    /// At least doubles what is pending, so that searching a long row again stays linear.
    fn read_more(&mut self) -> io::Result<()> {
        if !self.ended {
            let wanted = BLOCK_BYTES.max(self.pending.len());
            self.pending.reserve_exact(wanted);
            self.ended = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.pending)? < wanted;
        }
        Ok(())
    }

    fn split_at(&mut self, end: usize) -> Vec<u8> {
        let rest = self.pending.split_off(end);
        std::mem::replace(&mut self.pending, rest)
    }
}

/// The place after the last line end in `range`. A CR that ends the bytes may be half of a CRLF.
fn last_line_end(bytes: &[u8], range: std::ops::Range<usize>) -> Option<usize> {
    let end = if range.end == bytes.len() && bytes.ends_with(b"\r") { range.end - 1 } else { range.end };
    memrchr2(b'\n', b'\r', bytes.get(range.start..end)?).map(|at| range.start + at + 1)
}

/// The place after the last line end that is not inside a quoted cell.
fn last_row_end(bytes: &[u8], delimiter: u8) -> Option<usize> {
    let (mut row_end, mut at) = (None, 0);
    while let Some(quote) = memchr(b'"', &bytes[at..]).map(|found| at + found) {
        row_end = last_line_end(bytes, at..quote).or(row_end);
        let before = bytes[..quote].iter().rfind(|&&byte| byte != b' ');
        let opens_cell = before.is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r');
        at = match opens_cell.then(|| closing_quote(bytes, quote)) {
            None => quote + 1,
            Some(Some(closing)) => closing + 1,
            Some(None) => return row_end,
        };
    }
    last_line_end(bytes, at..bytes.len()).or(row_end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_never_ends_inside_a_row() {
        for (text, block) in [
            ("a,b\nc,d\ne", Some("a,b\nc,d\n")),
            ("a,b\r\nc,d\r", Some("a,b\r\n")),
            ("a,b\rc,d\re", Some("a,b\rc,d\r")),
            ("a,b\nc, \"d\n\"\"e\n", Some("a,b\n")),
            ("a,\"b\nc\"\nd,\"e\nf\"", Some("a,\"b\nc\"\n")),
            ("a,3\" disk\nc", Some("a,3\" disk\n")),
            ("\"a\nb", None),
        ] {
            assert_eq!(last_row_end(text.as_bytes(), b',').map(|end| &text[..end]), block, "{text:?}");
        }
    }
}
