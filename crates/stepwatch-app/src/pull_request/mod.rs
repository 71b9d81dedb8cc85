//! Puts a result on a pull request: one comment that is kept up to date, a status on its head, and
//! the job's summary.

mod job;
mod names;
mod saved;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

pub use job::{Job, gitlab_push_variables};
pub use names::{Gate, Head};
pub use saved::{ResultFile, SavedError, SavedResult};
use stepwatch_codediff::{Budget, Summary};
use stepwatch_forge::{Forge, ForgeError, Mode, Status, StatusState, Thread, Token, keep_comment};
pub use stepwatch_forge::{Kept, PlannedRequest};
use stepwatch_git::Repository;
use stepwatch_model::comparison::{ComparisonTable, Verdict};
use stepwatch_report::code::{self, Builds};
use stepwatch_report::comparison::phrases;

use crate::Settings;

/// Stands for the head in a dry run that can learn none.
const UNKNOWN_HEAD: &str = "0000000000000000000000000000000000000000";

/// What is shown of a result, whichever command made it. All of it is already inert.
#[derive(Debug, Clone)]
pub struct Findings {
    markdown: String,
    /// Holds only counts, and none of the input's text.
    headline: String,
    pub has_regression: bool,
}

impl Findings {
    /// Of `compare`, which has no builds, or of `versus`, which may have no table.
    pub fn of_comparison(table: Option<&ComparisonTable>, builds: &Builds, gate: Option<&Gate>) -> Self {
        let of_code = builds.has_report().then(|| builds.headline());
        let mut headline: Vec<String> =
            table.into_iter().flat_map(phrases::headline).chain(of_code).collect();
        headline.extend(builds.shortfall(table).map(Into::into));
        let is_slower = table.is_some_and(|table| table.count(Verdict::Regression) > 0);
        Self {
            markdown: builds.markdown(table, gate.map(Gate::as_str)),
            headline: headline.join(" "),
            has_regression: is_slower || builds.is_over_budget() || builds.failure.is_some(),
        }
    }

    pub fn of_code(summary: &Summary, budget: Budget, gate: Option<&Gate>) -> Self {
        Self {
            markdown: code::comment(summary, budget, gate.map(Gate::as_str)),
            headline: code::phrases::size(&summary.first) + &code::phrases::budget(summary, budget),
            has_regression: code::phrases::is_over(summary, budget),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Without a known head, the result is taken to be of the pull request's present one.
    ThisRun,
    /// Without a known head it may be of any commit, so it sets no status.
    File,
}

#[derive(Debug)]
pub struct Post<'a> {
    pub number: u64,
    pub gate: Option<&'a Gate>,
    /// The commit that was measured, where known.
    pub head: Option<&'a Head>,
    pub findings: &'a Findings,
    pub origin: Origin,
    pub is_dry_run: bool,
}

/// How far posting got.
#[derive(Debug, Default)]
pub struct Posted {
    /// What became of the comment, and its address.
    pub comment: Option<(Kept, String)>,
    /// The commit that was given a status.
    pub status: Option<String>,
    pub planned: Vec<PlannedRequest>,
    pub notes: Vec<String>,
    pub errors: Vec<PostError>,
}

#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(
        "the result is of commit {measured}, but the head of pull request {number} is {present}, so nothing is \
         posted; measure again, or correct --pr or --head"
    )]
    OtherHead { number: u64, measured: Head, present: String },
}

impl PostError {
    /// Whether the token may not write, as in a fork's job.
    pub fn is_lack_of_access(&self) -> bool {
        matches!(
            self,
            Self::Forge(ForgeError::NoToken | ForgeError::Permission { .. } | ForgeError::Locked { .. })
        )
    }
}

