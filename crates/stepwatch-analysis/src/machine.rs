//! Recorded machines: takes their levels out of a series, and tells when a change is theirs.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use stepwatch_model::{Adjustment, History, MachineChange, Series};
use stepwatch_stats::machine_offsets;
use stepwatch_stats::robust::{mean, median};

use crate::MachineSettings;
use crate::timeline::{Timeline, is_scalable};

/// Machines' levels are estimated anew for each block of this many samples, so that they may change
/// with the code, and so that a new sample revises only its own block.
const BLOCK: usize = 256;
/// The earlier samples that each block also uses.
const LOOK_BACK: usize = 128;

pub(crate) struct Machines<'a> {
    facts: &'a [String],
    /// For each set of facts in the history, a place in `machines`.
    machine_of_facts: Vec<u32>,
    /// Each machine's value of each machine fact.
    machines: Vec<Vec<Option<&'a str>>>,
}

/// What the machine facts say about a change.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum MachineVerdict {
    Unrecorded,
    /// The same machines measured both sides, and they show the change.
    Same,
    /// The machines differ between the sides, and those on both sides do not show the change.
    Explained(MachineChange),
}

impl<'a> Machines<'a> {
    pub fn new(history: &'a History, settings: &'a MachineSettings) -> Self {
        let mut machines = Vec::new();
        let mut known = HashMap::new();
        let mut machine_of_facts = Vec::new();
        for facts in &history.facts {
            let value = |name: &String| facts.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            let machine: Vec<_> =
                settings.facts.iter().map(|name| value(name).map(|it| it.1.as_str())).collect();
            machine_of_facts.push(*known.entry(machine).or_insert_with_key(|machine| {
                machines.push(machine.clone());
                machines.len() as u32 - 1
            }));
        }
        Self { facts: &settings.facts, machine_of_facts, machines }
    }

    fn of_sample(&self, series: &Series, sample: usize) -> u32 {
        self.machine_of_facts[series.samples.facts.get(sample).map_or(0, |facts| facts.0 as usize)]
    }

    /// Takes out the levels of machines that take turns.
    pub fn take_out(&self, timeline: &mut Timeline) {
        let series = timeline.series;
        let values = &series.samples.values;
        if self.machines.len() < 2 || series.samples.facts.is_empty() || !timeline.scales_with_machine {
            return;
        }
        let samples: Vec<usize> = (0..values.len()).filter(|&sample| is_scalable(values[sample])).collect();
        let machines: Vec<u32> = samples.iter().map(|&sample| self.of_sample(series, sample)).collect();
        if machines.chunk_by(|a, b| a == b).count() <= 3 {
            return;
        }
        let logarithms: Vec<f32> = samples.iter().map(|&sample| (values[sample] as f32).ln()).collect();
        let offsets = blockwise_offsets(&logarithms, &machines);
        if offsets.iter().all(|&offset| offset == 0.0) {
            return;
        }
        let mut levelled: Vec<f32> = values.iter().map(|&value| value.clamp(-1e38, 1e38) as f32).collect();
        samples.iter().zip(offsets).for_each(|(&sample, offset)| levelled[sample] *= (-offset).exp());
        for (adjusted, point) in timeline.adjust(Adjustment::MachineFacts).iter_mut().zip(series.points()) {
            *adjusted = match levelled[point.samples] {
                [only] => only,
                ref several => median(several.iter().copied()),
            };
        }
    }

    /// Compares like with like across a change from the level `from` to the level `to`.
    pub fn verdict(
        &self,
        timeline: &Timeline,
        sides: [Range<usize>; 2],
        from: f64,
        to: f64,
    ) -> MachineVerdict {
        let series = timeline.series;
        if series.samples.facts.is_empty() {
            return MachineVerdict::Unrecorded;
        }
        let samples = sides.map(|points| {
            let commits = &series.samples.commits;
            let (first, last) = (timeline.commits[points.start], timeline.commits[points.end - 1]);
            commits.partition_point(|&it| it < first)..commits.partition_point(|&it| it <= last)
        });
        // Each machine's values on each side, as progress from the old level to the new.
        let mut progress: BTreeMap<u32, [Vec<f32>; 2]> = BTreeMap::new();
        for (side, samples) in samples.iter().enumerate() {
            for sample in samples.clone() {
                let moved = (series.samples.values[sample] - from) / (to - from);
                progress.entry(self.of_sample(series, sample)).or_default()[side].push(moved as f32);
            }
        }
        if progress.keys().all(|&machine| self.machines[machine as usize].iter().all(Option::is_none)) {
            return MachineVerdict::Unrecorded;
        }
        let (mut pairs, mut moved) = (0, 0.0);
        for [before, after] in progress.values() {
            let shared = before.len().min(after.len());
            pairs += shared;
            moved += shared as f32 * (median(after.iter().copied()) - median(before.iter().copied()));
        }
        if progress.len() == 1 || pairs >= 2 && moved >= 0.4 * pairs as f32 {
            return MachineVerdict::Same;
        }
        let counts = samples.map(|samples| samples.len() as f32);
        let gain =
            |sides: &[Vec<f32>; 2]| sides[1].len() as f32 / counts[1] - sides[0].len() as f32 / counts[0];
        let by_gain =
            || progress.iter().map(|(&machine, sides)| (gain(sides), &self.machines[machine as usize]));
        let lost = by_gain().min_by(|a, b| a.0.total_cmp(&b.0));
        let gained = by_gain().max_by(|a, b| a.0.total_cmp(&b.0));
        // Starting to record a fact is no change of machine.
        let difference =
            lost.zip(gained).filter(|(_, gained)| gained.0 >= 0.25).and_then(|(lost, gained)| {
                self.facts.iter().zip(lost.1.iter().zip(gained.1)).find_map(|(fact, (from, to))| {
                    let (from, to) = from.zip(*to).filter(|(from, to)| from != to)?;
                    Some(MachineChange { fact: fact.clone(), from: from.to_owned(), to: to.to_owned() })
                })
            });
        match difference {
            Some(difference) => MachineVerdict::Explained(difference),
            None if pairs >= 2 => MachineVerdict::Same,
            None => MachineVerdict::Unrecorded,
        }
    }
}

fn blockwise_offsets(logarithms: &[f32], machines: &[u32]) -> Vec<f32> {
    let mut offsets: Vec<f32> = Vec::with_capacity(logarithms.len());
    for start in (0..logarithms.len()).step_by(BLOCK) {
        let (from, end) = (start.saturating_sub(LOOK_BACK), logarithms.len().min(start + BLOCK));
        let block = machine_offsets(&logarithms[from..end], &machines[from..end]);
        // The commonest machine may differ between blocks; the level must not jump with it.
        let seam = start.saturating_sub(LOOK_BACK / 8)..start;
        let jump = mean(seam.map(|at| offsets[at] - block[at - from]));
        offsets.extend(block[start - from..].iter().map(|offset| offset + jump));
    }
    offsets
}
