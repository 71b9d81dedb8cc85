//! Ancestry and commit details, from the `git` program. Internal to stepwatch: this API may change
//! in any release.
//!
//! Open a [`Repository`] and let it [`order`](Repository::order) a history. A commit's id is any
//! text, so git's arguments are only ever hashes; tags and branches are looked up here, in git's own
//! list of them, or passed on standard input.

mod checkout;
mod data_branch;
mod descent;
mod line;
mod order;
mod placement;
mod repository;
mod resolve;
mod url;
mod walk;
mod worktree;

pub use data_branch::{DataBranch, FileReader, NewCommit};
pub use descent::Descendant;
pub use line::FirstParentLine;
pub use order::Ancestry;
pub use repository::{GitError, Repository};
pub use resolve::{GitCommit, looks_like_hash};
pub use url::web_url;
pub use walk::LinkedCommit;
pub use worktree::REPOSITORY_VARIABLES;
