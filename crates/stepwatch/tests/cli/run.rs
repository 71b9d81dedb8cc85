//! `stepwatch run`, on shell scripts that report made-up results and note each start in a file.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, stderr, stdout};

/// `old` reports about 1000 ns and `new` about 1300. The start that the file `trap` numbers sends stepwatch
/// the signal that it names.
const PROGRAM: &str = r#"
echo $NAME >> starts
count=$(($(wc -l < starts)))
if [ -e trap ] && read at signal < trap && [ $at = $count ]; then kill -$signal $STEPWATCH; sleep $LINGER; fi
echo '{"kind": "pause", "size": 3}' >> "$STEPWATCH_EVENTS"
echo "test parse ... bench: $((LEVEL + count % 7)) ns/iter (+/- 1)"
"#;

const BENCHFILE: &str = "\
command: STEPWATCH=$PPID sh program.sh
variants:
  old: {env: {NAME: old, LEVEL: 1000}, build: echo built >> starts}
  new: {env: {NAME: new, LEVEL: 1300}}
scores:
  speed: {time: {weight: 1}}
";

fn with_benchfile(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("program.sh", PROGRAM);
    sandbox.write("bench.yaml", text);
    sandbox
}

/// The variant of each run in a table, in order.
fn order(table: &str) -> Vec<String> {
    let rows = table.lines().filter(|row| row.starts_with("parse,time,"));
    rows.map(|row| row.split(',').nth(7).unwrap().into()).collect()
}

fn metrics(result: &Value) -> Vec<&str> {
    result["measurements"].as_array().unwrap().iter().map(|it| it["metric"].as_str().unwrap()).collect()
}

