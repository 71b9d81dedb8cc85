//! A trace as a header and blocks, one in memory at a time. Versions 4 and 5 wrap each block in a
//! FastSerialization object, and version 6 gives it four bytes of kind and size.

use std::io::{self, Read};

use super::bytes::{Bytes, Fault, Result};

pub(super) const MAGIC: &[u8] = b"Nettrace";
pub(super) const SERIALIZER: &[u8] = b"\x14\0\0\0!FastSerialization.1";

const NULL_TAG: u8 = 1;
const BEGIN_TAG: u8 = 5;
const END_TAG: u8 = 6;

/// All that version 6 can state. The runtime writes blocks of 100 kB.
const LARGEST_BLOCK: u32 = 1 << 24;
const LONGEST_TYPE_NAME: u32 = 64;
/// The fields of the `Trace` object, which alone has no size before it.
const TRACE_BYTES: u32 = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Trace,
    Events,
    Metadata,
    SequencePoint,
    Threads,
    RemovedThreads,
    Other,
}

pub(super) struct Block<'a> {
    pub kind: Kind,
    pub bytes: Bytes<'a>,
    /// Otherwise the file ends within it.
    pub is_whole: bool,
}

pub(super) struct Blocks<R> {
    input: R,
    buffer: Vec<u8>,
    pub offset: u64,
    pub is_version_6: bool,
    is_in_object: bool,
}

impl<R: Read> Blocks<R> {
    pub fn open(input: R) -> Result<Self> {
        let mut blocks =
            Self { input, buffer: Vec::new(), offset: 0, is_version_6: false, is_in_object: false };
        if blocks.exactly(8)?.rest() != MAGIC {
            let problem =
                "is in the .netperf format of .NET Core 2, which is not read; trace .NET Core 3 or later";
            return Err(Fault::Unsupported(problem.into()));
        }
        match blocks.exactly(4)?.u32()? {
            0 => match blocks.exactly(8)?.u32()? {
                6 => blocks.is_version_6 = true,
                version => return Err(too_new(12, version)),
            },
            20 if blocks.exactly(20)?.rest() == &SERIALIZER[4..] => {}
            _ => return Err(Fault::Damaged(8, "the header names no known version".into())),
        }
        Ok(blocks)
    }

    /// `None` at the mark that ends the trace.
    pub fn next(&mut self) -> Result<Option<Block<'_>>> {
        let header = if self.is_version_6 { self.block_header()? } else { self.object_header()? };
        let Some((kind, size)) = header else { return Ok(None) };
        let bytes = self.up_to(size)?;
        Ok(Some(Block { kind, bytes, is_whole: bytes.rest().len() == size as usize }))
    }

    fn block_header(&mut self) -> Result<Option<(Kind, u32)>> {
        let header = self.exactly(4)?.u32()?;
        let kind = match header >> 24 {
            0 if header == 0 => return Ok(None),
            1 => Kind::Trace,
            2 => Kind::Events,
            3 => Kind::Metadata,
            4 => Kind::SequencePoint,
            6 => Kind::Threads,
            7 => Kind::RemovedThreads,
            _ => Kind::Other,
        };
        Ok(Some((kind, header % LARGEST_BLOCK)))
    }

    fn object_header(&mut self) -> Result<Option<(Kind, u32)>> {
        if std::mem::replace(&mut self.is_in_object, true) {
            self.expect(END_TAG)?;
        }
        match self.exactly(1)?.u8()? {
            NULL_TAG => return Ok(None),
            BEGIN_TAG => [BEGIN_TAG, NULL_TAG].into_iter().try_for_each(|tag| self.expect(tag))?,
            _ => return Err(Fault::Damaged(self.offset - 1, "no block starts here".into())),
        }
        let mut fields = self.exactly(12)?;
        let (start, _version, oldest_reader, length) =
            (fields.offset, fields.u32()?, fields.u32()?, fields.u32()?);
        if length > LONGEST_TYPE_NAME {
            return Err(Fault::Damaged(start + 8, format!("a block's name claims {length} bytes")));
        }
        let (kind, newest) = match self.exactly(length)?.rest() {
            b"Trace" => (Kind::Trace, 5),
            b"EventBlock" => (Kind::Events, 2),
            b"MetadataBlock" => (Kind::Metadata, 2),
            b"SPBlock" => (Kind::SequencePoint, 2),
            b"StackBlock" => (Kind::Other, u32::MAX),
            _ => return Err(Fault::Damaged(start + 12, "a block has an unknown name".into())),
        };
        if oldest_reader > newest {
            return Err(too_new(start + 4, oldest_reader));
        }
        self.expect(END_TAG)?;
        if kind == Kind::Trace {
            return Ok(Some((kind, TRACE_BYTES)));
        }
        let size = self.exactly(4)?.u32()?;
        if size > LARGEST_BLOCK {
            return Err(Fault::Damaged(self.offset - 4, format!("a block claims {size} bytes")));
        }
        self.exactly((self.offset.wrapping_neg() % 4) as u32)?;
        Ok(Some((kind, size)))
    }

    fn expect(&mut self, tag: u8) -> Result<()> {
        match self.exactly(1)?.u8()? {
            found if found == tag => Ok(()),
            found => {
                Err(Fault::Damaged(self.offset - 1, format!("the tag {tag} is due, but {found} is there")))
            }
        }
    }

    fn exactly(&mut self, length: u32) -> Result<Bytes<'_>> {
        let bytes = self.up_to(length)?;
        match bytes.rest().len() {
            found if found == length as usize => Ok(bytes),
            found => Err(Fault::CutShort(bytes.offset + found as u64)),
        }
    }

    /// Memory grows with what is there, not with what is claimed.
    fn up_to(&mut self, length: u32) -> Result<Bytes<'_>> {
        self.buffer.clear();
        let (start, result) =
            (self.offset, self.input.by_ref().take(length.into()).read_to_end(&mut self.buffer));
        self.offset += self.buffer.len() as u64;
        match result {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(Fault::Io(self.offset, error)),
            _ => Ok(Bytes::new(&self.buffer, start)),
        }
    }
}

fn too_new(offset: u64, version: u32) -> Fault {
    Fault::Unsupported(format!(
        "byte {offset}: the trace has format version {version}, and versions 4 to 6 are read; update stepwatch"
    ))
}
