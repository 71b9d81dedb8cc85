//! Files each project's issues, on a thread of its own, so that a slow forge holds up no analysis.

use std::collections::HashMap;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use stepwatch_app::stored::{self, Database, FileOptions};

use super::LIMITS;
use super::pace::Pace;
use crate::{App, StartError};

/// How soon what people did on the forge is seen.
const INTERVAL: Duration = Duration::from_secs(5 * 60);

/// What the analyst says of a project at each of its rounds.
pub(super) struct Analysed {
    pub project: String,
    pub revision: i64,
    /// A person has edited its incidents since the last round.
    pub is_edited: bool,
}

pub(super) struct Filer {
    app: App,
    database: Database,
    news: Receiver<Analysed>,
    projects: HashMap<String, Filing>,
}

struct Filing {
    options: FileOptions,
    pace: Pace,
    /// The analysed revision whose issues were filed, and when.
    filed: Option<(i64, Instant)>,
}

impl Filer {
    /// There is none if no project files issues.
    pub fn new(app: App, news: Receiver<Analysed>) -> Result<Option<Self>, StartError> {
        let mut projects = HashMap::new();
        for (project, settings) in app.configured() {
            let served = app.server.projects.get(project).cloned().unwrap_or_default();
            let options = stored::filing_options(settings, &served)
                .map_err(|cause| StartError::Filing { project: project.clone(), cause: cause.to_string() })?;
            if let Some(options) = options {
                tracing::info!(project, "issues will be filed");
                projects.insert(project.clone(), Filing { options, pace: Pace::default(), filed: None });
            }
        }
        let database = app.database.with_limits(LIMITS);
        Ok((!projects.is_empty()).then(|| Self { app, database, news, projects }))
    }

    /// Ends after the analyst.
    pub fn run(mut self) {
        while let Ok(first) = self.news.recv() {
            let mut newest = HashMap::new();
            for Analysed { project, revision, is_edited } in [first].into_iter().chain(self.news.try_iter()) {
                if let (Some(filing), true) = (self.projects.get_mut(&project), is_edited) {
                    filing.filed = None;
                }
                newest.insert(project, revision);
            }
            for (project, revision) in newest {
                if !self.app.bell.calls().is_stopping {
                    self.tend(&project, revision);
                }
            }
        }
    }

    fn tend(&mut self, project: &str, analysed: i64) {
        let Some(Filing { options, pace, filed }) = self.projects.get_mut(project) else { return };
        if filed.is_some_and(|(revision, at)| revision >= analysed && at.elapsed() < INTERVAL) {
            return;
        }
        // Triage sets off no analysis, so on other occasions filing carries the incidents on itself.
        options.follows_analysis = filed.is_some_and(|(revision, _)| revision < analysed);
        let (database, settings) = (self.database.for_project(project), self.app.settings_of(project));
        let file = || {
            let done = stored::file(&database, options, settings).map_err(|it| it.to_string())?;
            for action in &done.actions {
                tracing::info!(project, action = action.kind.as_str(), url = action.url, "issue");
            }
            if done.errors.is_empty() { Ok(()) } else { Err(done.errors.join("; ")) }
        };
        if pace.attempt(project, "filing", file).is_some() {
            *filed = Some((analysed, Instant::now()));
        }
    }
}
