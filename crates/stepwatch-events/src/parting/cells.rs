//! One test for each signal and window of events. Each run gives it one number, its mean there, since the
//! events of a run are not independent of each other.

use std::ops::Range;

use stepwatch_stats::robust::MAD_TO_SPREAD;

use super::mean;
use super::signal::Signal;

/// Windows are made of this many blocks. The place itself is then found to the event.
const BLOCKS: usize = 64;

/// A difference under this share of the level is not worth a sentence, however sure it is.
const LEAST_SHARE: f64 = 0.02;

pub(super) struct Cell {
    /// Which subject.
    pub signal: usize,
    pub events: Range<usize>,
    /// Each run's mean less the mean of all, `level`. A run without a value counts as typical.
    pub centered: Vec<f64>,
    pub level: f64,
    /// How far the signal strays within a run, from block to block, as a robust spread.
    pub wander: f64,
    /// Whether it is constant within each run.
    pub is_steady: bool,
    squares: f64,
    /// The variance that a run's mean has from the scatter of its own events. Added to that between runs,
    /// it keeps a few runs that agree by luck from looking certain. It does not depend on the groups.
    floor: f64,
}

impl Cell {
    /// The slow runs' mean less the fast runs', given the sum of `centered` over one of the groups.
    pub fn gap(&self, sum: f64, size: usize) -> f64 {
        let runs = self.centered.len();
        sum * runs as f64 / (size * (runs - size)) as f64
    }

    /// What `centered` is multiplied by, so that a group's sum rises with the moderated t statistic and can be
    /// compared between cells.
    pub fn weight(&self) -> f64 {
        (self.squares + self.freedom() * self.floor).sqrt().recip()
    }

    /// The least such sum that is worth naming, for a group of `size` runs.
    pub fn least_strength(&self, size: usize) -> f64 {
        LEAST_SHARE * self.level.abs() / self.gap(1.0, size) * self.weight()
    }

    /// That statistic itself.
    pub fn t(&self, sum: f64, size: usize) -> f64 {
        let between = self.gap(sum, size) * sum;
        (between / ((self.squares - between).max(0.0) / self.freedom() + self.floor)).sqrt()
    }

    fn freedom(&self) -> f64 {
        (self.centered.len().max(3) - 2) as f64
    }
}

/// The cells of one subject, given its signal in each run.
pub(super) fn cells(signal: usize, runs: &[Signal], events: usize) -> Vec<Cell> {
    let blocks = BLOCKS.min(events);
    let edge = |block: usize| block * events / blocks;
    let totals = |run: &Signal| (0..blocks).map(|block| run.total(edge(block)..edge(block + 1))).collect();
    let totals: Vec<Vec<(f64, f64)>> = runs.iter().map(totals).collect();
    let scatter = mean(totals.iter().map(|run| scatter(run)));
    // The lower middle, since half of the runs may hold the very change that is sought.
    let wander = lower_median(totals.iter().filter_map(|run| wander(run)).collect()).unwrap_or(0.0);
    let cell = |window: Range<usize>| {
        let sum = |run: &Vec<(f64, f64)>| {
            run[window.clone()].iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
        };
        let sums: Vec<_> = totals.iter().map(sum).collect();
        let level = mean(sums.iter().map(|(sum, count)| sum / count));
        let center = |&(sum, count): &(f64, f64)| if count > 0.0 { sum / count - level } else { 0.0 };
        let centered: Vec<f64> = sums.iter().map(center).collect();
        let squares: f64 = centered.iter().map(|value| value * value).sum();
        let noise = scatter * mean(sums.iter().filter(|it| it.1 > 0.0).map(|(_, count)| count.recip()));
        let (events, floor) = (edge(window.start)..edge(window.end), noise.max(1e-6 * squares));
        (squares > 1e-18 * level * level && floor > 0.0).then_some(Cell {
            signal,
            events,
            centered,
            level,
            wander,
            is_steady: scatter <= 1e-18 * level * level,
            squares,
            floor,
        })
    };
    windows(blocks).filter_map(cell).collect()
}

/// The variance of one event, judged by neighbouring blocks so that a trend does not count and a burst does.
fn scatter(blocks: &[(f64, f64)]) -> f64 {
    let filled: Vec<_> = blocks.iter().filter(|(_, count)| *count > 0.0).collect();
    mean(filled.windows(2).map(|pair| {
        let [(a, m), (b, n)] = [pair[0], pair[1]];
        (a / m - b / n).powi(2) / (m.recip() + n.recip())
    }))
}

fn wander(blocks: &[(f64, f64)]) -> Option<f64> {
    let means: Vec<f64> =
        blocks.iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum / count).collect();
    let center = lower_median(means.clone())?;
    Some(f64::from(MAD_TO_SPREAD) * lower_median(means.iter().map(|mean| (mean - center).abs()).collect())?)
}

fn lower_median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Half-overlapping windows of every doubled width, and those that run to the end.
fn windows(blocks: usize) -> impl Iterator<Item = Range<usize>> {
    let widths = (0..).map(|power| 1 << power).take_while(move |&width| width < blocks);
    let sliding = widths.flat_map(move |width: usize| {
        (0..=blocks - width).step_by(width.div_ceil(2)).map(move |start| start..start + width)
    });
    sliding.chain((0..blocks).step_by(blocks.div_ceil(8)).map(move |start| start..blocks))
}
