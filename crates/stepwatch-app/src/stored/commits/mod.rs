//! The stored commits: one row for every spelling (`book`), their ancestry, and their order (`lineage`).

mod ancestry;
mod book;
mod lineage;
mod naming;

pub(super) use ancestry::{FirstParents, close_gaps, learn_ancestry, time_of, walk_back};
pub(super) use book::CommitBook;
pub(super) use lineage::Lineage;
pub(super) use naming::{Named, resolve};
