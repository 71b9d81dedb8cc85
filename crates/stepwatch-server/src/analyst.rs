//! Keeps each project's incidents up to date, on a thread of its own, and hands them to the `filer`.
//!
//! What is due follows from the store, whose revision counts every upload. So nothing is lost with a server, and
//! one analysis takes in all that came while the last one ran.

mod filer;
mod pace;

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use stepwatch_app::stored::{self, Database, Limits, ProjectState};

use self::filer::{Analysed, Filer};
use self::pace::Pace;
use crate::{App, StartError};

/// How soon the work of another server, or of a command, is seen.
const POLL: Duration = Duration::from_secs(1);
/// The configs of one commit tend to arrive together.
const GATHERING: Duration = Duration::from_millis(100);
const LIMITS: Limits = Limits { connections: 3, wait: Duration::from_secs(60) };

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
    filer: Option<Filer>,
    to_filer: mpsc::Sender<Analysed>,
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
    /// The filer has not heard of that yet.
    is_edited: bool,
}

impl Analyst {
    pub fn new(app: App) -> Result<Self, StartError> {
        let (to_filer, news) = mpsc::channel();
        let filer = Filer::new(app.clone(), news)?;
        let database = app.database.with_limits(LIMITS);
        Ok(Self { app, database, filer, to_filer, progress: HashMap::new() })
    }

    /// The channel closes when the analyst and the filer have stopped.
    pub fn start(mut self) -> io::Result<mpsc::Receiver<()>> {
        let (is_running, has_ended) = mpsc::channel();
        if let Some(filer) = self.filer.take() {
            spawn("filer", is_running.clone(), move || filer.run())?;
        }
        spawn("analyst", is_running, move || self.run())?;
        Ok(has_ended)
    }

    fn run(mut self) {
        let (mut edited, mut is_away, mut was_there) = (Some(HashSet::new()), false, false);
        while let Some(projects) = edited {
            projects.into_iter().for_each(|name| self.progress.entry(name).or_default().is_edited = true);
            // A database that was away at the start may have no store yet. One that vanishes later is not
            // made again, since it would have no tokens.
            let prepared = if was_there { Ok(()) } else { self.database.prepare() };
            let listed = prepared.and_then(|()| stored::projects(&self.database));
            was_there |= listed.is_ok();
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

        let (revision, is_edited) = (state.analysed_revision, mem::take(&mut progress.is_edited));
        // A server that files no issues has no filer.
        let _ = self.to_filer.send(Analysed { project: state.name, revision, is_edited });
    }
}

fn spawn(name: &str, is_running: mpsc::Sender<()>, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    // In the pool that requests use, a comparison would wait for a whole analysis.
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
    let run = move || {
        pool.install(work);
        drop(is_running);
    };
    thread::Builder::new().name(name.into()).spawn(run).map(drop)
}
