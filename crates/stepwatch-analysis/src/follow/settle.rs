//! Gives an incident the state and the range that its members add up to, and logs what changed.

use std::collections::BTreeMap;

use stepwatch_model::{CommitIndex, CommitRange, Direction, EventKind, IncidentState};

use super::case::{Case, Part, Standing};
use super::proposals::Proposals;
use super::record::{self, dismissed_state, largest_first, shared};
use super::review::back_at;
use super::trials::{disproof, narrowed};
use super::view::View;

/// A config that reports late has this many points past a fix in which to show it too.
const POINTS_TO_SHOW_A_FIX: usize = 8;

pub(super) fn settle(case: &mut Case, proposals: &Proposals, view: View) {
    case.parts.sort_by(|a, b| largest_first(&a.member, &b.member));
    let disproof = disproof(case.members().filter(|member| !member.is_refuted()));
    match case.incident.state {
        IncidentState::Merged => return,
        IncidentState::Withdrawn if disproof.is_some() => return,
        IncidentState::Open if disproof.is_some() => {
            return record::withdraw(&mut case.incident, view.context.now, disproof.unwrap_or_default());
        }
        IncidentState::Withdrawn => {
            let Some(part) = case.parts.iter().find(|part| proposals.of_part(part).is_some()) else { return };
            let detail = format!("The change is actionable again: {}.", record::levels(&part.member));
            case.log(view, EventKind::Reopened, detail);
            (case.incident.state, case.incident.withdrawal) = (IncidentState::Open, None);
        }
        _ if !case.parts.iter().any(Part::counts) => {
            return record::withdraw(&mut case.incident, view.context.now, refutation(&case.parts));
        }
        _ => {}
    }
    dismiss_refuted(case, view);
    update_range(case, proposals, view);
    update_state(case, view);
}

/// The reason of the first part, which is the largest.
fn refutation(parts: &[Part]) -> String {
    let Some(Part { member, standing: Standing::Refuted(reason), .. }) = parts.first() else {
        return String::new();
    };
    let others = match parts.len() - 1 {
        0 => String::new(),
        count => format!(" The change is refuted in {count} more series."),
    };
    format!("{}: {reason}{others}", record::series([member]))
}

/// While all are in doubt they stay, so that any of them can bring the incident back.
fn dismiss_refuted(case: &mut Case, view: View) {
    if case.parts.iter().any(|part| part.standing == Standing::Confirmed || part.member.verdict.is_some()) {
        let gone: Vec<Part> = case.parts.extract_if(.., |it| it.is_refuted() && !it.is_anchored()).collect();
        if !gone.is_empty() {
            case.log(view, EventKind::Left, refutation(&gone));
        }
    }
}

fn update_range(case: &mut Case, proposals: &Proposals, view: View) {
    let new = narrowed(case.members()).or_else(|| suspects(case, proposals));
    let (old, Some(new)) = (case.incident.range, new) else { return };
    case.incident.range = new;
    // A range that widens or creeps, as a drift's does at every point, is no news.
    let (kind, verb) = match old.intersection(new) {
        None => (EventKind::Moved, "moved"),
        Some(both) if both == new && 4 * u64::from(new.width()) <= 3 * u64::from(old.width()) => {
            (EventKind::Narrowed, "narrowed")
        }
        Some(_) => return,
    };
    let [from, to] = [old, new].map(|range| view.name_range(range));
    let detail = format!("The range {verb} from {from} to {to}.");
    // A doubtful point can fall in and out of the range many times.
    if case.incident.events.iter().all(|event| event.detail != detail) {
        case.log(view, kind, detail);
    }
}

fn suspects(case: &Case, proposals: &Proposals) -> Option<CommitRange> {
    let mut pieces: BTreeMap<Option<usize>, Vec<CommitRange>> = BTreeMap::new();
    for part in case.parts.iter().filter(|part| part.standing == Standing::Confirmed) {
        pieces.entry(proposals.of_part(part)).or_default().push(part.member.range);
    }
    let unproposed = pieces.remove(&None).and_then(shared);
    let is_pinned = case.members().any(|member| member.pinned);
    let ranges = pieces.iter().filter_map(|(&proposal, own)| {
        let proposal = &proposals.all[proposal?];
        // What a person split off has another cause, and says nothing of this one.
        let is_split = is_pinned && own.len() < proposal.changes.len();
        Some(shared(own.iter().copied()).filter(|_| is_split).unwrap_or(proposal.range))
    });
    // Pieces narrow one another only where a person says that they are one.
    let agreed = shared(ranges.clone()).filter(|_| is_pinned);
    let moved = unproposed.filter(|range| range.intersection(case.incident.range).is_none());
    agreed.or_else(|| ranges.reduce(CommitRange::spanning)).or(moved)
}

