//! A cut that the values alone do not prove. Another column can, since it had no part in choosing the place.

use crate::modes;
use crate::separators::{Candidate, Question, Target, rank};
use crate::ticks;

/// The nats by which a cut may fall short, if a column changes at that very place.
const WITH_WITNESS: f64 = 6.0;
/// Those by which it may fall short and still be mentioned.
const WORTH_A_WORD: f64 = 2.0;

pub(crate) enum Doubt {
    /// The mode of each value.
    Settled(Vec<usize>),
    /// The least value of what may be a second mode.
    Open(f64),
}

/// For values in which no modes were found.
pub(crate) fn second_look(values: &[f64], is_timed: bool, candidates: &[Candidate]) -> Option<Doubt> {
    let smooth = ticks::smooth(values, is_timed).values;
    let (cut, shortfall) = modes::near_cut(&smooth, WITH_WITNESS)?;
    let labels = modes::labels(&smooth, &[cut]);
    let target =
        Target { question: Question::Coincidence, values, labels: &labels, is_ordered: false, is_timed };
    if rank(&target, candidates).0.iter().any(|witness| !witness.restates) {
        return Some(Doubt::Settled(labels));
    }
    let upper = values.iter().zip(labels).filter(|it| it.1 == 1).map(|it| *it.0);
    upper.min_by(f64::total_cmp).filter(|_| shortfall <= WORTH_A_WORD).map(Doubt::Open)
}
