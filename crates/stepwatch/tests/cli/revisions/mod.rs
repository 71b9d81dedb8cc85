//! The commands that build commits, on real repositories whose benchmark prints made-up times.

mod bisect;
mod checkouts;
mod code;
mod filing;
mod versus;
mod work;

use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::sandbox::{self, Sandbox, eventually};

/// Prints each line of `levels` as a benchmark, within 1% of its level, and logs the run. While the file
/// `$LOG.pause` exists, it stops at the run that this names.
const BENCH: &str = r#"
echo "run $STEPWATCH_COMMIT" >> "$LOG"
n=$(grep -c ^run "$LOG")
while [ "$(cat "$LOG.pause" 2>/dev/null)" = "$n" ]; do touch "$LOG.paused"; sleep 0.05; done
[ -f skip ] && exit 125
echo benchmark,value,unit
cat levels */levels 2>/dev/null | while read -r name level; do
    echo "$name,$((level * (990 + (n * n * 37 + n * 11) % 101 / 5))),ns"
done
"#;
const BUILD: &str =
    r#"echo "build $STEPWATCH_COMMIT" >> "$LOG"; if [ -f broken ]; then echo no good; false; fi"#;

/// A clone in `repo`, with the log and the cache beside it.
struct Repo {
    sandbox: Sandbox,
    commits: Vec<String>,
}

impl Repo {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.git("init --quiet --initial-branch=main repo");
        sandbox.write("repo/bench.sh", BENCH);
        sandbox.write("repo/.gitignore", "stepwatch.toml\n");
        sandbox.write("log", "");
        let repo = Self { sandbox, commits: Vec::new() };
        repo.set("");
        repo
    }

    /// Each commit has the files that `files` gives, as names and contents, and no others.
    fn with(count: usize, files: impl Fn(usize) -> Vec<(&'static str, String)>) -> Self {
        let mut repo = Self::new();
        for commit in 0..count {
            for name in ["broken", "skip"] {
                let _ = std::fs::remove_file(repo.sandbox.path(&format!("repo/{name}")));
            }
            repo.commit(&files(commit));
        }
        repo
    }

    /// `parse` is 30% slower from this commit on.
    fn slower_at(culprit: usize, count: usize) -> Self {
        Self::with(count, |commit| vec![parse(if commit < culprit { 100 } else { 130 })])
    }

    /// `more` goes on from the `[lab]` table.
    fn set(&self, more: &str) {
        let lab = format!("[lab]\nbuild = '{BUILD}'\nmeasure = ['sh', 'bench.sh']\n{more}");
        self.sandbox.write("repo/stepwatch.toml", &lab);
    }

    fn git(&self, arguments: &str) -> String {
        self.sandbox.git(&format!("-C repo {arguments}"))
    }

    fn commit(&mut self, files: &[(&str, String)]) -> String {
        files.iter().for_each(|(name, contents)| self.sandbox.write(&format!("repo/{name}"), contents));
        self.git("add --all");
        self.git(&format!("commit --quiet --allow-empty --message=Change-{}", self.commits.len()));
        self.commits.push(self.git("rev-parse HEAD"));
        self.commits[self.commits.len() - 1].clone()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.stepwatch(arguments);
        command.current_dir(self.sandbox.path("repo"));
        command.env("LOG", self.sandbox.path("log")).env("XDG_CACHE_HOME", self.sandbox.path("cache"));
        command
    }

    fn json(&self, arguments: &str) -> Value {
        sandbox::json(&mut self.command(&format!("--json {arguments}")))
    }

    /// With its words on one line, since they are wrapped.
    fn text(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", sandbox::stderr(&output));
        sandbox::stdout(&output).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn error(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{}", sandbox::stdout(&output));
        sandbox::stderr(&output)
    }

    /// The flags for a search over all its commits.
    fn whole(&self) -> String {
        format!("bisect --good {} --bad main", self.commits[0])
    }

    /// The commits that the log has after this word.
    fn logged(&self, word: &str) -> Vec<String> {
        self.sandbox
            .read("log")
            .lines()
            .filter_map(|line| Some(line.strip_prefix(word)?.trim().to_owned()))
            .collect()
    }

    /// Starts a command, and returns once it is in the middle of this run.
    fn pause_in(&self, run: usize, arguments: &str) -> Child {
        self.sandbox.write("log.pause", &run.to_string());
        let mut child =
            self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| self.sandbox.path("log.paused").exists() || child.try_wait().unwrap().is_some());
        child
    }

    fn unpause(&self) {
        std::fs::remove_file(self.sandbox.path("log.pause")).unwrap();
    }

    fn signal(&self, child: &Child, signal: &str) {
        assert!(
            self.sandbox
                .program("sh", "-c")
                .arg(format!("kill -{signal} {}", child.id()))
                .status()
                .unwrap()
                .success()
        );
    }

    /// Stores a run of each commit in `commits`, with each benchmark at its level.
    fn import(
        &self,
        commits: impl Iterator<Item = usize>,
        levels: impl Fn(usize) -> Vec<(&'static str, f64)>,
        flags: &str,
    ) {
        let mut table = String::from("benchmark,commit,value,unit\n");
        for commit in commits {
            for (place, (name, level)) in levels(commit).into_iter().enumerate() {
                table += &format!(
                    "{name},{},{},us\n",
                    self.commits[commit],
                    sandbox::noisy(level, commit + 1000 * place)
                );
            }
        }
        self.sandbox.write("import.csv", &table);
        self.text(&format!("ingest ../import.csv {flags}"));
    }

    /// A history of every other commit, in which `parse` is 30% slower from this one on.
    fn import_step(&self, at: usize, flags: &str) {
        let level = |commit| vec![("parse", if commit < at { 100.0 } else { 130.0 })];
        self.import((0..self.commits.len()).step_by(2), level, flags);
    }

    fn incidents(&self) -> Value {
        self.json("analyze")["incidents"].take()
    }
}

fn parse(level: u32) -> (&'static str, String) {
    ("levels", format!("parse {level}\n"))
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not near {expected}");
}
