//! Takes out what all benchmarks of a run do together: bad runs, and machines that nobody recorded.
//!
//! A panel of a few series summarises each block of a config's runs, and every series is then
//! adjusted from that summary alone.

use std::ops::Range;

use rayon::prelude::*;
use stepwatch_model::{Adjustment, BadRun, CommitIndex};
use stepwatch_stats::RunFactors;
use stepwatch_stats::robust::{mean, median, quantile, running_median};

use crate::cohort::{Cohort, LEAST_MEMBERS, points_in};
use crate::detect::sensitivity;
use crate::settings::DEFAULT_THRESHOLD;
use crate::timeline::{Timeline, is_scalable};

const BLOCK: usize = 256;
/// The runs on each side of a block that give it context.
const MARGIN: usize = 48;
/// The runs at which two blocks are made to agree.
const SEAM: usize = 16;
const PANEL: usize = 32;
/// A bad run's typical benchmark is at least this much worse than in the runs around it...
const BAD_RUN_RATIO: f32 = 1.1;
/// ...and that is this many times what nine runs in ten stay within.
const BAD_RUN_RARITY: f32 = 3.0;

struct Block<'a> {
    /// With its margins.
    runs: &'a [CommitIndex],
    /// The block's own runs, among those.
    own: Range<usize>,
    factors: Option<RunFactors>,
    /// Places in `runs`, each with how many times worse it was.
    bad_runs: Vec<(usize, f32)>,
}

pub(crate) fn take_out(configs: &[Cohort], timelines: &mut [Timeline]) -> Vec<BadRun> {
    let blocks: Vec<Vec<Block>> = configs.par_iter().map(|config| summarise(config, timelines)).collect();

    let mut blocks_of_series: Vec<&[Block]> = vec![&[]; timelines.len()];
    let mut bad_runs = Vec::new();
    for (config, blocks) in configs.iter().zip(&blocks) {
        config.members.iter().for_each(|&member| blocks_of_series[member] = blocks);
        bad_runs.extend(blocks.iter().flat_map(|block| block.describe_bad_runs(config, timelines)));
    }
    let scaling =
        timelines.par_iter_mut().zip(blocks_of_series).filter(|(timeline, _)| timeline.scales_with_machine);
    scaling.for_each(|(timeline, blocks)| {
        // A block's margins are its neighbours' runs, so every effect is found before any is applied.
        let mut effects: Vec<_> = blocks.iter().map(|block| block.effect_on(timeline)).collect();
        close_seams(blocks, &mut effects);
        timeline.seams = open_seams(blocks, &effects, timeline);
        blocks.iter().zip(effects).for_each(|(block, effect)| block.take_out(effect, timeline));
    });
    bad_runs.sort_by_key(|run| run.commit);
    bad_runs
}

fn summarise<'a>(config: &'a Cohort, timelines: &[Timeline]) -> Vec<Block<'a>> {
    let blocks = (0..config.runs.len().div_ceil(BLOCK)).into_par_iter();
    blocks.filter_map(|block| Block::summarise(config, block * BLOCK, timelines)).collect()
}

/// Each block's effect averages zero over the machines that it happened to draw, so the adjusted
/// level would jump a little between blocks. This carries the level on, unless the jump is more
/// than chance: then the series really has crept, and it is let back over the block.
fn close_seams(blocks: &[Block], effects: &mut [Option<Vec<f32>>]) {
    for next in 1..blocks.len() {
        let [Some(before), Some(after)] = &mut effects[next - 1..=next] else { continue };
        let (end, own) = (blocks[next - 1].own.end, blocks[next].own.clone());
        if blocks[next - 1].runs.get(end) != Some(&blocks[next].runs[own.start]) {
            continue;
        }
        let jump = median((1..=SEAM).map(|back| before[end - back] - after[own.start - back]));
        let variance = mean(after.iter().map(|effect| effect * effect));
        let by_chance = 4.0 * (variance / after.len() as f32 + variance / BLOCK as f32).sqrt();
        let let_back = if jump.abs() > by_chance { 1.0 / BLOCK as f32 } else { 0.0 };
        for (run, effect) in after.iter_mut().enumerate() {
            *effect += jump * (1.0 - let_back * run.saturating_sub(own.start) as f32).max(0.0);
        }
    }
}

/// The points between a block that has an effect on the series and one that has none.
fn open_seams(blocks: &[Block], effects: &[Option<Vec<f32>>], timeline: &Timeline) -> Vec<usize> {
    let adjusted =
        blocks.iter().zip(effects).filter(|(block, effect)| block.factors.is_some() && effect.is_some());
    let ends = adjusted.map(|(block, _)| timeline.points_across(&block.runs[block.own.clone()]));
    let ends: Vec<usize> = ends.flat_map(|points| [points.start, points.end]).collect();
    let is_inner = |point: &usize| (1..timeline.len()).contains(point);
    ends.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0]).filter(is_inner).collect()
}

/// The series' logarithm in each run, signed so that higher is worse; NaN where it has none.
fn badness(timeline: &Timeline, runs: &[CommitIndex]) -> Vec<f32> {
    let mut row = vec![f32::NAN; runs.len()];
    for (run, point) in points_in(timeline, runs).filter(|&(_, point)| is_scalable(timeline.value(point))) {
        row[run] = timeline.worse() * (timeline.value(point) as f32).ln();
    }
    row
}

