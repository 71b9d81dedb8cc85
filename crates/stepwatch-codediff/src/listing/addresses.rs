//! What an address looks like in a listing, and a fast way to blank them all out before hashing.

use std::ops::Range;

/// Of 11 or 12 hexadecimal digits.
pub(super) const WIDTH: Range<u64> = 1 << 40..1 << 48;
/// What a diffable listing prints for one.
pub(super) const DIFFABLE: u64 = 0xD1FF_AB1E;
pub(super) const MASK: &str = "<address>";

const BLOCK: usize = 32;
const LEAST_DIGITS: usize = 11;

/// Overwrites the digits of each address with `0x`, and keeps a hash of them. `instructions` masks all that this does.
pub(super) fn blank_out(text: &mut [u8], hashes: &mut Vec<u32>) {
    for start in (0..text.len()).step_by(BLOCK) {
        if text[start..].first_chunk().is_none_or(may_start_one) {
            for at in start..(start + BLOCK).min(text.len()) {
                if text[at] == b'x' {
                    blank_out_at(text, at, hashes);
                }
            }
        }
    }
}

/// Without a branch, so that it compiles to vector instructions.
fn may_start_one(window: &[u8; BLOCK + LEAST_DIGITS]) -> bool {
    // Cheaper than the true test, which is made later: digits, and `A` to `F` in either case, are among these.
    let may_be_digit = |byte: u8| (byte | 0x20).wrapping_sub(b'0') <= b'f' - b'0';
    let found = |at: usize| {
        let digits =
            may_be_digit(window[at + 1]) & may_be_digit(window[at + 3]) & may_be_digit(window[at + 5]);
        (window[at] == b'x') & digits & may_be_digit(window[at + 4]) & may_be_digit(window[at + LEAST_DIGITS])
    };
    (0..BLOCK).fold(0, |any, at| any | u8::from(found(at))) != 0
}

fn blank_out_at(text: &mut [u8], x: usize, hashes: &mut Vec<u32>) {
    let (before, digits) = text.split_at_mut(x + 1);
    let [.., previous, b'0', b'x'] = *before else { return };
    let length = digits.iter().take(LEAST_DIGITS + 2).take_while(|it| it.is_ascii_hexdigit()).count();
    let is_alone = !is_of_word(previous) && !digits.get(length).is_some_and(|&it| is_of_word(it));
    if is_alone && (LEAST_DIGITS..=LEAST_DIGITS + 1).contains(&length) && digits[0] != b'0' {
        hashes.push(xxhash_rust::xxh3::xxh3_64(&digits[..length]) as u32);
        digits[..length].fill(b'?');
    }
}

pub(super) fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
