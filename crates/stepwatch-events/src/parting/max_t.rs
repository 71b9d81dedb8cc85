//! The single-step maxT permutation test (Westfall and Young, "Resampling-Based Multiple Testing", 1993).
//! A score counts only if few other splits of the runs reach it in any cell, which corrects for all the
//! fields and places tried, however they depend on each other.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::cells::Cell;

/// Under 5%, so that the promise of 5% also holds in a finite trial.
pub(super) const LEVEL: f64 = 0.04;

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
    pub fn can_decide(&self) -> bool {
        LEVEL * self.0.len() as f64 >= 1.0
    }

    pub fn score(&self, cell: &Cell) -> f64 {
        score(cell, &self.0[0])
    }

    /// The best score of each other split, or `None` once too many have matched the real one.
    pub fn rivals(&self, cells: &[Cell]) -> Option<Rivals> {
        let best = |split: &Vec<usize>| cells.iter().map(|cell| score(cell, split)).fold(0.0, f64::max);
        let real = best(&self.0[0]);
        let mut allowed = ((LEVEL * self.0.len() as f64) as usize).saturating_sub(1);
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
    rival >= score * (1.0 - 1e-7)
}

fn score(cell: &Cell, split: &[usize]) -> f64 {
    cell.score(split.iter().map(|&run| cell.centered[run]).sum(), split.len())
}

fn choices(runs: usize, size: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |starts, _| {
        let extend = |start: Vec<usize>| {
            (start.last().map_or(0, |last| last + 1)..runs).map(move |next| [&start[..], &[next]].concat())
        };
        starts.into_iter().flat_map(extend).collect()
    })
}
