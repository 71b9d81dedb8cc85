//! Fits the noise to the runs of two commits, by expectation maximisation.
//!
//! Each block has a level of its own, so a drifting machine is taken neither for noise nor for a mode.

use stepwatch_model::median;

use crate::noise::{Law, Shape};

/// One block's scores of the good commit and of the bad one.
pub(crate) type Round = [Vec<f64>; 2];

const ITERATIONS: usize = 12;
/// The share of runs that are expected to be strays.
const STRAYS: f64 = 0.03;
/// Closer modes are one.
const LEAST_GAP: f64 = 3.5;

/// The best law of each shape with its probability, the likeliest first. No spread is below `floor`.
/// `known` has the modes that other commits have shown.
pub(crate) fn fit(rounds: &[Round], floor: f64, known: Option<Law>) -> Vec<(Law, f64)> {
    let scores = || rounds.iter().flatten().flatten().copied();
    let range = scores().fold(f64::MIN, f64::max) - scores().fold(f64::MAX, f64::min);
    let plain = Law {
        shape: Shape::OneMode,
        level: 0.0,
        step: across(rounds, |[good, bad]| median(bad) - median(good)),
        spread: typical_distance(rounds).max(floor),
        gap: 0.0,
        shares: [0.0; 2],
        strays: STRAYS / (4.0 * range).max(40.0 * floor),
    };
    let with_gap =
        |shape, gap: f64, step| Law { shape, gap, step, spread: gap / 8.0, shares: [0.4; 2], ..plain };
    let lower_step = across(rounds, |[good, bad]| lowest(bad) - lowest(good));
    let gaps = known.map_or_else(|| gaps(rounds.iter().flatten().cloned(), floor), |law| vec![law.gap]);
    let steps = |gap| [0.0, gap, -gap].map(|slip| with_gap(Shape::TwoModes, gap, lower_step + slip));
    let pooled_gaps = self::gaps(rounds.iter().map(|round| round.concat()), floor);
    // Each further parameter must earn its place, as in Schwarz's criterion.
    let starts: [(Vec<Law>, f64); 3] = [
        (vec![plain], 0.0),
        (gaps.into_iter().flat_map(steps).collect(), if known.is_some() { 0.5 } else { 4.0 }),
        (
            pooled_gaps.into_iter().map(|gap| with_gap(Shape::ChangedMix, gap, 0.0)).collect(),
            if known.is_some() { 2.0 } else { 6.0 },
        ),
    ];
    let best = |(starts, penalty): (Vec<Law>, f64)| {
        let fits = starts.into_iter().map(|start| refine(start, rounds, floor, known));
        // Where one side shows a single mode, a step is hard to tell from that step and a whole gap.
        let doubt = |law: &Law| {
            if law.shape == Shape::TwoModes { (3.0 * law.step / law.gap).powi(2).ln_1p() } else { 0.0 }
        };
        let fits = fits.map(|(law, likelihood)| (law, likelihood - doubt(&law)));
        let fits = fits.filter(|(law, _)| law.shape == Shape::OneMode || law.gap >= LEAST_GAP * law.spread);
        fits.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(law, likelihood)| (law, likelihood - penalty))
    };
    let mut laws: Vec<(Law, f64)> = starts.into_iter().filter_map(best).collect();
    laws.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = laws[0].1;
    let total: f64 = laws.iter().map(|(_, likelihood)| (likelihood - top).exp()).sum();
    laws.into_iter().map(|(law, likelihood)| (law, (likelihood - top).exp() / total)).collect()
}

fn lowest(scores: &[f64]) -> f64 {
    scores.iter().copied().fold(f64::MAX, f64::min)
}

fn across(rounds: &[Round], measure: impl Fn(&Round) -> f64) -> f64 {
    median(&rounds.iter().map(measure).collect::<Vec<_>>())
}

/// Between two runs of one commit in one block. For normal noise it is about the standard deviation.
fn typical_distance(rounds: &[Round]) -> f64 {
    let mut distances = Vec::new();
    for scores in rounds.iter().flatten() {
        for (place, first) in scores.iter().enumerate() {
            distances.extend(scores[..place].iter().map(|second| (first - second).abs()));
        }
    }
    if distances.is_empty() { 0.0 } else { median(&distances) }
}

