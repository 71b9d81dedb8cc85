//! What can be wrong with an input.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    path: PathBuf,
    line: Option<u64>,
    problem: String,
}

impl Error {
    /// `problem` says what is wrong, and what to do.
    pub(crate) fn new(path: &Path, problem: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, problem: problem.into() }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Without the path, for a file that the user knows by another name.
    pub fn problem(&self) -> String {
        self.line.map_or_else(|| self.problem.clone(), |line| format!("line {line}: {}", self.problem))
    }

    pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Self {
        let problem = match error.kind() {
            io::ErrorKind::NotFound => "no such file or folder; check the path".into(),
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                format!("is damaged or cut short ({error}); write it again")
            }
            _ => format!("cannot be read: {error}"),
        };
        Self::new(path, problem)
    }
}
