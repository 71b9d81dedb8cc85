//! Takes each file and folder to its reader.

mod folder;

use std::borrow::Cow;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::collect::Collector;
use crate::registry::{self, Reader};
use crate::results::{self, Harness, Sink};
use crate::source::Source;
use crate::table::{self, Likelihood};
use crate::{Format, Place, ReadError, ReadOptions, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// What a harness wrote is an error.
    History,
    /// Histories also keep which samples one process measured.
    Results,
    Both,
    /// As `Both`, and histories keep which samples one process measured.
    Upload,
}

/// What a file turned out to hold.
enum Held {
    History,
    Results,
    /// Nothing that any reader knows, for this reason.
    Unknown(ReadError),
}

pub(crate) struct Router<'a> {
    options: &'a ReadOptions,
    wanted: Wanted,
    histories: Vec<&'static Reader>,
    harnesses: Vec<&'static Harness>,
    pub collector: Collector,
    pub sink: Sink,
}

impl<'a> Router<'a> {
    pub fn read(files: &[PathBuf], options: &'a ReadOptions, wanted: Wanted) -> Result<Self, ReadError> {
        if files.is_empty() {
            return Err(
                Place::default().error("nothing to read; name a file, a folder, or `-` for standard input")
            );
        }
        let mut router = Self::new(options, wanted);
        files.iter().try_for_each(|file| router.read_path(file))?;
        Ok(router)
    }

    pub fn new(options: &'a ReadOptions, wanted: Wanted) -> Self {
        Self {
            options,
            wanted,
            histories: registry::histories(options.format),
            harnesses: registry::harnesses(options.format),
            collector: Collector::new(matches!(wanted, Wanted::Results | Wanted::Upload)),
            sink: Sink::default(),
        }
    }

    fn read_path(&mut self, path: &Path) -> Result<(), ReadError> {
        if path != Path::new("-") && path.is_dir() {
            return self.read_folder(path);
        }
        match self.read_file(path)? {
            Held::Unknown(error) => Err(error),
            Held::History | Held::Results => Ok(()),
        }
    }

    fn read_file(&mut self, path: &Path) -> Result<Held, ReadError> {
        let mut source = Source::open(path)?;
        let head = source.head();
        if let Some(reader) = self.history_reader(&head) {
            return (reader.read)(source, self.options, &mut self.collector).map(|()| Held::History);
        }
        let bytes = source.read_to_end()?;
        // Many times quicker than the standard check on text that is not all ASCII, such as Divan's.
        let text =
            simdutf8::basic::from_utf8(&bytes).map_or_else(|_| text::decode(bytes.clone()).into(), Cow::from);
        if results::text::read(&source.name, &text, &self.harnesses, &mut self.sink)? {
            return if self.wanted == Wanted::History {
                Err(no_history(&source.name))
            } else {
                Ok(Held::Results)
            };
        }
        let place = Place::file(&source.name);
        if let Some(format) = self.options.format {
            return Ok(Held::Unknown(place.error(format!(
                "holds no results in the format `{}`; check that the benchmarks ran, or leave out `--format`",
                format.as_str()
            ))));
        }
        let likelihood = table::likelihood(&head);
        if likelihood == Likelihood::Impossible {
            return Ok(Held::Unknown(place.error(format!(
                "the content is in no known format, or holds no result; the formats are {}, and `--format` forces one",
                Format::names().join(", ")
            ))));
        }
        source.stream = Box::new(Cursor::new(bytes));
        match (table::READER.read)(source, self.options, &mut self.collector) {
            Ok(()) => Ok(Held::History),
            Err(error) if likelihood == Likelihood::Likely => Err(error),
            Err(ReadError { place, message }) => Err(place.error(format!(
                "holds no results of a known harness (if it is a log, check that the benchmarks were built and ran), \
                 and is no table either: {message}"
            ))),
        }
    }

    /// The reader of a file whose start shows it to be a history. Such a file is never held whole.
    fn history_reader(&self, head: &str) -> Option<&'static Reader> {
        if self.options.format.is_some() {
            return self.histories.first().copied();
        }
        // A harness lets its users add keys, and they may be the very ones that mark a history.
        if results::documents::is_recognised(head.as_bytes(), &self.harnesses) {
            return None;
        }
        self.histories.iter().copied().find(|reader| (reader.recognises)(head))
    }
}

fn no_history(name: &str) -> ReadError {
    Place::file(name).error(
        "is a harness's output, which holds no history: it has results but no commits; `stepwatch read` shows \
         it and `stepwatch compare` sets two side by side, while a history is a table with a `commit` column",
    )
}
