//! Groups that both sides share once the diff is moved back by a shift.
//!
//! Splitting the pooled samples as they are would take a slowdown for two modes. So the shift and
//! the groups are found in turns, and the shift is then that of a two-way analysis of variance.

use super::Estimate;
use super::estimate::satterthwaite;
use super::partition::Model;

/// The search starts from the differences of these quantiles: whatever the mix on each side, one of
/// them compares like with like.
const STARTING_QUANTILES: [f64; 5] = [0.0, 0.25, 0.5, 0.85, 1.0];
const MOST_TURNS: usize = 4;
/// A mode may lie anywhere within a factor of e, or within this many median deviations if that is more.
const WIDTH_IN_DEVIATIONS: f64 = 10.0;
/// What a second spread costs, in nats: Jeffreys' prior spreads it over several powers of ten.
const OWN_SPREAD_PRICE: f64 = 3.0;
const LEAST_FOR_OWN_SPREAD: usize = 4;

pub(super) struct Sides {
    sorted: [Vec<f64>; 2],
    model: Model,
    pub tick: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Group {
    pub counts: [usize; 2],
    /// Zero for a side that has no sample here.
    pub means: [f64; 2],
    squares: [f64; 2],
}

impl Group {
    pub fn size(&self) -> usize {
        self.counts[0] + self.counts[1]
    }

    /// The precision of the difference of the means, for a spread of 1.
    fn weight(&self) -> f64 {
        self.counts[0] as f64 * self.counts[1] as f64 / self.size() as f64
    }

    fn rise(&self) -> f64 {
        self.means[1] - self.means[0]
    }
}

#[derive(Clone)]
pub(super) struct Fit<'a> {
    model: &'a Model,
    /// Ascending.
    pub groups: Vec<Group>,
}

impl Sides {
    pub fn new(base: &[f64], diff: &[f64]) -> Self {
        let sort = |mut values: Vec<f64>| {
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let sorted = [base, diff].map(|side| sort(side.to_vec()));
        let deviations = sorted.iter().flat_map(|it| it.iter().map(|value| (value - it[it.len() / 2]).abs()));
        let deviations = sort(deviations.collect());
        let width = (WIDTH_IN_DEVIATIONS * deviations[deviations.len() / 2]).max(1.0);
        let pooled = sort(sorted.concat());
        let tick = tick(&pooled);
        Self { model: Model::new(pooled.len(), tick, width), sorted, tick }
    }

    pub fn as_one_mode(&self) -> Fit<'_> {
        Fit { model: &self.model, groups: vec![self.group([0, 0], [0, 1].map(|it| self.sorted[it].len()))] }
    }

    /// The cost of one mode with a spread of its own on each side, and Welch's estimate. Under one
    /// spread, a side that only grew noisier would be cut into modes as narrow as the other side.
    pub fn with_own_spreads(&self) -> Option<(f64, Estimate)> {
        let whole = self.as_one_mode();
        let Group { counts, squares, .. } = whole.groups[0];
        if counts[0].min(counts[1]) < LEAST_FOR_OWN_SPREAD {
            return None;
        }
        let fits: f64 = (0..2).map(|side| self.model.own_spread_cost(squares[side], counts[side])).sum();
        let cost = fits + OWN_SPREAD_PRICE + whole.sizes_cost() + whole.sum(Group::weight).ln() / 2.0;
        let freedoms = counts.map(|count| (count - 1) as f64);
        let parts =
            [0, 1].map(|side| self.model.variance(squares[side], freedoms[side]) / counts[side] as f64);
        let error = (parts[0] + parts[1]).sqrt();
        let estimate = Estimate { value: whole.shift(), error, freedom: satterthwaite(parts, freedoms) };
        (cost.is_finite() && estimate.freedom.is_finite()).then_some((cost, estimate))
    }

    /// The counts of a timer that shows only two values, where a side has both.
    pub fn two_ticks(&self) -> Option<[[usize; 2]; 2]> {
        let low = self.sorted[0][0].min(self.sorted[1][0]);
        let mut higher = self.sorted.iter().flatten().filter(|&&value| value > low);
        let high = higher.next()?;
        let counts = self.sorted.each_ref().map(|side| {
            let lows = side.partition_point(|&value| value <= low);
            [lows, side.len() - lows]
        });
        (higher.all(|value| value == high) && counts.iter().any(|side| !side.contains(&0))).then_some(counts)
    }

