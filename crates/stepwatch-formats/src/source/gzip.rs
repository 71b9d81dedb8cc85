//! Decompression that gives up early on a file made to fill memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::MultiGzDecoder;

/// Less than this is no burden, however well it compresses.
const GRACE_BYTES: u64 = 32 << 20;

/// Deflate reaches 1,032 on one repeated byte. A log that repeats one line stays near 400.
const MAX_RATIO: u64 = 600;

const BOMB: &str = "it expands more than 600-fold, as no results do; if it is genuine, decompress it first";

pub struct Gzip<R> {
    decoder: MultiGzDecoder<Counted<R>>,
    /// What was read before the stretch whose ratio is watched, and what that stretch has given.
    packed_before: u64,
    unpacked: u64,
}

struct Counted<R> {
    stream: R,
    bytes: u64,
}

impl<R: Read> Gzip<R> {
    pub fn new(stream: R) -> Self {
        Self { decoder: MultiGzDecoder::new(Counted { stream, bytes: 0 }), packed_before: 0, unpacked: 0 }
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Each stretch is judged alone, so that an honest start excuses nothing.
        if self.unpacked >= GRACE_BYTES {
            let packed = self.decoder.get_ref().bytes;
            if self.unpacked / MAX_RATIO > packed - self.packed_before {
                return Err(io::Error::other(BOMB));
            }
            (self.packed_before, self.unpacked) = (packed, 0);
        }
        let len = self.decoder.read(buffer)?;
        self.unpacked += len as u64;
        Ok(len)
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Small reads keep the count close to what has been decompressed.
        let len = buffer.len().min(4096);
        let len = self.stream.read(&mut buffer[..len])?;
        self.bytes += len as u64;
        Ok(len)
    }
}

/// Whether a gzip file is sure enough to expand beyond `limit` that the rest need not be read.
///
/// Its last four bytes give its size, but only modulo 4 GiB, only of its last member, and not at all if it
/// is cut short. So its start must also expand at a rate that leads there.
pub(super) fn is_bound_to_exceed(path: &Path, limit: u64) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let (size, mut stated) = (file.metadata()?.len(), [0; 4]);
    if size.saturating_mul(1032) <= limit {
        return Ok(false);
    }
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut stated)?;
    file.rewind()?;
    let mut start = Gzip::new(file);
    let unpacked = io::copy(&mut start.by_ref().take(GRACE_BYTES / 2), &mut io::sink())?;
    let projected = unpacked as f64 / start.decoder.get_ref().bytes as f64 * size as f64;
    let stated = u64::from(u32::from_le_bytes(stated));
    let is_stated_wrong = stated < unpacked;
    Ok(stated > limit && projected > 0.5 * limit as f64 || is_stated_wrong && projected > 2.0 * limit as f64)
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;
    use crate::source::Source;

    const MEMBER_BYTES: usize = 1 << 20;

    /// Members may follow each other, which saves compressing gigabytes here.
    fn member(line: &str) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(line.repeat(MEMBER_BYTES / line.len()).as_bytes()).unwrap();
        encoder.finish().unwrap()
    }

    fn unpacked(bytes: Vec<u8>) -> io::Result<u64> {
        io::copy(&mut Gzip::new(Cursor::new(bytes)), &mut io::sink())
    }

    #[test]
    fn a_bomb_is_refused_and_a_repetitive_table_is_not() {
        let rows = member("parse/small,0123456789abcdef,linux-x64,125.25\n");
        assert!(rows.len() < MEMBER_BYTES / 300 && unpacked(rows.repeat(40)).is_ok());
        let error = unpacked([rows.repeat(20), member("\n").repeat(60)].concat()).unwrap_err();
        assert_eq!(error.to_string(), BOMB);
    }

    #[test]
    fn a_file_that_is_bound_to_pass_the_limit_is_refused_by_its_start() {
        let lines = member("waiting for the lock on the build folder\n");
        let problem = |bytes: Vec<u8>| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            Source::open(file.path()).unwrap().read_to_string().unwrap_err().message
        };
        // The damage would be the complaint if the file were decompressed that far.
        let damaged = [lines.repeat(20), b"damage".into()].concat();
        assert!(problem([damaged.clone(), lines.repeat(3000)].concat()).contains("larger than 1 GiB"));
        let stating = |size: u32| [&damaged, &lines.repeat(1000), &size.to_le_bytes()[..]].concat();
        assert!(problem(stating(1100 << 20)).contains("larger than 1 GiB"));
        assert!(problem(stating(1000 << 20)).contains("damaged"));
    }
}
