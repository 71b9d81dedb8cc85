//! Confirms the difference between two ends, finds a step, proves it, and looks for the rest.

use std::collections::{BTreeMap, BTreeSet};

use crate::belief::Belief;
use crate::choice::next_block;
use crate::duel::{Bar, Duel};
use crate::mirror::Mirror;
use crate::size::Size;
use crate::trial::Trial;
use crate::{Bench, Difference, Ending, Finding, Options, Stage, Step, Stop, Suspect, Undone, Verdict};

/// A commit that explains less of the difference is not blamed for it.
pub const LEAST_SHARE: f64 = 0.2;
/// A suspect is put to the proof at the first probability, and let off again below the second.
const TO_PROVE: f64 = 0.9;
const TO_LET_OFF: f64 = 0.3;
/// The suspects that are listed have this probability together.
const LISTED: f64 = 0.95;
/// After so many suspects have been cleared, the difference is in no one commit.
const MOST_CLEARED: usize = 3;
/// A search that takes long may be misled by the little that it knows of the ends.
const BLOCKS_BETWEEN_CHECKS: usize = 16;
const MOST_BLOCKS: usize = 250;

/// Only measures commit 0 against commit 1.
pub fn confirm(bench: &mut dyn Bench, options: &Options) -> Finding {
    let mut search = Search::new(bench, options);
    let mut ends = Duel::new([0, 1], None);
    let verdict = search.compare(&mut ends, None);
    search.finish(&ends, verdict)
}

/// Commit 0 is good and commit `last` is bad.
pub fn bisect(last: usize, bench: &mut dyn Bench, options: &Options) -> Finding {
    Search::new(bench, options).run(last)
}

/// A step back towards the good end's level.
#[derive(Clone, Copy)]
struct Undoing {
    commits: [usize; 2],
    /// In scores, and positive.
    step: f64,
    /// The commit says that it is a revert.
    is_claimed: bool,
}

struct Search<'a> {
    trial: Trial<'a>,
    /// The difference between the ends, in scores, once it is confirmed.
    whole: f64,
    steps: Vec<([usize; 2], Difference, Size)>,
    undone: Vec<Undone>,
    /// It looks for another search's step back, and so for none of its own.
    is_mirrored: bool,
    /// By the good end of the stretch in which they are suspected.
    suspects: BTreeMap<usize, Vec<(usize, f64)>>,
    ending: Ending,
}

impl<'a> Search<'a> {
    fn new(bench: &'a mut dyn Bench, options: &Options) -> Self {
        let trial = Trial::new(bench, options);
        let (steps, undone, suspects) = Default::default();
        Self { trial, whole: 0.0, steps, undone, is_mirrored: false, suspects, ending: Ending::Settled }
    }

    fn run(mut self, last: usize) -> Finding {
        let mut ends = Duel::new([0, last], None);
        let verdict = self.compare(&mut ends, None);
        if verdict == Ok(Verdict::Differs) {
            self.whole = ends.size().step;
            if self.explain(&mut ends).is_err() {
                self.ending = Ending::Stopped;
            }
        }
        self.finish(&ends, verdict)
    }

    /// Any two builds differ a little, and a search finds the two that differ most. So a commit that explains
    /// less than half must be well past the threshold.
    fn bar(&self) -> Bar {
        let least = (LEAST_SHARE * self.whole).max((1.5 * self.trial.least()).min(self.whole / 2.0));
        let least = if self.whole > 0.0 { least } else { self.trial.least() };
        Bar { least, minor: self.whole / 2.0, sought: least }
    }

