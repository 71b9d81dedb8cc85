//! The sequential rule: a group sequential design whose risk is split evenly between the looks, by
//! Bonferroni's inequality. That is a little more careful than Pocock's boundary (1977), and unlike it
//! assumes nothing about the tests, which here differ with the shape of the samples.

use stepwatch_model::comparison::{Comparison, FALSE_ALARM_RATE, Verdict};

/// Fewer runs rarely prove anything at a share of the risk, and often miss a second mode.
const FIRST_LOOK: usize = 8;
/// A change ends the runs early only on this share of its look's risk, as in the Haybittle-Peto rule. The
/// far tails of the tests are too thin for a few runs from overlapping modes.
const EARLY_SHARE: f64 = 0.1;
/// "Unchanged" rests on a 95% interval, which several looks would each give a chance to mislead. Half as
/// wide again, it holds 99.7%.
const WIDENING: f64 = 1.5;

/// Doubling counts that end with `most`. Each costs a share of the risk, so none comes just before the last.
pub fn looks(most: usize) -> Vec<usize> {
    let doubling = std::iter::successors(Some(FIRST_LOOK), |count| count.checked_mul(2));
    doubling.take_while(|&count| count + count / 2 <= most).chain([most]).collect()
}

/// Whether more runs would be wasted on this comparison.
pub(super) fn is_settled(comparison: &Comparison) -> bool {
    match comparison.verdict {
        Verdict::Regression | Verdict::Improvement => {
            comparison.p_value.is_none_or(|it| it.adjusted <= EARLY_SHARE * FALSE_ALARM_RATE)
        }
        Verdict::Inconclusive => false,
        Verdict::Unchanged if comparison.medians == [0.0; 2] => true,
        Verdict::Unchanged => comparison.change.and_then(|it| it.interval).is_none_or(|[low, high]| {
            low.midpoint(high).abs() + WIDENING * (high - low) / 2.0 <= comparison.threshold
        }),
    }
}
