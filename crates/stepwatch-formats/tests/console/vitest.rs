use crate::{VITEST, assert_cut_short, lines};

#[test]
fn groups_a_failure_and_a_skip() {
    assert_eq!(
        lines(VITEST),
        [
            "a.bench.js > sort > nested (2) > small 10 | time | 75.8861 ns",
            "a.bench.js > sort > small 10 | time | 364.5071 ns",
            "a.bench.js > sort > large | time | 8822800 ns",
            "a.bench.js > top | time | 184.4392 ns",
            "a.bench.js > sort > boom | failed | -",
            "a.bench.js > sort > later | skipped | -",
        ]
    );
    assert_cut_short(VITEST, "113.34  4.42");
    assert_cut_short(VITEST, "±43.44%    548");
}

#[test]
fn baselines_repeated_tables_and_a_missing_one() {
    let table = " ✓ |node| a.js 619ms\n     name  hz  min  max  mean  p75  p99  p995  p999  rme  samples\n\
                 \x20  · top  2,000.00  0.1  4.0  0.5000  0.2  0.2  0.3  0.3  ±1.00%  108  [0.98x] ⇓\n\
                 \x20    top  1,000.00  0.1  4.0  1.0000  0.2  0.2  0.3  0.3  ±1.00%  108  (baseline)\n\n";
    let summary = " BENCH  Summary\n\n  small - a.js > sort\n    NaNx faster than boom\n\n  top - a.js\n";
    assert_eq!(
        lines([table, table, summary].concat()),
        [
            "a.js > top | time | 500000 ns",
            "a.js > sort > small | skipped | Vitest printed no table for its group; pass --outputJson",
            "a.js > sort > boom | failed | -",
        ]
    );
}
