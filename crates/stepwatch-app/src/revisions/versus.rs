//! Builds a head and its merge base, compares their code, and measures them interleaved.

use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_analysis::CompareOptions;
use stepwatch_lab::engine::{Contest, Measured, Runs, Schedule, Stop};
use stepwatch_lab::versus::Versus;
use stepwatch_model::comparison::{self, ComparisonTable};
use stepwatch_model::{Unmeasured, short_id};
use stepwatch_report::code::{Builds, Failure};

use super::gauge::WHOLE_COMMAND;
use super::keepsakes::{Keepsakes, copy, end_of_log};
use super::workshop::Build;
use super::{Error, Result, Workshop, digest, with_last_words};
use crate::{CodeSettings, Settings};

pub(super) const SIDES: [&str; 2] = ["base", "head"];

#[derive(Debug, Clone, Default)]
pub struct VersusOptions {
    /// Revisions, as git takes them.
    pub base: String,
    pub head: String,
    /// The base itself is built, and not its merge base with the head.
    pub is_direct: bool,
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
        let built = self.build_and_list(&commits, &options.code, (&home, keepsakes.as_ref()), &mut builds);
        builds.artifacts = keepsakes.as_ref().map(Keepsakes::list).unwrap_or_default();
        let mut versed = Versed { commits, contested: None, builds, error: None, artifacts };
        match built {
            Ok(_) if self.lab.measure.is_none() => {}
            Ok(folders) => match self.contest(&versed.commits, (&folders, &home), options, settings)? {
                None => return Ok(None),
                contested => versed.contested = contested,
            },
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

    /// Gives the two worktrees.
    fn build_and_list(
        &mut self,
        commits: &[String; 2],
        sets: &[CodeSettings],
        (home, keepsakes): (&Path, Option<&Keepsakes>),
        builds: &mut Builds,
    ) -> Result<[PathBuf; 2], Halt> {
        self.keeps_logs = keepsakes.is_some();
        let has_build = self.lab.build.is_some() || self.lab.fetch.is_some();
        let mut folders = [PathBuf::new(), PathBuf::new()];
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
                        (folder, took.filter(|_| has_build).map(|it| it.as_nanos() as f64));
                }
                Build::Failed(reason) => {
                    let log = if log.is_file() { end_of_log(&log) } else { reason.clone() };
                    let reason = format!("the {} {} {reason}", SIDES[side], short_id(commit));
                    return Err(Halt::Failed(Failure { is_of_base: side == 0, set: None, log }, reason));
                }
                Build::Stopped => return Err(Halt::Stopped),
            }
        }
        for ((set, stem), keepsakes) in
            sets.iter().zip(super::listings::stems(sets)).zip(keepsakes.into_iter().cycle())
        {
            let sides = [0, 1].map(|side| (commits[side].as_str(), folders[side].as_path()));
            builds.code.push(self.compare_code((set, &stem), sides, keepsakes)?);
        }
        Ok(folders)
    }

    fn contest(
        &mut self,
        commits: &[String; 2],
        (folders, home): (&[PathBuf; 2], &Path),
        options: &VersusOptions,
        settings: &Settings,
    ) -> Result<Option<Contested>> {
        // A pattern is no name, and would hide the rest of what it matches.
        let names = &options.judging.benchmarks[..];
        let names = if names.iter().any(|name| name.contains('*')) { &[] } else { names };
        let side = |side: usize| {
            self.job(&folders[side], &commits[side], names).map(|job| (SIDES[side].into(), job))
        };
        let sides = [side(0)?, side(1)?];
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
            runs: options.runs.map_or(open, Runs::Fixed),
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
        let (measured, warnings) = versus.measure(self.interrupt, self.watcher)?;
        let Some(mut contested) = Contested::new(commits, measured)? else { return Ok(None) };
        contested.table.notes.extend(warnings.iter().map(ToString::to_string));
        Ok(Some(contested))
    }
}

impl Contested {
    fn new(commits: &[String; 2], mut measured: Measured) -> Result<Option<Self>> {
        let of_side = |side: usize| measured.runs.iter().filter(move |run| run.slot.cell == side);
        let runs = [0, 1].map(|side| of_side(side).count());
        let failed_runs = [0, 1].map(|side| of_side(side).filter(|run| run.outcome.is_err()).count());
        let stop = measured.stop;
        if let Some(side) = (0..2).find(|&side| runs[side] == failed_runs[side]) {
            let (name, commit) = (SIDES[side], short_id(&commits[side]));
            return match measured.failures().find(|(slot, _)| slot.cell == side) {
                _ if stop == Stop::Interrupted => Ok(None),
                Some((_, failure)) => Err(Error::Refused(with_last_words(
                    &format!("every run of the {name} {commit} failed: the first {}", failure.reason),
                    &failure.last_words,
                ))),
                None => {
                    Err(Error::Refused("the time that --max-time allows ended before the first runs".into()))
                }
            };
        }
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
        Ok(Some(Self { table, runs, failed_runs, stop }))
    }
}
