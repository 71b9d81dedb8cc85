use serde_json::json;

use super::{BRANCH, Remote, assert_settled};
use crate::sandbox::{assert_contains, regression};
use crate::store::{Level, flat, notes};

const HYPERFINE_SUMMARY: &str = "\
Benchmark 1: sort big.txt
  Time (mean ± σ):     102.3 ms ±   1.4 ms    [User: 90.1 ms, System: 11.0 ms]
  Range (min … max):   100.1 ms … 105.9 ms    28 runs
";

#[test]
fn a_rebuilt_store_is_the_original() {
    let remote = Remote::new();
    let job = remote.checkout("");
    job.import(0..60, &[("parse", regression), ("lex", regression), ("old", flat)], "--config os=linux");
    job.write(
        "table.csv",
        "benchmark,commit,run,value,unit,fact.gc,pool\nio,c3,p,0.1,MB/s,1,a\nio,c3,p,1e-300,MB/s,1,a\nio,c3,q,7,MB/s,2,a\n",
    );
    job.text("ingest table.csv --config-column pool --branch v2");
    job.write("summary.txt", HYPERFINE_SUMMARY);
    job.write("trace.txt", "a trace");
    job.text(
        "ingest summary.txt --run-id 12 --artifact log=https://example.com/log --artifact trace=trace.txt",
    );
    job.text("rename old new");
    job.text("declare-machine c50 --config os=linux --name rack");
    job.text("analyze");
    job.text("triage 1 --split --benchmark lex --as noise --cause #12 --note flaky");
    job.link(1, 41);
    assert_eq!(job.json("sync")["pushed"]["runs"], 62);

    let later = assert_settled(&remote, &[&job]);
    for command in ["export", "runs --json", "incidents --json", "status --json", "report 2", "artifact 2"] {
        assert_eq!(later.text(command), job.text(command), "{command}");
    }
    for query in
        ["SELECT data FROM tiles ORDER BY run, data", "SELECT name || sort FROM column_sorts ORDER BY name"]
    {
        let [rebuilt, original] = [&later, &job].map(|it| it.database().column(query));
        assert!(!original.is_empty());
        assert_eq!(rebuilt, original);
    }
    assert_eq!(later.json("analyze")["news"], json!([]));
}

#[test]
fn corrections_reach_a_store_that_has_the_mistake() {
    let remote = Remote::with_quiet_history();
    let [job, laptop] = [remote.job(), remote.job()];
    for commands in [
        ["delete --commit c7", "rename lex scan", "declare-machine c9"],
        ["delete --commit c8", "rename lex scan --undo", "declare-machine c9 --undo"],
    ] {
        commands.into_iter().for_each(|command| _ = job.text(command));
        job.text("sync");
        assert_settled(&remote, &[&job, &laptop]);
    }
    assert_eq!(laptop.run_count(), 58);
    job.import(7..8, &[("parse", flat), ("lex", flat)], "");
    job.text("sync");
    assert_eq!(assert_settled(&remote, &[&job, &laptop]).run_count(), 59);
}

#[test]
fn a_change_in_what_an_earlier_job_analysed_is_not_historical() {
    let remote = Remote::new();
    let job = remote.job();
    let small: Level = |point| if point < 30 { 100.0 } else { 104.0 };
    job.import(0..60, &[("parse", small)], "");
    job.import(100_000..100_200, &[("parse", small)], "");
    assert_eq!(job.json("analyze")["incidents"], json!([]));
    job.text("sync");

    let later = remote.job();
    later.write("stepwatch.toml", "[[policy]]\nthreshold = \"2%\"\n");
    assert_eq!(later.json("analyze")["incidents"][0]["historical"], false);
}

#[test]
fn a_short_hash_and_the_full_one_stay_one_commit() {
    let remote = Remote::new();
    let first = remote.git("rev-parse main~1");
    let [shallow, full] = [remote.job(), remote.checkout("")];
    shallow.ingest(&[("parse", 1.0)], &format!("--commit {}", &first[..10]));
    shallow.text(&format!("declare-machine {}", &first[..10]));
    shallow.text("sync");
    full.ingest(&[("parse", 2.0)], &format!("--commit {first}"));
    full.text("sync");
    assert_eq!(assert_settled(&remote, &[&shallow, &full]).column("commit"), [first.clone(), first]);
}

#[test]
fn a_job_adds_only_its_own_files_and_projects_keep_apart() {
    let remote = Remote::with_quiet_history();
    let job = remote.job();
    job.ingest(&[("parse", 500.0)], "--commit c60");
    assert_contains(&job.text("sync"), "Pulled nothing from origin/stepwatch-data, and pushed 1 run");
    assert_eq!(remote.git(&format!("diff --name-only {BRANCH}~1 {BRANCH}")).lines().count(), 2);

    job.ingest(&[("draw", 1.0)], "--project ../Other");
    job.text("sync --project ../Other");
    let later = assert_settled(&remote, &[&job]);
    assert_eq!(later.run_count(), 61);
    assert_eq!(later.json("sync --project ../Other")["pulled"]["runs"], 1);
}

#[test]
fn a_large_artifact_stays_behind_with_a_note() {
    let remote = Remote::new();
    let job = remote.job();
    job.write("large.bin", &"x".repeat((5 << 20) + 1));
    job.ingest(&[("parse", 1.0)], "--artifact large=large.bin");
    assert_contains(&notes(&job.json("sync")), "1 artifact of over 5 MiB");
    assert_eq!(assert_settled(&remote, &[&job]).json("runs")["runs"][0]["artifacts"], json!([]));
}

#[test]
fn a_store_restores_a_branch_that_was_deleted_and_others_follow() {
    let remote = Remote::with_incident();
    let [job, laptop] = [remote.job(), remote.job()];
    laptop.text("triage 1 --as accepted");
    remote.git(&format!("branch -D {BRANCH}"));
    job.ingest(&[("parse", 130.0)], "--commit c60");
    for store in [&job, &laptop] {
        assert_contains(&notes(&store.json("sync")), "is not the branch that the store was last synced with");
    }
    let later = assert_settled(&remote, &[&job, &laptop]);
    assert_eq!((later.run_count(), later.incidents().len()), (61, 1));
    assert_eq!(later.incidents()[0]["state"], "accepted");
}

/// A release must read these files as they are. A new format gets a folder of its own.
#[test]
fn a_branch_of_the_first_format_is_read() {
    let remote = Remote::new();
    let files = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/store/syncing/format-1");
    remote.0.git(&format!("checkout --orphan {BRANCH}"));
    remote.0.git(&format!("--work-tree={files} add --all"));
    remote.0.git("commit -m data");
    remote.0.git(&format!("push remote.git {BRANCH}"));
    let job = remote.job();
    assert_eq!(job.column("benchmark"), ["read", "read", "read"]);
    assert_eq!(job.column("value"), ["100", "101", "130"]);
    assert_eq!(job.column("fact.declared_machine"), ["original", "original", "rack"]);
    assert_eq!(job.text("artifact 2"), "a trace\n");
    assert_eq!(job.incidents()[0]["state"], "accepted");
    assert_eq!(job.links(), [(1, 41)]);
}
