//! Adjusts each p-value for the other tests of the table.

use stepwatch_model::comparison::PValue;
use stepwatch_stats::samples::holm;

use super::large::LargeShifts;
use super::observed::Observed;
use super::spikes;

/// Modes elsewhere in the table could mimic a shift if they lie at least this share of it apart.
const COMPARABLE_GAP: f64 = 2.0 / 3.0;
/// One benchmark with modes says nothing of the others.
const LEAST_WITNESSES: usize = 2;

/// For each row, the p-values of its shift and of its mix.
pub(super) fn p_values(rows: &[Observed]) -> Vec<[Option<PValue>; 2]> {
    let mut gaps: Vec<f64> = rows.iter().filter_map(|row| row.mode_gap).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    let tested = rows.iter().filter(|row| row.tested().is_some()).count() as f64;
    // A series may stay in a mode for many commits, so a mix against the past proves nothing.
    let mix_to_prove = |row: &Observed| row.mix_p_value().filter(|_| row.precedent.is_none());
    let alone = |row: &Observed| [row.tested().map(|difference| difference.p_value), mix_to_prove(row)];
    let alone: Vec<[Option<f64>; 2]> = rows.iter().map(alone).collect();

    // A test that could not raise an alarm, however the samples were dealt to the sides, takes no
    // share of the risk (Tarone 1990).
    let contenders = rows.iter().zip(&alone).filter(|(row, _)| row.could_reach_threshold);
    let contenders: Vec<f64> = contenders.flat_map(|(_, tests)| tests).flatten().copied().collect();
    let mut by_holm = holm(&contenders).into_iter();
    let large = LargeShifts::of(rows);
    let adjust = |(row, tests): (&Observed, [Option<f64>; 2])| {
        let [shift, mix] = tests.map(|alone| {
            let adjusted = if row.could_reach_threshold && alone.is_some() { by_holm.next() } else { None };
            alone.map(|alone| PValue { alone, adjusted: adjusted.unwrap_or((alone * tested).min(1.0)) })
        });
        let as_large = large.adjusted(row).unwrap_or(1.0);
        let shift = shift.map(|it| PValue { adjusted: it.adjusted.min(as_large), ..it });
        // The luck of a process can strike any row, however tight its samples.
        let by_luck = row.p_value_with_allowance.unwrap_or(0.0);
        let mimicked = chance_of_parting(row, &gaps);
        let guard = |it: PValue| PValue {
            alone: it.alone.max(by_luck),
            adjusted: it.adjusted.max(by_luck * tested).max(mimicked).min(1.0),
        };
        [shift.map(guard), mix.or_else(|| Some(PValue { alone: row.mix_p_value()?, adjusted: 1.0 }))]
    };
    let mut p_values: Vec<_> = rows.iter().zip(alone).map(adjust).collect();
    spikes::guard(rows, p_values.iter_mut().map(|[shift, _]| shift));
    p_values
}

/// The chance that, of the rows whose modes are about as far apart as this shift, one has each side
/// fall wholly into one mode. Nothing in that row would show it. It matters only for a few observations.
fn chance_of_parting(row: &Observed, sorted_gaps: &[f64]) -> f64 {
    let least_gap = COMPARABLE_GAP * row.tested().map_or(0.0, |difference| difference.shift.value.abs());
    let witnesses = sorted_gaps.len() - sorted_gaps.partition_point(|&gap| gap < least_gap);
    // A summary stands for many samples.
    if witnesses < LEAST_WITNESSES || row.is_summarised {
        return 0.0;
    }
    witnesses as f64 * 2.0 * 0.5_f64.powf((row.counts[0] + row.counts[1]) as f64)
}
