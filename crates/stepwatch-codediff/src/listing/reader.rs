//! Reads listings again. Where most methods changed they are asked for in order, and one read serves many.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::Error;
use crate::open::Plain;

const READ_AHEAD: u64 = 64 << 10;
/// A listing that starts this soon after the last one is taken for a sign that the next will too.
const NEAR: u64 = 4 << 10;

/// One listing by itself, in a buffer that the caller keeps.
pub(super) fn read_once(plain: &Plain, place: &Range<u64>) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (plain.open()?, vec![0; (place.end - place.start) as usize]);
    file.seek(SeekFrom::Start(place.start))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// What was read last, on one side of a comparison.
#[derive(Default)]
pub(crate) struct Reader<'a> {
    source: Option<(&'a Plain, File)>,
    start: u64,
    bytes: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub fn listing(&mut self, plain: &'a Plain, place: &Range<u64>) -> Result<&[u8], Error> {
        self.cover(plain, place).map_err(|error| Error::unreadable(&plain.path, &error))?;
        Ok(&self.bytes[(place.start - self.start) as usize..(place.end - self.start) as usize])
    }

    fn cover(&mut self, plain: &'a Plain, place: &Range<u64>) -> io::Result<()> {
        let mut file = match self.source.take().filter(|(known, _)| std::ptr::eq(*known, plain)) {
            Some((_, file)) => file,
            None => {
                self.bytes.clear();
                plain.open()?
            }
        };
        let end = self.start + self.bytes.len() as u64;
        if place.start < self.start || place.end > end {
            let (needed, is_near) =
                (place.end - place.start, (self.start..end + NEAR).contains(&place.start));
            let wanted = if is_near { needed.max(READ_AHEAD) } else { needed };
            self.bytes.clear();
            self.bytes.reserve(wanted as usize);
            self.start = file.seek(SeekFrom::Start(place.start))?;
            if ((&mut file).take(wanted).read_to_end(&mut self.bytes)? as u64) < needed {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        self.source = Some((plain, file));
        Ok(())
    }
}
