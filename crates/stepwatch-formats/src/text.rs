//! Bytes to text, and one spelling for names that look alike.

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

/// UTF-8, or Windows-1252 for each line that is not. Going by line reads concatenated files right,
/// and makes the result the same however a file is cut into blocks.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let lines = error.as_bytes().split_inclusive(|&byte| byte == b'\n' || byte == b'\r');
        lines
            .map(|line| {
                str::from_utf8(line)
                    .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Into::into)
            })
            .collect()
    })
}

/// Padding, which includes the byte-order mark of a concatenated file.
pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}')
}

/// A name with composed accents and plain spaces, and without colour codes or control characters.
pub(crate) fn clean_name(name: &str) -> String {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return name.trim().into();
    }
    let mut pieces = name.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.extend(piece.chars().skip_while(|c| !c.is_ascii_alphabetic()).skip(1));
    }
    let spaced = plain.replace("\r\n", " ").replace(|c: char| c.is_control() || c == '\u{a0}', " ");
    spaced.trim_matches(is_padding).nfc().collect()
}

/// Letters and digits only, in lower case: `Commit SHA` and `commit_sha` are one keyword.
pub(crate) fn keyword(text: &str) -> String {
    if text.is_ascii() {
        let mut word = text.to_ascii_lowercase();
        word.retain(|c| c.is_ascii_alphanumeric());
        return word;
    }
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `word` is one of the words in a list separated by spaces.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// [`same_bytes`] for text.
#[inline(always)]
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    same_bytes(a.as_bytes(), b.as_bytes())
}

/// Equality, without a call to `memcmp` for the lengths that cells usually have.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            8..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            4..8 => same_ends::<4>(a, b),
            // With AVX-512, `memcmp` takes 100 ns or more where an empty text points to no memory.
            0 => true,
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_decoded_by_itself() {
        assert_eq!(decode(b"caf\xc3\xa9\ncaf\xe9 \x80\n".to_vec()), "café\ncafé €\n");
    }

    #[test]
    fn names_that_look_alike_are_one_name() {
        for name in ["café au lait", "cafe\u{301}\u{a0}au\r\nlait\0", "\x1b[1;32mcafé\x1b[0m au\tlait"] {
            assert_eq!(clean_name(name), "café au lait");
        }
    }

    #[test]
    fn a_control_character_at_an_end_leaves_no_space() {
        assert_eq!(["\x03parse", "parse \x1d", "\x02\x02"].map(clean_name), ["parse", "parse", ""]);
    }
}
