//! Recorded machines: takes their levels out of a series, and tells when a change is theirs.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::cast_slice;
use stepwatch_model::{Adjusted, Adjustment, DECLARED_MACHINE, FactsIndex, Labels, MachineChange};
use stepwatch_stats::machine_offsets;
use stepwatch_stats::robust::{mean, median};

use crate::MachineSettings;
use crate::memo::Recall;
use crate::timeline::{Timeline, is_scalable, points_across};

/// Machines' levels are estimated anew for each block of this many readings, so that they may change
/// with the code, and so that a new reading revises only its own block.
const BLOCK: usize = 256;
/// The earlier readings that each block also uses.
const LOOK_BACK: usize = 128;
/// A machine is new where its share of the readings grows by this much.
const LEAST_GAIN: f32 = 0.25;

pub(crate) struct Machines<'a> {
    /// The names of the machine facts. The first is [`DECLARED_MACHINE`].
    facts: Vec<&'a str>,
    /// For each set of facts in the history, a place in `machines`.
    machine_of_facts: Vec<u32>,
    /// Each machine's value of each machine fact. Sorted, so that no tie depends on the order in
    /// which facts were met.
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
    pub fn new(sets_of_facts: &'a [Labels], settings: &'a MachineSettings) -> Self {
        let facts: Vec<&str> =
            [DECLARED_MACHINE].into_iter().chain(settings.facts.iter().map(String::as_str)).collect();
        let machine_of = |set: &'a Labels| -> Vec<Option<&str>> {
            let value = |name: &&str| set.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            facts.iter().map(|name| value(name).map(|it| it.1.as_str())).collect()
        };
        let of_sets: Vec<_> = sets_of_facts.iter().map(machine_of).collect();
        let mut machines = of_sets.clone();
        machines.sort_unstable();
        machines.dedup();
        let place = |machine| machines.partition_point(|it| it < machine) as u32;
        Self { facts, machine_of_facts: of_sets.iter().map(place).collect(), machines }
    }

    pub fn of(&self, facts: FactsIndex) -> u32 {
        self.machine_of_facts[facts.0 as usize]
    }

    /// Takes out the levels of machines that take turns.
    pub fn take_out(&self, timeline: &mut Timeline, recall: &mut Recall) {
        let readings = timeline.readings();
        let turns = readings.facts.chunk_by(|&a, &b| a == b || self.of(a) == self.of(b));
        if !timeline.scales_with_machine || turns.take(4).count() <= 3 {
            return;
        }
        let scalable: Vec<usize> =
            (0..readings.values.len()).filter(|&at| is_scalable(readings.values[at])).collect();
        let machines: Vec<u32> = scalable.iter().map(|&at| self.of(readings.facts[at])).collect();
        if machines.chunk_by(|a, b| a == b).take(4).count() <= 3 {
            return;
        }
        let values: Vec<f32> = scalable.iter().map(|&at| readings.values[at] as f32).collect();
        let offsets = blockwise_offsets(&values, &machines, recall);
        if offsets.iter().all(|&offset| offset == 0.0) {
            return;
        }
        let mut levelled: Vec<f32> =
            readings.values.iter().map(|&value| value.clamp(-1e38, 1e38) as f32).collect();
        scalable.iter().zip(offsets).for_each(|(&at, offset)| levelled[at] *= (-offset).exp());
        if levelled.len() > timeline.len() {
            let mut rest = levelled.into_iter();
            let points = readings.commits.chunk_by(|a, b| a == b);
            levelled = points.map(|same| median(rest.by_ref().take(same.len()))).collect();
        }
        let open_block = scalable.get(scalable.len() / BLOCK * BLOCK);
        timeline.settled = open_block.map_or(timeline.len(), |&at| timeline.point_from(readings.commits[at]));
        timeline.adjusted = Some(Adjusted { by: Adjustment::MachineFacts, values: levelled });
    }

    /// Compares like with like across a change from the level `from` to the level `to`.
    pub fn verdict(
        &self,
        timeline: &Timeline,
        sides: [Range<usize>; 2],
        from: f64,
        to: f64,
    ) -> MachineVerdict {
        let readings = timeline.readings();
        if readings.facts.is_empty() {
            return MachineVerdict::Unrecorded;
        }
        let sides = sides.map(|points| points_across(readings.commits, &timeline.commits[points]));
        // Each machine's values on each side, as progress from the old level to the new.
        let mut progress: BTreeMap<u32, [Vec<f32>; 2]> = BTreeMap::new();
        for (side, places) in sides.iter().enumerate() {
            for at in places.clone() {
                let moved = (readings.values[at] - from) / (to - from);
                progress.entry(self.of(readings.facts[at])).or_default()[side].push(moved as f32);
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
        let share =
            |values: &[Vec<f32>; 2], side: usize| values[side].len() as f32 / sides[side].len() as f32;
        let gains: Vec<Gain> = (progress.iter())
            .map(|(&machine, values)| {
                (share(values, 1) - share(values, 0), &self.machines[machine as usize][..])
            })
            .collect();
        match declared(&gains).or_else(|| self.recorded(&gains)) {
            Some(difference) => MachineVerdict::Explained(difference),
            None if pairs >= 2 => MachineVerdict::Same,
            None => MachineVerdict::Unrecorded,
        }
    }

    /// How the machine that gained most differs from the one that lost most.
    fn recorded(&self, gains: &[Gain]) -> Option<MachineChange> {
        let (lost, gained) = lost_and_gained(gains)?;
        // Starting to record a fact is no change of machine.
        self.facts.iter().zip(lost.iter().zip(gained)).find_map(|(&fact, (from, to))| {
            let (from, to) = from.zip(*to).filter(|(from, to)| from != to)?;
            Some(MachineChange { fact: fact.to_owned(), from: from.to_owned(), to: to.to_owned() })
        })
    }
}

/// How much a machine's share of the readings grew, and its value of each machine fact.
type Gain<'a> = (f32, &'a [Option<&'a str>]);

/// A declaration covers a whole pool, and the first one is a change too.
fn declared(gains: &[Gain]) -> Option<MachineChange> {
    let declarations = gains.chunk_by(|a, b| a.1[0] == b.1[0]);
    let totals = Vec::from_iter(declarations.map(|same| (same.iter().map(|it| it.0).sum(), same[0].1[0])));
    let (lost, gained) = lost_and_gained(&totals)?;
    let [from, to] = [lost, gained].map(|value| value.unwrap_or("none").to_owned());
    Some(MachineChange { fact: DECLARED_MACHINE.to_owned(), from, to })
}

fn lost_and_gained<T: Copy>(gains: &[(f32, T)]) -> Option<(T, T)> {
    let lost = gains.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let gained = gains.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    (gained.0 >= LEAST_GAIN).then_some((lost.1, gained.1))
}

/// The amount to subtract from the logarithm of each value.
fn blockwise_offsets(values: &[f32], machines: &[u32], recall: &mut Recall) -> Vec<f32> {
    let mut offsets: Vec<f32> = Vec::with_capacity(values.len());
    for start in (0..values.len()).step_by(BLOCK) {
        let (from, end) = (start.saturating_sub(LOOK_BACK), values.len().min(start + BLOCK));
        let (values, machines) = (&values[from..end], &machines[from..end]);
        let fit = || machine_offsets(&values.iter().map(|value| value.ln()).collect::<Vec<_>>(), machines);
        let block = if end == start + BLOCK {
            recall.or_compute(&[b"machines", cast_slice(values), cast_slice(machines)], fit)
        } else {
            fit()
        };
        let offset = |at: usize| block[block.partition_point(|it| it.0 < machines[at - from])].1;
        // The commonest machine may differ between blocks; the level must not jump with it.
        let seam = start.saturating_sub(LOOK_BACK / 8)..start;
        let jump = mean(seam.map(|at| offsets[at] - offset(at)));
        offsets.extend((start..end).map(|at| offset(at) + jump));
    }
    offsets
}
