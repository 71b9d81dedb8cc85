//! Shows a constant by what it holds, since a changed number or string is a change of the code that uses it.

use std::fmt::Write;
use std::sync::PoisonError;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::image::{Place, Symbol};
use super::program::Program;
use super::step::Access;

const LONGEST_STRING: usize = 48;
/// No more of a table is looked at, since each of its users hashes it again.
const MOST_BYTES: usize = 1 << 14;

impl Program {
    pub(super) fn constant(
        &self,
        address: u64,
        access: Access,
        named: Option<(&Symbol, String)>,
        depth: usize,
    ) -> String {
        let image = &self.image;
        let content = match (access, &named) {
            _ if depth == 0 => None,
            (Access::Memory(size @ 1..), _) => Some(self.loaded(address, size.into(), depth)),
            (_, Some((symbol, _))) if symbol.size > 0 => {
                let bytes = image.bytes_from(symbol.address);
                Some(self.held(symbol.address, &bytes[..bytes.len().min(symbol.size as usize)], depth))
            }
            _ => Some(
                self.location(address).unwrap_or_else(|| self.held(address, self.nameless(address), depth)),
            ),
        };
        match (named, content) {
            (Some((_, name)), Some(content)) => format!("{name} = {content}"),
            (Some((_, text)), None) | (None, Some(text)) => text,
            (None, None) => "<constant>".into(),
        }
    }

    /// A table that holds where strings are, as distances from itself.
    pub(super) fn distant_constants(&self, table: u64) -> String {
        let mut hash = Xxh3Default::new();
        self.distant_places(table)
            .for_each(|it| hash.update(self.place(it, Access::Address(None), 1).as_bytes()));
        format!("<table {:08x}>", hash.digest() as u32)
    }

    fn loaded(&self, address: u64, size: usize, depth: usize) -> String {
        let bytes = self.image.bytes_from(address);
        let bytes = &bytes[..bytes.len().min(size)];
        match self.image.pointer_at(address) {
            Some(pointee) if size == 8 => {
                format!("&{}", self.place(pointee, Access::Address(None), depth - 1))
            }
            _ if self.has_pointer(address, bytes) => self.held(address, bytes, depth),
            _ => {
                bytes.iter().rev().fold("<constant 0x".into(), |mut text: String, byte| {
                    let _ = write!(text, "{byte:02x}");
                    text
                }) + ">"
            }
        }
    }

    fn nameless(&self, address: u64) -> &[u8] {
        // A linker may store one C string as the end of another.
        let whole = self.image.bytes_from(address);
        let string =
            memchr::memchr(0, whole).map(|end| &whole[..end]).filter(|it| is_text(it) && !self.has_rust);
        let own = self.constant_at(address);
        string.filter(|it| it.len() > own.len()).unwrap_or(own)
    }

    fn has_pointer(&self, address: u64, bytes: &[u8]) -> bool {
        (0..bytes.len().min(MOST_BYTES) as u64)
            .step_by(8)
            .any(|offset| self.image.pointer_at(address + offset).is_some())
    }

    /// A string, or else a hash in which pointers count by what they point to.
    fn held(&self, address: u64, bytes: &[u8], depth: usize) -> String {
        let bytes = &bytes[..bytes.len().min(MOST_BYTES)];
        let unpadded = &bytes[..bytes.iter().rposition(|&it| it != 0).map_or(0, |last| last + 1)];
        // In a program with a fixed address, three letters such as `INF` read as one.
        let starts_symbol =
            |it| matches!(it, Place::At(to) if self.image.symbol_at(to).is_some_and(|it| it.address == to));
        let is_string = self.image.is_fixed
            && is_text(unpadded)
            && !self.image.pointer_at(address).is_some_and(starts_symbol);
        let has_pointer = !is_string && self.has_pointer(address, bytes);
        if !has_pointer && is_text(unpadded) && unpadded.len() <= LONGEST_STRING {
            return format!("{:?}", String::from_utf8_lossy(unpadded));
        }
        let hash =
            if has_pointer { self.hash_of_table(address, bytes, depth) } else { xxh3_64(unpadded) as u32 };
        match !has_pointer && is_text(unpadded) {
            true => format!("{:?}…{hash:08x}", String::from_utf8_lossy(&unpadded[..LONGEST_STRING])),
            false => format!("<data {hash:08x}>"),
        }
    }

    fn hash_of_table(&self, address: u64, bytes: &[u8], depth: usize) -> u32 {
        let (key, hashes) =
            ((address, bytes.len(), depth), || self.hashes.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(&known) = hashes().get(&key) {
            return known;
        }
        let mut hash = Xxh3Default::new();
        for (word, at) in bytes.chunks(8).zip((address..).step_by(8)) {
            match self.image.pointer_at(at) {
                Some(pointee) => {
                    hash.update(self.place(pointee, Access::Address(None), depth - 1).as_bytes())
                }
                // Padding follows from what comes next.
                None if bytes[(at - address) as usize..].iter().all(|&it| it == 0) => {}
                None => hash.update(word),
            }
        }
        hashes().insert(key, hash.digest() as u32);
        hash.digest() as u32
    }

    /// Rust tells a panic its file, line and column. An edit anywhere above moves the line.
    fn location(&self, address: u64) -> Option<String> {
        let Place::At(name) = self
            .image
            .pointer_at(address)
            .filter(|_| self.has_rust && self.image.pointer_at(address + 16).is_none())?
        else {
            return None;
        };
        let length = u64::from_le_bytes(self.image.word_at(address + 8)?);
        let name = str::from_utf8(self.image.bytes_from(name).get(..length.try_into().ok()?)?).ok()?;
        // The folder differs between two checkouts.
        let file = name.trim_end_matches('\0').rsplit(['/', '\\']).next().filter(|it| it.ends_with(".rs"))?;
        Some(format!("<a line of {}>", file.escape_debug()))
    }
}

fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes)
        .is_ok_and(|text| !text.contains(|it: char| it.is_control() && !"\n\t\r\x1b".contains(it)))
}
