use super::*;

#[test]
fn launches_are_processes_and_made_up_job_ids_give_way_to_settings() {
    let reading = read(&fixture("benchmarkdotnet.json"));
    assert_eq!(
        show(&reading),
        [
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, time ns: 1 2 | 3",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, allocated_bytes B: ~24",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, gen0_collections per 1000 ops: ~2",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 9.0, time ns: 5 6",
            "Demo.Maps.Put job=Dry failed",
        ]
    );
    assert_eq!(facts(&reading, 0), "cpu=M1 num_cpu=8");
}

#[test]
fn markdown_gives_the_mean_and_the_machine() {
    let reading = read(&fixture("benchmarkdotnet.md"));
    assert_eq!(
        show(&reading),
        [
            "Get: hot(Size: 10) job=ShortRun, time ns: ~1885.5",
            "Get: hot(Size: 10) job=ShortRun, gen0_collections per 1000 ops: ~0.25",
            "Get: hot(Size: 10) job=ShortRun, allocated_bytes B: ~1536",
            "Put job=ShortRun, time ns: ~2500",
            "Put job=ShortRun, gen0_collections per 1000 ops: ~0",
            "Put job=ShortRun, allocated_bytes B: ~0",
            "Drop(Size: 10) job=ShortRun failed",
        ]
    );
    assert_eq!(
        facts(&reading, 0),
        "arch=Arm64 cpu=M1 harness_version=0.14.0 num_cpu=8 os=Debian 12 runtime=.NET 9.0.0 (9.0.24.1)"
    );
}

#[test]
fn csv_keeps_unchanging_settings_out_and_takes_the_class_from_its_name() {
    let reading = read_files(&[("Demo.Maps-report.csv", &fixture("benchmarkdotnet.csv"))]).unwrap();
    assert_eq!(
        show(&reading),
        [
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, Server=False, time ns: ~1885000",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, Server=False, allocated_bytes B: ~2048",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, Server=True, time ns: ~2500",
            "Demo.Maps.Get(Size: 10) job=Runtime=.NET 8.0, Server=True, allocated_bytes B: ~0",
        ]
    );
}

#[test]
fn a_console_log_names_each_tables_class() {
    let summary = |class: &str, mean: &str| {
        format!(
            "// * Export *\n  Artifacts/results/{class}-report.csv\n\n// * Summary *\n\n Method | Mean |\n------- |-----:|\n    Get | {mean} |\n\n"
        )
    };
    let log = summary("Demo.Maps", "1 ns") + &summary("Demo.Sets", "2 ns") + &summary("Demo.Maps", "3 ns");
    assert_eq!(show(&read(&log)), ["Demo.Maps.Get, time ns: ~1 | ~3", "Demo.Sets.Get, time ns: ~2"]);
}

#[test]
fn the_table_shows_its_own_decimal_mark() {
    let table =
        |error: &str| format!("| Method | Mean | Error |\n|---|---|---|\n| A | 1,945 ns | {error} |\n");
    assert_eq!(show(&read(&table("0,0588 ns"))), ["A, time ns: ~1.945"]);
    assert_eq!(show(&read(&table("58.8 ns"))), ["A, time ns: ~1945"]);
}

#[test]
fn categories_are_named_only_to_tell_rows_apart() {
    let table = "| Method | Categories | Mean |\n|---|---|---|\n| A | x | 1 ns |\n| B | y | 2 ns |\n";
    assert_eq!(show(&read(table)), ["A, time ns: ~1", "B, time ns: ~2"]);
    assert_eq!(show(&read(&table.replace("| B", "| A"))), ["A [x], time ns: ~1", "A [y], time ns: ~2"]);
}

#[test]
fn the_artifacts_folder_gives_each_class_once() {
    let (json, markdown) = (fixture("benchmarkdotnet.json"), fixture("benchmarkdotnet.md"));
    let reading = read_folder(&[
        ("Demo.Maps-20240101.log", &markdown),
        ("results/Demo.Maps-report-github.md", &markdown),
        ("results/Demo.Maps-report-full.json", &json),
        ("results/Demo.Maps-report.csv", &fixture("benchmarkdotnet.csv")),
    ]);
    assert_eq!(show(&reading.unwrap()), show(&read(&json)));
}

#[test]
fn a_table_that_is_cut_short_is_refused() {
    let (markdown, csv) = (fixture("benchmarkdotnet.md"), fixture("benchmarkdotnet.csv"));
    assert_rejected(&markdown[..markdown.len() - 30], Some(15), "cut short");
    assert_rejected(&csv[..csv.len() - 9], Some(3), "cut short");
}

#[test]
fn csv_titles_may_be_respelled_but_not_reordered() {
    let csv = fixture("benchmarkdotnet.csv");
    let respelled = csv
        .replace("UnrollFactor", "Unroll Factor")
        .replace("Method", "METHOD")
        .replace("Mean [us]", "MEAN [US]");
    assert_eq!(read(&respelled).results, read(&csv).results);
    assert_rejected("Mean,Size,UnrollFactor,Method\n1 ns,10,16,Get\n", Some(1), "another order");
}

#[test]
fn version_0_9_has_jobs_as_properties() {
    let case = |jit: &str| {
        format!(
            r#"{{"Type": "Maps", "Method": "Get", "Properties": {{"Mode": "Throughput", "Jit": "{jit}"}}, "Statistics": {{"Mean": 5}}}}"#
        )
    };
    let host = r#"{"ClrVersion": "4.0", "ProcessorCount": 8}"#;
    let reading = read(&format!(
        r#"{{"HostEnvironmentInfo": {host}, "Benchmarks": [{}, {}]}}"#,
        case("RyuJit"),
        case("LegacyJit")
    ));
    assert_eq!(
        show(&reading),
        ["Maps.Get job=Jit=RyuJit, time ns: ~5", "Maps.Get job=Jit=LegacyJit, time ns: ~5"]
    );
    assert_eq!(facts(&reading, 0), "num_cpu=8 runtime=4.0");
}