/// The running median of the values that are there.
fn smoothed(row: &[f32]) -> Vec<f32> {
    let measured: Vec<f32> = row.iter().copied().filter(|value| !value.is_nan()).collect();
    let mut smooth = running_median(&measured).into_iter();
    row.iter().map(|&value| if value.is_nan() { value } else { smooth.next().unwrap_or(value) }).collect()
}

impl<'a> Block<'a> {
    /// The block of runs from `start`, if there is anything to take out of it.
    fn summarise(config: &'a Cohort, start: usize, timelines: &[Timeline]) -> Option<Self> {
        let own_end = config.runs.len().min(start + BLOCK);
        let end = config.runs.len().min(own_end + MARGIN);
        let from = start.saturating_sub(MARGIN).min(end.saturating_sub(BLOCK / 2));
        let runs = &config.runs[from..end];
        let members = config.members.iter().map(|&member| &timelines[member]);
        let regulars: Vec<&Timeline> = members
            .filter(|timeline| {
                timeline.scales_with_machine && 2 * timeline.points_across(runs).len() >= runs.len()
            })
            .collect();
        let size = regulars.len().min(PANEL);
        if size < LEAST_MEMBERS {
            return None;
        }
        // Series are sorted by name, so an even stride draws on every suite.
        let panel: Vec<_> =
            (0..size).map(|seat| badness(regulars[seat * regulars.len() / size], runs)).collect();
        let own = start - from..own_end - from;
        let mut bad_runs = find_bad_runs(&panel);
        // The newest two runs may be the start of a regression.
        bad_runs.retain(|&(run, _)| own.contains(&run) && from + run + 2 < config.runs.len());
        let factors = RunFactors::fit(&panel, sensitivity(DEFAULT_THRESHOLD));
        (factors.is_some() || !bad_runs.is_empty()).then_some(Self { runs, own, factors, bad_runs })
    }

    fn describe_bad_runs(&self, config: &Cohort, timelines: &[Timeline]) -> Vec<BadRun> {
        let describe = |&(run, ratio): &(usize, f32)| {
            let commit = self.runs[run];
            let measured = |&&member: &&usize| timelines[member].commits.binary_search(&commit).is_ok();
            BadRun {
                commit,
                config: timelines[config.members[0]].series.key.config.clone(),
                ratio: f64::from(ratio),
                series: config.members.iter().filter(measured).count(),
            }
        };
        self.bad_runs.iter().map(describe).collect()
    }

    /// How much worse each run made the series, as a logarithm.
    fn effect_on(&self, timeline: &Timeline) -> Option<Vec<f32>> {
        let mut row = badness(timeline, self.runs);
        let mut effect = self.factors.as_ref().and_then(|factors| factors.effect_on(&row));
        if self.bad_runs.is_empty() {
            return effect;
        }
        row.iter_mut().zip(effect.iter().flatten()).for_each(|(value, effect)| *value -= effect);
        let smooth = smoothed(&row);
        for &(run, ratio) in self.bad_runs.iter().filter(|&&(run, _)| !row[run].is_nan()) {
            // A bad run is not equally bad for all, so it only chooses between the levels around it.
            let beside = [run.wrapping_sub(1), run + 1].map(|at| smooth.get(at).copied().unwrap_or(f32::NAN));
            let (low, high) =
                (beside[0].min(beside[1]).min(smooth[run]), beside[0].max(beside[1]).max(smooth[run]));
            let corrected = (row[run] - ratio.ln()).clamp(low, high);
            effect.get_or_insert_with(|| vec![0.0; row.len()])[run] += row[run] - corrected;
        }
        effect
    }

    fn take_out(&self, effect: Option<Vec<f32>>, timeline: &mut Timeline) {
        let Some(effect) = effect else { return };
        let points: Vec<_> =
            points_in(timeline, self.runs).filter(|(run, _)| self.own.contains(run)).collect();
        let worse = timeline.worse();
        let values = timeline.adjust(Adjustment::Neighbours);
        for (run, point) in points.into_iter().filter(|&(run, _)| effect[run].abs() < 15.0) {
            if is_scalable(f64::from(values[point])) {
                values[point] *= (-worse * effect[run]).exp();
            }
        }
    }
}

fn find_bad_runs(panel: &[Vec<f32>]) -> Vec<(usize, f32)> {
    let spikes =
        |row: &Vec<f32>| row.iter().zip(smoothed(row)).map(|(value, smooth)| value - smooth).collect();
    let spikes: Vec<Vec<f32>> = panel.iter().map(spikes).collect();
    let in_run = |run: usize| spikes.iter().map(move |row| row[run]).filter(|spike| !spike.is_nan());
    let typical: Vec<f32> = (0..panel[0].len()).map(|run| median(in_run(run))).collect();
    let least =
        BAD_RUN_RATIO.ln().max(BAD_RUN_RARITY * quantile(typical.iter().map(|spike| spike.abs()), 0.9));
    // Two-mode series can put half of a small panel in the slow mode by chance, but not all of it.
    let is_bad = |run: usize| {
        let (count, spiked) = (in_run(run).count(), in_run(run).filter(|&spike| spike > least / 2.0).count());
        typical[run] >= least && spiked >= LEAST_MEMBERS && 4 * spiked >= 3 * count
    };
    (0..typical.len()).filter(|&run| is_bad(run)).map(|run| (run, typical[run].exp())).collect()
}
