//! Builds a head and its merge base, compares their code, and measures them interleaved.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_analysis::CompareOptions;
use stepwatch_lab::engine::{Contest, Measured, Runs, Schedule, Stop};
use stepwatch_lab::versus::Versus;
use stepwatch_lab::warnings::Warning;
use stepwatch_model::comparison::{self, ComparisonTable};
use stepwatch_model::{Unmeasured, short_id};
use stepwatch_report::code::{Builds, Failure};

use super::gauge::WHOLE_COMMAND;
use super::keepsakes::{Keepsakes, copy, end_of_log};
use super::workshop::Build;
use super::{Error, Result, Workshop, digest, with_last_words};
use crate::{CodeSettings, Settings};

pub(super) const SIDES: [&str; 2] = ["base", "head"];
/// Of a head without a base. They only show that it works.
const RUNS_ALONE: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct VersusOptions {
    /// Revisions, as git takes them.
    pub base: String,
    pub head: String,
    /// The base itself is built, and not its merge base with the head.
    pub is_direct: bool,
    /// What fails in the base alone is no error.
    pub allows_no_base: bool,
    /// Of each side. By default as many as the verdicts need.
    pub runs: Option<usize>,
    pub seed: Option<u64>,
    pub judging: CompareOptions,
    pub code: Vec<CodeSettings>,
    /// Where logs and listings stay. By default beside the worktrees.
    pub artifacts: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Versed {
    /// The hashes of what was built.
    pub commits: [String; 2],
    /// There is none if only the code was compared, or something failed.
    pub contested: Option<Contested>,
    pub builds: Builds,
    /// What the user is told of the builds' failure.
    pub error: Option<String>,
    /// The folder of the builds' artifacts.
    pub artifacts: Option<PathBuf>,
}

/// Why the work on the builds ended early.
pub(super) enum Halt {
    /// It belongs in the report. With what the user is told.
    Failed(Failure, String),
    /// By the budget or an interrupt.
    Stopped,
    Error(Error),
}

impl Halt {
    /// What the user is told, if the work may go on without the base.
    fn excuse(self, options: &VersusOptions) -> Result<String, Self> {
        match self {
            Self::Failed(Failure { is_of_base: true, .. }, reason) if options.allows_no_base => Ok(reason),
            other => Err(other),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

#[derive(Debug)]
pub struct Contested {
    /// Its notes say what was measured.
    pub table: ComparisonTable,
    /// Of each side, failed ones included.
    pub runs: [usize; 2],
    pub failed_runs: [usize; 2],
    pub stop: Stop,
}

impl Workshop<'_> {
    /// There is nothing if it was interrupted before both sides had run.
    pub fn versus(&mut self, options: &VersusOptions, settings: &Settings) -> Result<Option<Versed>> {
        if let Some(problem) = options.code.iter().find_map(CodeSettings::problem) {
            return Err(Error::Refused(problem));
        }
        if options.code.is_empty() {
            self.measure()?;
        }
        let (named, head) = (self.resolve(&options.base)?, self.resolve(&options.head)?);
        let base = if options.is_direct { named.clone() } else { self.merge_base([&named, &head])? };
        if base == head && named != head {
            return Err(Error::Refused(format!(
                "`{}` is already part of `{}`, so it is its own merge base; swap the two, or add --direct to compare them as they are",
                options.head, options.base
            )));
        }
        if self.repository.has_edits() && self.resolve("HEAD").is_ok_and(|checked_out| checked_out == head) {
            self.watcher.note("the checkout has edits that are not committed, and so are not measured");
        }
        let commits = [base, head];
        self.need([&commits[0], &commits[1]]);
        let Some(home) = self.folder()? else { return Ok(None) };
        let artifacts =
            options.artifacts.clone().or_else(|| (!options.code.is_empty()).then(|| home.join("artifacts")));
        let keepsakes = artifacts.as_deref().map(Keepsakes::open).transpose()?;
        let mut builds = Builds::default();
        let built = self.build_and_list(&commits, options, (&home, keepsakes.as_ref()), &mut builds);
        builds.artifacts = keepsakes.as_ref().map(Keepsakes::list).unwrap_or_default();
        let contested = built.and_then(|folders| match self.lab.measure {
            Some(_) => self.contest(&commits, (&folders, &home), (options, settings), &mut builds),
            None => Ok(None),
        });
        let mut versed = Versed { commits, contested: None, builds, error: None, artifacts };
        match contested {
            Ok(contested) => versed.contested = contested,
            Err(Halt::Failed(failure, reason)) => {
                (versed.builds.failure, versed.error) = (Some(failure), Some(reason))
            }
            Err(Halt::Stopped) if self.is_interrupted() => return Ok(None),
            Err(Halt::Stopped) => {
                return Err(Error::Refused("the time that --max-time allows ended during the builds".into()));
            }
            Err(Halt::Error(error)) => return Err(error),
        }
        Ok(Some(versed))
    }

    /// Gives the worktrees of the sides that were built.
    fn build_and_list(
        &mut self,
        commits: &[String; 2],
        options: &VersusOptions,
        (home, keepsakes): (&Path, Option<&Keepsakes>),
        builds: &mut Builds,
    ) -> Result<[Option<PathBuf>; 2], Halt> {
        self.keeps_logs = keepsakes.is_some();
        let has_build = self.lab.build.is_some() || self.lab.fetch.is_some();
        let mut folders = [None, None];
        let times = [&mut builds.base_build_time, &mut builds.diff_build_time];
        for (side, (commit, time)) in commits.iter().zip(times).enumerate() {
            let log = self.log_of(commit, home);
            // It may be that of an earlier failure.
            let _ = fs::remove_file(&log);
            let build = self.build(commit, "")?;
            if let Some(keepsakes) = keepsakes.filter(|_| log.is_file()) {
                let kept = keepsakes.folder.join(format!("build-{}.log", SIDES[side]));
                copy(&log, &kept).map_err(|cause| Keepsakes::unwritable(&kept, &cause))?;
            }
            match build {
                Build::Ready(folder, took) => {
                    let _ = fs::remove_file(&log);
                    (folders[side], *time) =
                        (Some(folder), took.filter(|_| has_build).map(|it| it.as_nanos() as f64));
                }
                Build::Failed(reason) => {
                    let log = if log.is_file() { end_of_log(&log) } else { reason.clone() };
                    let reason = format!("the {} {} {reason}", SIDES[side], short_id(commit));
                    let halt = Halt::Failed(Failure { is_of_base: side == 0, set: None, log }, reason);
                    builds.base_failures.push(halt.excuse(options)?);
                }
                Build::Stopped => return Err(Halt::Stopped),
            }
        }
        let [base, head] = [0, 1].map(|side| Some((commits[side].as_str(), folders[side].as_deref()?)));
        let stems = super::listings::stems(&options.code);
        for ((set, stem), keepsakes) in options.code.iter().zip(stems).zip(keepsakes.into_iter().cycle()) {
            if let Some(sides) = base.zip(head) {
                match self.compare_code((set, &stem), sides.into(), keepsakes) {
                    Ok(compared) => {
                        builds.code.push(compared);
                        continue;
                    }
                    Err(halt) => builds.base_failures.push(halt.excuse(options)?),
                }
            }
            head.map_or(Ok(()), |head| self.check_code_of_head((set, &stem), head, keepsakes))?;
        }
        Ok(folders)
    }

    /// There is none if the head works, and the base has failed and may.
    fn contest(
        &mut self,
        commits: &[String; 2],
        (folders, home): (&[Option<PathBuf>; 2], &Path),
        (options, settings): (&VersusOptions, &Settings),
        builds: &mut Builds,
    ) -> Result<Option<Contested>, Halt> {
        let built: Vec<_> = (0..2).filter_map(|side| Some((side, folders[side].as_deref()?))).collect();
        let (measured, warnings) = self.run_sides(commits, (&built, home), options, settings)?;
        let mut has_base = folders[0].is_some();
        for (cell, &(side, _)) in built.iter().enumerate() {
            let name = format!("the {} {}", SIDES[side], short_id(&commits[side]));
            match why_unmeasured(&measured, cell, &name)? {
                Some(reason) if side == 0 && options.allows_no_base => {
                    builds.base_failures.push(reason);
                    has_base = false;
                }
                Some(reason) => return Err(Error::Refused(reason).into()),
                None => {}
            }
        }
        if !has_base {
            return Ok(None);
        }
        if options.allows_no_base && has_only_new_benchmarks(&measured) {
            let base = short_id(&commits[0]);
            builds.base_failures.push(format!("the base {base} has none of the head's benchmarks"));
            return Ok(None);
        }
        let mut contested = Contested::new(commits, measured)?;
        contested.table.notes.extend(warnings.iter().map(ToString::to_string));
        Ok(Some(contested))
    }

    /// `built` has a side and its worktree for each cell.
    fn run_sides(
        &mut self,
        commits: &[String; 2],
        (built, home): (&[(usize, &Path)], &Path),
        options: &VersusOptions,
        settings: &Settings,
    ) -> Result<(Measured, Vec<Warning>)> {
        // A pattern is no name, and would hide the rest of what it matches.
        let names = &options.judging.benchmarks[..];
        let names = if names.iter().any(|name| name.contains('*')) { &[] } else { names };
        let side = |&(side, folder): &(usize, &Path)| {
            self.job(folder, &commits[side], names).map(|job| (SIDES[side].into(), job))
        };
        let sides = built.iter().map(side).collect::<Result<_>>()?;
        let folder = &home.join("versus");
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).map_err(|cause| Error::Folder { folder: folder.clone(), cause })?;

        let default = Schedule::default();
        let open =
            self.lab.max_runs.map_or(default.runs, |both| Runs::UntilDecided { most: (both / 2).max(1) });
        let schedule = Schedule {
            seed: options
                .seed
                .unwrap_or_else(|| u64::from_str_radix(&digest(&commits.concat()), 16).unwrap_or(0)),
            warmup: self.lab.warmup.unwrap_or(default.warmup),
            runs: if built.len() == 1 {
                Runs::Fixed(RUNS_ALONE)
            } else {
                options.runs.map_or(open, Runs::Fixed)
            },
            budget: self.time_left(),
        };
        let versus = Versus {
            benchmark: WHOLE_COMMAND,
            sides,
            schedule,
            settings: &settings.analysis,
            options: &options.judging,
            folder,
        };
        Ok(versus.measure(self.interrupt, self.watcher)?)
    }
}

/// There is no reason if one of its runs succeeded.
fn why_unmeasured(measured: &Measured, cell: usize, name: &str) -> Result<Option<String>, Halt> {
    if measured.runs.iter().any(|run| run.slot.cell == cell && run.outcome.is_ok()) {
        return Ok(None);
    }
    match measured.failures().find(|(slot, _)| slot.cell == cell) {
        _ if measured.stop == Stop::Interrupted => Err(Halt::Stopped),
        Some((_, failure)) => Ok(Some(with_last_words(
            &format!("every run of {name} failed: the first {}", failure.reason),
            &failure.last_words,
        ))),
        None => {
            Err(Error::Refused("the time that --max-time allows ended before the first runs".into()).into())
        }
    }
}

/// Whether the head works and reports benchmarks, of which the base measured none.
fn has_only_new_benchmarks(measured: &Measured) -> bool {
    let [base, head]: [HashSet<&str>; 2] = [0, 1].map(|side| {
        let names = measured.results[side].measurements.iter().map(|it| it.benchmark.as_str());
        names.filter(|&name| name != WHOLE_COMMAND).collect()
    });
    let Contest { table, broken, .. } = &measured.contests[0];
    table.is_err() && broken.is_empty() && !head.is_empty() && head.is_disjoint(&base)
}

impl Contested {
    fn new(commits: &[String; 2], mut measured: Measured) -> Result<Self> {
        let of_side = |side: usize| measured.runs.iter().filter(move |run| run.slot.cell == side);
        let runs = [0, 1].map(|side| of_side(side).count());
        let failed_runs = [0, 1].map(|side| of_side(side).filter(|run| run.outcome.is_err()).count());
        let stop = measured.stop;
        let Contest { table, broken, .. } = measured.contests.remove(0);
        if let Some(Unmeasured { benchmark, reason, .. }) = broken.first() {
            let (head, reason) = (short_id(&commits[1]), reason.as_deref().unwrap_or("failed"));
            let failure = measured.failures().find(|(slot, _)| slot.cell == 1);
            return Err(Error::Refused(with_last_words(
                &format!("the head {head} cannot be measured, since `{benchmark}` newly fails ({reason})"),
                failure.map_or("", |(_, failure)| &failure.last_words),
            )));
        }
        let mut table = table.map_err(|error| Error::Refused(error.to_string()))?;
        let [base, head] = [0, 1].map(|side| {
            format!("the {} {} ({} runs)", comparison::SIDES[side], short_id(&commits[side]), runs[side])
        });
        table.notes.insert(0, format!("Built and measured interleaved on one machine: {base} and {head}."));
        let cut_short = match stop {
            Stop::Completed | Stop::Decided => None,
            Stop::MostRuns => {
                Some("Some verdicts were still open after the most runs allowed; --max-runs raises that.")
            }
            Stop::Budget => Some("The time that --max-time allows ended the runs."),
            Stop::Interrupted => Some("The runs were interrupted."),
        };
        table.notes.extend(cut_short.map(Into::into));
        Ok(Self { table, runs, failed_runs, stop })
    }
}
