//! One benchmark, metric and config along one branch, with its samples.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{CommitIndex, Unit};

/// `key=value` pairs: a config, or the facts recorded beside a sample.
pub type Labels = BTreeMap<String, String>;

/// Whether `labels` has each of the `wanted` pairs.
pub fn has_labels(labels: &Labels, wanted: &Labels) -> bool {
    wanted.iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// A place in [`History::facts`](crate::History::facts).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactsIndex(pub u32);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Better {
    #[default]
    Lower,
    Higher,
}

impl Better {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Higher => "higher",
        }
    }
}

/// What makes one series distinct from another.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeriesKey {
    pub benchmark: String,
    pub metric: String,
    pub config: Labels,
    /// `None` is the main branch.
    pub branch: Option<String>,
}

/// A series' samples as parallel columns, sorted by commit. A commit repeats once per sample.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Samples {
    pub commits: Vec<CommitIndex>,
    /// Finite, in the series' unit. Zero and negative values are data.
    pub values: Vec<f64>,
    /// Empty when no sample of the series has facts.
    pub facts: Vec<FactsIndex>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub key: SeriesKey,
    pub unit: Unit,
    pub better: Better,
    /// A count that has no noise.
    pub exact: bool,
    /// Never empty.
    pub samples: Samples,
}

/// A series at one commit.
#[derive(Debug, Clone, PartialEq)]
pub struct Point {
    pub commit: CommitIndex,
    /// The median of the samples.
    pub value: f64,
    /// Where the samples lie in the series' columns.
    pub samples: Range<usize>,
}

impl Series {
    /// The points, oldest first. Findings count points in this order, from 0.
    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        let mut start = 0;
        self.samples.commits.chunk_by(|a, b| a == b).map(move |same_commit| {
            let samples = start..start + same_commit.len();
            start = samples.end;
            Point { commit: same_commit[0], value: median(&self.samples.values[samples.clone()]), samples }
        })
    }
}

/// The middle value, or the mean of the middle two. `values` must not be empty.
pub fn median(values: &[f64]) -> f64 {
    if let [only] = values {
        return *only;
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// The class, module or suite that a benchmark's name puts it in: the name up to its last `.`,
/// `/` or `::`, parameters aside. A name without one is its own group.
pub fn benchmark_group(benchmark: &str) -> &str {
    let name = benchmark.split(['(', '[', '<']).next().unwrap_or(benchmark).trim_end();
    let is_decimal_point = |at: usize| name[at + 1..].starts_with(|next: char| next.is_ascii_digit());
    let cut = name
        .rfind('/')
        .or_else(|| name.rfind("::"))
        .or_else(|| name.rmatch_indices('.').map(|(at, _)| at).find(|&at| !is_decimal_point(at)));
    match cut {
        Some(at) if at > 0 => &name[..at],
        _ if name.is_empty() => benchmark,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_the_median_of_its_commits_samples() {
        let series = Series {
            key: SeriesKey {
                benchmark: "a".into(),
                metric: "time".into(),
                config: Labels::new(),
                branch: None,
            },
            unit: Unit::Unspecified,
            better: Better::Lower,
            exact: false,
            samples: Samples {
                commits: [0, 0, 0, 2, 5, 5].map(CommitIndex).to_vec(),
                values: vec![9.0, 1.0, 2.0, 7.0, 3.0, 4.0],
                facts: Vec::new(),
            },
        };
        let points: Vec<_> =
            series.points().map(|point| (point.commit.0, point.value, point.samples)).collect();
        assert_eq!(points, [(0, 2.0, 0..3), (2, 7.0, 3..4), (5, 3.5, 4..6)]);
    }

    #[test]
    fn groups_follow_the_name() {
        for (benchmark, group) in [
            ("System.Collections.Perf_BitArray.Xor(Size: 5.12)", "System.Collections.Perf_BitArray"),
            ("BM_Lex/10", "BM_Lex"),
            ("bench.py::test_fib[a/b]", "bench.py"),
            ("scale 1.5", "scale 1.5"),
            ("create spans (10 attributes)", "create spans"),
            ("(odd)", "(odd)"),
            ("/root", "/root"),
        ] {
            assert_eq!(benchmark_group(benchmark), group);
        }
    }
}
