//! Fits a stretch under the better of two noise models. The fit's changes are only proposals.

use super::either_mode::Readings;
use super::noise::{NoiseModel, OneMode, TwoModes};
use super::viterbi::{Flat, Path, fit_one_mode, fit_two_modes};
use crate::robust::{lag_correlation, mean, median, quantile, running_median, spread_of_moves};

/// The scale of the noise model's errors, as a fraction of the spread of Gaussian ones that it fits.
const SCALE_PER_SPREAD: f32 = 0.9;
/// More correlation than this would let the noise explain a step.
const MOST_CORRELATION: f32 = 0.7;
/// Two modes lie at least this many scales apart. Any one mode splits into halves three apart.
const LEAST_GAP: f32 = 4.3;

/// What two modes must gain over one, in nats: some for their parameters, and some for each point,
/// since two modes also fit one lopsided one a little better.
fn price_of_two_modes(points: usize) -> f32 {
    6.0 + 0.04 * points as f32
}

/// The fewest flips that make two levels modes rather than changes and their reverts.
fn least_flips(points: usize) -> usize {
    (points / 14).clamp(5, 8)
}

pub(super) struct Proposal {
    pub noise: NoiseModel,
    pub path: Path,
}

/// No fit takes the noise to be finer than `least_scale`, which must be positive.
pub(super) fn propose(values: &[f32], least_scale: f32) -> Proposal {
    let two =
        guess_two_modes(values, least_scale).and_then(|guess| refine_two_modes(values, guess, least_scale));
    let (noise, path) = refine_one_mode(values, least_scale);
    match two {
        Some((modes, modes_path))
            if modes_path.log_likelihood > path.log_likelihood + price_of_two_modes(values.len()) =>
        {
            Proposal { noise: NoiseModel::TwoModes(modes), path: reread_newest(values, modes_path, modes) }
        }
        _ => Proposal { noise: NoiseModel::OneMode(noise), path },
    }
}

/// The search charges every step alike, so it may read the newest points as the farther mode, moved.
fn reread_newest(values: &[f32], mut path: Path, noise: TwoModes) -> Path {
    if let [.., old, new] = path.flats.as_mut_slice() {
        let (last_old, points) = (values[old.points.end - 1], &values[new.points.clone()]);
        let readings = Readings::of(last_old, points, [old.level, new.level], noise);
        new.level = readings.filter(|it| it.lead < 0.0).map_or(new.level, |it| it.other_level);
    }
    path
}

