//! Which accounts count as ours.

use std::cell::{Cell, RefCell};

use crate::error::{ForgeError, Result};
use crate::types::same_name;
use crate::{Author, Destination, ForgeKind};

pub(crate) const GITHUB_ACTIONS: &str = "github-actions[bot]";

pub(crate) struct Accounts {
    logins: RefCell<Vec<String>>,
    are_named_in_settings: bool,
    is_token_identified: Cell<bool>,
}

impl Accounts {
    pub fn new(destination: &Destination) -> Self {
        // The login that the forge reserves for its CI jobs' tokens.
        let ci_account = match destination.kind {
            ForgeKind::GitHub => Some(GITHUB_ACTIONS),
            ForgeKind::Gitea => Some("gitea-actions"),
            ForgeKind::GitLab => None,
        };
        let accounts = Self {
            logins: RefCell::default(),
            are_named_in_settings: !destination.authors.is_empty(),
            is_token_identified: Cell::new(false),
        };
        destination
            .authors
            .iter()
            .map(String::as_str)
            .chain(ci_account)
            .for_each(|login| accounts.trust(login));
        accounts
    }

    /// Adds the token's own account, asking the forge once. Going on without it would hide our own
    /// issues and file them again, so a refusal is an error unless the settings name the account.
    pub fn identify(&self, ask: impl FnOnce() -> Result<String>) -> Result<()> {
        if !self.is_token_identified.get() {
            match ask() {
                Ok(login) => self.trust(&login),
                Err(ForgeError::NotRead) => {}
                Err(ForgeError::Permission { .. }) if self.are_named_in_settings => {}
                Err(error) => return Err(error),
            }
            self.is_token_identified.set(true);
        }
        Ok(())
    }

    pub fn trust(&self, login: &str) {
        if !login.is_empty() && !self.is_trusted(login) {
            self.logins.borrow_mut().push(login.to_owned());
        }
    }

    pub fn logins(&self) -> Vec<String> {
        self.logins.borrow().clone()
    }

    pub fn author(&self, login: String) -> Author {
        Author { trusted: self.is_trusted(&login), login }
    }

    /// The author of what this token has just written.
    pub fn own(&self, author: Author) -> Author {
        self.trust(&author.login);
        Author { trusted: true, ..author }
    }

    fn is_trusted(&self, login: &str) -> bool {
        self.logins.borrow().iter().any(|known| same_name(known, login))
    }
}
