//! Reads two sides and compares them.

use std::path::{Path, PathBuf};

use stepwatch_analysis::{CompareError, CompareOptions, Past};
use stepwatch_formats::{ReadError, ReadOptions};
use stepwatch_lab::record::{RecordError, unmeasured_beside};
use stepwatch_model::Results;
use stepwatch_model::comparison::{ComparisonTable, SIDES};

use crate::Settings;

#[derive(Debug, thiserror::Error)]
pub enum SidesError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("standard input can be read only once; save one of the sides to a file")]
    StandardInputTwice,
}

/// The results of the base and of the diff.
#[derive(Debug, Default)]
pub struct Sides {
    pub results: [Results; 2],
    /// The earlier points of the base's series, where the base is a stored commit.
    pub past: Past,
    /// What the user should know about how they were read.
    pub notes: Vec<String>,
}

impl Sides {
    /// The files of one side are further runs of the same benchmarks.
    pub fn read(
        files: [&[PathBuf]; 2],
        options: ReadOptions,
        settings: &Settings,
    ) -> Result<Self, SidesError> {
        if files.into_iter().flatten().filter(|&file| file == Path::new("-")).count() > 1 {
            return Err(SidesError::StandardInputTwice);
        }
        let mut sides = Self::default();
        files
            .into_iter()
            .enumerate()
            .try_for_each(|(side, files)| sides.read_side(side, files, &options, settings))?;
        Ok(sides)
    }

    pub(crate) fn read_side(
        &mut self,
        side: usize,
        files: &[PathBuf],
        options: &ReadOptions,
        settings: &Settings,
    ) -> Result<(), SidesError> {
        let options = ReadOptions { main_branch: settings.source.branch.clone(), ..options.clone() };
        let reading = stepwatch_formats::read_results(files, &options)?;
        self.notes.extend(reading.notes.iter().map(|note| format!("in the {}: {note}", SIDES[side])));
        self.results[side] = reading.results;
        for file in files {
            self.results[side].unmeasured.extend(unmeasured_beside(file)?);
        }
        Ok(())
    }

    pub fn compare(
        &self,
        settings: &Settings,
        options: &CompareOptions,
    ) -> Result<ComparisonTable, CompareError> {
        let [base, diff] = &self.results;
        stepwatch_analysis::compare_with_past(base, diff, &self.past, &settings.analysis, options)
    }
}
