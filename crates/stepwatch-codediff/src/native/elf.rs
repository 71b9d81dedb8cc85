//! Reads an ELF file. An object file's sections are given addresses, as a linker would give them.

use std::collections::HashMap;

use object::elf;
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, FileHeader, ProgramHeader, SectionHeader};
use object::{
    LittleEndian as LE, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation,
    RelocationFlags, RelocationTarget, SectionIndex, SymbolKind,
};

use super::Problem;
use super::image::{Fixup, Image, Machine, Place, Role, Section, Symbol};
use super::names::is_made_up;

type File<'a> = ElfFile64<'a, LE>;

/// Between an object's sections, so that the end of one is not the start of the next.
const GAP: u64 = 1 << 12;
/// `-ffunction-sections` and `-fdata-sections` make many sections of each of these.
const FAMILIES: [&str; 8] =
    [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".tdata", ".tbss", ".gcc_except_table"];

pub(super) fn read(bytes: &[u8], machine: Machine) -> Result<Image, Problem> {
    let file = File::parse(bytes)?;
    if file.kind() == ObjectKind::Core {
        return Err(Problem::Unsupported("a core dump".into()));
    }
    let mut image = Image::new(machine, file.kind() == ObjectKind::Relocatable);
    image.is_fixed = file.elf_header().e_type(LE) == elf::ET_EXEC;
    for segment in file.elf_program_headers() {
        segment.data(LE, bytes).map_err(|()| Problem::Damaged("a segment reaches past its end".into()))?;
        if segment.p_type(LE) == elf::PT_TLS {
            let (size, alignment) = (segment.p_memsz(LE), segment.p_align(LE).max(1));
            image.thread.size = size;
            // The two variants of "ELF Handling For Thread-Local Storage" (Drepper).
            image.thread.pointer = match machine {
                Machine::X86 => size.checked_next_multiple_of(alignment).unwrap_or(size),
                Machine::Arm => alignment.max(16).wrapping_neg(),
            };
        }
    }
    let starts = read_sections(&file, &mut image)?;
    if file.elf_section_table().is_empty() {
        read_segments(&file, &mut image);
    }
    let places = read_symbols(&file, &starts, &mut image)?;
    image.finish();
    if image.is_object {
        read_relocations(&file, &starts, &places, &mut image);
    } else {
        read_dynamic_relocations(&file, &mut image)?;
    }
    let has_code = image.sections.iter().any(|section| section.role == Role::Code);
    image.is_stripped = file.symbol_table().is_none() && (has_code || !image.is_object);
    Ok(image)
}

/// Gives the address of each that is loaded.
fn read_sections(file: &File, image: &mut Image) -> Result<HashMap<SectionIndex, u64>, Problem> {
    let (mut starts, mut next) = (HashMap::new(), GAP);
    for section in file.sections() {
        let (flags, bytes) = (section.elf_section_header().sh_flags(LE), section.data()?);
        if !flags.contains(elf::SHF_ALLOC) {
            continue;
        }
        let name = String::from_utf8_lossy(section.name_bytes()?);
        let is_of =
            |family: &&str| name.strip_prefix(family).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        let name = FAMILIES.into_iter().find(is_of).unwrap_or(&name).to_owned();
        let start = if image.is_object { next } else { section.address() };
        let beyond = || Problem::Damaged("a section reaches past the last address".into());
        let end = start.checked_add(section.size()).ok_or_else(beyond)?;
        next = end.checked_add(2 * GAP).ok_or_else(beyond)? & !(GAP - 1);
        image.add_size(&name, section.size(), flags.contains(elf::SHF_EXECINSTR));
        if !flags.contains(elf::SHF_TLS) {
            let role = role_of(&section, &name);
            if role == Role::Code && bytes.is_empty() && start < end {
                return Err(Problem::Unsupported("a file of debugging information, without the code".into()));
            }
            starts.insert(section.index(), start);
            image.sections.push(Section { role, name, start, end, bytes: bytes.into() });
        }
    }
    Ok(starts)
}

fn role_of(section: &ElfSection64<LE>, name: &str) -> Role {
    let flags = section.elf_section_header().sh_flags(LE);
    match name {
        ".plt" | ".plt.sec" | ".plt.got" | ".iplt" => Role::Stubs,
        ".got" | ".got.plt" | ".igot.plt" => Role::Slots,
        ".data.rel.ro" => Role::Constants,
        _ if flags.contains(elf::SHF_EXECINSTR) => Role::Code,
        _ if flags.contains(elf::SHF_WRITE) => Role::Variables,
        _ => Role::Constants,
    }
}

/// They stand in for the sections of a file that has lost even those.
fn read_segments(file: &File, image: &mut Image) {
    for segment in file.elf_program_headers().iter().filter(|it| it.p_type(LE) == elf::PT_LOAD) {
        let name = match segment.p_flags(LE) {
            flags if flags.contains(elf::PF_X) => "executable segments",
            flags if flags.contains(elf::PF_W) => "writable segments",
            _ => "read-only segments",
        };
        image.add_size(name, segment.p_memsz(LE), segment.p_flags(LE).contains(elf::PF_X));
    }
}