impl Post<'_> {
    /// The summary comes first, since it needs no token.
    pub fn send(&self, settings: &Settings, job: &Job) -> Posted {
        let mut posted = Posted::default();
        if let Some(file) = job.summary.as_deref().filter(|_| !self.is_dry_run)
            && let Err(error) = append(file, &self.text(self.head.map(Head::as_str), usize::MAX))
        {
            posted.notes.push(format!("{}: cannot write the job summary: {error}", file.display()));
        }
        match self.connect(settings) {
            Ok(forge) => {
                let sent = self.send_to(&*forge, &mut posted);
                posted.errors.extend(sent.err());
                posted.planned = forge.take_planned();
                posted.notes.extend(forge.take_notices());
            }
            Err(error) => posted.errors.push(error.into()),
        }
        posted
    }

    fn connect(&self, settings: &Settings) -> Result<Box<dyn Forge>, ForgeError> {
        let of_git = || {
            let folder = settings.source_folder().ok()?;
            Repository::open(folder.as_deref().unwrap_or(Path::new("."))).ok()?.origin_url()
        };
        let destination = settings.forge.resolve(settings.source.url.clone().or_else(of_git).as_deref())?;
        let mode = if self.is_dry_run { Mode::DryRun } else { Mode::Live };
        stepwatch_forge::connect(&destination, Token::from_environment()?, mode)
    }

    fn send_to(&self, forge: &dyn Forge, posted: &mut Posted) -> Result<(), PostError> {
        let head = self.checked_head(forge, &mut posted.notes)?;
        let gate = self.gate.map(Gate::as_str);
        let marker =
            format!("<!-- stepwatch:pull-request{} -->", gate.map(|it| format!(" {it}")).unwrap_or_default());
        let text = self.text(head.as_deref(), forge.limits().body - marker.len() - 1);
        // The status is what blocks a merge, so it is tried even where the comment fails.
        match keep_comment(forge, Thread::PullRequest(self.number), &marker, &text) {
            Ok(comment) => posted.comment = Some(comment),
            Err(error) => posted.errors.push(error.into()),
        }
        let Some(head) = head else { return Ok(()) };
        let status = Status {
            state: if self.findings.has_regression { StatusState::Failure } else { StatusState::Success },
            // The prefix keeps a file from naming some other check.
            name: gate.map_or("stepwatch".into(), |gate| format!("stepwatch/{gate}")),
            description: self.findings.headline.clone(),
            url: posted.comment.as_ref().map(|(_, url)| url.clone()).filter(|url| !url.is_empty()),
        };
        forge.set_status(&head, &status)?;
        posted.status = Some(head);
        Ok(())
    }

    /// The pull request's head, if the result is of that commit.
    fn checked_head(&self, forge: &dyn Forge, notes: &mut Vec<String>) -> Result<Option<String>, PostError> {
        let present = match forge.pull_request(self.number) {
            Err(ForgeError::NotRead) => self.head.map_or(UNKNOWN_HEAD, Head::as_str).to_owned(),
            found => found?.head,
        };
        match (self.head, self.origin) {
            (Some(head), _) if head.is(&present) => Ok(Some(present)),
            (Some(head), _) => {
                Err(PostError::OtherHead { number: self.number, measured: head.clone(), present })
            }
            (None, Origin::ThisRun) => {
                notes.push(
                    "the result is taken to be of the pull request's present head; --head checks that".into(),
                );
                Ok(Some(present))
            }
            (None, Origin::File) => {
                notes.push(
                    "the file names no commit, so it sets no status; give the measured one with --head"
                        .into(),
                );
                Ok(None)
            }
        }
    }

    fn text(&self, head: Option<&str>, most_characters: usize) -> String {
        let short =
            head.map(|head| head.chars().filter(char::is_ascii_hexdigit).take(10).collect::<String>());
        let footer = match (short, self.origin) {
            (Some(head), Origin::ThisRun) => format!("<sub>Measured at `{head}`.</sub>\n"),
            (None, Origin::ThisRun) => String::new(),
            (Some(head), Origin::File) => {
                format!("<sub>From a result file for `{head}`, which another job wrote.</sub>\n")
            }
            (None, Origin::File) => {
                "<sub>From a result file that names no commit. It may be out of date.</sub>\n".into()
            }
        };
        let text = format!("{}\n{footer}", self.findings.markdown);
        if text.chars().count() <= most_characters {
            return text;
        }
        format!("**{}** The rest is too long for a comment.\n\n{footer}", self.findings.headline)
    }
}

/// Other steps of the job share the file.
fn append(file: &Path, text: &str) -> io::Result<()> {
    OpenOptions::new().create(true).append(true).open(file)?.write_all(format!("\n{text}").as_bytes())
}
