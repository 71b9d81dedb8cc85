//! An incident as it is stored. Every later release reads these names: a new field needs a default.

use serde::{Deserialize, Serialize};
use stepwatch_model::{
    CommitIndex, CommitRange, Direction, Event, EventKind, IncidentId, IncidentState, Labels, Member,
    SeriesKey, Timestamp, TrackedIncident, Verdict,
};

use super::trial::TrialRecord;
use crate::CommitId;
use crate::catalog::{read_unit, write_unit};

pub(super) type IdOf<'a> = &'a dyn Fn(CommitIndex) -> CommitId;
pub(super) type IndexOf<'a> = &'a dyn Fn(CommitId) -> Option<CommitIndex>;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    direction: String,
    branch: Option<String>,
    range: [i64; 2],
    fixed_by: Option<i64>,
    historical: bool,
    merged_into: Option<u32>,
    withdrawal: Option<String>,
    cause: Option<String>,
    related: Vec<u32>,
    earlier: Option<u32>,
    members: Vec<MemberRecord>,
    events: Vec<EventRecord>,
}

#[derive(Serialize, Deserialize)]
struct MemberRecord {
    benchmark: String,
    metric: String,
    config: Labels,
    range: [i64; 2],
    point: u32,
    before: f64,
    after: f64,
    ratio: Option<f64>,
    unit: String,
    recovered_at: Option<i64>,
    verdict: Option<String>,
    pinned: bool,
    seen: bool,
    confirmed_with: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trials: Vec<TrialRecord>,
}

#[derive(Serialize, Deserialize)]
struct EventRecord {
    at: i64,
    kind: String,
    detail: String,
    note: Option<String>,
}

impl Record {
    pub fn of(incident: &TrackedIncident, id_of: IdOf) -> Self {
        let event = |event: &Event| EventRecord {
            at: event.at.as_second(),
            kind: event.kind.as_str().into(),
            detail: event.detail.clone(),
            note: event.note.clone(),
        };
        Self {
            direction: incident.direction.as_str().into(),
            branch: incident.branch.clone(),
            range: write_range(incident.range, id_of),
            fixed_by: incident.fixed_by.map(|commit| id_of(commit).0),
            historical: incident.historical,
            merged_into: incident.merged_into.map(|id| id.0),
            withdrawal: incident.withdrawal.clone(),
            cause: incident.cause.clone(),
            related: incident.related.iter().map(|id| id.0).collect(),
            earlier: incident.earlier.map(|id| id.0),
            members: incident.members.iter().map(|member| MemberRecord::of(member, id_of)).collect(),
            events: incident.events.iter().map(event).collect(),
        }
    }

    pub fn into_incident(self, id: u32, state: &str, index_of: IndexOf) -> Option<TrackedIncident> {
        let event = |EventRecord { at, kind, detail, note }| {
            let kind = named(EventKind::ALL, EventKind::as_str, &kind)?;
            Some(Event { at: Timestamp::from_second(at).ok()?, kind, detail, note })
        };
        let members = self.members.into_iter().map(|member| member.into_member(&self.branch, index_of));
        Some(TrackedIncident {
            id: IncidentId(id),
            direction: named(
                [Direction::Regression, Direction::Improvement],
                Direction::as_str,
                &self.direction,
            )?,
            state: named(IncidentState::ALL, IncidentState::as_str, state)?,
            range: read_range(self.range, index_of)?,
            fixed_by: optional(self.fixed_by, |commit| index_of(CommitId(commit)))?,
            historical: self.historical,
            merged_into: self.merged_into.map(IncidentId),
            withdrawal: self.withdrawal,
            cause: self.cause,
            related: self.related.into_iter().map(IncidentId).collect(),
            earlier: self.earlier.map(IncidentId),
            members: members.collect::<Option<Vec<_>>>().filter(|members| !members.is_empty())?,
            events: self.events.into_iter().map(event).collect::<Option<_>>()?,
            branch: self.branch,
        })
    }
}

impl MemberRecord {
    fn of(member: &Member, id_of: IdOf) -> Self {
        Self {
            benchmark: member.series.benchmark.clone(),
            metric: member.series.metric.clone(),
            config: member.series.config.clone(),
            range: write_range(member.range, id_of),
            point: member.point,
            before: finite(member.before),
            after: finite(member.after),
            ratio: member.ratio.map(finite),
            unit: write_unit(&member.unit),
            recovered_at: member.recovered_at.map(|commit| id_of(commit).0),
            verdict: member.verdict.map(|verdict| verdict.as_str().into()),
            pinned: member.pinned,
            seen: member.seen,
            confirmed_with: member.confirmed_with,
            trials: member.trials.iter().map(|trial| TrialRecord::of(trial, id_of)).collect(),
        }
    }

    fn into_member(self, branch: &Option<String>, index_of: IndexOf) -> Option<Member> {
        let Self { benchmark, metric, config, .. } = self;
        Some(Member {
            series: SeriesKey { benchmark, metric, config, branch: branch.clone() },
            range: read_range(self.range, index_of)?,
            point: self.point,
            before: self.before,
            after: self.after,
            ratio: self.ratio,
            unit: read_unit(&self.unit).ok()?,
            recovered_at: optional(self.recovered_at, |commit| index_of(CommitId(commit)))?,
            verdict: optional(self.verdict, |verdict| named(Verdict::ALL, Verdict::as_str, &verdict))?,
            pinned: self.pinned,
            seen: self.seen,
            confirmed_with: self.confirmed_with,
            trials: self.trials.into_iter().map(|trial| trial.into_trial(index_of)).collect::<Option<_>>()?,
        })
    }
}

/// JSON has no infinity.
pub fn finite(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(f64::MIN, f64::MAX) }
}

pub(super) fn write_range(range: CommitRange, id_of: IdOf) -> [i64; 2] {
    [range.last_good, range.first_bad].map(|commit| id_of(commit).0)
}

/// Ancestry that arrives later can swap the two ends.
pub(super) fn read_range(ends: [i64; 2], index_of: IndexOf) -> Option<CommitRange> {
    let (a, b) = (index_of(CommitId(ends[0]))?, index_of(CommitId(ends[1]))?);
    Some(CommitRange { last_good: a.min(b), first_bad: a.max(b) })
}

pub(super) fn named<T: Copy>(
    all: impl IntoIterator<Item = T>,
    name_of: fn(T) -> &'static str,
    name: &str,
) -> Option<T> {
    all.into_iter().find(|&it| name_of(it) == name)
}

/// Reads a field that may be absent. The outer `None` is a failure.
pub(super) fn optional<A, B>(field: Option<A>, read: impl FnOnce(A) -> Option<B>) -> Option<Option<B>> {
    field.map_or(Some(None), |field| read(field).map(Some))
}
