//! A second chance for a shift well past the threshold, which few rows are noisy enough to mimic.
//!
//! Bonferroni's correction multiplies a p-value by the number of rows. Here each row adds only the
//! smaller of that p-value and its own chance of so large a shift.

use super::observed::Observed;

/// A shift is large from this many times the threshold on.
const LARGE: f64 = 1.5;
/// The risk that large shifts get on top of the table's, as a share of it. Only one direction fails a
/// gate, so the gate's risk stays below the table's.
const SHARE_OF_RISK: f64 = 0.5;

pub(super) struct LargeShifts {
    /// Each tested row's chance of one, ascending.
    chances: Vec<f64>,
    /// Of the first so many chances.
    sums: Vec<f64>,
}

impl LargeShifts {
    pub fn of(rows: &[Observed]) -> Self {
        let mut chances: Vec<f64> = rows.iter().filter_map(chance).collect();
        chances.sort_unstable_by(f64::total_cmp);
        let mut sums = vec![0.0];
        chances.iter().for_each(|chance| sums.push(sums[sums.len() - 1] + chance));
        Self { chances, sums }
    }

    /// The adjusted p-value of a row's shift, if that is large.
    pub fn adjusted(&self, row: &Observed) -> Option<f64> {
        let is_large = |shift: f64| row.precedent.is_none() && shift.abs() >= least_size(row);
        let p_value = row.tested().filter(|difference| is_large(difference.shift.value))?.p_value;
        let rarer = self.chances.partition_point(|&chance| chance < p_value);
        let expected = self.sums[rarer] + p_value * (self.chances.len() - rarer) as f64;
        Some(expected.max(p_value) / SHARE_OF_RISK)
    }
}

fn least_size(row: &Observed) -> f64 {
    (LARGE * row.threshold).ln_1p()
}

fn chance(row: &Observed) -> Option<f64> {
    let shift = row.tested()?.shift;
    if row.precedent.is_some() {
        return Some(1.0);
    }
    // Each side may fall into a mode of its own, but for one observation at most.
    let count = (row.counts[0] + row.counts[1]) as f64;
    let has_wide_modes = row.mode_gap.is_some_and(|gap| gap >= least_size(row));
    let parting = if has_wide_modes { 2.0 * (1.0 + count) * 0.5_f64.powf(count) } else { 0.0 };
    Some(shift.chance_of_reaching(least_size(row)) + parting)
}
