//! Gets each set's listings or binaries from both builds, and compares them.

use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_codediff::{Options, Selection, compare};
use stepwatch_lab::bench::last_words;
use stepwatch_lab::process::Launch;
use stepwatch_model::short_id;
use stepwatch_report::code::{self, CodeSet, Failure, Layout};

use super::keepsakes::{Keepsakes, copy, end_of_log};
use super::recipe::{Told, launch};
use super::versus::{Halt, SIDES};
use super::{Workshop, with_last_words};
use crate::CodeSettings;

impl Workshop<'_> {
    /// `stem` starts the names of its files among the keepsakes.
    pub(super) fn compare_code(
        &mut self,
        (set, stem): (&CodeSettings, &str),
        builds: [(&str, &Path); 2],
        keepsakes: &Keepsakes,
    ) -> Result<CodeSet, Halt> {
        let own = |side: usize| own_folder(keepsakes, stem, side);
        let paths = [self.list(set, 0, builds[0], &own(0))?, self.list(set, 1, builds[1], &own(1))?];
        self.show(format!("comparing the code of {}", set.name));
        // `__FILE__` may hold the path of the worktree.
        let build_names = builds
            .map(|(_, worktree)| worktree.file_name().unwrap_or_default().to_string_lossy().into())
            .into();
        let compared = compare([&paths[0], &paths[1]], &Options { build_names, ..options_of(set) })
            .map_err(|error| unreadable(set, &error, error.path().starts_with(&paths[0])))?;

        // What lies in a worktree goes with it.
        for side in (0..2).filter(|_| set.path.is_some()) {
            for (pair, files) in compared.pairs.iter().zip(&compared.paths) {
                let target = own(side).join(&pair.names[side]);
                files[side]
                    .iter()
                    .try_for_each(|file| copy(file, &target))
                    .map_err(|cause| Keepsakes::unwritable(&target, &cause))?;
            }
        }
        let (mut summary, layout) = (compared.summary, Layout::default());
        let report = keepsakes.folder.join(format!("{stem}-diff.md"));
        fs::write(&report, code::markdown(&summary, &layout))
            .map_err(|cause| Keepsakes::unwritable(&report, &cause))?;
        summary.shorten(layout.count);
        Ok(CodeSet { name: set.name.clone(), budget: set.budget.unwrap_or_default(), summary })
    }

    /// Where the base has no such code, the head must still have it.
    pub(super) fn check_code_of_head(
        &mut self,
        (set, stem): (&CodeSettings, &str),
        head: (&str, &Path),
        keepsakes: &Keepsakes,
    ) -> Result<(), Halt> {
        let path = self.list(set, 1, head, &own_folder(keepsakes, stem, 1))?;
        compare([&path, &path], &options_of(set)).map(drop).map_err(|error| unreadable(set, &error, false))
    }

    /// Runs the set's command, and says where its code lies. `own` is a folder for the command to fill.
    fn list(
        &mut self,
        set: &CodeSettings,
        side: usize,
        (commit, worktree): (&str, &Path),
        own: &Path,
    ) -> Result<PathBuf, Halt> {
        let in_worktree = set.path.as_ref().map(|path| worktree.join(path));
        let Some(command) = &set.command else { return Ok(in_worktree.unwrap_or_default()) };
        self.show(format!("listing {} of {}", set.name, short_id(commit)));
        let log = PathBuf::from(format!("{}.log", own.display()));
        let printed = own.with_extension("printed");
        let unwritable = |cause| Keepsakes::unwritable(own, &cause);
        fs::create_dir_all(own).map_err(unwritable)?;
        let mut launch = launch(command, worktree, &Told { commit, config: &self.config, benchmarks: &[] });
        launch.variables.push(("STEPWATCH_CODE_DIR".into(), own.into()));
        let stdout = Some(if in_worktree.is_some() { log.clone() } else { printed.clone() });
        let how = self.run_step(Launch { stdout, stderr: Some(log.clone()), ..launch })?;

        let is_filled = fs::read_dir(own).map_err(unwritable)?.next().is_some();
        let listing = own.join("listing.dasm");
        if in_worktree.is_none() && !is_filled && how.is_none() {
            fs::rename(&printed, &listing).map_err(unwritable)?;
        } else if let Ok(output) = fs::read(&printed) {
            // What it printed was no listing, and belongs to its log.
            let errors = fs::read(&log).unwrap_or_default();
            fs::write(&log, [output, errors].concat())
                .and_then(|()| fs::remove_file(&printed))
                .map_err(unwritable)?;
        }
        match how {
            Some(_) if self.is_out_of_time() => Err(Halt::Stopped),
            Some(how) => {
                let reason = format!(
                    "the command of `{}` {how} in the {} {} (the log is {})",
                    set.name,
                    SIDES[side],
                    short_id(commit),
                    log.display()
                );
                let failure =
                    Failure { is_of_base: side == 0, set: Some(set.name.clone()), log: end_of_log(&log) };
                Err(Halt::Failed(failure, with_last_words(&reason, &last_words(&log))))
            }
            None => Ok(in_worktree.unwrap_or(if is_filled { own.into() } else { listing })),
        }
    }
}

fn own_folder(keepsakes: &Keepsakes, stem: &str, side: usize) -> PathBuf {
    keepsakes.folder.join(format!("{stem}-{}", SIDES[side]))
}

fn options_of(set: &CodeSettings) -> Options {
    let selection =
        Selection { is_recursive: true, extension: set.file_extension.clone(), filter: set.filter.clone() };
    Options { selection, reconciles_files: true, metrics: set.metrics.clone(), ..Options::default() }
}

fn unreadable(set: &CodeSettings, error: &stepwatch_codediff::Error, is_of_base: bool) -> Halt {
    let file = error.path().file_name().unwrap_or_default().to_string_lossy();
    let (side, log) = (SIDES[usize::from(!is_of_base)], format!("{file}: {}", error.problem()));
    let reason = format!("the code `{}` of the {side} cannot be read: {log}", set.name);
    Halt::Failed(Failure { is_of_base, set: Some(set.name.clone()), log }, reason)
}

/// A plain name for each set's files, and no two alike.
pub(super) fn stems(sets: &[CodeSettings]) -> Vec<String> {
    let mut stems = vec!["build".to_owned()];
    for set in sets {
        let words = set.name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let plain: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect();
        let is_free = !plain.is_empty() && !stems.contains(&plain);
        stems.push(if is_free { plain } else { format!("{plain}_{}", stems.len()) });
    }
    stems.split_off(1)
}
