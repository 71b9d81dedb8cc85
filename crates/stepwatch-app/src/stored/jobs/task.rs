//! What to measure for an incident: its clearest benchmarks, and between which commits.

use std::collections::BTreeSet;

use stepwatch_analysis::follow::TriageError;
use stepwatch_model::{
    CommitIndex, CommitRange, Direction, IncidentId, Labels, Ledger, Member, SeriesKey, TrackedIncident,
    TrialKind, benchmark_group,
};
use stepwatch_report::wording::labels;
use stepwatch_store::write_unit;

use super::queue::is_machine_of;
use crate::revisions::Gauge;
use crate::stored::browse::Digest;
use crate::stored::view::View;
use crate::stored::{Error, Result};
use crate::wire::{Target, Task};

const MOST_TARGETS: usize = 8;
/// Noise can put a step this many points from where it is.
const MISPLACEMENT: usize = 3;
/// A change is refuted only if it is under half of what the history shows, and under this.
const MOST_THRESHOLD: f64 = 0.03;

pub(super) fn of_job(
    view: &View,
    ledger: &Ledger,
    incident: &TrackedIncident,
    (kind, config): (TrialKind, &Labels),
    digest: &Digest,
) -> Option<Task> {
    let mut members = clearest_first(incident, view, digest);
    members.retain(|it| it.series.config == *config && it.recovered_at.is_none() && !it.is_dismissed());
    of_members(view, ledger, incident, kind, &members)
}

/// A person's bisection, on a machine of the config `own`, perhaps of one benchmark or metric.
pub(super) fn asked_for(
    view: &View,
    ledger: &Ledger,
    id: IncidentId,
    digest: &Digest,
    (own, gauge): (&Labels, &Gauge),
) -> Result<Task> {
    let incident = ledger.survivor(id).ok_or(TriageError::NoSuchIncident(id))?;
    let mut members = clearest_first(incident, view, digest);
    let configs: BTreeSet<&Labels> = members.iter().map(|member| &member.series.config).collect();
    let is_here = |config: &Labels| own.is_empty() && configs.len() == 1 || is_machine_of(view, own, config);
    let Some(config) = members.iter().map(|member| &member.series.config).find(|config| is_here(config))
    else {
        let configs: Vec<String> = configs.iter().map(|config| format!("`{}`", labels(config))).collect();
        let configs = configs.join(" and ");
        return Err(Error::Refused(format!(
            "incident {id} shows on {configs}; say which this machine is with --config"
        )));
    };
    members.retain(|member| {
        let SeriesKey { benchmark, metric, .. } = &member.series;
        let is_named = gauge.names.is_empty() || gauge.names.contains(benchmark);
        member.series.config == *config && is_named && gauge.metric.as_ref().is_none_or(|it| it == metric)
    });
    of_members(view, ledger, incident, TrialKind::Bisect, &members).ok_or_else(|| {
        Error::Refused(format!(
            "incident {id} has no such benchmark or metric; `stepwatch report {id}` lists them"
        ))
    })
}

fn of_members(
    view: &View,
    ledger: &Ledger,
    incident: &TrackedIncident,
    kind: TrialKind,
    members: &[&Member],
) -> Option<Task> {
    let group = |member: &Member| benchmark_group(&member.series.benchmark).to_owned();
    // Other groups first, since they are the likeliest to have another cause.
    let largest = members.iter().min_by(|a, b| b.magnitude().total_cmp(&a.magnitude()));
    let members: Vec<&Member> = members.first().into_iter().chain(largest).chain(members).copied().collect();
    let mut chosen: Vec<&Member> = Vec::new();
    for wants_new_group in [true, false] {
        for &member in &members {
            let is_like = |it: &&Member| {
                it.series.benchmark == member.series.benchmark
                    || wants_new_group && group(it) == group(member)
            };
            if chosen.len() < MOST_TARGETS && !chosen.iter().any(is_like) {
                chosen.push(member);
            }
        }
    }
    let first = *chosen.first()?;
    let target = |&member: &&Member| {
        let SeriesKey { benchmark, metric, .. } = &member.series;
        let former =
            view.renames.iter().filter(|&(_, present)| present == benchmark).map(|(former, _)| former);
        let is_kin = |it: &&Member| {
            it.series.benchmark == *benchmark || group(it) == group(member) && group(it) != group(first)
        };
        let kin: BTreeSet<_> =
            incident.members.iter().filter(is_kin).map(|it| it.series.benchmark.clone()).collect();
        Target {
            benchmark: benchmark.clone(),
            former_names: former.cloned().collect(),
            metric: metric.clone(),
            level: member.before,
            unit: write_unit(&member.unit),
            goes_up: member.after > member.before,
            threshold: (member.magnitude() / 2.0).exp_m1().min(MOST_THRESHOLD),
            spans: spans(view, ledger, incident.id, member),
            kin: kin.into_iter().collect(),
        }
    };
    Some(Task {
        incident: incident.id.0,
        kind: kind.into(),
        config: first.series.config.clone(),
        branch: incident.branch.clone(),
        improvement: incident.direction == Direction::Improvement,
        targets: chosen.iter().map(target).collect(),
    })
}

/// Those that were reproduced, then those whose change stands out most from their noise.
fn clearest_first<'a>(incident: &'a TrackedIncident, view: &View, digest: &Digest) -> Vec<&'a Member> {
    let noise_of = |member| digest.change_of(member, incident.direction, &view.lineage).map(|it| it.quality);
    let mut members: Vec<_> =
        incident.members.iter().map(|it| (it, noise_of(it).unwrap_or(f64::INFINITY))).collect();
    members.sort_by(|a, b| b.0.is_reproduced().cmp(&a.0.is_reproduced()).then(a.1.total_cmp(&b.1)));
    members.into_iter().map(|(member, _)| member).collect()
}

/// The series' own range, since one that other series narrowed is a guess.
fn spans(view: &View, ledger: &Ledger, incident: IncidentId, member: &Member) -> Vec<[String; 2]> {
    let range =
        member.last_word().filter(|_| member.is_reproduced()).map_or(member.range, |trial| trial.range);
    let measured = view.lane_of(&member.series).map(|lane| lane.commits()).unwrap_or_default();
    // Further out, but not into the series' other changes.
    let others = ledger.incidents.iter().filter(|it| it.id != incident).flat_map(|it| &it.members);
    let others = others.filter(|it| it.series == member.series && it.range.intersection(range).is_none());
    let (mut floor, mut ceiling) = (CommitIndex(0), member.recovered_at.unwrap_or(CommitIndex(u32::MAX)));
    for other in others {
        if other.range.first_bad <= range.last_good {
            floor = floor
                .max(other.recovered_at.filter(|&it| it <= range.last_good).unwrap_or(other.range.first_bad));
        } else {
            ceiling = ceiling.min(CommitIndex(other.range.last_good.0 + 1));
        }
    }
    let earlier =
        measured.iter().rev().filter(|&&it| floor <= it && it < member.range.last_good).take(MISPLACEMENT);
    let later = measured.iter().filter(|&&it| member.range.first_bad < it && it < ceiling).take(MISPLACEMENT);
    let wide = CommitRange {
        last_good: earlier.last().copied().unwrap_or(range.last_good),
        first_bad: later.last().copied().unwrap_or(range.first_bad),
    };
    let span = |range: CommitRange| {
        let ends = [range.last_good, range.first_bad].map(|rank| view.lineage.commit(rank));
        ends.map(|it| it.hash.as_ref().unwrap_or(&it.name).clone())
    };
    let mut spans = vec![span(range), span(wide.spanning(range))];
    spans.dedup();
    spans
}
