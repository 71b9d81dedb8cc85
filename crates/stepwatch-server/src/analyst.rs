//! Keeps each project's incidents and issues up to date, on a thread of its own.
//!
//! What is due follows from the store, whose revision counts every upload. So nothing is lost with a server, and
//! one analysis takes in all that came while the last one ran.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use stepwatch_app::stored::{self, Database, FileOptions, Limits, ProjectState};

use crate::{App, StartError};

/// How soon the work of another server, or of a command, is seen.
const POLL: Duration = Duration::from_secs(1);
/// The configs of one commit tend to arrive together.
const GATHERING: Duration = Duration::from_millis(100);
/// How soon what people did on the forge is seen.
const FILING_INTERVAL: Duration = Duration::from_secs(5 * 60);
const FIRST_RETRY: Duration = Duration::from_secs(2);

/// How requests reach the analyst.
#[derive(Default)]
pub(crate) struct Bell {
    calls: Mutex<Calls>,
    ringing: Condvar,
}

#[derive(Default)]
struct Calls {
    has_rung: bool,
    is_stopping: bool,
    /// The projects whose incidents were edited.
    edited: HashSet<String>,
}

impl Bell {
    pub fn uploaded(&self) {
        self.ring(|_| ());
    }

    pub fn edited(&self, project: &str) {
        self.ring(|calls| _ = calls.edited.insert(project.into()));
    }

    pub fn stop(&self) {
        self.ring(|calls| calls.is_stopping = true);
    }

    fn ring(&self, say: impl FnOnce(&mut Calls)) {
        let mut calls = self.calls();
        say(&mut calls);
        calls.has_rung = true;
        self.ringing.notify_one();
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the edited projects, or nothing if the server is stopping.
    fn wait(&self) -> Option<HashSet<String>> {
        drop(self.ringing.wait_timeout_while(self.calls(), POLL, |calls| !calls.has_rung));
        thread::sleep(GATHERING);
        let mut calls = self.calls();
        calls.has_rung = false;
        (!calls.is_stopping).then(|| mem::take(&mut calls.edited))
    }
}

pub(crate) struct Analyst {
    app: App,
    /// With connections of its own, so that it takes none from the requests.
    database: Database,
    filing: HashMap<String, FileOptions>,
    progress: HashMap<String, Progress>,
}

/// What this process has done for a project.
#[derive(Default)]
struct Progress {
    /// The settings, or the release, may differ from those of the analysis before this server started.
    has_analysed: bool,
    /// The analysed revision that the pages were made ready for.
    warmed: Option<i64>,
    analysis: Pace,
    filing: Pace,
    /// The analysed revision whose issues were filed, and when.
    filed: Option<(i64, Instant)>,
}

/// Work rests for as long as it took, which leaves the machine to requests, and ever longer after failures.
#[derive(Default)]
struct Pace {
    resting_until: Option<Instant>,
    failures: u32,
}

impl Pace {
    fn attempt<T>(
        &mut self,
        project: &str,
        work: &str,
        run: impl FnOnce() -> Result<T, String>,
    ) -> Option<T> {
        let start = Instant::now();
        if self.resting_until.is_some_and(|end| start < end) {
            return None;
        }
        let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err("it panicked".into()));
        let mut rest = start.elapsed();
        if let Err(cause) = &outcome {
            rest = (FIRST_RETRY * (1 << self.failures.min(10))).min(FILING_INTERVAL);
            tracing::error!(project, cause, retry_in_seconds = rest.as_secs(), "{work} failed");
        }
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        self.resting_until = Some(Instant::now() + rest);
        outcome.ok()
    }
}

impl Analyst {
    pub fn new(app: App) -> Result<Self, StartError> {
        let mut filing = HashMap::new();
        for (project, settings) in app.configured() {
            let served = app.server.projects.get(project).cloned().unwrap_or_default();
            let options = stored::filing_options(settings, &served)
                .map_err(|cause| StartError::Filing { project: project.clone(), cause: cause.to_string() })?;
            if let Some(options) = options {
                tracing::info!(project, "issues will be filed");
                filing.insert(project.clone(), options);
            }
        }
        let database = app.database.with_limits(Limits { connections: 3, wait: Duration::from_secs(60) });
        Ok(Self { app, database, filing, progress: HashMap::new() })
    }

    /// The channel closes when the analyst has stopped.
    pub fn start(mut self) -> io::Result<mpsc::Receiver<()>> {
        // In the pool that requests use, a comparison would wait for a whole analysis.
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
        let (is_running, has_ended) = mpsc::channel();
        thread::Builder::new().name("analyst".into()).spawn(move || {
            pool.install(|| self.run());
            drop((self, is_running));
        })?;
        Ok(has_ended)
    }

    fn run(&mut self) {
        let (mut edited, mut is_away) = (Some(HashSet::new()), false);
        while let Some(projects) = edited {
            projects.into_iter().for_each(|name| self.progress.entry(name).or_default().filed = None);
            let listed = stored::projects(&self.database);
            match (&listed, mem::replace(&mut is_away, listed.is_err())) {
                (Err(cause), false) => tracing::warn!(%cause, "the store is not available"),
                (Ok(_), true) => tracing::info!("the store is back"),
                _ => {}
            }
            for project in listed.unwrap_or_default() {
                if !self.app.bell.calls().is_stopping {
                    self.tend(project);
                }
            }
            edited = self.app.bell.wait();
        }
    }

    fn tend(&mut self, mut state: ProjectState) {
        let project = state.name.as_str();
        let progress = self.progress.entry(project.into()).or_default();
        let (database, settings) = (self.database.for_project(project), self.app.settings_of(project));
        if !state.is_analysed() || !progress.has_analysed {
            let start = Instant::now();
            let analyse = || {
                stored::analyze_in_turn(&database, settings, !progress.has_analysed)
                    .map_err(|it| it.to_string())
            };
            let Some(Some(analysis)) = progress.analysis.attempt(project, "the analysis", analyse) else {
                return;
            };
            tracing::info!(
                project,
                series = analysis.history.series.len(),
                open_regressions = analysis.cases.open_regressions(),
                news = analysis.news.events.len(),
                milliseconds = start.elapsed().as_millis() as u64,
                "analysed"
            );
            (progress.has_analysed, state.analysed_revision) = (true, state.revision);
        }

        if progress.warmed.replace(state.analysed_revision) != Some(state.analysed_revision) {
            // A failure here is met again, and told, by the request that needs the same.
            let _ = stored::browse(&database, settings, |browser| browser.warm());
        }

        let is_filed = |(revision, at): (i64, Instant)| {
            revision >= state.analysed_revision && at.elapsed() < FILING_INTERVAL
        };
        if let Some(options) = self.filing.get(project).filter(|_| !progress.filed.is_some_and(is_filed)) {
            let file = || {
                let filed = stored::file(&database, options, settings).map_err(|it| it.to_string())?;
                for action in &filed.actions {
                    tracing::info!(project, action = action.kind.as_str(), url = action.url, "issue");
                }
                if filed.errors.is_empty() { Ok(()) } else { Err(filed.errors.join("; ")) }
            };
            if progress.filing.attempt(project, "filing", file).is_some() {
                progress.filed = Some((state.analysed_revision, Instant::now()));
            }
        }
    }
}
