//! Files that people write: settings and benchfiles.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_BYTES: u64 = 16 << 20;

/// A history or a device that was named by mistake is refused before it fills memory.
pub fn read_handwritten(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        ..=MOST_BYTES => Ok(bytes),
        _ => Err(io::Error::other("it is larger than 16 MiB, which is the limit; check the path")),
    }
}
