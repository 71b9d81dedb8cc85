//! `explain`, on each kind of input and in each format.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, noisy};

/// Twelve of thirty, in no pattern.
fn is_slow(run: usize) -> bool {
    b"fsffsfssfffsfsffsffssffsfffssf"[run % 30] == b's'
}

fn seconds(run: usize) -> f64 {
    noisy(if is_slow(run) { 60.0 } else { 25.0 }, run)
}

fn collections(run: usize) -> usize {
    (if is_slow(run) { 900 } else { 40 }) + run * 7 % 10
}

fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..30).map(|run| row(run) + "\n").collect::<String>())
}

fn with_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |run| format!("{run},{:.3},{},host-{}", seconds(run), collections(run), run % 2);
    sandbox.write("gc.csv", &table("run,seconds,gen2_collections,host", row));
    sandbox
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_two_speeds(benchmark: &Value) {
    let mode = |it: &Value| ((it["center"].as_f64().unwrap() / 1e9).round(), it["share"].as_f64().unwrap());
    let modes: Vec<_> = benchmark["modes"].as_array().unwrap().iter().map(mode).collect();
    assert_eq!(
        (&benchmark["metric"], modes),
        (&json!("time"), vec![(25.0, 0.6), (60.0, 0.4)]),
        "{benchmark}"
    );
}

#[test]
fn a_table_is_understood_however_it_is_laid_out() {
    let wide = |run| format!("{run},{:.3},{},m{}", seconds(run), collections(run), run % 2);
    let long =
        |run| format!("gc,time,r{run},{},s\ngc,gen2_collections,r{run},{},", seconds(run), collections(run));
    let european =
        |run| format!("m{};{:.1};{}", run % 2, 1000.0 * seconds(run), collections(run)).replace('.', ",");
    for table in [
        table("run,seconds,gen2_collections,host", wide),
        table("iteration,elapsed_s,gen2_collections,machine", wide),
        table("run,seconds,gen2_collections,host", |run| wide(run).replacen(',', ".0,", 1)),
        table("run,value (s),gen2_collections,os", wide),
        table("benchmark,run,wall time [s],gen2_collections,machine", |run| format!("gc,{}", wide(run))),
        table("benchmark,unit,run,value,gen2_collections,machine", |run| format!("gc,s,{}", wide(run))),
        table("commit,seconds,gen2_collections,host", |run| format!("c{}", wide(run))),
        table("benchmark,metric,run,value,unit", long),
        table("Machine;Duration (ms);gen2_collections", european),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("gc.csv", &table);
        let benchmarks = &sandbox.json("explain gc.csv")["benchmarks"];
        assert_eq!(
            (benchmarks.as_array().unwrap().len(), &benchmarks[0]["benchmark"]),
            (1, &json!("gc")),
            "{table}"
        );
        assert_two_speeds(&benchmarks[0]);
        assert_eq!(names(&benchmarks[0]["separated_by"]), ["gen2_collections"], "{table}");
    }
}

