//! A line of JSON for each run, failed ones included. A line without its end was cut off, and does not count.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::line::Line;
use super::{RecordError, refused, unwritable};
use crate::engine::Run;

pub(super) const NAME: &str = "journal";

#[derive(Serialize, Deserialize)]
struct Header {
    fingerprint: String,
}

pub(super) struct Journal {
    /// There is none if even the header was cut off.
    fingerprint: Option<String>,
    pub runs: Vec<Run>,
    /// Of the whole lines.
    length: u64,
}

pub(super) fn create(path: &Path, fingerprint: &str) -> io::Result<File> {
    let mut file = File::create(path)?;
    write_line(&mut file, &Header { fingerprint: fingerprint.into() }).map(|()| file)
}

pub(super) fn append(file: &mut File, run: &Run) -> io::Result<()> {
    write_line(file, &Line::from(run.clone()))
}

fn write_line(file: &mut File, line: &impl Serialize) -> io::Result<()> {
    let mut bytes = serde_json::to_vec(line)?;
    bytes.push(b'\n');
    file.write_all(&bytes)
}

pub(super) fn read(path: &Path) -> Result<Journal, RecordError> {
    let bytes = fs::read(path).map_err(|error| refused(path, format!("cannot be read: {error}")))?;
    let mut journal = Journal { fingerprint: None, runs: Vec::new(), length: 0 };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    for (number, line) in lines.enumerate() {
        let damaged =
            || refused(path, format!("line {} is damaged; start again with `--overwrite`", number + 1));
        if number == 0 {
            journal.fingerprint =
                Some(serde_json::from_slice::<Header>(line).map_err(|_| damaged())?.fingerprint);
        } else {
            let run = serde_json::from_slice::<Line>(line).ok().and_then(|line| line.into_run(number));
            journal.runs.push(run.ok_or_else(damaged)?);
        }
        journal.length += line.len() as u64;
    }
    Ok(journal)
}

pub(super) fn resume(path: &Path, fingerprint: &str, cells: usize) -> Result<(File, Vec<Run>), RecordError> {
    let journal = read(path)?;
    if journal.runs.is_empty() {
        return Ok((create(path, fingerprint).map_err(unwritable(path))?, Vec::new()));
    }
    if journal.fingerprint.as_deref() != Some(fingerprint)
        || journal.runs.iter().any(|run| run.slot.cell >= cells)
    {
        return Err(refused(
            path.parent().unwrap_or(path),
            "these runs cannot be resumed, since the benchfile, `--pin`, `--timeout` or the machine has changed; \
             restore that, or start again with `--overwrite` or another `--out`",
        ));
    }
    let file = File::options().append(true).open(path).map_err(unwritable(path))?;
    // Windows lets no file that is open for appending be cut.
    File::options()
        .write(true)
        .open(path)
        .and_then(|it| it.set_len(journal.length))
        .map_err(unwritable(path))?;
    Ok((file, journal.runs))
}
