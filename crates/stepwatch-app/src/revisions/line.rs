//! Answers a search's questions about a line of real commits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_bisect::{Bench, Finding, Options, Reading, Stage, Stop};
use stepwatch_git::Descendant;
use stepwatch_lab::bench::Processes;
use stepwatch_lab::engine::{self, Bench as _, Cell, Plan, Slot};
use stepwatch_model::{median, short_id};
use stepwatch_report::wording::count;

use super::gauge::{WHOLE_COMMAND, listed};
use super::journal::{Answer, Entry, Journal};
use super::workshop::Build;
use super::{Error, Gauge, Gauged, Question, Result, Workshop, with_last_words};

/// As for `git bisect run`.
const SKIP: i32 = 125;
/// A commit is skipped after so many failed runs in a row.
const TRIES: usize = 3;

pub(super) struct Line<'a, 'w> {
    pub workshop: &'a mut Workshop<'w>,
    question: &'a Question,
    pub journal: Journal,
    /// Each run's output passes through here.
    output: PathBuf,
    commits: Vec<Descendant>,
    doing: String,
    warm: BTreeSet<String>,
    /// What ended the search, if it was no budget or interrupt.
    error: Option<Error>,
    pub gauged: Option<Gauged>,
    pub runs: usize,
    pub builds: usize,
    /// With the reason.
    pub skipped: BTreeMap<String, String>,
}

impl<'a, 'w> Line<'a, 'w> {
    pub fn new(
        workshop: &'a mut Workshop<'w>,
        question: &'a Question,
        home: &Path,
        name: &str,
    ) -> Result<Self> {
        let unusable = |cause| Error::Folder { folder: home.into(), cause };
        let output = home.join("output");
        fs::create_dir_all(&output).map_err(unusable)?;
        let journal =
            Journal::open(home.join(format!("{name}.jsonl")), question.is_fresh).map_err(unusable)?;
        if let runs @ 1.. = journal.runs_waiting() {
            workshop.watcher.note(&format!(
                "going on from {} of an unfinished search; --fresh starts again",
                count(runs, "run")
            ));
        }
        let (commits, doing, warm, skipped) = Default::default();
        Ok(Self {
            workshop,
            question,
            journal,
            output,
            commits,
            doing,
            warm,
            error: None,
            gauged: None,
            runs: 0,
            builds: 0,
            skipped,
        })
    }

    /// With `only_ends`, the commits between them are left alone.
    pub fn search(&mut self, commits: &[Descendant], options: &Options, only_ends: bool) -> Result<Finding> {
        self.commits = commits.to_vec();
        let last = commits.len() - 1;
        self.workshop.need([&commits[0].hash, &commits[last].hash]);
        let finding = if only_ends {
            self.commits.drain(1..last);
            stepwatch_bisect::confirm(self, options)
        } else {
            stepwatch_bisect::bisect(last, self, options)
        };
        self.error.take().map_or(Ok(finding), Err)
    }

    /// There is none if the budget or an interrupt came first.
    fn ask(&mut self, commit: &str) -> Result<Option<Entry>> {
        if self.workshop.must_stop() {
            return Ok(None);
        }
        let entry = |runs, answer| Ok(Some(Entry { commit: commit.into(), runs, answer }));
        let (folder, build_time) = match self.workshop.build(commit, &format!("{}: ", self.doing))? {
            Build::Ready(folder, time) => (folder, time),
            Build::Failed(reason) => return entry(0, Answer::Skipped(reason)),
            Build::Stopped => return Ok(None),
        };
        let is_cold = self.warm.insert(commit.into());
        let mut warmups = if is_cold { self.workshop.lab.warmup.unwrap_or(0) } else { 0 };
        let (mut runs, mut failures) = (0, 0);
        loop {
            self.workshop.show(format!(
                "{}: run {}, at {}",
                self.doing,
                self.runs + runs + 1,
                short_id(commit)
            ));
            let Some(run) = self.run(&folder, commit)? else { return Ok(None) };
            runs += 1;
            let read = run
                .outcome
                .as_ref()
                .map_err(|it| (it.reason.clone(), it.last_words.as_str()))
                .and_then(|readings| {
                    let (gauge, is_wall) = (&self.question.gauge, self.workshop.lab.wall);
                    Ok((
                        gauge.read(readings, self.gauged.as_ref(), is_wall).map_err(|reason| (reason, ""))?,
                        readings,
                    ))
                });
            match read {
                Ok(_) if warmups > 0 => warmups -= 1,
                Ok((reading, all)) => {
                    self.say_what_is_read(reading, all);
                    let (run_seconds, build_seconds) =
                        (run.took.as_secs_f64(), build_time.map(|it| it.as_secs_f64()));
                    let (value, gauged) = (median(&reading.values), Gauged::of(reading));
                    return entry(runs, Answer::Measured { value, gauged, run_seconds, build_seconds });
                }
                Err(_) if self.workshop.is_out_of_time() => return Ok(None),
                Err((reason, words)) => {
                    failures += 1;
                    if failures == TRIES || run.outcome.as_ref().is_err_and(|it| it.exit_code == Some(SKIP)) {
                        let reason = with_last_words(&format!("cannot be measured: its run {reason}"), words);
                        return entry(runs, Answer::Skipped(reason));
                    }
                }
            }
            if self.workshop.must_stop() {
                self.runs += runs;
                return Ok(None);
            }
        }
    }

