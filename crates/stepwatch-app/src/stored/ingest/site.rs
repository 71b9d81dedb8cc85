//! Where an upload was measured: its commit and branch, from the flags, git and the CI job.

use std::path::Path;

use stepwatch_git::{Repository, looks_like_hash};
use stepwatch_model::{Commits, Timestamp};

use super::ci::Job;
use crate::Settings;
use crate::input::open_repository;
use crate::stored::branches::{DETACHED, MainNames, has_no_incidents, is_pull_request};
use crate::stored::{Error, Result};

pub(super) struct Site {
    /// The measured repository.
    pub repository: Option<Repository>,
    /// The benchmarks' own revision, where they live in another repository.
    pub benchmarks_commit: Option<String>,
    pub main: MainNames,
    /// Where the main branch points, at `origin` first.
    pub main_tips: Vec<String>,
    /// The CI job, unless it builds the benchmarks' repository.
    job: Option<Job>,
    head: Option<String>,
    current_branch: Option<String>,
}

/// The commit of one run.
#[derive(Debug, Clone, Default)]
pub(super) struct Revision {
    pub name: String,
    /// Where git has the commit.
    pub hash: Option<String>,
    pub time: Option<Timestamp>,
    pub subject: Option<String>,
}

impl Site {
    pub fn find(settings: &Settings, notes: &mut Vec<String>) -> Result<Self> {
        let repository = open_repository(settings, notes)?;
        let here = settings.source.path.as_ref().and_then(|_| Repository::open(Path::new(".")).ok());
        let benchmarks =
            here.filter(|here| repository.as_ref().is_none_or(|source| !source.is_same_as(here)));
        let benchmarks_commit = benchmarks.and_then(|benchmarks| benchmarks.hash_of("HEAD"));
        let job = Job::from_environment().filter(|job| {
            benchmarks_commit.is_none()
                || repository.as_ref().is_some_and(|it| it.hash_of(&job.commit).is_some())
        });
        let main = MainNames::new(settings, || {
            job.as_ref()
                .and_then(|job| job.default_branch.clone())
                .or_else(|| repository.as_ref()?.default_branch())
        });
        let head = repository.as_ref().and_then(|it| it.hash_of("HEAD"));
        let current_branch = repository.as_ref().and_then(Repository::current_branch);
        let mut main_tips = repository.as_ref().map(|it| it.tips_of(&main.all())).unwrap_or_default();

        main_tips.dedup();
        Ok(Self { repository, benchmarks_commit, main, main_tips, job, head, current_branch })
    }

    /// The commit that `--commit` names, else the one that is checked out, else the CI job's.
    pub fn revision(&self, named: Option<&str>, notes: &mut Vec<String>) -> Result<Revision> {
        let job_commit = self.job.as_ref().map(|job| job.commit.as_str());
        let name = named.or(self.head.as_deref()).or(job_commit).ok_or_else(|| {
            Error::Refused(
                "cannot tell which commit was measured: this is no git checkout and no CI job; give --commit"
                    .into(),
            )
        })?;
        let mut revision = Revision { name: name.into(), ..Revision::default() };
        if let Some(repository) = &self.repository {
            if named.is_none() && self.head.is_some() {
                revision.hash = self.head.clone();
                if job_commit.is_some_and(|commit| !name.starts_with(commit)) {
                    notes.push(
                        "the checkout is at another commit than the CI job's, and the checkout's was taken"
                            .into(),
                    );
                }
                if self.job.is_none() && repository.has_edits() {
                    notes.push(
                        "the checkout has uncommitted edits, but the run is stored as its commit's".into(),
                    );
                }
            } else {
                self.ask_git(repository, &mut revision)?;
            }
        }
        if let Some(job) =
            self.job.as_ref().filter(|job| revision.hash.is_none() && job.commit == revision.name)
        {
            (revision.time, revision.subject) = (job.time, job.subject.clone());
        }
        Ok(revision)
    }

    fn ask_git(&self, repository: &Repository, revision: &mut Revision) -> Result<()> {
        let mut commits = Commits::default();
        commits.push(&revision.name, None);
        revision.hash = repository.identify(&commits)?.into_values().next().map(|commit| commit.hash);
        // A build number may be the start of some hash by chance. A branch moves, so it is no name.
        if revision.hash.is_none() && !revision.name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            revision.hash = repository.hash_of(&revision.name);
            revision.name = revision.hash.clone().unwrap_or(std::mem::take(&mut revision.name));
        }
        Ok(())
    }

    pub fn is_pull_request(&self) -> bool {
        self.job_branch().flatten().is_some_and(|branch| is_pull_request(&branch))
    }

    fn job_branch(&self) -> Option<Option<String>> {
        Some(self.main.stored(self.job.as_ref()?.branch.as_deref()?))
    }

    /// Whether the CI job was started for this commit.
    pub fn is_jobs(&self, revision: &Revision) -> bool {
        let name = revision.hash.as_ref().unwrap_or(&revision.name);
        let mut commits =
            self.job.iter().flat_map(|job| [Some(&job.commit), job.request_head.as_ref()]).flatten();
        commits.any(|commit| commit == name || looks_like_hash(name) && commit.starts_with(name))
    }

    /// The branch of a run that names none. Only the main branch's own commits get its name, `None`.
    pub fn branch_of(&self, revision: &Revision, notes: &mut Vec<String>) -> Option<String> {
        let of_job = self.job_branch();
        let (Some(repository), Some(hash)) = (&self.repository, &revision.hash) else {
            return of_job.flatten();
        };
        let checked_out = self.current_branch.as_ref().filter(|_| self.head.as_ref() == Some(hash));
        match (of_job, checked_out) {
            (Some(branch), _) if self.is_jobs(revision) => branch,
            (_, Some(branch)) if !self.is_pull_request() => self.main.stored(branch),
            // A pull request's job may measure its base too.
            _ if self.main_tips.iter().any(|tip| repository.is_on_line(tip, hash)) => None,
            (Some(Some(branch)), _) => Some(branch),
            // Without the main branch's history, nothing speaks against it.
            _ if self.main_tips.is_empty() || repository.is_shallow() => {
                notes.push(
                    "the clone lacks the main branch's history, so the commit is taken to be on it; --branch names \
                     another"
                        .into(),
                );
                None
            }
            _ => {
                let mut holders = repository.branches_with(hash);
                holders.retain(|branch| self.main.stored(branch).is_some());
                let current = self.current_branch.clone().filter(|branch| holders.contains(branch));
                let branch = current.or(holders.into_iter().next()).unwrap_or_else(|| DETACHED.into());
                let consequence = if has_no_incidents(&branch) { ", which opens no incidents" } else { "" };
                notes.push(format!(
                    "the commit is not in the main branch's first-parent history, so it is stored on the branch \
                     `{branch}`{consequence}; --branch names another"
                ));
                Some(branch)
            }
        }
    }
}
