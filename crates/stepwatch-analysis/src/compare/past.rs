//! The earlier points of the base's series, and which of them may judge a diff.

use std::collections::HashMap;
use std::sync::Arc;

use stepwatch_model::comparison::LEAST_PAST;
use stepwatch_model::{Labels, Measurement, Process};
use stepwatch_stats::{ShiftKind, find_shifts};

use crate::MachineSettings;
use crate::detect::sensitivity;

/// Steps below this share of the threshold are left in as noise, or few series would have a long past.
const SLIGHT_STEP: f64 = 0.25;

/// For any of the base's measurements, the points of its series. Empty by default.
#[derive(Debug, Clone, Default)]
pub struct Past(HashMap<(String, String, Labels), Vec<PastPoint>>);

/// A series at one commit, on one machine.
#[derive(Debug, Clone)]
pub struct PastPoint {
    /// The median of its samples: finite, and in the measurement's unit.
    pub value: f64,
    /// How many samples that is. A diff with fewer is expected to be noisier.
    pub samples: usize,
    pub facts: Arc<Labels>,
}

impl Past {
    /// `points` are oldest first, and end with the base's commit.
    pub fn insert(&mut self, base: &Measurement, points: Vec<PastPoint>) {
        self.0.insert(key(base), points);
    }

    pub(super) fn of(&self, base: &Measurement) -> Option<&[PastPoint]> {
        if self.0.is_empty() { None } else { self.0.get(&key(base)).map(Vec::as_slice) }
    }
}

fn key(measurement: &Measurement) -> (String, String, Labels) {
    (measurement.benchmark.clone(), measurement.metric.clone(), measurement.config.clone())
}

/// What a past and a diff have on one machine.
pub(super) struct Like<'a> {
    /// Never empty.
    pub processes: Vec<&'a Process>,
    /// Oldest first.
    pub points: Vec<&'a PastPoint>,
    /// Every process of the base ran there too.
    pub has_base: bool,
    /// The last point, if another machine measured it, with that machine's values up to the last of
    /// `points`. Only those can show that the series has moved since.
    pub base_elsewhere: Option<(f64, Vec<f64>)>,
}

impl<'a> Like<'a> {
    /// On the machine of most of the diff's processes, among those with enough points.
    pub fn new([base, diff]: [&'a Measurement; 2], past: &'a [PastPoint], machine: &MachineSettings) -> Self {
        let same = |a: &Labels, b: &Labels| machine.facts.iter().all(|fact| a.get(fact) == b.get(fact));
        let mut machines: Vec<Vec<&Process>> = Vec::new();
        for process in &diff.processes {
            match machines.iter_mut().find(|known| same(&known[0].facts, &process.facts)) {
                Some(known) => known.push(process),
                None => machines.push(vec![process]),
            }
        }
        let on = |facts: &Labels| past.iter().filter(|it| same(&it.facts, facts)).collect::<Vec<_>>();
        let candidates = machines.into_iter().map(|processes| (on(&processes[0].facts), processes));
        let (points, processes) = candidates
            .max_by_key(|(points, processes)| (points.len().min(LEAST_PAST), processes.len()))
            .expect("a measurement has a process");
        let facts = &processes[0].facts;
        let (until, after) =
            past.split_at(past.iter().rposition(|it| same(&it.facts, facts)).map_or(past.len(), |at| at + 1));
        let with_earlier = |point: &PastPoint| {
            (
                point.value,
                until.iter().filter(|it| same(&it.facts, &point.facts)).map(|it| it.value).collect(),
            )
        };
        Self {
            has_base: base.processes.iter().all(|process| same(&process.facts, facts)),
            base_elsewhere: after.last().map(with_earlier),
            points,
            processes,
        }
    }

    /// The points since the series last changed, so that an old step does not count as noise.
    pub fn since_last_change(&self, threshold: f64) -> &[&'a PastPoint] {
        let values: Vec<f64> = self.points.iter().map(|point| point.value).collect();
        let shifts = find_shifts(&values, sensitivity(threshold)).shifts;
        let last = shifts
            .iter()
            .rfind(|it| it.kind == ShiftKind::Shape || f64::from(it.size.abs()) >= SLIGHT_STEP * threshold);
        &self.points[last.map_or(0, |shift| shift.span().end.min(values.len()))..]
    }
}
