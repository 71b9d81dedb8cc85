//! One ELF or Mach-O file as sections, symbols and fixups in one address space, whatever its format.

use std::collections::BTreeMap;

use super::names::{NameId, Names};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Machine {
    X86,
    Arm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    /// The linker's jumps to other libraries: the PLT.
    Stubs,
    /// The linker's pointers: the GOT.
    Slots,
    Constants,
    Variables,
}

pub(super) struct Section {
    pub name: String,
    pub start: u64,
    pub end: u64,
    /// Empty where the file holds nothing for it.
    pub bytes: Vec<u8>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Symbol {
    pub address: u64,
    /// Zero where the file does not say.
    pub size: u64,
    /// None if the compiler made it up.
    pub name: Option<NameId>,
    pub is_function: bool,
    pub is_global: bool,
}

/// What an instruction or a pointer refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    At(u64),
    /// A symbol that has no address in this file, and an offset from it.
    Named(NameId, i64),
    /// An offset into each thread's own variables.
    Thread(u64),
    /// It is only a step towards a place, which a later instruction names.
    Page,
}

impl Place {
    pub fn plus(self, offset: i64) -> Self {
        match self {
            Self::At(address) => Self::At(address.wrapping_add_signed(offset)),
            Self::Named(name, own) => Self::Named(name, own.wrapping_add(offset)),
            Self::Thread(own) => Self::Thread(own.wrapping_add_signed(offset)),
            Self::Page => self,
        }
    }
}

/// A field that the linker or the loader fills in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fixup {
    pub place: Place,
    /// The field holds the distance from itself to the place.
    pub is_relative: bool,
    /// It is of a slot that will point to the place.
    pub is_indirect: bool,
}

impl Fixup {
    pub fn pointer(place: Place) -> Self {
        Self { place, is_relative: false, is_indirect: false }
    }
}

#[derive(Default)]
pub(super) struct ThreadStorage {
    pub size: u64,
    /// Where the thread pointer points, as an offset into it.
    pub pointer: u64,
    pub symbols: Vec<Symbol>,
}

pub(super) struct Image {
    pub machine: Machine,
    /// These and the symbols ascend once the image is `finish`ed.
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    /// The linker's names for the ends of things, which are also the starts of whatever comes next.
    pub markers: BTreeMap<u64, NameId>,
    pub names: Names,
    pub fixups: BTreeMap<u64, Fixup>,
    pub thread: ThreadStorage,
    /// It is loaded at one address, so that its pointers need no fixups and look like numbers.
    pub is_fixed: bool,
    pub is_object: bool,
    pub is_stripped: bool,
    /// Functions' sizes reach to the next function, and so include the padding before it.
    pub has_padded_sizes: bool,
    /// Of all that is loaded, in the order of the file.
    pub section_sizes: Vec<crate::file::Section>,
}

impl Image {
    pub fn new(machine: Machine, is_object: bool) -> Self {
        Self {
            machine,
            sections: Vec::new(),
            symbols: Vec::new(),
            markers: BTreeMap::new(),
            names: Names::default(),
            fixups: BTreeMap::new(),
            thread: ThreadStorage::default(),
            is_fixed: false,
            is_object,
            is_stripped: false,
            has_padded_sizes: false,
            section_sizes: Vec::new(),
        }
    }

    /// Sorts, and keeps one symbol for each address: the same one in every build.
    pub fn finish(&mut self) {
        self.sections.retain(|section| section.start < section.end);
        self.sections.sort_by_key(|section| section.start);
        let names = &self.names;
        for symbols in [&mut self.symbols, &mut self.thread.symbols] {
            let rank = |it: &Symbol| (it.address, it.size == 0, it.name.is_none(), !it.is_global);
            let shown = |it: &Symbol| it.name.map(|name| (names.shown(name), names.mangled(name)));
            symbols.sort_by(|one, other| {
                rank(one).cmp(&rank(other)).then_with(|| shown(one).cmp(&shown(other)))
            });
            symbols.dedup_by_key(|symbol| symbol.address);
            // A label inside a function or a variable would hide the rest of it from a search.
            let mut covered = 0;
            symbols.retain(|symbol| {
                let is_kept = symbol.size > 0 || symbol.address >= covered;
                covered = covered.max(symbol.address.saturating_add(symbol.size));
                is_kept
            });
        }
    }

    pub fn add_size(&mut self, name: &str, bytes: u64, is_code: bool) {
        self.section_sizes.push(crate::file::Section { name: name.into(), bytes, is_code });
    }

    pub fn section_at(&self, address: u64) -> Option<&Section> {
        let before = &self.sections[..self.sections.partition_point(|section| section.start <= address)];
        before.last().filter(|section| address < section.end)
    }

    pub fn role_at(&self, address: u64) -> Option<Role> {
        self.section_at(address).map(|section| section.role)
    }

    /// From the address to the end of its section.
    pub fn bytes_from(&self, address: u64) -> &[u8] {
        let rest = self.section_at(address).and_then(|it| it.bytes.get((address - it.start) as usize..));
        rest.unwrap_or_default()
    }

    pub fn word_at<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        self.bytes_from(address).first_chunk().copied()
    }

    /// What the eight bytes at the address point to, if they are a pointer.
    pub fn pointer_at(&self, address: u64) -> Option<Place> {
        if let Some(fixup) = self.fixups.get(&address) {
            return (!fixup.is_relative).then_some(fixup.place);
        }
        let may_be =
            address.is_multiple_of(8) && (self.is_fixed || self.role_at(address) == Some(Role::Slots));
        let value = u64::from_le_bytes(self.word_at(address).filter(|_| may_be)?);
        self.section_at(value).map(|_| Place::At(value))
    }

    /// Where an entry of a table of four-byte distances from `table` leads.
    pub fn distant_place(&self, table: u64, entry: u64) -> Option<Place> {
        match self.fixups.get(&entry) {
            Some(fixup) => fixup.is_relative.then(|| fixup.place.plus(table.wrapping_sub(entry) as i64)),
            None => Some(Place::At(table).plus(i32::from_le_bytes(self.word_at(entry)?).into())),
        }
    }

    /// The symbol that covers the address. One without a size reaches to the next.
    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let start = self.section_at(address).map_or(address, |section| section.start);
        covering(&self.symbols, address).filter(|symbol| symbol.address >= start)
    }
}

pub(super) fn covering(symbols: &[Symbol], address: u64) -> Option<&Symbol> {
    let before = &symbols[..symbols.partition_point(|symbol| symbol.address <= address)];
    before.last().filter(|symbol| symbol.size == 0 || address - symbol.address < symbol.size)
}
