//! What to measure for an incident: its clearest benchmarks, and between which commits.

use std::collections::{BTreeSet, HashMap};

use stepwatch_analysis::follow::TriageError;
use stepwatch_model::{
    CommitIndex, CommitRange, Direction, IncidentId, Labels, Ledger, Member, SeriesKey, TrackedIncident,
    TrialKind, Unit, benchmark_group,
};
use stepwatch_report::wording::labels;
use stepwatch_store::CommitId;

use super::queue::is_machine_of;
use crate::revisions::{Gauge, Question};
use crate::stored::view::View;
use crate::stored::{Analysis, Error, Result};

const MOST_TARGETS: usize = 8;
/// Noise can put a step this many points from where it is.
const MISPLACEMENT: usize = 3;
/// A change is refuted only if it is under half of what the history shows, and under this.
const MOST_THRESHOLD: f64 = 0.03;

pub(super) struct Task {
    pub incident: IncidentId,
    pub kind: TrialKind,
    pub config: Labels,
    /// Never empty. The first is the one that a bisection follows.
    pub targets: Vec<Target>,
}

pub(super) struct Target {
    pub series: SeriesKey,
    /// What the history has before the change.
    pub level: f64,
    pub unit: Unit,
    /// It lacks only its ends.
    question: Question,
    /// The ends to try in turn: the change's own, then those a few points further out.
    pub spans: Vec<Span>,
    /// The benchmarks that are taken to share its cause, itself included.
    pub kin: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Span {
    pub ids: [CommitId; 2],
    /// As git knows them.
    pub names: [String; 2],
}

impl Target {
    /// `asked` has a person's flags.
    pub fn question(&self, [good, bad]: [String; 2], only_ends: bool, asked: &Question) -> Question {
        // A looser one would refute what is real.
        let threshold = asked.threshold.into_iter().chain(self.question.threshold).reduce(f64::min);
        Question {
            good,
            bad,
            only_ends,
            threshold,
            seed: asked.seed,
            is_fresh: asked.is_fresh,
            ..self.question.clone()
        }
    }
}

impl Task {
    pub fn commits(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().flat_map(|target| &target.spans).flat_map(|span| &span.names).map(String::as_str)
    }

    pub fn of_job(
        view: &View,
        ledger: &Ledger,
        incident: &TrackedIncident,
        (kind, config): (TrialKind, &Labels),
        analysis: &Analysis,
    ) -> Option<Self> {
        let mut members = clearest_first(incident, analysis);
        members.retain(|it| it.series.config == *config && it.recovered_at.is_none() && !it.is_dismissed());
        Self::new(view, ledger, incident, kind, &members)
    }

    /// A person's bisection, on a machine of the config `own`, perhaps of one benchmark or metric.
    pub fn asked_for(
        view: &View,
        ledger: &Ledger,
        id: IncidentId,
        analysis: &Analysis,
        (own, gauge): (&Labels, &Gauge),
    ) -> Result<Self> {
        let incident = ledger.survivor(id).ok_or(TriageError::NoSuchIncident(id))?;
        let mut members = clearest_first(incident, analysis);
        let configs: BTreeSet<&Labels> = members.iter().map(|member| &member.series.config).collect();
        let is_here =
            |config: &Labels| own.is_empty() && configs.len() == 1 || is_machine_of(view, own, config);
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
        Self::new(view, ledger, incident, TrialKind::Bisect, &members).ok_or_else(|| {
            Error::Refused(format!(
                "incident {id} has no such benchmark or metric; `stepwatch report {id}` lists them"
            ))
        })
    }

    fn new(
        view: &View,
        ledger: &Ledger,
        incident: &TrackedIncident,
        kind: TrialKind,
        members: &[&Member],
    ) -> Option<Self> {
        let group = |member: &Member| benchmark_group(&member.series.benchmark).to_owned();
        // Other groups first, since they are the likeliest to have another cause.
        let largest = members.iter().min_by(|a, b| b.magnitude().total_cmp(&a.magnitude()));
        let members: Vec<&Member> =
            members.first().into_iter().chain(largest).chain(members).copied().collect();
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
            let SeriesKey { benchmark, metric, config, .. } = &member.series;
            let former =
                view.renames.iter().filter(|&(_, present)| present == benchmark).map(|(former, _)| former);
            let names = [benchmark].into_iter().chain(former).cloned().collect();
            let is_kin = |it: &&Member| {
                it.series.benchmark == *benchmark || group(it) == group(member) && group(it) != group(first)
            };
            let kin: BTreeSet<_> =
                incident.members.iter().filter(is_kin).map(|it| it.series.benchmark.clone()).collect();
            let question = Question {
                gauge: Gauge { names, metric: Some(metric.clone()), config: config.clone(), is_typed: false },
                goes_up: Some(member.after > member.before),
                is_improvement: incident.direction == Direction::Improvement,
                threshold: Some((member.magnitude() / 2.0).exp_m1().min(MOST_THRESHOLD)),
                ..Question::default()
            };
            let spans = spans(view, ledger, incident.id, member);
            Target {
                series: member.series.clone(),
                level: member.before,
                unit: member.unit.clone(),
                question,
                spans,
                kin: kin.into_iter().collect(),
            }
        };
        let targets = chosen.iter().map(target).collect();
        Some(Self { incident: incident.id, kind, config: first.series.config.clone(), targets })
    }
}

/// Those that were reproduced, then those whose change stands out most from their noise.
fn clearest_first<'a>(incident: &'a TrackedIncident, analysis: &Analysis) -> Vec<&'a Member> {
    let own = analysis
        .findings
        .changes
        .iter()
        .filter(|it| it.incident == Some(incident.id) && it.direction == incident.direction);
    let noise: HashMap<&SeriesKey, f64> =
        own.map(|it| (&analysis.history.series[it.series].key, it.quality)).collect();
    let noise_of = |member: &Member| noise.get(&member.series).copied().unwrap_or(f64::INFINITY);
    let mut members: Vec<&Member> = incident.members.iter().collect();
    members
        .sort_by(|a, b| b.is_reproduced().cmp(&a.is_reproduced()).then(noise_of(a).total_cmp(&noise_of(b))));
    members
}

/// The series' own range, since one that other series narrowed is a guess.
fn spans(view: &View, ledger: &Ledger, incident: IncidentId, member: &Member) -> Vec<Span> {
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
        let ends = [range.last_good, range.first_bad];
        let names =
            ends.map(|rank| view.lineage.commit(rank)).map(|it| it.hash.as_ref().unwrap_or(&it.name).clone());
        Span { ids: ends.map(|rank| view.lineage.id(rank)), names }
    };
    let mut spans = vec![span(range), span(wide.spanning(range))];
    spans.dedup();
    spans
}
