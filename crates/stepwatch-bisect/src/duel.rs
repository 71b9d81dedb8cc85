//! Measures two commits against each other, block by block, until it is clear whether they differ.

use crate::evidence::{PROOF, odds};
use crate::fit::{Round, fit};
use crate::noise::{Law, Shape};
use crate::size::Size;
use crate::trial::Trial;
use crate::{Difference, Stop, Verdict};

/// Five runs a side are the fewest that can reach [`PROOF`]: they can be dealt in 252 ways.
const FIRST_BLOCK: usize = 5;
const LATER_BLOCK: usize = 3;
const EXACT_BLOCK: usize = 2;
/// Of each commit.
const MOST_RUNS: usize = 62;
/// Fewer runs of each may not have shown every mode.
const RUNS_TO_CLEAR: usize = 11;
/// Likewise where no other duel has shown the noise. To clear the ends withdraws an incident.
const RUNS_TO_CLEAR_ENDS: usize = 20;
/// From so many on, the modes' shares are known well enough to put a small difference of means down to chance.
const RUNS_TO_TRUST_MODES: usize = 30;

/// Sizes, in scores, that decide a duel.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bar {
    /// The commits differ if the estimate reaches this.
    pub least: f64,
    /// A smaller estimate counts only if all of its interval reaches `least`.
    pub minor: f64,
    /// They are alike if all of the interval is below this.
    pub sought: f64,
}

pub(crate) struct Duel {
    pub commits: [usize; 2],
    /// What another duel has shown of the noise.
    guide: Vec<(Law, f64)>,
    rounds: Vec<Round>,
    laws: Vec<(Law, f64)>,
    odds: f64,
}

impl Duel {
    pub fn new(commits: [usize; 2], guide: Option<&Self>) -> Self {
        let guide = guide.map(|guide| guide.laws.clone()).unwrap_or_default();
        Self { commits, guide, rounds: Vec::new(), laws: Vec::new(), odds: 1.0 }
    }

    /// Takes one more block, and says whether both commits could be measured.
    pub fn fight(&mut self, trial: &mut Trial) -> Result<bool, Stop> {
        let count = match (trial.is_exact, self.rounds.is_empty()) {
            (true, true) => EXACT_BLOCK,
            (_, true) => FIRST_BLOCK,
            // A larger block wastes less on learning the machine's level, and a smaller one ends sooner.
            (_, false) if self.law().bits_per_run() < 0.5 && self.odds < PROOF / 10.0 => FIRST_BLOCK,
            (_, false) => LATER_BLOCK,
        };
        let Some(block) = trial.run(&self.commits.map(|commit| (commit, count)))? else { return Ok(false) };
        let round =
            self.commits.map(|commit| block.iter().filter(|run| run.0 == commit).map(|run| run.1).collect());
        let guides = [&self.guide, &self.laws].into_iter().filter(|laws| !laws.is_empty());
        let all_odds: Vec<f64> = guides.map(|laws| odds(&round, laws)).collect();
        self.odds *= match all_odds.len() {
            0 => odds(&round, &[]),
            count => all_odds.iter().sum::<f64>() / count as f64,
        };
        self.rounds.push(round);
        self.laws = fit(&self.rounds, trial.least() / 8.0, self.known_modes());
        Ok(true)
    }

    fn known_modes(&self) -> Option<Law> {
        self.guide.first().map(|&(law, _)| law).filter(|law| law.shape != Shape::OneMode)
    }

    /// Of each commit.
    pub fn runs(&self) -> usize {
        self.rounds.iter().map(|[good, _]| good.len()).sum()
    }

    pub fn law(&self) -> Law {
        self.laws[0].0
    }

    /// The law of further runs, which allows for how little the runs so far have fixed it.
    pub fn forecast(&self) -> Law {
        let law = self.law();
        Law { spread: law.spread * (1.0 + 1.0 / self.runs() as f64).sqrt(), ..law }.widened()
    }

    pub fn size(&self) -> Size {
        Size::under(&self.law(), &self.rounds)
    }

    /// There is none while more runs may decide.
    pub fn verdict(&self, Bar { least, minor, sought }: Bar, trial: &Trial) -> Option<Verdict> {
        if self.rounds.is_empty() {
            return None;
        }
        let plain = Size::plain(&self.rounds);
        // A count that is called exact may still wobble, and is then treated like any measurement.
        if trial.is_exact && 10.0 * plain.margin <= plain.step.abs().max(least) {
            return Some(if plain.step >= least { Verdict::Differs } else { Verdict::Alike });
        }
        let size = self.size();
        // Folding the modes would hide a change in their shares that is not yet plain.
        let is_guided = !self.guide.is_empty();
        let chance = if is_guided || self.runs() >= RUNS_TO_TRUST_MODES { plain.margin / 2.0 } else { 0.0 };
        let is_small = size.highest() < sought && plain.step < sought.max(chance);
        let enough = if is_guided { RUNS_TO_CLEAR } else { RUNS_TO_CLEAR_ENDS };
        let is_simple = is_guided && self.known_modes().is_none() && self.odds < 1.0;
        if self.odds >= PROOF
            && size.step >= least
            && (size.step >= minor || size.step - size.margin >= least)
        {
            Some(Verdict::Differs)
        } else if is_small && (self.runs() >= enough || is_simple) {
            Some(Verdict::Alike)
        } else {
            (self.runs() >= MOST_RUNS).then_some(Verdict::Undecided)
        }
    }

    pub fn difference(&self, verdict: Verdict, trial: &Trial) -> Option<Difference> {
        let Size { level, step, margin } = (!self.rounds.is_empty()).then(|| self.size())?;
        let [one, other] = [step - margin, step + margin].map(|step| trial.value(level + step));
        Some(Difference {
            verdict,
            levels: [level, level + step].map(|score| trial.value(score)),
            interval: [one.min(other), one.max(other)],
            runs: 2 * self.runs(),
            odds: self.odds,
            has_modes: self.law().shape != Shape::OneMode,
        })
    }
}
