//! A log as the harness printed it, without what terminals and CI services add.

mod escapes;
mod landmarks;
mod learned;
mod prefixes;

use std::borrow::Cow;

pub(crate) use self::learned::Removed;
use self::prefixes::Prefix;

/// Removes escape codes, progress that was written over, carriage returns and the prefixes of lines.
/// Every line keeps its number and its indentation, and a log with nothing to remove is not copied.
///
/// Prefixes of no known service are also described, since the user should know of that guess.
pub(crate) fn clean(log: &str) -> (Cow<'_, str>, Option<Removed>) {
    let mut log = without_known(log);
    // What was copied from a web page is padded with no-break spaces.
    if super::scan::contains(&log, "\u{a0}") {
        log = log.replace('\u{a0}', " ").into();
    }
    learned::strip(&log).map_or((log, None), |(stripped, removed)| (stripped.into(), Some(removed)))
}

fn without_known(log: &str) -> Cow<'_, str> {
    let bytes = log.as_bytes();
    if memchr::memchr(b'\n', bytes).is_none() && memchr::memchr(b'\r', bytes).is_some() {
        return without_known(&log.replace('\r', "\n")).into_owned().into();
    }
    let has_codes = memchr::memchr2(b'\r', escapes::ESCAPE, bytes).is_some();
    let has_columns = memchr::memchr2(b'|', b'\t', bytes).is_some();
    if !has_codes && !lines(log).any(|line| Prefix::starts(line, has_columns)) {
        return log.into();
    }

    let mut cleaned = String::with_capacity(log.len());
    let mut plain = String::new();
    // Line breaks wait, so that the pieces of a cut line join and the lines below keep their numbers.
    let mut owed_breaks = 0;
    for line in lines(log) {
        let (prefix, text) = clean_line(line, has_codes, &mut plain);
        if !prefix.continues {
            cleaned.extend(std::iter::repeat_n('\n', std::mem::take(&mut owed_breaks)));
        }
        cleaned.push_str(text);
        owed_breaks += 1;
    }
    cleaned.extend(std::iter::repeat_n('\n', owed_breaks - 1));
    cleaned.into()
}

/// One more than there are line feeds.
fn lines(log: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', log.as_bytes()).chain([log.len()]);
    ends.map(move |end| &log[std::mem::replace(&mut start, end + 1)..end])
}

fn clean_line<'a>(line: &'a str, may_have_codes: bool, plain: &'a mut String) -> (Prefix, &'a str) {
    let line = line.trim_end_matches('\r');
    let has_codes = may_have_codes && memchr::memchr2(b'\r', escapes::ESCAPE, line.as_bytes()).is_some();
    let prefix = Prefix::of(line);
    let spells_escapes = prefix.may_spell_escapes && line.contains("^[[");
    if spells_escapes {
        escapes::strip(&line.replace("^[[", "\x1b["), plain);
    } else if has_codes {
        escapes::strip(line, plain);
    } else {
        return (prefix, &line[prefix.len..]);
    }
    let line = plain.trim_end_matches('\r');
    let prefix = Prefix::of(line);
    // What comes before a carriage return was progress, and has been written over.
    let shown_from = memchr::memrchr(b'\r', line.as_bytes()).map_or(0, |at| at + 1);
    (prefix, &line[shown_from.max(prefix.len)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(log: &str) -> Cow<'_, str> {
        super::clean(log).0
    }

    #[test]
    fn what_ci_services_put_before_a_line_is_removed() {
        for prefix in [
            "2026-03-01T10:20:30.1234567Z ",
            "\u{feff}2026-03-01T10:20:30.1234567Z ",
            "bench (linux)\tRun benchmarks\t2026-03-01T10:20:30.1234567Z ",
            "bench\tUNKNOWN STEP\t\u{feff}2026-03-01T10:20:30.1234567Z ",
            "2026-03-01T10:20:30.123456Z 01O ",
            "section_start:1772360430:step_script\r\x1b[0K",
            "[2026-03-01T10:20:30.123Z] ",
            "\x1b[8mha:////4Kq2AAAA\x1b[0m",
            "10:20:30  ",
            "[10:20:30] ",
            "2026-03-01 10:20:30,123 ",
            "2026-03-01T10:20:30+01:00 ",
            "\x1b_bk;t=1772360430123\x07",
            "\x1b[36mbench-1  | \x1b[0m",
            "app_bench_1 | 2026-03-01T10:20:30.123456789Z ",
            "2026-03-01T10:20:30.1234567Z bench-1  | ",
            "#12 34.56 ",
            "[10:20:30] :\t [Step 1/2] ",
            "[10:20:30]W:\t\t [Step 1/2] ",
            "[10:20:30][Step 1/2] ",
            "Mar  1 10:20:30 ",
            "Mar 01 10:20:30 runner-3 bench[4242]: ",
        ] {
            assert_eq!(clean(&format!("{prefix}  fib 20\r\n{prefix}ok\n")), "  fib 20\nok\n", "{prefix:?}");
        }
    }

    #[test]
    fn a_log_whose_lines_only_resemble_prefixes_is_not_copied() {
        for line in [
            "2026-03-01T10:20:30Z,parse,12\n",
            "parse\tlinux\t12\n",
            "BenchmarkA-8 \t 100\t 12 ns/op\n",
            "sha-256 | 12 ns | 3 B |\n",
            "test cases: 2 | 2 passed\n",
            "10:20 fast\n",
            "#1 is best",
            "1: for x 10 ops/sec\n2: while x 12 ops/sec\n",
            "test a test b ... bench: 1 ns/iter (+/- 0)\n",
            "[{\"name\": \"BenchmarkA 100 5 ns/op\",\n  \"extra\": \"BenchmarkA 100 5 ns/op\"}]",
        ] {
            assert!(matches!(clean(line), Cow::Borrowed(_)), "{line}");
        }
    }

    #[test]
    fn codes_and_progress_are_removed() {
        assert_eq!(clean("\x1b[38;5;2mfib\x1b(B\x1b[m 1 µs\x1b[K\n"), "fib 1 µs\n");
        assert_eq!(clean("10%\r50%\r\x1b[2Kdone\r\x1b[0m\r\n"), "done\n");
        assert_eq!(clean("\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ é\x1bé"), "link éé");
        assert_eq!(clean("job\tstep\t2026-03-01T10:20:30.1234567Z ^[[1mfib^[[0m\n"), "fib\n");
    }

    #[test]
    fn a_line_that_gitlab_cut_in_two_is_joined_and_later_lines_keep_their_numbers() {
        let log = "2026-03-01T10:20:30.123456Z 01O fib ... \n2026-03-01T10:20:31.123456Z 01O+12 ns\nend";
        assert_eq!(clean(log), "fib ... 12 ns\n\nend");
    }

    #[test]
    fn carriage_returns_end_lines_where_nothing_else_does() {
        assert_eq!(clean("a\r\x1b[1mb\r\rc"), "a\nb\n\nc");
    }
}
