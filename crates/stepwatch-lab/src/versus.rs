//! Two commands against each other, without a benchfile.

use std::path::Path;

use stepwatch_analysis::{AnalysisSettings, CompareOptions};

use crate::bench::{BenchError, Job, Processes};
use crate::engine::{self, Cell, Measured, Observer, Plan, Schedule};
use crate::process::Interrupt;
use crate::warnings::Warning;

pub struct Versus<'a> {
    /// What the process's own metrics are filed under. What a harness prints keeps its names.
    pub benchmark: &'a str,
    /// The base and the diff, each with its name. One alone is only run.
    pub sides: Vec<(String, Job)>,
    pub schedule: Schedule,
    pub settings: &'a AnalysisSettings,
    pub options: &'a CompareOptions,
    /// Each run's output is kept here. It must exist.
    pub folder: &'a Path,
}

impl Versus<'_> {
    /// A slot's `cell` is its side. The one table is that of `contests[0]`.
    pub fn measure(
        self,
        interrupt: &Interrupt,
        observer: &mut dyn Observer,
    ) -> Result<(Measured, Vec<Warning>), BenchError> {
        let (variants, jobs): (Vec<_>, Vec<_>) = self.sides.into_iter().unzip();
        let plan = Plan {
            variants,
            cells: (0..jobs.len())
                .map(|variant| Cell { variant, benchmark: self.benchmark.into(), ..Cell::default() })
                .collect(),
            schedule: self.schedule,
            settings: self.settings.clone(),
            options: self.options.clone(),
            also_deciding: Vec::new(),
        };
        let mut processes = Processes::new(&plan, &jobs, self.folder, interrupt)?;
        let measured = engine::measure(&plan, Vec::new(), &mut processes, observer)?;
        let mut warnings = processes.into_warnings();
        warnings.extend(Warning::of_failures(&plan, &measured));
        Ok((measured, warnings))
    }
}
