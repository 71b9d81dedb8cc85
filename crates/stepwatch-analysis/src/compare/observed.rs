//! What the samples of one pair of measurements say, before the rest of the table is heard.

use stepwatch_model::comparison::Evidence;
use stepwatch_model::{Measurement, Unit, median};
use stepwatch_stats::Moments;
use stepwatch_stats::samples::{Difference, Mix, difference};

use super::axis::Axis;
use super::pairing::Pair;
use super::precedent::Precedent;
use super::summaries;

pub(super) struct Observed<'a> {
    pub pair: &'a Pair<'a>,
    pub medians: [f64; 2],
    pub axis: Axis,
    /// The policy's threshold, or its floor as a fraction of the base if that is more.
    pub threshold: f64,
    pub evidence: Evidence,
    /// How many observations each side has.
    pub counts: [usize; 2],
    /// There is none for an exact count, or with too few observations.
    pub difference: Option<Difference>,
    /// Every sample on both sides is the same number, and another process would give it too.
    pub is_constant: bool,
    /// The one process of a side is only a harness's estimate with its error.
    pub is_summarised: bool,
    /// The error of one process's value, where a process has several samples or gives its error.
    pub error_within_process: Option<f64>,
    /// The error that the allowance for the spread between processes added to the shift.
    pub allowed_error: f64,
    /// Of the shift, where an allowance was made.
    pub p_value_with_allowance: Option<f64>,
    /// The standard deviation of the observations within a side.
    pub spread: f64,
    /// How far apart the outermost modes lie, where there are several.
    pub mode_gap: Option<f64>,
    /// Some way of dealing the observations to the sides would part their medians by the threshold.
    pub could_reach_threshold: bool,
    /// Where the evidence is the past.
    pub precedent: Option<Precedent>,
}

impl<'a> Observed<'a> {
    pub fn untested(pair: &'a Pair<'a>, medians: [f64; 2], axis: Axis, evidence: Evidence) -> Self {
        Self {
            pair,
            medians,
            axis,
            threshold: threshold(pair, medians[0]),
            evidence,
            counts: [0; 2],
            difference: None,
            is_constant: false,
            is_summarised: false,
            error_within_process: None,
            allowed_error: 0.0,
            p_value_with_allowance: None,
            spread: 0.0,
            mode_gap: None,
            could_reach_threshold: false,
            precedent: None,
        }
    }

    pub fn new(pair: &'a Pair<'a>) -> Self {
        let sides = pair.sides;
        let medians = sides.map(Measurement::value);
        let samples = || sides.into_iter().flat_map(Measurement::samples);
        let axis = Axis::new(medians[0], samples());
        let threshold = threshold(pair, medians[0]);
        let evidence = evidence(sides, medians, threshold);

        let mut variances_within = Vec::new();
        let [base, diff] = sides.map(|side| match evidence {
            Evidence::Exact | Evidence::Past => Vec::new(),
            Evidence::Samples => side.samples().map(|value| axis.apply(value)).collect(),
            Evidence::Processes => (side.processes.iter())
                .map(|process| {
                    let estimate = summaries::estimate(process, axis);
                    variances_within.extend(estimate.map(|it| it.error.powi(2)));
                    estimate.map_or(axis.apply(process.values[0]), |it| it.value)
                })
                .collect(),
        });
        let error_within_process = (!variances_within.is_empty())
            .then(|| (variances_within.iter().sum::<f64>() / variances_within.len() as f64).sqrt());
        let only = (evidence == Evidence::Samples).then(|| sides.map(|side| &side.processes[0]));
        let summarised = only.and_then(|processes| summaries::difference(processes, axis));
        let is_summarised = summarised.is_some();
        let difference = summarised.or_else(|| difference(&base, &diff));
        let mode_gap = difference.as_ref().and_then(|it| it.mix.as_ref()).map(Mix::gap);
        let squares =
            |side: &[f64]| Moments::of(side.iter().copied()).variance * (side.len().max(1) - 1) as f64;
        let freedom = (base.len() + diff.len()).saturating_sub(2).max(1);
        // Equal timings from one process only show that the harness prints few digits.
        let is_timed = matches!(sides[0].unit, Unit::Nanoseconds | Unit::BytesPerSecond | Unit::PerSecond(_));
        let depends_on_luck = is_summarised || is_timed && evidence == Evidence::Samples && medians[0] != 0.0;
        Self {
            counts: [base.len(), diff.len()],
            difference,
            is_constant: !depends_on_luck && samples().all(|value| value == medians[0]),
            error_within_process,
            spread: ((squares(&base) + squares(&diff)) / freedom as f64).sqrt(),
            mode_gap,
            is_summarised,
            could_reach_threshold: is_summarised
                || mode_gap.is_some()
                || axis.change(widest_parting(&base, &diff)) >= threshold,
            ..Self::untested(pair, medians, axis, evidence)
        }
    }

    pub fn has_too_few_samples(&self) -> bool {
        self.difference.is_none() && self.evidence != Evidence::Exact
    }

    /// Nothing is tested where nothing varies.
    pub fn tested(&self) -> Option<&Difference> {
        self.difference.as_ref().filter(|_| !self.is_constant)
    }

    pub fn mix_p_value(&self) -> Option<f64> {
        let mix = self.tested()?.mix.as_ref()?;
        Some(match self.evidence {
            // Samples of one process come in streaks, and the allowance must hold here too.
            Evidence::Samples => mix.p_value().max(mix.whole.with_added_error(self.allowed_error).p_value()),
            Evidence::Exact | Evidence::Processes | Evidence::Past => mix.p_value(),
        })
    }

    /// The standard error of the shift, for observations whose spread is 1.
    pub fn error_per_spread(&self) -> f64 {
        self.counts.iter().map(|&count| 1.0 / count as f64).sum::<f64>().sqrt()
    }
}

fn threshold(pair: &Pair, base: f64) -> f64 {
    pair.threshold.max(pair.floor.filter(|_| base != 0.0).map_or(0.0, |floor| floor / base.abs()))
}

/// The most that the medians could differ if the observations were dealt to the sides anew.
fn widest_parting(base: &[f64], diff: &[f64]) -> f64 {
    let mut pooled = [base, diff].concat();
    pooled.sort_unstable_by(f64::total_cmp);
    match base.len().min(diff.len()) {
        0 => 0.0,
        fewer => median(&pooled[pooled.len() - fewer..]) - median(&pooled[..fewer]),
    }
}

fn evidence(sides: [&Measurement; 2], medians: [f64; 2], threshold: f64) -> Evidence {
    // A count that is called exact but wanders toward the threshold is tested like a timing.
    let is_steady = |side: usize| {
        let reach = threshold / 4.0 * medians[side].abs();
        sides[side].exact && sides[side].samples().all(|value| (value - medians[side]).abs() <= reach)
    };
    if is_steady(0) && is_steady(1) {
        Evidence::Exact
    } else if sides.iter().all(|side| side.processes.len() == 1) {
        Evidence::Samples
    } else {
        Evidence::Processes
    }
}
