//! An incident as a store has followed it, which is more than one analysis can tell.

use stepwatch_model::{Commits, Direction, IncidentState, Labels, Member, Timestamp, TrackedIncident};

use crate::title::Title;
use crate::wording::{self, count};

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub incident: TrackedIncident,
    /// Oldest first. Of a very wide range, only the first.
    pub suspects: Vec<Suspect>,
    pub suspect_count: usize,
    /// Whether git's ancestry gave the suspects. Otherwise they are only the measured commits.
    pub knows_unmeasured: bool,
    /// The benchmarks' own revisions before and after, where they changed along with the code.
    pub benchmarks_edit: Option<[String; 2]>,
    /// The unmeasured commits just before the incident's `fixed_by`, any of which may be the fix.
    pub before_fix: Vec<Suspect>,
    pub artifacts: Vec<ArtifactRow>,
    /// Of those artifacts that are listings or binaries.
    pub code: Vec<CodeRow>,
    pub issue_url: Option<String>,
    /// Of its culprits, where a forge has been asked.
    pub origins: Vec<Origin>,
}

/// What a forge knows of a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub commit: String,
    /// A login that is safe to mention.
    pub author: Option<String>,
    pub pull_request: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suspect {
    pub id: String,
    pub time: Option<Timestamp>,
    pub subject: Option<String>,
    /// The number of the pull request that brought it.
    pub pull_request: Option<u64>,
}

/// One artifact of one config, at the baseline and at the compared commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ArtifactRow {
    pub name: String,
    /// Without one, it is of the whole run.
    pub benchmark: Option<String>,
    pub config: Labels,
    pub sides: [Option<ArtifactLink>; 2],
}

/// How the code in such an artifact changed, or why that cannot be said.
#[derive(Debug, Clone, PartialEq)]
pub struct CodeRow {
    pub name: String,
    pub benchmark: Option<String>,
    pub config: Labels,
    pub outcome: Result<stepwatch_codediff::Summary, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ArtifactLink {
    Address(String),
    Stored {
        id: i64,
        name: String,
        size: u64,
        /// Where a copy lies, relative to the report.
        path: Option<String>,
    },
}

impl Suspect {
    /// Squashed and merged commits name their pull request in their subject.
    pub fn new(id: String, time: Option<Timestamp>, subject: Option<String>) -> Self {
        let in_subject = |subject: &str| {
            let merged = || subject.strip_prefix("Merge pull request #")?.split(' ').next();
            let squashed =
                || Some(subject.split(") from ").next()?.trim_end_matches(')').rsplit_once("(#")?.1);
            merged().or_else(squashed)?.parse().ok()
        };
        Self { pull_request: subject.as_deref().and_then(in_subject), id, time, subject }
    }
}

impl Case {
    /// The title without its `[Perf]` tag.
    pub fn headline(&self, commits: &Commits) -> String {
        self.title(commits).render(wording::printable)
    }

    /// Some forges act on mentions and references in a title too.
    pub fn issue_title(&self, commits: &Commits) -> String {
        format!("[Perf] {}", self.title(commits).render(crate::markdown::text::prose))
    }

    pub(crate) fn title(&self, commits: &Commits) -> Title {
        let TrackedIncident { members, range, direction, .. } = &self.incident;
        Title::new(
            &members.iter().map(|member| &member.series).collect::<Vec<_>>(),
            commits,
            *range,
            *direction,
        )
    }

    /// How many of its series are back at their old level.
    pub fn recovered(&self) -> usize {
        self.incident.members.iter().filter(|member| member.recovered_at.is_some()).count()
    }

    /// `partly fixed: 2 of 5 back`, `fixed by 4f2a9c1`, `merged into incident 3`.
    pub fn state(&self, commits: &Commits) -> String {
        let incident = &self.incident;
        let word = wording::state_of(incident.state, incident.direction, self.recovered() > 0);
        let fixed_by = incident.fixed_by.map(|commit| commits.short_id(commit));
        let state = match (incident.state, fixed_by, incident.merged_into) {
            (IncidentState::Fixed, Some(commit), _) => format!("{word} by {commit}"),
            (IncidentState::Merged, _, Some(into)) => format!("{word} into incident {into}"),
            (IncidentState::Open, ..) if self.recovered() > 0 => {
                format!("{word}: {} of {} back", self.recovered(), incident.members.len())
            }
            (IncidentState::Open, ..) if incident.is_confirmed() => format!("{word}, confirmed"),
            _ => word.into(),
        };
        if incident.historical { format!("{state}, historical") } else { state }
    }

    /// `3 commits`, or `2 measured commits` where others may lie between.
    pub fn count_suspects(&self) -> String {
        count(self.suspect_count, if self.knows_unmeasured { "commit" } else { "measured commit" })
    }

    /// Open regressions, then improvements that still hold, then what is old or over; each largest first.
    pub fn worst_first(a: &&Self, b: &&Self) -> std::cmp::Ordering {
        let standing = |Self { incident, .. }: &Self| {
            (
                incident.state != IncidentState::Open,
                incident.historical,
                incident.direction != Direction::Regression,
            )
        };
        let size = |case: &Self| case.incident.members.first().map_or(0.0, Member::magnitude);
        standing(a).cmp(&standing(b)).then(size(b).total_cmp(&size(a)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_gives_its_pull_request_and_no_other_number() {
        for (subject, expected) in [
            ("Use a faster hash (#120)", Some(120)),
            ("Revert \"Use a faster hash (#120)\" (#121)", Some(121)),
            ("Merge pull request #7 from acme/hash", Some(7)),
            ("Merge pull request 'Hash' (#8) from hash into main", Some(8)),
            ("Fix #9", None),
            ("Undo (#120) in part", None),
        ] {
            assert_eq!(
                Suspect::new("c".into(), None, Some(subject.into())).pull_request,
                expected,
                "{subject}"
            );
        }
    }
}
