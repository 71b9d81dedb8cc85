//! Lays tokens out in lines.

use crate::pool::copy;

pub(super) struct Writer<'a> {
    separator: &'a [u8],
    per_line: usize,
    left_in_line: usize,
    left: usize,
    pub end: usize,
}

impl<'a> Writer<'a> {
    pub fn new(separator: &'a [u8], per_line: usize, tokens: usize, start: usize) -> Self {
        Self { separator, per_line, left_in_line: per_line, left: tokens, end: start }
    }

    /// Each token is a start and a length in `pile`. A line may go on in the next call.
    #[inline(never)]
    pub fn write(&mut self, pile: &[u8], mut tokens: &[(u32, u32)], buffer: &mut [u8]) {
        let mut end = self.end;
        while let Some((&last, others)) = tokens[..self.left_in_line.min(tokens.len())].split_last() {
            let mut write = |(at, length): (u32, u32), gap: &[u8]| {
                let room = &mut buffer[end..];
                copy(&pile[at as usize..], length as usize, room);
                match gap {
                    [byte] => room[length as usize] = *byte,
                    _ => room[length as usize..][..gap.len()].copy_from_slice(gap),
                }
                end += length as usize + gap.len();
            };
            others.iter().for_each(|&token| write(token, self.separator));
            let written = others.len() + 1;
            (self.left, self.left_in_line) = (self.left - written, self.left_in_line - written);
            if self.left == 0 || self.left_in_line == 0 {
                self.left_in_line = self.per_line;
                write(last, b"\n");
            } else {
                write(last, self.separator);
            }
            tokens = &tokens[written..];
        }
        self.end = end;
    }
}
