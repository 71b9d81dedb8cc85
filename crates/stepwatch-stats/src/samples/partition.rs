//! Cuts sorted values into groups: modes, and spikes, which are groups of one.
//!
//! A partition's cost is minus the logarithm of its marginal likelihood. Groups are Gaussian with one
//! spread, whose prior is Jeffreys'; their centers are uniform; their sizes follow the Chinese
//! restaurant process (Aldous 1985) with concentration 1. So a group must pay for itself, and there
//! is no separate rule for outliers: among twenty values, one is set apart from about 3.5 spreads on.

use std::f64::consts::PI;

use statrs::function::gamma::ln_gamma;

/// Bounds the work on a long tail, in which every further cut gains a little.
const MOST_GROUPS: usize = 16;
/// Evenly spaced modes can need a few cuts before any of them pays.
const MOST_IDLE_CUTS: usize = 2;

pub(super) struct Model {
    count: usize,
    /// The variance that rounding to a timer's tick adds: none can be known to be smaller.
    least_variance: f64,
    /// The logarithm of the width over which a center may lie.
    log_width: f64,
    /// By the size of a group.
    size_costs: Vec<f64>,
}

impl Model {
    pub fn new(count: usize, tick: f64, width: f64) -> Self {
        let mut log_factorial = 0.0;
        let size_cost = |size: usize| {
            let log_size = (size.max(1) as f64).ln();
            let cost = log_size / 2.0 - log_factorial;
            log_factorial += log_size;
            cost
        };
        Self {
            count,
            // The last term is above the rounding error of the sums of squares.
            least_variance: (tick * tick / 12.0).max(1e-14 * width * width),
            log_width: width.ln(),
            size_costs: (0..=count).map(size_cost).collect(),
        }
    }

    pub fn variance(&self, squares: f64, freedom: f64) -> f64 {
        (squares / freedom).max(self.least_variance)
    }

    /// The cost of the residuals' sum of `squares` once `fitted` centers and shifts are paid for.
    pub fn fit_cost(&self, squares: f64, fitted: usize) -> f64 {
        let freedom = self.count.saturating_sub(fitted).max(1) as f64;
        self.squares_cost(squares, freedom) - ln_gamma(freedom / 2.0) + fitted as f64 * self.log_width
    }

    /// As [`Self::fit_cost`] for a part of the values that has a center and a spread of its own.
    pub fn own_spread_cost(&self, squares: f64, count: usize) -> f64 {
        let freedom = (count - 1) as f64;
        self.squares_cost(squares, freedom) - ln_gamma(freedom / 2.0) + self.log_width
    }

    fn squares_cost(&self, squares: f64, freedom: f64) -> f64 {
        freedom / 2.0 * (PI * freedom * self.variance(squares, freedom)).ln()
    }

    pub fn size_cost(&self, size: usize) -> f64 {
        self.size_costs[size]
    }

    /// The edges of the groups, from 0 to the number of values: the cheapest partition along a
    /// greedy series of cuts.
    pub fn partition(&self, sorted: &[f64]) -> Vec<usize> {
        let middle = sorted[sorted.len() / 2];
        let mut sums = vec![0.0];
        sorted.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value - middle));
        let explained = |from: usize, to: usize| (sums[to] - sums[from]).powi(2) / (to - from) as f64;

        let mut edges = vec![0, sorted.len()];
        let mut squares =
            sorted.iter().map(|value| (value - middle).powi(2)).sum::<f64>() - explained(0, sorted.len());
        let mut sizes = self.size_cost(sorted.len());
        let (mut best_cost, mut best) = (self.fit_cost(squares, 1) + sizes, edges.clone());
        // Half the values are kept for measuring the noise.
        let most_groups = MOST_GROUPS.min((sorted.len() - 1) / 2);
        while edges.len() <= most_groups && edges.len() <= best.len() + MOST_IDLE_CUTS {
            let freedom = (sorted.len() - edges.len()) as f64;
            let places = edges.windows(2).flat_map(|it| (it[0] + 1..it[1]).map(|at| (it[0], at, it[1])));
            let cuts = places.filter(|&(_, at, _)| sorted[at - 1] < sorted[at]).map(|(from, at, to)| {
                let squares = squares + explained(from, to) - explained(from, at) - explained(at, to);
                let sizes =
                    sizes - self.size_cost(to - from) + self.size_cost(at - from) + self.size_cost(to - at);
                (self.squares_cost(squares, freedom) + sizes, at, squares, sizes)
            });
            let Some((_, at, cut_squares, cut_sizes)) = cuts.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            (squares, sizes) = (cut_squares, cut_sizes);
            edges.insert(edges.partition_point(|&edge| edge < at), at);
            let cost = self.fit_cost(squares, edges.len() - 1) + sizes;
            if cost < best_cost {
                (best_cost, best) = (cost, edges.clone());
            }
        }
        best
    }
}