/// The sum and count of the values in each of a row of bins `width` wide.
fn histogram(values: &[f32], width: f32) -> Vec<(f32, u32)> {
    const MOST_BINS: f32 = 4096.0;
    let (low, high) = values.iter().fold((f32::MAX, f32::MIN), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    let per_width = width.max((high - low) / MOST_BINS).recip();
    let mut bins = vec![(0.0, 0); ((high - low) * per_width) as usize + 1];
    for value in values {
        // A float converts to a narrow integer several times faster.
        let (sum, count) = &mut bins[usize::from(((value - low) * per_width) as u16)];
        *sum += value;
        *count += 1;
    }
    bins
}

/// The levels that the values stay at for three points in five.
fn one_mode_levels(values: &[f32], scale: f32) -> Vec<f32> {
    let bins = histogram(&running_median(values), 0.5 * scale);
    bins.iter().filter(|(_, count)| *count > 0).map(|&(sum, count)| sum / count as f32).collect()
}

/// The levels at which values gather, each also taken as a high mode whose low one is a gap below.
fn two_mode_levels(values: &[f32], noise: TwoModes) -> Vec<f32> {
    let bins = histogram(values, noise.scale);
    let is_crest = |at: &usize| {
        let nearby = bins[at.saturating_sub(2)..bins.len().min(at + 3)].iter().map(|bin| bin.1);
        bins[*at].1 >= 2 && 2 * bins[*at].1 >= nearby.max().unwrap_or(0)
    };
    let crests = (0..bins.len()).filter(is_crest).map(|at| bins[at].0 / bins[at].1 as f32);
    // The few points after a recent step may not make a crest in either mode.
    let newest = values.last().copied();
    let mut levels: Vec<f32> = crests.chain(newest).flat_map(|level| [level, level - noise.gap]).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels.dedup_by(|next, kept| *next - *kept < 0.5 * noise.scale);
    levels
}

fn residuals(values: &[f32], path: &Path) -> Vec<f32> {
    let mut residuals = values.to_vec();
    for flat in &path.flats {
        residuals[flat.points.clone()].iter_mut().for_each(|value| *value -= flat.level);
    }
    residuals
}

fn refine_one_mode(values: &[f32], least_scale: f32) -> (OneMode, Path) {
    // Points three apart show most of a correlated noise, but in a short series too many such
    // pairs would straddle a step.
    let spread = spread_of_moves(values, if values.len() < 40 { 1 } else { 3 });
    let scale = (SCALE_PER_SPREAD * spread).max(least_scale);
    let levels = one_mode_levels(values, scale);
    let independent = OneMode { scale, correlation: 0.0 };
    let path = fit_one_mode(values, &levels, independent);
    if path.flats.len() == 1 {
        return (independent, path);
    }
    let mut errors = residuals(values, &path);
    errors.iter_mut().for_each(|error| *error = error.clamp(-2.5 * scale, 2.5 * scale));
    let correlation = lag_correlation(&errors).min(MOST_CORRELATION);
    if correlation < 0.15 {
        return (independent, path);
    }
    let scale = (SCALE_PER_SPREAD * spread * (1.0 - correlation * correlation).sqrt()).max(least_scale);
    let correlated = OneMode { scale, correlation };
    (correlated, fit_one_mode(values, &levels, correlated))
}

/// Looks for two modes in the moves between neighbours, which steps do not disturb: the moves are
/// either small or the size of the gap.
fn guess_two_modes(values: &[f32], least_scale: f32) -> Option<TwoModes> {
    let moves: Vec<f32> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    // At most half of the moves are flips, so the lowest fifth are not. It ends at a quarter of a
    // Gaussian's standard deviation.
    let mut divide = (10.0 * quantile(moves.iter().copied(), 0.2)).max(3.0 * least_scale);
    let mut gap = 0.0;
    for _ in 0..2 {
        gap = median(moves.iter().copied().filter(|&size| size > divide));
        divide = gap / 2.0;
    }
    let small = mean(moves.iter().copied().filter(|&size| size <= divide));
    // That is the mean distance between two draws of a Gaussian.
    let scale = (small / 1.128).max(least_scale);
    let flips = moves.iter().filter(|&&size| size > divide).count();
    let like_the_gap =
        moves.iter().filter(|&&size| size > divide && (size - gap).abs() < 3.5 * scale).count();
    let leave = (flips as f32 / moves.len() as f32).min(0.6);
    (like_the_gap >= least_flips(values.len()) && 2 * like_the_gap > flips && gap > LEAST_GAP * scale)
        .then_some(TwoModes { scale, gap, leave: [leave; 2] })
}

fn refine_two_modes(values: &[f32], guess: TwoModes, least_scale: f32) -> Option<(TwoModes, Path)> {
    let levels = two_mode_levels(values, guess);
    if levels.is_empty() {
        return None;
    }
    let path = fit_two_modes(values, &levels, guess);
    let errors = residuals(values, &path);
    let mode = |error: f32| usize::from(error > guess.gap / 2.0);
    let mut transitions = [[0_usize; 2]; 2];
    errors.windows(2).for_each(|pair| transitions[mode(pair[0])][mode(pair[1])] += 1);
    if transitions[0][1] + transitions[1][0] < least_flips(values.len()) {
        return None;
    }
    let centers = [0, 1].map(|which| median(errors.iter().copied().filter(|&error| mode(error) == which)));
    // Three quarters of a Gaussian lie within 1.15 standard deviations.
    let spread = quantile(errors.iter().map(|&error| (error - centers[mode(error)]).abs()), 0.75) / 1.15;
    let leave = [0, 1].map(|from| {
        (transitions[from][1 - from] as f32 + 0.5)
            / ((transitions[from][0] + transitions[from][1]) as f32 + 1.0)
    });
    let noise =
        TwoModes { scale: (SCALE_PER_SPREAD * spread).max(least_scale), gap: centers[1] - centers[0], leave };
    // The first fit has shown which levels matter, and now they can be had exactly.
    let level_of = |flat: &Flat| {
        let folded = errors[flat.points.clone()].iter().map(|&error| error - mode(error) as f32 * noise.gap);
        flat.level + mean(folded.map(|error| error.clamp(-3.0 * noise.scale, 3.0 * noise.scale)))
    };
    let levels: Vec<f32> = path.flats.iter().map(level_of).collect();
    (noise.gap > LEAST_GAP * noise.scale).then(|| (noise, fit_two_modes(values, &levels, noise)))
}
