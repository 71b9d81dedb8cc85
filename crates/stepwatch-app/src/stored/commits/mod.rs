//! The stored commits: one row for every spelling (`book`), their ancestry, and their order (`lineage`).

mod ancestry;
mod book;
mod lineage;
mod naming;

pub(super) use ancestry::{close_gaps, learn_ancestry};
pub(super) use book::CommitBook;
pub(super) use lineage::Lineage;
pub(super) use naming::{Named, resolve};
