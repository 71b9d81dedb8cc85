//! Builds each commit once, and keeps count of what the work has cost.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use stepwatch_git::Repository;
use stepwatch_lab::bench::{Job, Output, last_words};
use stepwatch_lab::process::{self, Ending, Interrupt, Launch, ProcessError};
use stepwatch_model::{Labels, Unit, short_id};

use super::journal::Journal;
use super::recipe::{Told, launch};
use super::shelf::Shelf;
use super::{Error, Result, Watcher, digest, with_last_words};
use crate::settings::CommandLine;
use crate::{LabSettings, Settings};

const DEFAULT_DISK: u64 = 20_000_000_000;
/// A search that has found nothing by then will not.
const DEFAULT_MOST_RUNS: usize = 1000;

pub struct Workshop<'a> {
    pub repository: Repository,
    pub lab: &'a LabSettings,
    /// What the commands are told.
    pub config: Labels,
    pub(super) interrupt: &'a Interrupt,
    pub watcher: &'a mut dyn Watcher,
    /// What the watcher was last told is being done, for another thread.
    pub(crate) status: Arc<Mutex<String>>,
    /// It is opened for the first build.
    shelf: Option<Shelf>,
    /// The builds that this command has used, and those that it cannot do without just now.
    used: BTreeSet<String>,
    needed: Vec<String>,
    has_passed_bound: bool,
    /// Of the builds that succeed, too.
    pub(super) keeps_logs: bool,
    /// Of the searches that have ended, since a job of several may have to go on from its first.
    pub(super) finished: Vec<Journal>,
    /// Since the budget began.
    pub(super) runs: usize,
    started: Instant,
}

pub(super) enum Build {
    /// With the time that it took, if it was not there already.
    Ready(PathBuf, Option<Duration>),
    /// Completes "the commit ...".
    Failed(String),
    /// By the budget or an interrupt.
    Stopped,
}

impl<'a> Workshop<'a> {
    pub fn new(
        settings: &Settings,
        lab: &'a LabSettings,
        interrupt: &'a Interrupt,
        watcher: &'a mut dyn Watcher,
    ) -> Result<Self> {
        let folder = settings.source_folder()?.unwrap_or_else(|| ".".into());
        let repository = Repository::open(&folder).map_err(|error| {
            Error::Refused(format!(
                "cannot build commits here: {error}; run this in a clone, or set `source.path`"
            ))
        })?;
        let (used, needed, config) = (BTreeSet::new(), Vec::new(), lab.config.clone());
        let started = Instant::now();
        Ok(Self {
            repository,
            lab,
            config,
            keeps_logs: false,
            interrupt,
            watcher,
            status: Arc::default(),
            shelf: None,
            used,
            needed,
            has_passed_bound: false,
            finished: Vec::new(),
            runs: 0,
            started,
        })
    }

    pub(super) fn show(&mut self, status: String) {
        self.watcher.status(&status);
        self.status.lock().iter_mut().for_each(|last| last.clone_from(&status));
    }

