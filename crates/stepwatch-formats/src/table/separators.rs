//! Finds delimiters and line ends, 64 bytes at a time. Cells are too short for a search apiece.

use wide::u8x16;

const CHUNK: usize = 64;

pub(super) struct Separators<'a> {
    bytes: &'a [u8],
    delimiter: u8,
    chunk_start: usize,
    /// A bit for each separator of the chunk that is yet to be returned.
    found: u64,
}

impl<'a> Separators<'a> {
    pub fn new(bytes: &'a [u8], delimiter: u8) -> Self {
        Self { bytes, delimiter, chunk_start: 0, found: search(bytes, delimiter) }
    }

    /// The place of the next separator, or else the length of the text.
    #[inline(always)]
    pub fn next(&mut self) -> usize {
        while self.found == 0 {
            self.chunk_start += CHUNK;
            let Some(rest) = self.bytes.get(self.chunk_start..) else { return self.bytes.len() };
            self.found = search(rest, self.delimiter);
        }
        let at = self.chunk_start + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        at
    }
}

#[inline(always)]
fn search(bytes: &[u8], delimiter: u8) -> u64 {
    let Some(chunk) = bytes.first_chunk::<CHUNK>() else { return search_tail(bytes, delimiter) };
    chunk.as_chunks::<16>().0.iter().enumerate().fold(0, |found, (index, lane)| {
        let equals = |byte| u8x16::new(*lane).cmp_eq(u8x16::splat(byte));
        let mask = (equals(delimiter) | equals(b'\n') | equals(b'\r')).move_mask();
        found | u64::from(mask as u16) << (16 * index)
    })
}

#[cold]
fn search_tail(bytes: &[u8], delimiter: u8) -> u64 {
    bytes
        .iter()
        .rfold(0, |found, &byte| found << 1 | u64::from(byte == delimiter || byte == b'\n' || byte == b'\r'))
}
