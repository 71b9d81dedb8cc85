//! An image with what only decoding all of it shows: where its functions end, and where its constants start.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::image::{Image, Machine, Place, Role};
use super::names::NameId;
use super::step::{Flow, Step, table_of_distances};
use super::{arm, flow, x86};

/// What `strip -x` leaves of local functions, for one.
const NAMELESS: &str = "<code without a symbol>";

pub(super) struct Program {
    pub image: Image,
    pub functions: Vec<Extent>,
    /// Every address that is named or referred to, ascending. A nameless constant reaches to the next.
    starts: Vec<u64>,
    /// Its strings need not end in a zero.
    pub has_rust: bool,
    /// By address, the shapes that tell functions of one name apart.
    pub tags: HashMap<u64, u32>,
    /// Of tables of pointers, by address, length and depth. Many functions use each.
    pub hashes: Mutex<HashMap<(u64, usize, usize), u32>>,
}

pub(super) struct Extent {
    pub name: NameId,
    pub addresses: Range<u64>,
    pub instructions: usize,
    /// A hash of the instructions that refer to no place.
    pub shape: u32,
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
    pub fn new(mut image: Image) -> Self {
        let (functions, used): (Vec<Extent>, Vec<Used>) =
            functions(&mut image).into_par_iter().map(|it| survey(&image, it)).unzip();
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
        let mut program = Self {
            has_rust: image.names.has_rust(),
            image,
            functions,
            starts: Vec::new(),
            tags: HashMap::new(),
            hashes: Mutex::default(),
        };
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

/// The name and the addresses of each function, and whether those may include padding. Code that no symbol covers comes last.
fn functions(image: &mut Image) -> Vec<(NameId, Range<u64>, bool)> {
    let mut functions = Vec::new();
    for (place, symbol) in image.symbols.iter().enumerate() {
        let Some(section) = image.section_at(symbol.address).filter(|it| it.role == Role::Code) else {
            continue;
        };
        let Some(name) = symbol.name.filter(|_| symbol.is_function || symbol.size > 0) else { continue };
        let next = image.symbols.get(place + 1).map_or(u64::MAX, |it| it.address);
        let end = if symbol.size > 0 { symbol.address.saturating_add(symbol.size) } else { next };
        functions.push((
            name,
            symbol.address..end.min(section.end),
            image.has_padded_sizes || symbol.size == 0,
        ));
    }
    let (name, mut gaps) = (image.names.add(NAMELESS.as_bytes()), Vec::new());
    for section in image.sections.iter().filter(|it| it.role == Role::Code) {
        let own = &functions[functions.partition_point(|it| it.1.start < section.start)..];
        let own = own.iter().map(|it| it.1.clone()).take_while(|it| it.start < section.end);
        let mut covered = section.start;
        for next in own.chain(std::iter::once(section.end..section.end)) {
            let is_zero = |at: &u64| image.bytes_from(*at).first().is_none_or(|&it| it == 0);
            let start =
                (covered..next.start).find(|at| !is_zero(at)).filter(|_| image.machine == Machine::X86);
            let steps = decode(image, &(start.unwrap_or(covered).min(next.start)..next.start));
            gaps.extend(
                steps.iter().find(|it| !is_filler(image, it)).map(|it| (name, it.address..next.start, true)),
            );
            covered = covered.max(next.end);
        }
    }
    [functions, gaps].concat()
}

fn is_filler(image: &Image, step: &Step) -> bool {
    let bytes = image.bytes_from(step.address).iter().take(step.length.into());
    step.is_padding || bytes.clone().all(|&it| it == 0) || bytes.eq(&[0xcc])
}

fn survey(image: &Image, (name, mut addresses, is_padded): (NameId, Range<u64>, bool)) -> (Extent, Used) {
    let mut steps = decode(image, &addresses);
    if is_padded {
        let kept =
            steps.iter().rposition(|step| !is_filler(image, step)).map_or(steps.len(), |last| last + 1);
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
    let unplaced = steps
        .iter()
        .zip(&references)
        .filter(|(step, it)| it.is_none() && step.immediate.is_none() && !step.is_padding);
    let bytes = |step: &Step| image.bytes_from(step.address).get(..step.length.into()).unwrap_or_default();
    let shape = unplaced.fold(0, |hash, (step, _)| xxh3_64_with_seed(bytes(step), hash)) as u32;
    (Extent { name, addresses, instructions: steps.len(), shape }, Used { constants, tables })
}
