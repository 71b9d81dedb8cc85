//! Reads a benchfile: stepwatch's `short` form, or that of the `dotnet` GC's benchmarks.

mod dotnet;
mod overrides;
mod short;
mod values;
mod written;
mod yaml;

use std::fs;
use std::path::{Path, PathBuf};

pub use overrides::Overrides;
use serde::de::IgnoredAny;
use stepwatch_formats::{Place, ReadError};
pub use values::parse_duration;
use xxhash_rust::xxh3::xxh3_128;

use self::yaml::{Named, Problem};
use crate::bench::Job;
use crate::engine::{Cell, Plan};
use crate::process::Launch;
use crate::scores::Score;

/// A short file can cross its lists into more than fits in memory.
const MOST_CELLS: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Benchfile {
    pub plan: Plan,
    /// One for each of the plan's cells.
    pub jobs: Vec<Job>,
    /// In order, before anything is measured.
    pub builds: Vec<Build>,
    pub scores: Vec<Score>,
    /// What the file asks for and will not get.
    pub notes: Vec<String>,
    /// Files that it names and that do not exist. A dry run needs none of them.
    pub missing: Vec<ReadError>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Build {
    /// There is none for the step that all variants share.
    pub variant: Option<String>,
    pub launch: Launch,
}

/// Where a benchfile is.
struct Origin {
    name: String,
    /// Absolute.
    folder: PathBuf,
    stem: String,
}

impl Origin {
    fn error(&self, Problem { line, message }: Problem) -> ReadError {
        ReadError { place: Place { file: self.name.clone(), line }, message }
    }

    /// Without `.` parts.
    fn path(&self, relative: &str) -> PathBuf {
        self.folder.join(relative).components().collect()
    }
}

impl Benchfile {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let origin = Origin {
            name: path.display().to_string(),
            folder: absolute.parent().unwrap_or(&absolute).into(),
            stem: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        };
        let bytes = fs::read(path).map_err(|error| Problem::anywhere(format!("cannot be read: {error}")));
        bytes.and_then(|bytes| Self::parse(&bytes, &origin)).map_err(|problem| origin.error(problem))
    }

    fn parse(bytes: &[u8], origin: &Origin) -> Result<Self, Problem> {
        let text = yaml::decode(bytes)?;
        let keys: Named<IgnoredAny> = yaml::parse(&text)?;
        let is_dotnet = keys.iter().any(|(key, _)| dotnet::OWN_KEYS.contains(&key.value.as_str()));
        let mut file = if is_dotnet { dotnet::read(&text, origin) } else { short::read(&text, origin) }?;
        let parts = || file.scores.iter().flat_map(|score| &score.parts);
        file.plan.also_deciding = parts().map(|part| part.metric.clone()).collect();
        let higher: Vec<_> =
            parts().filter(|part| part.weight < 0.0).map(|part| part.metric.clone()).collect();
        file.jobs.iter_mut().for_each(|job| job.higher_is_better.clone_from(&higher));
        Ok(file)
    }

    fn add(&mut self, cell: Cell, job: Job) -> Result<(), Problem> {
        if self.jobs.len() == MOST_CELLS {
            return Err(Problem::anywhere(format!(
                "its variants, configs and benchmarks cross into more than {MOST_CELLS} commands; split the \
                 file, or give benchmarks `only_configs`"
            )));
        }
        self.plan.cells.push(cell);
        self.jobs.push(job);
        Ok(())
    }

    /// Differs where runs could not be pooled. Counts, scores and comments may change.
    pub fn fingerprint(&self) -> String {
        let cells: Vec<_> = (0..self.jobs.len()).map(|cell| self.plan.name_of(cell)).collect();
        // A variable that is removed only because it was there makes no difference to a run.
        let (mut jobs, inherited) = (self.jobs.clone(), dotnet::inherited());
        jobs.iter_mut().for_each(|job| job.launch.removed_variables.retain(|name| !inherited.contains(name)));
        format!("{:032x}", xxh3_128(format!("{:?}", (cells, jobs, &self.builds)).as_bytes()))
    }
}
