//! Carries a [`Ledger`] of incidents from one analysis to the next. `docs/incidents.md` has the rules.
//!
//! After each [`analyze`](crate::analyze), call [`follow`] and store the incidents that differ from
//! before. Members can change without an event, so compare the incidents rather than read the
//! [`News`]. Before the call, renumber the ledger ([`Ledger::commits_mut`]) so that every commit that
//! it names is in `history.commits`, measured or not, with each range's ends in order.
//!
//! [`triage`], [`merge`], [`split`], [`record_cause`] and [`record_trials`] need only the ledger. No
//! analysis undoes them.

mod case;
mod context;
mod historical;
mod links;
mod matching;
mod opening;
mod proposals;
mod publish;
mod record;
mod regroup;
mod review;
mod settle;
mod triage;
mod trials;
mod view;

pub use context::{Context, News, Old, Waiting};
use stepwatch_model::{Findings, History, Ledger, TrackedIncident};
pub use triage::{Remark, TriageError, merge, record_cause, restate, split, triage};

pub use trials::{Measured, record_trials};

use self::case::Case;
use self::proposals::Proposals;
use self::view::View;

/// Brings the ledger up to date with the findings of the whole history, and gives the findings the
/// ledger's incidents.
///
/// The history's series must be sorted by key, and need no samples. Afterwards `findings.incidents`
/// ascends by id but has gaps: it lacks the incidents that are merged, withdrawn or have no listed
/// change. An actionable change has no incident while it is [`Waiting`] or on a pull request's
/// branch. Following the same output of analysis again changes nothing.
pub fn follow(ledger: &mut Ledger, history: &History, findings: &mut Findings, context: &Context) -> News {
    /// A member that moves can tip its new incident into a merge, and so on, but not for long.
    const MOST_PASSES: usize = 4;
    let view = View { history, findings, context };
    let logged: Vec<usize> = ledger.incidents.iter().map(|incident| incident.events.len()).collect();
    let (mut cases, mut waiting) = pass(std::mem::take(&mut ledger.incidents), view);
    for _ in 1..MOST_PASSES {
        if cases.iter().any(Case::has_news) {
            (cases, waiting) = pass(cases.into_iter().map(Case::close).collect(), view);
        }
    }
    publish::publish(&cases, findings);
    ledger.incidents.extend(cases.into_iter().map(Case::close));

    let mut events = Vec::new();
    for (at, incident) in ledger.incidents.iter().enumerate() {
        let new = &incident.events[logged.get(at).copied().unwrap_or(0)..];
        events.extend(new.iter().map(|event| (incident.id, event.clone())));
    }
    News { events, waiting }
}

fn pass(incidents: Vec<TrackedIncident>, view: View) -> (Vec<Case>, Vec<Waiting>) {
    let mut cases: Vec<Case> = incidents.into_iter().map(|incident| Case::new(incident, view)).collect();
    let known = cases.len();
    let mut proposals = Proposals::new(view);
    matching::find_changes(&mut cases, &proposals, view);
    proposals.amend(&cases, view);
    cases.iter_mut().for_each(|case| review::review(case, &proposals, view));
    let waiting = regroup::regroup(&mut cases, &proposals, view);
    cases.iter_mut().for_each(|case| settle::settle(case, &proposals, view));
    historical::mark(&mut cases[known..], view);
    links::relate(&mut cases, &proposals);
    links::link_earlier(&mut cases);
    (cases, waiting)
}
