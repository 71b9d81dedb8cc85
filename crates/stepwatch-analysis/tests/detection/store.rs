//! Serves a history lane by lane as a store does, in numberings and orders of its own.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use rand::seq::SliceRandom;
use stepwatch_analysis::{AnalysisSettings, LaneFindings, LaneSource, analyze_lane, group_lanes};
use stepwatch_model::{CommitIndex, FactsIndex, Findings, History, Labels, Rules, Samples, Series};
use stepwatch_sim::generator;

type LaneKey = (Option<String>, Labels);

pub struct Store {
    pub batch_size: usize,
    pub memory_budget: usize,
    pub memos: BTreeMap<(LaneKey, usize), Vec<u8>>,
    /// How many batches the last analysis loaded.
    pub loads: Cell<usize>,
    /// How many memos it wrote.
    pub writes: usize,
    /// The load, counting from 0, that fails.
    pub failing_load: Option<usize>,
}

struct Lane<'a> {
    store: &'a Store,
    key: LaneKey,
    heads: Vec<Series>,
    samples: Vec<Samples>,
    facts: Vec<Labels>,
    batches: Vec<Vec<usize>>,
}

impl LaneSource for Lane<'_> {
    type Error = &'static str;

    fn series(&self) -> &[Series] {
        &self.heads
    }

    fn facts(&self) -> &[Labels] {
        &self.facts
    }

    fn batches(&self) -> &[Vec<usize>] {
        &self.batches
    }

    fn load(&self, batch: usize) -> Result<Vec<Samples>, Self::Error> {
        if Some(self.store.loads.replace(self.store.loads.get() + 1)) == self.store.failing_load {
            return Err("cannot load");
        }
        Ok(self.batches[batch].iter().map(|&series| self.samples[series].clone()).collect())
    }

    fn memo(&self, batch: usize) -> Result<Option<Vec<u8>>, Self::Error> {
        Ok(self.store.memos.get(&(self.key.clone(), batch)).cloned())
    }

    fn memory_budget(&self) -> usize {
        self.store.memory_budget
    }
}

impl Store {
    pub fn new(batch_size: usize, memory_budget: usize) -> Self {
        Self {
            batch_size,
            memory_budget,
            memos: BTreeMap::new(),
            loads: Cell::new(0),
            writes: 0,
            failing_load: None,
        }
    }

    /// The findings of the series that have samples, adjusted values included.
    pub fn analyze(
        &mut self,
        history: &History,
        settings: &AnalysisSettings,
    ) -> Result<Findings, &'static str> {
        self.loads.set(0);
        self.writes = 0;
        let present = without_empty_series(history).series;
        let place =
            |series: &Series| present.binary_search_by_key(&&series.key, |it| &it.key).unwrap_or(usize::MAX);
        let mut by_lane: BTreeMap<LaneKey, Vec<&Series>> = BTreeMap::new();
        for series in &history.series {
            by_lane.entry((series.key.branch.clone(), series.key.config.clone())).or_default().push(series);
        }
        let (mut lanes, mut adjusted) = (Vec::new(), Vec::new());
        for (key, series) in by_lane.into_iter().rev() {
            let commits: BTreeSet<_> =
                series.iter().flat_map(|it| it.samples.commits.iter().copied()).collect();
            let commits = Vec::from_iter(commits);
            let lane = self.lane(key.clone(), &series, &commits, &history.facts);
            let (findings, memos) = analyze_lane(&lane, settings, Rules::Default)?;
            self.writes += memos.len();
            self.memos.extend(memos.into_iter().map(|(batch, memo)| ((key.clone(), batch), memo)));
            let mut findings = LaneFindings::from_bytes(&findings.to_bytes()).unwrap();
            findings.map_commits(|commit| commits[commit.get()]);
            adjusted
                .extend(series.iter().map(|it| (place(it), findings.adjusted(it, &history.facts, settings))));
            lanes.push((findings, series.into_iter().map(place).collect()));
        }
        let mut findings = group_lanes(&present.iter().map(head).collect::<Vec<_>>(), lanes, Rules::Default);
        for (place, adjusted) in adjusted.into_iter().filter(|(_, adjusted)| adjusted.is_some()) {
            findings.series[place].adjusted = adjusted;
        }
        Ok(findings)
    }

    fn lane(&self, key: LaneKey, series: &[&Series], commits: &[CommitIndex], facts: &[Labels]) -> Lane<'_> {
        let renumbered = |Series { samples, .. }: &&Series| Samples {
            commits: samples
                .commits
                .iter()
                .map(|it| CommitIndex(commits.binary_search(it).unwrap() as u32))
                .collect(),
            values: samples.values.clone(),
            facts: samples.facts.iter().map(|it| FactsIndex(facts.len() as u32 - 1 - it.0)).collect(),
        };
        let mut order: Vec<usize> = (0..series.len()).collect();
        order.shuffle(&mut generator(1, 0));
        Lane {
            store: self,
            key,
            heads: series.iter().copied().map(head).collect(),
            samples: series.iter().map(renumbered).collect(),
            facts: facts.iter().rev().cloned().collect(),
            batches: order.chunks(self.batch_size).map(<[_]>::to_vec).collect(),
        }
    }
}

fn head(series: &Series) -> Series {
    Series { samples: Samples::default(), ..series.clone() }
}

pub fn without_empty_series(history: &History) -> History {
    let mut history = history.clone();
    history.series.retain(|series| !series.samples.values.is_empty());
    history
}