    fn compare(&mut self, duel: &mut Duel, sought: Option<f64>) -> Result<Verdict, Stop> {
        self.trial.bench.announce(Stage::Comparing(duel.commits));
        while duel.fight(&mut self.trial)? {
            let bar = self.bar();
            let bar = Bar { sought: bar.sought.max(sought.unwrap_or(0.0)), ..bar };
            if let Some(verdict) = duel.verdict(bar, &self.trial) {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Undecided)
    }

    /// Finds the steps between two commits that are known to differ.
    fn explain(&mut self, ends: &mut Duel) -> Result<(), Stop> {
        let [good, bad] = ends.commits;
        let Some(proof) = self.locate(ends)? else {
            self.ending = Ending::Diffuse;
            return Ok(());
        };
        self.suspects.remove(&good);
        let (whole, part) = (ends.size(), proof.size());
        let [before, after] = proof.commits;
        let mut sides = vec![[good, before], [after, bad]];
        // Until it is known to last, a step is only a suspect.
        self.suspects.insert(good, vec![(after, 1.0)]);
        let undoing = self.undoing(&proof, ends)?;
        self.suspects.remove(&good);
        let lasting = part.step - undoing.map_or(0.0, |it| it.step);
        if let Some(Undoing { commits: [last_with, first_without], .. }) = undoing {
            sides = vec![[good, before], [after, last_with], [first_without, bad]];
        }
        let rest = whole.step - lasting;
        if part.level - whole.level < rest / 2.0 {
            sides.reverse();
        }
        let Some(undoing) = undoing.filter(|_| lasting < whole.step / 2.0) else {
            self.accept(&proof);
            // Half a margin is about one standard error.
            return self.explain_rest(ends, &sides, rest, whole.margin.hypot(part.margin) / 2.0);
        };
        let known = self.steps.len();
        self.explain_rest(ends, &sides, rest, 0.0)?;
        if self.steps.len() == known && !undoing.is_claimed {
            self.accept(&proof);
            return Ok(());
        } else if self.steps.len() == known {
            self.ending = Ending::Diffuse;
        }
        self.undone.push(Undone { commit: after, by: undoing.commits[1] });
        Ok(())
    }

    /// Looks in each side in turn, until what is left of `rest` may be noise.
    fn explain_rest(
        &mut self,
        ends: &Duel,
        sides: &[[usize; 2]],
        mut rest: f64,
        noise: f64,
    ) -> Result<(), Stop> {
        for &side in sides.iter().filter(|[from, to]| from < to) {
            if rest < (self.bar().least / 2.0).max(noise) {
                break;
            }
            let mut duel = Duel::new(side, Some(ends));
            if self.compare(&mut duel, Some(0.75 * rest))? == Verdict::Differs {
                self.explain(&mut duel)?;
                rest -= duel.size().step;
            }
        }
        Ok(())
    }

    /// The step back that follows a proven one: where a commit claims to be that, or else where the proven one is
    /// far larger than the difference between the ends.
    fn undoing(&mut self, proof: &Duel, ends: &Duel) -> Result<Option<Undoing>, Stop> {
        let (after, bad, whole, part) = (proof.commits[1], ends.commits[1], ends.size(), proof.size());
        if let Some(claimed) = self.trial.bench.reverted_by(after).filter(|&it| after < it && it <= bad) {
            let revert = (claimed..bad).find(|it| !self.trial.skipped.contains(it)).unwrap_or(bad);
            let commits = [self.trial.measurable_before(revert, after), revert];
            let mut duel = Duel::new([commits[1], commits[0]], Some(ends));
            if self.compare(&mut duel, Some(part.step / 2.0))? == Verdict::Differs {
                return Ok(Some(Undoing { commits, step: duel.size().step, is_claimed: true }));
            }
        }
        let excess = part.step - whole.step;
        if self.is_mirrored
            || after == bad
            || excess < (whole.step / 2.0).max(whole.margin.hypot(part.margin))
        {
            return Ok(None);
        }
        let options = Options { threshold: Some((excess / 2.0).exp_m1()), seed: self.trial.new_seed() };
        let mut mirror = Mirror { bench: self.trial.bench, start: after, skipped: &mut self.trial.skipped };
        let finding = Search { is_mirrored: true, ..Search::new(&mut mirror, &options) }.run(bad - after);
        if finding.ending == Ending::Stopped {
            return Err(Stop);
        }
        Ok(finding.steps.first().map(|back| {
            let [with, without] = back.difference.levels.map(|level| self.trial.score(level));
            Undoing {
                commits: [after + back.before, after + back.after],
                step: with - without,
                is_claimed: false,
            }
        }))
    }

    /// The duel that proves a step between the ends, if one can be proven.
    fn locate(&mut self, ends: &mut Duel) -> Result<Option<Duel>, Stop> {
        let [good, bad] = ends.commits;
        let mut proofs: BTreeMap<[usize; 2], Duel> = BTreeMap::new();
        let (mut cleared, mut failures, mut accused) = (BTreeSet::new(), 0, None);
        for block in 1..=MOST_BLOCKS {
            let law = ends.forecast();
            let belief = Belief::new(ends.commits, &self.trial.blocks, &law, &cleared);
            let suspects = belief.likeliest(LISTED);
            let Some(&(likeliest, probability)) = suspects.first() else { break };
            let stage = Stage::Searching { suspects: suspects.len(), likeliest, probability };
            self.suspects.insert(good, suspects);

            let after = (likeliest..bad).find(|it| !self.trial.skipped.contains(it)).unwrap_or(bad);
            let pair = [self.trial.measurable_before(after, good), after];
            let probe = next_block(&belief, &law, &self.trial);
            let mut is_misled = accused.take_if(|it| belief.between(*it) < TO_LET_OFF).is_some();
            accused = accused.or((belief.between(pair) >= TO_PROVE || probe.is_none()).then_some(pair));
            if let Some(pair) = accused {
                self.trial.bench.announce(Stage::Proving(pair));
                let proof = proofs.entry(pair).or_insert_with(|| Duel::new(pair, Some(ends)));
                let is_measurable = proof.fight(&mut self.trial)?;
                match proof.verdict(self.bar(), &self.trial) {
                    Some(Verdict::Differs) => return Ok(proofs.remove(&pair)),
                    Some(_) => {
                        cleared.extend(pair[0] + 1..=pair[1]);
                        (failures, accused) = (failures + 1, None);
                        is_misled = true;
                    }
                    None if !is_measurable => accused = None,
                    None => {}
                }
            } else if let Some(probe) = probe {
                self.trial.bench.announce(stage);
                self.trial.run(&probe)?;
            }
            if is_misled || block % BLOCKS_BETWEEN_CHECKS == 0 {
                ends.fight(&mut self.trial)?;
                if self.steps.is_empty() {
                    self.whole = ends.size().step.max(self.trial.least());
                }
            }
            if failures == MOST_CLEARED || ends.commits.iter().any(|end| self.trial.skipped.contains(end)) {
                break;
            }
        }
        // The belief counted on a step that is not there.
        let all = (good + 1..=bad).filter(|commit| !cleared.contains(commit));
        let count = all.clone().count() as f64;
        self.suspects.insert(good, all.map(|commit| (commit, 1.0 / count)).collect());
        Ok(None)
    }

    fn accept(&mut self, proof: &Duel) {
        let difference = proof.difference(Verdict::Differs, &self.trial);
        self.steps.extend(difference.map(|difference| (proof.commits, difference, proof.size())));
    }

    fn finish(mut self, ends: &Duel, verdict: Result<Verdict, Stop>) -> Finding {
        let unmeasurable = ends.commits.into_iter().find(|end| self.trial.skipped.contains(end));
        self.steps.sort_by(|a, b| b.2.step.total_cmp(&a.2.step));
        let step = |&([before, after], difference, size): &([usize; 2], Difference, Size)| Step {
            before,
            after,
            difference,
            share: size.step / ends.size().step,
        };
        let suspects =
            self.suspects.values().flatten().map(|&(commit, probability)| Suspect { commit, probability });
        let mut suspects: Vec<Suspect> = suspects.collect();
        suspects.sort_by_key(|suspect| suspect.commit);
        Finding {
            whole: ends.difference(verdict.unwrap_or(Verdict::Undecided), &self.trial),
            steps: self.steps.iter().map(step).collect(),
            undone: self.undone,
            suspects,
            ending: match (verdict, unmeasurable) {
                (Err(Stop), _) => Ending::Stopped,
                (Ok(Verdict::Undecided), Some(end)) => Ending::Unmeasurable(end),
                _ => self.ending,
            },
        }
    }
}
