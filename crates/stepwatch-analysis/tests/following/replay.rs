//! Feeds a history through `analyze` and `follow` as its runs arrive, and scores the ledger.
//! The tests and the `replay` example share it.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_analysis::follow::{Context, News, follow};
use stepwatch_analysis::{AnalysisSettings, analyze};
use stepwatch_model::{
    CommitIndex, Direction, EventKind, Findings, History, IncidentId, Ledger, Rules, Samples, SeriesKey,
    Timestamp,
};
use stepwatch_sim::arrival::{Runs, part_of};

/// What a store would hold.
#[derive(Default)]
pub struct Replay {
    pub history: History,
    pub settings: AnalysisSettings,
    pub arrived: Runs,
    pub analysed: Runs,
    pub ledger: Ledger,
    pub findings: Findings,
    /// Checks at each analysis that following the findings again changes nothing.
    pub is_strict: bool,
}

impl Replay {
    pub fn new(history: History) -> Self {
        Self { history, ..Self::default() }
    }

    pub fn add(&mut self, runs: &Runs) -> News {
        for (config, commits) in runs {
            self.arrived.entry(config.clone()).or_default().extend(commits);
        }
        self.analyze()
    }

    pub fn analyze(&mut self) -> News {
        let mut history = part_of(&self.history, &self.arrived);
        self.findings = analyze(&history, &self.settings, Rules::Default);
        history.series.iter_mut().for_each(|series| series.samples = Samples::default());
        let fresh = self.is_strict.then(|| self.findings.clone());
        let news = self.follow(&history);
        self.analysed.clone_from(&self.arrived);
        if let Some(fresh) = fresh {
            let (ledger, followed) = (self.ledger.clone(), self.findings.clone());
            self.findings = fresh;
            assert_eq!(self.follow(&history).events, []);
            self.ledger.incidents.iter().zip(&ledger.incidents).for_each(|(a, b)| assert_eq!(a, b));
            assert_eq!(self.findings.incidents, followed.incidents);
        }
        news
    }

    fn follow(&mut self, history: &History) -> News {
        let holds = |runs: &Runs, key: &SeriesKey, commit| {
            runs.get(&key.config).is_some_and(|it| it.contains(&commit))
        };
        // The clock counts runs, so that a log shows when each thing happened.
        let now = Timestamp::from_second(self.arrived.values().map(|it| it.len() as i64).sum()).unwrap();
        let context = Context {
            is_pull_request: &|branch| branch.starts_with("pull/"),
            was_analysed: &|key, commit| holds(&self.analysed, key, commit),
            has_run: &|key, commit| holds(&self.arrived, key, commit),
            ..Context::new(now, &self.settings)
        };
        follow(&mut self.ledger, history, &mut self.findings, &context)
    }
}

/// For each benchmark, the first commit and the direction of each true step.
pub type Truth = BTreeMap<String, Vec<(usize, Direction)>>;

pub fn truth_of(simulated: &stepwatch_sim::Simulated) -> Truth {
    let direction = |ratio: f64| if ratio > 1.0 { Direction::Regression } else { Direction::Improvement };
    let steps = |track: &stepwatch_sim::Track| {
        track.steps.iter().map(|it| (it.commit, direction(it.ratio))).collect()
    };
    simulated.tracks.iter().map(|track| (track.benchmark.clone(), steps(track))).collect()
}

#[derive(Debug, Default)]
pub struct Score {
    pub points: usize,
    /// The true steps, without those below.
    pub steps: Vec<Step>,
    /// True steps that were taken for the recovery from an earlier one, which opens nothing.
    pub recoveries: usize,
    /// Steps that were in an incident when another was opened for them.
    pub opened_twice: usize,
    /// Steps that went to a new incident in a split.
    pub split_off: usize,
    /// Incidents that were opened with no true step in them.
    pub false_incidents: usize,
}

#[derive(Debug)]
pub struct Step {
    pub benchmark: String,
    /// It was in an incident by its fifth point, within two commits of its place.
    pub is_on_time: bool,
}

impl Step {
    /// The simulator names each series after its noise.
    pub fn has_two_modes(&self) -> bool {
        self.benchmark.contains("bimodal")
    }
}

/// Replays a history in which every series is measured at every commit, in order.
pub fn score(replay: &mut Replay, truth: &Truth) -> Score {
    /// An incident this many commits from a true step is about that step, if only badly placed.
    const REACH: usize = 15;
    let mut score = Score::default();
    let [mut held, mut on_time, mut recovered] = [const { BTreeSet::new() }; 3];
    for (commit, runs) in stepwatch_sim::arrival::in_order(&replay.history).iter().enumerate() {
        let first_new: IncidentId = replay.ledger.next_id();
        replay.add(runs);
        for incident in &replay.ledger.incidents {
            let first_event = (incident.id >= first_new).then(|| incident.events[0].kind);
            let mut is_true = false;
            for member in &incident.members {
                let steps = truth.get(&member.series.benchmark).into_iter().flatten();
                let is_recovery = |&&(step, direction): &&(usize, Direction)| {
                    direction != incident.direction
                        && member.recovered_at.is_some_and(|at| at.get().abs_diff(step) <= 2)
                };
                recovered.extend(
                    steps.clone().find(is_recovery).map(|it| (member.series.benchmark.clone(), it.0)),
                );
                let distance = |step: usize| match CommitIndex(step as u32) {
                    step if step <= member.range.last_good => member.range.last_good.get() + 1 - step.get(),
                    step => step.get().saturating_sub(member.range.first_bad.get()),
                };
                let alike = steps.filter(|step| step.1 == incident.direction).map(|step| step.0);
                let Some(step) = alike.filter(|&it| distance(it) <= REACH).min_by_key(|&it| distance(it))
                else {
                    continue;
                };
                is_true = true;
                let key = (member.series.benchmark.clone(), step);
                if commit <= step + 4 && distance(step) <= 2 {
                    on_time.insert(key.clone());
                }
                if !held.insert(key) {
                    score.opened_twice += usize::from(first_event == Some(EventKind::Opened));
                    score.split_off += usize::from(first_event == Some(EventKind::Split));
                }
            }
            score.false_incidents += usize::from(first_event == Some(EventKind::Opened) && !is_true);
        }
    }
    recovered.retain(|step| !on_time.contains(step));
    for (benchmark, steps) in truth {
        for step in steps.iter().map(|step| (benchmark.clone(), step.0)).filter(|it| !recovered.contains(it))
        {
            score.steps.push(Step { is_on_time: on_time.contains(&step), benchmark: step.0 });
        }
    }
    score.recoveries = recovered.len();
    score.points = replay.history.series.iter().map(|series| series.points().count()).sum();
    score
}
