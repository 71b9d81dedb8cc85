//! Tells what a file is by its content, and hands it to its reader.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use stepwatch_formats::Gzip;
use tempfile::{NamedTempFile, TempPath};

use crate::file::CodeFile;
use crate::{Error, listing, native};

const GZIP: &[u8] = b"\x1f\x8b";
const HEAD: u64 = 64;
/// A larger listing was written by a program, and is not worth reading twice.
const LONGEST_PASTED: u64 = 256 << 10;
/// A pipe may never end, and would fill the disk.
const LARGEST_COPY: u64 = 4 << 30;

/// A file that can be read at any place: the user's own, or a plain copy of it.
pub(crate) struct Plain {
    /// As the user named it.
    pub path: PathBuf,
    copy: Option<TempPath>,
}

impl Plain {
    pub fn open(&self) -> io::Result<File> {
        File::open(self.copy.as_deref().unwrap_or(&self.path))
    }

    fn replace(&mut self, content: impl Read) -> io::Result<()> {
        let mut copy = NamedTempFile::new()?;
        if io::copy(&mut content.take(LARGEST_COPY + 1), &mut copy)? > LARGEST_COPY {
            return Err(io::Error::other("it gives more than 4 GiB; save it as a plain UTF-8 file first"));
        }
        self.copy = Some(copy.into_temp_path());
        Ok(())
    }

    /// Undoes a pipe, gzip, UTF-16, and what pasting from a page or a terminal leaves. Also gives the first bytes.
    fn new(path: &Path) -> io::Result<(Self, Vec<u8>)> {
        let mut plain = Self { path: path.into(), copy: None };
        if path == Path::new("-") {
            plain.replace(io::stdin())?;
        } else if !fs::metadata(path)?.is_file() {
            plain.replace(File::open(path)?)?;
        }
        if head_of(plain.open()?)?.starts_with(GZIP) {
            plain.replace(Gzip::new(plain.open()?))?;
        }
        let head = head_of(plain.open()?)?;
        if is_utf16(&head) {
            plain.replace(encoding_rs_io::DecodeReaderBytes::new(plain.open()?))?;
        }
        let file = plain.open()?;
        if file.metadata()?.len() <= LONGEST_PASTED && !native::is_native(&head) {
            let text = io::read_to_string(file).unwrap_or_default();
            let has_lone_returns = text.contains('\r') && !text.contains('\n');
            if has_lone_returns || text.contains('\u{a0}') || text.contains('\x1b') {
                let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
                plain.replace(anstream::adapter::strip_str(&text).to_string().as_bytes())?;
            }
        }
        Ok((plain, head))
    }
}

fn is_utf16(head: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(head).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
}

pub(crate) fn head_of(file: File) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.take(HEAD).read_to_end(&mut head).map(|_| head)
}

/// In a binary, `build_names` are blanked out.
pub(crate) fn read(path: &Path, build_names: &[String]) -> Result<CodeFile, Error> {
    let unreadable = |error| Error::unreadable(path, &error);
    let (plain, head) = Plain::new(path).map_err(unreadable)?;
    if native::is_native(&head) {
        let mut bytes = Vec::new();
        plain.open().and_then(|mut file| file.read_to_end(&mut bytes)).map_err(unreadable)?;
        for name in build_names.iter().filter(|it| !it.is_empty()) {
            let places: Vec<usize> = memchr::memmem::find_iter(&bytes, name).collect();
            places.into_iter().for_each(|at| bytes[at..at + name.len()].fill(b'_'));
        }
        native::read(path, &bytes)
    } else if head.starts_with(b"MZ") {
        Err(Error::new(
            path,
            "is a Windows program or a .NET assembly; give ELF or Mach-O, or the JIT's listings of it",
        ))
    } else {
        listing::read(plain)
    }
}

/// Whether a file that starts so holds machine code or listings. Those need some tens of kilobytes to show.
pub fn may_be_code(head: &[u8]) -> bool {
    let mut unpacked = Vec::new();
    if head.starts_with(GZIP) {
        // It ends early, as it is only the start.
        let _ = Gzip::new(head).take(4 * head.len() as u64 + (1 << 16)).read_to_end(&mut unpacked);
    }
    let head = if unpacked.is_empty() { head } else { &unpacked };
    native::is_native(head) || listing::has_listing(&encoding_rs::UTF_8.decode(head).0)
}
