//! `compare --pr` and `post`, against the fake forges.

use std::process::Command;
use std::sync::{Arc, Barrier};

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};
use stepwatch_fake_forge::{Access, FakeForge, Fault, Kind, STRANGER, TOKEN};

use crate::sandbox::{self, Sandbox, assert_contains, noisy, stderr, stdout};

const HEAD: &str = "abcdef0123456789abcdef0123456789abcdef01";
const OTHER: &str = "1234567890123456789012345678901234567890";

/// Pull request 1 is at `HEAD`. In `new.csv`, `parse` is 12% slower than in `old.csv`.
struct Scene {
    sandbox: Sandbox,
    forge: FakeForge,
}

fn scenes() -> [Scene; 2] {
    [Kind::GitHub, Kind::GitLab].map(Scene::new)
}

impl Scene {
    fn new(kind: Kind) -> Self {
        let (sandbox, forge) = (Sandbox::new(), FakeForge::start(kind));
        forge.state().open_pull_request(STRANGER, HEAD);
        sandbox.write("stepwatch.toml", &forge.settings());
        for (file, level, alone) in [("old.csv", 1000.0, "gone"), ("new.csv", 1120.0, "added")] {
            let mut table = format!("benchmark,value,unit\n{alone},1,ns\nonce,{level},B\n");
            for at in 0..10 {
                table += &format!("parse,{},ns\nrender,{},ns\n", noisy(level, at), noisy(500.0, at));
            }
            sandbox.write(file, &table);
        }
        Self { sandbox, forge }
    }

    fn stepwatch(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.stepwatch(arguments);
        command.envs(self.forge.environment()).env("GITHUB_STEP_SUMMARY", self.sandbox.path("summary.md"));
        command
    }

    fn in_job(&self, event: Value, arguments: &str) -> Command {
        self.sandbox.write("event.json", &event.to_string());
        let mut command = self.stepwatch(arguments);
        command.env("GITHUB_EVENT_PATH", "event.json");
        command
    }

    /// Standard error.
    fn run(&self, arguments: &str, code: i32) -> String {
        stderr(self.stepwatch(arguments).assert().code(code).get_output())
    }

    fn comments(&self) -> Vec<String> {
        self.forge.state().pull_request(1).comments.iter().map(|it| it.body.clone()).collect()
    }

    /// Each as its name and whether it passed.
    fn statuses(&self) -> Vec<String> {
        let state = self.forge.state();
        assert!(state.statuses.iter().all(|it| it.commit == HEAD));
        state.statuses.iter().map(|it| format!("{} {}", it.name, it.state == "success")).collect()
    }

    fn save(&self, change: impl FnOnce(&mut Value)) {
        let mut result = self.sandbox.json(&format!("compare old.csv new.csv --head {HEAD}"));
        change(&mut result);
        self.sandbox.write("result.json", &result.to_string());
    }
}

#[test]
fn one_comment_follows_the_pull_request() {
    for scene in scenes() {
        scene.forge.state().comment(1, STRANGER, "<!-- stepwatch:pull-request -->\nPasted");
        scene.run("compare old.csv new.csv --pr 1 --fail-on-regression", 1);
        assert_contains(&scene.comments()[1], "**+12.0%**");
        scene.run("compare old.csv old.csv --pr 1 --fail-on-regression", 0);
        assert_contains(&scene.run("compare old.csv old.csv --pr 1", 0), "the comment is up to date");

        let comments = scene.comments();
        assert!(comments.len() == 2 && comments[0].ends_with("Pasted") && comments[1].contains("**No "));
        assert_eq!(scene.statuses(), ["stepwatch false", "stepwatch true", "stepwatch true"]);
        assert_eq!(scene.sandbox.read("summary.md").matches("## Benchmarks").count(), 3);
    }
}

#[test]
fn gates_stay_apart() {
    for scene in scenes() {
        for (gate, diff) in [("linux", "new"), ("linux-arm", "old"), ("linux", "new")] {
            scene.run(&format!("compare old.csv {diff}.csv --pr 1 --gate {gate}"), 0);
        }
        assert_eq!(scene.comments().len(), 2);
        assert_contains(&scene.comments()[1], "## Benchmarks: `linux-arm`");
        assert_eq!(scene.statuses()[..2], ["stepwatch/linux false", "stepwatch/linux-arm true"]);
    }
}

