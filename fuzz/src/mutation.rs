//! Changes whole numbers, words and lines. Changes to bytes, which libFuzzer makes, mostly break the syntax and
//! stop there.

use std::ops::Range;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

const NUMBERS: &str = "0 -0 -1 1 2 0.5 255 65536 2147483648 4294967295 4294967296 9223372036854775807 \
                       -9223372036854775808 18446744073709551615 99999999999999999999999 253402300800 1e18 9e99 \
                       -9e99 1e-99 1e300 1.7e308 -1.7e308 1e999 1e-300 5e-324 NaN inf null";
/// Some change their length with their case, and some are spaces or digits only to Unicode.
const CHARACTERS: &str = "éµİẞK±…│😀٣\u{a0}\u{2003}\u{301}\u{feff}\u{1b}\0\r\n\t \"";

/// Nothing leaves this turn to libFuzzer.
pub fn mutate(input: &[u8], words: &[String], seed: u32) -> Option<Vec<u8>> {
    let random = &mut Pcg32::seed_from_u64(seed.into());
    let [at, elsewhere] = [(); 2].map(|()| random.random_range(0..=input.len()));
    let number = || span_near(input, at, |byte| byte.is_ascii_digit() || byte == b'.');
    let word = || span_near(input, at, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let line = |at| span_near(input, at, |byte| byte != b'\n');
    let (span, new): (Range<usize>, Vec<u8>) = match random.random_range(0..16) {
        0..4 => (number()?, NUMBERS.split(' ').collect::<Vec<_>>().choose(random)?.as_bytes().into()),
        4 | 5 => (word()?, words.choose(random)?.as_bytes().into()),
        6 => (word()?, Vec::new()),
        7 => (at..at, CHARACTERS.chars().collect::<Vec<_>>().choose(random)?.to_string().into()),
        8 => (line(at)?, Vec::new()),
        9 => (line(at).map(|it| it.start..it.start)?, [&input[line(elsewhere)?], b"\n"].concat()),
        _ => return None,
    };
    Some([&input[..span.start], &new, &input[span.end..]].concat())
}

/// The first run of such bytes that reaches `at` or lies after it.
fn span_near(input: &[u8], at: usize, is_part: fn(u8) -> bool) -> Option<Range<usize>> {
    let inside = at + input[at..].iter().position(|&byte| is_part(byte))?;
    let before = input[..inside].iter().rev().take_while(|&&byte| is_part(byte)).count();
    let after = input[inside..].iter().take_while(|&&byte| is_part(byte)).count();
    Some(inside - before..inside + after)
}
