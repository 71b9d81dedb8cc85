//! How strongly two columns go together, and how likely that is by chance.
//!
//! Numbers count by their ranks, so the tests are Spearman's, Kruskal and Wallis's, and Pearson's χ².
//! Each statistic is a sum of squared correlations, times the observations.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use statrs::function::gamma::checked_gamma_ur;

use crate::sorted::{correlation, moments, ranks};

/// Streaks in both columns discount the evidence, but by no more than this factor.
const MOST_INFLATION: f64 = 6.0;
/// With fewer observations expected in some cell, χ² is too bold and shuffling decides.
const LEAST_EXPECTED: f64 = 5.0;
/// The most values that are moved for one test.
const SHUFFLING_BUDGET: usize = 4_000_000;

#[derive(Clone)]
pub(super) enum Column {
    Ranks(Vec<f64>),
    /// Counted from 0, with none left out.
    Classes(Vec<usize>),
}

pub(super) struct Association {
    /// From 0 to 1, where it tells classes apart without fail or follows ranks exactly.
    pub strength: f64,
    pub p_value: f64,
}

impl Column {
    pub fn of_numbers(values: &[f64]) -> Self {
        Self::Ranks(ranks(values))
    }

    pub fn of_classes<T: Ord + Copy>(values: &[T]) -> Self {
        let mut distinct = values.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        Self::Classes(values.iter().map(|value| distinct.partition_point(|it| it < value)).collect())
    }

    fn len(&self) -> usize {
        match self {
            Self::Ranks(ranks) => ranks.len(),
            Self::Classes(classes) => classes.len(),
        }
    }

    /// How many observations each class has. Ranks have two: their commonest value, and the others.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Classes(classes) => {
                let mut sizes = vec![0; classes.iter().max().map_or(0, |last| last + 1)];
                classes.iter().for_each(|&class| sizes[class] += 1);
                sizes
            }
            Self::Ranks(ranks) => {
                let mut ties = vec![0; 2 * ranks.len()];
                ranks.iter().for_each(|rank| ties[(2.0 * rank) as usize] += 1);
                let most = ties.into_iter().max().unwrap_or(0);
                [ranks.len() - most, most].into_iter().filter(|&size| size > 0).collect()
            }
        }
    }

    fn freedom(&self) -> usize {
        self.sizes().len().saturating_sub(1)
    }

    /// The share of its rarest class, where that makes its distribution far from Gaussian.
    fn rarest_share(&self) -> Option<f64> {
        let sizes = self.sizes();
        let is_smooth = matches!(self, Self::Ranks(_)) && sizes[1] * 3 < self.len();
        sizes.into_iter().min().filter(|_| !is_smooth).map(|size| size as f64 / self.len() as f64)
    }

    /// The correlation of each observation with the next.
    fn stickiness(&self) -> f64 {
        match self {
            Self::Ranks(ranks) => correlation(ranks, &ranks[1..]),
            Self::Classes(classes) => {
                let count = classes.len() as f64;
                let by_chance: f64 = self.sizes().iter().map(|&size| (size as f64 / count).powi(2)).sum();
                let stays = classes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64;
                (stays / (count - 1.0) - by_chance) / (1.0 - by_chance)
            }
        }
    }

    fn shuffle(&mut self, random: &mut Pcg64Mcg) {
        match self {
            Self::Ranks(ranks) => ranks.shuffle(random),
            Self::Classes(classes) => classes.shuffle(random),
        }
    }
}

/// `None` where either is constant. A p-value must go below `level` to matter, so no more is spent on it.
pub(super) fn associate(
    target: &Column,
    other: &Column,
    is_ordered: bool,
    level: f64,
) -> Option<Association> {
    let (count, freedom) = (target.len() as f64, (target.freedom() * other.freedom()) as f64);
    if freedom == 0.0 || count < 4.0 {
        return None;
    }
    let shared = shared_variance(target, other);
    // Bartlett's: two columns that both come in streaks agree more often by chance.
    let streaks = if is_ordered { target.stickiness().max(0.0) * other.stickiness().max(0.0) } else { 0.0 };
    let inflation = ((1.0 + streaks) / (1.0 - streaks).max(1e-9)).min(MOST_INFLATION);
    let mut p_value = chi_squared_tail((count - 1.0) * shared / inflation, freedom);
    let shares = [target, other].map(Column::rarest_share);
    let is_sparse = count * shares[0].unwrap_or(1.0) * shares[1].unwrap_or(1.0) < LEAST_EXPECTED;
    if p_value <= 10.0 * level && is_sparse && shares[1].is_some() {
        p_value = p_value.max(by_shuffling(target, other, shared, level));
    }
    Some(Association { strength: strength(target, other), p_value })
}

