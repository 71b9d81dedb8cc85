//! What happened to a series, in plain sentences.

use stepwatch_model::{Better, Change, ChangeKind, Side, format_percent};

use crate::{Report, wording};

/// `quote` is given every piece of users' text, to make it inert in the caller's format.
pub(crate) fn explain(report: &Report, change: &Change, quote: impl Fn(&str) -> String) -> Vec<String> {
    let series = report.series_of(change);
    let commit = |commit| quote(report.history.commits.short_id(commit));
    let (last_good, first_bad) = (commit(change.range.last_good), commit(change.range.first_bad));
    let [before, after] = wording::sides(change, &series.unit).map(|side| quote(&side));
    let between = format!("between commits {last_good} and {first_bad}");
    let mut sentences = vec![match change.kind {
        ChangeKind::Step => format!("The level stepped from {before} to {after} {between}."),
        ChangeKind::Drift => format!(
            "The level drifted from {before} to {after} {between}, so no one commit need be the cause."
        ),
        ChangeKind::Noise => {
            format!("The level held, but the noise went from {before} to {after} {between}.")
        }
        ChangeKind::Modes => {
            let modes = |side: &Side| match side.modes.as_slice() {
                [] => quote(&series.unit.format(side.value)),
                modes => quote(&wording::modes(modes, &series.unit)),
            };
            format!("The modes changed from {} to {} {between}.", modes(&change.before), modes(&change.after))
        }
    }];
    if series.better == Better::Higher {
        sentences.push("Higher is better.".into());
    }
    if let (Some(ratio), Some(interval)) = (change.ratio, wording::interval(change)) {
        sentences.push(format!("The ratio is {}, with a 95% interval of {interval}.", wording::ratio(ratio)));
    }
    sentences.push(format!(
        "That rests on {} before, with {} noise, and {} after, with {}.",
        wording::count(change.before.points.len(), "point"),
        format_percent(change.before.noise),
        change.after.points.len(),
        format_percent(change.after.noise),
    ));
    if change.edge {
        sentences.push("The new level is a mode that the series has visited before.".into());
    }
    if let Some(machine) = &change.machine {
        let [fact, from, to] = [&machine.fact, &machine.from, &machine.to].map(|text| quote(text));
        sentences.push(format!("The machine fact {fact} went from {from} to {to} at the same place."));
    }
    if let Some(earlier) = change.reverts {
        sentences.push(format!("This undoes the change at {}.", commit(earlier)));
    }
    if let Some(later) = change.reverted_at {
        sentences.push(format!("The series returned to its old level at {}.", commit(later)));
    }
    sentences
}