#[test]
fn lists_of_times_columns_of_benchmarks_and_harnesses_are_read() {
    let sandbox = Sandbox::new();
    let times: Vec<f64> = (0..30).map(seconds).collect();
    let result = json!({"command": "gc", "mean": 39, "stddev": 17, "median": 25, "min": 24, "max": 61, "times": times});
    sandbox.write("hyperfine.json", &json!({"results": [result]}).to_string());
    sandbox.write("list.txt", table("", |run| format!("{:.2} s", seconds(run))).trim_start());
    sandbox.write("bare.txt", table("", |run| format!("{:.2}", seconds(run)).replace('.', ",")).trim_start());
    assert_contains(&sandbox.text("explain bare.txt --decimal comma"), "2 modes in 30 runs");
    sandbox.write(
        "wide.csv",
        &table("steady (s),gc (s)", |run| format!("{},{}", noisy(3.0, run + 99), seconds(run))),
    );
    for (file, expected) in
        [("hyperfine.json", &["gc"][..]), ("list.txt", &["list"]), ("wide.csv", &["gc", "steady"])]
    {
        let benchmarks = sandbox.json(&format!("explain {file}"))["benchmarks"].as_array().unwrap().clone();
        assert_two_speeds(&benchmarks[0]);
        assert_eq!(
            benchmarks.iter().map(|it| it["benchmark"].as_str().unwrap()).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn the_text_has_the_modes_what_separates_them_and_advice() {
    let text = with_runs().text("explain gc.csv --tries 5 --change 0.5%");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "2 modes in 30 runs",
        "████████████████████ 18",
        "12 40% 25% to 58%",
        "The mvalue is 3.33.",
        "gen2_collections 4",
        "This is association",
        "A change of 0.50% takes",
        "No slow run in 5 tries elsewhere may be luck (p = 0.104). It takes 12",
    ] {
        assert_contains(&text, expected);
    }
}

#[test]
fn flags_pick_the_metric_and_say_what_there_is() {
    let sandbox = with_runs();
    assert_two_speeds(&sandbox.json("explain gc.csv --metric seconds")["benchmarks"][0]);
    let counted = &sandbox.json("explain gc.csv --metric gen2*")["benchmarks"][0];
    assert_eq!(
        (&counted["metric"], names(&counted["separated_by"])),
        (&json!("gen2_collections"), vec!["time"])
    );
    assert_eq!(
        sandbox.json("explain gc.csv --config-column host")["benchmarks"].as_array().unwrap().len(),
        2
    );
    for (arguments, expected) in [
        ("explain gc.csv --metric gen3", "--metric matches none of `gen2_collections`, `time`"),
        ("explain gc.csv --benchmark g", "--benchmark matches none of `gc`"),
        ("explain gc.csv --html gc.csv", "would overwrite this input"),
        ("explain gc.csv --markdown --json", "--json takes standard output"),
        ("explain --markdown gc.csv", "put --markdown last"),
        ("explain gc.csv --change 0%", "a change of 0%"),
        ("explain", "nothing to explain"),
        ("explain none.csv", "none.csv: no such file"),
    ] {
        assert_contains(&sandbox.error(arguments), expected);
    }
}

#[test]
fn a_step_in_a_history_or_a_store_is_named_with_its_commit() {
    let sandbox = Sandbox::with_regression();
    sandbox.text("ingest history.csv");
    for arguments in ["history.csv", "--benchmark p* --config os=linux --branch main --metric time"] {
        let parse = &sandbox.json(&format!("explain {arguments}"))["benchmarks"][0];
        assert_eq!((&parse["benchmark"], &parse["observation_count"]), (&json!("parse"), &json!(60)));
        assert_eq!(parse["modes"].as_array().unwrap().len(), 1);
        let step = &parse["trends"][0];
        assert_eq!(
            (&step["kind"], &step["first"], &step["commit"]),
            (&json!("step"), &json!(31), &json!("c30"))
        );
    }
    assert_contains(&sandbox.error("explain --benchmark lex"), "none of `parse`, `render`");
    assert_contains(&sandbox.error("explain --benchmark * --config os=mac"), "none of `os=linux`");
    assert_contains(&sandbox.error("explain --benchmark * --branch next"), "none of `main`");
}

#[test]
fn streams_show_where_slow_runs_part_on_their_own_and_beside_a_table() {
    let sandbox = Sandbox::new();
    for run in 0..30 {
        let event = |at: usize| {
            let (kind, time) =
                (if at >= 60 && is_slow(run) { "major" } else { "minor" }, at as f64 * seconds(run) / 99.0);
            json!({"event": kind, "time_s": time}).to_string() + "\n"
        };
        sandbox.write(&format!("data/events/{run}.jsonl"), &(0..100).map(event).collect::<String>());
    }
    let row = |run| format!("gc,{},s,events/{run}.jsonl", seconds(run));
    sandbox.write("data/runs.csv", &table("benchmark,value,unit,fact.events", row));
    for input in ["data/runs.csv", "data", "data/events"] {
        let benchmark = &sandbox.json(&format!("explain {input}"))["benchmarks"][0];
        assert_eq!(benchmark["parting"]["alike_until"], 60, "{benchmark}");
        let names = names(&benchmark["separated_by"]);
        assert!(names.contains(&"major.count") && !names.contains(&"events"), "{names:?}");
    }
    // One of each is what people send.
    let pair = sandbox.text("explain data/events/0.jsonl data/events/1.jsonl");
    assert_contains(&pair, "Taken as slow: 1.jsonl.");

    std::fs::remove_file(sandbox.path("data/events/3.jsonl")).unwrap();
    let notes = sandbox.json("explain data/runs.csv")["notes"].to_string();
    assert_contains(&notes, "left out 1 stream of events; `events/3.jsonl` is no file in the table's folder");
    sandbox.write("data/inner/runs.csv", &sandbox.read("data/runs.csv").replace("events/", "../events/"));
    assert_contains(&sandbox.json("explain data/inner/runs.csv")["notes"].to_string(), "left out 30 streams");
}

#[test]
fn many_benchmarks_lead_with_the_one_that_matters() {
    let sandbox = Sandbox::new();
    let quiet = |run| (0..100).map(move |it| format!("a{it},{},s\n", noisy(1.0, 1000 + 30 * it + run)));
    let rows = |run| format!("{}z,{},s", quiet(run).collect::<String>(), seconds(run));
    sandbox.write("many.csv", &table("benchmark,value,unit", rows));
    let text = sandbox.text("explain many.csv");
    assert!(text.starts_with("101 benchmarks: 1 with several modes") && text.lines().count() < 120, "{text}");
    assert!(text.lines().nth(3).unwrap().starts_with("  z "), "{text}");
    assert_eq!(sandbox.text("explain many.csv --all").matches("What to do").count(), 101);
    let with_threads = |threads| {
        sandbox.stepwatch("explain many.csv --json").env("RAYON_NUM_THREADS", threads).output().unwrap()
    };
    assert_eq!(with_threads("1"), with_threads("3"));
}

#[test]
fn users_text_stays_text() {
    let sandbox = Sandbox::new();
    let row = |run| format!("<script>x</script> @a,{},s,<b>{} | #12", seconds(run), is_slow(run));
    sandbox.write("odd.csv", &table("benchmark,value,unit,fact.<img src=x>", row));
    sandbox.text("explain odd.csv --markdown out/odd.md --html out/odd.html");
    let (markdown, page) = (sandbox.read("out/odd.md"), sandbox.read("out/odd.html"));
    assert_contains(&markdown, "## `<script>x</script> @a`");
    assert_contains(&markdown, "| `<img` `src=x>` | `<b>false` `\\|` `#12` (18 of 18) |");
    assert_contains(&page, "&lt;img src=x&gt;");
    assert!(["<script", "<img", "<b>"].iter().all(|tag| !page.contains(tag)));
    assert_eq!(sandbox.text("explain odd.csv --markdown"), markdown);
}
