//! The fixtures are one program's output in each form. Its wall times are set by hand, so they agree.

use super::*;

const HEADER: &str = "Benchmark   Time   CPU   Iterations";

/// CPU times are real, and differ from run to run.
fn without_cpu_time(content: &str) -> Vec<String> {
    show(&read(content)).into_iter().filter(|line| !line.contains("cpu_time")).collect()
}

#[test]
fn every_form_reads_the_same() {
    for name in [
        "google-benchmark.json",
        "google-benchmark.csv",
        "google-benchmark.txt",
        "google-benchmark-tabular.txt",
    ] {
        let reading = read(&fixture(name));
        let mut shown = without_cpu_time(&fixture(name));
        let rates: Vec<_> = shown.drain(1..3).collect();
        let copy = "BM_Copy/iterations:10/repeats:3/manual_time";
        assert_eq!(
            shown,
            [
                &format!("{copy}, time ns: 2000 3000 4000"),
                "BM_Pair<1, 2>/iterations:10/repeats:3/manual_time, time ns: ~30",
                "BM_Open failed: no input",
                "BM_Avx skipped: no AVX",
            ],
            "{name}"
        );
        assert!(rates[0].starts_with(&format!("{copy}, bytes_per_second B/s higher: ")), "{name}");
        assert!(
            rates[1].starts_with(&format!("{copy}, tokens_per_second tokens/s higher: 5000000 ")),
            "{name}"
        );
        let bytes = reading.results.measurements[2].value();
        assert!((bytes / (4096.0 / 3e-6) - 1.0).abs() < 1e-5, "{name}: {bytes}");
        assert!(facts(&reading, 0).contains("num_cpu=2"), "{name}");
    }
}

#[test]
fn a_real_name_may_end_like_an_aggregate() {
    let table = format!("{HEADER}\nf_mean 1 ns 1 ns 500\nf_median 2 ns 2 ns 300\nf_stddev 3 ns 3 ns 200\n");
    assert_eq!(
        without_cpu_time(&table),
        ["f_mean, time ns: ~1", "f_median, time ns: ~2", "f_stddev, time ns: ~3"]
    );
}

#[test]
fn a_users_own_statistics_and_fitted_curves_are_no_benchmarks() {
    let rows = "f 1 ns 1 ns 9\nf 3 ns 3 ns 9\nf_mean 2 ns 2 ns 2\nf_median 2 ns 2 ns 2\nf_stddev 1 ns 1 ns 2\n\
                f_cv 50 % 50 % 2\nf_max 3 ns 3 ns 2\nf_BigO 1.2 N 1.2 N\nf_RMS 1 % 1 %\nf_fast 5 ns 5 ns 70\n";
    assert_eq!(without_cpu_time(&format!("{HEADER}\n{rows}")), ["f, time ns: 1 3", "f_fast, time ns: ~5"]);
}

#[test]
fn counters_are_read_in_every_versions_spelling() {
    for (titles, counters, expected) in [
        ("", "bytes_per_second=2M/s", "bytes_per_second B/s higher: ~2097152"),
        (" bytes_per_second", "2Mi/s a label", "bytes_per_second B/s higher: ~2097152"),
        ("", "2MB/s", "bytes_per_second B/s higher: ~2097152"),
        ("", "2k items/s", "items_per_second items/s higher: ~2048"),
        ("", "items_per_second=2k/s", "items_per_second items/s higher: ~2000"),
        ("", "rows=2k/s", "rows ops/s higher: ~2000"),
        ("", "per_row=23ns", "per_row ns: ~23"),
        ("", "misses=500m load factor=3", "misses: ~0.5"),
        (" UserCounters...", "page faults=3", "page faults: ~3"),
        ("", "Time=4", "Time_counter: ~4"),
    ] {
        let shown = without_cpu_time(&format!("{HEADER}{titles}\nf<1, 2> 1 ms 1 ms 9 {counters}\n"));
        assert_eq!(shown[1..], [format!("f<1, 2>, {expected}")]);
    }
}

#[test]
fn each_execution_in_a_log_is_a_process() {
    let table = format!("{HEADER}\nf 1 ns 1 ns 9\nloading...\nf 2 ns 2 ns 9\n");
    assert_eq!(without_cpu_time(&table.repeat(2)), ["f, time ns: 1 2 | 1 2"]);
    let csv = "name,iterations,real_time,cpu_time,time_unit\n\"f\",9,1,1,us\n";
    assert_eq!(without_cpu_time(&csv.repeat(2)), ["f, time ns: ~1000 | ~1000"]);
}

#[test]
fn a_table_that_is_cut_short_is_refused() {
    assert_rejected(&format!("{HEADER}\nf   1 ns 1 ns 9\ng   12"), Some(3), "cut short");
    assert_rejected(
        "name,iterations,real_time,cpu_time,time_unit\n\"f\",9,1,1,ns\n\"g\",9,1",
        Some(3),
        "cut short",
    );
    assert_rejected(&format!("{HEADER}\nf ERROR OCCURRED: 'no disk'\n"), None, "`f` (failed: `no disk`)");
}

