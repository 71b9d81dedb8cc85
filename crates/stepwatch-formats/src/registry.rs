//! The known formats, and which of them reads a given path.

use std::path::Path;

use crate::collect::Collector;
use crate::source::{Source, folder_entries};
use crate::{Format, Place, ReadError, ReadOptions, asv, github_action_benchmark, table};

/// In the order they are tried. The table comes last because nearly any text might be one.
const READERS: &[Reader] = &[github_action_benchmark::READER, asv::READER, table::READER];

/// How far below a folder its result files are looked for.
const MAX_FOLDER_DEPTH: usize = 6;

pub(crate) struct Reader {
    pub format: Format,
    /// Whether a file that starts with this text is of the format.
    pub recognises: fn(head: &str) -> bool,
    pub read: fn(Source, &ReadOptions, &mut Collector) -> Result<(), ReadError>,
    pub in_folder: InFolder,
}

/// How a format is found in a folder.
pub(crate) enum InFolder {
    /// As files that stand alone, picked by their name in lower case, without any `.gz`.
    Files(fn(name: &str) -> bool),
    /// As a folder whose files belong together.
    Whole { recognises: fn(&Path) -> bool, read: fn(&Path, &mut Collector) -> Result<(), ReadError> },
}

pub(crate) fn read_path(
    path: &Path,
    options: &ReadOptions,
    collector: &mut Collector,
) -> Result<(), ReadError> {
    if path == Path::new("-") || !path.is_dir() {
        return read_file(path, options, collector);
    }
    if read_folder(path, 0, options, collector)? {
        return Ok(());
    }
    Err(Place::file(&path.display().to_string()).error(
        "found no results in this folder; expected asv's results (with `benchmarks.json` or \
         `machine.json`), github-action-benchmark's `data.js`, or `.csv` or `.tsv` files",
    ))
}

fn allowed(options: &ReadOptions) -> impl Iterator<Item = &'static Reader> {
    READERS.iter().filter(|reader| options.format.is_none_or(|format| format == reader.format))
}

fn read_file(path: &Path, options: &ReadOptions, collector: &mut Collector) -> Result<(), ReadError> {
    let source = Source::open(path)?;
    let (place, head) = (Place::file(&source.name), source.head());
    let Some(reader) = allowed(options).find(|reader| options.format.is_some() || (reader.recognises)(&head))
    else {
        return Err(place.error(format!(
            "the content is in no known format; the formats are {}, and `--format` forces one",
            Format::NAMES.join(", ")
        )));
    };
    (reader.read)(source, options, collector)
}

/// Returns whether the folder held any results.
fn read_folder(
    folder: &Path,
    depth: usize,
    options: &ReadOptions,
    collector: &mut Collector,
) -> Result<bool, ReadError> {
    for reader in allowed(options) {
        if let InFolder::Whole { recognises, read } = reader.in_folder
            && recognises(folder)
        {
            return read(folder, collector).map(|()| true);
        }
    }
    let mut found = false;
    for path in folder_entries(folder)? {
        let name = lower_case_name(&path);
        if name.starts_with('.') && name != ".asv" {
            continue;
        }
        let is_wanted = |reader: &Reader| matches!(reader.in_folder, InFolder::Files(wants) if wants(name.trim_end_matches(".gz")));
        if path.is_dir() {
            // A link may lead back up the tree, and the same results would be read many times.
            if depth < MAX_FOLDER_DEPTH && !path.is_symlink() && !is_python_environment(&path) {
                found |= read_folder(&path, depth + 1, options, collector)?;
            }
        } else if allowed(options).any(is_wanted) {
            read_file(&path, options, collector)?;
            found = true;
        }
    }
    Ok(found)
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// asv keeps its environments beside its results, and their packages ship tables of their own.
fn is_python_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}
