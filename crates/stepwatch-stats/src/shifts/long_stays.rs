//! Finds stays in one mode that are too long to be flips.
//!
//! A series that flips for a while and then settles fits two modes as a whole, and the fit takes a
//! step between the two levels for one more flip.

use statrs::function::beta::ln_beta;

use super::{LEAST_EVIDENCE, Profile, Shift, ShiftKind};

const LEAST_POINTS: usize = 24;
/// The other stays are never quite geometric, which is worth this many nats.
const MARGIN: f32 = 2.0;

/// The shifts at the inner ends of long stays. `is_high` gives each point's mode.
pub(super) fn find_long_stays(is_high: &[bool], gap: f32) -> Vec<Shift> {
    let stays: Vec<&[bool]> = is_high.chunk_by(|a, b| a == b).collect();
    // The evidence that a stay is unlike the shorter ones in its mode, and the chance that they go on.
    let judge = |stay: &&[bool]| {
        let others = stays.iter().filter(|other| other[0] == stay[0] && 2 * other.len() < stay.len());
        let (went_on, ended) =
            others.fold((0.5, 0.5), |(on, ended), it| (on + (it.len() - 1) as f64, ended + 1.0));
        let surprise = ln_beta(went_on, ended) - ln_beta(went_on + (stay.len() - 1) as f64, ended);
        (surprise as f32 - (stays.len() as f32).ln() - MARGIN, (went_on / (went_on + ended)) as f32)
    };
    let mut shifts = Vec::new();
    let mut at = 0;
    for pair in stays.windows(2) {
        at += pair[0].len();
        let long = [0, 1].map(|side| pair[side].len() >= LEAST_POINTS);
        let judged = (0..2).filter(|&side| long[side]).map(|side| (side, judge(&pair[side])));
        let strongest = judged.max_by(|a, b| a.1.0.total_cmp(&b.1.0));
        let Some((side, (evidence, staying))) = strongest.filter(|it| it.1.0 >= LEAST_EVIDENCE) else {
            continue;
        };
        // Beside flips, the stay's first or last points may be one more of them.
        let reach = if long == [true, true] { 0 } else { LEAST_POINTS / 2 };
        let first = if side == 0 { at - reach } else { at };
        let chances: Vec<f32> =
            (first..=first + reach).map(|point| point.abs_diff(at) as f32 * staying.ln()).collect();
        let size = if pair[1][0] { gap } else { -gap };
        let profile = Profile::new(first, &chances);
        shifts.push(Shift { at, kind: ShiftKind::Shape, size, evidence, modes: None, profile });
    }
    shifts
}