fn update_state(case: &mut Case, view: View) {
    let counted = || case.parts.iter().filter(|part| part.counts());
    let dismissed = dismissed_state(counted().map(|part| &part.member));
    let wanted = counted().filter(|part| dismissed.is_some() || !part.member.is_dismissed());
    let (back, mut away): (Vec<&Part>, Vec<&Part>) = wanted.partition(|it| it.member.recovered_at.is_some());
    let was_fixed_by = case.incident.fixed_by;
    if let Some(fix) = was_fixed_by {
        away.retain(|part| part.standing == Standing::Confirmed && !is_behind(part, fix, view));
    }
    let fixed_by = if away.is_empty() { fixing_commit(&back, was_fixed_by, view) } else { None };

    let return_to = match case.incident.direction {
        Direction::Regression => "back at the old level",
        Direction::Improvement => "back at the old, worse level",
    };
    let event = match (was_fixed_by, fixed_by) {
        (None, Some(fix)) => {
            let detail = format!("It is {return_to} from {} on{}.", view.name(fix), returned(back[0], view));
            Some((EventKind::Fixed, detail))
        }
        (Some(fix), None) if dismissed.is_none() => {
            away.iter().min_by_key(|part| !part.just_relapsed).map(|part| {
                let (fix, what) = (view.name(fix), record::series([&part.member]));
                let verb = if part.just_relapsed { "no longer shows" } else { "does not show" };
                let [before, after] =
                    [part.member.before, part.member.after].map(|it| part.member.unit.format(it));
                (
                    EventKind::Reopened,
                    format!("The recovery at {fix} {verb} in {what}, which went from {before} to {after}."),
                )
            })
        }
        (None, None) if dismissed.is_none() => back.iter().find(|part| part.just_recovered).map(|part| {
            let (count, all) = (back.len(), back.len() + away.len());
            (EventKind::PartlyFixed, format!("{count} of {all} series {return_to}{}.", returned(part, view)))
        }),
        _ => None,
    };
    case.incident.fixed_by = fixed_by;
    case.incident.state =
        dismissed.unwrap_or(if fixed_by.is_some() { IncidentState::Fixed } else { IncidentState::Open });
    if let Some((kind, detail)) = event {
        case.log(view, kind, detail);
    }
}

/// Whether a series that has only just shown the change has had no time to show its fix.
fn is_behind(part: &Part, fix: CommitIndex, view: View) -> bool {
    let Some(change) = part.change else { return false };
    let (found, last) = (view.change(change), view.last_commit(view.change(change).series));
    // The series' commits are not at hand, so its points are taken to be evenly spread.
    let points_per_commit = view.age(change) as f64 / f64::from(last.0 - found.previous_commit.0);
    let points_since_fix = (f64::from(last.0) + 1.0 - f64::from(fix.0)) * points_per_commit;
    // One that has lost its recovery has already been waited for.
    !part.just_relapsed && points_since_fix < POINTS_TO_SHOW_A_FIX as f64
}

/// Configs that measure different commits narrow a fix as they narrow a cause.
fn fixing_commit(back: &[&Part], known: Option<CommitIndex>, view: View) -> Option<CommitIndex> {
    let ends: Option<Vec<_>> = back.iter().map(|part| Some(back_at(view.change(part.recovery?)))).collect();
    let Some(ends) = ends else {
        return known.or_else(|| back.iter().filter_map(|part| part.member.recovered_at).max());
    };
    let last_away = ends.iter().map(|&(away, _)| away).max();
    ends.iter().map(|&(_, back)| back).filter(|&back| Some(back) > last_away).min()
}

/// Such as `: parse went from 120 ns to 100 ns`.
fn returned(part: &Part, view: View) -> String {
    part.recovery.map_or(String::new(), |recovery| {
        let change = view.change(recovery);
        let [from, to] = [&change.before, &change.after].map(|side| part.member.unit.format(side.value));
        format!(": {} went from {from} to {to}", record::series([&part.member]))
    })
}
