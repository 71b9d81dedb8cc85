//! Searches along first parents, and then inside any merge that it blames.

use stepwatch_bisect::{Difference, Ending, Finding, LEAST_SHARE, Options, Step, Verdict};
use stepwatch_git::Descendant;
use stepwatch_model::{Culprit, Effect, short_id};

use super::line::Line;
use super::{Error, Gauge, Gauged, Result, Workshop, digest};

/// A branch that shows this share of its merge's step is taken to show all of it.
const MOSTLY: f64 = 0.7;

#[derive(Debug, Clone, Default)]
pub struct Question {
    /// Revisions, as git takes them.
    pub good: String,
    pub bad: String,
    pub gauge: Gauge,
    /// The bad end is the better one.
    pub is_improvement: bool,
    /// The bad end has the higher value. By default that follows from the metric's better direction.
    pub goes_up: Option<bool>,
    /// As a fraction.
    pub threshold: Option<f64>,
    pub seed: Option<u64>,
    /// An unfinished search of the same question is not taken up.
    pub is_fresh: bool,
    /// Nothing between the ends is measured.
    pub only_ends: bool,
}

#[derive(Debug, Clone)]
pub struct Bisection {
    pub ends: [Descendant; 2],
    /// After the good end, along first parents.
    pub commit_count: usize,
    pub is_improvement: bool,
    /// There is none if nothing was measured.
    pub gauged: Option<Gauged>,
    pub whole: Option<Difference>,
    /// Largest first.
    pub culprits: Vec<Culprit>,
    /// For what no culprit explains, in the order of history.
    pub suspects: Vec<Suspect>,
    /// Each with a reason that completes "the commit ...".
    pub skipped: Vec<(String, String)>,
    pub ending: Ending,
    pub is_interrupted: bool,
    pub runs: usize,
    pub builds: usize,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Suspect {
    pub commit: Descendant,
    pub probability: f64,
}

impl Bisection {
    pub fn reproduced(&self) -> bool {
        self.whole.is_some_and(|whole| whole.verdict == Verdict::Differs)
    }

    /// Whether asking the same again would take it further.
    pub fn can_go_on(&self) -> bool {
        self.ending == Ending::Stopped
    }

    pub fn effect(&self) -> Option<Effect> {
        self.whole.as_ref().map(effect)
    }
}

fn effect(&Difference { levels, interval, runs, .. }: &Difference) -> Effect {
    Effect { levels, interval, runs: runs as u32 }
}

impl Workshop<'_> {
    pub fn bisect(&mut self, question: &Question) -> Result<Bisection> {
        let mut notes = Vec::new();
        let commits = self.commits_of(question, &mut notes)?;
        let ends = [0, commits.len() - 1].map(|end| commits[end].clone());
        let lab = self.lab;
        let asked = (
            &ends[0].hash,
            &ends[1].hash,
            &question.gauge,
            (question.is_improvement, question.goes_up),
            question.threshold,
            question.seed,
        );
        let how = (
            self.measure()?,
            &lab.build,
            &lab.fetch,
            &lab.results,
            lab.wall,
            &self.config,
            question.only_ends,
        );
        let name = digest(&format!("{asked:?} {how:?}"));
        let mut found = Bisection {
            ends,
            commit_count: commits.len() - 1,
            is_improvement: question.is_improvement,
            gauged: None,
            whole: None,
            culprits: Vec::new(),
            suspects: Vec::new(),
            skipped: Vec::new(),
            ending: Ending::Stopped,
            is_interrupted: true,
            runs: 0,
            builds: 0,
            notes,
        };
        let Some(home) = self.folder()? else { return Ok(found) };

        let mut line = Line::new(self, question, &home, &name)?;
        let seed = question.seed.unwrap_or_else(|| u64::from_str_radix(&name, 16).unwrap_or(0));
        let options = Options { threshold: question.threshold, seed };
        let finding = line.search(&commits, &options, question.only_ends)?;
        (found.whole, found.ending) = (finding.whole, finding.ending);
        if let Ending::Unmeasurable(end) = finding.ending {
            let (hash, which) =
                if end == 0 { (&found.ends[0].hash, "good") } else { (&found.ends[1].hash, "bad") };
            let reason = line.skipped.remove(hash).unwrap_or_default();
            line.journal.discard();
            return Err(Error::Refused(format!("the {which} commit {} {reason}", short_id(hash))));
        }
        found.gather(&mut line, (&commits, &finding), &options, None)?;
        found.culprits.sort_by(|a, b| b.share.total_cmp(&a.share));

        let Line { workshop, journal, gauged, runs, builds, skipped, .. } = line;
        if found.ending != Ending::Stopped {
            workshop.finished.push(journal);
        }
        let is_interrupted = found.ending == Ending::Stopped && workshop.is_interrupted();
        Ok(Bisection {
            gauged,
            runs,
            builds,
            skipped: skipped.into_iter().collect(),
            is_interrupted,
            ..found
        })
    }

