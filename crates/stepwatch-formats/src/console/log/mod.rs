//! The lines of a log as the harness printed them, without what terminals and CI services add.

mod escapes;
mod prefixes;

use std::borrow::Cow;

use self::prefixes::Prefix;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Line<'a> {
    /// In the original text, counting from 1.
    pub number: u64,
    /// Borrowed unless codes had to be cut out of it. Indentation is kept.
    pub text: Cow<'a, str>,
    /// The CI job or container that printed it, where the log holds several; else empty.
    pub origin: Cow<'a, str>,
    /// No line break follows, so the text may stop in the middle of a word or a number.
    pub is_unterminated: bool,
}

pub(crate) struct Lines<'a> {
    rest: &'a str,
    number: u64,
    /// A line feed, or a carriage return in a text that has no other line breaks.
    line_break: u8,
}

pub(crate) fn lines(text: &str) -> Lines<'_> {
    let line_break = if memchr::memchr(b'\n', text.as_bytes()).is_some() { b'\n' } else { b'\r' };
    Lines { rest: text, number: 0, line_break }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let (mut line, prefix) = self.next_physical();
        while prefix.may_be_continued && Prefix::of(self.rest).continues {
            let (more, _) = self.next_physical();
            line.text.to_mut().push_str(&more.text);
            line.is_unterminated = more.is_unterminated;
        }
        Some(line)
    }
}

impl<'a> Lines<'a> {
    #[inline]
    fn next_physical(&mut self) -> (Line<'a>, Prefix) {
        let bytes = self.rest.as_bytes();
        let special = memchr::memchr3(b'\n', b'\r', escapes::ESCAPE, bytes).unwrap_or(bytes.len());
        let end = match bytes[special..] {
            [] | [b'\n', ..] => special,
            [b'\r', b'\n', ..] => special + 1,
            _ => memchr::memchr(self.line_break, &bytes[special..]).map_or(bytes.len(), |at| special + at),
        };
        let raw = self.rest[..end].trim_end_matches('\r');
        let is_plain = special >= raw.len();
        let is_unterminated = end == bytes.len();
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        self.number += 1;

        let mut prefix = if is_plain { Prefix::of(raw) } else { Prefix::default() };
        let (origin, text) = if is_plain && !(prefix.spells_escapes && raw.contains("^[[")) {
            (raw[prefix.origin.clone()].into(), raw[prefix.len..].into())
        } else {
            let mut text = escapes::strip(raw);
            prefix = Prefix::of(&text);
            if prefix.spells_escapes && text.contains("^[[") {
                text = escapes::strip(&text.replace("^[[", "\x1b["));
                prefix = Prefix::of(&text);
            }
            let origin = text[prefix.origin.clone()].to_owned();
            text.truncate(text.trim_end_matches('\r').len().max(prefix.len));
            // What comes before a carriage return was progress, and has been written over.
            let shown_from = memchr::memrchr(b'\r', text.as_bytes()).map_or(0, |at| at + 1);
            text.drain(..shown_from.max(prefix.len));
            (origin.into(), text.into())
        };
        (Line { number: self.number, text, origin, is_unterminated }, prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(log: &str) -> Vec<String> {
        lines(log).map(|line| line.text.into_owned()).collect()
    }

    #[test]
    fn what_ci_services_put_before_a_line_is_removed() {
        for (prefix, origin) in [
            ("2026-03-01T10:20:30.1234567Z ", ""),
            ("\u{feff}2026-03-01T10:20:30.1234567Z ", ""),
            ("bench (linux)\tRun benchmarks\t2026-03-01T10:20:30.1234567Z ", "bench (linux)"),
            ("bench\tUNKNOWN STEP\t\u{feff}2026-03-01T10:20:30.1234567Z ", "bench"),
            ("2026-03-01T10:20:30.123456Z 01O ", ""),
            ("section_start:1772360430:step_script\r\x1b[0K", ""),
            ("[2026-03-01T10:20:30.123Z] ", ""),
            ("\x1b[8mha:////4Kq2AAAA\x1b[0m", ""),
            ("10:20:30  ", ""),
            ("[10:20:30] ", ""),
            ("2026-03-01 10:20:30,123 ", ""),
            ("2026-03-01T10:20:30+01:00 ", ""),
            ("\x1b_bk;t=1772360430123\x07", ""),
            ("\x1b[36mbench-1  | \x1b[0m", "bench-1"),
            ("app_bench_1 | 2026-03-01T10:20:30.123456789Z ", "app_bench_1"),
            ("2026-03-01T10:20:30.1234567Z bench-1  | ", "bench-1"),
            ("#12 34.56 ", ""),
        ] {
            let log = format!("{prefix}  fib 20\r\n");
            let line = lines(&log).next().unwrap();
            assert_eq!((&*line.text, &*line.origin), ("  fib 20", origin), "{prefix:?}");
        }
    }

    #[test]
    fn lines_that_only_resemble_a_prefix_are_kept_and_borrowed() {
        for text in [
            "2026-03-01T10:20:30Z,parse,12",
            "parse\tlinux\t12",
            "BenchmarkA-8 \t 100\t 12 ns/op",
            "sha-256 | 12 ns | 3 B |",
            "test cases: 2 | 2 passed",
            "10:20 fast",
            "#1 is best",
        ] {
            let log = format!("{text}\r\n");
            assert!(
                matches!(lines(&log).next().unwrap().text, Cow::Borrowed(kept) if kept == text),
                "{text}"
            );
        }
    }

    #[test]
    fn codes_and_progress_are_removed() {
        assert_eq!(texts("\x1b[38;5;2mfib\x1b(B\x1b[m 1 µs\x1b[K\n"), ["fib 1 µs"]);
        assert_eq!(texts("10%\r50%\r\x1b[2Kdone\r\x1b[0m\r\n"), ["done"]);
        assert_eq!(texts("\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ é\x1bé"), ["link éé"]);
        assert_eq!(texts("job\tstep\t2026-03-01T10:20:30.1234567Z ^[[1mfib^[[0m\n"), ["fib"]);
    }

    #[test]
    fn a_line_that_gitlab_cut_in_two_is_joined_and_numbers_are_kept() {
        let log = "2026-03-01T10:20:30.123456Z 01O fib ... \n2026-03-01T10:20:31.123456Z 01O+12 ns\nend";
        let found: Vec<_> = lines(log).map(|line| (line.number, line.text, line.is_unterminated)).collect();
        assert_eq!(found, [(1, "fib ... 12 ns".into(), false), (3, "end".into(), true)]);
    }

    #[test]
    fn carriage_returns_end_lines_where_nothing_else_does() {
        assert_eq!(texts("a\r\x1b[1mb\r\rc"), ["a", "b", "", "c"]);
    }
}
