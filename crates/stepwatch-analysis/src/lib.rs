//! Changes, checks and incidents. Internal to stepwatch: this API may change in any release.
//!
//! Analysis knows no file, database, forge or clock, and its results do not depend on the number of
//! threads. [`analyze`] lists the stages in order; `docs/detection.md` explains each.

mod checks;
mod cohort;
mod compare;
mod detect;
mod edge;
pub mod follow;
mod incidents;
mod machine;
mod measure;
mod run_effects;
mod settings;
mod sides;
mod small_steps;
mod ticks;
mod timeline;
mod together;
mod undo;

pub use compare::{CompareError, CompareOptions, compare};
use rayon::prelude::*;
pub use settings::{AnalysisSettings, MachineSettings, PolicyRule};
use stepwatch_model::{Findings, History, Rules};

use crate::cohort::Cohort;
use crate::detect::Detected;
use crate::machine::Machines;
use crate::timeline::Timeline;

/// In a shorter series no change is actionable on its own, unless it is an exact count.
pub const LEAST_POINTS: usize = 16;

pub fn analyze(history: &History, settings: &AnalysisSettings, rules: Rules) -> Findings {
    let machines = Machines::new(history, &settings.machine);
    let mut timelines: Vec<Timeline> = history.series.par_iter().map(Timeline::new).collect();
    timelines.par_iter_mut().for_each(|timeline| machines.take_out(timeline));

    let configs = Cohort::by_config(&timelines);
    let bad_runs = run_effects::take_out(&configs, &mut timelines);

    let detect =
        |timeline: &Timeline| detect::detect(timeline, settings.policy_for(timeline.series).threshold);
    let mut detected: Vec<Detected> = timelines.par_iter().map(detect).collect();
    together::use_neighbours(&configs, &timelines, &mut detected);

    let judge = |(series, (timeline, detected)): (usize, (&Timeline, Detected))| {
        let policy = settings.policy_for(timeline.series);
        let values = timeline.values();
        let mut measured = measure::measure_all(series, timeline, &values, &detected.found, &machines);
        // A flip is no change. A large one is still shown, with the check that it fails.
        measured.retain(|it| !it.change.edge || it.size() >= policy.threshold);
        small_steps::add_up(&mut measured, timeline, &values, policy.threshold);
        let judged = checks::judge_all(measured, timeline, policy, rules);
        (judged, sides::summarise(&values, detected.found.last()))
    };
    let (judged, mut series): (Vec<_>, Vec<_>) =
        timelines.par_iter().zip(detected).enumerate().map(judge).unzip();
    let (changes, incidents) = incidents::group(judged.into_iter().flatten().collect(), &timelines);
    series.iter_mut().zip(timelines).for_each(|(summary, timeline)| summary.adjusted = timeline.adjusted);
    Findings { rules, changes, incidents, series, bad_runs }
}
