//! An image with what only decoding all of it shows: where its functions end, and where its constants start.

use std::ops::Range;

use rayon::prelude::*;

use super::image::{Image, Machine, Place, Role, Symbol};
use super::names::NameId;
use super::step::{Flow, Step, table_of_distances};
use super::{arm, flow, x86};

pub(super) struct Program {
    pub image: Image,
    pub functions: Vec<Extent>,
    /// Every address that is named or referred to, ascending. A nameless constant reaches to the next.
    starts: Vec<u64>,
    /// Its strings need not end in a zero.
    pub has_rust: bool,
}

pub(super) struct Extent {
    pub name: NameId,
    pub addresses: Range<u64>,
    pub instructions: usize,
}

/// What a function refers to.
struct Used {
    constants: Vec<u64>,
    /// Those of them that hold distances.
    tables: Vec<u64>,
}

pub(super) fn decode(image: &Image, addresses: &Range<u64>) -> Vec<Step> {
    let bytes = image.bytes_from(addresses.start);
    let bytes = &bytes[..bytes.len().min((addresses.end - addresses.start) as usize)];
    match image.machine {
        Machine::X86 => x86::decode(image, addresses.start, bytes),
        Machine::Arm => arm::decode(image, addresses.start, bytes),
    }
}

impl Program {
    pub fn new(image: Image) -> Self {
        let survey = |(place, symbol): (usize, &Symbol)| survey(&image, symbol, image.symbols.get(place + 1));
        let (functions, used): (Vec<Extent>, Vec<Used>) =
            image.symbols.par_iter().enumerate().filter_map(survey).unzip();
        let mut starts: Vec<u64> = used
            .iter()
            .flat_map(|it| &it.constants)
            .copied()
            .chain(image.symbols.iter().map(|it| it.address))
            .collect();
        for section in image
            .sections
            .iter()
            .filter(|it| matches!(it.role, Role::Constants | Role::Variables | Role::Slots))
        {
            let words = (section.start..section.start + section.bytes.len() as u64).step_by(8);
            starts.extend(words.filter_map(|word| address_of(image.pointer_at(word)?)));
        }
        let mut program = Self { has_rust: image.names.has_rust(), image, functions, starts: Vec::new() };
        program.add_starts(starts);
        let tables = used.iter().flat_map(|it| &it.tables);
        program
            .add_starts(tables.flat_map(|&it| program.distant_places(it)).filter_map(address_of).collect());
        program
    }

    fn add_starts(&mut self, starts: Vec<u64>) {
        self.starts.extend(starts);
        self.starts.sort_unstable();
        self.starts.dedup();
    }

    /// Where the entries of a table of four-byte distances lead.
    pub fn distant_places(&self, table: u64) -> impl Iterator<Item = Place> {
        let entries = (table..table + self.constant_at(table).len() as u64).step_by(4);
        let is_entry = move |place: &Place| {
            *place != Place::At(table)
                && address_of(*place).is_none_or(|it| self.image.section_at(it).is_some())
        };
        entries.map_while(move |entry| self.image.distant_place(table, entry).filter(is_entry))
    }

    /// The bytes of the nameless constant at this address, and any padding after it.
    pub fn constant_at(&self, address: u64) -> &[u8] {
        let next = self.starts.get(self.starts.partition_point(|&start| start <= address));
        let bytes = self.image.bytes_from(address);
        &bytes[..next.map_or(bytes.len(), |next| bytes.len().min((next - address) as usize))]
    }
}

fn address_of(place: Place) -> Option<u64> {
    if let Place::At(address) = place { Some(address) } else { None }
}

fn survey(image: &Image, symbol: &Symbol, next: Option<&Symbol>) -> Option<(Extent, Used)> {
    let section = image.section_at(symbol.address).filter(|it| it.role == Role::Code)?;
    // Hand-written code may give neither a type nor a size. A marker such as `_etext` is then all that is lost.
    let name = symbol.name.filter(|_| symbol.is_function || symbol.size > 0)?;
    let end = if symbol.size > 0 {
        symbol.address.saturating_add(symbol.size)
    } else {
        next.map_or(u64::MAX, |it| it.address)
    };
    let mut addresses = symbol.address..end.min(section.end);
    let mut steps = decode(image, &addresses);
    if image.has_padded_sizes || symbol.size == 0 {
        let is_filler = |step: &Step| {
            let bytes = image.bytes_from(step.address).iter().take(step.length.into());
            step.is_padding || bytes.clone().all(|&it| it == 0) || bytes.eq(&[0xcc])
        };
        let kept = steps.iter().rposition(|step| !is_filler(step)).map_or(steps.len(), |last| last + 1);
        // What follows a call or a return is reached by nothing. A jump table may come after it.
        if kept < steps.len()
            && steps[kept - 1].flow != Flow::Next
            && steps.last().is_some_and(|it| it.end() >= addresses.end)
        {
            addresses.end = steps[kept].address;
        }
        steps.truncate(kept);
    }
    let references = flow::references(image, &steps);
    let tables =
        references.iter().enumerate().filter_map(|(at, it)| table_of_distances(&steps, at, (*it)?)).collect();
    let places =
        references.iter().flatten().map(|it| it.place).chain(steps.iter().filter_map(|step| step.immediate));
    let constants =
        places.filter_map(address_of).filter(|&it| image.role_at(it) == Some(Role::Constants)).collect();
    Some((Extent { name, addresses, instructions: steps.len() }, Used { constants, tables }))
}
