//! The hidden comment that starts stepwatch's part of an issue.
//!
//! It says which series and commits the issue is about, and what stepwatch has done to the issue. So
//! a store that was rebuilt finds its issues again, and tells its own doings from people's. Users'
//! text only enters it as a hash. Every later release reads these names: a new field needs a default.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use stepwatch_git::looks_like_hash;
use stepwatch_model::{CommitIndex, CommitRange, SeriesKey, TrackedIncident};

use crate::stored::commits::Lineage;

const START: &str = "<!-- stepwatch ";
const END: &str = " -->";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Marker {
    pub project: String,
    /// One for an incident's issue, and any number for a summary.
    pub claims: Vec<Claim>,
    pub summary: bool,
    /// Counts its writes, so that the newer of two copies can be told.
    pub edits: u32,
    /// The title that stepwatch last gave.
    pub title: String,
    /// The text that stepwatch last wrote, and the facts that it was made from.
    pub text: String,
    pub facts: String,
    /// Each label and assignee that stepwatch has ever added, so that none is added twice.
    pub added: BTreeSet<String>,
    /// The standing that the issue was last brought to, and how many comments that has taken.
    pub told: String,
    pub comments: u32,
    /// The confirmation or the culprits that it has been told of.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub found: String,
    /// Whether comments hold the changes that the body has no room for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_listing: bool,
    /// Whether stepwatch left the issue closed.
    pub closed: bool,
    /// What people had done when stepwatch last listened: a verdict's label, and whether they had closed it.
    pub heard_label: String,
    pub heard_closed: bool,
    /// The newest commit of the store that wrote it.
    pub through: String,
}

/// Some series that moved one way within a range of commits.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    /// The branch and the direction.
    kind: String,
    range: [String; 2],
    /// The lowest of their hashes. None stands for any series.
    series: BTreeSet<String>,
}

impl Claim {
    pub fn has(&self, series: &SeriesKey) -> bool {
        self.series.contains(&series_key(series))
    }

    pub fn shares_series(&self, other: &Self) -> bool {
        !self.series.is_disjoint(&other.series)
    }
}

/// Eight hexadecimal digits. Two texts share them once in four billion.
pub(super) fn hash(text: &str) -> String {
    crate::digest::first_digits(text, 8)
}

impl Marker {
    /// The marker that a line of a body is, if it is one.
    pub fn of_line(line: &str) -> Option<Self> {
        serde_json::from_str(line.trim().strip_prefix(START)?.strip_suffix(END)?).ok()
    }

    pub fn line(&self) -> String {
        format!("{START}{}{END}", serde_json::to_string(self).unwrap_or_default())
    }
}

/// A short and a full hash must name a commit alike.
pub(super) fn commit_key(name: &str) -> String {
    if looks_like_hash(name) && !name.bytes().all(|byte| byte.is_ascii_digit()) {
        name.to_ascii_lowercase()
    } else {
        format!("t{}", hash(name))
    }
}

fn series_key(SeriesKey { benchmark, metric, config, .. }: &SeriesKey) -> String {
    let config = config.iter().flat_map(|(key, value)| [key, value]);
    hash(&[benchmark, metric].into_iter().chain(config).map(String::as_str).collect::<Vec<_>>().join("\0"))
}

/// An incident in the terms of a claim. Its commits are ranks.
pub(super) struct Subject {
    kind: String,
    /// All that any of its series leaves open, which outlasts a narrowing.
    range: CommitRange,
    series: BTreeSet<String>,
}

impl Subject {
    pub fn of(incident: &TrackedIncident, rank: impl Fn(CommitIndex) -> CommitIndex) -> Self {
        let ranges = incident.members.iter().map(|member| member.range);
        Self {
            kind: hash(&format!(
                "{}\0{}",
                incident.direction.as_str(),
                incident.branch.as_deref().unwrap_or("")
            )),
            range: ranges.fold(incident.range, CommitRange::spanning).map(rank),
            series: incident.members.iter().map(|member| series_key(&member.series)).collect(),
        }
    }

    pub fn claim(&self, lineage: &Lineage, most_series: usize) -> Claim {
        let range =
            [self.range.last_good, self.range.first_bad].map(|rank| commit_key(&lineage.commit(rank).name));
        Claim {
            kind: self.kind.clone(),
            range,
            series: self.series.iter().take(most_series).cloned().collect(),
        }
    }

    pub fn shares_series(&self, other: &Self) -> bool {
        !self.series.is_disjoint(&other.series)
    }

    /// For each branch and direction, one subject that spans all of these.
    pub fn spans(subjects: &[Self]) -> Vec<Self> {
        let kinds: BTreeSet<&String> = subjects.iter().map(|subject| &subject.kind).collect();
        let span = |kind: &String| {
            let range = subjects
                .iter()
                .filter(|it| it.kind == *kind)
                .map(|it| it.range)
                .reduce(CommitRange::spanning)?;
            Some(Self { kind: kind.clone(), range, series: BTreeSet::new() })
        };
        kinds.into_iter().filter_map(span).collect()
    }
}

/// Tells how well claims fit the incidents of one store.
pub(super) struct Claims {
    /// By the first digits of a key, the commits that it may stand for.
    commits: HashMap<String, Vec<(String, CommitIndex)>>,
}

const KEY_DIGITS: usize = 7;

impl Claims {
    pub fn new(lineage: &Lineage) -> Self {
        let mut commits: HashMap<_, Vec<_>> = HashMap::new();
        for rank in lineage.ranks() {
            let commit = lineage.commit(rank);
            for key in
                [Some(&commit.name), commit.hash.as_ref()].into_iter().flatten().map(|name| commit_key(name))
            {
                commits.entry(key[..KEY_DIGITS].to_owned()).or_default().push((key, rank));
            }
        }
        Self { commits }
    }

    pub fn rank(&self, key: &str) -> Option<CommitIndex> {
        let alike = self.commits.get(key.get(..KEY_DIGITS)?)?;
        alike.iter().find(|(own, _)| own.starts_with(key) || key.starts_with(own)).map(|&(_, rank)| rank)
    }

    /// From 0 to 1, where they share both a commit and a series.
    pub fn fit(&self, claim: &Claim, subject: &Subject) -> Option<f64> {
        let (last_good, first_bad) = (self.rank(&claim.range[0]), self.rank(&claim.range[1]));
        // A rebuilt store may lack a commit that was never measured, or whose run was deleted.
        let range = CommitRange {
            last_good: last_good.or_else(|| Some(CommitIndex(first_bad?.0.checked_sub(1)?)))?,
            first_bad: first_bad.or_else(|| Some(CommitIndex(last_good?.0 + 1)))?,
        };
        let overlap = range.intersection(subject.range).filter(|_| claim.kind == subject.kind)?;
        let shared = claim.series.intersection(&subject.series).count();
        let of_commits = f64::from(overlap.width()) / f64::from(range.spanning(subject.range).width());
        let of_series = shared as f64 / (claim.series.len() + subject.series.len() - shared) as f64;
        (shared > 0 || claim.series.is_empty()).then_some(of_commits * of_series)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_of_the_first_format_is_read_and_an_unknown_field_is_no_harm() {
        let line = r#"<!-- stepwatch {"project":"37a8eec1","claims":[{"kind":"k","range":["a","b"],"series":["s"]}],"closed":true,"later":1} -->"#;
        let marker = Marker::of_line(&format!("{line}\r")).unwrap();
        assert_eq!((&marker.project, marker.claims.len(), marker.closed), (&hash("default"), 1, true));
        assert_eq!(Marker::of_line(&marker.line()), Some(marker));
    }
}