#[test]
fn context_of_the_users_own_does_not_make_it_a_history() {
    let json = fixture("google-benchmark.json").replace("\"host_name\"", "\"commit_hash\"");
    assert!(facts(&read(&json), 0).contains("commit_hash=runner"));
}

#[test]
fn a_last_row_without_a_line_end_must_be_complete() {
    let above = format!("{HEADER}\nBM_A 1 ns 1 ns 9 rows=2k/s\n");
    for cut in [
        "BM_B",
        "g   ",
        "BM_B 12 n",
        "g<1, 2> 12 ns 12 ns",
        "g ERROR OCCURRED: 'no",
        "g 1 ns 1 ns 9 bytes_per",
        "g 1 ns 1 ns 9 bytes_per_second=",
        "g 1 ns 1 ns 9 bytes_per_second=22.5",
        "g 1 ns 1 ns 9 bytes_per_second=22.5M/",
        "g 1 ns 1 ns 9 rows=2k",
    ] {
        assert_rejected(&format!("{above}{cut}"), Some(3), "cut short");
    }
    assert_rejected(&format!("{HEADER}\n-----\ng 12 n"), Some(3), "cut short");
    for cut in ["", " 3", " 3 22.5"] {
        assert_rejected(&format!("{HEADER} a bytes_per_second\ng 1 ns 1 ns 9{cut}"), Some(2), "cut short");
    }
    for whole in ["g 1 ns 1 ns 9", "g 1 ns 1 ns 9 bytes_per_second=2M/s", "g 1 ns 1 ns 9 mode=fast", "Done"] {
        assert_eq!(show(&read(&format!("{above}{whole}"))), show(&read(&format!("{above}{whole}\n"))));
    }
    let doubtful = read(&format!("{above}g 1 ns 1 ns 9 misses=5"));
    assert_eq!(show(&doubtful).last().unwrap(), "g, misses: ~5");
    assert_noted(&doubtful, "no line end");
}

#[test]
fn a_crash_after_rows_is_noted() {
    for death in ["Segmentation fault", "run.sh: line 3:  71 Aborted    (core dumped) ./bench"] {
        let reading = read(&format!("{HEADER}\nf 1 ns 1 ns 9\n{death}\n"));
        assert_eq!(show(&reading)[0], "f, time ns: ~1");
        assert_noted(&reading, "seems to have died");
    }
}

#[test]
fn a_counter_named_after_a_multiple_is_converted() {
    let log = "Benchmark  Time  CPU  Iterations UserCounters...\nBM_A  1 ns  1 ns  9 GB/s=3 read_MiB_per_second=2/s GFLOPS=4\n";
    assert_eq!(
        show(&read(log))[2..],
        [
            "BM_A, GB/s B/s higher: ~3000000000",
            "BM_A, read_MiB_per_second B/s higher: ~2097152",
            "BM_A, GFLOPS flop/s higher: ~4000000000"
        ]
    );
}

#[test]
fn no_cut_inside_a_console_row_passes_silently() {
    let plain = "Benchmark           Time             CPU   Iterations\nBM_A             10.0 ns         10.0 ns     70123456\n";
    for log in [&fixture("google-benchmark.txt"), &fixture("google-benchmark-tabular.txt"), plain] {
        let whole = read(log).results.measurements;
        for end in (1..log.len()).filter(|&end| !log[end..].starts_with('\n') && !log[..end].ends_with('\n'))
        {
            let Ok(cut) = read_files(&[("input", &log[..end])]) else { continue };
            let last = log[..end].lines().last().unwrap();
            let has_lost_figures = log[end..].lines().next().unwrap().contains(|c: char| c.is_ascii_digit());
            assert!(!cut.notes.is_empty() || !last.starts_with("BM_") || !has_lost_figures, "{last}");
            for found in cut.results.measurements.iter().filter(|_| cut.notes.is_empty()) {
                assert!(whole.iter().any(|it| it.benchmark == found.benchmark), "{last}");
            }
        }
    }
    let log = fixture("google-benchmark.txt");
    assert_rejected(
        &log[..log.find("BM_Copy/iterations:10/repeats:3/manual_time_median").unwrap()],
        Some(16),
        "cut short",
    );
}

#[test]
fn csv_columns_may_be_respelled_and_reordered() {
    let csv =
        "Real Time,Name,ITERATIONS,CPU Time,Time Unit,Bytes Per Second,Error Occurred\n2,BM_A,10,1,us,5,\n";
    assert_eq!(
        show(&read(csv)),
        ["BM_A, time ns: ~2000", "BM_A, cpu_time ns: ~1000", "BM_A, bytes_per_second B/s higher: ~5"]
    );
}

#[test]
fn aggregates_stay_with_their_repetitions_in_a_long_table() {
    let rows = |index| {
        ["", "", "", "_mean", "_median", "_stddev", "_max"]
            .map(|end| format!("BM_A{index:03}{end}  1 ns  1 ns  3\n"))
            .concat()
    };
    let found =
        read(&format!("Benchmark  Time  CPU  Iterations\n{}", (0..200).map(rows).collect::<String>()))
            .results
            .measurements;
    assert!(found.len() == 400 && found.iter().all(|it| it.samples().count() == 3));
}
