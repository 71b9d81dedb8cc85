//! The objects that `bisect`, `versus` and `work` print.

use serde::Serialize;
use stepwatch_model::{Culprit, Effect, Labels, Trial};
use utoipa::ToSchema;

use crate::revisions::{Bisection, Ending, Verdict};
use crate::stored::Worked;
use crate::wire::{ListedJob, News};

#[derive(Serialize, ToSchema)]
#[schema(as = Effect)]
struct EffectJson {
    before: f64,
    after: f64,
    ratio: Option<f64>,
    #[schema(value_type = Option<[Option<f64>; 2]>)]
    interval: Option<[f64; 2]>,
    runs: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Culprit)]
pub(super) struct CulpritJson<'a> {
    commit: Option<&'a str>,
    commits: &'a [String],
    parent: &'a str,
    subject: &'a str,
    merge: Option<&'a str>,
    #[serde(flatten)]
    effect: EffectJson,
    share: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Trial)]
pub(super) struct TrialJson {
    kind: &'static str,
    outcome: &'static str,
    difference: Option<EffectJson>,
}

impl From<Effect> for EffectJson {
    fn from(effect: Effect) -> Self {
        let ([before, after], (ratio, interval)) = (effect.levels, effect.ratio().unzip());
        Self { before, after, ratio, interval, runs: effect.runs }
    }
}

impl<'a> From<&'a Culprit> for CulpritJson<'a> {
    fn from(culprit: &'a Culprit) -> Self {
        let Culprit { commits, parent, subject, merge, effect, share } = culprit;
        let (commit, merge) = (culprit.commit(), merge.as_deref());
        Self { commit, commits, parent, subject, merge, effect: (*effect).into(), share: *share }
    }
}

impl From<&Trial> for TrialJson {
    fn from(trial: &Trial) -> Self {
        Self {
            kind: trial.kind.as_str(),
            outcome: trial.outcome.as_str(),
            difference: trial.effect.map(Into::into),
        }
    }
}

pub fn bisection<'a>(found: &'a Bisection, incident_news: &'a [News]) -> impl Serialize {
    #[derive(Serialize)]
    struct BisectionJson<'a> {
        reproduced: bool,
        culprit: Option<&'a str>,
        suspects: Vec<&'a str>,
        runs: usize,
        builds: usize,
        outcome: &'static str,
        good: &'a str,
        bad: &'a str,
        benchmark: Option<&'a str>,
        metric: Option<&'a str>,
        unit: Option<String>,
        difference: Option<EffectJson>,
        culprits: Vec<CulpritJson<'a>>,
        probabilities: Vec<ProbabilityJson<'a>>,
        skipped: Vec<SkippedJson<'a>>,
        news: &'a [News],
        notes: &'a [String],
    }
    #[derive(Serialize)]
    struct ProbabilityJson<'a> {
        commit: &'a str,
        probability: f64,
    }
    #[derive(Serialize)]
    struct SkippedJson<'a> {
        commit: &'a str,
        reason: &'a str,
    }
    let proven = found.culprits.iter().flat_map(|culprit| &culprit.commits);
    let (gauged, suspects) = (found.gauged.as_ref(), found.suspects.iter());
    BisectionJson {
        reproduced: found.reproduced(),
        culprit: found.culprits.first().and_then(Culprit::commit),
        suspects: proven.chain(suspects.clone().map(|it| &it.commit.hash)).map(String::as_str).collect(),
        runs: found.runs,
        builds: found.builds,
        outcome: match (found.ending, found.whole.map(|whole| whole.verdict)) {
            _ if found.is_interrupted => "interrupted",
            (Ending::Stopped, _) => "budget",
            (_, Some(Verdict::Alike)) => "not_reproduced",
            (Ending::Settled, Some(Verdict::Differs)) => "found",
            (_, Some(Verdict::Differs)) => "diffuse",
            _ => "undecided",
        },
        good: &found.ends[0].hash,
        bad: &found.ends[1].hash,
        benchmark: gauged.and_then(|it| it.benchmark.as_deref()),
        metric: gauged.map(|it| it.metric.as_str()),
        unit: gauged.map(|it| it.unit().symbol()),
        difference: found.effect().map(Into::into),
        culprits: found.culprits.iter().map(Into::into).collect(),
        probabilities: suspects
            .map(|it| ProbabilityJson { commit: &it.commit.hash, probability: it.probability })
            .collect(),
        skipped: found.skipped.iter().map(|(commit, reason)| SkippedJson { commit, reason }).collect(),
        news: incident_news,
        notes: &found.notes,
    }
}

/// The jobs that were done, and those that are left.
pub fn work<'a>(done: &'a [Worked], left: &'a [ListedJob]) -> impl Serialize {
    #[derive(Serialize)]
    struct WorkJson<'a> {
        done: Vec<DoneJson<'a>>,
        jobs: &'a [ListedJob],
    }
    #[derive(Serialize)]
    struct DoneJson<'a> {
        incident: u32,
        kind: &'static str,
        config: &'a Labels,
        runs: usize,
        news: &'a [News],
        error: Option<&'a String>,
    }
    let done_json = |Worked { incident, kind, config, runs, outcome, .. }: &'a Worked| DoneJson {
        incident: incident.0,
        kind: kind.as_str(),
        config,
        runs: *runs,
        news: outcome.as_deref().unwrap_or_default(),
        error: outcome.as_ref().err(),
    };
    WorkJson { done: done.iter().map(done_json).collect(), jobs: left }
}
