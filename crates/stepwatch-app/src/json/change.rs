//! One entry of `changes`.

use serde::Serialize;
use stepwatch_model::{Change, History, Mode};
use utoipa::ToSchema;

use super::{SeriesJson, commit_time};

#[derive(Serialize, ToSchema)]
#[schema(as = Change)]
pub struct ChangeJson<'a> {
    #[serde(flatten)]
    series: SeriesJson<'a>,
    commit: &'a str,
    previous_commit: &'a str,
    time: Option<String>,
    last_good: &'a str,
    first_bad: &'a str,
    kind: &'static str,
    direction: &'static str,
    before: f64,
    after: f64,
    ratio: Option<f64>,
    #[schema(value_type = Option<[Option<f64>; 2]>)]
    interval: Option<[f64; 2]>,
    quality: f64,
    edge: bool,
    noise_before: f64,
    noise_after: f64,
    modes_before: Vec<ModeJson>,
    modes_after: Vec<ModeJson>,
    point_count_before: usize,
    point_count_after: usize,
    machine: Option<MachineJson<'a>>,
    reverted_at: Option<&'a str>,
    reverts: Option<&'a str>,
    actionable: bool,
    incident: Option<u32>,
    checks: Vec<CheckJson<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Mode)]
pub(super) struct ModeJson {
    center: f64,
    share: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MachineChange)]
struct MachineJson<'a> {
    fact: &'a str,
    before: &'a str,
    after: &'a str,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Check)]
struct CheckJson<'a> {
    name: &'static str,
    passed: bool,
    detail: &'a str,
}

impl<'a> ChangeJson<'a> {
    pub(super) fn new(history: &'a History, change: &'a Change) -> Self {
        let id = |commit| history.commits.id(commit);
        Self {
            series: (&history.series[change.series]).into(),
            commit: id(change.commit),
            previous_commit: id(change.previous_commit),
            time: commit_time(&history.commits, change.commit),
            last_good: id(change.range.last_good),
            first_bad: id(change.range.first_bad),
            kind: change.kind.as_str(),
            direction: change.direction.as_str(),
            before: change.before.value,
            after: change.after.value,
            ratio: change.ratio,
            interval: change.interval,
            quality: change.quality,
            edge: change.edge,
            noise_before: change.before.noise,
            noise_after: change.after.noise,
            modes_before: modes(&change.before.modes),
            modes_after: modes(&change.after.modes),
            point_count_before: change.before.points.len(),
            point_count_after: change.after.points.len(),
            machine: change.machine.as_ref().map(|machine| MachineJson {
                fact: &machine.fact,
                before: &machine.from,
                after: &machine.to,
            }),
            reverted_at: change.reverted_at.map(id),
            reverts: change.reverts.map(id),
            actionable: change.actionable(),
            incident: change.incident.map(|incident| incident.0),
            checks: change
                .checks
                .iter()
                .map(|check| CheckJson { name: check.name, passed: check.passed, detail: &check.detail })
                .collect(),
        }
    }
}

pub(super) fn modes(modes: &[Mode]) -> Vec<ModeJson> {
    modes.iter().map(|mode| ModeJson { center: mode.center, share: mode.share }).collect()
}
