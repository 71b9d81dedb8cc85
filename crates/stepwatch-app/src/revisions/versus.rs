//! Builds a head and its merge base, and measures them interleaved.

use std::fs;

use stepwatch_analysis::CompareOptions;
use stepwatch_lab::engine::{Contest, Measured, Runs, Schedule, Stop};
use stepwatch_lab::versus::Versus;
use stepwatch_model::comparison::{ComparisonTable, SIDES};
use stepwatch_model::{Unmeasured, short_id};

use super::gauge::WHOLE_COMMAND;
use super::workshop::Build;
use super::{Error, Result, Workshop, digest, with_last_words};
use crate::Settings;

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
}

#[derive(Debug)]
pub struct Contested {
    /// The hashes of what was built.
    pub commits: [String; 2],
    /// Its notes say what was measured.
    pub table: ComparisonTable,
    /// Of each side, failed ones included.
    pub runs: [usize; 2],
    pub failed_runs: [usize; 2],
    pub stop: Stop,
}

impl Workshop<'_> {
    /// There is nothing if it was interrupted before both sides had run.
    pub fn versus(&mut self, options: &VersusOptions, settings: &Settings) -> Result<Option<Contested>> {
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
        let mut sides = Vec::new();
        // A pattern is no name, and would hide the rest of what it matches.
        let names =
            Some(&options.judging.benchmarks).filter(|names| names.iter().all(|name| !name.contains('*')));
        for (commit, side) in commits.iter().zip(["base", "head"]) {
            match self.build(commit, "")? {
                Build::Ready(folder, _) => {
                    sides.push((side.into(), self.job(&folder, commit, names.map_or(&[], |it| it))))
                }
                Build::Failed(reason) => {
                    return Err(Error::Refused(format!("the {side} {} {reason}", short_id(commit))));
                }
                Build::Stopped if self.is_interrupted() => return Ok(None),
                Build::Stopped => {
                    return Err(Error::Refused(
                        "the time that --max-time allows ended during the builds".into(),
                    ));
                }
            }
        }
        let (Some(home), Ok(sides)) = (self.folder()?, sides.try_into()) else { return Ok(None) };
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
    fn new(commits: [String; 2], mut measured: Measured) -> Result<Option<Self>> {
        let of_side = |side: usize| measured.runs.iter().filter(move |run| run.slot.cell == side);
        let runs = [0, 1].map(|side| of_side(side).count());
        let failed_runs = [0, 1].map(|side| of_side(side).filter(|run| run.outcome.is_err()).count());
        let stop = measured.stop;
        if let Some(side) = (0..2).find(|&side| runs[side] == failed_runs[side]) {
            let (name, commit) = (["base", "head"][side], short_id(&commits[side]));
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
        let [base, head] = [0, 1]
            .map(|side| format!("the {} {} ({} runs)", SIDES[side], short_id(&commits[side]), runs[side]));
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
        Ok(Some(Self { commits, table, runs, failed_runs, stop }))
    }
}
