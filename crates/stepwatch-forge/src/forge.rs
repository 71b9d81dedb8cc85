//! The one trait.

use jiff::Timestamp;

use crate::error::Result;
use crate::{
    Attachment, CloseReason, Comment, Commit, CreatedIssue, Destination, Issue, IssueEdit, IssueLookup,
    Limits, NewIssue, PlannedRequest, PullRequest, Reservation, Status, Thread, Transport,
};

/// One repository on a forge. Calls block, and go out one at a time.
pub trait Forge: Send {
    fn transport(&self) -> &Transport;

    fn destination(&self) -> &Destination {
        &self.transport().destination
    }

    fn limits(&self) -> Limits {
        self.destination().kind.limits()
    }

    /// The writes that a dry run has held back since the last call, in order.
    fn take_planned(&self) -> Vec<PlannedRequest> {
        self.transport().planned.take()
    }

    /// What the user should be told since the last call, one line each.
    fn take_notices(&self) -> Vec<String> {
        self.transport().notices.take()
    }

    /// From now on `tell` hears of each wait as it begins, in place of a notice.
    fn announce_waits(&self, tell: fn(&str)) {
        self.transport().announcer.set(Some(tell));
    }

    /// Takes an account for ours, such as the author of an issue that the store links to.
    fn trust(&self, login: &str) {
        self.transport().accounts.trust(login);
    }

    /// The open and closed issues of all trusted accounts, ascending by number. No search index and no
    /// label is involved, so an issue is listed as soon as it exists.
    fn our_issues(&self, updated_since: Option<Timestamp>) -> Result<Vec<Issue>>;

    /// Any issue, whoever wrote it.
    fn issue(&self, number: u64) -> Result<IssueLookup>;

    /// Creates missing labels first. A label, assignee or milestone that cannot be set is dropped.
    fn create_issue(&self, issue: &NewIssue) -> Result<CreatedIssue>;

    fn edit_issue(&self, number: u64, edit: IssueEdit<'_>) -> Result<()>;

    fn close_issue(&self, number: u64, reason: CloseReason) -> Result<()>;

    fn reopen_issue(&self, number: u64) -> Result<()>;

    /// Keeps the other labels and creates missing ones. Gives those that were dropped.
    fn add_labels(&self, number: u64, labels: &[String]) -> Result<Vec<String>>;

    /// It is no error if the issue lacks the label.
    fn remove_label(&self, number: u64, label: &str) -> Result<()>;

    /// Creates a label. Of any number of jobs that do so at once, one is told that it is theirs.
    fn reserve_label(&self, name: &str) -> Result<Reservation>;

    /// From the repository. It is no error if the label is gone, or the token may not.
    fn delete_label(&self, name: &str) -> Result<()>;

    /// Keeps the other assignees. Gives those that were dropped.
    fn add_assignees(&self, number: u64, logins: &[String]) -> Result<Vec<String>>;

    /// Oldest first, without the forge's own notes of events.
    fn comments(&self, thread: Thread) -> Result<Vec<Comment>>;

    fn comment(&self, thread: Thread, body: &str) -> Result<Comment>;

    fn edit_comment(&self, thread: Thread, id: u64, body: &str) -> Result<()>;

    /// It is no error if the comment is gone.
    fn delete_comment(&self, thread: Thread, id: u64) -> Result<()>;

    /// `None` on GitHub, which takes no uploads, and where the forge refuses this one. Gitea needs the
    /// issue to exist; GitLab ignores its number.
    fn upload_graph(&self, issue: u64, file_name: &str, svg: &str) -> Result<Option<Attachment>>;

    /// Removes one of [`Issue::attachments`].
    fn delete_attachment(&self, _issue: u64, _id: u64) -> Result<()> {
        Ok(())
    }

    /// A commit of any `repository` on this forge, or `None` if the token sees no such commit.
    fn commit(&self, repository: &str, hash: &str) -> Result<Option<Commit>>;

    /// The pull requests that hold the commit, merged or not.
    fn pull_requests_of(&self, repository: &str, hash: &str) -> Result<Vec<PullRequest>>;

    /// The text of a file on the default branch, or `None` if the token sees no such file.
    fn file(&self, repository: &str, path: &str) -> Result<Option<String>>;

    fn pull_request(&self, number: u64) -> Result<PullRequest>;

    fn set_status(&self, hash: &str, status: &Status) -> Result<()>;
}
