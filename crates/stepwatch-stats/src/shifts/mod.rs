//! Finds where a series shifts.
//!
//! Each window of a series is fitted with flat levels ([`propose`]); the fit's cuts are judged on
//! ranks ([`judge`], [`crowded`], [`prune`]), placed ([`locate`]) and told from ramps ([`ramp`]); then what lies between
//! them is searched for changes of noise and modes ([`shape`]). `docs/detection.md` has the reasons.

mod at_known_place;
mod crowded;
mod either_mode;
mod judge;
mod landing;
mod locate;
mod long_stays;
mod noise;
mod profile;
mod propose;
mod prune;
mod ramp;
mod shape;
mod slow_drift;
mod vacancy;
mod viterbi;
mod window;

use std::ops::Range;

pub use at_known_place::{confirm_step, locate_step};
pub use profile::Profile;
use serde::{Deserialize, Serialize};
use window::Window;

use crate::Scale;

/// The most points that are fitted together.
const WINDOW: usize = 512;
/// The points at each end of a window that only give context to the shifts between them.
const MARGIN: usize = 64;
/// Two windows may place one shift this far apart.
const SEAM: usize = 8;
/// The most points that ramps are joined over, which bounds how far back a new point reaches.
const LONGEST_RAMP: usize = 2048;
/// No test can tell a shift from chance in fewer points.
const LEAST_POINTS: usize = 8;
/// The evidence, in nats, that a shift needs on its own: about one chance in 8,000.
pub const LEAST_EVIDENCE: f32 = 9.0;

/// How large a shift must be to be listed, as fractions of the level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sensitivity {
    /// For a level that lasts. The fewer points it has, the larger the shift must be...
    pub least_size: f32,
    /// ...but a shift of this size is listed however brief.
    pub least_brief_size: f32,
}

impl Sensitivity {
    /// For values whose scale means nothing.
    pub const ANY_SIZE: Self = Self { least_size: 0.0, least_brief_size: 0.0 };

    /// Noise finer than this cannot affect a shift of the least size, and would only slow the search.
    fn least_noise(self) -> f32 {
        (self.least_size / 3.0).max(1e-6)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ShiftKind {
    Step,
    /// A gradual move over these points.
    Ramp(Range<usize>),
    /// The noise or the modes changed.
    Shape,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// The first point after the shift.
    pub at: usize,
    pub kind: ShiftKind,
    /// The move of the level, on the [`Scale`].
    pub size: f32,
    /// The negative logarithm of the chance that noise alone made it.
    pub evidence: f32,
    /// Where two modes moved together: the low and the high one before, then those after.
    pub modes: Option<[[f64; 2]; 2]>,
    pub profile: Profile,
}

impl Shift {
    /// The same shift, in a series with `by` more points before it.
    pub fn moved(self, by: usize) -> Self {
        let kind = match self.kind {
            ShiftKind::Ramp(points) => ShiftKind::Ramp(points.start + by..points.end + by),
            kind => kind,
        };
        Self { at: self.at + by, kind, profile: self.profile.moved(by), ..self }
    }

    /// The points over which the level moves; none for a sudden shift.
    pub fn span(&self) -> Range<usize> {
        match &self.kind {
            ShiftKind::Ramp(points) => points.clone(),
            _ => self.at..self.at,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Segmentation {
    /// Ascending.
    pub shifts: Vec<Shift>,
    /// Each point's distance from its level, in 32nds of the noise.
    pub residuals: Vec<i8>,
}

/// The search of one window: the costly part of [`find_shifts`].
#[derive(Debug, Clone)]
pub struct WindowSearch<'a> {
    pub values: &'a [f64],
    pub sensitivity: Sensitivity,
    /// The places in `values` that get their residuals from this window.
    pub own: Range<usize>,
}

impl WindowSearch<'_> {
    /// Depends on the fields alone. Positions count from the window's start.
    pub fn run(&self) -> Segmentation {
        let scale = Scale::of(self.values);
        let scaled = scale.apply_all(self.values);
        let window = Window::fit(&scaled, self.sensitivity);
        let shifts = window.shifts(scale);
        if self.own.is_empty() {
            return Segmentation { shifts, residuals: Vec::new() };
        }
        let residuals = &window.residuals()[self.own.clone()];
        Segmentation { shifts, residuals: residuals.iter().map(|residual| (residual * 32.0) as i8).collect() }
    }
}

/// The shifts of finite `values`.
///
/// Windows lie at fixed positions, so appending a point leaves every shift before the last window
/// as it was, except a drift that runs into that window.
pub fn find_shifts(values: &[f64], sensitivity: Sensitivity) -> Segmentation {
    find_shifts_with(values, sensitivity, |search, _| search.run())
}

/// As [`find_shifts`], for a caller that remembers searches. `run` is given each one, with the point
/// before which its window ends, and must answer as [`WindowSearch::run`] does.
pub fn find_shifts_with(
    values: &[f64],
    sensitivity: Sensitivity,
    run: impl FnMut(WindowSearch, usize) -> Segmentation,
) -> Segmentation {
    let mut found = search_windows_with(values, sensitivity, run);
    slow_drift::add_slow_drifts(&mut found.shifts, values, sensitivity);
    found
}

fn search_windows(values: &[f64], sensitivity: Sensitivity) -> Segmentation {
    search_windows_with(values, sensitivity, |search, _| search.run())
}

fn search_windows_with(
    values: &[f64],
    sensitivity: Sensitivity,
    mut run: impl FnMut(WindowSearch, usize) -> Segmentation,
) -> Segmentation {
    let mut found = Segmentation { shifts: Vec::new(), residuals: Vec::with_capacity(values.len()) };
    let mut settled = 0_usize;
    while settled < values.len() && values.len() >= LEAST_POINTS {
        let end = values.len().min(settled.saturating_sub(MARGIN) + WINDOW);
        let start = settled.saturating_sub(MARGIN).min(end.saturating_sub(WINDOW / 2));
        let frontier = if end == values.len() { end } else { end - MARGIN };
        let own = settled - start..frontier - start;
        let mut window = run(WindowSearch { values: &values[start..end], sensitivity, own }, end);
        let mut shifts: Vec<Shift> = window.shifts.into_iter().map(|it| it.moved(start)).collect();
        shifts.retain(|shift| shift.at < frontier && is_new(shift, found.shifts.last(), settled));
        found.shifts.append(&mut shifts);
        found.residuals.append(&mut window.residuals);
        settled = frontier;
    }
    found.residuals.resize(values.len(), 0);
    found.shifts = ramp::join_ramps(found.shifts, values, sensitivity.least_noise());
    found
}

/// Whether a window's shift is one that the windows before it, which end at `settled`, lack.
fn is_new(shift: &Shift, last: Option<&Shift>, settled: usize) -> bool {
    let doubt = shift.profile.within(f32::MAX);
    let repeats = |last: &Shift| {
        let alike = (last.size > 0.0) == (shift.size > 0.0);
        last.at >= shift.at || alike && doubt.start() <= last.profile.within(f32::MAX).end()
    };
    (shift.at + SEAM >= settled || *doubt.end() >= settled) && !last.is_some_and(repeats)
}
