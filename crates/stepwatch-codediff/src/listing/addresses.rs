//! What an address looks like in a listing, and a fast way to blank them all out before hashing.

use std::ops::Range;

/// Of 11 or 12 hexadecimal digits.
pub(super) const WIDTH: Range<u64> = 1 << 40..1 << 48;
/// What a diffable listing prints for one.
pub(super) const DIFFABLE: u64 = 0xD1FF_AB1E;
pub(super) const MASK: &str = "<address>";

const BLOCK: usize = 16;
const LEAST_DIGITS: usize = 11;

/// Overwrites the digits of each address with `0x`, and keeps a hash of them. `instructions` masks all that this does.
pub(super) fn blank_out(text: &mut [u8], hashes: &mut Vec<u32>) {
    let mut start = 0;
    while let Some(window) = text[start..].first_chunk() {
        let mut found = candidates(window);
        while found != 0 {
            blank_out_at(text, start + found.trailing_zeros() as usize / 8, hashes);
            found &= found - 1;
        }
        start += BLOCK;
    }
    (start..text.len().saturating_sub(LEAST_DIGITS)).for_each(|at| blank_out_at(text, at, hashes));
}

/// A byte for each place, which is 1 where the `x` of an address may stand. It compiles to vector instructions.
fn candidates(window: &[u8; BLOCK + LEAST_DIGITS]) -> u128 {
    // The true test is made later. This one lets all through but spaces, line ends and most punctuation.
    let may_be_digit = |at: usize| window[at] >= b'0';
    let mut found = [0; BLOCK];
    for (at, found) in found.iter_mut().enumerate() {
        let digits =
            may_be_digit(at + 1) & may_be_digit(at + 4) & may_be_digit(at + 5) & may_be_digit(at + 9);
        *found = u8::from((window[at] == b'x') & digits & may_be_digit(at + LEAST_DIGITS));
    }
    u128::from_le_bytes(found)
}

fn blank_out_at(text: &mut [u8], x: usize, hashes: &mut Vec<u32>) {
    let (before, digits) = text.split_at_mut(x + 1);
    let [.., previous, b'0', b'x'] = *before else { return };
    let Some(least) = digits.first_chunk::<LEAST_DIGITS>() else { return };
    // Without a branch for each digit, which could not be predicted.
    let is_digit = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    let has_least = least.iter().fold(true, |all, &it| all & is_digit(it));
    let length = LEAST_DIGITS + usize::from(digits.get(LEAST_DIGITS).is_some_and(|&it| is_digit(it)));
    let is_alone = !is_of_word(previous) && !digits.get(length).is_some_and(|&it| is_of_word(it));
    if has_least && is_alone && digits[0] != b'0' {
        hashes.push(xxhash_rust::xxh3::xxh3_64(&digits[..length]) as u32);
        digits[..length].fill(b'?');
    }
}

pub(super) fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
