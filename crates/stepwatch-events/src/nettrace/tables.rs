//! What events refer to: their types, and their threads with the count of each one's events.

use std::collections::HashMap;

use super::bytes::{Bytes, Result};
use super::rows::Rows;

const RUNTIME_PROVIDER: &str = "Microsoft-Windows-DotNETRuntime";

/// Of types, and of threads. No real trace comes near it, and it bounds the memory that one can take.
const MOST_ENTRIES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Tables {
    /// By metadata id, the runtime's own number for the event; `None` for other providers' events.
    pub types: HashMap<u32, Option<u32>>,
    /// By thread. Only version 6 can hold several processes.
    pub processes: HashMap<u64, u64>,
    sequences: HashMap<u64, u32>,
    pub lost: u64,
}

impl Tables {
    pub fn read_metadata(&mut self, mut bytes: Bytes, is_version_6: bool) -> Result<()> {
        let mut define = |id: u32, provider: &[u8], number: u32| {
            self.types
                .insert(id, provider.eq_ignore_ascii_case(RUNTIME_PROVIDER.as_bytes()).then_some(number));
        };
        if is_version_6 {
            let _header = bytes.sized()?;
            while !bytes.is_empty() {
                let mut row = bytes.sized()?;
                define(row.var32()?, row.utf8()?, row.var32()?);
            }
        } else {
            let mut rows = Rows::new(bytes, false)?;
            while let Some((_, mut row)) = rows.next()? {
                define(row.u32()?, row.utf16()?.as_bytes(), row.u32()?);
            }
        }
        Ok(())
    }

    pub fn read_threads(&mut self, mut bytes: Bytes) -> Result<()> {
        while !bytes.is_empty() {
            let mut row = bytes.sized()?;
            let thread = row.var64()?;
            while !row.is_empty() {
                match row.u8()? {
                    1 => _ = row.utf8()?,
                    2 => _ = self.processes.insert(thread, row.var64()?),
                    3 => _ = row.var64()?,
                    4 => _ = (row.utf8()?, row.utf8()?),
                    _ => break,
                }
            }
        }
        Ok(())
    }

    pub fn read_removed_threads(&mut self, mut bytes: Bytes) -> Result<()> {
        while !bytes.is_empty() {
            let thread = bytes.var64()?;
            self.reach(thread, bytes.var32()?);
            self.sequences.remove(&thread);
            self.processes.remove(&thread);
        }
        Ok(())
    }

    pub fn read_sequence_point(&mut self, mut bytes: Bytes, is_version_6: bool) -> Result<()> {
        let _ticks = bytes.u64()?;
        let flags = if is_version_6 { bytes.u32()? } else { 0 };
        for _ in 0..bytes.u32()? {
            let (thread, sequence) =
                if is_version_6 { (bytes.var64()?, bytes.var32()?) } else { (bytes.u64()?, bytes.u32()?) };
            self.reach(thread, sequence);
        }
        if flags & 1 != 0 {
            self.sequences.clear();
            self.processes.clear();
        }
        if flags & 2 != 0 {
            self.types.clear();
        }
        Ok(())
    }

    /// Counts an event of a thread, and says whether any before it were lost.
    pub fn count(&mut self, thread: u64, sequence: u32) -> bool {
        let last = self.sequences.insert(thread, sequence).unwrap_or(0);
        // A new thread may have the id of one that has ended.
        let lost = if sequence == 1 { 0 } else { ahead(sequence.wrapping_sub(1), last) };
        self.lost += u64::from(lost);
        lost > 0
    }

    /// A thread has tried to write this many events.
    fn reach(&mut self, thread: u64, sequence: u32) {
        let last = self.sequences.entry(thread).or_default();
        let lost = ahead(sequence, *last);
        *last = last.wrapping_add(lost);
        self.lost += u64::from(lost);
    }

    pub fn is_overfull(&self) -> bool {
        self.types.len().max(self.processes.len()).max(self.sequences.len()) > MOST_ENTRIES
    }
}

/// How far one count is ahead of another, given that both wrap around.
fn ahead(count: u32, of: u32) -> u32 {
    count.wrapping_sub(of).cast_signed().max(0).cast_unsigned()
}
