//! Takes out what all benchmarks of a run do together: bad runs, and machines that nobody recorded.
//!
//! A panel of a few series summarises each block of a config's runs, and every series is then
//! adjusted from that summary alone.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stepwatch_model::{Adjustment, BadRun, CommitIndex};
use stepwatch_stats::RunFactors;
use stepwatch_stats::robust::{mean, median, quantile, running_median};

use crate::cohort::{Cohort, LEAST_MEMBERS, points_in};
use crate::detect::sensitivity;
use crate::settings::DEFAULT_THRESHOLD;
use crate::survey::Survey;
use crate::timeline::{Timeline, is_scalable, points_across};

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

/// The series that speak for one block of runs, and what they measured there.
pub(crate) struct Panel {
    /// With its margins.
    runs: Vec<CommitIndex>,
    /// The block's own runs, among those.
    own: Range<usize>,
    /// How many of the config's runs there are from the first of `runs` on.
    remaining: usize,
    /// Places in the lane's series, ascending.
    pub seats: Vec<usize>,
    /// The [`badness`] of each seat's series, once it has been heard.
    rows: Vec<Vec<f32>>,
}

/// All that a series needs to know of its neighbours to be adjusted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunEffects {
    blocks: Vec<Block>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Block {
    /// With its margins.
    runs: Vec<CommitIndex>,
    /// The block's own runs, among those.
    own: Range<usize>,
    factors: Option<RunFactors>,
    /// Places in `runs`, each with how many times worse it was.
    bad_runs: Vec<(usize, f32)>,
}

impl Panel {
    /// A panel for each block of the config's runs that has enough regular series.
    pub fn choose(config: &Cohort, survey: &Survey) -> Vec<Self> {
        let runs = config.runs.commits(&survey.commits);
        let blocks = (0..runs.len().div_ceil(BLOCK)).into_par_iter();
        blocks.filter_map(|block| Self::of_block(config, &runs, block * BLOCK, survey)).collect()
    }

    fn of_block(config: &Cohort, all_runs: &[CommitIndex], start: usize, survey: &Survey) -> Option<Self> {
        let own_end = all_runs.len().min(start + BLOCK);
        let end = all_runs.len().min(own_end + MARGIN);
        let from = start.saturating_sub(MARGIN).min(end.saturating_sub(BLOCK / 2));
        let runs = &all_runs[from..end];
        let places = points_across(&survey.commits, runs);
        let is_regular = |&member: &usize| {
            let outline = &survey.outlines[member];
            outline.scales_with_machine && 2 * outline.coverage.count_within(places.clone()) >= runs.len()
        };
        let regulars: Vec<usize> = config.members.iter().copied().filter(is_regular).collect();
        let size = regulars.len().min(PANEL);
        (size >= LEAST_MEMBERS).then(|| Self {
            runs: runs.to_vec(),
            own: start - from..own_end - from,
            remaining: all_runs.len() - from,
            // Series are sorted by name, so an even stride draws on every suite.
            seats: (0..size).map(|seat| regulars[seat * regulars.len() / size]).collect(),
            rows: vec![Vec::new(); size],
        })
    }

    /// Takes the series' values, if it has a seat.
    pub fn hear(&mut self, series: usize, timeline: &Timeline) {
        if let Ok(seat) = self.seats.binary_search(&series) {
            self.rows[seat] = badness(timeline, &self.runs);
        }
    }

    /// The block, if there is anything to take out of it.
    fn summarise(self) -> Option<Block> {
        let Self { runs, own, remaining, rows, .. } = self;
        let mut bad_runs = find_bad_runs(&rows);
        // The newest two runs may be the start of a regression.
        bad_runs.retain(|&(run, _)| own.contains(&run) && run + 2 < remaining);
        let factors = RunFactors::fit(&rows, sensitivity(DEFAULT_THRESHOLD));
        (factors.is_some() || !bad_runs.is_empty()).then_some(Block { runs, own, factors, bad_runs })
    }
}

impl RunEffects {
    /// From panels that have heard all their series.
    pub fn new(panels: Vec<Panel>) -> Self {
        Self { blocks: panels.into_par_iter().filter_map(Panel::summarise).collect() }
    }

    pub fn take_out(&self, timeline: &mut Timeline) {
        if !timeline.scales_with_machine {
            return;
        }
        let blocks = &self.blocks;
        // A block's margins are its neighbours' runs, so every effect is found before any is applied.
        let mut effects: Vec<_> = blocks.iter().map(|block| block.effect_on(timeline)).collect();
        close_seams(blocks, &mut effects);
        timeline.seams = open_seams(blocks, &effects, timeline);
        let mut adjusting = blocks.iter().zip(&effects).filter(|(_, effect)| effect.is_some());
        if let Some((open, _)) = adjusting.find(|(block, _)| block.is_open(timeline)) {
            timeline.settled = timeline.settled.min(timeline.point_from(open.runs[open.own.start]));
        }
        blocks.iter().zip(effects).for_each(|(block, effect)| block.take_out(effect, timeline));
    }

    pub fn bad_runs(&self, config: &Cohort, survey: &Survey) -> Vec<BadRun> {
        let describe = |commit: CommitIndex, ratio: f32| {
            let place = points_across(&survey.commits, &[commit]);
            let measured = |&member: &usize| survey.outlines[member].coverage.count_within(place.clone());
            BadRun {
                commit,
                config: survey.series[config.members[0]].key.config.clone(),
                ratio: f64::from(ratio),
                series: config.members.iter().map(measured).sum(),
            }
        };
        let blocks = self.blocks.iter();
        blocks.flat_map(|it| it.bad_runs.iter().map(|&(run, ratio)| describe(it.runs[run], ratio))).collect()
    }

    pub fn map_commits(&mut self, map: impl Fn(CommitIndex) -> CommitIndex) {
        self.blocks.iter_mut().flat_map(|block| &mut block.runs).for_each(|run| *run = map(*run));
    }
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
    for (run, point) in
        points_in(&timeline.commits, runs).filter(|&(_, point)| is_scalable(timeline.value(point)))
    {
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

impl Block {
    /// Whether the next run is likely to revise its effect on the series.
    fn is_open(&self, timeline: &Timeline) -> bool {
        let is_growing = self.runs.len() < self.own.start + BLOCK + MARGIN;
        self.factors.is_some() && (is_growing || timeline.points_across(&self.runs).end > timeline.settled)
    }

    /// How much worse each run made the series, as a logarithm.
    fn effect_on(&self, timeline: &Timeline) -> Option<Vec<f32>> {
        let mut row = badness(timeline, &self.runs);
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
            points_in(&timeline.commits, &self.runs).filter(|(run, _)| self.own.contains(run)).collect();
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
