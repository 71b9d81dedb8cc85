//! Turns what was read, series by series, into what is stored, run by run.

use std::collections::{BTreeMap, HashMap, VecDeque};

use stepwatch_formats::{Provenance, Upload};
use stepwatch_model::{CommitIndex, FactsIndex, Labels, Measurement, Series};
use stepwatch_store::{Content, Origin, Slot};

/// The facts that an upload's samples gain.
pub(crate) struct AddedFacts {
    /// From flags. They outrank a file's own.
    given: Labels,
    /// This machine's. A file that names its own CPU may come from another.
    machine: Labels,
}

impl AddedFacts {
    pub fn new(given: Labels, is_measured_here: bool) -> Self {
        Self { given, machine: if is_measured_here { super::machine::facts() } else { Labels::new() } }
    }

    pub fn to(&self, own: &Labels) -> Labels {
        let is_from_here = !own.contains_key("cpu") && !self.given.contains_key("cpu");
        let mut facts = if is_from_here { self.machine.clone() } else { Labels::new() };
        facts.extend(own.clone().into_iter().chain(self.given.clone()));
        facts
    }
}

/// The one run of a harness's measurements.
pub(crate) fn of_measurements(measurements: &[(Slot, &Measurement)], added: &AddedFacts) -> Content {
    let mut content = Content::default();
    let mut places: HashMap<&Labels, u32> = HashMap::new();
    let mut previous: Option<(&Labels, u32)> = None;
    for &(slot, measurement) in measurements {
        for (number, process) in (0..).zip(&measurement.processes) {
            let own: &Labels = &process.facts;
            // Thousands of processes in a row share one set, which is then not worth hashing.
            let facts = previous.filter(|&(known, _)| std::ptr::eq(known, own)).map(|(_, place)| place);
            let facts = facts.unwrap_or_else(|| {
                *places.entry(own).or_insert_with(|| {
                    content.facts.push(added.to(own));
                    content.facts.len() as u32 - 1
                })
            });
            previous = Some((own, facts));
            let (is_estimate, standard_error) = (process.is_estimate, process.standard_error);
            let origin = Origin { facts, process: Some(number), is_estimate, standard_error };
            content.push(slot, origin, process.values.iter().copied());
        }
    }
    content
}

/// Each series lies apart in memory, so a visit to it gathers several runs: as many as these bounds allow.
const MOST_RUNS_AT_ONCE: usize = 32;
const MOST_POINTS_AT_ONCE: usize = 1 << 19;

/// The runs of one lane of a history, oldest first.
pub(super) struct HistoryRuns<'a> {
    upload: &'a Upload,
    added: &'a AddedFacts,
    /// Each series with its slot and its next sample.
    cursors: Vec<(Slot, &'a Series, usize)>,
    /// The places in `cursors` of the series whose next sample is at each commit. Looking at every
    /// series for every commit would be quadratic where they share few.
    waiting: BTreeMap<CommitIndex, Vec<usize>>,
    gathered: VecDeque<(CommitIndex, Content)>,
}

impl<'a> HistoryRuns<'a> {
    pub fn new(upload: &'a Upload, series: Vec<(Slot, &'a Series)>, added: &'a AddedFacts) -> Self {
        let mut waiting: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (place, (_, series)) in series.iter().enumerate() {
            waiting.entry(series.samples.commits[0]).or_default().push(place);
        }
        Self {
            upload,
            added,
            cursors: series.into_iter().map(|(slot, series)| (slot, series, 0)).collect(),
            waiting,
            gathered: VecDeque::new(),
        }
    }

    /// Of the next few commits.
    fn gather(&mut self) -> Option<()> {
        let first = self.waiting.first_key_value()?.0.0;
        let count = (MOST_POINTS_AT_ONCE / self.cursors.len()).clamp(1, MOST_RUNS_AT_ONCE) as u32;
        let later = self.waiting.split_off(&CommitIndex(first + count));
        let places: Vec<usize> =
            std::mem::replace(&mut self.waiting, later).into_values().flatten().collect();
        let mut runs: Vec<(Content, Origins)> = (0..count).map(|_| Default::default()).collect();
        for (content, _) in &mut runs {
            content.groups.reserve_exact(places.len());
            content.values.reserve_exact(places.len());
        }
        for place in places {
            let (slot, series, next) = &mut self.cursors[place];
            let samples = &series.samples;
            let facts_of = |sample: usize| samples.facts.get(sample).copied().unwrap_or_default();
            while let Some(&commit) = samples.commits.get(*next) {
                let Some((content, origins)) = runs.get_mut((commit.0 - first) as usize) else {
                    self.waiting.entry(commit).or_default().push(place);
                    break;
                };
                let start = *next;
                let is_alike = |&sample: &usize| {
                    samples.commits[sample] == commit && facts_of(sample) == facts_of(start)
                };
                *next += (start..samples.values.len()).take_while(is_alike).count();
                let origin = origins.of(facts_of(start), self.upload, self.added, &mut content.facts);
                content.push(*slot, origin, samples.values[start..*next].iter().copied());
            }
        }
        let runs = (first..).map(CommitIndex).zip(runs.into_iter().map(|(content, _)| content));
        self.gathered.extend(runs.filter(|(_, content)| !content.values.is_empty()));
        Some(())
    }
}

impl Iterator for HistoryRuns<'_> {
    type Item = (CommitIndex, Content);

    fn next(&mut self) -> Option<Self::Item> {
        if self.gathered.is_empty() {
            self.gather()?;
        }
        self.gathered.pop_front()
    }
}

/// Numbers the facts and processes of one run from 0.
#[derive(Default)]
struct Origins {
    previous: Option<(FactsIndex, Origin)>,
    known: HashMap<FactsIndex, Origin>,
    facts: HashMap<Labels, u32>,
    processes: HashMap<u32, u32>,
}

impl Origins {
    fn of(
        &mut self,
        index: FactsIndex,
        upload: &Upload,
        added: &AddedFacts,
        sets: &mut Vec<Labels>,
    ) -> Origin {
        if let Some((_, origin)) = self.previous.filter(|&(previous, _)| previous == index) {
            return origin;
        }
        let origin = *self.known.entry(index).or_insert_with(|| {
            let own = &upload.history.facts[index.0 as usize];
            let facts = *self.facts.entry(added.to(own)).or_insert_with_key(|facts| {
                sets.push(facts.clone());
                sets.len() as u32 - 1
            });
            let Provenance { process, is_estimate } = upload.provenance[index.0 as usize];
            let next = self.processes.len() as u32;
            let process = process.map(|process| *self.processes.entry(process).or_insert(next));
            Origin { facts, process, is_estimate, standard_error: None }
        });
        self.previous = Some((index, origin));
        origin
    }
}
