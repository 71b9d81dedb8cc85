//! Stores what an upload says beside its runs: its commits with their ancestry, and what later commands need.

use std::collections::BTreeMap;

use stepwatch_store::{CommitId, Project, Transaction};

use super::site::Revision;
use crate::stored::Result;
use crate::stored::commits::{CommitBook, FirstParents, learn_ancestry};

pub(super) struct Arrival<'a> {
    pub revisions: &'a [Revision],
    pub ancestry: Option<Ancestry<'a>>,
    pub run_id: Option<String>,
    /// Whether the upload is a history, and not one run.
    pub is_history: bool,
    pub column_sorts: BTreeMap<String, String>,
    pub repository_url: Option<String>,
}

pub(super) struct Ancestry<'a> {
    pub source: &'a dyn FirstParents,
    /// To walk back from, beside the upload's own commits.
    pub tips: Vec<String>,
    pub main_tip: Option<String>,
}

impl Arrival<'_> {
    /// All the hashes to walk back from, in order.
    pub fn tips(&self, ancestry: &Ancestry) -> Vec<String> {
        let own = self.revisions.iter().rev().filter_map(|it| it.hash.as_ref());
        ancestry.tips.iter().chain(own).cloned().collect()
    }

    /// Gives the ids of the revisions, and whether the history has changed.
    pub fn enter(&self, store: &Transaction) -> Result<(Vec<CommitId>, bool)> {
        let mut book = CommitBook::open(store)?;
        let first_new = book.next_position();
        let mut ids = Vec::with_capacity(self.revisions.len());
        for Revision { name, hash, time, subject } in self.revisions {
            let id = book.enter(name, hash.as_deref())?;
            book.describe(id, *time, subject.as_deref())?;
            ids.push(id);
        }
        book.interleave(&ids, first_new)?;

        let before = store.project()?;
        let repository_url = before.repository_url.clone().or_else(|| self.repository_url.clone());
        let mut project = Project { repository_url, ..before.clone() };
        if let Some(ancestry) = &self.ancestry {
            let tip = ancestry.main_tip.as_ref();
            let is_new_tip = tip.is_some_and(|tip| book.with_hash(tip).is_none_or(|it| it.parent.is_none()));
            learn_ancestry(&mut book, ancestry.source, &self.tips(ancestry))?;
            if let Some(tip) = tip {
                let tip = book.enter(tip, Some(tip))?;
                // A tip that was seen before and leads nowhere new is that of a stale clone.
                if project
                    .main_tip
                    .is_none_or(|old| old != tip && (is_new_tip || book.descends_from(tip, old)))
                {
                    (book.is_edited, project.main_tip) = (true, Some(tip));
                }
            }
        }
        if project != before {
            store.update_project(&project)?;
        }
        self.column_sorts.iter().try_for_each(|(name, sort)| store.set_column_sort(name, sort))?;
        Ok((ids, book.is_edited))
    }
}
