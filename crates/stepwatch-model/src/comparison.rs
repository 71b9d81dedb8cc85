//! Two sets of results side by side. Pairs are always `[base, diff]`.

use crate::{Better, Direction, Labels, Unit, Unmeasured};

pub const SIDES: [&str; 2] = ["base", "diff"];

/// The most that a table of unchanged benchmarks may risk a proven regression.
pub const FALSE_ALARM_RATE: f64 = 0.01;

/// Fewer earlier points do not show a series' noise.
pub const LEAST_PAST: usize = 8;

/// Medians leap between modes all the time, so only a mix this unlikely is worth a look.
const ODD_MIX: f64 = 0.05;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ComparisonTable {
    /// In the order of the base; never empty.
    pub comparisons: Vec<Comparison>,
    pub geometric_means: Vec<GeometricMean>,
    /// The measurements that have no counterpart on the other side.
    pub unpaired: [Vec<Unpaired>; 2],
    pub unmeasured: [Vec<Unmeasured>; 2],
    /// The benchmarks that failed in the diff and not in the base.
    pub newly_failed: Vec<Unmeasured>,
    pub machine_differences: Vec<MachineDifference>,
    /// What else limits the verdicts.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    pub benchmark: String,
    pub metric: String,
    pub config: Labels,
    pub unit: Unit,
    pub better: Better,
    /// Where a past stands in for a base that ran on another machine, the base's is that of the past.
    pub medians: [f64; 2],
    pub samples: [usize; 2],
    pub processes: [usize; 2],
    pub evidence: Evidence,
    /// Where the evidence is the past: its points on the diff's machine since the series last changed.
    pub past_points: Option<usize>,
    /// The change that was judged. There is none from a base of zero, or across machines.
    pub change: Option<RelativeChange>,
    /// The least change that matters, as a fraction.
    pub threshold: f64,
    pub verdict: Verdict,
    pub reason: Reason,
    /// Of the test that decided, or came nearest to it.
    pub p_value: Option<PValue>,
    /// What would probably decide an inconclusive comparison.
    pub needed: Option<Needed>,
    /// Ascending; empty where there is only one.
    pub modes: Vec<ComparedMode>,
    /// Of the test that the shares of the modes differ.
    pub mix_p_value: Option<PValue>,
}

/// A signed fraction of the base's size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RelativeChange {
    /// That of the medians, unless modes or ticks put it outside `interval`.
    pub size: f64,
    /// 95%, for this comparison alone. There is none where nothing shows the noise.
    pub interval: Option<[f64; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PValue {
    pub alone: f64,
    /// Allowing for every other test in the table.
    pub adjusted: f64,
}

/// What counts as one observation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Exact,
    Processes,
    /// Each side is a single process, so the spread between processes is an allowance.
    Samples,
    /// The diff is judged as further points of the base's series.
    Past,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Regression,
    Improvement,
    Unchanged,
    Inconclusive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The level moved, by the threshold or more.
    Shift,
    /// The shares of the modes differ beyond chance, and that moves the mean by the threshold or more.
    MixChanged,
    WithinThreshold,
    TooFewSamples,
    /// The change reaches the threshold, but so might chance.
    Unproven,
    /// The change is below the threshold, but its interval is not.
    WideInterval,
    /// The modes stayed, and the medians differ through shares that chance explains.
    MixWithinChance,
    /// The diff is beyond the past's noise, but so few runs could be spikes.
    PossibleSpike,
    /// The base, or a commit just before it, had itself left the past's level.
    UnusualBase,
    /// Too few points on the diff's machine since the series last changed.
    ShortPast,
    /// Neither the base nor any point of the past ran on the diff's machine.
    OtherMachine,
}