    fn run(&mut self, folder: &Path, commit: &str) -> Result<Option<engine::Run>> {
        let mut job = self.workshop.job(folder, commit, &self.question.gauge.names)?;
        job.launch.time_limit = job.launch.time_limit.into_iter().chain(self.workshop.time_left()).min();
        let cells = vec![Cell { benchmark: WHOLE_COMMAND.into(), ..Cell::default() }];
        let (plan, jobs) =
            (Plan { variants: vec![short_id(commit).into()], cells, ..Plan::default() }, [job]);
        self.workshop.runs += 1;
        Ok(Processes::new(&plan, &jobs, &self.output, self.workshop.interrupt)?.run(Slot::default())?)
    }

    fn say_what_is_read(&mut self, reading: &engine::Reading, all: &[engine::Reading]) {
        let reported = Gauge::reported(all);
        if self.gauged.is_none() && reading.benchmark == WHOLE_COMMAND && !reported.is_empty() {
            let note =
                format!("following the whole command; --benchmark follows one of {}", listed(reported));
            self.workshop.watcher.note(&note);
        }
    }

    fn entry(&mut self, commit: &str) -> Result<Option<Entry>> {
        if let Some(entry) = self.journal.replay(commit) {
            return Ok(Some(entry));
        }
        let Some(entry) = self.ask(commit)? else { return Ok(None) };
        self.journal.add(&entry).map_err(|cause| Error::Folder { folder: self.output.clone(), cause })?;
        let is_end = [self.commits.first(), self.commits.last()]
            .into_iter()
            .flatten()
            .any(|end| end.hash == entry.commit);
        if let (Answer::Skipped(reason), false) = (&entry.answer, is_end) {
            let reason = reason.lines().next().unwrap_or_default();
            self.workshop.watcher.note(&format!("skipping {}, which {reason}", short_id(commit)));
        }
        Ok(Some(entry))
    }
}

impl Bench for Line<'_, '_> {
    fn measure(&mut self, commit: usize) -> Result<Reading, Stop> {
        let entry = self.entry(&self.commits[commit].hash.clone());
        let entry = entry.unwrap_or_else(|error| self.error.replace(error).and(None)).ok_or(Stop)?;
        self.runs += entry.runs;
        match entry.answer {
            Answer::Measured { value, gauged, run_seconds, build_seconds } => {
                self.builds += usize::from(build_seconds.is_some());
                let Gauged { exact, higher_is_better, .. } = *self.gauged.get_or_insert(gauged);
                let higher_is_bad =
                    self.question.goes_up.unwrap_or(higher_is_better == self.question.is_improvement);
                Ok(Reading::Measured { value, exact, higher_is_bad, run_seconds, build_seconds })
            }
            Answer::Skipped(reason) => {
                self.skipped.insert(entry.commit, reason);
                Ok(Reading::Skipped)
            }
        }
    }

    fn reverted_by(&mut self, commit: usize) -> Option<usize> {
        let repository = &self.workshop.repository;
        let reverts = repository.reverts_of(&self.commits[commit], &self.commits.last()?.hash);
        // A revert in a merged branch arrives with the merge.
        let arrival =
            |revert: &String| self.commits.partition_point(|it| !repository.contains(&it.hash, revert));
        reverts.iter().map(arrival).min()
    }

    fn announce(&mut self, stage: Stage) {
        let name = |commit: usize| short_id(&self.commits[commit].hash);
        self.doing = match stage {
            Stage::Comparing([good, bad]) => format!("comparing {} with {}", name(good), name(bad)),
            Stage::Searching { suspects, .. } => format!("{} left", count(suspects, "suspect")),
            Stage::Proving([_, suspect]) => format!("proving {}", name(suspect)),
        };
    }
}