/// Guesses at the distance between modes, from the widest hole in each group.
fn gaps(groups: impl Iterator<Item = Vec<f64>>, floor: f64) -> Vec<f64> {
    let hole = |mut scores: Vec<f64>| {
        scores.sort_by(f64::total_cmp);
        let width = |&at: &usize| scores[at] - scores[at - 1];
        let at = (1..scores.len()).max_by(|a, b| width(a).total_cmp(&width(b)))?;
        Some(median(&scores[at..]) - median(&scores[..at])).filter(|&gap| gap > LEAST_GAP * floor)
    };
    let mut holes: Vec<f64> = groups.filter_map(hole).collect();
    holes.sort_by(f64::total_cmp);
    let mut guesses: Vec<f64> =
        [2, 3].iter().filter_map(|quarters| holes.get(holes.len() * quarters / 4)).copied().collect();
    guesses.extend(holes.last());
    guesses.dedup_by(|a, b| *a < 1.25 * *b);
    guesses
}

/// A run's claim to be in one mode: `weight` is its pull on the levels.
struct Claim {
    round: usize,
    side: f64,
    upper: f64,
    score: f64,
    share: f64,
    weight: f64,
}

/// The nearest best law, and its log-likelihood.
fn refine(mut law: Law, rounds: &[Round], floor: f64, known: Option<Law>) -> (Law, f64) {
    // Imagined runs in the upper mode, and in all. They keep a mode that has not been seen possible.
    let imagined = match known {
        Some(known) if known.shape == Shape::TwoModes && law.shape == Shape::TwoModes => {
            [10.0 * known.shares[0], 10.0]
        }
        _ => [0.5, 1.0],
    };
    let start = |[good, bad]: &Round| match law.shape {
        Shape::OneMode => (median(good) + median(bad) - law.step) / 2.0,
        _ => lowest(good).min(lowest(bad) - law.step) + law.spread / 2.0,
    };
    let mut levels: Vec<f64> = rounds.iter().map(start).collect();
    let runs: Vec<(usize, f64, f64)> = (rounds.iter().enumerate())
        .flat_map(|(round, sides)| {
            (0..2).flat_map(move |side| sides[side].iter().map(move |&it| (round, side as f64, it)))
        })
        .collect();
    let parameters = rounds.len() + if law.shape == Shape::TwoModes { 2 } else { 1 };
    let freedom = (runs.len().saturating_sub(parameters) as f64 / runs.len() as f64).max(0.25);
    let miss = |law: &Law, levels: &[f64], it: &Claim| {
        it.score - levels[it.round] - it.side * law.step - it.upper * law.gap
    };

    let mut claims = Vec::new();
    for _ in 0..ITERATIONS {
        claims.clear();
        for &(round, side, score) in &runs {
            let parts = law.parts(score - levels[round], side);
            for mode in (0..2).filter(|&mode| parts[mode] > 0.0) {
                let share = parts[mode] / parts.iter().sum::<f64>();
                let claim = Claim { round, side, upper: mode as f64, score, share, weight: 0.0 };
                let z = miss(&law, &levels, &claim) / law.spread;
                claims.push(Claim { weight: share * 8.0 / (7.0 + z * z), ..claim });
            }
        }
        let pull = |law: &Law, levels: &[f64], takes: &dyn Fn(&Claim) -> bool| {
            let sums = claims.iter().filter(|it| takes(it)).fold([0.0, 1e-9], |[sum, weight], it| {
                [sum + it.weight * miss(law, levels, it), weight + it.weight]
            });
            sums[0] / sums[1]
        };
        for round in 0..rounds.len() {
            levels[round] += pull(&law, &levels, &|it| it.round == round);
        }
        if law.shape != Shape::ChangedMix {
            let [good, bad] = [0.0, 1.0].map(|side| pull(&law, &levels, &|it| it.side == side));
            law.step += bad - good;
            levels.iter_mut().for_each(|level| *level += good);
        }
        if law.shape != Shape::OneMode {
            law.gap += pull(&law, &levels, &|it| it.upper == 1.0);
            law.shares = [0.0, 1.0].map(|side| {
                let own = claims.iter().filter(|it| law.shape == Shape::TwoModes || it.side == side);
                let sums =
                    own.fold(imagined, |[upper, all], it| [upper + it.upper * it.share, all + it.share]);
                sums[0] / sums[1]
            });
        }
        let squares: f64 = claims.iter().map(|it| it.weight * miss(&law, &levels, it).powi(2)).sum();
        let count: f64 = claims.iter().map(|it| it.share).sum();
        law.spread = (squares / (count * freedom).max(1e-9)).sqrt().max(floor);
    }
    law.level = levels.iter().zip(rounds).map(|(level, [good, _])| level * good.len() as f64).sum::<f64>()
        / rounds.iter().map(|[good, _]| good.len() as f64).sum::<f64>();
    (law, runs.iter().map(|&(round, side, score)| law.density(score - levels[round], side).ln()).sum())
}
