//! Processes of which the input keeps only the harness's estimate and its error.

use stepwatch_model::Process;
use stepwatch_stats::samples::{Difference, Estimate, trimmed_mean};

use super::axis::Axis;

/// What a harness's error is taken to be worth. Few take under ten samples, and few say how many.
const ASSUMED_FREEDOM: f64 = 9.0;

/// One process's value with the error within it. There is none from one bare sample.
pub(super) fn estimate(process: &Process, axis: Axis) -> Option<Estimate> {
    match process.values[..] {
        [only] => process.standard_error.map(|error| Estimate {
            value: axis.apply(only),
            error: axis.error_at(only, error),
            freedom: ASSUMED_FREEDOM,
        }),
        _ => Some(trimmed_mean(&process.values.iter().map(|&it| axis.apply(it)).collect::<Vec<_>>())),
    }
}

/// Welch's test of one process a side, where either is such a summary.
pub(super) fn difference(processes: [&Process; 2], axis: Axis) -> Option<Difference> {
    if !processes.into_iter().any(is_summary) {
        return None;
    }
    let shift = estimate(processes[1], axis)?.minus(estimate(processes[0], axis)?);
    Some(Difference { shift, p_value: shift.p_value(), mix: None, tick: 0.0 })
}

fn is_summary(process: &Process) -> bool {
    process.values.len() == 1 && process.standard_error.is_some()
}
