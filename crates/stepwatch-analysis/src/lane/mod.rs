//! Analysis one *lane* at a time: all series of one branch and config.
//!
//! A store serves each lane through a [`LaneSource`], and then:
//!
//! 1. [`analyze_lane`] gives the lane's [`LaneFindings`] and the memos to save for next time. Only the
//!    order of commits matters to it, so the lane may number them in its own way.
//! 2. [`LaneFindings::to_bytes`] caches them, for as long as the lane's data, the rules,
//!    [`AnalysisSettings::fingerprint`] and [`FINGERPRINT`](crate::FINGERPRINT) stay the same.
//! 3. [`LaneFindings::map_commits`] brings them to the project's numbering.
//! 4. [`group_lanes`] joins all lanes into the project's findings. These equal those of [`analyze`]
//!    but for the adjusted values, which [`LaneFindings::adjusted`] gives for one series at a time.

mod batches;
mod findings;
mod stages;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::convert::Infallible;

use batches::Batches;
pub use findings::{LaneFindings, group_lanes};
use rayon::prelude::*;
use stages::Stages;
use stepwatch_model::{Findings, History, Labels, Rules, Samples, Series};

use crate::AnalysisSettings;
use crate::machine::Machines;

/// One lane's history. It is only called on the thread that called [`analyze_lane`], and must give
/// the same answers throughout that call.
pub trait LaneSource {
    type Error;

    /// The heads, sorted by key. Their samples are not looked at.
    fn series(&self) -> &[Series];

    /// The sets of facts that samples refer to, in any order.
    fn facts(&self) -> &[Labels];

    /// A partition of the places in [`Self::series`], in any order, of about 128 each.
    fn batches(&self) -> &[Vec<usize>];

    /// The samples of each of the batch's series, in the batch's order. A series with none is absent.
    fn load(&self, batch: usize) -> Result<Vec<Samples>, Self::Error>;

    /// The memo last returned for the batch. A stale, foreign or damaged one only costs time.
    fn memo(&self, batch: usize) -> Result<Option<Vec<u8>>, Self::Error>;

    /// The most bytes of loaded batches that are kept between passes. The others are loaded again.
    fn memory_budget(&self) -> usize {
        256 << 20
    }
}

/// Batches, each with its new memo.
pub type ChangedMemos = Vec<(usize, Vec<u8>)>;

pub fn analyze_lane<Source: LaneSource>(
    source: &Source,
    settings: &AnalysisSettings,
    rules: Rules,
) -> Result<(LaneFindings, ChangedMemos), Source::Error> {
    let series: Vec<&Series> = source.series().iter().collect();
    let machines = &Machines::new(source.facts(), &settings.machine);
    let load = |batch| Ok(source.load(batch)?.into_iter().map(Cow::Owned).collect());
    let batches = Batches::new(&series, source.batches(), machines, &load, source.memory_budget());
    let memo = |batch| Ok(Some(source.memo(batch)?.unwrap_or_default()));
    Stages { batches, series: &series, machines, settings, rules }.run(memo)
}

/// The findings of a history that is all in memory.
pub fn analyze(history: &History, settings: &AnalysisSettings, rules: Rules) -> Findings {
    let machines = &Machines::new(&history.facts, &settings.machine);
    let mut lanes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, Series { key, .. }) in history.series.iter().enumerate() {
        lanes.entry((&key.branch, &key.config)).or_default().push(place);
    }
    let analyze_one = |(_, places): (_, Vec<usize>)| {
        let series: Vec<&Series> = places.iter().map(|&place| &history.series[place]).collect();
        let one_batch = [(0..series.len()).collect()];
        let load = |_| Ok::<_, Infallible>(series.iter().map(|it| Cow::Borrowed(&it.samples)).collect());
        let batches = Batches::new(&series, &one_batch, machines, &load, usize::MAX);
        let mut stages = Stages { batches, series: &series, machines, settings, rules };
        let Ok((mut findings, _)) = stages.run(|_| Ok(None));
        for member in stages.batches.into_kept() {
            findings.summaries[member.series].adjusted = member.timeline.adjusted;
        }
        (findings, places)
    };
    group_lanes(&history.series, lanes.into_par_iter().map(analyze_one).collect(), rules)
}
