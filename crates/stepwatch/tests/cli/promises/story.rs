//! A small project that gives every command something to say, and every table of a store some rows.

use std::process::{Command, Output};

use serde_json::Value;
use stepwatch_fake_forge::{FakeForge, Kind, STRANGER};

use crate::sandbox::{Sandbox, noisy, stderr};

pub const COMMITS: usize = 120;
/// `parse` is 30% slower from this commit on.
const CULPRIT: usize = 101;
/// Each run is a little different from the one before, and the same in every test.
const BENCH: &str = r#"echo >> "$LOG"; n=$(wc -l < "$LOG")
echo benchmark,value,unit; echo "parse,$(($(cat level) * (990 + (n * n * 37 + n * 11) % 101 / 5))),ns""#;

pub struct Story {
    pub sandbox: Sandbox,
    pub forge: FakeForge,
    pub commits: Vec<String>,
}

fn listing(methods: &[(&str, usize)]) -> String {
    let one = |&(name, size): &(&str, usize)| {
        let code = "       nop\n".repeat(size);
        format!(
            "; Assembly listing for method {name} (FullOpts)\nG_M1_IG01:\n{code}; Total bytes of code {size}\n\n"
        )
    };
    methods.iter().map(one).collect()
}

/// Imports a stream of `git fast-export` into the repository that is the sandbox.
pub fn import(sandbox: &Sandbox, stream: &str) {
    let mut command = assert_cmd::Command::from_std(sandbox.program("git", "fast-import --quiet"));
    command.write_stdin(stream).assert().success();
}

impl Story {
    /// Its folder is the measured repository, and has the inputs but no store.
    pub fn new() -> Self {
        let (sandbox, forge) = (Sandbox::on_sqlite(), FakeForge::start(Kind::GitHub));
        sandbox.git("init --quiet --initial-branch=main");
        let commit = |number: usize| {
            let level = if number < CULPRIT { 100 } else { 130 };
            let files = [
                ("bench.sh", BENCH.into()),
                ("level", level.to_string()),
                ("code.dasm", listing(&[("Parse", level / 10)])),
            ];
            let files = files
                .map(|(name, text)| format!("M 644 inline {name}\ndata {}\n{text}\n", text.len()))
                .concat();
            let time = 1_700_000_000 + 3600 * number;
            format!(
                "commit refs/heads/main\ncommitter Test <test@example.com> {time} +0000\ndata <<END\nChange {number}\nEND\n{files}"
            )
        };
        import(&sandbox, &(0..COMMITS).map(commit).collect::<String>());
        sandbox.git("reset --quiet --hard");
        sandbox.git("init --quiet --bare remote.git");
        sandbox.git("remote add origin remote.git");
        let commits: Vec<String> = sandbox.git("rev-list --reverse main").lines().map(Into::into).collect();
        forge.state().open_pull_request(STRANGER, &commits[COMMITS - 1]);
        let source = "[source]\nurl = 'https://example.com/acme/widget'\n";
        let lab = "[lab]\nbuild = 'true'\nmeasure = ['sh', 'bench.sh']\n";
        sandbox.write("stepwatch.toml", &[source, lab, &forge.settings()].concat());
        let story = Self { sandbox, forge, commits };
        story.write_history();
        story.write_results();
        story
    }

    fn write_history(&self) {
        let mut table = String::from("benchmark,commit,value,unit,os,fact.cpu\n");
        for (at, commit) in self.commits.iter().enumerate().step_by(2) {
            let level = |is_slow: bool| if is_slow { 130.0 } else { 100.0 };
            let levels = [
                ("parse", level(at >= CULPRIT)),
                ("lex", level((40..80).contains(&at))),
                ("render", level(at >= 60)),
                ("flip", level(noisy(1.0, at + 7) > 1.0)),
                ("stopped", level(false)),
            ];
            for (place, (name, level)) in levels.into_iter().enumerate().filter(|it| it.0 < 4 || at < 90) {
                table += &format!("{name},{commit},{:.2},us,linux,Test\n", noisy(level, at + 1000 * place));
            }
        }
        self.sandbox.write("history.csv", &table);
    }

