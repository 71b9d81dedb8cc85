//! A line of JSON for each run, failed ones included. A line without its end was cut off, and does not count.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stepwatch_model::{Better, Labels, Outcome, Unit, Unmeasured};

use super::{RecordError, refused, unwritable};
use crate::engine::{Failure, Reading, Role, Run, Slot};

pub(super) const NAME: &str = "journal";

#[derive(Serialize, Deserialize)]
struct Header {
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Line {
    cell: usize,
    round: usize,
    nanoseconds: u64,
    readings: Vec<ReadingLine>,
    /// The reason, whether it was the time limit, and the last words.
    failure: Option<(String, bool, String)>,
    /// The benchmark, its config, whether it failed, and why.
    unmeasured: Vec<(String, Labels, bool, Option<String>)>,
    facts: Labels,
}

/// Benchmark, metric, config, unit, whether higher is better, whether it is exact, role and values.
#[derive(Serialize, Deserialize)]
struct ReadingLine(
    String,
    String,
    Labels,
    #[serde(with = "UnitName")] Unit,
    bool,
    bool,
    #[serde(with = "RoleName")] Role,
    Vec<f64>,
);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Unit")]
enum UnitName {
    Unspecified,
    Nanoseconds,
    Bytes,
    BytesPerSecond,
    PerSecond(String),
    Other(String),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Role")]
enum RoleName {
    Decides,
    Informs,
    Counts,
    Sampled,
    Bound,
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
            let line = serde_json::from_slice::<Line>(line).ok();
            let line =
                line.filter(|line| line.readings.iter().all(|it| !it.7.is_empty())).ok_or_else(damaged)?;
            journal.runs.push(line.into_run(number));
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

impl From<Run> for Line {
    fn from(run: Run) -> Self {
        let reading = |it: Reading| {
            ReadingLine(
                it.benchmark,
                it.metric,
                it.config,
                it.unit,
                it.better == Better::Higher,
                it.exact,
                it.role,
                it.values,
            )
        };
        let unmeasured = |it: Unmeasured| (it.benchmark, it.config, it.outcome == Outcome::Failed, it.reason);
        Self {
            cell: run.slot.cell,
            round: run.slot.round,
            nanoseconds: run.took.as_nanos() as u64,
            failure: run.outcome.as_ref().err().cloned().map(|it| (it.reason, it.timed_out, it.last_words)),
            readings: run.outcome.into_iter().flatten().map(reading).collect(),
            unmeasured: run.unmeasured.into_iter().map(unmeasured).collect(),
            facts: run.facts,
        }
    }
}

impl Line {
    fn into_run(self, number: usize) -> Run {
        let reading = |ReadingLine(benchmark, metric, config, unit, is_higher, exact, role, values)| {
            let better = if is_higher { Better::Higher } else { Better::Lower };
            Reading { benchmark, metric, config, unit, better, exact, values, role }
        };
        let unmeasured = |(benchmark, config, has_failed, reason)| Unmeasured {
            benchmark,
            config,
            outcome: if has_failed { Outcome::Failed } else { Outcome::Skipped },
            reason,
        };
        Run {
            slot: Slot { cell: self.cell, round: self.round, number: Some(number) },
            took: Duration::from_nanos(self.nanoseconds),
            outcome: match self.failure {
                Some((reason, timed_out, last_words)) => Err(Failure { reason, timed_out, last_words }),
                None => Ok(self.readings.into_iter().map(reading).collect()),
            },
            unmeasured: self.unmeasured.into_iter().map(unmeasured).collect(),
            facts: self.facts,
        }
    }
}
