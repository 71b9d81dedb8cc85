//! A comparison for a person: the phrases that the terminal and the Markdown share.

mod markdown;
pub mod phrases;

pub use markdown::markdown;
pub(crate) use markdown::{MOST_BYTES, markdown_within};
use stepwatch_model::comparison::{Comparison, ComparisonTable, Verdict};

/// The groups that comparisons are listed in, the most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Regressions,
    LargeUnproven,
    Improvements,
    Inconclusive,
    Unchanged,
}

impl Section {
    fn of(comparison: &Comparison) -> Self {
        match comparison.verdict {
            Verdict::Regression => Self::Regressions,
            Verdict::Improvement => Self::Improvements,
            Verdict::Unchanged => Self::Unchanged,
            Verdict::Inconclusive if comparison.is_large_and_unproven() => Self::LargeUnproven,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Regressions => "Regressions",
            Self::LargeUnproven => "Large but unproven",
            Self::Improvements => "Improvements",
            Self::Inconclusive => "Inconclusive",
            Self::Unchanged => "Unchanged",
        }
    }

    pub fn is_prominent(self) -> bool {
        !matches!(self, Self::Inconclusive | Self::Unchanged)
    }
}

/// Those that are not empty. Prominent ones have the largest change first, the others keep the
/// input's order.
pub fn sections(table: &ComparisonTable) -> Vec<(Section, Vec<&Comparison>)> {
    use Section::*;
    let size = |comparison: &Comparison| comparison.change.map_or(f64::INFINITY, |change| change.size.abs());
    let fill = |section: Section| {
        let mut members: Vec<_> = table.comparisons.iter().filter(|it| Section::of(it) == section).collect();
        if section.is_prominent() {
            members.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        (!members.is_empty()).then_some((section, members))
    };
    [Regressions, LargeUnproven, Improvements, Inconclusive, Unchanged].into_iter().filter_map(fill).collect()
}
