//! What `explain` has to say. The terminal, Markdown and HTML lay out the same [`blocks`].

mod blocks;
mod histogram;
mod html;
mod markdown;
mod overview;
pub mod phrases;
mod picture;

pub use blocks::{Block, blocks};
pub use histogram::text_picture;
pub use html::html;
pub use markdown::markdown;
pub use overview::{overview, summary};
use stepwatch_events::Parting;
use stepwatch_explain::Explanation;
use stepwatch_model::{Labels, SeriesKey};

use crate::wording::qualifiers;

/// One metric of one benchmark.
#[derive(Debug, Clone)]
pub struct Entry {
    pub benchmark: String,
    pub config: Labels,
    pub branch: Option<String>,
    pub explanation: Explanation,
    /// For each trend, the commit at which it starts.
    pub trend_commits: Vec<Option<String>>,
    /// Looked for only where the explained metric has one mode.
    pub other_metrics_with_modes: Vec<String>,
    pub parting: Option<Parting>,
    /// The streams that are taken as slow, where nothing but streams was given.
    pub slow_files: Vec<String>,
}

impl Entry {
    /// Users' text: `parse · peak_memory · os=linux`.
    pub fn title(&self) -> String {
        let (benchmark, metric) = (self.benchmark.clone(), self.explanation.metric.clone());
        let key = SeriesKey { benchmark, metric, config: self.config.clone(), branch: self.branch.clone() };
        [vec![self.benchmark.clone()], qualifiers(&key)].concat().join(" · ")
    }

    /// Whether there is more to say than its level and its noise.
    fn is_notable(&self) -> bool {
        self.explanation.weight().0 > 0 || self.parting.is_some()
    }
}

/// The entries that get a section of their own: all of a few, else at most `most` that are notable.
pub fn detailed(entries: &[Entry], most: usize) -> Vec<&Entry> {
    entries.iter().filter(|entry| entries.len() <= 3 || entry.is_notable()).take(most).collect()
}
