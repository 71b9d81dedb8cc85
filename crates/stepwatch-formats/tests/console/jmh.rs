use crate::{JMH, lines, try_read};

const TABLE: &str = "\
Benchmark          (kind)  (size)    Mode   Cnt      Score      Error   Units
Maps.log              N/A     N/A   thrpt     4     10,933 ±   25,617  ops/us
Maps.log:read         N/A     N/A   thrpt     4      2,500 ?    0,617  ops/us
Maps.tiny             N/A     N/A    avgt     4     ≈ 10⁻⁸               s/op
Maps.get         in order      10    avgt          274,220              ns/op
Maps.get                     1000    avgt     4     28,437 ±    1,526   ns/op
Maps.log:p0.50        N/A     N/A  sample            0,170              us/op
";

#[test]
fn iterations_are_samples_and_forks_are_processes() {
    assert_eq!(
        lines(JMH)[1..],
        [
            "demo.Maps.get(kind=in order, size=10) [mode=avgt] | time | 87.816 49.172; 109.917 89.279 ns",
            "demo.Maps.get(kind=in order, size=10) [mode=avgt] | allocated_bytes | 56.022 56.01; 56.026 56.013 B",
            "demo.Maps.Other.boom | failed | java.lang.IllegalStateException: no input",
            "demo.Maps.Other.tiny | skipped | too small to print; pass a finer unit with -tu, or -rf json",
        ]
    );
    let error = try_read(&JMH[..JMH.find("109.917").unwrap()]).unwrap_err();
    assert!(error.message.contains("cut short in the result of `demo.Maps.get`"), "{error}");
}

#[test]
fn prints_and_warm_up_forks_are_no_samples() {
    let log = "# Threads: 2 threads\n# Benchmark mode: Sampling time\n# Benchmark: a.B.c\n# Parameters: (list = 1, 2, n = 3)\n\
               # Warmup Fork: 1 of 1\nIteration   1: 9.0 us/op\n# Fork: 1 of 1\n# Warmup Iteration   1: printed\n8.0 us/op\n\
               Iteration   1: printed 3 things\n0.215 ±(99.9%) 0.039 us/op\n     p0.50:   0.170 us/op\n\nResult \"a.B.c\":\n  7.0 us/op\n";
    assert_eq!(lines(log), ["a.B.c(list=1, 2, n=3) [mode=sample] [threads=2] | time | 215 ns"]);
}

#[test]
fn the_table_stands_in_for_missing_iterations() {
    assert_eq!(
        lines(TABLE),
        [
            "Maps.log [mode=thrpt] | ops_per_second | 10933000 ops/s higher",
            "Maps.log [mode=thrpt] | read | 2500000 ops/s higher",
            "Maps.get(kind=in order, size=10) [mode=avgt] | time | 274.22 ns",
            "Maps.get(kind=, size=1000) [mode=avgt] | time | 28.437 ns",
            "Maps.tiny | skipped | too small to print; pass a finer unit with -tu, or -rf json",
        ]
    );
    for end in ["Maps.get  ", "274,2", "274,220              ns/o"] {
        crate::assert_cut_short(TABLE, end);
    }
    let without_start = lines(&JMH[JMH.rfind("# JMH version").unwrap()..]);
    assert_eq!(without_start.iter().filter(|line| line.contains("Maps.get")).count(), 2);
    assert!(without_start.iter().any(|line| line.starts_with("Maps.Other.tiny")));
}
