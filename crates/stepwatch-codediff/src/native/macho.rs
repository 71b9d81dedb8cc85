//! Reads a Mach-O file. Its symbols have no sizes, so a function reaches to the next.

use object::macho::{self, DysymtabCommand};
use object::read::macho::{Fixup as Chained, LoadCommandVariant, MachOFile64, Section as _};
use object::{
    LittleEndian as LE, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol, RelocationFlags,
    RelocationTarget, SectionKind, SymbolIndex, SymbolKind,
};

use super::Problem;
use super::image::{Fixup, Image, Machine, Place, Role, Section, Symbol};
use super::names::{NameId, is_made_up};

type File<'a> = MachOFile64<'a, LE>;

pub(super) fn read(bytes: &[u8], machine: Machine) -> Result<Image, Problem> {
    let file = File::parse(bytes)?;
    if file.macho_header().filetype.get(LE) == macho::MH_DSYM {
        return Err(Problem::Unsupported("a file of debugging information, without the code".into()));
    }
    let mut image = Image::new(machine, file.kind() == ObjectKind::Relocatable);
    image.has_padded_sizes = true;
    file.segments().try_for_each(|segment| segment.data().map(drop))?;
    read_sections(&file, &mut image)?;
    read_symbols(&file, &mut image)?;
    image.finish();
    if image.is_object {
        read_relocations(&file, &mut image)?;
    }
    let starts = read_commands(&file, &mut image)?;
    size_functions(&starts, &mut image);
    Ok(image)
}

fn read_sections(file: &File, image: &mut Image) -> Result<(), Problem> {
    for section in file.sections() {
        let (header, bytes) = (section.macho_section(), section.data()?);
        section.macho_relocations()?;
        if header.flags(LE).contains(macho::S_ATTR_DEBUG) || section.kind() == SectionKind::Debug {
            continue;
        }
        let [segment, own] = [header.segment_name(), header.name()].map(String::from_utf8_lossy);
        let role = match (header.section_type(LE), section.kind()) {
            (macho::S_SYMBOL_STUBS, _) => Role::Stubs,
            (
                macho::S_NON_LAZY_SYMBOL_POINTERS
                | macho::S_LAZY_SYMBOL_POINTERS
                | macho::S_THREAD_LOCAL_VARIABLE_POINTERS,
                _,
            ) => Role::Slots,
            (_, SectionKind::Text) => Role::Code,
            _ if segment == "__TEXT" || own == "__const" => Role::Constants,
            _ => Role::Variables,
        };
        let (name, start) = (format!("{segment},{own}"), section.address());
        let end = start.checked_add(section.size()).filter(|&end| end < 1 << 63);
        let end = end.ok_or_else(|| Problem::Damaged("a section reaches past the last address".into()))?;
        image.add_size(&name, section.size(), matches!(role, Role::Code | Role::Stubs));
        image.sections.push(Section { name, start, end, bytes: bytes.into(), role });
    }
    Ok(())
}

/// A name from source code has an underscore in front. The assembler's own start with `l` or `L`.
fn name_of(mangled: &[u8], image: &mut Image) -> Option<NameId> {
    let name = mangled.strip_prefix(b"_").unwrap_or(mangled);
    (!matches!(mangled, [b'l' | b'L', ..]) && !is_made_up(name)).then(|| image.names.add(name))
}

fn read_symbols(file: &File, image: &mut Image) -> Result<(), Problem> {
    for symbol in file.symbols().filter(|symbol| symbol.is_definition()) {
        let (address, mangled) = (symbol.address(), symbol.name_bytes()?);
        let (name, is_code) = (name_of(mangled, image), symbol.kind() == SymbolKind::Text);
        // The header's symbol claims the first section and lies before it.
        if symbol.kind() != SymbolKind::Section
            && (name.is_some() || !is_code)
            && !mangled.starts_with(b"__mh_")
        {
            let is_global = symbol.is_global();
            image.symbols.push(Symbol { address, size: 0, name, is_function: is_code, is_global });
        }
    }
    Ok(())
}

fn place_of(index: SymbolIndex, file: &File, image: &mut Image) -> Result<Place, Problem> {
    let symbol = file.symbol_by_index(index)?;
    Ok(if symbol.is_definition() {
        Place::At(symbol.address())
    } else {
        imported(symbol.name_bytes()?, image)
    })
}

fn imported(mangled: &[u8], image: &mut Image) -> Place {
    Place::Named(image.names.add(mangled.strip_prefix(b"_").unwrap_or(mangled)), 0)
}

fn read_relocations(file: &File, image: &mut Image) -> Result<(), Problem> {
    for section in file.sections().filter(|section| section.kind() != SectionKind::Debug) {
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::MachO { r_type, r_pcrel, r_length } = relocation.flags() else { continue };
            let field = section.address().wrapping_add(offset);
            let stored = match r_length {
                3 => image.word_at(field).map_or(0, i64::from_le_bytes),
                _ => image.word_at(field).map_or(0, i32::from_le_bytes).into(),
            };
            let place = match relocation.target() {
                RelocationTarget::Symbol(index) => place_of(index, file, image)?,
                // The field is already right for the addresses in this file.
                _ if r_pcrel || relocation.subtractor().is_some() => continue,
                _ => Place::At(0),
            };
            let fixup = match (relocation.subtractor(), image.machine) {
                (Some(origin), _) => {
                    let distance = field.wrapping_sub(file.symbol_by_index(origin)?.address()) as i64;
                    Fixup { place: place.plus(stored).plus(distance), is_relative: true, is_indirect: false }
                }
                _ if r_type == macho::X86_64_RELOC_UNSIGNED => Fixup::pointer(place.plus(stored)),
                (None, Machine::X86) => Fixup {
                    place: place.plus(stored).plus(-4),
                    is_relative: true,
                    is_indirect: matches!(
                        r_type,
                        macho::X86_64_RELOC_GOT | macho::X86_64_RELOC_GOT_LOAD | macho::X86_64_RELOC_TLV
                    ),
                },
                (None, Machine::Arm) => Fixup {
                    place: place.plus(relocation.addend()),
                    is_relative: false,
                    is_indirect: matches!(
                        r_type,
                        macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12 | macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12
                    ),
                },
            };
            image.fixups.insert(field, fixup);
        }
    }
    Ok(())
}

