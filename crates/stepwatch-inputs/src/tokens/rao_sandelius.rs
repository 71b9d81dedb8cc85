//! The Rao-Sandelius shuffle (Rao 1961, Sandelius 1962): throw each token on a random pile, then shuffle each
//! pile. Every order is as likely as with one big shuffle, but a pile fits the cache.
//!
//! The piles lie in the buffer that becomes the text, since touching new memory is much of the cost. A pile
//! takes at least the room of its text, so the text never catches up with a pile that is still to be read.

use super::writer::Writer;
use crate::pool::{BLOCK, Pool, copy};
use crate::random::take_digit;
use crate::{Random, Text};

/// Both are part of what a seed means, and so cannot be tuned.
const TOKENS_PER_PILE: usize = 8192;
const MOST_PILES: usize = 256;

/// On a pile, a token follows its length: one byte, or this byte and then four.
const LONG: u8 = u8::MAX;

fn header_size(length: usize) -> usize {
    if length < usize::from(LONG) { 1 } else { 5 }
}

pub(super) fn write_shuffled(pool: &Pool, separator: &[u8], per_line: usize, random: &mut Random) -> Text {
    let start = random.below(Text::OFFSETS);
    let piles = pool.count().div_ceil(TOKENS_PER_PILE).clamp(1, MOST_PILES);
    let throws = throw(pool.count(), piles, random);
    // A separator is only written within a line.
    let sizes = sizes(pool, &throws, if per_line > 1 { separator.len() } else { 1 });
    let mut starts = [start; MOST_PILES];
    (1..piles).for_each(|pile| starts[pile] = starts[pile - 1] + sizes[pile - 1]);

    let mut buffer = vec![0; Text::OFFSETS + sizes[..piles].iter().sum::<usize>()];
    let ends = fill(pool, &throws, starts, &mut buffer);

    let (mut pile, mut tokens) = (Vec::new(), Vec::new());
    let mut writer = Writer::new(separator, per_line, pool.count(), start);
    for index in 0..piles {
        pile.clear();
        pile.extend_from_slice(&buffer[starts[index]..ends[index] + BLOCK]);
        list(&pile[..pile.len() - BLOCK], &mut tokens);
        random.shuffle(&mut tokens);
        writer.write(&pile, &tokens, &mut buffer);
    }
    buffer.truncate(writer.end);
    Text::new(String::from_utf8(buffer).expect("whole strings were joined"), start)
}

/// The room that each pile needs, as a pile and as text.
fn sizes(pool: &Pool, mut throws: &[u8], gap: usize) -> [usize; MOST_PILES] {
    let mut sizes = [BLOCK; MOST_PILES];
    for group in pool.groups() {
        let own;
        (own, throws) = throws.split_at(group.count);
        let size = group.length + gap.max(header_size(group.length));
        own.iter().for_each(|&pile| sizes[usize::from(pile)] += size);
    }
    sizes
}

/// Gives the ends of the piles. Inlined, its loop would run out of registers.
#[inline(never)]
fn fill(
    pool: &Pool,
    mut throws: &[u8],
    mut ends: [usize; MOST_PILES],
    buffer: &mut [u8],
) -> [usize; MOST_PILES] {
    for group in pool.groups() {
        let own;
        (own, throws) = throws.split_at(group.count);
        for (&pile, token) in own.iter().zip(pool.strings(group)) {
            let end = &mut ends[usize::from(pile)];
            *end += put(token, group.length, &mut buffer[*end..]);
        }
    }
    ends
}

/// The pile of each token. Four throws use up at most half the bits of a draw.
fn throw(tokens: usize, piles: usize, random: &mut Random) -> Vec<u8> {
    let mut throws = vec![0; tokens.next_multiple_of(4)];
    for four in throws.chunks_exact_mut(4) {
        let mut fraction = random.next();
        four.iter_mut().for_each(|pile| *pile = take_digit(&mut fraction, piles) as u8);
    }
    throws
}

/// Gives the room that it took.
#[inline]
fn put(token: &[u8], length: usize, pile: &mut [u8]) -> usize {
    let header = header_size(length);
    if header == 1 {
        pile[0] = length as u8;
    } else {
        pile[0] = LONG;
        pile[1..header].copy_from_slice(&(length as u32).to_le_bytes());
    }
    copy(token, length, &mut pile[header..]);
    header + length
}

/// The start and the length of each token on a pile.
fn list(pile: &[u8], tokens: &mut Vec<(u32, u32)>) {
    tokens.clear();
    let mut at = 0;
    while at < pile.len() {
        let (header, length) = match pile[at..] {
            [LONG, a, b, c, d, ..] => (5, u32::from_le_bytes([a, b, c, d])),
            _ => (1, u32::from(pile[at])),
        };
        tokens.push(((at + header) as u32, length));
        at += header + length as usize;
    }
}
