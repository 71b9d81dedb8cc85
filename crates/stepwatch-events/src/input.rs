//! Opening a stream, whatever it was compressed or encoded with.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzEncoder;
use stepwatch_formats::{Gzip, as_utf8};

use crate::{Format, Stream, dotnet, json_lines, nettrace};

/// How much of a file its format is recognised by.
const HEAD_BYTES: u64 = 64 << 10;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct StreamError {
    pub file: String,
    /// Starts with the line or the byte, where there is one.
    pub problem: String,
}

type Bytes<'a> = Box<dyn Read + 'a>;

/// Whether a file is a stream of events, rather than results. A folder, a pipe or an unreadable file is not.
pub fn recognise(path: &Path) -> Option<Format> {
    // Looking into a pipe would use up its start.
    let file = path.is_file().then(|| File::open(path).ok())??;
    let (head, _) = unpack(Box::new(file)).ok()?;
    if nettrace::is_trace(&head) {
        return Some(Format::NetTrace);
    }
    let (text, _) = peek(Box::new(as_utf8(&head, &head[..]))).ok()?;
    json_lines::is_stream(&text).then_some(Format::JsonLines)
}

/// Reads a file that is known to be a stream: any JSON objects will do, and an empty file has no events.
pub fn read(path: &Path) -> Result<Stream, StreamError> {
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => read_from(&name, file),
        Err(error) => Err(StreamError { file: name, problem: unreadable(&error) }),
    }
}

/// The same from anything, which messages call `name`.
pub fn read_from(name: &str, bytes: impl Read) -> Result<Stream, StreamError> {
    let stream = unpack(Box::new(bytes)).map_err(|error| unreadable(&error)).and_then(|(head, bytes)| {
        if nettrace::is_trace(&head) {
            return dotnet::read(BufReader::with_capacity(1 << 16, bytes));
        }
        if head.is_empty() && name.ends_with(".nettrace") {
            return Err("is empty; the process ended before the runtime wrote anything".into());
        }
        json_lines::read(BufReader::with_capacity(1 << 16, as_utf8(&head, bytes)))
    });
    stream.map_err(|problem| StreamError { file: name.into(), problem })
}

/// The bytes through gzip, unless they come to more than `most`.
pub fn compressed(bytes: impl Read, most: u64) -> io::Result<Option<Vec<u8>>> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes, Compression::default()).take(most + 1).read_to_end(&mut packed)?;
    Ok((packed.len() as u64 <= most).then_some(packed))
}

pub(crate) fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file; check the path".into(),
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            format!("is damaged or cut short ({error}); fetch or compress it again")
        }
        _ => format!("cannot be read: {error}"),
    }
}

fn unpack(bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let (head, bytes) = peek(bytes)?;
    if head.starts_with(&[0x1f, 0x8b]) { peek(Box::new(Gzip::new(bytes))) } else { Ok((head, bytes)) }
}

/// The first bytes, and a stream that still starts with them.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::new();
    match bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
        // Compressed data that is cut short still gives its start, and fails again after that.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && !head.is_empty() => {
            Ok((head.clone(), Box::new(Cursor::new(head).chain(CutShort))))
        }
        Err(error) => Err(error),
        Ok(_) => Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes)))),
    }
}

struct CutShort;

impl Read for CutShort {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