/// Finds the pointers that the loader fills in, and gives the starts of all functions, named or not.
fn read_commands(file: &File, image: &mut Image) -> Result<Vec<u64>, Problem> {
    let (data, base) = (file.data(), file.segments().find(|it| it.name() == Ok(Some("__TEXT"))));
    let base = base.map_or(0, |segment| segment.address());
    let segments: Vec<u64> = file.segments().map(|segment| segment.address()).collect();
    // A damaged count could repeat a fixup without end.
    let most = data.len() / 8;
    let field = |segment: u8, offset| segments.get(usize::from(segment)).map(|it| it.wrapping_add(offset));
    let (mut starts, mut commands) = (Vec::new(), file.macho_load_commands()?);
    while let Some(command) = commands.next()? {
        match command.variant()? {
            LoadCommandVariant::Dysymtab(table) => read_slots(table, file, image)?,
            LoadCommandVariant::DyldInfo(info) => {
                for rebase in info.rebases(LE, data, 8)?.take(most) {
                    let rebase = rebase?;
                    let Some(field) = field(rebase.segment_index, rebase.segment_offset) else { continue };
                    let place = Place::At(image.word_at(field).map_or(0, u64::from_le_bytes));
                    image.fixups.entry(field).or_insert(Fixup::pointer(place));
                }
                for bind in
                    info.binds(LE, data, 8)?.take(most).chain(info.lazy_binds(LE, data, 8)?.take(most))
                {
                    let bind = bind?;
                    let fixup = Fixup::pointer(imported(bind.symbol, image).plus(bind.addend));
                    image.fixups.extend(field(bind.segment_index, bind.segment_offset).map(|it| (it, fixup)));
                }
            }
            LoadCommandVariant::LinkeditData(part) if command.cmd() == macho::LC_FUNCTION_STARTS => {
                starts = part.function_starts(LE, data, base)?.collect::<Result<_, _>>()?;
            }
            LoadCommandVariant::LinkeditData(part) if command.cmd() == macho::LC_DYLD_CHAINED_FIXUPS => {
                read_chains(part, base, file, image)?;
            }
            _ => {}
        }
    }
    Ok(starts)
}

fn read_slots(table: &DysymtabCommand<LE>, file: &File, image: &mut Image) -> Result<(), Problem> {
    let all = table.indirect_symbols(LE, file.data())?;
    for section in file.sections().filter(|it| it.macho_section().section_type(LE) != macho::S_SYMBOL_STUBS) {
        for (slot, symbol) in (0..).zip(section.macho_section().indirect_symbols(LE, all)?) {
            if let Some(index) = symbol.get(LE).index() {
                let place = place_of(SymbolIndex(index as usize), file, image)?;
                image.fixups.insert(section.address().wrapping_add(8 * slot), Fixup::pointer(place));
            }
        }
    }
    Ok(())
}

fn read_chains(
    command: &macho::LinkeditDataCommand<LE>,
    base: u64,
    file: &File,
    image: &mut Image,
) -> Result<(), Problem> {
    let chains = command.chained_fixups(LE, file.data())?;
    let imports = chains.imports(LE)?.map(|it| it.map(|it| imported(it.name, image).plus(it.addend)));
    let imports: Vec<Place> = imports.collect::<Result<_, _>>()?;
    for chain in chains.segments(LE)? {
        let chain = chain?;
        let Some(segment) = file.segments().nth(chain.index() as usize) else { continue };
        for link in chain.fixups(LE, base, segment.data()?) {
            let (offset, link) = link?;
            let place = match link {
                Chained::Rebase(rebase) => Some(Place::At(base.wrapping_add(rebase.target_offset))),
                Chained::Bind(bind) => {
                    imports.get(bind.ordinal as usize).map(|it| it.plus(bind.addend.into()))
                }
                _ => None,
            };
            image.fixups.extend(place.map(|it| (segment.address().wrapping_add(offset), Fixup::pointer(it))));
        }
    }
    Ok(())
}

fn size_functions(starts: &[u64], image: &mut Image) {
    let named: Vec<u64> = image.symbols.iter().filter(|it| it.is_function).map(|it| it.address).collect();
    let nameless = starts.iter().filter(|start| named.binary_search(start).is_err()).count();
    let has_code = image.sections.iter().any(|section| section.role == Role::Code);
    // `strip` leaves the names that a library exports. A linker's own helpers are few.
    image.is_stripped = has_code && (named.is_empty() || 10 * nameless > starts.len());
    let mut ends = [&named, starts].concat();
    ends.sort_unstable();
    for index in 0..image.symbols.len() {
        let Symbol { address, is_function, .. } = image.symbols[index];
        let Some(section) = image.section_at(address).filter(|_| is_function) else { continue };
        let next = ends.get(ends.partition_point(|&end| end <= address));
        image.symbols[index].size = next.map_or(section.end, |&next| next.min(section.end)) - address;
    }
}