fn chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    checked_gamma_ur(freedom / 2.0, statistic / 2.0).unwrap_or(1.0)
}

/// By χ² alone. It puts columns of any kind on one scale, even where it is no true chance.
pub(super) fn rough_p_value(target: &Column, other: &Column) -> f64 {
    match target.freedom() * other.freedom() {
        0 => 1.0,
        freedom => {
            chi_squared_tail((target.len() - 1) as f64 * shared_variance(target, other), freedom as f64)
        }
    }
}

fn strength(target: &Column, other: &Column) -> f64 {
    let (count, freedoms) = (target.len() as f64, [target.freedom(), other.freedom()]);
    let most = match (target, other) {
        _ if freedoms.contains(&0) => return 0.0,
        // Somers' D, which ties within a class do not lower.
        (Column::Classes(classes), Column::Ranks(ranks)) if freedoms[0] == 1 => {
            let sizes = target.sizes();
            let signed = |(&class, rank): (&usize, &f64)| [-1.0, 1.0][class] * rank / sizes[class] as f64;
            return (2.0 * classes.iter().zip(ranks).map(signed).sum::<f64>().abs() / count).min(1.0);
        }
        (Column::Classes(classes), Column::Ranks(_)) => {
            let places: Vec<f64> = classes.iter().map(|&class| class as f64).collect();
            let (_, spread) = moments(&ranks(&places));
            // The share of the variance of untied ranks that lies between the classes, at most.
            spread * spread / (count * (count + 1.0) / 12.0)
        }
        _ => freedoms[0].min(freedoms[1]) as f64,
    };
    // Many classes explain a share by chance alone.
    let by_chance = (freedoms[0] * freedoms[1] - 1) as f64 / (count - 1.0);
    let beyond_chance = shared_variance(target, other) - by_chance;
    if beyond_chance > 0.0 { (beyond_chance / (most - by_chance)).abs().min(1.0).sqrt() } else { 0.0 }
}

fn shared_variance(a: &Column, b: &Column) -> f64 {
    match (a, b) {
        (Column::Ranks(a), Column::Ranks(b)) => correlation(a, b).powi(2),
        (Column::Ranks(ranks), groups @ Column::Classes(classes))
        | (groups @ Column::Classes(classes), Column::Ranks(ranks)) => {
            let (sizes, (mean, spread)) = (groups.sizes(), moments(ranks));
            let mut sums = vec![0.0; sizes.len()];
            classes.iter().zip(ranks).for_each(|(&class, rank)| sums[class] += rank - mean);
            let between: f64 = sums.iter().zip(sizes).map(|(sum, size)| sum * sum / size as f64).sum();
            between / (spread * spread * (ranks.len() - 1) as f64)
        }
        (Column::Classes(rows), Column::Classes(columns)) => {
            let (heights, widths) = (a.sizes(), b.sizes());
            let mut cells = vec![0.0_f64; heights.len() * widths.len()];
            rows.iter().zip(columns).for_each(|(row, column)| cells[row * widths.len() + column] += 1.0);
            let margins = heights.iter().flat_map(|height| widths.iter().map(move |width| height * width));
            cells.iter().zip(margins).map(|(cell, margin)| cell * cell / margin as f64).sum::<f64>() - 1.0
        }
    }
}

/// The share of shuffles that agree as well. It is 0 where none does, and χ² then stands.
fn by_shuffling(target: &Column, other: &Column, shared: f64, level: f64) -> f64 {
    const ENOUGH_HITS: usize = 20;
    let most = ((ENOUGH_HITS as f64 / level) as usize).min(SHUFFLING_BUDGET / target.len()).max(200);
    let (mut random, mut other) = (Pcg64Mcg::seed_from_u64(0), other.clone());
    let (mut hits, mut tries) = (0, 0);
    while tries < most && hits < ENOUGH_HITS {
        other.shuffle(&mut random);
        hits += usize::from(shared_variance(target, &other) >= shared - 1e-12);
        tries += 1;
    }
    hits as f64 / tries as f64
}
