//! A series as one value for each measured commit.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use stepwatch_model::{
    Adjusted, Adjustment, Better, CommitIndex, CommitRange, FactsIndex, Samples, Series, median,
};

use crate::machine::Machines;

pub(crate) struct Timeline<'a> {
    /// Only its head: the samples may have been left out.
    pub series: &'a Series,
    pub commits: Cow<'a, [CommitIndex]>,
    pub measured: Cow<'a, [f64]>,
    facts: Facts<'a>,
    pub adjusted: Option<Adjusted>,
    /// The points at which adjusting for the run starts or stops, which can itself look like a shift.
    pub seams: Vec<usize>,
    /// How many points have values that a new point is not expected to revise.
    pub settled: usize,
    /// Whether a machine's speed could scale it: it is noisy, and positive.
    pub scales_with_machine: bool,
}

enum Facts<'a> {
    /// Each point was measured on one machine. Empty where no sample has facts.
    OfPoints(Cow<'a, [FactsIndex]>),
    /// Some points were measured on several, so their readings are kept apart.
    OfReadings(Samples),
}

/// One value for each machine at each commit, as parallel columns: the median of its samples there.
/// Those share their run's luck, so they count once however many they are.
pub(crate) struct Readings<'a> {
    pub commits: &'a [CommitIndex],
    pub values: &'a [f64],
    /// Empty where no sample has facts.
    pub facts: &'a [FactsIndex],
}

impl<'a> Timeline<'a> {
    pub fn new(series: &'a Series, samples: Cow<'a, Samples>, machines: &Machines) -> Self {
        let scales_with_machine = !series.exact && samples.values.iter().any(|&value| is_scalable(value));
        let (commits, measured, facts) = match samples {
            several if !several.commits.is_sorted_by(|a, b| a < b) => {
                let (points, readings) = points_and_readings(&several, machines);
                let facts = readings.map_or(Facts::OfPoints(points.facts.into()), Facts::OfReadings);
                (points.commits.into(), points.values.into(), facts)
            }
            Cow::Borrowed(it) => {
                ((&it.commits).into(), (&it.values).into(), Facts::OfPoints((&it.facts).into()))
            }
            Cow::Owned(it) => (it.commits.into(), it.values.into(), Facts::OfPoints(it.facts.into())),
        };
        let (adjusted, seams, settled) = (None, Vec::new(), usize::MAX);
        Self { series, commits, measured, facts, adjusted, seams, settled, scales_with_machine }
    }

    pub fn readings(&self) -> Readings<'_> {
        match &self.facts {
            Facts::OfPoints(facts) => Readings { commits: &self.commits, values: &self.measured, facts },
            Facts::OfReadings(Samples { commits, values, facts }) => Readings { commits, values, facts },
        }
    }

    /// About how many bytes it takes once adjusted.
    pub fn size(&self) -> usize {
        let facts = match &self.facts {
            Facts::OfPoints(facts) => 4 * facts.len(),
            Facts::OfReadings(readings) => 16 * readings.values.len(),
        };
        size_of::<Self>() + 16 * self.len() + facts
    }

    pub fn len(&self) -> usize {
        self.commits.len()
    }

    /// The value that detection works on.
    pub fn value(&self, point: usize) -> f64 {
        self.adjusted.as_ref().map_or(self.measured[point], |adjusted| f64::from(adjusted.values[point]))
    }

    pub fn values(&self) -> Cow<'_, [f64]> {
        match &self.adjusted {
            Some(adjusted) => adjusted.values.iter().map(|&value| f64::from(value)).collect(),
            None => Cow::from(&*self.measured),
        }
    }

    /// The adjusted values, which start as the measured ones.
    pub fn adjust(&mut self, by: Adjustment) -> &mut [f32] {
        let measured = || self.measured.iter().map(|&value| value.clamp(-1e38, 1e38) as f32).collect();
        &mut self.adjusted.get_or_insert_with(|| Adjusted { by, values: measured() }).values
    }

    /// 1 where a rise is a regression, -1 where it is an improvement.
    pub fn worse(&self) -> f32 {
        if self.series.better == Better::Lower { 1.0 } else { -1.0 }
    }

    /// The first point at `commit` or after it.
    pub fn point_from(&self, commit: CommitIndex) -> usize {
        self.commits.partition_point(|&earlier| earlier < commit)
    }

    /// The points from the first of `commits` to the last.
    pub fn points_across(&self, commits: &[CommitIndex]) -> Range<usize> {
        points_across(&self.commits, commits)
    }

    /// The suspects of a change whose first point at the new level is one of `points`.
    pub fn range_of(&self, points: RangeInclusive<usize>) -> CommitRange {
        let at = |point: usize| self.commits[point.min(self.len() - 1)];
        CommitRange { last_good: at(points.start().saturating_sub(1)), first_bad: at(*points.end()) }
    }
}

/// The places in `own` from the first of `commits` to the last.
pub(crate) fn points_across(own: &[CommitIndex], commits: &[CommitIndex]) -> Range<usize> {
    match (commits.first(), commits.last()) {
        (Some(first), Some(last)) => {
            own.partition_point(|it| it < first)..own.partition_point(|it| it <= last)
        }
        _ => 0..0,
    }
}

/// The points, and the readings where those differ from them.
fn points_and_readings(samples: &Samples, machines: &Machines) -> (Samples, Option<Samples>) {
    let (mut points, mut readings) = (Samples::default(), Samples::default());
    let mut push_reading = |commit, value, facts| {
        readings.commits.push(commit);
        readings.values.push(value);
        readings.facts.push(facts);
    };
    let mut start = 0;
    for same_commit in samples.commits.chunk_by(|a, b| a == b) {
        let (commit, here) = (same_commit[0], start..start + same_commit.len());
        start = here.end;
        let values = &samples.values[here.clone()];
        let value = median(values);
        points.commits.push(commit);
        points.values.push(value);
        let Some(facts) = samples.facts.get(here) else { continue };
        points.facts.push(facts[0]);
        if facts.iter().all(|&it| machines.of(it) == machines.of(facts[0])) {
            push_reading(commit, value, facts[0]);
            continue;
        }
        let mut by_machine: Vec<_> = facts.iter().copied().zip(values.iter().copied()).collect();
        by_machine.sort_by_key(|&(facts, _)| machines.of(facts));
        for same in by_machine.chunk_by(|a, b| machines.of(a.0) == machines.of(b.0)) {
            push_reading(commit, median(&same.iter().map(|it| it.1).collect::<Vec<_>>()), same[0].0);
        }
    }
    let differ = readings.values.len() > points.values.len();
    (points, differ.then_some(readings))
}

/// Whether the value has a logarithm, and survives single precision.
pub(crate) fn is_scalable(value: f64) -> bool {
    (1e-30..1e30).contains(&value)
}
