//! Finds the shifts of one series on its own.

use std::ops::{Range, RangeInclusive};

use bytemuck::cast_slice;
use stepwatch_stats::{
    Profile, Segmentation, Sensitivity, Shift, ShiftKind, WindowSearch, confirm_step, find_shifts_with,
};

use crate::memo::Recall;
use crate::settings::DEFAULT_THRESHOLD;
use crate::timeline::Timeline;

/// The least shift that is listed, as a fraction of the level. Real machines wander by about this
/// much on their own.
pub(crate) const LEAST_SIZE: f32 = 0.007;
/// The same for an exact count that mostly stands still.
const LEAST_CERTAIN_SIZE: f64 = 0.0001;

/// Lists every shift that could pass `threshold`, and lasting ones well under it.
pub(crate) fn sensitivity(threshold: f64) -> Sensitivity {
    let least_brief_size = threshold.min(DEFAULT_THRESHOLD) as f32;
    Sensitivity { least_size: LEAST_SIZE.min(least_brief_size / 3.0), least_brief_size }
}

#[derive(Default)]
pub(crate) struct Detected {
    /// Ascending.
    pub found: Vec<Found>,
    /// See [`stepwatch_stats::Segmentation::residuals`]. Dropped once the neighbours have been heard.
    pub residuals: Vec<i8>,
}

pub(crate) struct Found {
    pub shift: Shift,
    /// How many other series moved at the same commit, where that is more than chance brings.
    pub companions: usize,
    /// Positions that cannot be ruled out although the shift's own profile does so.
    pub also_possible: Option<RangeInclusive<usize>>,
}

impl From<Shift> for Found {
    fn from(shift: Shift) -> Self {
        Self { shift, companions: 0, also_possible: None }
    }
}

impl Detected {
    /// From the shift before the `index`-th to the one after it.
    pub fn around(&self, index: usize, points: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.found[before].shift.at);
        start..self.found.get(index + 1).map_or(points, |after| after.shift.at)
    }
}

pub(crate) fn detect(timeline: &Timeline, values: &[f64], threshold: f64, recall: &mut Recall) -> Detected {
    let exact = timeline.series.exact;
    let (shifts, residuals) = if exact && 2 * values.chunk_by(|a, b| a == b).count() <= values.len() + 2 {
        (every_move(values), Vec::new())
    } else {
        let segmentation = find_shifts_with(values, sensitivity(threshold), |search, end| {
            let is_settled = end < values.len() && end <= timeline.settled;
            if is_settled { recall_search(&search, recall) } else { search.run() }
        });
        (segmentation.shifts, segmentation.residuals)
    };
    let real = shifts.into_iter().filter(|shift| !is_made_by_seam(shift, timeline));
    Detected { found: real.map(Found::from).collect(), residuals }
}

fn recall_search(search: &WindowSearch, recall: &mut Recall) -> Segmentation {
    let WindowSearch { values, sensitivity: Sensitivity { least_size, least_brief_size }, own } = search;
    let (sizes, own) = ([*least_size, *least_brief_size], [own.start, own.end]);
    recall.or_compute(&[b"window", cast_slice(values), cast_slice(&sizes), cast_slice(&own)], || search.run())
}

/// Whether the shift is at `at`, or could be.
pub(crate) fn is_near(shift: &Shift, at: usize) -> bool {
    const NEAR: usize = 4;
    let (span, doubt) = (shift.span(), shift.profile.within(f32::MAX));
    (span.start.min(*doubt.start()).saturating_sub(NEAR)..span.end.max(*doubt.end()) + NEAR).contains(&at)
}

/// A sudden shift at a seam only counts if the measured values show it too.
fn is_made_by_seam(shift: &Shift, timeline: &Timeline) -> bool {
    const REACH: usize = 24;
    if !shift.span().is_empty() || !timeline.seams.iter().any(|&seam| is_near(shift, seam)) {
        return false;
    }
    let start = shift.at.saturating_sub(REACH);
    let measured = &timeline.measured[start..timeline.len().min(shift.at + REACH)];
    let confirmed = confirm_step(measured, shift.at - start, shift.size.abs() / 2.0, 0.0);
    shift.kind != ShiftKind::Step || confirmed.is_none_or(|step| step.size * shift.size < 0.0)
}

/// A count with no noise needs no statistics.
fn every_move(values: &[f64]) -> Vec<Shift> {
    let mut level = values[0];
    let moved = |(at, &value): (usize, &f64)| {
        let size = (value - level) / value.abs().max(level.abs());
        (size.abs() >= LEAST_CERTAIN_SIZE).then(|| {
            level = value;
            let (evidence, profile) = (f32::INFINITY, Profile::certain(at));
            Shift { at, kind: ShiftKind::Step, size: size as f32, evidence, modes: None, profile }
        })
    };
    values.iter().enumerate().filter_map(moved).collect()
}
