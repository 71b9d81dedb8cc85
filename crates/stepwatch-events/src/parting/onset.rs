//! Where a difference begins: the least-squares start of a step or a ramp in the gap between the groups,
//! summed over the signals that differ.

use stepwatch_model::median;

use super::mean;
use super::signal::Signal;

/// How much better a run's own place must fit than the common one, in variances: about four spreads.
const CLEARLY: f64 = 16.0;

/// Places nearer than this share of the events are one place.
const NEAR: f64 = 0.02;

/// A signal that differs.
pub(super) struct Lead<'a> {
    pub fast: Vec<Signal<'a>>,
    pub slow: Vec<Signal<'a>>,
    /// The slow runs' level less the fast runs', where that is clearest.
    pub gap: f64,
    /// Where that stretch ends. What follows may be alike again.
    pub end: usize,
}

impl Lead<'_> {
    /// The fast runs' mean at each event, or around it where none of them has the field.
    fn reference(&self) -> Vec<f64> {
        let mut means: Vec<f64> =
            (0..self.end).map(|event| mean(self.fast.iter().map(|run| run.at(event)))).collect();
        for block in means.chunks_mut(self.end.div_ceil(32)) {
            let around = mean(block.iter().copied());
            block.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = around);
        }
        means
    }

    /// How far these slow runs are from the reference at each event, as a share of the gap.
    fn departure(&self, runs: &[Signal], reference: &[f64]) -> Vec<f64> {
        let at = |(event, usual)| (mean(runs.iter().map(|run| run.at(event))) - usual) / self.gap;
        reference.iter().enumerate().map(at).collect()
    }
}

/// How many events are alike, for the slow runs as a group.
pub(super) fn common(leads: &[Lead]) -> usize {
    let mut fit = Vec::new();
    for lead in leads {
        add(&mut fit, &gains(&lead.departure(&lead.slow, &lead.reference()), false));
    }
    peak(&fit)
}

/// The slow runs' own places, ascending, if they clearly have no common one.
pub(super) fn scattered(leads: &[Lead], events: usize) -> Option<Vec<usize>> {
    let mut fits = vec![Vec::new(); leads.first()?.slow.len()];
    for lead in leads {
        let reference = lead.reference();
        for (fit, run) in fits.iter_mut().zip(&lead.slow) {
            add(fit, &gains(&lead.departure(&[*run], &reference), true));
        }
    }
    fits.retain(|fit| fit[peak(fit)] > CLEARLY);
    let mut places: Vec<usize> = fits.iter().map(|fit| peak(fit)).collect();
    places.sort_unstable();
    let middle = *places.get(places.len() / 2)?;
    let disagrees = |fit: &&Vec<f64>| {
        let own = peak(fit);
        own.abs_diff(middle) as f64 > (NEAR * events as f64).max(1.0) && fit[own] - fit[middle] > CLEARLY
    };
    (4 * fits.iter().filter(disagrees).count() >= fits.len()).then_some(places)
}

/// For each start, the squares that a rise from there explains, in variances. The level before it is zero,
/// or with `has_offset` whatever fits, since one run has a level of its own.
fn gains(departure: &[f64], has_offset: bool) -> Vec<f64> {
    let noise = variance(departure);
    let present = departure.iter().filter(|value| !value.is_nan()).count() as f64;
    let (offset, weight) =
        if has_offset { (mean(departure.iter().copied()), present.recip()) } else { (0.0, 0.0) };
    let gain = |product: f64, sum: f64, squares: f64| match squares - weight * sum * sum {
        spread if spread > 1e-6 => product.max(0.0).powi(2) / spread / noise,
        _ => 0.0,
    };
    // Sums over the events from the start on: of 1 and the value for a step, of the height for a ramp.
    let (mut count, mut total, mut heights, mut squares, mut product) = (0.0, 0.0, 0.0, 0.0, 0.0);
    let mut gains = vec![0.0; departure.len()];
    for (start, value) in departure.iter().enumerate().rev() {
        if !value.is_nan() {
            (count, total) = (count + 1.0, total + value - offset);
        }
        squares += 2.0 * heights + count;
        (heights, product) = (heights + count, product + total);
        gains[start] = gain(total, count, count).max(gain(product, heights, squares));
    }
    gains
}

/// The noise of one event, or more if whole stretches move together.
fn variance(departure: &[f64]) -> f64 {
    let values: Vec<f64> = departure.iter().copied().filter(|value| !value.is_nan()).collect();
    let moves =
        |values: &[f64]| values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / 2.0).collect::<Vec<_>>();
    let size = values.len().div_ceil(32).max(1);
    let blocks = moves(&values.chunks(size).map(|block| mean(block.iter().copied())).collect::<Vec<_>>());
    // The median of a squared normal value is 0.455 of its mean.
    let slow_noise = if blocks.len() >= 8 { size as f64 * median(&blocks) / 0.455 } else { 0.0 };
    // A signal without noise must not drown out the others.
    mean(moves(&values)).max(slow_noise).max(0.01)
}

fn add(fit: &mut Vec<f64>, gains: &[f64]) {
    fit.resize(fit.len().max(gains.len()), 0.0);
    fit.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain);
}

/// The last of equals, since events that lack a field say nothing of it.
fn peak(fit: &[f64]) -> usize {
    (0..fit.len()).max_by(|&a, &b| fit[a].total_cmp(&fit[b])).unwrap_or(0)
}
