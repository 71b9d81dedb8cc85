//! The earlier points of the base's series, and which of them may judge a diff.

use std::collections::{BTreeMap, HashMap};

use stepwatch_model::comparison::LEAST_PAST;
use stepwatch_model::{FactsIndex, Labels, Measurement, Process};
use stepwatch_stats::{ShiftKind, WindowSearch, find_shifts_with};

use crate::MachineSettings;
use crate::detect::sensitivity;

/// Steps below this share of the threshold are left in as noise, or few series would have a long past.
const SLIGHT_STEP: f64 = 0.25;

/// For any of the base's measurements, the points of its series. Empty by default.
#[derive(Debug, Clone, Default)]
pub struct Past {
    facts: Vec<Labels>,
    /// By config, metric and benchmark.
    points: BTreeMap<Labels, BTreeMap<String, HashMap<String, Vec<PastPoint>>>>,
}

#[derive(Clone, Copy)]
pub(super) struct SeriesPast<'a> {
    facts: &'a [Labels],
    points: &'a [PastPoint],
}

/// A series at one commit, on one machine.
#[derive(Debug, Clone, Copy)]
pub struct PastPoint {
    /// The median of its samples: finite, and in the measurement's unit.
    pub value: f64,
    /// How many samples that is. A diff with fewer is expected to be noisier.
    pub samples: u32,
    /// From [`Past::index_of`].
    pub facts: FactsIndex,
}

impl Past {
    /// Each series looks through all the sets, so they should have only the machine's facts.
    pub fn index_of(&mut self, facts: Labels) -> FactsIndex {
        let place = self.facts.iter().position(|known| *known == facts).unwrap_or_else(|| {
            self.facts.push(facts);
            self.facts.len() - 1
        });
        FactsIndex(place as u32)
    }

    /// `points` are oldest first, and end with the base's commit.
    pub fn insert(&mut self, base: &Measurement, points: Vec<PastPoint>) {
        let metrics = self.points.entry(Labels::clone(&base.config)).or_default();
        metrics.entry(base.metric.to_string()).or_default().insert(base.benchmark.clone(), points);
    }

    pub(super) fn of(&self, base: &Measurement) -> Option<SeriesPast<'_>> {
        let points = self.points.get(&base.config)?.get(&*base.metric)?.get(&base.benchmark)?;
        Some(SeriesPast { facts: &self.facts, points })
    }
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
    pub fn new([base, diff]: [&'a Measurement; 2], past: SeriesPast<'a>, machine: &MachineSettings) -> Self {
        let same = |a: &Labels, b: &Labels| machine.facts.iter().all(|fact| a.get(fact) == b.get(fact));
        let mut machines: Vec<Vec<&Process>> = Vec::new();
        for process in &diff.processes {
            match machines.iter_mut().find(|known| same(&known[0].facts, &process.facts)) {
                Some(known) => known.push(process),
                None => machines.push(vec![process]),
            }
        }
        let is_on = |facts: &Labels| {
            let are_same: Vec<bool> = past.facts.iter().map(|it| same(it, facts)).collect();
            move |point: &PastPoint| are_same[point.facts.0 as usize]
        };
        let on = |facts: &Labels| {
            let (is_on, mut points) = (is_on(facts), Vec::with_capacity(past.points.len()));
            points.extend(past.points.iter().filter(|it| is_on(it)));
            points
        };
        let candidates = machines.into_iter().map(|processes| (on(&processes[0].facts), processes));
        let (points, processes) = candidates
            .max_by_key(|(points, processes)| (points.len().min(LEAST_PAST), processes.len()))
            .expect("a measurement has a process");
        let facts = &processes[0].facts;
        let last = past.points.iter().rposition(is_on(facts));
        let (until, after) = past.points.split_at(last.map_or(past.points.len(), |at| at + 1));
        let with_earlier = |point: &PastPoint| {
            let is_there = is_on(&past.facts[point.facts.0 as usize]);
            (point.value, until.iter().filter(|it| is_there(it)).map(|it| it.value).collect())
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
        let without_residuals = |search: WindowSearch, _| WindowSearch { own: 0..0, ..search }.run();
        let shifts = find_shifts_with(&values, sensitivity(threshold), without_residuals).shifts;
        let last = shifts
            .iter()
            .rfind(|it| it.kind == ShiftKind::Shape || f64::from(it.size.abs()) >= SLIGHT_STEP * threshold);
        &self.points[last.map_or(0, |shift| shift.span().end.min(values.len()))..]
    }
}