    pub fn measure(&self) -> Result<&'a CommandLine> {
        self.lab.measure.as_ref().ok_or_else(|| {
            Error::Refused("there is no command to measure; give one after `--`, or set `measure` under `[lab]` in stepwatch.toml".into())
        })
    }

    /// The hash of a revision that a person named.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        self.repository
            .hash_of(revision)
            .ok_or_else(|| Error::Refused(format!("git knows no commit `{revision}`{}", self.shallow_hint())))
    }

    pub(super) fn merge_base(&self, [one, other]: [&str; 2]) -> Result<String> {
        self.repository.merge_base(one, other).ok_or_else(|| {
            let [one, other] = [one, other].map(short_id);
            Error::Refused(format!("{one} and {other} have no common ancestor{}", self.shallow_hint()))
        })
    }

    fn shallow_hint(&self) -> &'static str {
        if self.repository.is_shallow() {
            " in this shallow clone; `git fetch --unshallow` gets the rest"
        } else {
            ""
        }
    }

    pub fn begin_budget(&mut self) {
        (self.runs, self.started) = (0, Instant::now());
    }

    /// Forgets the runs of the searches that have ended, unless they are part of work that can go on.
    pub fn end_searches(&mut self, is_unfinished: bool) {
        self.finished.drain(..).filter(|_| !is_unfinished).for_each(Journal::discard);
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.lab.max_time.map(|most| most.saturating_sub(self.started.elapsed()))
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_set()
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.is_interrupted() || self.time_left().is_some_and(|left| left.is_zero())
    }

    pub(super) fn must_stop(&self) -> bool {
        self.is_out_of_time() || self.runs >= self.lab.max_runs.unwrap_or(DEFAULT_MOST_RUNS)
    }

    /// For builds, logs and journals. There is none after an interrupt.
    pub(super) fn folder(&mut self) -> Result<Option<PathBuf>> {
        if self.shelf.is_none() {
            let waiting = Instant::now();
            self.shelf =
                Shelf::open(&self.repository, self.lab.work_dir.as_deref(), self.interrupt, self.watcher)?;
            self.started += waiting.elapsed();
        }
        Ok(self.shelf.as_ref().map(|shelf| shelf.folder.clone()))
    }

    /// These commits' builds are not removed to make room.
    pub(super) fn need(&mut self, commits: [&str; 2]) {
        self.needed = commits.map(|commit| self.name_of(commit)).into();
    }

    /// All are equally long, since the length of a program's path can change its speed.
    fn name_of(&self, commit: &str) -> String {
        let recipe = digest(&format!("{:?}", (&self.lab.fetch, &self.lab.build, &self.config)));
        format!("{}-{}", &commit[..12], &recipe[..6])
    }

    pub(super) fn log_of(&self, commit: &str, home: &Path) -> PathBuf {
        home.join(format!("{}.log", self.name_of(commit)))
    }

    /// `doing` heads the status while the build takes.
    pub(super) fn build(&mut self, commit: &str, doing: &str) -> Result<Build> {
        let (name, Some(home)) = (self.name_of(commit), self.folder()?) else { return Ok(Build::Stopped) };
        let Some(mut shelf) = self.shelf.take() else { return Ok(Build::Stopped) };
        let build = self.build_on(&mut shelf, &name, commit, doing);
        let outcome = match build {
            Ok(Build::Ready(..)) => Ok(()),
            _ => shelf.remove(&name, &self.repository),
        };
        self.shelf = Some(shelf);
        outcome.map_err(|cause| Error::Folder { folder: home, cause }).and(build)
    }

    fn build_on(&mut self, shelf: &mut Shelf, name: &str, commit: &str, doing: &str) -> Result<Build> {
        let (folder, started) = (shelf.path(name), Instant::now());
        let unusable = |cause| Error::Folder { folder: folder.clone(), cause };
        self.used.insert(name.into());
        if shelf.touch(name) {
            return Ok(Build::Ready(folder, None));
        }
        self.show(format!("{doing}building {}", short_id(commit)));
        let bound = self.lab.disk.unwrap_or(DEFAULT_DISK);
        let fits = shelf.make_room(bound, &self.needed, &self.repository).map_err(unusable)?;
        if !fits && !std::mem::replace(&mut self.has_passed_bound, true) {
            let bound = Unit::Bytes.format(bound as f64);
            self.watcher.note(&format!(
                "the builds that are needed at once take more than the {bound} that --disk allows"
            ));
        }
        let log = self.log_of(commit, &shelf.folder);
        let failure = match self.repository.add_worktree(&folder, commit) {
            Ok(()) => self.prepare(&folder, commit, &log)?,
            Err(error) => Some(format!("cannot be checked out: {error}")),
        };
        match failure {
            Some(_) if self.is_out_of_time() => Ok(Build::Stopped),
            Some(reason) => Ok(Build::Failed(reason)),
            None => {
                if !self.keeps_logs {
                    let _ = fs::remove_file(log);
                }
                shelf.add(name).map_err(unusable)?;
                Ok(Build::Ready(folder, Some(started.elapsed())))
            }
        }
    }

    /// Fetches or builds, and says why that did not work. It never does one for want of the other, since a payload
    /// and a local build of the same code differ in speed.
    fn prepare(&self, folder: &Path, commit: &str, log: &Path) -> Result<Option<String>> {
        let (command, what) = match (&self.lab.fetch, &self.lab.build) {
            (Some(fetch), _) => (fetch, "has no payload: its fetch"),
            (None, Some(build)) => (build, "does not build: its build"),
            (None, None) => return Ok(None),
        };
        let launch = launch(command, folder, &Told { commit, config: &self.config, benchmarks: &[] });
        let how = self.run_step(Launch { stdout: Some(log.into()), stderr: Some(log.into()), ..launch })?;
        let reason = |how| format!("{what} command {how} (the log is {})", log.display());
        Ok(how.map(|how| with_last_words(&reason(how), &last_words(log))))
    }

    /// Runs a command within the time that a build may take, and says how it failed, if it did.
    pub(super) fn run_step(&self, launch: Launch) -> Result<Option<String>> {
        let time_limit = self.lab.build_timeout.into_iter().chain(self.time_left()).min();
        match process::run(&Launch { time_limit, ..launch }, self.interrupt).map(|finished| finished.ending) {
            Ok(Ending::Exited(0)) => Ok(None),
            Ok(ending) => Ok(Some(ending.to_string())),
            Err(ProcessError::Start { program, cause }) => {
                Ok(Some(format!("could not start `{program}`: {cause}")))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// One run of the measure command in a built worktree.
    pub(super) fn job(&self, folder: &Path, commit: &str, benchmarks: &[String]) -> Result<Job> {
        let told = Told { commit, config: &self.config, benchmarks };
        let launch = Launch { time_limit: self.lab.timeout, ..launch(self.measure()?, folder, &told) };
        let output = match &self.lab.results {
            _ if self.lab.wall => Output::Ignored,
            Some(path) => Output::Written(path.clone()),
            None => Output::Printed,
        };
        Ok(Job { output, ..launch.into() })
    }

    /// Removes the builds that it used, unless they are to be kept, and lets the next command have the folder.
    pub fn close(&mut self, is_unfinished: bool) {
        self.end_searches(is_unfinished);
        let (used, keeps) = (std::mem::take(&mut self.used), self.lab.keep_builds || is_unfinished);
        let Some(mut shelf) = self.shelf.take().filter(|_| !keeps) else { return };
        for name in used {
            if let Err(error) = shelf.remove(&name, &self.repository) {
                self.watcher.note(&format!("cannot remove {}: {error}", shelf.path(&name).display()));
            }
        }
    }
}
