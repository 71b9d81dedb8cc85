//! The strings of a plan, spelled once.

use std::fmt;

use crate::{Error, ErrorKind};

/// The limits fit 32 bits, so that the same requests succeed on every platform.
const MOST_ITEMS: u64 = 250_000_000;
const MOST_BYTES: u128 = 2_000_000_000;

/// A copy of this fixed size takes no call and no branch on the length.
pub(crate) const BLOCK: usize = 32;

pub(crate) fn check_count(count: u64) -> Result<(), Error> {
    if count <= MOST_ITEMS {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::TooLarge,
        format!("{count} items are too many; at most {MOST_ITEMS} are possible"),
    ))
}

pub(crate) fn check_bytes(count: u64, bytes: u128) -> Result<u64, Error> {
    if bytes <= MOST_BYTES {
        return Ok(bytes as u64);
    }
    let fitting = u128::from(count) * MOST_BYTES / bytes;
    let message = format!(
        "the input would take {bytes} bytes; at most {MOST_BYTES} are possible, which is about {fitting} items \
         of these lengths"
    );
    Err(Error::new(ErrorKind::TooLarge, message))
}

/// `count` strings of one length, going round the `distinct` ones that are stored from `start` on.
#[derive(Clone)]
pub(crate) struct Group {
    start: usize,
    pub length: usize,
    distinct: usize,
    pub count: usize,
}

#[derive(Clone)]
pub(crate) struct Pool {
    /// The strings, and after them at least a `BLOCK` of padding.
    bytes: Vec<u8>,
    used: usize,
    groups: Vec<Group>,
}

impl Pool {
    /// For a total that has been checked.
    pub fn with_room(bytes: u64) -> Self {
        Self { bytes: vec![0; bytes as usize + BLOCK], used: 0, groups: Vec::new() }
    }

    /// Adds `count` strings of one length, and gives the place to spell the `distinct` ones among them.
    pub fn add(&mut self, length: usize, distinct: usize, count: usize) -> &mut [u8] {
        let start = self.used;
        self.groups.push(Group { start, length, distinct, count });
        self.used += length * distinct;
        &mut self.bytes[start..self.used]
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(|group| group.count).sum()
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// For each string of a group, the pool's bytes from its start on.
    #[inline]
    pub fn strings(&self, group: &Group) -> impl Iterator<Item = &[u8]> {
        let (all, length, end) = (&self.bytes[group.start..], group.length, group.length * group.distinct);
        let mut at = 0;
        (0..group.count).map(move |_| {
            let string = &all[at..];
            at = if at + length == end { 0 } else { at + length };
            string
        })
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} strings", self.count())
    }
}

/// Copies the first `length` bytes, and perhaps more: both sides need a `BLOCK` to spare.
#[inline]
pub(crate) fn copy(source: &[u8], length: usize, target: &mut [u8]) {
    target[..BLOCK].copy_from_slice(&source[..BLOCK]);
    let mut done = BLOCK;
    while done < length {
        target[done..][..BLOCK].copy_from_slice(&source[done..][..BLOCK]);
        done += BLOCK;
    }
}
