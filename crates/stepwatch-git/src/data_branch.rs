//! A remote's branch of files that are only ever added to.
//!
//! The checkout lends its credentials and its object database. Its files, index, `HEAD` and branches
//! are never read or written: the branch's tip is kept under `refs/stepwatch/`.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::SystemTime;

use crate::{GitError, Repository};

/// For a runner that has none configured.
const COMMITTER: &str = "stepwatch <stepwatch@stepwatch.invalid>";
/// `fast-import` builds on a reference, but writes none that is reset before it ends.
const UNWRITTEN_REFERENCE: &str = "refs/stepwatch/unwritten";

pub struct DataBranch<'a> {
    repository: &'a Repository,
    remote: &'a str,
    name: &'a str,
}

impl Repository {
    /// The remote must be one of the checkout's, so that no address with a password is ever an argument.
    pub fn data_branch<'a>(&'a self, remote: &'a str, name: &'a str) -> Result<DataBranch<'a>, GitError> {
        if remote.starts_with('-') || !self.run(&["remote"], "")?.lines().any(|known| known == remote) {
            return Err(GitError::NoSuchRemote);
        }
        let branch = DataBranch { repository: self, remote, name };
        match self.run(&["check-ref-format", &branch.reference()], "") {
            Err(GitError::Failed(_)) => Err(GitError::NotABranchName(name.into())),
            checked => checked.map(|_| branch),
        }
    }
}