    /// The groups of the samples once `shift` is taken off the diff.
    pub fn fit_at(&self, shift: f64) -> Fit<'_> {
        let [base, diff] = &self.sorted;
        let mut aligned: Vec<f64> = base.iter().copied().chain(diff.iter().map(|it| it - shift)).collect();
        aligned.sort_by(f64::total_cmp);
        let places = |edge: usize| match aligned.get(edge) {
            Some(&first) => {
                [base.partition_point(|&it| it < first), diff.partition_point(|it| it - shift < first)]
            }
            None => [base.len(), diff.len()],
        };
        let edges = self.model.partition(&aligned);
        let groups = edges.windows(2).map(|it| self.group(places(it[0]), places(it[1]))).collect();
        Fit { model: &self.model, groups }
    }

    fn group(&self, from: [usize; 2], to: [usize; 2]) -> Group {
        let mut group = Group::default();
        for side in 0..2 {
            let values = &self.sorted[side][from[side]..to[side]];
            let Some(first) = values.first() else { continue };
            // Summing from the first value keeps the mean of equal values exact.
            let mean = first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64;
            group.counts[side] = values.len();
            group.means[side] = mean;
            group.squares[side] = values.iter().map(|value| (value - mean).powi(2)).sum();
        }
        group
    }

    /// Every fit that the search for a shift comes by. `pooled` is the fit at no shift.
    pub fn search<'a>(&'a self, pooled: &Fit<'a>) -> Vec<Fit<'a>> {
        let quantile = |side: &[f64], fraction: f64| side[((side.len() - 1) as f64 * fraction) as usize];
        let starts =
            STARTING_QUANTILES.map(|it| quantile(&self.sorted[1], it) - quantile(&self.sorted[0], it));
        let mut found = vec![self.as_one_mode()];
        for mut fit in [pooled.clone()].into_iter().chain(starts.map(|shift| self.fit_at(shift))) {
            for _ in 0..MOST_TURNS {
                if !fit.has_shared_group() || found.iter().any(|known| known.has_groups_of(&fit)) {
                    break;
                }
                let next = self.fit_at(fit.shift());
                found.push(std::mem::replace(&mut fit, next));
            }
        }
        found
    }
}

/// The smallest step between values, if some are equal. Without ties the timer is fine enough.
pub(super) fn tick(sorted: &[f64]) -> f64 {
    let steps = || sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let smallest = steps().filter(|&step| step > 0.0).reduce(f64::min);
    smallest.filter(|_| steps().any(|step| step == 0.0)).unwrap_or(0.0)
}

impl Fit<'_> {
    fn sum(&self, term: impl Fn(&Group) -> f64) -> f64 {
        self.groups.iter().map(term).sum()
    }

    pub fn count(&self, side: usize) -> usize {
        self.groups.iter().map(|group| group.counts[side]).sum()
    }

    pub fn has_shared_group(&self) -> bool {
        self.sum(Group::weight) > 0.0
    }

    fn has_groups_of(&self, other: &Self) -> bool {
        self.groups.iter().map(|group| group.counts).eq(other.groups.iter().map(|group| group.counts))
    }

    pub fn shift(&self) -> f64 {
        self.sum(|group| group.weight() * group.rise()) / self.sum(Group::weight)
    }

    fn squares_at(&self, shift: f64) -> f64 {
        self.sum(|it| it.squares[0] + it.squares[1] + it.weight() * (it.rise() - shift).powi(2))
    }

    /// The cost if the shift were known beforehand to be this.
    pub fn cost_at(&self, shift: f64) -> f64 {
        self.model.fit_cost(self.squares_at(shift), self.groups.len()) + self.sizes_cost()
    }

    pub fn cost(&self) -> f64 {
        let fit = self.model.fit_cost(self.squares_at(self.shift()), self.groups.len() + 1);
        fit + self.sizes_cost() + self.sum(Group::weight).ln() / 2.0
    }

    fn sizes_cost(&self) -> f64 {
        self.sum(|group| self.model.size_cost(group.size()))
    }

    /// Student's estimate, or Welch's where the smaller side is the noisier: there Student's errs.
    pub fn estimate(&self) -> Estimate {
        let value = self.shift();
        let counts = [0, 1].map(|side| self.count(side) as f64);
        let freedom = (counts[0] + counts[1] - self.groups.len() as f64 - 1.0).max(1.0);
        let variance = self.model.variance(self.squares_at(value), freedom) / self.sum(Group::weight);
        let student = Estimate { value, error: variance.sqrt(), freedom };

        let squares = [0, 1].map(|side| self.sum(|group| group.squares[side]));
        let parts = [0, 1].map(|side| squares[side] / (counts[side] - 1.0) / counts[side]);
        let pooled = (squares[0] + squares[1]) / (counts[0] + counts[1] - 2.0);
        let inflation = (parts[0] + parts[1]) / (pooled / counts[0] + pooled / counts[1]);
        if counts[0] == counts[1] || !inflation.is_finite() || inflation <= 1.0 {
            return student;
        }
        let freedom = satterthwaite(parts, counts.map(|count| count - 1.0)).min(freedom);
        Estimate { value, error: (variance * inflation).sqrt(), freedom }
    }
}
