//! Follows first parents back from one commit.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use stepwatch_model::Timestamp;

use crate::{GitCommit, GitError, Repository};

#[derive(Debug, Clone)]
pub struct LinkedCommit {
    pub commit: GitCommit,
    /// The first parent's hash. A root has none.
    pub parent: Option<String>,
}

impl Repository {
    /// The commit with this hash and its first parents, newest first, for as long as `is_wanted`.
    pub fn first_parents(
        &self,
        hash: &str,
        mut is_wanted: impl FnMut(&GitCommit) -> bool,
    ) -> Result<Vec<LinkedCommit>, GitError> {
        let arguments =
            ["rev-list", "--first-parent", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%ct%x00%s"];
        let mut child = self.command(&arguments).args([hash, "--"]).stderr(Stdio::null()).spawn()?;
        let lines = child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).split(b'\n'));
        let commits = lines.map_while(Result::ok).filter_map(|line| parse(&String::from_utf8_lossy(&line)));
        let mut walked: Vec<_> = commits.take_while(|it| is_wanted(&it.commit)).collect();
        // The pipe is closed by now, which spares git the rest of a long history.
        child.wait()?;
        if let Some(oldest) = walked.last_mut().filter(|oldest| oldest.parent.is_none() && self.is_shallow())
        {
            oldest.parent = self.hidden_parent(&oldest.commit.hash)?;
        }
        Ok(walked)
    }

    /// A shallow clone shows its oldest commits as roots, but their own text still names their parents.
    fn hidden_parent(&self, hash: &str) -> Result<Option<String>, GitError> {
        let text = self.run(&["cat-file", "commit", hash], "")?;
        let mut headers = text.lines().take_while(|line| !line.is_empty());
        Ok(headers.find_map(|line| line.strip_prefix("parent ")).map(str::to_owned))
    }
}

fn parse(line: &str) -> Option<LinkedCommit> {
    let mut fields = line.strip_prefix('\0')?.splitn(4, '\0');
    let (hash, parents, seconds, subject) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    Some(LinkedCommit {
        commit: GitCommit { hash: hash.into(), time, subject: subject.into() },
        parent: parents.split_ascii_whitespace().next().map(str::to_owned),
    })
}
