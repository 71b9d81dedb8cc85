//! The rows of an event block. A compressed header gives only what differs from the row before.

use super::bytes::{Bytes, Result};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Header {
    pub metadata: u32,
    /// Counts the events of the capturing thread, the lost ones too.
    pub sequence: u32,
    pub capture_thread: u64,
    pub thread: u64,
    pub ticks: u64,
    payload_bytes: u32,
}

pub(super) struct Rows<'a> {
    bytes: Bytes<'a>,
    is_compressed: bool,
    is_version_6: bool,
    header: Header,
}

const GUID_BYTES: usize = 16;

impl<'a> Rows<'a> {
    pub fn new(mut bytes: Bytes<'a>, is_version_6: bool) -> Result<Self> {
        let (start, size, flags) = (bytes, bytes.u16()?, bytes.u16()?);
        bytes.take(
            usize::from(size).checked_sub(4).ok_or_else(|| start.damaged("a block's header is too short"))?,
        )?;
        Ok(Self { bytes, is_compressed: flags & 1 != 0, is_version_6, header: Header::default() })
    }

    /// The next row's header and payload.
    pub fn next(&mut self) -> Result<Option<(Header, Bytes<'a>)>> {
        if self.bytes.is_empty() {
            return Ok(None);
        }
        let payload = if self.is_compressed { self.compressed()? } else { self.plain()? };
        Ok(Some((self.header, payload)))
    }

    fn compressed(&mut self) -> Result<Bytes<'a>> {
        let Self { bytes, header, .. } = self;
        let flags = bytes.u8()?;
        let has = |flag: u8| flags & flag != 0;
        if has(1) {
            header.metadata = bytes.var32()?;
        }
        if has(2) {
            header.sequence = header.sequence.wrapping_add(bytes.var32()?);
            header.capture_thread = bytes.var64()?;
            let _processor = bytes.var64()?;
        }
        header.sequence = header.sequence.wrapping_add(u32::from(self.is_version_6 || header.metadata != 0));
        if has(4) {
            header.thread = bytes.var64()?;
        }
        if has(8) {
            let _stack = bytes.var32()?;
        }
        // A step back in time, to another thread's events, is a sum that wraps.
        header.ticks = header.ticks.wrapping_add(bytes.var64()?);
        if !self.is_version_6 {
            let _activities = bytes.take(GUID_BYTES * (usize::from(has(16)) + usize::from(has(32))))?;
        } else if has(16) {
            let _labels = bytes.var32()?;
        }
        if has(128) {
            header.payload_bytes = bytes.var32()?;
        }
        bytes.take(header.payload_bytes as usize)
    }

    fn plain(&mut self) -> Result<Bytes<'a>> {
        let size = self.bytes.u32()?;
        let (mut row, header) = (self.bytes.take(size as usize)?, &mut self.header);
        // The highest bit only helps a reader that must not lag.
        header.metadata = row.u32()? & (u32::MAX >> 1);
        (header.sequence, header.thread, header.capture_thread) = (row.u32()?, row.u64()?, row.u64()?);
        let _processor_and_stack = row.take(8)?;
        header.ticks = row.u64()?;
        let _labels_or_activities = row.take(if self.is_version_6 { 4 } else { 2 * GUID_BYTES })?;
        header.payload_bytes = row.u32()?;
        if !self.is_version_6 {
            self.bytes
                .take(((self.bytes.offset.wrapping_neg() % 4) as usize).min(self.bytes.rest().len()))?;
        }
        row.take(header.payload_bytes as usize)
    }
}
