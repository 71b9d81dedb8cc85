//! ELF and Mach-O files for x86-64 and AArch64: programs, libraries, objects, and archives of those.
//!
//! `elf` and `macho` make an `image`. `x86` and `arm` decode each `function` into `step`s, `flow` finds what they refer
//! to, and `places` and `constants` name that in words which do not depend on where the linker put it.

mod arm;
mod constants;
mod elf;
mod flow;
mod function;
mod image;
mod macho;
mod names;
mod places;
mod program;
mod step;
mod x86;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::read::macho::{FatArch, MachOFatFile};
use object::{Architecture, FileKind, Object};

use self::function::Function;
use self::image::{Image, Machine};
use self::program::Program;
use crate::code::Code;
use crate::file::{Body, CodeFile, Kind, Source};
use crate::{Error, Metric, Metrics};

/// A universal file holds archives, and those hold objects.
const MOST_NESTING: usize = 2;
/// Bare, and in Apple's wrapper.
const BITCODE: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

enum Problem {
    /// Completes "it is ...".
    Unsupported(String),
    Damaged(String),
}

impl From<object::Error> for Problem {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

pub(crate) fn is_native(head: &[u8]) -> bool {
    match head {
        [0x7f, b'E', b'L', b'F', ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => true,
        // Java's classes start alike, and go on with a version that is no count of architectures.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, count, ..] => *count < 20,
        _ => head.starts_with(b"!<arch>\n"),
    }
}

pub(crate) fn read(path: &Path, bytes: &[u8]) -> Result<CodeFile, Error> {
    let images = images(bytes, 0).map_err(|problem| match problem {
        Problem::Unsupported(what) => {
            Error::new(path, format!("is {what}; give 64-bit ELF or Mach-O code for x86-64 or AArch64"))
        }
        Problem::Damaged(how) => {
            Error::new(path, format!("is damaged or cut short ({how}); build or copy it again"))
        }
    })?;
    let is_stripped = images.iter().any(|image| image.is_stripped);
    let is_universal = images.iter().any(|image| image.machine != images[0].machine);
    let sections = images.iter().flat_map(|image| image.section_sizes.iter().cloned()).collect();
    let programs: Vec<Program> = images.into_iter().filter(|_| !is_stripped).map(Program::new).collect();
    let (mut bodies, mut functions) = (Vec::new(), Vec::new());
    for (place, program) in programs.iter().enumerate() {
        let suffix = match program.image.machine {
            _ if !is_universal => "",
            Machine::X86 => " (x86-64)",
            Machine::Arm => " (AArch64)",
        };
        for extent in &program.functions {
            let mut metrics = Metrics::of_size(extent.addresses.end - extent.addresses.start);
            metrics[Metric::InstrCount] = extent.instructions as f64;
            let name = format!("{}{suffix}", program.image.names.shown(extent.name)).into();
            let number = functions.len() as u64;
            bodies.push(Body { name, metrics, fingerprints: None, place: number..number + 1 });
            functions.push((place, extent.addresses.clone()));
        }
    }
    let stripped = "is stripped of its symbols, so only the sizes of sections are compared; build it with them to see functions";
    let has_code = is_stripped || !bodies.is_empty();
    Ok(CodeFile {
        kind: if is_stripped { Kind::Stripped } else { Kind::Binary },
        metrics: [Metric::CodeSize, Metric::InstrCount]
            [..usize::from(has_code) + usize::from(!bodies.is_empty())]
            .into(),
        bodies,
        sections,
        notes: is_stripped.then(|| stripped.into()).into_iter().collect(),
        fingerprint: xxhash_rust::xxh3::xxh3_64(bytes),
        addresses: Vec::new(),
        source: Box::new(Functions { programs, functions }),
    })
}

fn images(bytes: &[u8], depth: usize) -> Result<Vec<Image>, Problem> {
    let parts = match FileKind::parse(bytes)? {
        kind @ (FileKind::Elf64 | FileKind::MachO64) => {
            let file = object::File::parse(bytes)?;
            let machine = match file.architecture() {
                Architecture::X86_64 => Machine::X86,
                Architecture::Aarch64 if file.is_little_endian() => Machine::Arm,
                other => return Err(Problem::Unsupported(format!("code for another processor ({other:?})"))),
            };
            let image =
                if kind == FileKind::Elf64 { elf::read(bytes, machine) } else { macho::read(bytes, machine) };
            return Ok(vec![image?]);
        }
        FileKind::Archive if depth < MOST_NESTING => {
            let members = ArchiveFile::parse(bytes)?.members().map(|member| member?.data(bytes));
            members.collect::<Result<Vec<_>, _>>()?
        }
        FileKind::MachOFat32 if depth == 0 => slices::<object::macho::FatArch32>(bytes)?,
        FileKind::MachOFat64 if depth == 0 => slices::<object::macho::FatArch64>(bytes)?,
        _ => return Err(Problem::Unsupported("32-bit code".into())),
    };
    if parts.iter().any(|part| BITCODE.iter().any(|magic| part.starts_with(magic))) {
        return Err(Problem::Unsupported(
            "an archive with LLVM bitcode, which only linking turns into code".into(),
        ));
    }
    let mut all = Vec::new();
    for part in parts.into_iter().filter(|part| is_native(part)) {
        all.extend(images(part, depth + 1)?);
    }
    if all.is_empty() { Err(Problem::Unsupported("an archive without machine code".into())) } else { Ok(all) }
}

fn slices<Arch: FatArch>(bytes: &[u8]) -> Result<Vec<&[u8]>, object::Error> {
    let is_known = |it: &&Arch| matches!(it.architecture(), Architecture::X86_64 | Architecture::Aarch64);
    MachOFatFile::<Arch>::parse(bytes)?.arches().iter().filter(is_known).map(|it| it.data(bytes)).collect()
}

struct Functions {
    programs: Vec<Program>,
    /// The program and the addresses of each body.
    functions: Vec<(usize, Range<u64>)>,
}

impl Functions {
    fn at(&self, place: &Range<u64>) -> Function<'_> {
        let (program, addresses) = &self.functions[place.start as usize];
        Function::new(&self.programs[*program], addresses.clone())
    }
}

impl Source for Functions {
    fn code(&self, place: &Range<u64>) -> Result<Code, Error> {
        Ok(self.at(place).code())
    }

    fn text(&self, place: &Range<u64>) -> Result<String, Error> {
        Ok(self.at(place).text())
    }

    fn sketch(&self, place: &Range<u64>) -> Option<Code> {
        Some(self.at(place).sketch())
    }

    fn shapes(&self) -> Vec<(&str, u32)> {
        let mut shapes = Vec::new();
        for Program { image, functions, .. } in &self.programs {
            let whole = functions.iter().filter(|it| !image.names.mangled(it.name).contains(".cold"));
            shapes.extend(whole.map(|it| (image.names.shown(it.name), it.shape)));
        }
        shapes
    }

    fn tell_apart(&mut self, shapes: &BTreeSet<(String, u32)>) {
        for Program { image, functions, tags, .. } in &mut self.programs {
            let listed =
                functions.iter().filter(|it| shapes.contains(&(image.names.shown(it.name).into(), it.shape)));
            tags.extend(listed.map(|it| (it.addresses.start, it.shape)));
        }
    }
}
