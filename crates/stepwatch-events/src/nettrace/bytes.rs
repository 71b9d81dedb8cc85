//! Little-endian fields of a block, which know their place in the file.

use std::io;

/// Why a trace cannot be read on.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The file ends here.
    CutShort(u64),
    /// A field here runs beyond what holds it.
    Overrun(u64),
    Damaged(u64, String),
    Unsupported(String),
    Io(u64, io::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    rest: &'a [u8],
    pub offset: u64,
}

impl<'a> Bytes<'a> {
    pub fn new(rest: &'a [u8], offset: u64) -> Self {
        Self { rest, offset }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn damaged(&self, problem: impl Into<String>) -> Fault {
        Fault::Damaged(self.offset, problem.into())
    }

    pub fn take(&mut self, length: usize) -> Result<Self> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or(Fault::Overrun(self.offset))?;
        let taken = Self::new(taken, self.offset);
        *self = Self::new(rest, self.offset + length as u64);
        Ok(taken)
    }

    /// A part that starts with its length in two bytes.
    pub fn sized(&mut self) -> Result<Self> {
        let length = self.u16()?;
        self.take(length.into())
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let array = *self.rest.first_chunk().ok_or(Fault::Overrun(self.offset))?;
        self.take(N).map(|_| array)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// Seven bits a byte, the lowest first.
    pub fn var64(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..70).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.damaged("a number does not end"))
    }

    pub fn var32(&mut self) -> Result<u32> {
        let value = self.var64()?;
        u32::try_from(value).map_err(|_| self.damaged("a number is too large"))
    }

    /// Version 6's text: its length, then UTF-8.
    pub fn utf8(&mut self) -> Result<&'a [u8]> {
        let length = self.var32()?;
        Ok(self.take(length as usize)?.rest)
    }

    /// Earlier versions' text: UTF-16 up to a zero.
    pub fn utf16(&mut self) -> Result<String> {
        let mut units = Vec::new();
        loop {
            match self.u16()? {
                0 => return Ok(String::from_utf16_lossy(&units)),
                unit => units.push(unit),
            }
        }
    }
}
