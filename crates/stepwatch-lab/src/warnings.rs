//! What may make a measurement untrustworthy, with the likely cause and what to try.

use std::path::Path;
use std::time::Duration;
use std::{fmt, fs};

use stepwatch_model::Unit;

use crate::engine::{Measured, Plan};
use crate::process::Cpus;

/// `cell` is a cell's name, and `file` an artifact's.
#[derive(Debug, Clone, PartialEq)]
pub enum Warning {
    /// `others` is how many CPUs other work kept busy, on average.
    Busy {
        others: f64,
        cpus: usize,
    },
    Governor {
        name: String,
    },
    /// Some runs failed and some did not.
    Survivors {
        cell: String,
        failed: usize,
        runs: usize,
    },
    /// It only failed in an earlier attempt, and has now caught up with its rivals.
    CaughtUp {
        cell: String,
    },
    TooShort {
        cell: String,
        took: Duration,
        least: Duration,
    },
    NoTrace {
        cell: String,
    },
    SeveralTraces {
        cell: String,
    },
    LargeTrace {
        file: String,
        size: u64,
        most: u64,
    },
    BadStream {
        file: String,
        problem: String,
    },
}

impl Warning {
    /// Of the CPUs that runs are pinned to, or else of all.
    pub fn of_governor(pinned: Option<&Cpus>) -> Option<Self> {
        Self::of_governor_in(Path::new("/sys/devices/system/cpu"), pinned)
    }

    pub fn of_governor_in(folder: &Path, pinned: Option<&Cpus>) -> Option<Self> {
        let all = || (0..).take_while(|cpu| folder.join(format!("cpu{cpu}")).exists()).collect();
        let cpus: Vec<usize> = pinned.map_or_else(all, |cpus| cpus.iter().collect());
        let governor =
            |cpu| fs::read_to_string(folder.join(format!("cpu{cpu}/cpufreq/scaling_governor"))).ok();
        let mut names = cpus.into_iter().filter_map(governor).map(|name| name.trim().to_owned());
        // Under `userspace` someone has fixed the frequency on purpose.
        names
            .find(|name| !["performance", "userspace"].contains(&name.as_str()))
            .map(|name| Self::Governor { name })
    }

    pub fn of_failures(plan: &Plan, measured: &Measured) -> Vec<Self> {
        let mut counts = vec![(0, 0); plan.cells.len()];
        for run in &measured.runs {
            let (failed, runs) = &mut counts[run.slot.cell];
            (*failed, *runs) = (*failed + usize::from(run.outcome.is_err()), *runs + 1);
        }
        let has_rivals = plan.variants.len() > 1 && measured.resumed > 0;
        let caught_up =
            measured.retried.iter().filter(|&&cell| has_rivals && counts[cell].0 < counts[cell].1);
        let caught_up: Vec<_> = caught_up.map(|&cell| Self::CaughtUp { cell: plan.name_of(cell) }).collect();
        let mixed = counts.into_iter().enumerate().filter(|&(_, (failed, runs))| (1..runs).contains(&failed));
        mixed
            .map(|(cell, (failed, runs))| Self::Survivors { cell: plan.name_of(cell), failed, runs })
            .chain(caught_up)
            .collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |time: &Duration| Unit::Nanoseconds.format(time.as_nanos() as f64);
        let bytes = |size: &u64| Unit::Bytes.format(*size as f64);
        match self {
            Self::Busy { others, cpus } => write!(
                out,
                "The machine was busy: other work took {others:.1} of its {cpus} CPUs. Interleaving keeps that \
                 fair, but it adds noise; close other programs, or pin the runs to an idle CPU."
            ),
            Self::Governor { name } => write!(
                out,
                "The scaling governor is `{name}`, so the CPU's speed follows its load; try \
                 `sudo cpupower frequency-set --governor performance`."
            ),
            Self::Survivors { cell, failed, runs } => write!(
                out,
                "{failed} of {runs} runs of {cell} failed. Its figures are of the others, which may be its \
                 better runs."
            ),
            Self::CaughtUp { cell } => write!(
                out,
                "{cell} had only failed before, and started afresh. Its first runs were not interleaved with \
                 the earlier runs of the others; for a fair comparison, start again with `--overwrite`."
            ),
            Self::TooShort { cell, took, least } => write!(
                out,
                "A run of {cell} took {}, less than the minimum of {}, so start-up may weigh heavily; give it \
                 more work, or lower `min_seconds`.",
                time(took),
                time(least)
            ),
            Self::NoTrace { cell } => {
                write!(
                    out,
                    "{cell} left no .NET trace, so it has no GC metrics; tracing needs .NET 6 or later."
                )
            }
            Self::SeveralTraces { cell } => write!(
                out,
                "{cell} started several .NET processes. The GC metrics are of the one that collected most often."
            ),
            Self::LargeTrace { file, size, most } => write!(
                out,
                "The trace {file} takes {}, more than `max_trace_size_gb` ({}). It is kept whole.",
                bytes(size),
                bytes(most)
            ),
            Self::BadStream { file, problem } => {
                write!(out, "The events in {file} give no metrics: {problem}.")
            }
        }
    }
}
