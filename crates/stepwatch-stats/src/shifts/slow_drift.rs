//! Finds drift too slow to show within one window, by searching the medians of blocks of points.

use super::{Profile, Sensitivity, Shift, ShiftKind, WINDOW, search_windows};

const BLOCK: usize = 16;

/// Looks between the sudden `shifts`. A drift replaces the ramps that were pieces of it.
pub(super) fn add_slow_drifts(shifts: &mut Vec<Shift>, values: &[f64], sensitivity: Sensitivity) {
    let sudden = shifts.iter().filter(|shift| shift.span().is_empty()).map(|shift| shift.at);
    let bounds: Vec<usize> = [0].into_iter().chain(sudden).chain([values.len()]).collect();
    for pair in bounds.windows(2).filter(|pair| pair[1] - pair[0] > WINDOW) {
        let blocks = values[pair[0]..pair[1]].as_chunks::<BLOCK>().0;
        let medians: Vec<f64> = blocks.iter().map(middle).collect();
        for coarse in search_windows(&medians, sensitivity).shifts {
            let points = pair[0] + coarse.span().start * BLOCK..pair[0] + coarse.span().end * BLOCK;
            let overlaps = |shift: &Shift| shift.span().start < points.end && points.start < shift.span().end;
            let is_opposed = shifts.iter().any(|shift| overlaps(shift) && shift.size * coarse.size < 0.0);
            if points.len() > WINDOW / 2 && !is_opposed {
                shifts.retain(|shift| !overlaps(shift));
                let at = points.start.midpoint(points.end);
                shifts.push(Shift {
                    at,
                    kind: ShiftKind::Ramp(points),
                    modes: None,
                    profile: Profile::certain(at),
                    ..coarse
                });
            }
        }
    }
    shifts.sort_by_key(|shift| shift.at);
}

/// The median of the medians of four quarters: nearly the median, at a fraction of its cost.
fn middle(block: &[f64; BLOCK]) -> f64 {
    let of_four = |&[a, b, c, d]: &[f64; 4]| a.min(b).max(c.min(d)).midpoint(a.max(b).min(c.max(d)));
    let quarters = block.as_chunks::<4>().0;
    of_four(&std::array::from_fn(|quarter| of_four(&quarters[quarter])))
}
