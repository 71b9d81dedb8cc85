//! Copies first-parent ancestry from git into the store, so that ordering needs no clone.

use std::collections::HashSet;

use stepwatch_git::{GitCommit, LinkedCommit, Repository};
use stepwatch_model::Commits;
use stepwatch_store::Store;

use super::CommitBook;
use crate::stored::Result;
use crate::stored::view::View;

/// How far a walk goes past the oldest commit that matters. Back-filled runs and the merge bases of
/// pull requests often lie there.
const MARGIN: usize = 100;

/// Walks back from each of `tips` until it meets a commit whose parent is already stored.
pub(crate) fn learn_ancestry(book: &mut CommitBook, repository: &Repository, tips: &[String]) -> Result<()> {
    let oldest = book.all().filter_map(|commit| commit.time).min();
    let wanted: HashSet<&str> = tips.iter().map(String::as_str).collect();
    let is_linked =
        |book: &CommitBook, hash: &str| book.with_hash(hash).is_some_and(|it| it.parent.is_some());
    for tip in tips {
        if is_linked(book, tip) {
            continue;
        }
        let mut beyond = 0;
        let walked = repository.first_parents(tip, |commit| {
            let matters = wanted.contains(commit.hash.as_str()) || oldest.is_some() && commit.time >= oldest;
            beyond = if matters { 0 } else { beyond + 1 };
            beyond <= MARGIN && !is_linked(book, &commit.hash)
        })?;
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
