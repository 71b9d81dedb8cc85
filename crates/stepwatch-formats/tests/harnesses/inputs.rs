//! Several files, folders, logs, and input that holds no results.

use super::*;

const PARSE: &str = r#"[{"name": "parse", "unit": "us", "value": 2}]"#;

#[test]
fn several_files_are_further_processes_in_one_unit() {
    let reading = read_files(&[("a", PARSE), ("b", "benchmark,value,unit\nparse,0.003,ms\n")]);
    assert_eq!(show(&reading.unwrap()), ["parse, time ns: ~2000 | 3000"]);
    let error = read_files(&[("a", PARSE), ("b", "benchmark,value\nparse,3\n")]).unwrap_err();
    assert!(error.message.contains("`time` of `parse` has no unit here"), "{error}");
}

#[test]
fn a_folder_says_what_it_left_out() {
    let files =
        [("1.json", PARSE), ("1.txt", PARSE), ("more/2.log", PARSE), ("notes.md", "Run these at night.")];
    let reading = read_folder(&files).unwrap();
    assert_eq!(show(&reading), ["parse, time ns: ~2000 | ~2000"]);
    assert_noted(&reading, "1 file without results, the first being `notes.md`");
    assert_noted(&reading, "the same run, the first being `1.txt`");
}

#[test]
fn every_fixture_is_found_in_a_ci_log() {
    for entry in fs::read_dir(fixtures()).unwrap() {
        let content = fs::read_to_string(entry.unwrap().path()).unwrap();
        let log = format!(
            "[1/2] Building {{demo}}\n{{\"level\": \"info\"}}\n{{ not JSON\n\x1b[32mRunning\x1b[0m\n{content}\nDone in 3s\n"
        );
        let log: String =
            log.lines().map(|line| format!("2024-05-01T10:00:00.1234567Z {line}\r\n")).collect();
        assert_eq!(show(&read(&log)), show(&read(&content)));
    }
}

#[test]
fn a_document_that_is_cut_short_is_refused_even_in_a_log() {
    let json = fixture("jmh.json");
    let start: String = json.split_inclusive('\n').take(4).collect();
    assert_rejected(&start, Some(5), "cut short");
    assert_rejected(&format!("Running\n{start}Killed\n"), Some(6), "cuts the document short");
    assert_rejected("{\"title\": [1, 2", Some(1), "cut short");
}

#[test]
fn input_without_results_is_explained() {
    assert_rejected(r#"{"machine_info": {}, "benchmarks": []}"#, None, "filter");
    assert_rejected("{\"a\": 1}\n{\"a\": 2}\n", None, "no known format");
    assert_rejected(
        "error: could not compile `demo`\n",
        None,
        "check that the benchmarks were built and ran",
    );
    assert_rejected(&"{\"a\":".repeat(100_000), Some(1), "200 levels deep");
}

#[test]
fn a_format_can_be_forced() {
    let read_as = |format: &str| {
        let options = ReadOptions { format: format.parse().ok(), ..ReadOptions::default() };
        read_results(&[fixtures().join("jmh.json")], &options)
    };
    assert_eq!(read_as("JMH").unwrap().results, read(&fixture("jmh.json")).results);
    assert!(read_as("pyperf").unwrap_err().message.contains("no results in the format `pyperf`"));
}

#[test]
fn a_table_may_be_copied_from_a_web_page() {
    for table in ["benchmarkdotnet.md", "google-benchmark.txt"].map(fixture) {
        assert_eq!(read(&table.replace(' ', "\u{a0}")).results, read(&table).results);
    }
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let folder = folder_with(&[("huge.log", &"Compiling demo\n".repeat(1000))]);
    let path = folder.path().join("huge.log");
    fs::File::options().write(true).open(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    let error = read_results(&[path], &ReadOptions::default()).unwrap_err();
    assert!(error.message.contains("larger than 1 GiB"), "{error}");
}
