//! From what was observed to a verdict.

use stepwatch_model::Direction;
use stepwatch_model::comparison::{
    ComparedMode, Comparison, Evidence, PValue, Reason, RelativeChange, Verdict,
};
use stepwatch_stats::samples::{Difference, Estimate, SharedMode};

use super::needed;
use super::observed::Observed;

/// The p-value, under Gaussian noise, below which a point is either a change or a spike.
const BEYOND_NOISE: f64 = 1e-4;

struct Judgement {
    verdict: Verdict,
    reason: Reason,
    /// Infinite from a base of zero.
    change: RelativeChange,
}

/// `p_values` are those of the shift and of the mix. `level` is what one test alone must reach.
pub(super) fn judge(row: &Observed, p_values: [Option<PValue>; 2], level: f64) -> Comparison {
    let [shift_p_value, mix_p_value] = p_values;
    let Judgement { verdict, reason, change } = match row.tested() {
        Some(difference) => by_tests(row, difference, p_values.map(|it| it.is_some_and(PValue::is_proof))),
        None => by_medians(row),
    };
    let (verdict, reason) = in_light_of_past(row, verdict, reason, change.size);
    let is_across_machines = row.precedent.as_ref().is_some_and(|it| it.is_across_machines);
    let sides = row.pair.sides;
    let mode = |mode: &SharedMode| ComparedMode {
        centers: mode.centers.map(|center| center.map(|center| row.axis.undo(center))),
        shares: [0, 1].map(|side| mode.counts[side] as f64 / row.counts[side] as f64),
    };
    let mix = row.difference.as_ref().and_then(|difference| difference.mix.as_ref());
    let is_finite = change.size.is_finite() && change.interval.iter().flatten().all(|it| it.is_finite());
    Comparison {
        benchmark: row.pair.benchmark.to_string(),
        metric: sides[0].metric.to_string(),
        config: row.pair.config.clone().into_owned(),
        unit: sides[0].unit.clone(),
        better: sides[0].better,
        medians: row.medians,
        samples: sides.map(|side| side.samples().count()),
        processes: sides.map(|side| side.processes.len()),
        evidence: row.evidence,
        past_points: row.precedent.as_ref().map(|precedent| precedent.points),
        change: (is_finite && !is_across_machines).then_some(change),
        threshold: row.threshold,
        verdict,
        reason,
        p_value: if reason == Reason::MixChanged { mix_p_value } else { shift_p_value },
        needed: (verdict == Verdict::Inconclusive).then(|| needed::to_decide(row, reason, level)).flatten(),
        modes: mix.iter().flat_map(|mix| &mix.modes).map(mode).collect(),
        mix_p_value,
    }
}

/// Says what kept a past from deciding.
fn in_light_of_past(row: &Observed, verdict: Verdict, reason: Reason, change: f64) -> (Verdict, Reason) {
    let Some(precedent) = &row.precedent else { return (verdict, reason) };
    let is_proven = matches!(verdict, Verdict::Regression | Verdict::Improvement);
    let is_one_mode = row.difference.as_ref().is_none_or(|difference| difference.mix.is_none());
    // With one mode, only an unusual base takes the medians' change out of the interval.
    let of_medians = row.axis.change_to(row.medians[1]);
    let is_at_odds = is_one_mode && of_medians != change && matters(row, of_medians) != matters(row, change);
    let reason = match &row.difference {
        None if precedent.is_across_machines => Reason::OtherMachine,
        None if verdict == Verdict::Inconclusive => Reason::ShortPast,
        _ if precedent.has_head_start && !is_proven => Reason::UnusualBase,
        Some(_) if is_at_odds => Reason::UnusualBase,
        Some(difference) if reason == Reason::Unproven && difference.shift.p_value() <= BEYOND_NOISE => {
            Reason::PossibleSpike
        }
        _ => return (verdict, reason),
    };
    (Verdict::Inconclusive, reason)
}

/// Whether a change is worth a verdict. From zero, only the policy's floor can say that it is not.
pub(super) fn matters(row: &Observed, change: f64) -> bool {
    let is_below_floor =
        || row.pair.floor.is_some_and(|floor| row.medians[0] == 0.0 && row.medians[1].abs() < floor);
    // 105 over 100 must reach 5%, however it rounds.
    change != 0.0 && change.abs() >= row.threshold * (1.0 - 1e-9) && !is_below_floor()
}

fn proven(row: &Observed, reason: Reason, change: RelativeChange) -> Judgement {
    Judgement { verdict: Direction::of(change.size > 0.0, row.pair.sides[0].better).into(), reason, change }
}

fn by_medians(row: &Observed) -> Judgement {
    let size = row.axis.change_to(row.medians[1]);
    // Nothing is allocated or counted on either side: there is no noise to doubt.
    if row.has_too_few_samples() && row.medians != [0.0; 2] {
        let change = RelativeChange { size, interval: None };
        return Judgement { verdict: Verdict::Inconclusive, reason: Reason::TooFewSamples, change };
    }
    let change = RelativeChange { size, interval: Some([size; 2]) };
    if row.evidence == Evidence::Exact && matters(row, size) {
        return proven(row, Reason::Shift, change);
    }
    Judgement { verdict: Verdict::Unchanged, reason: Reason::WithinThreshold, change }
}

fn by_tests(row: &Observed, difference: &Difference, [is_shifted, is_remixed]: [bool; 2]) -> Judgement {
    let of_medians = row.axis.change_to(row.medians[1]);
    let describe = |estimate: Estimate| {
        let [low, high] = estimate.interval();
        // People check a change against the two medians, so theirs is kept wherever it is credible.
        let is_credible = (low..=high).contains(&row.axis.shift_to(row.medians[1]));
        let size = if is_credible { of_medians } else { row.axis.change(estimate.value) };
        RelativeChange { size, interval: Some([low, high].map(|shift| row.axis.change(shift))) }
    };
    let shift = describe(difference.shift);
    let remixed = difference.mix.as_ref().filter(|_| is_remixed);
    let whole = remixed.map(|mix| describe(mix.whole.with_added_error(row.allowed_error)));
    // Modes that moved one way while their shares moved the other are judged by the sum of both.
    let is_outweighed = whole.is_some_and(|it| !matters(row, it.size) || it.size * shift.size < 0.0);
    if is_shifted && matters(row, shift.size) && !is_outweighed {
        return proven(row, Reason::Shift, shift);
    }
    if let Some(whole) = whole.filter(|whole| matters(row, whole.size)) {
        return proven(row, Reason::MixChanged, whole);
    }

    let change = whole.unwrap_or(shift);
    let is_ruled_out = !change.interval.iter().flatten().any(|&end| matters(row, end));
    if row.medians == [0.0; 2] || (is_ruled_out && !matters(row, of_medians)) {
        return Judgement { verdict: Verdict::Unchanged, reason: Reason::WithinThreshold, change };
    }
    let reason = if matters(row, change.size) {
        Reason::Unproven
    } else if difference.mix.is_some() && !is_remixed && matters(row, of_medians) {
        Reason::MixWithinChance
    } else {
        Reason::WideInterval
    };
    Judgement { verdict: Verdict::Inconclusive, reason, change }
}
