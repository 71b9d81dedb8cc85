//! The measuring that one job does.

use stepwatch_model::Timestamp;
use stepwatch_store::read_unit;

use crate::revisions::{Bisection, Ending, Gauge, Question, Verdict, Workshop};
use crate::stored::{Error, Result};
use crate::wire::{Finding, JobKind, JobOutcome, Target, Task};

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
    benchmark: String,
    metric: String,
    kind: JobKind,
    span: [String; 2],
    pub bisection: Bisection,
}

impl Tried {
    fn finding(&self) -> Finding {
        let Self { benchmark, metric, kind, span, bisection } = self;
        let mut suspects: Vec<_> = bisection.suspects.iter().collect();
        suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let verdict = bisection.whole.map(|whole| whole.verdict).filter(|&it| it != Verdict::Undecided);
        Finding {
            benchmark: benchmark.clone(),
            metric: metric.clone(),
            kind: *kind,
            span: span.clone(),
            reproduced: verdict.map(|it| it == Verdict::Differs),
            effect: bisection.effect().map(Into::into),
            culprits: bisection.culprits.iter().cloned().map(Into::into).collect(),
            suspects: suspects.into_iter().map(|it| it.commit.hash.clone()).collect(),
        }
    }
}

/// `asked` has a person's flags.
fn question(target: &Target, [good, bad]: [String; 2], only_ends: bool, asked: &Question) -> Question {
    let names = [&target.benchmark].into_iter().chain(&target.former_names).cloned().collect();
    let config = asked.gauge.config.clone();
    Question {
        good,
        bad,
        gauge: Gauge { names, metric: Some(target.metric.clone()), config, is_typed: false },
        goes_up: Some(target.goes_up),
        // A looser one would refute what is real.
        threshold: Some(asked.threshold.map_or(target.threshold, |it| it.min(target.threshold))),
        only_ends,
        ..asked.clone()
    }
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
        read_unit(&target.unit).unwrap_or_default().format(target.level)
    )))
}

impl Inquiry {
    /// `asked` has a person's flags.
    pub fn make(task: &Task, asked: &Question, workshop: &mut Workshop) -> Result<Self> {
        if task.targets.is_empty() {
            return Err(Error::Refused("the incident has no benchmarks to measure".into()));
        }
        workshop.config.clone_from(&task.config);
        let gauge = Gauge { config: task.config.clone(), ..Gauge::default() };
        let asked = &Question { gauge, is_improvement: task.improvement, ..asked.clone() };
        let mut inquiry = Self::default();
        let outcome = match task.kind {
            JobKind::Confirm => inquiry.confirm(task, asked, workshop),
            JobKind::Bisect => inquiry.bisect(task, asked, workshop),
        };
        workshop.end_searches(inquiry.is_cut_short);
        outcome.map(|()| inquiry)
    }

    pub fn outcome(&self, task: &Task, worker: &str) -> JobOutcome {
        JobOutcome {
            worker: worker.into(),
            time: Timestamp::now().to_string(),
            config: task.config.clone(),
            branch: task.branch.clone(),
            cut_short: self.is_cut_short,
            innocent_of: self.innocent_of.clone(),
            findings: self.tried.iter().map(Tried::finding).collect(),
        }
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
            match self.try_out(target, JobKind::Confirm, asked, workshop) {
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
        let tried = self.try_out(&task.targets[0], JobKind::Bisect, asked, workshop)?;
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
                workshop
                    .watcher
                    .note(&format!("`{}` was not checked against the culprit: {error}", other.benchmark));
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
            let across = self.ask(&question(target, step.clone(), true, asked), workshop)?;
            if !is_alike(&across) {
                return Ok(());
            }
        }
        let tried = self.try_out(target, JobKind::Confirm, asked, workshop)?;
        if tried.bisection.reproduced() && !steps.is_empty() {
            self.innocent_of.extend(target.kin.iter().cloned());
        }
        self.tried.push(tried);
        Ok(())
    }

    fn try_out(
        &mut self,
        target: &Target,
        kind: JobKind,
        asked: &Question,
        workshop: &mut Workshop,
    ) -> Result<Tried> {
        let mut last = None;
        for span in &target.spans {
            let bisection =
                self.ask(&question(target, span.clone(), kind == JobKind::Confirm, asked), workshop)?;
            let is_over = !is_alike(&bisection);
            if !is_over {
                check_level(target, &bisection)?;
            }
            last = Some(Tried {
                benchmark: target.benchmark.clone(),
                metric: target.metric.clone(),
                kind,
                span: span.clone(),
                bisection,
            });
            if is_over {
                break;
            }
        }
        last.ok_or_else(|| Error::Refused("the incident has no commits to measure".into()))
    }
}
