//! What was learnt of an incident by building its commits and measuring them again.

use crate::{CommitRange, Labels, Member, Timestamp, TrackedIncident, Unit, format_percent};

/// One series, measured again.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    pub at: Timestamp,
    pub kind: TrialKind,
    /// Its two ends were measured against each other.
    pub range: CommitRange,
    pub outcome: TrialOutcome,
    /// Between the ends. There is none if the budget ended before they were compared.
    pub effect: Option<Effect>,
    /// Largest first.
    pub culprits: Vec<Culprit>,
    /// The likeliest first, where a bisection ended with only a few left.
    pub suspects: Vec<String>,
    /// Where the culprits are on the branch, if the store knows those commits.
    pub narrowed: Option<CommitRange>,
    /// The budget ended its job, which can go on.
    pub is_cut_short: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TrialKind {
    Confirm,
    Bisect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TrialOutcome {
    Reproduced,
    /// The ends are proven not to differ as the history says.
    Refuted,
    Undecided,
}

/// Two commits, measured interleaved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Effect {
    pub levels: [f64; 2],
    /// The 95% interval of the second level, if the first is taken as given.
    pub interval: [f64; 2],
    /// Of both commits.
    pub runs: u32,
}

/// A proven step. Commits are hashes, since those of a merged branch have no place in a history.
#[derive(Debug, Clone, PartialEq)]
pub struct Culprit {
    /// Oldest first. There are several where those between could not be told apart.
    pub commits: Vec<String>,
    /// What the last of them was measured against.
    pub parent: String,
    /// That of the last of them.
    pub subject: String,
    /// The merge that brought it to the branch.
    pub merge: Option<String>,
    pub effect: Effect,
    /// Of the difference between the ends.
    pub share: f64,
}

impl TrialKind {
    pub const ALL: [Self; 2] = [Self::Confirm, Self::Bisect];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Confirm => "confirm",
            Self::Bisect => "bisect",
        }
    }
}

impl TrialOutcome {
    pub const ALL: [Self; 3] = [Self::Reproduced, Self::Refuted, Self::Undecided];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reproduced => "reproduced",
            Self::Refuted => "refuted",
            Self::Undecided => "undecided",
        }
    }
}

impl Effect {
    /// The ratio of the levels, and its interval. There is none unless the first level is positive.
    pub fn ratio(&self) -> Option<(f64, [f64; 2])> {
        let [before, after] = self.levels;
        (before > 0.0).then(|| (after / before, self.interval.map(|end| end / before)))
    }

    /// `100 ns to 112 ns (+12%, between +9% and +15%, in 10 runs)`.
    pub fn describe(&self, unit: &Unit) -> String {
        let [before, after] = self.levels.map(|level| unit.format(level));
        let change = self.ratio().map_or(String::new(), |(ratio, [low, high])| {
            let [size, low, high] = [ratio, low, high].map(|ratio| {
                format!("{}{}", if ratio < 1.0 { "-" } else { "+" }, format_percent((ratio - 1.0).abs()))
            });
            if low == high { format!("{size}, ") } else { format!("{size}, between {low} and {high}, ") }
        });
        format!("{before} to {after} ({change}in {} runs)", self.runs)
    }
}

impl Culprit {
    /// The commit, if it is known which.
    pub fn commit(&self) -> Option<&str> {
        if let [only] = &self.commits[..] { Some(only) } else { None }
    }
}

impl Member {
    /// The trials that speak of its change, newest first. More data can move a change out of a trial's range.
    pub fn standing_trials(&self) -> impl Iterator<Item = &Trial> {
        let stands = |it: &&Trial| !it.culprits.is_empty() || it.range.intersection(self.range).is_some();
        self.trials.iter().rev().filter(stands)
    }

    /// The newest trial that decided anything, or else the newest.
    pub fn last_word(&self) -> Option<&Trial> {
        self.standing_trials().min_by_key(|trial| trial.outcome == TrialOutcome::Undecided)
    }

    pub fn is_reproduced(&self) -> bool {
        self.last_word().is_some_and(|trial| trial.outcome == TrialOutcome::Reproduced)
    }

    /// A later bisection that was cut short does not undo one that found a culprit.
    pub fn bisection(&self) -> Option<&Trial> {
        let bisections = self.standing_trials().filter(|trial| trial.kind == TrialKind::Bisect);
        bisections.filter(|_| self.is_reproduced()).min_by_key(|trial| trial.culprits.is_empty())
    }
}

impl TrackedIncident {
    pub fn is_confirmed(&self) -> bool {
        self.members.iter().any(Member::is_reproduced)
    }

    /// Each with the series in which it was proven, and none twice.
    pub fn culprits(&self) -> Vec<(&Culprit, &Member)> {
        let mut found: Vec<(&Culprit, &Member)> = Vec::new();
        for member in &self.members {
            for culprit in member.bisection().into_iter().flat_map(|trial| &trial.culprits) {
                if found.iter().all(|(known, _)| known.commits != culprit.commits) {
                    found.push((culprit, member));
                }
            }
        }
        found
    }

    /// The commit that explains most.
    pub fn culprit(&self) -> Option<&str> {
        self.culprits().first().and_then(|(culprit, _)| culprit.commit())
    }

    /// The outcomes of the series that were measured again on one config.
    pub fn outcomes_on<'a>(&'a self, config: &'a Labels) -> impl Iterator<Item = TrialOutcome> + 'a {
        let members = self.members.iter().filter(move |member| member.series.config == *config);
        members.filter_map(Member::last_word).map(|trial| trial.outcome)
    }
}
