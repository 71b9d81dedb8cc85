//! What a benchmark can show to `compare`, and what its absence elsewhere would mean.

use statrs::distribution::{ContinuousCDF, StudentsT};
use stepwatch_model::comparison::FALSE_ALARM_RATE;

/// The share of comparisons in which a change is to be proven.
const POWER: f64 = 0.9;
/// What `compare` allows for the luck of a process that it sees only one of.
const PROCESS_SPREAD: f64 = 0.01;
const LEAST_RUNS: usize = 3;
/// `compare` can set a mode apart once the two sides are likely to hold this many of its runs each.
const RUNS_IN_MODE: f64 = 3.0;
const MOST_RUNS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Advice {
    /// As a fraction: the least change that as many observations again, on each side, would prove.
    pub smallest_change: f64,
    /// The change that was asked about.
    pub change: f64,
    /// The runs on each side that would prove it; `None` if over 100,000.
    pub runs_needed: Option<usize>,
}

pub(crate) struct Noise {
    /// Within a mode, as a fraction of its center.
    pub spread: f64,
    pub count: usize,
    /// The share of the rarest mode; 1 if there is only one.
    pub least_share: f64,
    /// The observations are samples, and say nothing of how processes differ.
    pub is_within_process: bool,
}

/// `tests` is how many benchmarks share the risk of a false alarm.
pub(crate) fn advise(noise: &Noise, change: f64, tests: usize) -> Advice {
    let level = FALSE_ALARM_RATE / tests.max(1) as f64;
    let provable = |spread: f64, count: usize| {
        let freedom = (2 * count.max(2) - 2) as f64;
        let quantile =
            |fraction| StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |it| it.inverse_cdf(fraction));
        ((quantile(1.0 - level / 2.0) + quantile(POWER)) * spread).exp_m1()
    };
    let error = |spread: f64, count: usize| spread * (2.0 / count as f64).sqrt();
    // The spread is an estimate too, so it is taken at one standard error more.
    let spread = noise.spread * (1.0 + (0.5 / (noise.count as f64 * noise.least_share.max(0.3))).sqrt());
    let luck = if noise.is_within_process { PROCESS_SPREAD } else { 0.0 };
    let smallest_change = provable(error(spread, noise.count).hypot(error(luck, 1)), noise.count);

    let of_run =
        if noise.is_within_process { (spread / (noise.count as f64).sqrt()).hypot(luck) } else { spread };
    let shows_modes = noise.least_share < 1.0 && !noise.is_within_process;
    let least =
        if shows_modes { (RUNS_IN_MODE / noise.least_share.max(0.2)).ceil() as usize } else { LEAST_RUNS };
    let runs_needed = first(least, |count| provable(error(of_run, count), count) <= change);
    Advice { smallest_change, change, runs_needed }
}

/// The least count that is enough, by bisection.
fn first(least: usize, is_enough: impl Fn(usize) -> bool) -> Option<usize> {
    let doubling =
        std::iter::successors(Some(least), |&count| (count < MOST_RUNS).then(|| MOST_RUNS.min(count * 2)));
    let mut high = doubling.into_iter().find(|&count| is_enough(count))?;
    let mut low = least.max(high / 2);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if is_enough(middle) { (low, middle) } else { (middle + 1, high) };
    }
    Some(high)
}

/// What it means to see no slow run on another machine.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Elsewhere {
    pub slow_runs: usize,
    /// How many tries without one make a real difference; `None` if over 100,000.
    pub tries_needed: Option<usize>,
    /// The tries that were asked about, and the chance of no slow run in them if the machines are alike.
    pub asked: Option<(usize, f64)>,
}

impl Elsewhere {
    pub(crate) fn new(slow_runs: usize, runs: usize, tries: Option<usize>) -> Self {
        // Fisher's exact test, one-sided: it allows for how little is known of the share here.
        let chance = |tries: usize| -> f64 {
            (0..slow_runs).map(|at| (runs - at) as f64 / ((runs - at) as f64 + tries as f64)).product()
        };
        let tries_needed = first(1, |tries| chance(tries) <= FALSE_ALARM_RATE);
        Self { slow_runs, tries_needed, asked: tries.map(|tries| (tries, chance(tries))) }
    }

    pub fn is_real(&self) -> Option<bool> {
        self.asked.map(|(_, chance)| chance <= FALSE_ALARM_RATE)
    }
}