    fn write_results(&self) {
        let write = |name: &str, text: &str| self.sandbox.write(name, text);
        for (side, level, alone) in [("old", 1000.0, "Gone"), ("new", 1200.0, "Added")] {
            let rows: String = (0..10)
                .map(|at| format!("BenchmarkParse-8 \t100\t{:.1} ns/op\n", noisy(level, at)))
                .collect();
            let others = format!(
                "Benchmark{alone}-8 \t100\t5 ns/op\n--- FAIL: BenchmarkBroken-8\n    a_test.go:9: no input\n"
            );
            write(&format!("{side}.txt"), &format!("goos: linux\npkg: widget\ncpu: Test\n{rows}{others}"));
            let methods = [
                ("Grown", level as usize / 100),
                ("Shrunk", 30 - level as usize / 100),
                (alone, 3),
                ("Same", 2),
            ];
            write(&format!("{side}/code.dasm"), &listing(&methods));
        }
        let mut runs = String::from("benchmark,value,unit,fact.disk,fact.retries,fact.events\n");
        for run in 0..40 {
            let (level, disk, wait) =
                if run % 3 == 0 { (200.0, "cold", 20.0) } else { (100.0, "warm", 10.0) };
            runs += &format!(
                "search,{:.2},ms,{disk},{:.3},events/{run}.jsonl\n",
                noisy(level, run),
                noisy(wait, run + 50)
            );
            let event = |at: usize| {
                let wait = noisy(if at < 30 { 10.0 } else { wait }, at + 100 * run);
                format!("{{\"event\": \"lookup\", \"time_ms\": {at}, \"wait_us\": {wait:.2}}}\n")
            };
            write(&format!("events/{run}.jsonl"), &(0..90).map(event).collect::<String>());
        }
        write("runs.csv", &runs);
        write("trace.txt", "a trace\n");
        write(
            "samples.csv",
            "benchmark,value,unit,run,fact.heap\nextra,5,B,1,small\nextra,6,B,1,small\nextra,9,B,2,large\n",
        );
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.stepwatch(arguments);
        command.envs(self.forge.environment());
        command.env("LOG", self.sandbox.path("log")).env("XDG_CACHE_HOME", self.sandbox.path("cache"));
        command
    }

    #[track_caller]
    pub fn ends(&self, arguments: &str, status: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        let problem = format!("A promise is broken, or this story is: `{arguments}`\n{}", stderr(&output));
        assert_eq!(output.status.code(), Some(status), "{problem}");
        output
    }

    #[track_caller]
    pub fn json(&self, arguments: &str, status: i32) -> Value {
        serde_json::from_slice(&self.ends(&format!("--json {arguments}"), status).stdout).unwrap()
    }

    /// Keeps a history and follows its incidents. `hear` gets each command with its JSON.
    pub fn fill_store(&self, mut hear: impl FnMut(&str, Value)) {
        let mut step = |arguments: &str, status| hear(arguments, self.json(arguments, status));
        let place =
            |at: usize| format!("--commit {} --config os=linux --measured-elsewhere", self.commits[at]);
        step("ingest history.csv", 0);
        for at in [CULPRIT - 1, CULPRIT + 1] {
            let artifacts =
                "--artifact trace=trace.txt --benchmark-artifact extra log=https://example.com/log";
            step(&format!("ingest samples.csv {} {artifacts} --run-id job-{at}", place(at)), 0);
        }
        step(&format!("ingest new.txt {} --branch pull/1", place(COMMITS - 1)), 0);
        step("analyze", 0);
        step("file --dry-run --historical", 0);
        step("file --historical", 0);
        step("work --list", 0);
        // The command does not report `render`, so that job fails.
        step("work", 2);
        step("triage 2 --cause #7 --note Known", 0);
        step("triage 1 --as noise --note Flaky", 0);
        step("rename stopped ended", 0);
        step(&format!("declare-machine {} --name rack", self.commits[10]), 0);
        step("file --historical", 0);
        step("token create first --scope read,upload --expires-in 90d", 0);
        step("token revoke 1", 0);
        step("sync", 0);
    }
}
