//! A trial as it is stored. Every later release reads these names: a new field needs a default.

use serde::{Deserialize, Serialize};
use stepwatch_model::{Culprit, Effect, Timestamp, Trial, TrialKind, TrialOutcome};

use super::record::{IdOf, IndexOf, finite, named, optional, read_range, write_range};

#[derive(Serialize, Deserialize)]
pub(super) struct TrialRecord {
    at: i64,
    kind: String,
    range: [i64; 2],
    outcome: String,
    effect: Option<EffectRecord>,
    culprits: Vec<CulpritRecord>,
    suspects: Vec<String>,
    narrowed: Option<[i64; 2]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    cut_short: bool,
}

#[derive(Serialize, Deserialize)]
struct EffectRecord {
    levels: [f64; 2],
    interval: [f64; 2],
    runs: u32,
}

#[derive(Serialize, Deserialize)]
struct CulpritRecord {
    commits: Vec<String>,
    parent: String,
    subject: String,
    merge: Option<String>,
    effect: EffectRecord,
    share: f64,
}

impl TrialRecord {
    pub fn of(trial: &Trial, id_of: IdOf) -> Self {
        let culprit = |Culprit { commits, parent, subject, merge, effect, share }| CulpritRecord {
            commits,
            parent,
            subject,
            merge,
            effect: effect.into(),
            share: finite(share),
        };
        Self {
            at: trial.at.as_second(),
            kind: trial.kind.as_str().into(),
            range: write_range(trial.range, id_of),
            outcome: trial.outcome.as_str().into(),
            effect: trial.effect.map(Into::into),
            culprits: trial.culprits.iter().cloned().map(culprit).collect(),
            suspects: trial.suspects.clone(),
            narrowed: trial.narrowed.map(|range| write_range(range, id_of)),
            cut_short: trial.is_cut_short,
        }
    }

    pub fn into_trial(self, index_of: IndexOf) -> Option<Trial> {
        let culprit = |CulpritRecord { commits, parent, subject, merge, effect, share }| {
            (!commits.is_empty()).then(|| Culprit {
                commits,
                parent,
                subject,
                merge,
                effect: effect.into(),
                share,
            })
        };
        Some(Trial {
            at: Timestamp::from_second(self.at).ok()?,
            kind: named(TrialKind::ALL, TrialKind::as_str, &self.kind)?,
            range: read_range(self.range, index_of)?,
            outcome: named(TrialOutcome::ALL, TrialOutcome::as_str, &self.outcome)?,
            effect: self.effect.map(Into::into),
            culprits: self.culprits.into_iter().map(culprit).collect::<Option<_>>()?,
            suspects: self.suspects,
            narrowed: optional(self.narrowed, |range| read_range(range, index_of))?,
            is_cut_short: self.cut_short,
        })
    }
}

impl From<Effect> for EffectRecord {
    fn from(Effect { levels, interval, runs }: Effect) -> Self {
        Self { levels: levels.map(finite), interval: interval.map(finite), runs }
    }
}

impl From<EffectRecord> for Effect {
    fn from(EffectRecord { levels, interval, runs }: EffectRecord) -> Self {
        Self { levels, interval, runs }
    }
}
