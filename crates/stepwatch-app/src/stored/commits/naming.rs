//! The stored commit that a person means.

use stepwatch_git::Repository;
use stepwatch_model::CommitIndex;
use stepwatch_store::Transaction;

use super::CommitBook;
use crate::stored::view::View;
use crate::stored::{Error, Result};

/// Finds commits by a stored name, the start of a hash, or anything that git knows them by.
pub(crate) struct Named<'a> {
    book: CommitBook<'a>,
    view: &'a View,
    repository: Option<&'a Repository>,
}

impl<'a> Named<'a> {
    pub fn new(store: &'a Transaction, view: &'a View, repository: Option<&'a Repository>) -> Result<Self> {
        Ok(Self { book: CommitBook::open(store)?, view, repository })
    }

    /// Its rank.
    pub fn find(&self, name: &str) -> Result<Option<CommitIndex>> {
        let id = match self.book.find(name)? {
            Some(id) => Some(id),
            None => match self.repository.and_then(|repository| repository.hash_of(name)) {
                Some(hash) => self.book.find(&hash)?,
                None => None,
            },
        };
        Ok(id.and_then(|id| self.view.lineage.rank(id)))
    }
}

/// The rank of a commit that must be in the store.
pub(crate) fn resolve(named: &Named, name: &str) -> Result<CommitIndex> {
    named.find(name)?.ok_or_else(|| {
        Error::Absent(format!("the store has no commit `{name}`; `stepwatch runs` lists the measured ones"))
    })
}