#[test]
fn a_regression_is_found_and_the_table_is_read_by_the_other_commands() {
    let sandbox = with_benchfile(BENCHFILE);
    let mut run =
        sandbox.stepwatch("run bench.yaml --out out/r.csv --fail-on-regression --markdown r.md --json");
    let result: Value = serde_json::from_slice(&run.assert().code(1).get_output().stdout).unwrap();
    let [comparison] = &result["comparisons"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(
        [&comparison["benchmark"], &comparison["verdict"], &result["stop"]],
        ["parse", "regression", "decided"]
    );
    assert!(
        (result["scores"].as_array().unwrap().iter()).any(|it| it["benchmark"] == "parse"
            && it["change_percent"].as_f64().is_some_and(|it| it.round() == 30.0))
    );
    assert!(
        ["user_time", "minor_faults", "voluntary_switches"].iter().all(|it| metrics(&result).contains(it))
    );
    assert_contains(&sandbox.read("r.md"), "**1 regression**");

    let (starts, table) = (sandbox.read("starts"), sandbox.read("out/r.csv"));
    let starts: Vec<_> = starts.lines().collect();
    assert_eq!(
        (starts[0], starts[3..].to_vec()),
        ("built", order(&table).iter().map(String::as_str).collect())
    );
    assert_contains(&table, "r.csv.runs/0001.events.jsonl");
    assert_contains(&sandbox.read("out/r.csv.runs/0001.events.jsonl"), "pause");
    for command in ["read out/r.csv", "detect out/r.csv", "explain out/r.csv", "ingest out/r.csv --commit c1"]
    {
        sandbox.text(command);
    }
    let again =
        "compare out/r.csv.runs/variant-1-old.table out/r.csv.runs/variant-2-new.table --benchmark parse";
    assert_eq!(sandbox.json(again)["comparisons"][0]["ratio"], comparison["ratio"]);
}

#[test]
fn an_interrupted_or_killed_run_resumes_in_the_same_order() {
    let whole = with_benchfile(BENCHFILE);
    whole.text("run bench.yaml --runs 5 --seed 3");
    for (signal, linger, code) in [("INT", "600", Some(130)), ("KILL", "0", None)] {
        let sandbox = with_benchfile(BENCHFILE);
        sandbox.write("trap", &format!("8 {signal}\n"));
        let cut =
            sandbox.stepwatch("run bench.yaml --runs 5 --seed 3").env("LINGER", linger).output().unwrap();
        assert_eq!((cut.status.code(), order(&sandbox.read("bench-1.csv")).len()), (code, 4));
        for file in ["bench-1.csv", "bench-1.csv.runs/journal"] {
            sandbox.write(file, &(sandbox.read(file) + "{\"cut"));
        }
        sandbox.write("bench.yaml", &BENCHFILE.replace("1300", "1400"));
        assert_contains(&sandbox.error("run bench.yaml --resume"), "has changed");
        sandbox.write("bench.yaml", &format!("# A comment changes nothing.\n{BENCHFILE}"));
        let result = sandbox.json("run bench.yaml --runs 5 --seed 3 --resume");
        assert_eq!([&result["run_count"], &result["resumed_run_count"]], [10, 4]);
        assert_eq!(order(&sandbox.read("bench-1.csv")), order(&whole.read("bench-1.csv")));
    }
}

#[test]
fn earlier_results_and_other_files_are_never_replaced_unasked() {
    let sandbox = with_benchfile("command: true\nruns: 1");
    for _ in 0..2 {
        sandbox.text("run bench.yaml");
    }
    let first = sandbox.read("bench-1.csv");
    assert_ne!(first, sandbox.read("bench-2.csv"));
    assert_contains(&sandbox.error("run bench.yaml --out bench-1.csv"), "holds earlier results");
    assert_contains(&sandbox.error("run bench.yaml --out bench.yaml --overwrite"), "not written by");
    assert_contains(&sandbox.error("run bench.yaml --out new.csv --resume"), "nothing to resume");
    sandbox.write("mine.csv.runs/notes", "mine");
    assert_contains(&sandbox.error("run bench.yaml --out mine.csv --overwrite"), "not one of stepwatch's");
    assert_eq!(first, sandbox.read("bench-1.csv"));
    sandbox.text("run bench.yaml --out bench-1.csv --overwrite");
    assert_ne!(first, sandbox.read("bench-1.csv"));
}

#[test]
fn failed_and_timed_out_runs_are_reported_and_are_no_samples() {
    let sandbox = with_benchfile(
        "variants: {good: {args: 0}, bad: {args: 3}}\ncommand: sleep $NAP; echo boom >&2; exit {args}\nruns: 2\nwarmup: 0\n\
         benchmarks: {quick: {env: {NAP: 0}}, slow: {env: {NAP: 600}, timeout: 100ms, runs: 1}}",
    );
    let failing = sandbox.stepwatch("run bench.yaml --json --fail-on-regression").assert().code(1);
    assert_contains(&stderr(failing.get_output()), "exited with code 3\n  | boom");
    let result: Value = serde_json::from_str(&stdout(failing.get_output())).unwrap();
    let mut reasons: Vec<_> =
        result["failures"].as_array().unwrap().iter().map(|it| it["reason"].as_str()).collect();
    reasons.sort();
    assert_eq!(
        reasons,
        [["exited with code 3"; 2], ["timed out after 100 ms"; 2]]
            .as_flattened()
            .iter()
            .map(|&it| Some(it))
            .collect::<Vec<_>>()
    );
    assert!(
        sandbox
            .read("bench-1.csv")
            .lines()
            .skip(1)
            .all(|row| row.starts_with("quick,") && row.contains(",good,"))
    );

    assert!(result["failures"].as_array().unwrap().iter().any(|it| it["exit_code"] == 3));

    sandbox.write("bench.yaml", "command: ./absent");
    assert_contains(
        &stderr(sandbox.stepwatch("run bench.yaml").assert().code(2).get_output()),
        "every run failed",
    );
    sandbox.write("bench.yaml", "command: true\nbuild: echo no compiler; exit 1");
    assert_contains(&sandbox.error("run bench.yaml"), "the build exited with code 1");
}

#[test]
fn overwriting_keeps_the_earlier_results_until_a_run_has_succeeded() {
    let sandbox = with_benchfile("command: echo first\nruns: 3");
    let run = "run bench.yaml --out r.csv --overwrite";
    sandbox.text(run);
    let kept = || ["r.csv", "r.csv.runs/journal", "r.csv.runs/0001.stdout"].map(|file| sandbox.read(file));
    let first = kept();
    for broken in ["command: true\nbuild: false", "command: ./absent", "command: echo second; false"] {
        sandbox.write("bench.yaml", broken);
        sandbox.stepwatch(run).assert().code(2);
        assert_eq!(kept(), first);
    }
    sandbox.write("bench.yaml", "command: echo third; test -e once || ! touch once\nruns: 2\nwarmup: 0");
    sandbox.text(run);
    assert_eq!([&kept()[2], &sandbox.read("r.csv.runs/0002.stdout")], ["third\n"; 2]);
    assert!(!sandbox.path("r.csv.runs/0003.stdout").exists());
    assert_eq!(sandbox.json("run bench.yaml --out r.csv --resume")["resumed_run_count"], 2);
}

#[test]
fn a_harness_that_reports_nothing_fails_the_gate_and_is_tried_again_on_resuming() {
    let sandbox = with_benchfile(
        "command: sh program.sh\nvariants: {old: {args: old}, new: {args: new}}\nbenchmarks: {x: x, y: y}\n\
         runs: 4\nwarmup: 0",
    );
    let report = "printf 'benchmark,value,unit\\na,1,ms\\n'";
    sandbox.write("program.sh", &format!("[ $1$2 = newy ] && echo cannot open input || {report}"));
    let gated = sandbox.stepwatch("run bench.yaml --fail-on-regression").assert().code(1);
    assert_contains(&stdout(gated.get_output()), "Given up");
    assert!(!sandbox.read("bench-1.csv").contains("\ny,time,"));
    let compare = "compare bench-1.csv.runs/variant-1-old.table bench-1.csv.runs/variant-2-new.table";
    assert_eq!(sandbox.json(compare)["newly_failed"][0]["benchmark"], "y");

    sandbox.write("program.sh", report);
    let mended = sandbox.json("run bench.yaml --resume --fail-on-regression");
    assert_eq!([&mended["run_count"], &mended["failures"]], [&json!(16), &json!([])]);
    assert_eq!(sandbox.json(compare)["newly_failed"], json!([]));
}

#[test]
#[cfg(target_os = "linux")]
fn compare_sees_the_memory_regression_that_run_does() {
    let sandbox = with_benchfile(
        "command: dd if=/dev/zero of=/dev/null count=1\nvariants: {a: {args: bs=1}, b: {args: bs=100M}}\n\
         runs: 2\nwarmup: 0\nmetrics: peak_memory",
    );
    let ratio = sandbox.json("run bench.yaml")["comparisons"][0]["ratio"].clone();
    let compare =
        "compare bench-1.csv.runs/variant-1-a.table bench-1.csv.runs/variant-2-b.table --metric peak_memory";
    assert!(ratio.as_f64().unwrap() > 1.5);
    assert_eq!(sandbox.json(compare)["comparisons"][0]["ratio"], ratio);
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_smaller_than_stepwatch_has_a_peak_of_its_own() {
    let sandbox = with_benchfile(
        "command: dd if=/dev/zero of=/dev/null count=1\nvariants: {a: {args: bs=5M}, b: {args: bs=7M}}\nruns: 2",
    );
    let peak = &sandbox.json("run bench.yaml --metric peak_memory")["comparisons"][0];
    let growth = (peak["diff"].as_f64().unwrap() - peak["base"].as_f64().unwrap()) / f64::from(1 << 20);
    assert!((1.4..2.6).contains(&growth) && !sandbox.read("bench-1.csv").contains("below"), "{peak}");
}

#[test]
fn a_results_file_must_be_written_by_each_run() {
    let line = "test -e r.csv || printf 'benchmark,value\\n=a,5\\n' > r.csv";
    let sandbox = with_benchfile(&format!("command: {line}\nresults: r.csv\nruns: 2\nwarmup: 0"));
    let result = sandbox.json("run bench.yaml");
    assert_contains(result["failures"][0]["reason"].as_str().unwrap(), "did not write");
    assert_contains(&sandbox.read("bench-1.csv"), "\n'=a,time,5,");
}

#[test]
fn a_dotnet_benchfile_runs_in_fresh_folders_and_is_scored() {
    let sandbox = with_benchfile(
        "vary: coreclr\ntest_executables: {sim: program.sh}\ncoreclrs: {a: {core_root: root}}\n\
         options: {default_iteration_count: 3, collect: thread_times}\ncommon_config: {complus_gcheapcount: 16}\n\
         benchmarks: {pin: {arguments: {tc: 1, tagb: 2, tlgb: 1}}}\n\
         scores: {speed: {seconds_taken: {weight: 1, par: 2}}}",
    );
    let dry = sandbox.json("run bench.yaml --dry-run");
    assert_eq!(dry["commands"][0]["environment"]["COMPlus_GCHeapCount"], "10");
    assert_contains(&sandbox.text("run bench.yaml --dry-run"), "program.sh -tc 1 -tagb 2 -tlgb 1 -lohar 0");
    assert_contains(&sandbox.error("run bench.yaml"), "line 3: there is no file");
    assert!(!sandbox.path("bench-1.csv.runs").exists());

    let corerun = "#!/bin/sh\nset -e\nmkdir mine\ntest -z \"$COMPlus_gcServer\"\necho '=== STATS ==='\n\
                   echo 'seconds_taken: 3'\necho \"collection_counts: [$COMPlus_GCHeapCount, 2, 1]\"\n";
    sandbox.write("root/corerun", corerun);
    fs::set_permissions(sandbox.path("root/corerun"), fs::Permissions::from_mode(0o755)).unwrap();
    let result =
        crate::sandbox::json(sandbox.stepwatch("run bench.yaml --json").env("COMPlus_gcServer", "1"));
    assert_eq!([&result["failures"], &result["scores"][0]["value"]], [&json!([]), &json!(50.0)]);
    assert_contains(&sandbox.read("bench-1.csv"), "pin,collection_counts_0,10,");
    let shown = sandbox.text("run bench.yaml --resume");
    assert!(["Measurements", "seconds_taken", "+50.0%"].iter().all(|it| shown.contains(it)), "{shown}");
}
