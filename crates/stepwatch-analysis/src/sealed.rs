//! The bytes of a cache, which open only if they are whole and this very code wrote them.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::FINGERPRINT;

/// What the bytes hold, so that one kind of cache does not pass for another.
#[derive(Clone, Copy)]
pub(crate) enum Contents {
    Memo,
    LaneFindings,
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be encoded")
}

pub(crate) fn seal(contents: Contents, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = encode(value);
    let checksum = checksum(contents, &bytes);
    bytes.extend(checksum);
    bytes.shrink_to_fit();
    bytes
}

pub(crate) fn open<'a, T: Deserialize<'a>>(contents: Contents, sealed: &'a [u8]) -> Option<T> {
    let (bytes, expected) = sealed.split_last_chunk()?;
    (checksum(contents, bytes) == *expected).then(|| postcard::from_bytes(bytes).ok())?
}

fn checksum(contents: Contents, bytes: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(bytes, FINGERPRINT ^ contents as u64).to_le_bytes()
}
