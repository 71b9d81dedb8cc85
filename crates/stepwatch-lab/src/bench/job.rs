//! How one cell is run, and where its results are.

use std::path::{Path, PathBuf};
use std::time::Duration;

use stepwatch_events::Collect;

use super::artifacts::{self, Artifacts};
use super::events;
use crate::process::Launch;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Job {
    /// Its `stdout` and `stderr` are not used.
    pub launch: Launch,
    pub output: Output,
    /// Put before the names of the benchmarks that a harness reports.
    pub prefix: String,
    /// What a .NET runtime is to trace.
    pub trace: Option<Collect>,
    /// It starts in an empty folder, in place of the launch's.
    pub has_fresh_folder: bool,
    /// Metrics that are better when higher, whatever their source says.
    pub higher_is_better: Vec<String>,
    /// A shorter run earns a warning.
    pub least_time: Option<Duration>,
    /// Likewise a larger trace, in bytes.
    pub most_trace_size: Option<u64>,
}

/// Where a program's own results are.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Output {
    /// On standard output, if that is in a format that we read.
    #[default]
    Printed,
    /// In a file or folder that each run must write, relative to the launch's folder.
    Written(PathBuf),
    /// There are none, and standard output is dropped.
    Ignored,
}

impl From<Launch> for Job {
    fn from(launch: Launch) -> Self {
        Self { launch, ..Self::default() }
    }
}

impl Job {
    /// With the variables that name the files for its events.
    pub fn launch_in(&self, folder: &Path) -> Launch {
        let artifacts = Artifacts::new(folder.into());
        let mut launch = self.launch.clone();
        launch.variables.extend(events::variables(self, &artifacts));
        launch.stdout = (self.output != Output::Ignored).then(|| artifacts.current(artifacts::STDOUT));
        launch.stderr = Some(artifacts.current(artifacts::STDERR));
        launch.folder = self.has_fresh_folder.then(|| artifacts.current(artifacts::FILES)).or(launch.folder);
        launch
    }
}