/// A number for each side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needed {
    Samples(usize),
    Processes(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ComparedMode {
    /// `None` for a side that never fell into the mode.
    pub centers: [Option<f64>; 2],
    pub shares: [f64; 2],
}

/// Of the ratios of one metric's medians, where both are positive.
#[derive(Debug, Clone, PartialEq)]
pub struct GeometricMean {
    pub metric: String,
    pub ratio: f64,
    pub comparisons: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Unpaired {
    pub benchmark: String,
    pub metric: String,
    pub config: Labels,
    /// The benchmark was compared in another metric or config.
    pub is_partly_compared: bool,
}

/// A machine fact that the sides disagree on.
#[derive(Debug, Clone, PartialEq)]
pub struct MachineDifference {
    pub fact: String,
    pub values: [Vec<String>; 2],
}

impl ComparisonTable {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.comparisons.iter().filter(|comparison| comparison.verdict == verdict).count()
    }

    /// The names of the benchmarks that a side measured and that were not compared at all.
    pub fn only_in(&self, side: usize) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let alone = self.unpaired[side].iter().filter(|unpaired| !unpaired.is_partly_compared);
        alone.map(|unpaired| unpaired.benchmark.as_str()).filter(|name| seen.insert(*name)).collect()
    }
}

impl Comparison {
    /// The medians say nothing of each other.
    pub fn is_across_machines(&self) -> bool {
        self.reason == Reason::OtherMachine
    }

    /// Of the medians. There is none across machines, or from a base of zero unless the diff is zero too.
    pub fn ratio(&self) -> Option<f64> {
        if self.is_across_machines() {
            return None;
        }
        let [base, diff] = self.medians;
        if base == diff { Some(1.0) } else { Some(diff / base).filter(|ratio| ratio.is_finite()) }
    }

    /// The ratio that a signed change stands for. Between negative values a rise is below 1.
    pub fn ratio_of(&self, change: f64) -> f64 {
        if self.medians[0] < 0.0 { 1.0 - change } else { 1.0 + change }
    }

    /// The interval of the change that was judged, as ratios.
    pub fn judged_interval(&self) -> Option<[f64; 2]> {
        let [a, b] = self.change?.interval?.map(|change| self.ratio_of(change));
        Some([a.min(b), a.max(b)])
    }

    /// That interval, stretched where need be to hold the ratio of the medians.
    pub fn ratio_interval(&self) -> Option<[f64; 2]> {
        let ([low, high], ratio) = (self.judged_interval()?, self.ratio()?);
        Some([low.min(ratio), high.max(ratio)])
    }

    /// A change of the threshold or more that the samples cannot prove.
    pub fn is_large_and_unproven(&self) -> bool {
        let is_large = match self.change {
            Some(change) => change.size != 0.0 && change.size.abs() >= self.threshold,
            None => self.medians[0] != self.medians[1] && !self.is_across_machines(),
        };
        // The base may have been a gain that the diff undoes.
        let [base, diff] = self.medians;
        let is_worse_than_base = self.reason == Reason::UnusualBase
            && Direction::of(diff > base, self.better) == Direction::Regression
            && (diff - base).abs() >= self.threshold * base.abs();
        // A mode that one side never fell into may as well be a change that few samples cannot show.
        let has_one_sided_mode =
            self.past_points.is_none() && self.modes.iter().any(|mode| mode.centers.contains(&None));
        let is_odd_mix = self.reason == Reason::MixWithinChance
            && (has_one_sided_mode || self.mix_p_value.is_some_and(|p_value| p_value.alone <= ODD_MIX));
        self.verdict == Verdict::Inconclusive && (is_large || is_odd_mix || is_worse_than_base)
    }
}

impl PValue {
    pub fn is_proof(self) -> bool {
        self.adjusted <= FALSE_ALARM_RATE
    }
}

impl Evidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Processes => "processes",
            Self::Samples => "samples",
            Self::Past => "past",
        }
    }
}

impl From<Direction> for Verdict {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Regression => Self::Regression,
            Direction::Improvement => Self::Improvement,
        }
    }
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regression => "regression",
            Self::Improvement => "improvement",
            Self::Unchanged => "unchanged",
            Self::Inconclusive => "inconclusive",
        }
    }
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Shift => "shift",
            Self::MixChanged => "mix_changed",
            Self::WithinThreshold => "within_threshold",
            Self::TooFewSamples => "too_few_samples",
            Self::Unproven => "unproven",
            Self::WideInterval => "wide_interval",
            Self::MixWithinChance => "mix_within_chance",
            Self::PossibleSpike => "possible_spike",
            Self::UnusualBase => "unusual_base",
            Self::ShortPast => "short_past",
            Self::OtherMachine => "other_machine",
        }
    }
}
