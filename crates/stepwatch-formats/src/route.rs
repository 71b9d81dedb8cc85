//! Takes each file and folder to its reader.

use std::path::{Path, PathBuf};

use crate::collect::Collector;
use crate::registry::{self, InFolder, Reader};
use crate::results::{self, Harness, Shape, Sink};
use crate::source::{Source, folder_entries};
use crate::{Format, Place, ReadError, ReadOptions, table};

/// How far below a folder its result files are looked for.
const MAX_FOLDER_DEPTH: usize = 6;

pub(crate) struct Router<'a> {
    options: &'a ReadOptions,
    histories: Vec<&'static Reader>,
    harnesses: Vec<&'static Harness>,
    pub collector: Collector,
    pub sink: Sink,
}

impl<'a> Router<'a> {
    pub fn read(files: &[PathBuf], options: &'a ReadOptions) -> Result<Self, ReadError> {
        if files.is_empty() {
            return Err(Place::default().error("nothing to read; name a file, a folder, or `-` for standard input"));
        }
        let mut router = Self {
            options,
            histories: registry::histories(options.format),
            harnesses: registry::harnesses(options.format),
            collector: Collector::default(),
            sink: Sink::default(),
        };
        files.iter().try_for_each(|file| router.read_path(file))?;
        Ok(router)
    }

    fn read_path(&mut self, path: &Path) -> Result<(), ReadError> {
        if path == Path::new("-") || !path.is_dir() {
            return self.read_file(path);
        }
        if self.read_folder(path, 0)? {
            return Ok(());
        }
        Err(Place::file(&path.display().to_string()).error(
            "found no results in this folder; expected asv's results (with `benchmarks.json` or \
             `machine.json`), github-action-benchmark's `data.js`, or `.csv` or `.tsv` files",
        ))
    }

    fn read_file(&mut self, path: &Path) -> Result<(), ReadError> {
        let mut source = Source::open(path)?;
        let head = source.head();
        let is_its = |reader: &&&Reader| self.harnesses.is_empty() || reader.format != Format::TABLE && (reader.recognises)(&head);
        if let Some(reader) = self.histories.iter().find(is_its) {
            return (reader.read)(source, self.options, &mut self.collector);
        }
        let text = source.read_to_string()?;
        if results::text::read(&source.name, &text, &self.harnesses, &mut self.sink)? {
            return Ok(());
        }
        if self.options.format.is_none() && (table::READER.recognises)(&head) {
            source.stream = Box::new(std::io::Cursor::new(text));
            return (table::READER.read)(source, self.options, &mut self.collector);
        }
        Err(Place::file(&source.name).error(format!(
            "the content is in no known format; the formats are {}, and `--format` forces one",
            Format::names().join(", ")
        )))
    }

    /// Returns whether the folder held any results.
    fn read_folder(&mut self, folder: &Path, depth: usize) -> Result<bool, ReadError> {
        for reader in &self.histories {
            if let InFolder::Whole { recognises, read } = reader.in_folder
                && recognises(folder)
            {
                return read(folder, &mut self.collector).map(|()| true);
            }
        }
        for harness in &self.harnesses {
            if let Shape::Folder { recognises, read } = harness.shape
                && recognises(folder)
            {
                self.sink.start_file(&folder.display().to_string());
                read(folder, &mut self.sink)?;
                return self.sink.finish_file().map(|()| true);
            }
        }
        let mut found = false;
        for path in folder_entries(folder)? {
            let name = lower_case_name(&path);
            if name.starts_with('.') && name != ".asv" {
                continue;
            }
            let is_wanted = |reader: &&Reader| matches!(reader.in_folder, InFolder::Files(wants) if wants(name.trim_end_matches(".gz")));
            if path.is_dir() {
                // A link may lead back up the tree, and the same results would be read many times.
                if depth < MAX_FOLDER_DEPTH && !path.is_symlink() && !is_python_environment(&path) {
                    found |= self.read_folder(&path, depth + 1)?;
                }
            } else if self.histories.iter().any(is_wanted) {
                self.read_file(&path)?;
                found = true;
            }
        }
        Ok(found)
    }
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// asv keeps its environments beside its results, and their packages ship tables of their own.
fn is_python_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}
