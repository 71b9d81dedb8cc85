//! What to plot of both groups.

use super::signal::Signal;
use super::{Curve, Finding, Parting, Place, Subject};
use crate::Stream;

const MOST_CURVES: usize = 4;
const MOST_POINTS: usize = 160;

/// A share of fewer events than this only flickers.
const SHARE_EVENTS: usize = 12;

pub(super) fn curves(parting: &Parting, all: &[Subject], groups: &[Vec<&Stream>; 2]) -> Vec<Curve> {
    let longest = parting.lengths[0].max(parting.lengths[1]);
    let step = longest.div_ceil(MOST_POINTS);
    let place = match parting.finding {
        Finding::Differ(Place::After(event)) => event,
        _ => 0,
    };
    let curve = |subject: &Subject| {
        let is_share = !matches!(subject, Subject::Number { .. });
        let reach = if is_share { SHARE_EVENTS.min(longest / 8).saturating_sub(step) / 2 } else { 0 };
        let points = |stream: &&Stream| {
            let (signal, end) = (Signal::of(subject, stream), stream.len().min(longest));
            let point = |start: usize| {
                // Smoothing must not carry a difference across the place where it begins.
                let (least, most) = if start < place { (0, place.max(start + step)) } else { (place, end) };
                signal.mean(start.saturating_sub(reach).max(least)..(start + step + reach).min(most).min(end))
            };
            (0..(end / step).max(1)).map(|index| point(index * step)).collect()
        };
        Curve {
            subject: subject.clone(),
            step,
            runs: groups.each_ref().map(|group| group.iter().map(points).collect()),
        }
    };
    plotted(parting, all).map(curve).collect()
}

/// Kinds leave room for fields, since their shares all tell one story.
fn plotted<'a>(parting: &'a Parting, all: &'a [Subject]) -> impl Iterator<Item = &'a Subject> {
    let mut subjects: Vec<&Subject> =
        parting.differences.iter().map(|difference| &difference.subject).collect();
    if subjects.is_empty() {
        subjects.extend(all.iter().filter(|it| matches!(it, Subject::Kind(_) | Subject::Number { .. })));
    }
    let (kinds, mut fields): (Vec<_>, Vec<_>) =
        subjects.into_iter().partition(|it| matches!(it, Subject::Kind(_)));
    fields.sort_by_key(|subject| !subject.is_pinned_objects());
    let shown = MOST_CURVES.saturating_sub(fields.len()).max(MOST_CURVES / 2);
    kinds.into_iter().take(shown).chain(fields).take(MOST_CURVES)
}
