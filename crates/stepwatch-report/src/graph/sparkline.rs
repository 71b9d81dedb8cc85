//! A change as a row of block characters.

use stepwatch_model::{Change, ChangeKind};

use crate::Report;
use crate::excerpt::{Excerpt, condense};

pub(crate) const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// More points to a block would smooth away the noise that a reader judges the change against.
const MOST_POINTS_PER_BLOCK: usize = 4;

/// The two sides of a change, on one scale.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sparkline {
    pub before: String,
    pub after: String,
}

impl Sparkline {
    /// Each side gets at most `blocks` characters.
    pub fn new(report: &Report, change: &Change, blocks: usize) -> Self {
        let excerpt = Excerpt::of(report, change);
        let reach = match change.kind {
            ChangeKind::Step => blocks * MOST_POINTS_PER_BLOCK,
            ChangeKind::Drift => excerpt.values.len(),
            // Medians would hide the very thing that changed.
            ChangeKind::Noise | ChangeKind::Modes => blocks,
        };
        let start = change.before.points.start.max(change.point.saturating_sub(reach));
        let end = change.after.points.end.min(change.point + reach);
        let sides = [start..change.point, change.point..end];
        let sides = sides.map(|points| condense(excerpt.values_at(points), blocks));
        let low = sides.iter().flatten().copied().fold(f64::MAX, f64::min);
        let high = sides.iter().flatten().copied().fold(f64::MIN, f64::max);
        let block = |value: &f64| BLOCKS[(((value - low) / (high - low) * 7.0).round() as usize).min(7)];
        let [before, after] = sides.map(|values| values.iter().map(block).collect());
        Self { before, after }
    }
}
