//! What holds for any input. The cases are seeded, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;

const PIECES: &str = "~~,~;~|~\\|~\n~\r~\"~'~ ~=~: ~(~)~[~]~{~}~[]~{}~null~NaN~-Infinity~0~-1~1e308~99999999999999999999~\
                      é~μs~%~/s~B/s~ items/s~_mean~_stddev~**~-~?~&#39;~\x1b[~Job-ABCDEF~Mean~Method~ Iterations";

fn sorted_fixtures() -> Vec<String> {
    let mut paths: Vec<_> = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Whatever is read keeps the promises of the model.
fn assert_sound(content: &str) {
    match read_files(&[("input", content)]) {
        Ok(reading) => {
            assert!(!reading.results.measurements.is_empty());
            for measurement in &reading.results.measurements {
                assert!(!measurement.processes.is_empty() && measurement.samples().all(f64::is_finite));
                assert!(measurement.processes.iter().all(|process| !process.values.is_empty()));
                let is_sound = |it: &Process| {
                    it.standard_error.is_none_or(|error| it.is_estimate && error > 0.0 && error.is_finite())
                };
                assert!(measurement.processes.iter().all(is_sound));
            }
        }
        Err(error) => assert!(error.place.file.ends_with("input"), "{error}"),
    }
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_damage_panics_a_reader(
        content in select(sorted_fixtures()),
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(Vec::from_iter(PIECES.split('~')))), 1..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let mut letters: Vec<char> = content.chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(letters.len());
            letters.splice(at..letters.len().min(at + removed), piece.chars());
        }
        letters.truncate(cut.map_or(usize::MAX, |at| at.index(letters.len())));
        assert_sound(&String::from_iter(letters));
    }

    /// Most edits of JSON only break its syntax. These keep it, and so reach the readers.
    #[test]
    fn no_value_panics_a_reader(
        content in select(sorted_fixtures()),
        edits in prop::collection::vec((any::<Index>(), select(&["null", "-1", "0", "1e308", "NaN", "\"\"", "\"é(=)\"", "[]", "[[]]", "{}"][..])), 1..6),
    ) {
        let mut parts: Vec<_> = content.split_inclusive([':', ',', '[', ']', '{', '}']).map(String::from).collect();
        let is_value = |part: &str| part.ends_with([',', ']', '}']) && part.trim().len() > 1;
        let values: Vec<_> = (0..parts.len()).filter(|&at| is_value(&parts[at])).collect();
        for (at, value) in edits {
            let part = &mut parts[*at.get(&values)];
            part.replace_range(..part.len() - 1, value);
        }
        assert_sound(&parts.concat());
    }
}
