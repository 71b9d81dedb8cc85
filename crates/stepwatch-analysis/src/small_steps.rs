//! Finds small changes that add up past the threshold, and lists each such climb as one drift.

use stepwatch_model::ChangeKind;

use crate::measure::{Measured, relative_size};
use crate::sides::Sides;
use crate::timeline::Timeline;

/// The most points that a climb spans, which bounds how far back a new point reaches.
const LONGEST_CLIMB: usize = 2048;

pub(crate) fn add_up(measured: &mut Vec<Measured>, timeline: &Timeline, values: &[f64], threshold: f64) {
    let is_small = |it: &Measured| {
        it.size() < threshold && it.change.machine.is_none() || it.change.kind == ChangeKind::Noise
    };
    let mut sums = Vec::new();
    for stretch in measured.split(|it| !is_small(it)) {
        let mut rest: Vec<&Measured> =
            stretch.iter().filter(|it| it.change.kind != ChangeKind::Noise).collect();
        while !rest.is_empty() {
            let climb: Vec<&Measured> = rest.drain(..climb_length(&rest, threshold)).collect();
            sums.extend(sum(&climb, timeline, values, threshold));
        }
    }
    measured.append(&mut sums);
    measured.sort_by_key(|it| if it.parts > 0 { it.change.after.points.start } else { it.change.point });
}

/// How many of the changes lead to the furthest level in the direction of the first, before the
/// series turns back by half the threshold or to where it began.
fn climb_length(changes: &[&Measured], threshold: f64) -> usize {
    let first = &changes[0].change;
    let height = |value: f64| (value - first.before.value) / (first.after.value - first.before.value);
    let mut top = 0;
    for (index, next) in changes.iter().map(|it| &it.change).enumerate().skip(1) {
        let peak = changes[top].change.after.value;
        if next.point - first.point > LONGEST_CLIMB {
            break;
        } else if next.direction == first.direction && height(next.after.value) > height(peak) {
            top = index;
        } else if height(next.after.value) < 0.5 || relative_size(next.after.value, peak) > threshold / 2.0 {
            break;
        }
    }
    top + 1
}

fn sum(climb: &[&Measured], timeline: &Timeline, values: &[f64], threshold: f64) -> Option<Measured> {
    let [first, .., last] = climb else { return None };
    let (first, last) = (&first.change, &last.change);
    let sides =
        Sides::plain(ChangeKind::Drift, values, [first.before.points.clone(), last.after.points.clone()]);
    let (from, to) = (sides.before.value, sides.after.value);
    if relative_size(from, to) < threshold {
        return None;
    }

    let positions =
        timeline.point_from(first.range.last_good) + 1..=timeline.point_from(last.range.first_bad);
    let measured = Measured::new(first.series, timeline, values, &sides, first.point, positions);
    Some(Measured { evidence: climb.iter().map(|it| it.evidence).sum(), parts: climb.len(), ..measured })
}
