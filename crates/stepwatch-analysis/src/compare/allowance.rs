//! The spread between processes, where a comparison has too few processes to measure it.
//!
//! The rest of the table is the best witness: most benchmarks do not change, so what their shifts
//! scatter beyond their own errors is the luck of a process (Efron's empirical null, 2004).

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use stepwatch_model::comparison::Evidence;
use stepwatch_model::{format_percent, median};
use stepwatch_stats::robust::MAD_TO_SPREAD;

use super::observed::Observed;

/// Assumed even where the table shows less: memory layout alone moves a timing about this much.
const LEAST_SPREAD: f64 = 0.01;
/// A wider scatter is more likely many real changes, which must not excuse one another.
const MOST_SPREAD: f64 = 0.05;
/// Fewer comparisons of a metric do not show their scatter.
const LEAST_WITNESSES: usize = 10;
/// What the allowance is worth beside a few processes' own spread, in degrees of freedom.
const PRIOR_FREEDOM: f64 = 4.0;
/// Two standard errors of a median absolute deviation of one value, as a share of it.
const SCATTER_MARGIN: f64 = 2.33;
/// Processes a side, from which on a comparison's own processes can show their modes.
const FEWEST_FOR_MODES: usize = 5;
/// Processes that spread this many times wider than expected are taken to fall into modes.
const OUTLYING_SPREAD: f64 = 3.0;

pub(super) struct Allowances {
    given: Option<f64>,
    by_metric: BTreeMap<String, f64>,
}

impl Allowances {
    pub fn new(rows: &[Observed], given: Option<f64>) -> Self {
        let mut witnesses: BTreeMap<&str, Vec<&Observed>> = BTreeMap::new();
        for row in rows.iter().filter(|row| needs_allowance(row)) {
            witnesses.entry(&row.pair.sides[0].metric).or_default().push(row);
        }
        let by_metric = witnesses.into_iter().map(|(metric, rows)| (metric.into(), spread_of(&rows)));
        Self { given, by_metric: by_metric.collect() }
    }

    fn spread_for(&self, row: &Observed) -> f64 {
        let shown = || self.by_metric.get(&*row.pair.sides[0].metric).copied();
        self.given.or_else(shown).unwrap_or(LEAST_SPREAD)
    }

    pub fn apply(&self, row: &mut Observed) {
        if !needs_allowance(row) {
            return;
        }
        let (spread, error_per_spread) = (self.spread_for(row), row.error_per_spread());
        let Some(difference) = &mut row.difference else { return };
        if let Some(within) = row.error_within_process {
            let expected = spread.hypot(within);
            difference.shift = difference.shift.moderated(expected * error_per_spread, PRIOR_FREEDOM);
            if row.counts.iter().any(|&count| count < FEWEST_FOR_MODES) {
                // So few processes could always be called two modes, and more runs must not be worse than
                // one. Whether processes do fall into modes is left to the table to show.
                difference.p_value = difference.shift.p_value();
                row.mode_gap = (row.spread > OUTLYING_SPREAD * expected).then_some(2.0 * row.spread);
            }
        } else {
            // A little luck can carry all the samples of a process over a timer's tick.
            let rounding = (difference.tick / 12.0_f64.sqrt()).min(spread);
            row.allowed_error = spread.hypot(rounding) * SQRT_2;
            difference.shift = difference.shift.with_added_error(row.allowed_error);
        }
        row.p_value_with_allowance = Some(difference.shift.p_value());
    }

    pub fn note(&self, rows: &[Observed]) -> Option<String> {
        let alone = || rows.iter().filter(|row| row.evidence == Evidence::Samples && needs_allowance(row));
        let spreads = || alone().map(|row| self.spread_for(row));
        let [least, most] = [spreads().reduce(f64::min)?, spreads().reduce(f64::max)?].map(format_percent);
        let spread = if least == most { least } else { format!("{least} to {most}") };
        Some(format!(
            "Samples from one process a side cannot show how much another process would differ, so the \
             intervals allow {spread} for that. To measure it, give several runs a side with --base and --diff."
        ))
    }
}

/// Processes of one sample each show their own spread in full, and a count does not depend on luck.
fn needs_allowance(row: &Observed) -> bool {
    let hides_spread = row.evidence == Evidence::Samples || row.error_within_process.is_some();
    hides_spread && row.difference.is_some() && !row.is_constant && !row.pair.sides[0].exact
}

fn spread_of(rows: &[&Observed]) -> f64 {
    let shifts = |evidence: Evidence| {
        let rows = rows.iter().filter(move |row| row.evidence == evidence);
        rows.filter_map(|row| Some((*row, row.difference.as_ref()?.shift)))
    };
    let typical = |values: Vec<f64>| (values.len() >= LEAST_WITNESSES).then(|| median(&values));
    let from_scatter = || {
        let center = typical(shifts(Evidence::Samples).map(|(_, shift)| shift.value).collect())?;
        let deviation =
            typical(shifts(Evidence::Samples).map(|(_, it)| (it.value - center).abs()).collect())?;
        let error = typical(shifts(Evidence::Samples).map(|(_, shift)| shift.error).collect())?;
        let witnesses = shifts(Evidence::Samples).count() as f64;
        let scatter = f64::from(MAD_TO_SPREAD) * deviation * (1.0 + SCATTER_MARGIN / witnesses.sqrt());
        Some((scatter.powi(2) - error.powi(2)) / 2.0)
    };
    let between_processes = shifts(Evidence::Processes)
        .map(|(row, _)| row.spread.powi(2) - row.error_within_process.unwrap_or(0.0).powi(2));
    let variance = typical(between_processes.collect()).or_else(from_scatter).unwrap_or(0.0);
    variance.max(0.0).sqrt().clamp(LEAST_SPREAD, MOST_SPREAD)
}
