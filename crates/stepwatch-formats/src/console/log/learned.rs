//! Prefixes of no known service, learned from the lines that have a landmark.

use super::landmarks;
use crate::console::scan;

/// Bounds the work for each line. A log has a prefix or two for each job.
const MOST_SHAPES: usize = 16;

/// What was removed from a log.
pub(crate) struct Removed {
    pub example: String,
    /// Where the example stood, counting from 1.
    pub line: u64,
    pub lines: u64,
}

/// The log without them, if it has any. Every line keeps its number.
pub(super) fn strip(log: &str) -> Option<(String, Removed)> {
    let example = landmarks::next_prefix(log, 0)?;
    let mut shapes: Vec<&str> = Vec::new();
    // Prefixes that no line nearby shares, such as ones with an id of their own.
    let mut lone = Vec::new();
    let mut next = Some(example);
    while let Some(prefix) = next {
        let is_known = shapes.iter().any(|shape| matching_len(shape, prefix) == Some(prefix.len()));
        let is_shared = is_known
            || shapes.len() < MOST_SHAPES
                && neighbours(log, prefix).any(|line| matching_len(prefix, line).is_some());
        if !is_shared {
            lone.push(prefix);
        } else if !is_known {
            shapes.push(prefix);
        }
        // Lines that start in the very same way have nothing to add.
        let mut below = scan::lines(&log[scan::offset(log, prefix)..]).skip(1);
        let other = below.find(|line| !is_shared || !line.starts_with(prefix));
        next = other.and_then(|line| landmarks::next_prefix(log, scan::offset(log, line)));
    }
    // Of shapes that differ only in their last blanks, the longer has taken in some indentation.
    shapes.sort_by_key(|shape| (std::cmp::Reverse(shape.trim_ascii_end().len()), shape.len()));

    let mut lone = lone.into_iter().peekable();
    let (mut stripped, mut lines) = (String::with_capacity(log.len()), 0);
    for line in super::lines(log) {
        let own = lone.next_if(|prefix| prefix.as_ptr() == line.as_ptr()).map(str::len);
        let len = own.or_else(|| shapes.iter().find_map(|shape| matching_len(shape, line)));
        lines += u64::from(len.is_some());
        stripped.push_str(&line[len.unwrap_or(0)..]);
        stripped.push('\n');
    }
    stripped.pop();
    Some((stripped, Removed { example: example.into(), line: scan::line_number(log, example), lines }))
}

/// The lines above and below the one that starts with this slice.
fn neighbours<'a>(log: &'a str, start: &str) -> impl Iterator<Item = &'a str> {
    let (above, from) = log.split_at(scan::offset(log, start));
    above.rsplit('\n').nth(1).into_iter().chain(scan::lines(from).nth(1))
}

/// How much of a line has the shape of a prefix: the same text, but for its numbers and their padding.
fn matching_len(shape: &str, line: &str) -> Option<usize> {
    fn after(bytes: &[u8], is_skipped: impl Fn(&u8) -> bool) -> &[u8] {
        &bytes[bytes.iter().take_while(|byte| is_skipped(byte)).count()..]
    }
    if line.starts_with(shape) {
        return Some(shape.len());
    }
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let (body, gap) = shape.as_bytes().split_at(shape.trim_ascii_end().len());
    let (mut wanted, mut rest) = (body, line.as_bytes());
    loop {
        wanted = after(wanted, is_blank);
        let Some((first, later)) = wanted.split_first() else { break };
        rest = after(rest, is_blank);
        if first.is_ascii_digit() && rest.first()?.is_ascii_digit() {
            (wanted, rest) = (after(later, u8::is_ascii_digit), after(rest, u8::is_ascii_digit));
        } else {
            (wanted, rest) = (later, rest.strip_prefix(&[*first])?);
        }
    }
    // An empty line may have lost the blanks after its prefix.
    let rest = if gap.starts_with(rest) { &[] } else { rest.strip_prefix(gap)? };
    Some(line.len() - rest.len())
}
