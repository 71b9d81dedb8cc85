use crate::sandbox::{Sandbox, assert_contains};

#[test]
fn a_deleted_run_takes_its_samples_and_files_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("trace.bin", "trace");
    for (value, flags) in [(1.0, "c1"), (2.0, "c1 --config os=mac"), (3.0, "c2")] {
        sandbox.ingest(&[("a", value)], &format!("--commit {flags} --artifact trace=trace.bin"));
    }
    assert_contains(&sandbox.error("delete"), "name the runs");
    assert_contains(&sandbox.error("delete 1 9"), "no such run as 9");
    assert_contains(&sandbox.text("delete --commit c1 --config os=mac"), "Deleted 1 run with 1 sample.");
    sandbox.text("delete 3");
    assert_eq!(sandbox.column("value"), ["1"]);
    assert_eq!(sandbox.text("artifact 1"), "trace");
    assert_contains(&sandbox.error("artifact 3"), "there is no artifact 3");
    assert_eq!(sandbox.ingest(&[("a", 3.0)], "--commit c2")["runs"][0], 4);
    assert_contains(&sandbox.text("runs"), "trace (1)");
}

#[test]
fn a_renamed_benchmark_keeps_its_history_whichever_name_is_uploaded() {
    let sandbox = Sandbox::new();
    sandbox.ingest(&[("old", 1.0)], "--commit c1");
    sandbox.ingest(&[("new", 2.0)], "--commit c2");
    sandbox.text("rename old new");
    sandbox.text("rename new newer");
    assert_eq!(sandbox.ingest(&[("newer", 1.0)], "--commit c1")["samples"], 0);
    sandbox.ingest(&[("old", 3.0)], "--commit c3");
    assert_eq!(sandbox.column("benchmark"), ["newer"; 3]);
    assert_eq!(sandbox.json("analyze")["summary"]["series"], 1);

    sandbox.text("rename old newer --undo");
    assert_eq!(sandbox.column("benchmark"), ["old", "newer", "old"]);
    sandbox.text("rename newer new");
    assert_eq!(sandbox.column("benchmark"), ["old", "new", "old"]);
}

#[test]
fn a_rename_that_cannot_be_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("run.csv", "benchmark,value,unit\na,1,ns\nb,1,cycles\n");
    sandbox.text("ingest run.csv --commit c1");
    assert_contains(&sandbox.error("rename a b"), "is in `ns` for `a` but in `cycles` for `b`");
    assert_contains(&sandbox.error("rename z a"), "no benchmark `z`");
    assert_contains(&sandbox.error("rename a b --undo"), "has not been renamed");
    assert_eq!(sandbox.column("benchmark"), ["a", "b"]);
}
