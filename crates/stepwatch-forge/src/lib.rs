//! GitHub, Gitea and GitLab behind one trait, [`Forge`]. Internal to stepwatch: this API may change
//! in any release.
//!
//! ```no_run
//! use stepwatch_forge::{ForgeSettings, Mode, NewIssue, Token, connect};
//!
//! let destination = ForgeSettings::default().resolve(Some("https://github.com/acme/widget"))?;
//! let forge = connect(&destination, Token::from_environment()?, Mode::DryRun)?;
//! if forge.our_issues(None)?.is_empty() {
//!     forge.create_issue(&NewIssue { title: "Slower".into(), ..NewIssue::default() })?;
//! }
//! forge.take_notices().iter().for_each(|notice| eprintln!("{notice}"));
//! forge.take_planned().iter().for_each(|request| println!("{request}"));
//! # Ok::<(), stepwatch_forge::ForgeError>(())
//! ```
//!
//! - **Creating is never repeated blindly.** When the reply to a new issue, comment or upload is lost
//!   or is a 5xx, the call gives [`ForgeError::MayHaveHappened`]: list before trying again. Every other
//!   call is retried within the bounds of [`Waiting`].
//! - **Anyone can paste a marker.** Believe one only where [`Author::trusted`] is set. Trusted are the
//!   token's account, the forge's own CI account, the `authors` of the settings and whatever
//!   [`Forge::trust`] adds.
//! - **A dry run** reads as usual and records each write for [`Forge::take_planned`], with a made-up
//!   reply. Without a token, or if the forge cannot be reached, it takes the forge for empty and says
//!   so in [`Forge::take_notices`].
//! - **The token goes to the API's own host alone**, and appears in no error or `Debug` output.
//! - Text is sent as given. Escape it, and fit it to [`Forge::limits`], first.

mod accounts;
mod common;
mod error;
mod forge;
mod gitea;
mod github;
mod gitlab;
mod settings;
mod sticky;
mod token;
mod transport;
mod turn;
mod types;
mod wire;

pub use error::ForgeError;
pub use forge::Forge;
pub use jiff::Timestamp;
pub use settings::{Destination, ForgeKind, ForgeSettings, Limits};
pub use sticky::{Kept, keep_comment};
pub use token::Token;
pub use transport::{Mode, PlannedRequest, Transport, Waiting, agent, is_loopback, may_pass, was_never_sent};
pub use turn::Turn;
pub use types::{
    Attachment, Author, CloseReason, Comment, Commit, CreatedIssue, Dropped, Issue, IssueEdit, IssueLookup,
    NewIssue, PullRequest, PullRequestState, Reservation, Status, StatusState, Thread,
};

/// Sends nothing yet. Only a dry run can do without a token.
pub fn connect(
    destination: &Destination,
    token: Option<Token>,
    mode: Mode,
) -> Result<Box<dyn Forge>, ForgeError> {
    let transport = transport::Transport::new(destination.clone(), token, mode)?;
    Ok(match destination.kind {
        ForgeKind::GitHub => Box::new(github::GitHub::new(transport)),
        ForgeKind::Gitea => Box::new(gitea::Gitea::new(transport)),
        ForgeKind::GitLab => Box::new(gitlab::GitLab::new(transport)),
    })
}
