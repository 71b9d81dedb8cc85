use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{FIXTURES, lines, try_read};

const PREFIXES: [&str; 8] = [
    "",
    "2026-03-01T10:20:30.1234567Z ",
    "bench (linux)\tRun\t2026-03-01T10:20:30.1234567Z ",
    "2026-03-01T10:20:30.123456Z 01O ",
    "[2026-03-01T10:20:30.123Z] ",
    "10:20:30  ",
    "\x1b_bk;t=1772360430123\x07",
    "\x1b[36mbench-1  | \x1b[0m",
];

const SPLINTERS: [&str; 24] = [
    "",
    "\n",
    "\r",
    " ",
    "\t",
    "é",
    "│",
    "╰─ ",
    "\x1b",
    "\x1b[",
    "[",
    "]",
    "|",
    ":",
    ",",
    "\"",
    "<",
    "'",
    "-",
    "0",
    "NaN",
    "1e999",
    "Benchmark",
    "\nthread 'main' panicked at a.rs:1:1:",
];

fn boundary(text: &str, index: Index) -> usize {
    (0..=index.index(text.len() + 1)).rfind(|&at| text.is_char_boundary(at)).unwrap()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn decorations_change_nothing(
        fixture in select(&FIXTURES[..]),
        prefix in select(&PREFIXES[..]),
        progress in select(&["", "42% done\r\x1b[2K"][..]),
        line_break in select(&["\n", "\r\n", "\x1b[K\r\r\n"][..]),
        colour_at: Index,
    ) {
        let decorate = |line: &str| {
            let (plain, coloured) = line.split_at(boundary(line, colour_at));
            format!("{prefix}{progress}{plain}\x1b[1;32m{coloured}\x1b[0m{line_break}")
        };
        // Progress shows only until something is written over it.
        let blank = format!("{prefix}{line_break}");
        let log: String =
            fixture.lines().map(|line| if line.is_empty() { blank.clone() } else { decorate(line) }).collect();
        prop_assert_eq!(lines(log), lines(fixture));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damaged_logs_give_sound_results_or_an_error(
        fixture in select(&FIXTURES[..]),
        edits in prop::collection::vec((any::<Index>(), 0..30usize, select(&SPLINTERS[..])), 0..12),
        end in prop::option::of(any::<Index>()),
    ) {
        let mut log = fixture.to_owned();
        for (at, removed, splinter) in edits {
            let at = boundary(&log, at);
            let removed: usize = log[at..].chars().take(removed).map(char::len_utf8).sum();
            log.replace_range(at..at + removed, splinter);
        }
        log.truncate(end.map_or(log.len(), |end| boundary(&log, end)));
        match try_read(&log) {
            Ok(reading) => {
                prop_assert!(!reading.results.measurements.is_empty());
                prop_assert!(reading.results.measurements.iter().flat_map(|found| found.samples()).all(f64::is_finite));
            }
            Err(error) => prop_assert!(error.place.line.unwrap_or(0) as usize <= log.split(['\n', '\r']).count()),
        }
    }

    #[test]
    fn a_cut_log_never_gives_a_wrong_value(fixture in select(&FIXTURES[..]), end: Index) {
        let whole = crate::read(fixture).results.measurements;
        let cut = try_read(&fixture[..boundary(fixture, end)]).map(|reading| reading.results.measurements);
        for found in cut.unwrap_or_default() {
            let same = whole.iter().find(|whole| (&whole.benchmark, &whole.metric) == (&found.benchmark, &found.metric));
            let agrees = same.is_some_and(|same| found.samples().zip(same.samples()).all(|(cut, whole)| cut == whole));
            prop_assert!(agrees, "{found:?}");
        }
    }
}
