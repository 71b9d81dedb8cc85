//! Every incident that was ever opened, carried from one analysis to the next.
//!
//! A store keeps all of these fields, and the words that `as_str` gives.

use crate::{
    CommitIndex, CommitRange, Direction, IncidentId, IncidentState, SeriesKey, Timestamp, Trial, Unit,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ledger {
    /// Ascending by id. None is ever removed.
    pub incidents: Vec<TrackedIncident>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TrackedIncident {
    pub id: IncidentId,
    pub direction: Direction,
    /// `None` is the main branch.
    pub branch: Option<String>,
    pub state: IncidentState,
    /// The suspects.
    pub range: CommitRange,
    /// The first commit measured with its series back. A triaged incident can have one too.
    pub fixed_by: Option<CommitIndex>,
    /// It was already old or fixed when its data was imported.
    pub historical: bool,
    /// Present while the state is `Merged`.
    pub merged_into: Option<IncidentId>,
    /// Why, with the numbers. Present while the state is `Withdrawn`.
    pub withdrawal: Option<String>,
    /// The commit or pull request that a person blames, in their words. It was not measured.
    pub cause: Option<String>,
    /// Incidents whose ranges overlap this one's, with nothing to show that the cause is the same.
    pub related: Vec<IncidentId>,
    /// The last incident before it that moved one of its series the same way.
    pub earlier: Option<IncidentId>,
    /// Largest change first, and never empty. A merged or withdrawn incident keeps its last ones.
    pub members: Vec<Member>,
    /// Oldest first, and only ever added to.
    pub events: Vec<Event>,
}

/// One series' part in an incident, as it was last seen. Its levels stay as they were when a person
/// dismissed it.
#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub series: SeriesKey,
    pub range: CommitRange,
    /// The series' first point at the new level, from 0.
    pub point: u32,
    pub before: f64,
    pub after: f64,
    pub ratio: Option<f64>,
    pub unit: Unit,
    /// The commit at which the series was back at its old level.
    pub recovered_at: Option<CommitIndex>,
    pub verdict: Option<Verdict>,
    /// A person or a bisection put it in this incident, and no analysis moves it.
    pub pinned: bool,
    /// The newest analysis bears the change out.
    pub seen: bool,
    /// How many points the series had when an analysis last bore all this out. Doubt is counted
    /// from there. There is none once the change has settled, so that a new point leaves the record
    /// of an old incident as it is, and none once it is refuted.
    pub confirmed_with: Option<u32>,
    /// Oldest first, and only ever added to.
    pub trials: Vec<Trial>,
}

/// What a person said of a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It is real and wants fixing, whatever more data says.
    Open,
    /// Its new level is the baseline.
    Accepted,
    Noise,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Open, Self::Accepted, Self::Noise];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Accepted => "accepted",
            Self::Noise => "noise",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub at: Timestamp,
    pub kind: EventKind,
    /// A plain sentence. It names commits by id, and may quote users' text such as a benchmark's name.
    pub detail: String,
    /// What the person who did it wrote.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    Opened,
    Narrowed,
    /// The suspects are other commits than before.
    Moved,
    Joined,
    /// More data refuted the change in some of its series.
    Left,
    PartlyFixed,
    Fixed,
    Reopened,
    Withdrawn,
    /// Logged on both incidents.
    Merged,
    /// Logged on both incidents. It is the first event of a new one.
    Split,
    Triaged,
    CauseRecorded,
    /// Measuring a series again showed its change.
    Confirmed,
    CulpritFound,
    /// Measuring a series again did neither.
    Measured,
}

impl EventKind {
    pub const ALL: [Self; 16] = [
        Self::Opened,
        Self::Narrowed,
        Self::Moved,
        Self::Joined,
        Self::Left,
        Self::PartlyFixed,
        Self::Fixed,
        Self::Reopened,
        Self::Withdrawn,
        Self::Merged,
        Self::Split,
        Self::Triaged,
        Self::CauseRecorded,
        Self::Confirmed,
        Self::CulpritFound,
        Self::Measured,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Opened => "opened",
            Self::Narrowed => "narrowed",
            Self::Moved => "moved",
            Self::Joined => "joined",
            Self::Left => "left",
            Self::PartlyFixed => "partly_fixed",
            Self::Fixed => "fixed",
            Self::Reopened => "reopened",
            Self::Withdrawn => "withdrawn",
            Self::Merged => "merged",
            Self::Split => "split",
            Self::Triaged => "triaged",
            Self::CauseRecorded => "cause_recorded",
            Self::Confirmed => "confirmed",
            Self::CulpritFound => "culprit_found",
            Self::Measured => "measured",
        }
    }
}

impl Ledger {
    /// The incident's place in `incidents`.
    pub fn position(&self, id: IncidentId) -> Option<usize> {
        self.incidents.binary_search_by_key(&id, |incident| incident.id).ok()
    }

    pub fn get(&self, id: IncidentId) -> Option<&TrackedIncident> {
        self.position(id).map(|at| &self.incidents[at])
    }

    /// The incident itself or, if it was merged, the one that it is now part of.
    pub fn survivor(&self, id: IncidentId) -> Option<&TrackedIncident> {
        let chain = std::iter::successors(self.get(id), |incident| self.get(incident.merged_into?));
        chain.take(self.incidents.len()).last()
    }

    pub fn next_id(&self) -> IncidentId {
        IncidentId(self.incidents.last().map_or(1, |last| last.id.0 + 1))
    }

    /// Every commit that the ledger names, for renumbering.
    pub fn commits_mut(&mut self) -> impl Iterator<Item = &mut CommitIndex> {
        self.incidents.iter_mut().flat_map(TrackedIncident::commits_mut)
    }

    /// Gives a benchmark another name, in every metric, config and branch.
    pub fn rename(&mut self, old: &str, new: &str) {
        let members = self.incidents.iter_mut().flat_map(|incident| &mut incident.members);
        members.filter(|it| it.series.benchmark == old).for_each(|it| it.series.benchmark = new.to_owned());
    }
}

impl TrackedIncident {
    /// Every commit that the incident names, for renumbering.
    pub fn commits_mut(&mut self) -> impl Iterator<Item = &mut CommitIndex> {
        let of_members =
            self.members.iter_mut().flat_map(|Member { range, recovered_at, trials, .. }| {
                let tried = trials
                    .iter_mut()
                    .flat_map(|trial| [&mut trial.range].into_iter().chain(&mut trial.narrowed));
                [range].into_iter().chain(tried).flat_map(CommitRange::ends_mut).chain(recovered_at)
            });
        self.range.ends_mut().into_iter().chain(&mut self.fixed_by).chain(of_members)
    }
}

impl Member {
    /// See [`Change::magnitude`](crate::Change::magnitude).
    pub fn magnitude(&self) -> f64 {
        crate::change::magnitude(self.ratio)
    }

    /// Whether it has been unseen for too long to be a flicker.
    pub fn is_refuted(&self) -> bool {
        !self.seen && self.confirmed_with.is_none()
    }

    /// Whether a person said that it needs no fix.
    pub fn is_dismissed(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Accepted | Verdict::Noise))
    }
}