#[test]
fn a_lost_reply_and_a_race_leave_one_comment() {
    for scene in scenes() {
        scene.forge.fail("POST", "", Fault::LostReply);
        scene.run("compare old.csv new.csv --pr 1", 0);
        scene.forge.fail_times("POST", "", Fault::WaitFor(Arc::new(Barrier::new(2))), 2);
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| scene.run("compare old.csv new.csv --pr 1 --gate raced", 0));
            }
        });
        assert_eq!(scene.comments().len(), 2);
    }
}

#[test]
fn the_job_gives_the_number_and_the_head() {
    let [github, gitlab] = scenes();
    let arguments = "compare old.csv new.csv --pr auto";
    let event = json!({ "pull_request": { "number": 1, "head": { "sha": HEAD } } });
    let mut on_gitlab = gitlab.stepwatch(arguments);
    on_gitlab.envs([
        ("CI_MERGE_REQUEST_IID", "1"),
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", HEAD),
        ("CI_COMMIT_SHA", OTHER),
    ]);
    for mut command in [github.in_job(event, arguments), on_gitlab] {
        let found = sandbox::json(command.arg("--json"));
        assert_eq!(
            [&found["head"], &found["posted"]["comment"], &found["posted"]["status"]],
            [HEAD, "created", "failure"]
        );
    }
    assert_contains(&github.run(arguments, 2), "not a pull request's CI job");
}

#[test]
fn nothing_is_posted_unasked() {
    let scene = Scene::new(Kind::GitHub);
    scene.run("compare old.csv new.csv --save out/result.json", 0);
    assert!(scene.forge.requests().is_empty() && !scene.sandbox.path("summary.md").exists());
    assert_contains(&scene.run("compare old.csv new.csv --save new.csv", 2), "give --save another path");
}

#[test]
fn an_overtaken_job_posts_nothing_and_keeps_its_exit_code() {
    for scene in scenes() {
        let said =
            scene.run(&format!("compare old.csv new.csv --pr 1 --head {OTHER} --fail-on-regression"), 1);
        assert_contains(&said, "so nothing is posted");
        assert!(scene.forge.writes().is_empty());
    }
}

#[test]
fn a_forks_job_leaves_a_result_that_a_trusted_job_posts() {
    for scene in scenes() {
        scene.forge.state().access = Access::ReadOnly;
        let compare = format!("compare old.csv new.csv --pr 1 --head {HEAD} --gate a --fail-on-regression");
        assert_contains(&scene.run(&compare, 1), "`stepwatch post stepwatch-result-a.json --pr 1`");
        let summary = scene.sandbox.read("summary.md");
        scene.stepwatch(&compare).env("STEPWATCH_FORGE_TOKEN", "").assert().code(1);
        assert_contains(&scene.run("post stepwatch-result-a.json --pr 1", 2), "the token needs");
        assert!(scene.comments().is_empty());

        scene.forge.state().access = Access::Push;
        scene.run("post stepwatch-result-a.json --pr 1", 0);
        // The file gives the page that the fork's job rendered.
        assert_contains(&scene.comments()[0], summary.split("<sub>Measured").next().unwrap());
        assert_eq!(scene.statuses(), ["stepwatch/a false"]);
        scene.run("post stepwatch-result-a.json --pr 1 --fail-on-regression", 1);
    }
}

#[test]
fn an_outage_is_an_error_that_still_leaves_the_summary_and_the_file() {
    let scene = Scene::new(Kind::GitHub);
    scene.forge.fail("", "", Fault::EchoToken);
    let said = scene.run("compare old.csv new.csv --pr 1 --save result.json", 2);
    assert!(said.contains("status 400") && !said.contains(TOKEN), "{said}");
    assert_contains(&scene.sandbox.read("summary.md"), "regression");
    scene.run("post result.json --pr 1", 0);
}

#[test]
fn a_locked_conversation_still_gets_its_status() {
    for scene in scenes() {
        scene.forge.state().pull_request(1).locked = true;
        assert_contains(&scene.run("compare old.csv new.csv --pr 1", 0), "the conversation is locked");
        assert_eq!(scene.statuses(), ["stepwatch false"]);
    }
}

