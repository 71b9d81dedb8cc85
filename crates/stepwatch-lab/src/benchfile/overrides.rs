//! What the command line changes in a benchfile.

use std::time::Duration;

use super::Benchfile;
use crate::engine::Runs;
use crate::process::Cpus;

/// Each field mirrors a flag.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub runs: Option<Runs>,
    pub max_runs: Option<usize>,
    pub warmup: Option<usize>,
    pub timeout: Option<Duration>,
    pub budget: Option<Duration>,
    pub pin: Option<Cpus>,
    pub seed: Option<u64>,
    pub threshold: Option<f64>,
    pub metrics: Vec<String>,
}

impl Benchfile {
    pub fn apply(&mut self, overrides: &Overrides) {
        let (schedule, options) = (&mut self.plan.schedule, &mut self.plan.options);
        schedule.runs = match (overrides.runs.unwrap_or(schedule.runs), overrides.max_runs) {
            (Runs::Fixed(count), Some(most)) => Runs::Fixed(count.min(most)),
            (Runs::UntilDecided { .. }, Some(most)) => Runs::UntilDecided { most },
            (runs, None) => runs,
        };
        for cell in &mut self.plan.cells {
            let own = cell.runs.filter(|_| overrides.runs.is_none());
            cell.runs = own.map(|count| count.min(overrides.max_runs.unwrap_or(count)));
        }
        schedule.warmup = overrides.warmup.unwrap_or(schedule.warmup);
        schedule.budget = overrides.budget.or(schedule.budget);
        schedule.seed = overrides.seed.unwrap_or(schedule.seed);
        options.threshold = overrides.threshold.or(options.threshold);
        if !overrides.metrics.is_empty() {
            options.metrics.clone_from(&overrides.metrics);
        }
        for job in &mut self.jobs {
            job.launch.time_limit = overrides.timeout.or(job.launch.time_limit);
            job.launch.cpus = overrides.pin.clone().or(job.launch.cpus.take());
        }
    }
}
