//! Gives each of an upload's points its commit.

use stepwatch_formats::Upload;
use stepwatch_model::{CommitIndex, Commits};

use super::IngestOptions;
use super::site::{Revision, Site};
use crate::stored::{Error, Result};

/// The commits of an upload.
pub(super) struct Placing {
    /// One for each commit of the upload's history, or for the one run.
    pub revisions: Vec<Revision>,
    /// The place among them of the results that name no commit, if there are any.
    pub own: Option<CommitIndex>,
}

impl Placing {
    /// Moves the rows that name no commit to the one that was measured here.
    pub fn new(
        upload: &mut Upload,
        options: &IngestOptions,
        site: &Site,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut unnamed = std::mem::take(&mut upload.numbered_points);
        if options.commit.is_some() || upload.dated_points.len() == 1 {
            unnamed.extend(&upload.dated_points);
        } else if !upload.dated_points.is_empty() {
            notes.push(
                "the table has several times and no commits, so each time is stored as a commit".into(),
            );
        }
        unnamed.sort_unstable();

        let old = &upload.history.commits;
        let (mut commits, mut revisions) = (Commits::default(), Vec::new());
        let named: Vec<_> = old.indexes().filter(|commit| unnamed.binary_search(commit).is_err()).collect();
        let mut new_indexes = vec![CommitIndex(named.len() as u32); old.len()];
        for commit in named {
            new_indexes[commit.get()] = commits.push(old.id(commit), None);
            let subject = old.details(commit).and_then(|details| details.subject.clone());
            revisions.push(Revision {
                name: old.id(commit).into(),
                hash: None,
                time: old.time(commit),
                subject,
            });
        }
        if let Some(repository) = site.repository.as_ref().filter(|_| !commits.is_empty()) {
            for (commit, in_git) in repository.identify(&commits)? {
                revisions[commit.get()].hash = Some(in_git.hash);
            }
        }

        let mut own = None;
        if !unnamed.is_empty() || !upload.results.measurements.is_empty() {
            let mut revision = site.revision(options.commit.as_deref(), notes)?;
            revision.time = options
                .time
                .or(revision.time)
                .or_else(|| unnamed.iter().filter_map(|&it| old.time(it)).min());
            own = Some(commits.push(&revision.name, None));
            revisions.push(revision);
        } else if let [only] = &mut revisions[..] {
            only.time = options.time.or(only.time);
        }
        let is_listed = |name: &String| {
            revisions.iter().any(|it| it.name.starts_with(name) || name.starts_with(&it.name))
        };
        if own.is_none()
            && (options.commit.as_ref().is_some_and(|it| !is_listed(it))
                || options.time.is_some() && revisions.len() > 1)
        {
            return Err(Error::Refused(
                "the input names its own commits, so --commit and --time cannot apply; leave them out, or add \
                 `--ignore-column commit` to store all of a table at one commit"
                    .into(),
            ));
        }
        upload.history.replace_commits(commits, &new_indexes);
        Ok(Self { revisions, own })
    }

    /// The commit of an upload that has only one.
    pub fn only(&self) -> Option<&Revision> {
        if let [only] = &self.revisions[..] { Some(only) } else { None }
    }

    pub fn is_in_git(&self) -> bool {
        self.revisions.iter().any(|revision| revision.hash.is_some())
    }

    pub fn note_on_missing_commits(&self, site: &Site) -> Option<String> {
        let repository = site.repository.as_ref().filter(|_| self.is_in_git())?;
        let lacking =
            Some(self.revisions.iter().filter(|it| it.hash.is_none()).count()).filter(|&it| it > 0)?;
        let (all, advice) = (self.revisions.len(), crate::input::advice_on_missing_commits(repository));
        Some(format!("git lacks {lacking} of the {all} commits (placed by time, else by row); {advice}"))
    }
}