#[test]
fn post_refuses_a_result_of_another_commit() {
    let scene = Scene::new(Kind::GitHub);
    scene.save(|result| result["head"] = OTHER.into());
    assert_contains(&scene.run("post result.json --pr 1", 2), "but the head of pull request 1 is");
    assert_contains(&scene.run(&format!("post result.json --pr 1 --head {HEAD}"), 2), "was expected");

    // A run of another pull request cannot reach this one, whether its file claims our head or none.
    for head in [json!(HEAD), Value::Null] {
        scene.save(|result| result["head"] = head);
        scene
            .in_job(json!({ "workflow_run": { "head_sha": OTHER } }), "post result.json --pr 1")
            .assert()
            .code(2);
    }
    assert!(scene.forge.writes().is_empty());
}

#[test]
fn a_result_that_names_no_commit_sets_no_status() {
    let scene = Scene::new(Kind::GitLab);
    scene.sandbox.write("result.json", &scene.sandbox.text("compare old.csv new.csv --json"));
    assert_contains(&scene.run("post result.json --pr 1", 0), "sets no status");
    assert!(scene.comments()[0].contains("names no commit") && scene.statuses().is_empty());
    scene.run("post result.json --pr 1 --head ABCDEF0", 0);
    assert_eq!((scene.comments().len(), scene.statuses().len()), (1, 1));
}

#[test]
fn nothing_in_a_file_acts_on_the_forge() {
    let scene = Scene::new(Kind::GitLab);
    let text = "x\n/close\n@all #1 [a](https://a.test) <img> 4f2a9c1";
    scene.save(|result| {
        for row in result["comparisons"].as_array_mut().unwrap() {
            ["benchmark", "metric", "unit"].iter().for_each(|key| row[key] = text.into());
            row["base_process_count"] = 0.into();
        }
        result["notes"] = json!([text]);
        result["machine_differences"] = json!([{ "fact": text, "base": [text], "diff": [text] }]);
        result["markdown"] = text.into();
    });
    scene.run("post result.json --pr 1", 0);
    let comment = scene.comments().remove(0);
    let outside_code: String = comment.split('`').step_by(2).collect();
    for active in ["\n/", "@all", "#1", "a.test", "<img", "4f2a9c1"] {
        assert!(!outside_code.contains(active), "{active:?} in:\n{comment}");
    }
}

#[test]
fn a_huge_result_fits_a_comment() {
    let scene = Scene::new(Kind::GitHub);
    scene.save(|result| {
        result["comparisons"] = vec![result["comparisons"][1].clone(); 2000].into();
        result["notes"] = vec!["` ".repeat(999); 99].into();
    });
    scene.run("post result.json --pr 1", 0);
    assert_contains(&scene.comments()[0], "in 2,000 comparisons");
}

#[test]
fn a_bad_file_is_an_error_that_quotes_none_of_it() {
    let scene = Scene::new(Kind::GitHub);
    for (pointer, value, expected) in [
        ("/gate", json!("echoed -->"), "a gate's name has"),
        ("/head", json!("../echoed"), "a head is a commit's hash"),
        ("/comparisons", json!([]), "has no comparisons"),
        ("/comparisons", Value::Null, "not a result that can be posted"),
        ("/comparisons/0/base", json!("echoed"), "invalid type: string"),
        ("/comparisons/0/verdict", json!("echoed"), "is unknown"),
        ("/notes", json!(["x".repeat(33 << 20)]), "at most 32 MiB"),
    ] {
        scene.save(|result| *result.pointer_mut(pointer).unwrap() = value);
        let said = scene.run("post result.json --pr 1", 2);
        assert!(
            said.contains("result.json: ") && said.contains(expected) && !said.contains("echoed"),
            "{said}"
        );
    }
    assert!(scene.forge.requests().is_empty());
}

#[test]
fn a_dry_run_prints_the_requests_and_changes_nothing() {
    for scene in scenes() {
        scene.save(|_| ());
        for arguments in ["compare old.csv new.csv --pr 1 --dry-run", "post result.json --pr 1 --dry-run"] {
            for token in [TOKEN, ""] {
                let run = scene.stepwatch(arguments).env("STEPWATCH_FORGE_TOKEN", token).assert().success();
                assert_eq!(
                    stdout(run.get_output()).matches(&format!("\nPOST {}", scene.forge.api())).count(),
                    2
                );
            }
        }
        let planned = sandbox::json(&mut scene.stepwatch("post result.json --pr 1 --dry-run --json"));
        assert!(scene.forge.writes().is_empty() && !scene.sandbox.path("summary.md").exists());
        scene.run("post result.json --pr 1", 0);
        assert_eq!(planned["requests"][0]["body"], scene.forge.writes()[0].json());
    }
}
