//! A folder to run in, and histories to put there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::TempDir;

use crate::database::{Database, POSTGRES_VARIABLE};

pub const POINTS: usize = 60;
pub const STEP: usize = 30;

pub struct Sandbox {
    folder: TempDir,
    /// The address of the database that has its stores, unless they are files.
    postgres: Option<String>,
}

impl Sandbox {
    /// Its stores are in PostgreSQL if the tests were given one.
    pub fn new() -> Self {
        Self { postgres: std::env::var(POSTGRES_VARIABLE).ok(), ..Self::on_sqlite() }
    }

    /// For what is about the store's file.
    pub fn on_sqlite() -> Self {
        Self { folder: TempDir::new().unwrap(), postgres: None }
    }

    pub fn on_postgres() -> Self {
        let sandbox = Self::new();
        assert!(sandbox.postgres.is_some(), "run it through scripts/postgres.py");
        sandbox
    }

    /// The store that commands use unless they are told another.
    pub fn database(&self) -> Database {
        self.named_database(".stepwatch/history.db")
    }

    /// In PostgreSQL, a schema stands for each file's name.
    pub fn named_database(&self, file: &str) -> Database {
        let Some(url) = self.postgres.clone() else { return Database::Sqlite(self.path(file)) };
        let [own, name] = [self.folder.path(), Path::new(file)].map(|it| it.file_stem().unwrap().display());
        Database::Postgres { url, schema: format!("{own}_{name}").to_lowercase().replace('.', "") }
    }

    /// With `history.csv`, in which `parse` goes from 100 ns to 130 ns at the commit `c30`.
    pub fn with_regression() -> Self {
        let sandbox = Self::new();
        sandbox.write("history.csv", &history(regression));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program that sees nothing of the developer's git, colour or CI settings. In PostgreSQL, `--db
    /// FILE.db` names that file's schema.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        let mut previous = "";
        for argument in arguments.split_whitespace() {
            let is_schema = self.postgres.is_some() && previous == "--db" && argument.ends_with(".db");
            command.arg(if is_schema { self.named_database(argument).address() } else { argument.into() });
            previous = argument;
        }
        for (name, _) in std::env::vars_os() {
            let is_set_aside = |name: &str| {
                ["GIT", "CI_", "STEPWATCH_"].iter().any(|it| name.starts_with(it)) || name.contains("COLOR")
            };
            if name.to_str().is_some_and(is_set_aside) {
                command.env_remove(name);
            }
        }
        command.env("GIT_CEILING_DIRECTORIES", self.folder.path().parent().unwrap());
        command.env("GIT_CONFIG_GLOBAL", self.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.postgres.as_ref().map(|_| ("STEPWATCH_DB", self.database().address())));
        command
    }

    pub fn stepwatch(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_stepwatch"), arguments)
    }

    /// What git prints, without its last line end.
    pub fn git(&self, arguments: &str) -> String {
        let arguments = format!("-c user.name=Test -c user.email=test@example.com {arguments}");
        stdout(self.program("git", &arguments).assert().success().get_output()).trim_end().into()
    }

    /// The standard output of a run that succeeds.
    pub fn text(&self, arguments: &str) -> String {
        stdout(self.stepwatch(arguments).assert().success().get_output())
    }

    pub fn json(&self, arguments: &str) -> Value {
        json(self.stepwatch(arguments).arg("--json"))
    }

    /// The message of a run that ends with status 2 and prints nothing else.
    pub fn error(&self, arguments: &str) -> String {
        stderr(self.stepwatch(arguments).assert().code(2).stdout("").get_output())
    }

    /// A script for [`Self::interrupt`], which does not end before that has.
    pub fn waiting_script(&self) -> String {
        let sign = self.path("waiting");
        format!("touch {0}; while [ -e {0} ]; do sleep 0.05; done", sign.display())
    }

    /// Signals the command, and none of its children, once it has got to the waiting script. Gives its status.
    pub fn interrupt(&self, mut command: Command, signal: &str) -> Option<i32> {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| self.path("waiting").exists() || child.try_wait().unwrap().is_some());
        assert!(self.path("waiting").exists(), "{command:?} ended without waiting");
        self.program("sh", "-c").arg(format!("kill -{signal} {}", child.id())).assert().success();
        eventually(|| child.try_wait().unwrap().is_some());
        fs::remove_file(self.path("waiting")).unwrap();
        child.wait().unwrap().code()
    }
}

pub fn json(command: &mut Command) -> Value {
    serde_json::from_slice(&command.assert().success().get_output().stdout).unwrap()
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8(output.stdout.clone()).unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8(output.stderr.clone()).unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}

pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn regression(point: usize) -> f64 {
    if point < STEP { 100.0 } else { 130.0 }
}

/// Within 1% of the level, and the same on every run.
pub fn noisy(level: f64, point: usize) -> f64 {
    let scrambled = (point as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let scrambled = (scrambled ^ (scrambled >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let [a, b, c, ..] = scrambled.to_be_bytes().map(f64::from);
    level * (0.99 + 0.02 * (a + b + c) / 765.0)
}

/// `parse` follows `level`, and `render` stays where it is.
pub fn history(level: impl Fn(usize) -> f64) -> String {
    let mut table = String::from("benchmark,commit,time,value,unit,config.os\n");
    for point in 0..POINTS {
        let commit = format!("c{point},2024-03-01T10:{point:02}:00Z");
        table += &format!("parse,{commit},{:.3},ns,linux\n", noisy(level(point), point));
        table += &format!("render,{commit},{:.3},ns,linux\n", noisy(500.0, point + POINTS));
    }
    table
}
