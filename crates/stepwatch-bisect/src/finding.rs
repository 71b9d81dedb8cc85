//! What a search found.

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// Between the ends. There is none if they were not measured.
    pub whole: Option<Difference>,
    /// The proven ones, largest first.
    pub steps: Vec<Step>,
    pub undone: Vec<Undone>,
    /// In the order of history: where what no step explains probably is.
    pub suspects: Vec<Suspect>,
    pub ending: Ending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The ends do not differ, or every step worth finding is proven.
    Settled,
    /// Some of the difference is in no one commit that could be proven.
    Diffuse,
    /// The bench stopped first.
    Stopped,
    /// An end could not be measured.
    Unmeasurable(usize),
}

/// Two commits, measured interleaved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    pub verdict: Verdict,
    /// The two levels. With modes, they are those of the mode that most runs fall into.
    pub levels: [f64; 2],
    /// The 95% interval of the second level, if the first is taken as given.
    pub interval: [f64; 2],
    /// Of both commits.
    pub runs: usize,
    /// The odds against chance. Commits that do not differ reach N in at most one of N duels.
    pub odds: f64,
    /// The runs fell into two modes.
    pub has_modes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The second is worse, by the threshold or more.
    Differs,
    /// It is not.
    Alike,
    /// The runs could not tell.
    Undecided,
}

/// The difference arises after `before`, and no later than `after`. Any commit between them was skipped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub before: usize,
    pub after: usize,
    pub difference: Difference,
    /// Of the whole difference. Noise, or a later improvement, can put it above 1.
    pub share: f64,
}

/// A proven step that is no part of the difference, since a later commit took it back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Undone {
    pub commit: usize,
    pub by: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Suspect {
    pub commit: usize,
    pub probability: f64,
}

impl Finding {
    pub fn reproduced(&self) -> bool {
        self.whole.is_some_and(|whole| whole.verdict == Verdict::Differs)
    }
}
