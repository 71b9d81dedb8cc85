//! Runs git in one repository.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed")]
    NotInstalled,
    #[error("it is not a git repository")]
    NotARepository,
    #[error("the checkout has no remote of that name; `git remote` lists them")]
    NoSuchRemote,
    #[error("git allows no branch to be called `{0}`")]
    NotABranchName(String),
    #[error("git could not be run: {0}")]
    Process(io::Error),
    #[error("git says: {0}")]
    Failed(String),
}

impl From<io::Error> for GitError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::NotInstalled } else { Self::Process(error) }
    }
}

#[derive(Debug)]
pub struct Repository {
    folder: PathBuf,
    shallow: bool,
}

/// From a reference's full name, such as `refs/tags/v1.0`, to the hash that it leads to.
pub(crate) type References = HashMap<String, String>;

impl Repository {
    /// The repository that the folder is in.
    pub fn open(folder: &Path) -> Result<Self, GitError> {
        let mut repository = Self { folder: folder.to_owned(), shallow: false };
        repository.shallow = repository.run(&["rev-parse", "--is-shallow-repository"], "")?.trim() == "true";
        Ok(repository)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the clone lacks its older commits.
    pub fn is_shallow(&self) -> bool {
        self.shallow
    }

    /// The web address of the remote `origin`.
    pub fn origin_url(&self) -> Option<String> {
        crate::web_url(&self.run(&["remote", "get-url", "origin"], "").ok()?)
    }

    pub(crate) fn references(&self) -> Result<References, GitError> {
        // An annotated tag is an object of its own; the starred name is what it points to.
        let format = "--format=%(refname) %(objectname) %(*objectname)";
        let listing =
            self.run(&["for-each-ref", format, "refs/heads", "refs/remotes/origin", "refs/tags"], "")?;
        let reference = |line: &str| {
            let mut words = line.split_ascii_whitespace();
            Some((words.next()?.to_owned(), words.last()?.to_owned()))
        };
        Ok(listing.lines().filter_map(reference).collect())
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.folder).args(arguments);
        for name in crate::REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.env("LC_ALL", "C").env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str], input: &str) -> Result<String, GitError> {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        // Git answers as it reads, so writing from this thread would block on a full pipe. A failed
        // write means that git has stopped, which its status tells.
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        finished(output)
    }
}

/// What git printed, or its complaint.
pub(crate) fn finished(output: Output) -> Result<String, GitError> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    if complaint.contains("not a git repository") {
        return Err(GitError::NotARepository);
    }
    let words: Vec<_> = complaint.trim_start_matches("fatal:").split_whitespace().collect();
    Err(GitError::Failed(words.join(" ")))
}