/// Gives the place of each, by its index.
fn read_symbols(
    file: &File,
    starts: &HashMap<SectionIndex, u64>,
    image: &mut Image,
) -> Result<Vec<Place>, Problem> {
    let mut places = vec![Place::At(0)];
    for symbol in file.symbols() {
        let mangled = symbol.name_bytes()?;
        if mangled == b"__gnu_lto_slim" && image.is_object {
            return Err(Problem::Unsupported(
                "compiled with -flto, which only linking turns into code".into(),
            ));
        }
        let name = (!is_made_up(mangled)).then(|| image.names.add(mangled));
        let start = symbol.section_index().and_then(|section| starts.get(&section));
        let address = symbol.address().wrapping_add(start.filter(|_| image.is_object).map_or(0, |&it| it));
        let (size, is_global) = (symbol.size(), symbol.is_global());
        let found = Symbol { address, size, name, is_function: symbol.kind() == SymbolKind::Text, is_global };
        if let Some(section) = symbol.section_index().filter(|_| symbol.kind() == SymbolKind::Tls) {
            // In an object, each section's offsets start from zero.
            let offset = address.wrapping_add(if image.is_object { (section.0 as u64) << 32 } else { 0 });
            image.thread.symbols.push(Symbol { address: offset, ..found });
            places.push(Place::Thread(offset));
            continue;
        }
        if start.is_some() && is_telling(&symbol, mangled) {
            image.symbols.push(found);
            image.markers.extend(
                name.filter(|_| size == 0 && !image.is_object && is_marker(mangled)).map(|it| (address, it)),
            );
        }
        places.push(match start {
            Some(_) => Place::At(address),
            None => name.map_or(Place::Thread(0), |name| Place::Named(name, 0)),
        });
    }
    Ok(places)
}

fn is_marker(name: &[u8]) -> bool {
    let ends = ["_END__", "_BEGIN__", "_array_start", "_array_end", "_iplt_start", "_iplt_end"];
    ["__start_", "__stop_"].iter().any(|it| name.starts_with(it.as_bytes()))
        || name.starts_with(b"__") && ends.iter().any(|it| name.ends_with(it.as_bytes()))
}

/// `$x` and `$d` only mark where code and data begin.
fn is_telling(symbol: &ElfSymbol64<LE>, name: &[u8]) -> bool {
    symbol.kind() != SymbolKind::Section && !name.starts_with(b"$")
}

fn read_relocations(file: &File, starts: &HashMap<SectionIndex, u64>, places: &[Place], image: &mut Image) {
    for section in file.sections() {
        let Some(start) = starts.get(&section.index()) else { continue };
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
            let Some(place) = places.get(symbol.0).map(|it| it.plus(relocation.addend())) else { continue };
            let (is_relative, is_indirect) = match (image.machine, kind_of(&relocation)) {
                (_, elf::R_X86_64_NONE) | (Machine::X86, elf::R_X86_64_TLSDESC_CALL) => continue,
                (Machine::X86, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 | elf::R_X86_64_PC64)
                | (Machine::Arm, elf::R_AARCH64_PREL32 | elf::R_AARCH64_PREL64) => (true, false),
                (
                    Machine::X86,
                    elf::R_X86_64_GOTPCREL
                    | elf::R_X86_64_GOTPCRELX
                    | elf::R_X86_64_REX_GOTPCRELX
                    | elf::R_X86_64_GOTTPOFF
                    | elf::R_X86_64_TLSGD
                    | elf::R_X86_64_TLSLD,
                ) => (true, true),
                (Machine::Arm, elf::R_AARCH64_LD64_GOT_LO12_NC | elf::R_AARCH64_LD64_GOTPAGE_LO15) => {
                    (false, true)
                }
                _ => (false, false),
            };
            image.fixups.insert(start.wrapping_add(offset), Fixup { place, is_relative, is_indirect });
        }
    }
}

fn read_dynamic_relocations(file: &File, image: &mut Image) -> Result<(), Problem> {
    let symbols = file.dynamic_symbol_table();
    let mut names = HashMap::new();
    for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let place = match (relocation.target(), kind_of(&relocation), &symbols) {
            (_, elf::R_X86_64_NONE | elf::R_X86_64_COPY | elf::R_AARCH64_COPY, _) => continue,
            (RelocationTarget::Symbol(index), _, Some(symbols)) => {
                let name = symbols.symbol_by_index(index)?.name_bytes()?;
                Place::Named(*names.entry(index).or_insert_with(|| image.names.add(name)), 0)
            }
            (_, elf::R_X86_64_DTPMOD64 | elf::R_AARCH64_TLS_DTPMOD, _) => {
                Place::Thread(image.word_at(address.wrapping_add(8)).map_or(0, u64::from_le_bytes))
            }
            (_, elf::R_X86_64_TPOFF64 | elf::R_X86_64_TLSDESC, _)
            | (_, elf::R_AARCH64_TLS_TPREL | elf::R_AARCH64_TLSDESC, _) => Place::Thread(0),
            _ => Place::At(0),
        };
        image.fixups.insert(address, Fixup::pointer(place.plus(relocation.addend())));
    }
    for section in file.elf_section_table().iter() {
        for address in section.relr(LE, file.data())?.into_iter().flatten() {
            let value = image.word_at(address).map(u64::from_le_bytes);
            image.fixups.extend(value.map(|value| (address, Fixup::pointer(Place::At(value)))));
        }
    }
    Ok(())
}

fn kind_of(relocation: &Relocation) -> elf::RelocationType {
    match relocation.flags() {
        RelocationFlags::Elf { r_type } => r_type,
        _ => elf::R_X86_64_NONE,
    }
}
