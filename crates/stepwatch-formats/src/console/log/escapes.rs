//! Terminal escape sequences (ECMA-48): colours, cursor movement, links and hidden notes.
//!
//! A general stripper would leave in the notes that Jenkins hides between two sequences.

pub(super) const ESCAPE: u8 = 0x1b;

const BELL: u8 = 0x07;

/// Replaces `plain` with the text outside the sequences.
pub(super) fn strip(mut text: &str, plain: &mut String) {
    plain.clear();
    while let Some(at) = text.bytes().position(|byte| byte == ESCAPE) {
        plain.push_str(&text[..at]);
        let after = &text[at + 1..];
        text = &after[sequence_len(after.as_bytes())..];
    }
    plain.push_str(text);
}

/// How much of what follows an escape belongs to it. Every sequence ends at an ASCII byte.
fn sequence_len(bytes: &[u8]) -> usize {
    let through_final = |from: usize, last_inner: u8| {
        let end = from + bytes[from..].iter().take_while(|byte| (b' '..=last_inner).contains(byte)).count();
        end + usize::from(bytes.get(end).is_some_and(u8::is_ascii_graphic))
    };
    match bytes {
        // Jenkins hides its own annotations in concealed text.
        [b'[', b'8', b'm', b'h', b'a', b':', ..] => memchr::memchr(ESCAPE, bytes).unwrap_or(bytes.len()),
        [b'[', ..] => through_final(1, b'?'),
        // A string, such as a link or Buildkite's timestamp. A closing `ESC \` is a sequence itself.
        [b']' | b'_' | b'P' | b'^' | b'X', ..] => {
            memchr::memchr2(BELL, ESCAPE, bytes).map_or(bytes.len(), |at| at + usize::from(bytes[at] == BELL))
        }
        _ => through_final(0, b'/'),
    }
}