    /// From the good end to the bad one. There are at least two.
    fn commits_of(&self, question: &Question, notes: &mut Vec<String>) -> Result<Vec<Descendant>> {
        let (good, bad) = (self.resolve(&question.good)?, self.resolve(&question.bad)?);
        let base = self.merge_base([&good, &bad])?;
        if good == bad {
            return Err(Error::Refused(format!("--good and --bad are the same commit, {}", short_id(&good))));
        } else if base == bad {
            return Err(Error::Refused(
                "the bad commit is older than the good one; swap them, and add --improvement to find what made it faster".into(),
            ));
        } else if base != good {
            let [good, base] = [&good, &base].map(|hash| short_id(hash));
            notes.push(format!(
                "the bad commit does not descend from {good}, so their merge base {base} is the good end"
            ));
        }
        Ok(self.repository.descent(&base, &bad)?)
    }
}

impl Bisection {
    /// Takes in a finding on the first line or, `within` a merge with its share, on the branch that it merged.
    fn gather(
        &mut self,
        line: &mut Line,
        (commits, finding): (&[Descendant], &Finding),
        options: &Options,
        within: Option<(&str, f64)>,
    ) -> Result<()> {
        let suspect = |it: &stepwatch_bisect::Suspect| Suspect {
            commit: commits[it.commit].clone(),
            probability: it.probability,
        };
        self.suspects.extend(finding.suspects.iter().map(suspect));
        self.notes.extend(finding.undone.iter().map(|undone| {
            let [commit, by] = [undone.commit, undone.by].map(|place| short_id(&commits[place].hash));
            format!("{commit} made a step of its own, but {by} took that back")
        }));
        for step @ &Step { before, after, .. } in &finding.steps {
            let culprit = Culprit {
                commits: commits[before + 1..=after].iter().map(|commit| commit.hash.clone()).collect(),
                parent: commits[before].hash.clone(),
                subject: commits[after].subject.clone(),
                merge: within.map(|(merge, _)| merge.into()),
                effect: effect(&step.difference),
                share: step.share * within.map_or(1.0, |(_, share)| share),
            };
            let is_merge = culprit.commit().is_some() && commits[after].parents.len() > 1;
            if !is_merge || !self.descend(line, &commits[after], &culprit, options)? {
                self.culprits.push(culprit);
            }
        }
        Ok(())
    }

    /// Looks for a merge's step in the branches that it brought. Says whether they account for it.
    fn descend(
        &mut self,
        line: &mut Line,
        merge: &Descendant,
        blamed: &Culprit,
        options: &Options,
    ) -> Result<bool> {
        let size = |effect: &Effect| {
            effect.ratio().map_or(1.0, |(ratio, _)| ratio.max(f64::MIN_POSITIVE).ln().abs())
        };
        let threshold = (LEAST_SHARE * size(&blamed.effect)).exp_m1();
        let options = &Options { threshold: Some(threshold), seed: options.seed.wrapping_add(1) };
        let (name, mut explained, mut are_all_measured) = (short_id(&merge.hash), 0.0, true);
        for tip in merge.parents.iter().filter(|&parent| *parent != blamed.parent) {
            let repository = &line.workshop.repository;
            let Some(fork) = repository.merge_base(&blamed.parent, tip).filter(|fork| fork != tip) else {
                continue;
            };
            let commits = repository.descent(&fork, tip)?;
            let known = repository.also_in(&blamed.parent, tip);
            let mut finding = line.search(&commits, options, false)?;
            let whole = finding.whole.map_or(0.0, |whole| size(&effect(&whole)) / size(&blamed.effect));
            // What the merge's other side had already is no part of the merge's step.
            let picked = finding.steps.extract_if(.., |step| known.contains(&commits[step.after].hash));
            let part = whole * (1.0 - picked.map(|step| step.share).sum::<f64>()).max(0.0);
            if finding.reproduced() {
                let outermost = blamed.merge.as_deref().unwrap_or(&merge.hash);
                self.gather(line, (&commits, &finding), options, Some((outermost, whole * blamed.share)))?;
                explained += part;
            }
            match (finding.ending, finding.reproduced()) {
                (Ending::Stopped, is_in_branch) => {
                    self.ending = Ending::Stopped;
                    self.notes.push(format!("the step is proven to come with the merge {name}"));
                    if !is_in_branch {
                        let all = commits[1..].iter().chain([merge]).cloned();
                        self.suspects.extend(
                            all.map(|commit| Suspect { commit, probability: 1.0 / commits.len() as f64 }),
                        );
                    }
                    return Ok(true);
                }
                (Ending::Settled, _) => {}
                (Ending::Diffuse, _) if finding.steps.is_empty() => {
                    self.suspects.retain(|suspect| !commits.contains(&suspect.commit));
                    self.notes.push(format!("no one commit of the branch that {name} merges holds its step"));
                    (explained, are_all_measured) = (explained - part, false);
                }
                (Ending::Diffuse, _) => self.ending = Ending::Diffuse,
                (Ending::Unmeasurable(_), _) => {
                    self.notes.push(format!("an end of the branch that {name} merges cannot be measured"));
                    are_all_measured = false;
                }
            }
        }
        match explained {
            _ if !are_all_measured => {}
            ..LEAST_SHARE => self.notes.push(format!(
                "the branch that {name} merges does not show the step on its own, so it comes from combining the two"
            )),
            ..MOSTLY => self.notes.push(format!(
                "the branch that {name} merges shows {:.0}% of its step, and the rest comes from combining the two",
                100.0 * explained
            )),
            _ => {}
        }
        Ok(explained >= 0.5)
    }
}
