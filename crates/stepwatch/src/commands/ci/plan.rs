//! The commands that a CI job runs, in their order.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use stepwatch_lab::process::quoted;
use stepwatch_model::Labels;

use crate::arguments::ci::{CiArguments, DataBranchArguments};

pub struct PullRequest {
    pub number: u64,
    pub base: String,
}

pub struct Plan<'a> {
    pub arguments: &'a CiArguments,
    pub config: &'a Labels,
    pub facts: &'a Labels,
    pub pull_request: Option<PullRequest>,
    pub has_server: bool,
}

/// What becomes of the job when a step fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnError {
    Stop,
    /// A commit that no longer builds says nothing about the push that is being recorded.
    GoOn,
    /// A forge may refuse an edit because a job beside this one is making it. The sync after it is repeated too, and
    /// is never left out: filing that fails halfway has links to keep.
    TryAgain,
}

pub struct Step {
    pub words: Vec<OsString>,
    pub on_error: OnError,
}

impl Step {
    fn new(command: &str) -> Self {
        Self { words: vec![command.into()], on_error: OnError::Stop }
    }

    fn switch(mut self, flag: &str, is_on: bool) -> Self {
        self.words.extend(is_on.then(|| flag.into()));
        self
    }

    /// Joined by `=`, so that no value is taken for a flag.
    fn each(mut self, flag: &str, values: impl IntoIterator<Item: Into<OsString>>) -> Self {
        for value in values {
            self.words.push([flag.into(), "=".into(), value.into()].into_iter().collect::<OsString>());
        }
        self
    }

    fn labels(self, flag: &str, labels: &Labels) -> Self {
        self.each(flag, labels.iter().map(|(key, value)| format!("{key}={value}")))
    }

    fn time(self, flag: &str, time: Duration) -> Self {
        self.each(flag, [format!("{}s", time.as_secs_f64())])
    }

    fn on_error(self, on_error: OnError) -> Self {
        Self { on_error, ..self }
    }

    pub fn is_sync(&self) -> bool {
        self.words[0] == "sync"
    }

    /// As it would be typed.
    pub fn line(&self) -> String {
        self.words.iter().fold("stepwatch".into(), |line, word| line + " " + &quoted(&word.to_string_lossy()))
    }
}

impl Plan<'_> {
    pub fn task(&self) -> &'static str {
        if self.pull_request.is_some() { "compare" } else { "record" }
    }

    /// It comes before measuring, so that a remote which cannot be reached costs no results.
    pub fn pull(&self) -> Option<Step> {
        self.sync().filter(|_| self.versus().is_none()).map(|sync| sync.switch("--pull-only", true))
    }

    pub fn measures(&self) -> bool {
        self.arguments.measure && self.versus().is_none()
    }

    /// All that follows the measuring.
    pub fn steps(&self, results: &[PathBuf]) -> Vec<Step> {
        let steps = match (&self.pull_request, self.versus()) {
            (Some(request), Some(budget)) => vec![Some(self.contest(request, budget))],
            // The base's own job may have ended meanwhile.
            (Some(request), None) => {
                vec![self.pull().filter(|_| self.measures()), Some(self.compare(request, results))]
            }
            (None, _) => self.record(results),
        };
        steps.into_iter().flatten().collect()
    }

    fn versus(&self) -> Option<Duration> {
        self.arguments.versus.filter(|_| self.pull_request.is_some())
    }

    pub fn syncs(&self) -> bool {
        !self.has_server && !self.arguments.branch.no_sync
    }

    fn sync(&self) -> Option<Step> {
        let DataBranchArguments { remote, data_branch, .. } = &self.arguments.branch;
        self.syncs().then(|| Step::new("sync").each("--remote", remote).each("--branch", data_branch))
    }

    fn labelled(&self, command: &str) -> Step {
        let step = Step::new(command).labels("--config", self.config).labels("--fact", self.facts);
        step.switch("--measured-elsewhere", self.arguments.labels.measured_elsewhere)
    }

    fn compare(&self, request: &PullRequest, results: &[PathBuf]) -> Step {
        let step = self.labelled("compare").each("--base-commit", [&request.base]);
        self.posted(step.switch("--allow-no-base", true).each("--diff", results), request)
    }

    fn contest(&self, request: &PullRequest, budget: Duration) -> Step {
        let remote = self.arguments.branch.remote();
        let mut step = Step::new("versus");
        step.words.extend([format!("refs/remotes/{remote}/{}", request.base).into(), "HEAD".into()]);
        let step = step.switch("--allow-no-base", true);
        self.posted(step.labels("--config", self.config).time("--max-time", budget), request)
    }

    fn posted(&self, step: Step, request: &PullRequest) -> Step {
        let step = step.each("--pr", [request.number.to_string()]).each("--save", &self.arguments.save);
        step.switch("--fail-on-regression", self.arguments.fail_on_regression)
    }

    /// A server analyses and files by itself.
    fn record(&self, results: &[PathBuf]) -> Vec<Option<Step>> {
        let CiArguments { measure, artifact, work, no_issues, fail_on_regression, .. } = self.arguments;
        let mut steps = Vec::new();
        if !results.is_empty() {
            let mut ingest =
                self.labelled("ingest").switch("--measured-here", *measure).each("--artifact", artifact);
            ingest.words.extend(results.iter().map(|path| as_argument(path)));
            // The run is saved before anything else can fail, and those of jobs beside this one come in.
            steps.extend([Some(ingest), self.sync()]);
        }
        if !self.has_server {
            // New incidents get their final ids, and other jobs' issues become known.
            steps.extend([Some(Step::new("analyze")), self.sync()]);
        }
        if let Some(budget) = *work {
            let work = Step::new("work")
                .labels("--config", self.config)
                .time("--max-time", budget)
                .time("--stop-after", budget);
            steps.extend([Some(work.on_error(OnError::GoOn)), self.sync()]);
        }
        if !self.has_server && !no_issues {
            steps.extend([Some(Step::new("file").on_error(OnError::TryAgain)), self.sync()]);
        }
        steps.push(fail_on_regression.then(|| Step::new("analyze").switch("--fail-on-regression", true)));
        steps
    }
}

fn as_argument(path: &Path) -> OsString {
    let looks_like_flag = path != Path::new("-") && path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if looks_like_flag { Path::new(".").join(path).into() } else { path.into() }
}
