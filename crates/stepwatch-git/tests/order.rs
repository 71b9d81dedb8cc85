//! Ordering against real repositories.

use std::path::Path;
use std::process::Command;

use stepwatch_git::{Ancestry, GitError, Repository};
use stepwatch_model::{
    Better, CommitIndex, CommitRange, FactsIndex, History, Labels, Samples, Series, SeriesKey, Timestamp,
    Unit,
};
use tempfile::TempDir;

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.git(&["init", "--initial-branch=main"]);
        scratch
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.git_at(1000, arguments)
    }

    fn git_at(&self, second: i64, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .current_dir(self.path())
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_")))
            .env("GIT_CONFIG_GLOBAL", self.path().join("none"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_COMMITTER_DATE", format!("@{second} +0000"))
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn commit(&self, subject: &str, second: i64) -> String {
        self.git_at(second, &["commit", "--allow-empty", "-m", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn order(&self, history: &mut History, branch: Option<&str>) -> Option<Ancestry> {
        Repository::open(self.path()).unwrap().order(history, branch).unwrap()
    }
}

/// One series, whose value and facts at each commit are that commit's row.
fn history(ids: &[&str]) -> History {
    let mut history = History::default();
    let mut samples = Samples::default();
    for (id, row) in ids.iter().zip(0..) {
        samples.commits.push(history.commits.push(id, None));
        samples.values.push(f64::from(row));
        samples.facts.push(FactsIndex(row));
    }
    let key = SeriesKey { benchmark: "a".into(), metric: "time".into(), config: Labels::new(), branch: None };
    history.series.push(Series {
        key,
        unit: Unit::Unspecified,
        better: Better::Lower,
        exact: false,
        samples,
    });
    history
}

fn ids(history: &History) -> Vec<&str> {
    history.commits.indexes().map(|commit| history.commits.id(commit)).collect()
}

fn depths(history: &History) -> Vec<Option<u32>> {
    history.commits.indexes().map(|commit| history.commits.details(commit)?.depth).collect()
}

#[test]
fn ancestry_orders_commits_whatever_their_clocks_say() {
    let repository = Scratch::new();
    let [a, b, unmeasured, d] = [("a", 400), ("b", 300), ("c", 200), ("d é", 100)]
        .map(|(subject, second)| repository.commit(subject, second));
    let shouted = b.to_uppercase();
    let mut history = history(&[&d, &a[..10], &shouted]);

    let ancestry = repository.order(&mut history, None).unwrap();

    assert_eq!(ids(&history), [&a[..10], &shouted, &d]);
    let samples = &history.series[0].samples;
    assert_eq!(samples.commits, [0, 1, 2].map(CommitIndex));
    assert_eq!(samples.values, [1.0, 2.0, 0.0]);
    assert_eq!(samples.facts, [1, 2, 0].map(FactsIndex));
    let range = CommitRange { last_good: CommitIndex(1), first_bad: CommitIndex(2) };
    assert_eq!(history.commits.count_in_git(range), Some(2));
    assert_eq!(ancestry.line.hash_at(2), Some(unmeasured.as_str()));
    assert_eq!(history.commits.time(range.first_bad), Timestamp::from_second(100).ok());
    assert_eq!(history.commits.details(range.first_bad).unwrap().subject.as_deref(), Some("d é"));
}

#[test]
fn a_tag_and_its_commits_hash_are_one_commit() {
    let repository = Scratch::new();
    let first = repository.commit("first", 100);
    repository.git(&["tag", "v9"]);
    repository.commit("second", 200);
    repository.git(&["tag", "--annotate", "-m", "release", "v10"]);
    let mut history = history(&["v10", "v9", &first]);

    repository.order(&mut history, None).unwrap();

    assert_eq!(depths(&history), [Some(0), Some(1)]);
    assert_eq!(ids(&history)[1], "v10");
    assert_eq!(history.series[0].points().map(|point| point.value).collect::<Vec<_>>(), [1.5, 0.0]);
}

#[test]
fn a_merged_branchs_commit_is_placed_by_time_and_has_no_depth() {
    let repository = Scratch::new();
    let root = repository.commit("root", 100);
    repository.git(&["switch", "--create", "topic"]);
    let topic = repository.commit("topic", 250);
    repository.git(&["switch", "main"]);
    let second = repository.commit("second", 200);
    repository.git_at(300, &["merge", "--no-ff", "-m", "merge", "topic"]);
    let merge = repository.git(&["rev-parse", "HEAD"]);
    repository.git(&["switch", "topic"]);
    let mut history = history(&[&topic, &merge, &root, &second]);

    repository.order(&mut history, None).unwrap();

    assert_eq!(ids(&history), [&root, &second, &topic, &merge]);
    assert_eq!(depths(&history), [Some(0), Some(1), None, Some(2)]);
}

#[test]
fn the_settings_name_the_main_branch() {
    let repository = Scratch::new();
    let root = repository.commit("root", 100);
    repository.git(&["switch", "--create", "stable"]);
    let stable = repository.commit("stable", 200);
    repository.git(&["switch", "main"]);
    let main = repository.commit("main", 300);

    for (branch, expected) in [(None, [Some(0), None, Some(1)]), (Some("stable"), [Some(0), Some(1), None])] {
        let mut history = history(&[&root, &stable, &main]);
        repository.order(&mut history, branch).unwrap();
        assert_eq!(depths(&history), expected);
    }
}

#[test]
fn a_shallow_clone_orders_what_it_has() {
    let origin = Scratch::new();
    let [a, b, c, d] = [100, 200, 300, 400].map(|second| origin.commit("work", second));
    origin.git(&["clone", "--depth=2", "--no-local", ".", "shallow"]);
    let shallow = Repository::open(&origin.path().join("shallow")).unwrap();
    let mut history = history(&[&d, &c, &b, &a]);

    let ancestry = shallow.order(&mut history, None).unwrap().unwrap();

    assert!(shallow.is_shallow());
    assert_eq!(ancestry.unknown, 2);
    assert_eq!(ids(&history), [&a, &b, &c, &d]);
}

#[test]
fn ids_are_never_options_or_revision_expressions() {
    let repository = Scratch::new();
    let hash = repository.commit("first", 100);
    repository.commit("second", 200);
    repository.git(&["branch", "deadbeef"]);
    let (expression, two_lines) = (format!("{hash}^{{commit}}"), format!("x\n{hash}"));
    let odd =
        ["HEAD", "HEAD~1", "main", "--all", ":/first", "@", "deadbeef", &hash[..4], &expression, &two_lines];
    let mut history = history(&odd);
    let untouched = history.clone();

    assert!(repository.order(&mut history, Some("--all")).is_none());
    assert_eq!(history, untouched);
}

#[test]
fn one_known_commit_among_many_is_found_if_it_is_recent() {
    let repository = Scratch::new();
    let mut all: Vec<String> = (0..20_000).map(|number| format!("abcdef{number:034}")).collect();
    all.insert(19_995, repository.commit("only", 100));
    let all: Vec<&str> = all.iter().map(String::as_str).collect();
    let mut history = history(&all);

    assert_eq!(repository.order(&mut history, None).unwrap().unknown, 20_000);
    assert_eq!(ids(&history), all);
}

#[test]
fn a_repository_without_commits_knows_none() {
    assert!(Scratch::new().order(&mut history(&["abcdef1234"]), None).is_none());
}

#[test]
fn a_plain_folder_is_no_repository() {
    let folder = TempDir::new().unwrap();
    // Stops git from finding a repository that the temporary folder happens to be in.
    std::fs::write(folder.path().join(".git"), "gitdir: none").unwrap();
    assert!(matches!(Repository::open(folder.path()), Err(GitError::NotARepository)));
}
