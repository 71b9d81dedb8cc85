//! What each release stored opens whole in this one. A folder under `releases` is never edited.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};
use stepwatch_fake_forge::BOT;

use super::recording::{SESSION, TOKEN, record, sha256};
use super::snapshot::{RECORD, assert_kept, is_recording};
use super::story::{Story, import};
use super::variables::files_in;
use crate::sandbox::stdout;
use crate::server::Served;

static RELEASES: LazyLock<Vec<Release>> = LazyLock::new(|| {
    let current = folder().join(env!("CARGO_PKG_VERSION"));
    if !current.exists() && is_recording() {
        record(&current);
    }
    assert!(current.exists(), "This version has stored nothing for later ones to open. Run:\n\n{RECORD}\n");
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_dir()).map(Release).collect()
});

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/promises/releases")
}

struct Release(PathBuf);

impl Release {
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Fields may have been added since, and none may be gone or different.
    fn assert_holds(&self, place: &str, found: &Value, expected: &Value) {
        match (found, expected) {
            (Value::Object(found), Value::Object(fields))
                if fields.keys().all(|it| found.contains_key(it)) =>
            {
                fields
                    .iter()
                    .for_each(|(name, it)| self.assert_holds(&format!("{place}.{name}"), &found[name], it));
            }
            (Value::Array(found), Value::Array(items)) if found.len() == items.len() => {
                (0..items.len())
                    .for_each(|at| self.assert_holds(&format!("{place}[{at}]"), &found[at], &items[at]));
            }
            _ => assert_eq!(found, expected, "A promise is broken: {place}, from {}", self.0.display()),
        }
    }

    fn with_store(&self) -> Story {
        let story = Story::new();
        story.sandbox.write(".stepwatch/history.db", "");
        story.sandbox.database().execute(&self.read("store.sql"));
        // Twice a time is decades away, so that all is as it was on the day of recording.
        for table in ["leases", "sessions"] {
            story.sandbox.database().execute(&format!("UPDATE {table} SET expires_at = 2 * expires_at"));
        }
        story
    }

    fn assert_history_is_whole(&self, story: &Story) {
        let rows = |table: &str| json!(table.lines().collect::<Vec<_>>());
        self.assert_holds(
            "export",
            &rows(&stdout(&story.ends("export", 0))),
            &rows(&self.read("export.csv")),
        );
        self.assert_holds("incidents", &story.json("incidents", 0), &self.json("shown.json")["incidents"]);
        self.assert_holds("artifact", &stdout(&story.ends("artifact 1", 0)).into(), &json!("a trace\n"));
    }

    fn restore_forge(&self, story: &Story) {
        let (stored, mut forge) = (self.json("forge.json"), story.forge.state());
        let texts = |list: &Value| -> Vec<String> { serde_json::from_value(list.clone()).unwrap() };
        for comment in texts(&stored["comments"]) {
            forge.comment(1, BOT, &comment);
        }
        for issue in stored["issues"].as_array().unwrap() {
            let [title, body] = ["title", "body"].map(|it| issue[it].as_str().unwrap());
            let number = forge.open_issue(BOT, title, body);
            assert_eq!(number, issue["number"]);
            texts(&issue["comments"]).iter().for_each(|comment| drop(forge.comment(number, BOT, comment)));
            (forge.issue(number).open, forge.issue(number).labels) =
                (issue["open"] == true, texts(&issue["labels"]));
        }
    }

    fn assert_nothing_is_filed_again(&self, story: &Story) {
        self.restore_forge(story);
        let counts =
            || json!(story.forge.state().issues.iter().map(|it| it.comments.len()).collect::<Vec<_>>());
        let before = counts();
        story.ends("file --historical", 0);
        self.assert_holds("the comments of each issue", &counts(), &before);
    }
}

#[test]
fn their_files_are_as_they_were_written() {
    let files = RELEASES.iter().flat_map(|release| files_in(&release.0));
    let line = |file: PathBuf| {
        format!("{} {}", file.strip_prefix(folder()).unwrap().display(), sha256(fs::read(&file).unwrap()))
    };
    assert_kept("releases", &files.map(line).collect());
}

#[test]
fn their_stores_open_whole_and_go_on() {
    for release in &*RELEASES {
        let story = release.with_store();
        for (command, expected) in release.json("shown.json").as_object().unwrap() {
            release.assert_holds(command, &story.json(command, 0), expected);
        }
        release.assert_history_is_whole(&story);
        release.assert_holds(
            "a repeated upload",
            &story.json("ingest history.csv", 0),
            &json!({"samples": 0}),
        );
        release.assert_nothing_is_filed_again(&story);

        let server = Served::start(story.sandbox, "");
        let cookie = format!("stepwatch_session={SESSION}");
        let requests = [
            server.get("inbox").token(TOKEN),
            server.get("inbox").header("cookie", &cookie),
            server.get("inbox"),
        ];
        release.assert_holds(
            "a token, a session and neither",
            &json!(requests.map(|it| it.status())),
            &json!([200, 200, 401]),
        );
    }
}

#[test]
fn their_data_branches_rebuild_a_store_and_agree_with_the_one_that_pushed_them() {
    for release in &*RELEASES {
        for story in [Story::new(), release.with_store()] {
            import(&story.sandbox, &release.read("data-branch.export"));
            story.sandbox.git("push --quiet origin stepwatch-data");
            release.assert_holds(
                "sync",
                &story.json("sync", 0),
                &json!({"pushed": {"runs": 0, "incidents": 0}}),
            );
            release.assert_history_is_whole(&story);
        }
    }
}

#[test]
fn their_issues_are_known_by_their_markers_alone() {
    for release in &*RELEASES {
        let story = Story::new();
        story.ends("ingest history.csv", 0);
        release.assert_nothing_is_filed_again(&story);
    }
}

#[test]
fn their_saved_results_are_posted_into_the_comments_that_they_left() {
    for release in &*RELEASES {
        let story = Story::new();
        release.restore_forge(&story);
        for command in ["compare", "versus", "codediff"] {
            story.sandbox.write("saved.json", &release.read(&format!("saved-{command}.json")));
            story.ends(
                "post saved.json --pr 1 --fail-on-regression",
                if command == "codediff" { 0 } else { 1 },
            );
        }
        let mut forge = story.forge.state();
        let counts = json!([forge.pull_request(1).comments.len(), forge.statuses.len()]);
        release.assert_holds("comments and statuses", &counts, &json!([3, 3]));
    }
}

#[test]
fn their_tables_of_runs_are_read_and_resumed() {
    for release in &*RELEASES {
        let story = Story::new();
        for name in ["bench.yaml", "bench.csv", "bench.csv.runs/journal"] {
            story.sandbox.write(name, &release.read(name));
        }
        let cpu = |table: &str| {
            story.json(&format!("read {table}"), 0)["measurements"][0]["facts"]["cpu"].to_string()
        };
        story.ends("run bench.yaml --out here.csv", 0);
        // Runs of another processor are not resumed.
        let journal = release.read("bench.csv.runs/journal").replace(&cpu("bench.csv"), &cpu("here.csv"));
        story.sandbox.write("bench.csv.runs/journal", &journal);
        let resumed = story.json("run bench.yaml --out bench.csv --resume --runs 4", 0);
        release.assert_holds("run", &resumed, &json!({"resumed_run_count": 6, "run_count": 8}));
    }
}
