use std::time::{Duration, SystemTime};

use super::*;

const COPY: &str = r#"{"full_id": "copy/Vec<u8>/64", "throughput": {"Elements": 4}}"#;
const SAMPLES: &str = r#"{"sampling_mode": "Linear", "iters": [1.0, 2.0], "times": [2.0, 8.0]}"#;

const FOLDER: [(&str, &str); 7] = [
    ("criterion/copy/Vec_u8_/64/new/benchmark.json", COPY),
    ("criterion/copy/Vec_u8_/64/new/sample.json", SAMPLES),
    ("criterion/copy/Vec_u8_/64/base/benchmark.json", COPY),
    ("criterion/copy/Vec_u8_/64/base/sample.json", SAMPLES),
    ("criterion/new/new/benchmark.json", r#"{"full_id": "new", "throughput": null}"#),
    ("criterion/new/new/sample.json", "[[1, 2], [5, 12]]"),
    ("criterion/report/index.html", "<html>"),
];

#[test]
fn the_folder_gives_the_latest_run_under_its_real_name() {
    assert_eq!(
        show(&read_folder(&FOLDER).unwrap()),
        [
            "copy/Vec<u8>/64, time ns: 2 4",
            "copy/Vec<u8>/64, items_per_second items/s higher: 2000000000 1000000000",
            "new, time ns: 5 6",
        ]
    );
}

#[test]
fn results_left_from_earlier_days_are_pointed_out() {
    let folder = folder_with(&FOLDER);
    let old = fs::File::options().write(true).open(folder.path().join(FOLDER[5].0)).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(3 * 24 * 60 * 60)).unwrap();
    let reading = read_results(&[folder.path().join("criterion")], &ReadOptions::default()).unwrap();
    assert_noted(&reading, "1 benchmark measured over a day before the newest, the first being `new`");
}

#[test]
fn a_damaged_file_of_the_folder_is_named() {
    let error = read_folder(&[FOLDER[0], (FOLDER[1].0, &SAMPLES[..40])]).unwrap_err();
    assert!(error.place.file.ends_with("sample.json") && error.message.contains("cut short"), "{error}");
}

#[test]
fn json_lines_win_over_the_console_lines_beside_them() {
    let lines = fixture("cargo-criterion.jsonl");
    let expected = [
        "copy/64, time ns: 32 64",
        "copy/64, bytes_per_second B/s higher: 2000000000 1000000000",
        "spin, cycles cycles: 25",
    ];
    assert_eq!(show(&read(&lines)), expected);
    assert_eq!(
        show(&read(&format!("copy/64                 time:   [40.0 ns 50.0 ns 60.0 ns]\n{lines}"))),
        expected
    );
}
