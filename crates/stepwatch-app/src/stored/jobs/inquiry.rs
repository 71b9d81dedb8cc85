//! The measuring that one job does.

use stepwatch_model::{SeriesKey, TrialKind};

use super::task::{Span, Target, Task};
use crate::revisions::{Bisection, Ending, Question, Verdict, Workshop};
use crate::stored::{Error, Result};

/// Machines of one config differ by less.
const MOST_FACTOR: f64 = 3.0;

#[derive(Default)]
pub(super) struct Inquiry {
    /// Never empty. A bisection comes first.
    pub tried: Vec<Tried>,
    /// Benchmarks that changed between their ends, but not at the culprit.
    pub innocent_of: Vec<String>,
    pub runs: usize,
    /// By the budget or an interrupt.
    pub is_cut_short: bool,
}

pub(super) struct Tried {
    pub series: SeriesKey,
    pub kind: TrialKind,
    pub span: Span,
    pub bisection: Bisection,
}

fn is_alike(bisection: &Bisection) -> bool {
    bisection.whole.is_some_and(|whole| whole.verdict == Verdict::Alike)
}

/// A measure at quite another level is of something else, in which the change may be lost.
fn check_level(target: &Target, bisection: &Bisection) -> Result<()> {
    let Some((whole, gauged)) = bisection.whole.zip(bisection.gauged.as_ref()) else { return Ok(()) };
    let factor = whole.levels[0] / target.level;
    if target.level == 0.0 || (1.0 / MOST_FACTOR..=MOST_FACTOR).contains(&factor) {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "{} shows no change here, but is {} where the history has {}, so that refutes nothing; check `lab.measure`, \
         the build and this machine's config",
        gauged.name(),
        gauged.unit().format(whole.levels[0]),
        target.unit.format(target.level)
    )))
}

impl Inquiry {
    /// `asked` has a person's flags.
    pub fn make(task: &Task, asked: &Question, workshop: &mut Workshop) -> Result<Self> {
        workshop.config.clone_from(&task.config);
        let mut inquiry = Self::default();
        let outcome = match task.kind {
            TrialKind::Confirm => inquiry.confirm(task, asked, workshop),
            TrialKind::Bisect => inquiry.bisect(task, asked, workshop),
        };
        workshop.end_searches(inquiry.is_cut_short);
        outcome.map(|()| inquiry)
    }

    fn ask(&mut self, question: &Question, workshop: &mut Workshop) -> Result<Bisection> {
        let bisection = workshop.bisect(question)?;
        self.runs += bisection.runs;
        self.is_cut_short |= bisection.can_go_on();
        Ok(bisection)
    }

    /// One benchmark that reproduces confirms the incident, and it takes all of them to refute it.
    fn confirm(&mut self, task: &Task, asked: &Question, workshop: &mut Workshop) -> Result<()> {
        let mut failure = None;
        for target in &task.targets {
            match self.try_out(target, TrialKind::Confirm, asked, workshop) {
                Ok(tried) => {
                    let is_over = tried.bisection.reproduced() || tried.bisection.ending == Ending::Stopped;
                    self.tried.push(tried);
                    if is_over {
                        return Ok(());
                    }
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(()), Err)
    }

    fn bisect(&mut self, task: &Task, asked: &Question, workshop: &mut Workshop) -> Result<()> {
        let tried = self.try_out(&task.targets[0], TrialKind::Bisect, asked, workshop)?;
        let steps: Vec<[String; 2]> = tried
            .bisection
            .culprits
            .iter()
            .filter_map(|it| Some([it.parent.clone(), it.commits.last()?.clone()]))
            .collect();
        let is_refuted = is_alike(&tried.bisection);
        self.tried.push(tried);
        for other in task.targets[1..].iter().filter(|_| is_refuted || !steps.is_empty()) {
            if let Err(error) = self.cross_check(other, &steps, asked, workshop) {
                if is_refuted {
                    return Err(error);
                }
                workshop.watcher.note(&format!(
                    "`{}` was not checked against the culprit: {error}",
                    other.series.benchmark
                ));
            }
        }
        Ok(())
    }

    /// A benchmark that none of the steps moves, and that did change, has another cause.
    fn cross_check(
        &mut self,
        target: &Target,
        steps: &[[String; 2]],
        asked: &Question,
        workshop: &mut Workshop,
    ) -> Result<()> {
        for step in steps {
            let across = self.ask(&target.question(step.clone(), true, asked), workshop)?;
            if !is_alike(&across) {
                return Ok(());
            }
        }
        let tried = self.try_out(target, TrialKind::Confirm, asked, workshop)?;
        if tried.bisection.reproduced() && !steps.is_empty() {
            self.innocent_of.extend(target.kin.iter().cloned());
        }
        self.tried.push(tried);
        Ok(())
    }

    fn try_out(
        &mut self,
        target: &Target,
        kind: TrialKind,
        asked: &Question,
        workshop: &mut Workshop,
    ) -> Result<Tried> {
        let mut last = None;
        for span in &target.spans {
            let bisection =
                self.ask(&target.question(span.names.clone(), kind == TrialKind::Confirm, asked), workshop)?;
            let is_over = !is_alike(&bisection);
            if !is_over {
                check_level(target, &bisection)?;
            }
            last = Some(Tried { series: target.series.clone(), kind, span: span.clone(), bisection });
            if is_over {
                break;
            }
        }
        last.ok_or_else(|| Error::Refused("the incident has no commits to measure".into()))
    }
}
