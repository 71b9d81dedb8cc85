//! Copies first-parent ancestry from git into the store, so that ordering needs no clone.

use std::collections::HashSet;

use stepwatch_git::{GitCommit, LinkedCommit, Repository};
use stepwatch_model::{Commits, Timestamp};
use stepwatch_store::Store;

use super::CommitBook;
use crate::stored::Result;
use crate::stored::view::View;

/// How far a walk goes past the oldest commit that matters. Back-filled runs and the merge bases of
/// pull requests often lie there.
const MARGIN: usize = 100;

/// A clone, or what a client has sent of one.
pub(crate) trait FirstParents {
    /// The commit and its first parents, newest first, for as long as `is_wanted`.
    fn walk(&self, tip: &str, is_wanted: &mut dyn FnMut(&GitCommit) -> bool) -> Result<Vec<LinkedCommit>>;
}

impl FirstParents for Repository {
    fn walk(&self, tip: &str, is_wanted: &mut dyn FnMut(&GitCommit) -> bool) -> Result<Vec<LinkedCommit>> {
        Ok(self.first_parents(tip, is_wanted)?)
    }
}

/// Goes back until it meets a commit whose parent is known, or is well past the `wanted` ones and the `oldest` time.
pub(crate) fn walk_back(
    source: &dyn FirstParents,
    tip: &str,
    (wanted, oldest): (&HashSet<&str>, Option<Timestamp>),
    is_linked: &dyn Fn(&str) -> bool,
) -> Result<Vec<LinkedCommit>> {
    if is_linked(tip) {
        return Ok(Vec::new());
    }
    let mut beyond = 0;
    source.walk(tip, &mut |commit| {
        let matters = wanted.contains(commit.hash.as_str()) || oldest.is_some() && commit.time >= oldest;
        beyond = if matters { 0 } else { beyond + 1 };
        beyond <= MARGIN && !is_linked(&commit.hash)
    })
}

/// A history without times has them only in git. Without that of its oldest commit, the walk from a tip far ahead
/// of it would end too soon, and leave a gap that a server has no clone to close.
pub(crate) fn time_of(source: &dyn FirstParents, hash: Option<&String>) -> Result<Option<Timestamp>> {
    let mut time = None;
    if let Some(hash) = hash {
        source.walk(hash, &mut |commit| {
            time = commit.time;
            false
        })?;
    }
    Ok(time)
}

pub(crate) fn learn_ancestry(
    book: &mut CommitBook,
    source: &dyn FirstParents,
    tips: &[String],
) -> Result<()> {
    let untimed = tips.last().filter(|tip| book.with_hash(tip).is_some_and(|it| it.time.is_none()));
    let oldest = book.all().filter_map(|commit| commit.time).chain(time_of(source, untimed)?).min();
    let wanted: HashSet<&str> = tips.iter().map(String::as_str).collect();
    for tip in tips {
        let is_linked = |hash: &str| book.with_hash(hash).is_some_and(|it| it.parent.is_some());
        let walked = walk_back(source, tip, (&wanted, oldest), &is_linked)?;
        for LinkedCommit { commit: GitCommit { hash, time, subject }, parent } in walked.into_iter().rev() {
            let parent = parent.map(|parent| book.enter(&parent, Some(&parent))).transpose()?;
            let id = book.enter(&hash, Some(&hash))?;
            book.edit(id, |commit| {
                (commit.parent, commit.time) = (parent, commit.time.or(time));
                commit.subject = Some(subject).filter(|subject| !subject.is_empty());
            })?;
        }
    }
    Ok(())
}

/// Asks a clone for what the uploads' clones lacked. Returns whether the store learnt anything.
pub(crate) fn close_gaps(store: &mut Store, view: &View, repository: &Repository) -> Result<bool> {
    let mut asked = Commits::default();
    let measured = view.commits_by_branch().remove(&None).unwrap_or_default();
    let unknown =
        measured.into_iter().map(|rank| view.lineage.commit(rank)).filter(|commit| commit.hash.is_none());
    unknown.chain(view.lineage.gaps()).for_each(|commit| _ = asked.push(&commit.name, None));
    let found = if asked.is_empty() { Default::default() } else { repository.identify(&asked)? };
    if found.is_empty() {
        return Ok(false);
    }
    let store = store.write()?;
    let mut book = CommitBook::open(&store)?;
    let mut tips = Vec::new();
    for (commit, GitCommit { hash, .. }) in found.into_iter().rev() {
        book.enter(asked.id(commit), Some(&hash))?;
        tips.push(hash);
    }
    learn_ancestry(&mut book, repository, &tips)?;
    let is_edited = book.is_edited;
    if is_edited {
        store.next_revision()?;
        store.commit()?;
    }
    Ok(is_edited)
}
