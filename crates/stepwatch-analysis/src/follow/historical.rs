//! Marks the incidents that were over before stepwatch saw them.

use std::collections::BTreeMap;

use stepwatch_model::{CommitIndex, EventKind, IncidentState};

use super::case::Case;
use super::view::View;

const SECONDS_A_DAY: i64 = 24 * 3600;

pub(super) fn mark(new_cases: &mut [Case], view: View) {
    if new_cases.is_empty() {
        return;
    }
    let mut heads = BTreeMap::new();
    for (at, series) in view.history.series.iter().enumerate() {
        let head = heads.entry(&series.key.branch).or_insert(CommitIndex(0));
        *head = view.last_commit(at).max(*head);
    }
    for case in new_cases.iter_mut().filter(|case| case.incident.events[0].kind == EventKind::Opened) {
        let changes = || case.parts.iter().filter_map(|part| part.change);
        let is_imported =
            changes().all(|it| !(view.context.was_analysed)(view.key_of(it), view.change(it).commit));
        let is_old =
            |change| is_old(change, case.incident.range.first_bad, heads[&case.incident.branch], view);
        case.incident.historical = is_imported && (case.is(IncidentState::Fixed) || changes().any(is_old));
    }
}

fn is_old(change: usize, commit: CommitIndex, head: CommitIndex, view: View) -> bool {
    let (old, commits) = (view.context.old, &view.history.commits);
    let is_long_ago = |commit| {
        let seconds = commits.time(head)?.as_second() - commits.time(commit)?.as_second();
        Some(seconds > i64::from(old.days) * SECONDS_A_DAY)
    };
    let last = view.last_commit(view.change(change).series);
    // A benchmark that was dropped gets no more points, and its changes age all the same.
    let is_over = |points: usize| {
        let missed =
            (last.0 + 1..=head.0).filter(|&it| (view.context.has_run)(view.key_of(change), CommitIndex(it)));
        let own = view.age(change).saturating_sub(1);
        own > points || own + missed.take(points + 1).count() > points
    };
    match is_long_ago(commit) {
        Some(is_long) => is_long && (is_long_ago(last) == Some(true) || is_over(old.points)),
        None => is_over(old.points_without_times),
    }
}
