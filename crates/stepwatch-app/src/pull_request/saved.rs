//! A result in a file: written by one job, and read by another that does not trust it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use stepwatch_codediff::Budget;
use stepwatch_report::code::Builds;

use super::{Findings, Gate, Head};
use crate::OutputError;
use crate::json::SavedComparison;
use crate::outputs::{create_parent, probe_file, protect, refused, unwritable};

/// About 40,000 comparisons.
const MOST_MEBIBYTES: u64 = 32;
const FLAG: &str = "--save";

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", file.display())]
pub struct SavedError {
    file: PathBuf,
    problem: String,
}

/// What any result may say of itself, and the key that tells each kind.
#[derive(Deserialize)]
struct Envelope {
    head: Option<Head>,
    gate: Option<Gate>,
    comparisons: Option<Vec<IgnoredAny>>,
    methods_with_different_code: Option<IgnoredAny>,
    #[serde(default)]
    budget: Budget,
}

#[derive(Debug)]
pub struct SavedResult {
    pub head: Option<Head>,
    pub gate: Option<Gate>,
    pub findings: Findings,
}

impl SavedResult {
    /// The file is parsed into types and rendered afresh. `head` must agree with the file's own, and `gate`
    /// replaces the file's.
    pub fn read(file: &Path, head: Option<&Head>, gate: Option<&Gate>) -> Result<Self, SavedError> {
        (read_bounded(file).and_then(|bytes| Self::from_bytes(&bytes, head, gate)))
            .map_err(|problem| SavedError { file: file.to_owned(), problem })
    }

    fn from_bytes(bytes: &[u8], head: Option<&Head>, gate: Option<&Gate>) -> Result<Self, String> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let envelope: Envelope = parse(&text)?;
        if let Some((own, expected)) = envelope.head.as_ref().zip(head)
            && !own.is(expected.as_str())
        {
            return Err(format!(
                "the result is of commit {own}, but {expected} was expected, so nothing is posted"
            ));
        }
        let gate = gate.cloned().or(envelope.gate);
        let findings = if let Some(comparisons) = envelope.comparisons {
            let builds: Builds = parse(&text)?;
            let has_table =
                !comparisons.is_empty() || !builds.has_report() && builds.base_failures.is_empty();
            let table = if has_table { Some(parse::<SavedComparison>(&text)?.into_table()?) } else { None };
            Findings::of_comparison(table.as_ref(), &builds, gate.as_ref())
        } else if envelope.methods_with_different_code.is_some() {
            Findings::of_code(&parse(&text)?, envelope.budget, gate.as_ref())
        } else {
            return Err("this is not a result that can be posted; save one with `compare --save FILE`".into());
        };
        Ok(Self { head: head.cloned().or(envelope.head), gate, findings })
    }
}

fn read_bounded(file: &Path) -> Result<Vec<u8>, String> {
    let cannot_read = |error: io::Error| format!("cannot read the result: {error}");
    let source: Box<dyn Read> = if file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).map_err(cannot_read)?)
    };
    let mut bytes = Vec::new();
    source.take((MOST_MEBIBYTES << 20) + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
    if bytes.len() as u64 > MOST_MEBIBYTES << 20 {
        return Err(format!(
            "a result may have at most {MOST_MEBIBYTES} MiB; compare fewer benchmarks in one gate"
        ));
    }
    Ok(bytes)
}

/// The message quotes nothing from the file, since a CI runner obeys commands in a job's log.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let problem =
            message.split('"').next().and_then(|it| it.split(" at line ").next()).unwrap_or_default();
        format!(
            "line {}, column {}: {}; expected the JSON of `compare`, `versus` or `codediff`",
            error.line(),
            error.column(),
            problem.trim()
        )
    })
}

/// Holding one means that the place was found fit.
#[derive(Debug)]
pub struct ResultFile(PathBuf);

impl ResultFile {
    /// Creates missing folders, and fails now where writing would fail or replace one of `inputs`.
    pub fn prepare(file: &Path, inputs: &[&Path]) -> Result<Self, OutputError> {
        if file.is_dir() || file == Path::new("-") {
            return Err(refused(FLAG, file, "a file name is needed"));
        }
        create_parent(file).map_err(unwritable(FLAG, file))?;
        protect(inputs, FLAG, file)?;
        probe_file(file).map_err(unwritable(FLAG, file))?;
        Ok(Self(file.to_owned()))
    }

    /// Where a result goes that could not be posted and was given no file.
    pub fn default_path(gate: Option<&Gate>) -> PathBuf {
        format!("stepwatch-result{}.json", gate.map(|gate| format!("-{}", gate.as_str())).unwrap_or_default())
            .into()
    }

    pub fn write(&self, result: &impl Serialize) -> Result<(), OutputError> {
        let json = serde_json::to_string(result).map_err(io::Error::from);
        json.and_then(|json| fs::write(&self.0, json + "\n")).map_err(unwritable(FLAG, &self.0))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}
