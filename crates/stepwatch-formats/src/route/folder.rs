//! Finds the results in a folder.

use std::path::Path;

use foldhash::HashSet;

use super::{Held, Router, Wanted, no_history};
use crate::message::{Tally, counted, quoted};
use crate::registry::InFolder;
use crate::results::{self, Shape};
use crate::source::{Source, folder_entries};
use crate::{Place, ReadError};

/// How far below a folder its result files are looked for.
const MAX_FOLDER_DEPTH: usize = 6;

/// How the files that harnesses write are named. Of one run's several files, the first kind keeps the most.
const EXTENSIONS: [&str; 9] = ["json", "jsonl", "xml", "csv", "tsv", "md", "txt", "log", "out"];

#[derive(Default)]
struct Search {
    found: bool,
    unknown: Tally<String>,
    copies: Tally<String>,
}

impl Router<'_> {
    pub(super) fn read_folder(&mut self, folder: &Path) -> Result<(), ReadError> {
        let name = folder.display().to_string();
        let mut search = Search::default();
        self.search(folder, 0, &mut search)?;
        if !search.found {
            if self.wanted == Wanted::History
                && Router::new(self.options, Wanted::Both).read_folder(folder).is_ok()
            {
                return Err(no_history(&name));
            }
            return Err(Place::file(&name).error(format!(
                "found no results in this folder; expected the folder of asv, Criterion or BenchmarkDotNet, \
                 github-action-benchmark's `data.js`, or results in files that end in .{}",
                EXTENSIONS.join(", .")
            )));
        }
        let copy = "named like another but for the extension, and so taken for the same run";
        for (tally, why) in [(search.unknown, "without results"), (search.copies, copy)] {
            if let Some(first) = tally.first {
                let message =
                    format!("skipped {} {why}, the first being {first}", counted(tally.count, "file"));
                self.sink.notes.push(Place::file(&name).note(message));
            }
        }
        Ok(())
    }

    fn search(&mut self, folder: &Path, depth: usize, search: &mut Search) -> Result<(), ReadError> {
        if self.read_as_whole(folder)? {
            search.found = true;
            return Ok(());
        }
        let mut paths = folder_entries(folder)?;
        if self.wanted != Wanted::History {
            paths.sort_by_cached_key(|path| stem_and_kind(&lower_case_name(path)).map(|(_, kind)| kind));
        }
        let mut runs = HashSet::default();
        for path in paths {
            let name = lower_case_name(&path);
            if name.starts_with('.') && name != ".asv" {
                continue;
            }
            if path.is_dir() {
                // A link may lead back up the tree, and the same results would be read many times.
                if depth < MAX_FOLDER_DEPTH && !path.is_symlink() && !holds_packages(&path) {
                    self.search(&path, depth + 1, search)?;
                }
                continue;
            }
            let may_be_history = self
                .histories
                .iter()
                .any(|reader| matches!(reader.in_folder, InFolder::Files(wants) if wants(&name)));
            let stem = stem_and_kind(&name)
                .map(|(stem, _)| stem.to_owned())
                .filter(|_| self.wanted != Wanted::History);
            let shown = || quoted(&path.file_name().unwrap_or_default().to_string_lossy());
            if stem.as_ref().is_some_and(|stem| runs.contains(stem)) {
                search.copies.add(shown);
            } else if may_be_history {
                match self.read_file(&path)? {
                    Held::Unknown(error) => return Err(error),
                    Held::Results => runs.extend(stem),
                    Held::History => {}
                }
                search.found = true;
            } else if stem.is_some() && path.is_file() {
                if self.read_if_known(&path)? {
                    runs.extend(stem);
                    search.found = true;
                } else {
                    search.unknown.add(shown);
                }
            }
        }
        Ok(())
    }

    /// Returns whether the folder is one whose files belong together.
    fn read_as_whole(&mut self, folder: &Path) -> Result<bool, ReadError> {
        for reader in &self.histories {
            if let InFolder::Whole { recognises, read } = reader.in_folder
                && recognises(folder)
            {
                return read(folder, &mut self.collector).map(|()| true);
            }
        }
        for harness in self.harnesses.iter().filter(|_| self.wanted != Wanted::History) {
            if let Shape::Folder { recognises, read } = harness.shape
                && recognises(folder)
            {
                self.sink.start_file(&folder.display().to_string());
                read(folder, &mut self.sink)?;
                return self.sink.finish_file().map(|()| true);
            }
        }
        Ok(false)
    }

    /// A folder may hold notes and settings too, so only a harness's readers see the file.
    pub(crate) fn read_if_known(&mut self, path: &Path) -> Result<bool, ReadError> {
        let is_json = lower_case_name(path).ends_with(".json");
        let mut source = match Source::open(path) {
            Ok(source) => source,
            // An empty log is ordinary, but an empty export is a run that failed.
            Err(error) => return if is_json { Err(error) } else { Ok(false) },
        };
        let text = source.read_to_string()?;
        results::text::read(&source.name, &text, &self.harnesses, &mut self.sink)
    }
}

/// Without any `.gz`.
fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().trim_end_matches(".gz").into()
}

/// The kind is a place in [`EXTENSIONS`].
fn stem_and_kind(name: &str) -> Option<(&str, usize)> {
    let (stem, extension) = name.rsplit_once('.')?;
    Some((stem, EXTENSIONS.iter().position(|&known| known == extension)?))
}

/// asv keeps its environments beside its results, and their packages ship tables of their own.
fn holds_packages(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}
