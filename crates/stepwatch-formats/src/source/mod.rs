//! An input as a stream of text, whatever it was compressed or encoded with.

mod gzip;
mod handwritten;

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::gzip::Gzip;
pub use self::handwritten::read_handwritten;
use crate::{Place, ReadError, text};

/// How much of a file its format is recognised by.
const HEAD_BYTES: u64 = 8 << 10;

/// The most that a format read in one piece may hold, once decompressed.
const MAX_DOCUMENT_BYTES: u64 = 1 << 30;

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) struct Source {
    /// What messages call it.
    pub name: String,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    head: Vec<u8>,
    is_compressed: bool,
    /// From the first byte, in UTF-8 or Windows-1252: see [`text::decode`].
    pub stream: Stream,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let raw: Stream = if is_stdin {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(|error| unreadable(&name, &error))?)
        };
        let (head, stream, is_compressed) = unpack(raw).map_err(|error| unreadable(&name, &error))?;
        if let Some(problem) = why_not_text(&head) {
            return Err(Place::file(&name).error(problem));
        }
        Ok(Self { name, path: (!is_stdin).then(|| path.into()), head, is_compressed, stream })
    }

    /// The start of the text.
    pub fn head(&self) -> String {
        text::decode(self.head.clone())
    }

    pub fn read_to_string(&mut self) -> Result<String, ReadError> {
        self.read_to_end().map(text::decode)
    }

    pub fn read_to_end(&mut self) -> Result<Vec<u8>, ReadError> {
        let size = self.path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        let too_large = || {
            Place::file(&self.name).error(
                "is larger than 1 GiB, the limit for all but a table; split it, or pass `--format table`",
            )
        };
        // A pipe has no size, and cannot be read twice. Damage shows again below.
        let compressed = self.path.as_deref().filter(|_| self.is_compressed && size > 0);
        let expands_too_far = |path| gzip::is_bound_to_exceed(path, MAX_DOCUMENT_BYTES).unwrap_or(false);
        if size > MAX_DOCUMENT_BYTES || compressed.is_some_and(expands_too_far) {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        let mut limited = self.stream.by_ref().take(MAX_DOCUMENT_BYTES + 1);
        limited.read_to_end(&mut bytes).map_err(|error| unreadable(&self.name, &error))?;
        if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
            return Err(too_large());
        }
        Ok(bytes)
    }
}

/// What a folder holds, sorted by name.
pub(crate) fn folder_entries(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
        .map_err(|error| unreadable(&folder.display().to_string(), &error))?;
    paths.sort();
    Ok(paths)
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> ReadError {
    Place::file(name).error(match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder; check the path".into(),
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            format!("is damaged or cut short ({error}); fetch or compress it again")
        }
        _ => format!("cannot be read: {error}"),
    })
}

/// The start of the text, all of it, and whether it was compressed.
fn unpack(raw: Stream) -> io::Result<(Vec<u8>, Stream, bool)> {
    let (mut head, mut stream) = peek(raw)?;
    let is_compressed = head.starts_with(&[0x1f, 0x8b]);
    if is_compressed {
        (head, stream) = peek(Box::new(Gzip::new(stream)))?;
    }
    peek(Box::new(as_utf8(&head, stream))).map(|(head, stream)| (head, stream, is_compressed))
}

/// Decodes UTF-16, with a byte-order mark or without, and drops the mark. `head` is how the stream starts.
pub fn as_utf8<R: Read>(head: &[u8], stream: R) -> impl Read + use<R> {
    let without_mark = match head {
        [1..=127, 0, 1..=127, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    };
    DecodeReaderBytesBuilder::new().encoding(without_mark).utf8_passthru(true).strip_bom(true).build(stream)
}

/// The first bytes, and a stream that still starts with them.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

fn why_not_text(head: &[u8]) -> Option<&'static str> {
    let controls = head.iter().filter(|&&byte| byte < b'\t').count();
    if (head.len() as u64) < HEAD_BYTES && head.trim_ascii().is_empty() {
        Some("is empty; check that the step which writes it succeeded")
    } else if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0") {
        Some("is a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive")
    } else if head.starts_with(b"version https://git-lfs") {
        Some("is a Git LFS pointer, not the data; run `git lfs pull`")
    } else if controls > 1 + head.len() / 64 {
        Some("is not text; unpack it, or save it as CSV (gzip is the only compression that is read)")
    } else {
        None
    }
}
