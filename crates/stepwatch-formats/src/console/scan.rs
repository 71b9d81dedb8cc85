//! Small tools for picking lines, words and numbers out of a cleaned log.

use crate::ReadError;
use crate::message::quoted;
pub(super) use crate::results::Metrics;
use crate::results::Sink;

pub(super) fn contains(log: &str, marker: &str) -> bool {
    memchr::memmem::find(log.as_bytes(), marker.as_bytes()).is_some()
}

pub(super) fn lines(log: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let unterminated_end = (!log.ends_with('\n')).then_some(log.len());
    let ends = memchr::memchr_iter(b'\n', log.as_bytes()).chain(unterminated_end);
    ends.map(move |end| &log[std::mem::replace(&mut start, end + 1)..end])
}

/// Where a slice of the log starts in it.
pub(super) fn offset(log: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(log.as_ptr().addr()).min(log.len())
}

/// The line that a slice of the log starts on. It counts from the top, so it is for one-off messages.
pub(super) fn line_number(log: &str, part: &str) -> u64 {
    1 + memchr::memchr_iter(b'\n', &log.as_bytes()[..offset(log, part)]).count() as u64
}

/// Whether the log ends with this slice and no line break, so that its last word may be incomplete.
pub(super) fn is_unterminated(log: &str, part: &str) -> bool {
    offset(log, part) + part.len() == log.len()
}

/// Whether only blanks follow this slice.
pub(super) fn is_last(log: &str, part: &str) -> bool {
    log.get(offset(log, part) + part.len()..).is_none_or(|rest| rest.trim_ascii_start().is_empty())
}

/// The error for a result that starts at `line` and never ends.
pub(super) fn cut_short(sink: &Sink, line: u64, benchmark: &str) -> ReadError {
    let benchmark = quoted(benchmark.trim());
    sink.error(
        line,
        format!(
            "the output is cut short in the result of {benchmark}; the run was probably killed or timed \
             out, or the log was truncated, so run it again or fetch the whole log"
        ),
    )
}

/// `str::split_once`, without the set-up that makes it slow on short lines.
#[inline(always)]
pub(super) fn split_once<'a>(text: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    let (bytes, wanted) = (text.as_bytes(), marker.as_bytes());
    let rare = wanted.iter().position(|&byte| byte != b' ').unwrap_or(0);
    let mut starts = memchr::memchr_iter(*wanted.get(rare)?, bytes).filter_map(|at| at.checked_sub(rare));
    let at = starts.find(|&at| bytes[at..].starts_with(wanted))?;
    Some((&text[..at], &text[at + marker.len()..]))
}

/// The first word, and all that follows it.
#[inline]
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()))
}

/// All that precedes the last word, and that word.
#[inline]
pub(super) fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_end();
    text.split_at(text.bytes().rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |at| at + 1))
}

/// The first KiB of a text that many results repeat, which would else take quadratic time and memory.
/// No real package, target or fact is as long.
pub(super) fn bounded(text: &str) -> &str {
    let end = (0..=text.len().min(1024)).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// Whether a line looks like what a logging library prints: a level or a time of day among its first words.
pub(super) fn is_log_record(line: &str) -> bool {
    const LEVELS: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR"];
    let has_clock = |word: &str| {
        let is_clock = |part: &[u8]| matches!(part, [b'0'..=b'9', b':', b'0'..=b'5', _, b':', b'0'..=b'5']);
        word.as_bytes().windows(6).any(is_clock)
    };
    let mut words = line.split([' ', '[', ']']).filter(|word| !word.is_empty()).take(3);
    !line.starts_with(' ')
        && words.any(|word| LEVELS.contains(&word.trim_end_matches(':')) || has_clock(word))
}

pub(super) fn is_count(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number as programs print it. It may be `NaN` or infinite, which the sink notes and leaves out.
#[inline]
pub(super) fn number(word: &str) -> Option<f64> {
    fast_float2::parse(word).ok()
}

/// A number whose commas separate thousands, as harnesses print them in any locale.
pub(super) fn grouped_number(word: &str) -> Option<f64> {
    // Up to 15 digits and their power of ten are exact as floats, so one division rounds correctly.
    let (mut whole, mut power, mut has_point) = (0_u64, 1_u64, false);
    let is_short = word.len() <= 15
        && word.starts_with(|c: char| c.is_ascii_digit())
        && word.bytes().all(|byte| match byte {
            b'0'..=b'9' => {
                (whole, power) =
                    (whole * 10 + u64::from(byte - b'0'), if has_point { power * 10 } else { 1 });
                true
            }
            b'.' => !std::mem::replace(&mut has_point, true),
            _ => byte == b',',
        });
    if is_short {
        return Some(whole as f64 / power as f64);
    }
    let mut digits = [0; 40];
    let mut len = 0;
    for byte in word.bytes().filter(|&byte| byte != b',') {
        *digits.get_mut(len)? = byte;
        len += 1;
    }
    fast_float2::parse(&digits[..len]).ok()
}
