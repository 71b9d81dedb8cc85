//! Stores what a person says of an incident.

use stepwatch_analysis::follow::{self, Remark};
use stepwatch_formats::clean_text;
use stepwatch_model::{IncidentId, Timestamp, Verdict};
use stepwatch_store::IfMissing;

use super::browse::choice;
use super::view::View;
use super::{Cases, Database, Error, Result};
use crate::Settings;
use crate::wire::TriageRequest;

/// Its parts apply in this order, all or none. After a split the others apply to the new incident.
#[derive(Debug, Clone, Default)]
pub struct Triage {
    /// The benchmarks that a split or a verdict is for; with none, a verdict is for all.
    pub benchmarks: Vec<String>,
    pub split: bool,
    pub merge_into: Option<IncidentId>,
    pub verdict: Option<Verdict>,
    /// Empty text takes a recorded cause back.
    pub cause: Option<String>,
    pub note: Option<String>,
}

impl TryFrom<TriageRequest> for Triage {
    type Error = Error;

    fn try_from(
        TriageRequest { ids, verdict, benchmarks, split, merge_into, cause, note }: TriageRequest,
    ) -> Result<Self> {
        let problem = if ids.is_empty() {
            "`ids` names no incident"
        } else if verdict.is_none() && !split && merge_into.is_none() && cause.is_none() {
            "give one of `as`, `split`, `merge_into` and `cause`"
        } else if split && benchmarks.is_empty() {
            "`split` needs `benchmarks`"
        } else if !benchmarks.is_empty() && (merge_into.is_some() || !split && verdict.is_none()) {
            "`benchmarks` is only for `as` and `split`"
        } else {
            return Ok(Self {
                benchmarks: benchmarks.iter().map(|name| clean_text(name)).collect(),
                split,
                merge_into: merge_into.map(IncidentId),
                verdict: verdict.map(|it| choice(&it, &Verdict::ALL, Verdict::as_str)).transpose()?,
                cause: cause.as_deref().map(clean_text),
                note: note.filter(|note| !note.trim().is_empty()),
            });
        };
        Err(Error::Refused(problem.into()))
    }
}

/// Gives the incidents that changed.
pub fn triage(
    database: &Database,
    ids: &[IncidentId],
    triage: &Triage,
    settings: &Settings,
) -> Result<Cases> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let view = View::open(&store)?;
    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    let at = Timestamp::now();
    for &(mut id) in ids {
        // The note goes with the first part only, so that the log has it once.
        let mut note = triage.note.as_deref();
        let mut remark = || Remark { at, note: note.take() };
        if triage.split {
            id = follow::split(&mut ledger, id, &triage.benchmarks, remark())?;
        }
        if let Some(into) = triage.merge_into {
            follow::merge(&mut ledger, id, into, remark())?;
            id = into;
        }
        if let Some(verdict) = triage.verdict {
            follow::triage(&mut ledger, id, &triage.benchmarks, verdict, remark())?;
        }
        if let Some(cause) = &triage.cause {
            follow::record_cause(
                &mut ledger,
                id,
                Some(cause.as_str()).filter(|it| !it.is_empty()),
                remark(),
            )?;
        }
    }
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.commit()?;
    ledger
        .incidents
        .retain(|it| before.get(it.id).is_none_or(|old| old.events != it.events) || ids.contains(&it.id));
    Ok(Cases { notes: Vec::new(), ..Cases::stored(&view, ledger, settings) })
}
