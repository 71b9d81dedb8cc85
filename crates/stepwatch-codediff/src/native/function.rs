//! One function's instructions as text, with labels for its own addresses and names for all others.

use std::fmt::Write;
use std::ops::Range;

use super::image::{Machine, Place, Role};
use super::program::{Program, decode};
use super::step::{Access, Flow, HOLES, Reference, Step, Usage, index_of, table_of_distances, usages};
use super::{arm, flow, x86};
use crate::code::Code;

pub(super) struct Function<'a> {
    program: &'a Program,
    addresses: Range<u64>,
    steps: Vec<Step>,
}

impl<'a> Function<'a> {
    pub fn new(program: &'a Program, addresses: Range<u64>) -> Self {
        Self { steps: decode(&program.image, &addresses), program, addresses }
    }

    fn printer(&self) -> impl FnMut(&Step, [bool; 2]) -> String {
        let image = &self.program.image;
        let mut of_x86 = (image.machine == Machine::X86).then(x86::Printer::new);
        move |step, holes| match &mut of_x86 {
            Some(printer) => printer.text(image, step, holes),
            None => arm::text(image, step, holes[0]),
        }
    }

    /// As a disassembler shows it.
    pub fn text(&self) -> String {
        let mut print = self.printer();
        self.steps.iter().fold(String::new(), |mut text, step| {
            let _ = writeln!(text, "{:4x}: {}", step.address - self.addresses.start, print(step, [false; 2]));
            text
        })
    }

    pub fn code(&self) -> Code {
        self.lines(self.printer())
    }

    /// Its code, with the bytes in place of the text of each instruction that refers to nothing. That is most of them.
    pub fn sketch(&self) -> Code {
        let mut print = self.printer();
        self.lines(|step, holes| {
            if holes.contains(&true) {
                return print(step, holes);
            }
            let bytes = self.program.image.bytes_from(step.address).iter().take(step.length.into());
            let mut text = String::with_capacity(2 * usize::from(step.length));
            text.extend(bytes.flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| char::from(b'A' + digit)));
            text
        })
    }

    fn lines(&self, mut print: impl FnMut(&Step, [bool; 2]) -> String) -> Code {
        let references = flow::references(&self.program.image, &self.steps);
        // Padding gets no line, so a branch to it leads to what follows.
        let mut lines = vec![0];
        self.steps.iter().for_each(|step| lines.push(lines[lines.len() - 1] + usize::from(!step.is_padding)));
        let line_of = |place: Place| match place {
            Place::At(address) => index_of(&self.steps, address).map(|step| lines[step]),
            _ => None,
        };
        let (mut code, mut tables) = (Code::default(), Vec::new());
        for (at, step) in self.steps.iter().enumerate().filter(|(_, step)| !step.is_padding) {
            let immediate = step.immediate.map(|place| Reference { place, access: Access::Address(None) });
            let holes = [references[at], immediate];
            let (mut text, mut targets) = (print(step, holes.map(|it| it.is_some())), Vec::new());
            for (hole, reference) in HOLES.into_iter().zip(holes) {
                let Some(reference) = reference.filter(|_| text.contains(hole)) else { continue };
                let is_jump = reference.access == Access::Branch && step.flow != Flow::Call;
                let is_own_start = reference.place == Place::At(self.addresses.start);
                let name = if let Some(line) = line_of(reference.place).filter(|_| is_jump || !is_own_start) {
                    targets.push(line);
                    Code::TARGET.into()
                } else if let Some(cases) = self.jump_table(reference) {
                    tables.extend((!tables.contains(&cases)).then_some(cases));
                    "<jump table>".into()
                } else if let Some(table) = table_of_distances(&self.steps, at, reference) {
                    self.program.distant_constants(table)
                } else {
                    let end = self.end_of_array(at, reference, &references);
                    end.unwrap_or_else(|| self.program.name_of(reference))
                };
                text = text.replacen(hole, &name, 1);
            }
            code.push(&text, targets);
        }
        for (number, &place) in tables.iter().flat_map(|cases| cases.iter().enumerate()) {
            let elsewhere = || self.program.name_of(Reference { place, access: Access::Branch });
            let name = line_of(place).map_or_else(elsewhere, |_| Code::TARGET.into());
            code.push(&format!("case {number}, {name}"), line_of(place));
        }
        code
    }

    /// Where its cases lead, if the reference is to a table of addresses or distances, some of them in this function.
    fn jump_table(&self, reference: Reference) -> Option<Vec<Place>> {
        let (Place::At(table), Access::Address(_) | Access::Indexed) = (reference.place, reference.access)
        else {
            return None;
        };
        let image = &self.program.image;
        let length = match image.role_at(table)? {
            Role::Code if self.addresses.contains(&table) => self.addresses.end - table,
            Role::Constants => self.program.constant_at(table).len() as u64,
            _ => return None,
        };
        // A case that cannot happen may lead to the end of its function, and so of its section.
        let is_code = |place: &Place| matches!(*place, Place::At(to) if to == self.addresses.end || image.role_at(to) == Some(Role::Code));
        let is_own = |place: &Place| matches!(*place, Place::At(to) if to != self.addresses.start && index_of(&self.steps, to).is_some());
        let entries = |size: u64| (0..length / size).map(move |entry| table + size * entry);
        let pointers: Vec<_> =
            entries(8).map_while(|entry| image.pointer_at(entry).filter(is_code)).collect();
        let distances =
            || entries(4).map_while(|entry| image.distant_place(table, entry).filter(is_code)).collect();
        let cases = if pointers.is_empty() { distances() } else { pointers };
        // Which function comes next is the linker's choice.
        let settled =
            |place: &Place| if *place == Place::At(self.addresses.end) { Place::Page } else { *place };
        cases.iter().any(is_own).then(|| cases.iter().map(settled).collect())
    }

    /// A loop compares its pointer with the end of an array, which is also the start of whatever comes next.
    fn end_of_array(&self, at: usize, reference: Reference, all: &[Option<Reference>]) -> Option<String> {
        let (Place::At(address), Access::Address(_) | Access::Indexed) = (reference.place, reference.access)
        else {
            return None;
        };
        let image = &self.program.image;
        let array = image
            .symbol_at(address.checked_sub(1)?)
            .filter(|it| it.size > 0 && it.address + it.size == address)?;
        let is_inside =
            |place: Place| matches!(place, Place::At(it) if (array.address..address).contains(&it));
        let mut places =
            all.iter().flatten().map(|it| it.place).chain(self.steps.iter().filter_map(|it| it.immediate));
        let is_end = match reference.access {
            Access::Address(Some(register)) => {
                let compares = |it| matches!(it, Usage::Compares(both) if both & 1 << register != 0);
                usages(&self.steps, at, register).any(compares) && places.any(is_inside)
            }
            Access::Address(None) if matches!(self.steps[at].usage, Usage::Compares(_)) => {
                places.any(is_inside)
            }
            Access::Indexed => {
                self.steps[..at].iter().any(|step| step.usage == Usage::CountsFrom(array.size as u32))
            }
            _ => false,
        };
        let name = array.name.filter(|_| is_end && !array.is_function)?;
        Some(format!("{}+{:#x}", image.names.shown(name), array.size))
    }
}
