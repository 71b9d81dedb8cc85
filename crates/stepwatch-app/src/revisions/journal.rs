//! The answers that a search has had, so that it can go on after it was stopped.
//!
//! The same answers lead to the same questions, so resuming is asking them all again. The journal is a
//! cache: where another release asks otherwise, the rest of it is dropped.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Gauged;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub commit: String,
    /// The processes that it took, failed ones and warm-ups included.
    pub runs: usize,
    pub answer: Answer,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Answer {
    Measured {
        value: f64,
        gauged: Gauged,
        run_seconds: f64,
        build_seconds: Option<f64>,
    },
    /// Completes "the commit ...".
    Skipped(String),
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    /// Those not yet asked for, each with the length of its line.
    waiting: VecDeque<(Entry, u64)>,
    /// The bytes of those that were.
    used: u64,
}

impl Journal {
    pub fn open(path: PathBuf, is_fresh: bool) -> io::Result<Self> {
        let bytes = if is_fresh { Vec::new() } else { fs::read(&path).unwrap_or_default() };
        // A crash can leave half a line.
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.ends_with(b"\n"));
        let waiting =
            lines.map_while(|line| Some((serde_json::from_slice(line).ok()?, line.len() as u64))).collect();
        Ok(Self { file: File::options().create(true).append(true).open(&path)?, path, waiting, used: 0 })
    }

    pub fn runs_waiting(&self) -> usize {
        self.waiting.iter().map(|(entry, _)| entry.runs).sum()
    }

    /// The next entry, if it is of this commit.
    pub fn replay(&mut self, commit: &str) -> Option<Entry> {
        let Some((entry, length)) = self.waiting.pop_front().filter(|(entry, _)| entry.commit == commit)
        else {
            self.waiting.clear();
            return None;
        };
        self.used += length;
        Some(entry)
    }

    pub fn add(&mut self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(entry)? + "\n";
        self.file.set_len(self.used)?;
        self.file.write_all(line.as_bytes())?;
        self.used += line.len() as u64;
        Ok(())
    }

    pub fn discard(self) {
        let _ = fs::remove_file(self.path);
    }
}
