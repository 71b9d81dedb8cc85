//! The single-step maxT permutation test (Westfall and Young, "Resampling-Based Multiple Testing", 1993).
//! A score counts only if few other splits of the runs reach it in any cell, which corrects for all the
//! fields and places tried, however they depend on each other.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::cells::Cell;

/// With more ways than this to split the runs, this many are drawn.
const MOST_SPLITS: usize = 1000;

/// The ways to choose as many runs as the smaller group has. The real one is first.
pub(super) struct Splits(Vec<Vec<usize>>);

impl Splits {
    /// The fast runs come first.
    pub fn new([fast, slow]: [usize; 2]) -> Self {
        let (runs, size) = (fast + slow, fast.min(slow));
        let real: Vec<usize> = if fast <= slow { (0..fast).collect() } else { (fast..runs).collect() };
        let ways = (0..size).fold(1.0, |ways, taken| ways * (runs - taken) as f64 / (taken + 1) as f64);
        let mut splits = vec![real.clone()];
        if ways <= MOST_SPLITS as f64 {
            // Between equal groups a split and its mirror are one, so only those with run 0 are kept.
            let is_new = |split: &Vec<usize>| *split != real && (fast != slow || split[0] == 0);
            splits.extend(choices(runs, size).into_iter().filter(is_new));
        } else {
            let (mut random, mut order) = (Pcg64::seed_from_u64(0), (0..runs).collect::<Vec<_>>());
            splits.extend((1..MOST_SPLITS).map(|_| order.partial_shuffle(&mut random, size).0.to_vec()));
        }
        Self(splits)
    }

    /// Whether any result could be rare enough.
    pub fn can_decide(&self, level: f64) -> bool {
        level * self.0.len() as f64 >= 1.0
    }

    /// How strongly a cell tells the real groups apart.
    pub fn score(&self, cell: &Cell) -> f64 {
        let (real, weight) = (&self.0[0], cell.weight());
        strength(real.iter().map(|&run| cell.centered[run] * weight).sum(), cell.least_strength(real.len()))
    }

    /// The best score of each other split, or `None` once too many have matched the real one.
    pub fn rivals(&self, cells: &[Cell], level: f64) -> Option<Rivals> {
        // By run, so that a split is a sum of whole rows.
        let weights: Vec<f64> = cells.iter().map(Cell::weight).collect();
        let row = |run: usize| {
            cells.iter().zip(&weights).map(|(cell, weight)| cell.centered[run] * weight).collect()
        };
        let rows: Vec<Vec<f64>> = (0..cells.first()?.centered.len()).map(row).collect();
        let least: Vec<f64> = cells.iter().map(|cell| cell.least_strength(self.0[0].len())).collect();
        let best = |split: &Vec<usize>| {
            let mut sums = vec![0.0; cells.len()];
            for &run in split {
                sums.iter_mut().zip(&rows[run]).for_each(|(sum, value)| *sum += value);
            }
            let beaten = |best: f64, (&sum, &least): (&f64, &f64)| match sum.abs() > best {
                true => strength(sum, least).max(best),
                false => best,
            };
            sums.iter().zip(&least).fold(0.0, beaten)
        };
        let real = best(&self.0[0]);
        let mut allowed = ((level * self.0.len() as f64) as usize).saturating_sub(1);
        let mut rivals = Vec::new();
        for rival in self.0[1..].iter().map(best) {
            allowed = allowed.checked_sub(usize::from(reaches(rival, real)))?;
            rivals.push(rival);
        }
        Some(Rivals(rivals))
    }
}

pub(super) struct Rivals(Vec<f64>);

impl Rivals {
    pub fn p_value(&self, score: f64) -> f64 {
        (1 + self.0.iter().filter(|&&rival| reaches(rival, score)).count()) as f64 / (1 + self.0.len()) as f64
    }
}

/// Rounding must not break a tie.
fn reaches(rival: f64, score: f64) -> bool {
    rival >= score * (1.0 - 1e-12)
}

fn strength(sum: f64, least: f64) -> f64 {
    if sum.abs() < least { 0.0 } else { sum.abs() }
}

fn choices(runs: usize, size: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |starts, _| {
        let extend = |start: Vec<usize>| {
            (start.last().map_or(0, |last| last + 1)..runs).map(move |next| [&start[..], &[next]].concat())
        };
        starts.into_iter().flat_map(extend).collect()
    })
}