impl DataBranch<'_> {
    fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    fn copy(&self) -> String {
        format!("refs/stepwatch/remotes/{}/{}", self.remote, self.name)
    }

    fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        self.repository.run(arguments, "").map_err(|error| match error {
            GitError::Failed(complaint) => GitError::Failed(without_passwords(&complaint)),
            error => error,
        })
    }

    /// Gives the tip, or nothing if the remote has no such branch.
    pub fn fetch(&self) -> Result<Option<String>, GitError> {
        match self.fetch_with(&[]) {
            Err(GitError::Failed(complaint)) if complaint.contains("couldn't find remote ref") => {
                return Ok(None);
            }
            fetched => fetched?,
        }
        let tip = self.run(&["rev-parse", "--verify", &self.copy()])?.trim().to_owned();
        if self.lacks_files(&tip)? {
            self.fetch_with(&["--refetch"])?;
        }
        Ok(Some(tip))
    }

    /// It gives no depth, which would make a full clone shallow.
    fn fetch_with(&self, more: &[&str]) -> Result<(), GitError> {
        let refspec = format!("+{}:{}", self.reference(), self.copy());
        let nothing_else =
            ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="];
        let fetch = ["fetch", "--quiet", "--no-auto-gc", "--no-filter"];
        self.run(&[&fetch[..], &nothing_else, more, &[self.remote, &refspec]].concat()).map(drop)
    }

    /// A partial clone may have the commit without its files.
    fn lacks_files(&self, tip: &str) -> Result<bool, GitError> {
        if self.run(&["config", "--get", &format!("remote.{}.promisor", self.remote)]).is_err() {
            return Ok(false);
        }
        let objects = self.run(&["rev-list", "--objects", "--no-walk", "--missing=print", tip, "--"])?;
        Ok(objects.lines().any(|line| line.starts_with('?')))
    }

    /// From each path to the hash that [`FileReader::read`] takes.
    pub fn files(&self, tip: &str) -> Result<BTreeMap<String, String>, GitError> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--full-tree", tip])?;
        let file = |entry: &str| {
            let (details, path) = entry.split_once('\t')?;
            Some((path.to_owned(), details.rsplit(' ').next()?.to_owned()))
        };
        Ok(listing.split('\0').filter_map(file).collect())
    }

    pub fn reader(&self) -> Result<FileReader, GitError> {
        Conversation::start(self.repository, &["cat-file", "--batch"]).map(FileReader)
    }

    /// Starts a commit on top of `parent`, or the first of an orphan branch.
    pub fn new_commit(&self, parent: Option<&str>) -> Result<NewCommit, GitError> {
        // A forge may take only commits of a known address.
        let own = self.run(&["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]);
        let committer = own.map(|it| it.trim().to_owned()).unwrap_or_else(|_| {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            format!("{COMMITTER} {} +0000", now.as_secs())
        });
        let git = Conversation::start(self.repository, &["fast-import", "--quiet", "--done"])?;
        Ok(NewCommit { git, committer, parent: parent.map(str::to_owned), paths: Vec::new() })
    }

    /// The remote refuses unless its tip is still the commit's parent.
    pub fn push(&self, commit: &str) -> Result<(), GitError> {
        let refspec = format!("{commit}:{}", self.reference());
        let nothing_else = ["--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
        let push = ["-c", "advice.pushUpdateRejected=false", "push", "--quiet"];
        self.run(&[&push[..], &nothing_else, &[self.remote, &refspec]].concat()).map(drop)
    }
}

/// Takes the user and password out of each address in the text.
fn without_passwords(text: &str) -> String {
    let word = |word: &str| {
        let Some((scheme, rest)) = word.split_once("://") else { return word.to_owned() };
        let authority = rest.split('/').next().unwrap_or(rest);
        format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// A git process that answers requests. It ends when this is dropped.
struct Conversation {
    child: Child,
    requests: BufWriter<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Conversation {
    fn start(repository: &Repository, arguments: &[&str]) -> Result<Self, GitError> {
        let mut child = repository.command(arguments).stdin(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok(Self { child, requests: BufWriter::new(requests), answers: BufReader::new(answers) })
    }

    fn say(&mut self, parts: &[&[u8]]) -> Result<(), GitError> {
        parts.iter().try_for_each(|part| self.requests.write_all(part)).map_err(|_| self.failure())
    }

    fn answer(&mut self) -> Result<String, GitError> {
        let mut line = String::new();
        match self.requests.flush().and_then(|()| self.answers.read_line(&mut line)) {
            Ok(1..) => Ok(line.trim_end().to_owned()),
            _ => Err(self.failure()),
        }
    }

    /// Why git stopped.
    fn failure(&mut self) -> GitError {
        let _ = self.child.kill();
        let mut complaint = String::new();
        let _ = self.child.stderr.take().map(|mut stderr| stderr.read_to_string(&mut complaint));
        GitError::Failed(complaint.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads any number of files through one process.
pub struct FileReader(Conversation);

impl FileReader {
    pub fn read(&mut self, hash: &str) -> Result<Vec<u8>, GitError> {
        self.0.say(&[hash.as_bytes(), b"\n"])?;
        let header = self.0.answer()?;
        let size = header.rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or(GitError::Failed(header))?;
        let mut contents = vec![0; size + "\n".len()];
        self.0.answers.read_exact(&mut contents).map_err(|_| self.0.failure())?;
        contents.truncate(size);
        Ok(contents)
    }
}

/// A commit that adds files, which go to git one at a time.
pub struct NewCommit {
    git: Conversation,
    committer: String,
    parent: Option<String>,
    /// The mark of each is its place here, from 1.
    paths: Vec<String>,
}

impl NewCommit {
    /// The path must hold no quote or line end.
    pub fn add(&mut self, path: &str, contents: &[u8]) -> Result<(), GitError> {
        self.paths.push(path.into());
        let head = format!("blob\nmark :{}\ndata {}\n", self.paths.len(), contents.len());
        self.git.say(&[head.as_bytes(), contents, b"\n"])
    }

    /// Gives the commit's hash.
    pub fn finish(mut self, message: &str) -> Result<String, GitError> {
        let (mark, committer, length) = (self.paths.len() + 1, &self.committer, message.len());
        let mut request = format!(
            "commit {UNWRITTEN_REFERENCE}\nmark :{mark}\ncommitter {committer}\ndata {length}\n{message}\n"
        );
        request.extend(self.parent.iter().map(|parent| format!("from {parent}\n")));
        request.extend((1..).zip(&self.paths).map(|(mark, path)| format!("M 100644 :{mark} {path}\n")));
        request += &format!("\nget-mark :{mark}\nreset {UNWRITTEN_REFERENCE}\n\ndone\n");
        self.git.say(&[request.as_bytes()])?;
        let hash = self.git.answer()?;
        if self.git.child.wait()?.success() { Ok(hash) } else { Err(self.git.failure()) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_complaint_shows_no_password() {
        assert_eq!(
            super::without_passwords("no access to 'https://bot:a@b@example.com/a@b.git' now"),
            "no access to 'https://example.com/a@b.git' now"
        );
    }
}
