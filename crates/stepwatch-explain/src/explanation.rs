//! Puts the parts together, for one metric of one benchmark.

use stepwatch_model::{Better, Unit};

use crate::advice::{Advice, Elsewhere, Noise, advise};
use crate::doubt::{Doubt, second_look};
use crate::mode::{Mode, describe};
use crate::modes::LEAST_RUNS;
use crate::mvalue::mvalue;
use crate::observations::{Observation, Observations, Within};
use crate::order::{Settled, Trend, TrendKind, settle, wander};
use crate::runs::{RunKind, Runs};
use crate::separators::{Candidate, NOISE_RISK, Question, Separator, Target, candidates, rank};

/// The spread of fewer observations is a guess.
const LEAST_FOR_ADVICE: usize = 5;
/// BenchmarkDotNet gives no mvalue for fewer observations, and its histogram takes too long for more.
const MVALUE_COUNTS: std::ops::RangeInclusive<usize> = 15..=20_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Questions {
    /// `--change`, as a fraction: how many runs would show it?
    pub change: f64,
    /// `--tries`: is no slow run in so many, elsewhere, a real difference?
    pub tries: Option<usize>,
    /// How many benchmarks a comparison would hold. They share its risk of a false alarm.
    pub benchmarks: usize,
}

impl Default for Questions {
    fn default() -> Self {
        Self { change: 0.05, tries: None, benchmarks: 1 }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Explanation {
    pub metric: String,
    pub unit: Unit,
    pub better: Better,
    pub observation: Observation,
    /// In order, as measured.
    pub points: Vec<Point>,
    /// Whether that order was looked at.
    pub is_ordered: bool,
    pub within: Option<Within>,
    /// Ascending, at the latest level. Never empty.
    pub modes: Vec<Mode>,
    /// Where a second mode may start that there are too few observations to prove.
    pub possible_mode_from: Option<f64>,
    /// Runs tend to stay in their mode, so they are worth fewer independent ones.
    pub has_streaks: bool,
    /// With one mode: the correlation of each observation with the next, where the noise wanders.
    pub wander: Option<f64>,
    pub tick: Option<f64>,
    pub trends: Vec<Trend>,
    /// What tells the modes apart. With one mode, what changed at the largest step.
    pub separated_by: Vec<Separator>,
    /// What the noise of a single mode goes with.
    pub noise_follows: Vec<Separator>,
    /// How many metrics and facts varied, and were tried.
    pub tried: usize,
    pub mvalue: Option<f64>,
    /// There is none without noise to measure, or a level to measure it against.
    pub advice: Option<Advice>,
    /// Where runs have several modes.
    pub elsewhere: Option<Elsewhere>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// A place in [`Runs::runs`].
    pub run: usize,
    pub value: f64,
    /// `None` during a warm-up.
    pub mode: Option<usize>,
}

/// Explains the metric at this place in `runs.metrics`.
pub fn explain(runs: &Runs, metric: usize, questions: &Questions) -> Explanation {
    let (observations, settled, is_ordered) = observe(runs, metric);
    let Settled { trends, warm_up, values, mut labels, tick } = settled;
    let (count, is_timed) = (observations.values.len(), observations.is_timed);

    let mut candidates = candidates(runs, metric, &observations, warm_up);
    let may_hide_modes = !labels.contains(&1) && trends.iter().all(|it| it.kind == TrendKind::WarmUp);
    let mut possible_mode_from = None;
    match may_hide_modes.then(|| second_look(&values, is_timed, &candidates)).flatten() {
        Some(Doubt::Settled(modes)) => labels = modes,
        Some(Doubt::Open(from)) => possible_mode_from = Some(from),
        None => {}
    }
    let (modes, has_streaks) = describe(&values, &labels, tick, is_ordered);
    let ask = |question, labels: &[usize], candidates: &[Candidate]| {
        rank(&Target { question, values: &values, labels, is_ordered, is_timed }, candidates)
    };
    let (separated_by, noise_follows, tried) = if modes.len() > 1 {
        candidates.extend(is_ordered.then(|| Candidate::run_order(warm_up..count)));
        let (found, tried) = ask(Question::Modes, &labels, &candidates);
        (found, Vec::new(), tried)
    } else {
        let at_step = largest_step(&trends).map(|step| {
            let sides: Vec<_> = (warm_up..count).map(|at| usize::from(at >= step.span.start)).collect();
            let values = &observations.values[warm_up..];
            rank(
                &Target { question: Question::Coincidence, values, labels: &sides, is_ordered, is_timed },
                &candidates,
            )
            .0
        });
        let (mut found, tried) = ask(Question::Noise, &labels, &candidates);
        // Nearly every benchmark is asked this, so they share the risk.
        found.iter_mut().for_each(|it| it.p_value *= questions.benchmarks.max(1) as f64);
        found.retain(|it| it.p_value <= NOISE_RISK);
        (at_step.unwrap_or_default(), found, tried)
    };

    let explained = &runs.metrics[metric];
    let point = |at: usize| Point {
        run: observations.runs[at],
        value: observations.values[at],
        mode: at.checked_sub(warm_up).map(|at| labels[at]),
    };
    let is_within_process = observations.kind == Observation::Sample;
    let best = if explained.better == Better::Lower { &modes[0] } else { &modes[modes.len() - 1] };
    let noise = relative_spread(&modes).filter(|_| values.len() >= LEAST_FOR_ADVICE).map(|spread| Noise {
        spread,
        count: values.len()
            / if is_within_process { observations.runs.chunk_by(|a, b| a == b).count() } else { 1 },
        least_share: modes.iter().map(|mode| mode.share).fold(1.0, f64::min),
        is_within_process,
    });
    Explanation {
        metric: explained.name.clone(),
        unit: explained.unit.clone(),
        better: explained.better,
        observation: observations.kind,
        points: (0..count).map(point).collect(),
        is_ordered,
        within: observations.within,
        possible_mode_from,
        has_streaks,
        wander: (is_ordered && modes.len() == 1).then(|| wander(&values)).flatten(),
        tick,
        trends,
        separated_by,
        noise_follows,
        tried,
        mvalue: MVALUE_COUNTS.contains(&count).then(|| mvalue(&observations.values)).flatten(),
        advice: noise.map(|noise| advise(&noise, questions.change, questions.benchmarks)),
        elsewhere: (modes.len() > 1 && !is_within_process)
            .then(|| Elsewhere::new(values.len() - best.count, values.len(), questions.tries)),
        modes,
    }
}

/// How many modes a metric has, at a fraction of the cost of explaining them.
pub fn count_modes(runs: &Runs, metric: usize) -> usize {
    observe(runs, metric).1.labels.into_iter().max().map_or(1, |last| last + 1)
}

fn observe(runs: &Runs, metric: usize) -> (Observations, Settled, bool) {
    let metric = &runs.metrics[metric];
    let observations = Observations::of(metric, runs.kind);
    let is_one_process = observations.kind == Observation::Sample && !observations.are_pooled();
    let is_ordered = (runs.is_ordered || is_one_process) && !observations.are_sorted();
    // A commit does not warm up the next.
    let is_history = runs.kind == RunKind::Commit
        || runs.runs.first().map(|it| &it.commit) != runs.runs.last().map(|it| &it.commit);
    let (values, may_warm_up) = (&observations.values, (!is_history).then_some(metric.better));
    let settled = if observations.are_pooled() {
        observations.settle_pooled()
    } else {
        settle(values, observations.is_timed, is_ordered, may_warm_up)
    };
    let is_ordered = is_ordered && !observations.are_pooled();
    (observations, settled, is_ordered)
}

fn largest_step(trends: &[Trend]) -> Option<&Trend> {
    let size = |trend: &&Trend| (trend.levels[1] - trend.levels[0]).abs();
    trends.iter().filter(|trend| trend.kind == TrendKind::Step).max_by(|a, b| size(a).total_cmp(&size(b)))
}

fn relative_spread(modes: &[Mode]) -> Option<f64> {
    let variance: Option<f64> =
        modes.iter().map(|mode| Some(mode.share * mode.relative_spread()?.powi(2))).sum();
    variance.map(f64::sqrt).filter(|&spread| spread > 0.0 && spread < 1.0)
}

impl Explanation {
    /// Whether there are too few observations for any second mode to show.
    pub fn has_too_few(&self) -> bool {
        self.points.len() < LEAST_RUNS
    }

    /// The place of the mode that is the better one to be in.
    pub fn best_mode(&self) -> usize {
        if self.better == Better::Lower { 0 } else { self.modes.len() - 1 }
    }

    /// Orders explanations by how much they have to say: modes, then trends, then noise, each by its size.
    pub fn weight(&self) -> (u8, f64) {
        let apart = |[a, b]: [f64; 2]| (a - b).abs() / a.abs().max(b.abs()).max(f64::MIN_POSITIVE);
        match &self.modes[..] {
            [first, .., last] => (3, apart([first.center, last.center])),
            _ if !self.trends.is_empty() => {
                (2, self.trends.iter().map(|it| apart(it.levels)).fold(0.0, f64::max))
            }
            modes => {
                let follows =
                    self.possible_mode_from.is_some() || self.noise_follows.iter().any(|it| !it.restates);
                (u8::from(follows), modes[0].relative_spread().unwrap_or(0.0))
            }
        }
    }
}
