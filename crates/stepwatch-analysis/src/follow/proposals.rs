//! The incidents that this analysis alone would open, amended by what the ledger knows.

use std::collections::BTreeMap;

use stepwatch_model::{ChangeKind, CommitRange, Direction, Verdict};

use super::case::{Case, Part, Standing};
use super::review::is_kept;
use super::view::View;

pub(super) struct Proposal {
    /// Actionable, and largest first. None is left where all turn out to be recoveries.
    pub changes: Vec<usize>,
    pub range: CommitRange,
    /// Places among the proposals.
    pub related: Vec<usize>,
}

pub(super) struct Proposals {
    pub all: Vec<Proposal>,
    /// For each change.
    holding: Vec<Option<usize>>,
    recoveries: BTreeMap<usize, usize>,
}

impl Proposals {
    pub fn new(view: View) -> Self {
        let incidents = &view.findings.incidents;
        let holding = vec![None; view.findings.changes.len()];
        let mut proposals = Self { all: Vec::new(), holding, recoveries: BTreeMap::new() };
        for (at, incident) in incidents.iter().enumerate() {
            let series = |change: usize| view.change(change).series;
            let mut back: Vec<_> = incident.recoveries.iter().map(|&it| (series(it), it)).collect();
            back.sort_unstable();
            let mut changes = incident.changes.clone();
            changes.retain(|&change| view.change(change).actionable());
            for &change in &changes {
                proposals.holding[change] = Some(at);
                let next = back.get(back.partition_point(|&it| it <= (series(change), change)));
                proposals
                    .recoveries
                    .extend(next.filter(|it| it.0 == series(change)).map(|it| (change, it.1)));
            }
            let place = |id| incidents.binary_search_by_key(id, |other| other.id).ok();
            let related = incident.related.iter().filter_map(place).collect();
            proposals.all.push(Proposal { changes, range: incident.range, related });
        }
        proposals
    }

    /// The proposal that holds a change.
    pub fn of(&self, change: usize) -> Option<usize> {
        self.holding[change]
    }

    pub fn of_part(&self, part: &Part) -> Option<usize> {
        part.change.filter(|_| part.standing == Standing::Confirmed).and_then(|change| self.of(change))
    }

    /// The change that brings the series back.
    pub fn recovery_from(&self, change: usize) -> Option<usize> {
        self.recoveries.get(&change).copied()
    }

    /// Follows the changes that the ledger keeps although they are not actionable, and proposes
    /// the loss of each accepted improvement.
    pub fn amend(&mut self, cases: &[Case], view: View) {
        for case in cases {
            let mut losses = Vec::new();
            for (member, change) in case.parts.iter().filter_map(|it| Some((&it.member, it.change?))) {
                if self.of(change).is_none() && is_kept(member, change, view) {
                    self.find_recovery(change, view);
                }
                if case.incident.direction == Direction::Improvement
                    && member.verdict == Some(Verdict::Accepted)
                {
                    losses.extend(self.recovery_from(change).filter(|&loss| view.change(loss).actionable()));
                }
            }
            self.propose_losses(&losses, view);
        }
    }

    /// Losses of one improvement share a proposal where their ranges overlap.
    fn propose_losses(&mut self, losses: &[usize], view: View) {
        let mut siblings: Vec<usize> = losses.iter().filter_map(|&loss| self.of(loss)).collect();
        siblings.dedup();
        for &loss in losses {
            if self.of(loss).is_some() {
                continue;
            }
            let own = view.change(loss).range;
            let shared = siblings.iter().find_map(|&at| Some((at, self.all[at].range.intersection(own)?)));
            let (at, range) = shared.unwrap_or_else(|| {
                siblings.push(self.all.len());
                self.all.push(Proposal { changes: Vec::new(), range: own, related: Vec::new() });
                (self.all.len() - 1, own)
            });
            self.all[at].range = range;
            self.all[at].changes.push(loss);
            self.holding[loss] = Some(at);
            self.find_recovery(loss, view);
        }
    }

    /// Analysis follows only what it proposes, and takes the end of anything else for a new change.
    fn find_recovery(&mut self, change: usize, view: View) {
        let away = view.change(change);
        let is_back = |&later: &usize| {
            let later = view.change(later);
            let remaining = (later.after.value - away.before.value) / (away.after.value - away.before.value);
            // It need not be large, nor a level that is new.
            let is_sound = later.checks.iter().all(|it| it.passed || matches!(it.name, "size" | "window"));
            later.kind != ChangeKind::Noise
                && later.direction != away.direction
                && remaining < 0.5
                && is_sound
        };
        let Some(back) = (change + 1..view.changes_in(away.series).end).find(is_back) else { return };
        self.recoveries.insert(change, back);
        let overshoots = view.change(back).magnitude() > 2.0 * away.magnitude();
        if let Some(proposal) = self.holding[back].take_if(|_| !overshoots) {
            self.all[proposal].changes.retain(|&other| other != back);
            // What analysis took for the end of that proposal is the first change over again.
            if let Some(again) = self.recoveries.remove(&back) {
                self.propose_losses(&[again], view);
            }
        }
    }
}
