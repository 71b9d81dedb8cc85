//! Decodes x86-64, and prints it in Intel's syntax.

use std::cell::Cell;
use std::rc::Rc;

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Formatter, Instruction, InstructionInfoFactory, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpAccess, OpKind, Register as Named, SymbolResolver, SymbolResult,
};

use super::image::{Image, Place, Role};
use super::step::{Access, Action, Flow, HOLES, Holder, Reference, Register, Step, Usage, Value};

/// rax, rcx, rdx, rsi, rdi and r8 to r11.
const LOST_IN_A_CALL: u32 = 0b1111_1100_0111;

pub(super) fn decode(image: &Image, start: u64, bytes: &[u8]) -> Vec<Step> {
    let mut decoder = Decoder::with_ip(64, bytes, start, DecoderOptions::NONE);
    let (mut factory, mut steps) =
        (InstructionInfoFactory::new(), Vec::<Step>::with_capacity(bytes.len() / 4));
    // Mach-O keeps a function's jump tables at its end.
    let mut end = start.wrapping_add(bytes.len() as u64);
    while decoder.can_decode() && decoder.ip() < end {
        let instruction = decoder.decode();
        let fields = decoder.get_constant_offsets(&instruction);
        let field = |has: bool, offset: usize| has.then(|| instruction.ip().wrapping_add(offset as u64));
        let displacement = field(fields.has_displacement(), fields.displacement_offset());
        let immediate = field(fields.has_immediate(), fields.immediate_offset());
        let mut step = Step {
            address: instruction.ip(),
            length: instruction.len() as u8,
            flow: flow_of(&instruction),
            usage: usage_of(&instruction),
            is_padding: instruction.mnemonic() == Mnemonic::Nop,
            ..Step::default()
        };
        let reader = Reader { image, instruction: &instruction };
        if instruction.op0_kind() == OpKind::NearBranch64 {
            let place = reader.fixed_up(immediate).map_or(Place::At(instruction.near_branch64()), |it| it.0);
            step.action = Action::Direct(Reference { place, access: Access::Branch });
        } else if !step.is_padding {
            step.action = reader.action(displacement);
            step.immediate = reader.immediate(immediate, fields.immediate_size());
        }
        let is_written =
            |access| !matches!(access, OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess);
        let used = factory.info(&instruction).used_registers().iter();
        step.written = used.filter(|it| is_written(it.access())).fold(0, |all, it| all | bit(it.register()));
        if step.flow == Flow::Call {
            step.written |= LOST_IN_A_CALL;
        }
        if let Action::Direct(Reference { place: Place::At(table), access: Access::Address(_) }) = step.action
            && (step.end()..end).contains(&table)
            && matches!(image.distant_place(table, table), Some(Place::At(to)) if (start..table).contains(&to))
        {
            end = table;
        }
        if instruction.segment_prefix() == Named::FS {
            name_thread_offset(image, &instruction, &mut steps);
        }
        steps.push(step);
    }
    steps
}

/// A linker may turn the load of a thread's variable's offset into a number, which `fs:[register]` then uses.
fn name_thread_offset(image: &Image, user: &Instruction, earlier: &mut [Step]) {
    let Some(base) = number(user.memory_base()) else { return };
    let Some(step) = earlier.iter_mut().rfind(|step| step.writes(base)) else { return };
    if let [0x48 | 0x49, 0xc7, 0xc0..=0xc7, a, b, c, d, ..] = *image.bytes_from(step.address) {
        let offset = image.thread.pointer.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into());
        step.immediate = step.immediate.or((offset < image.thread.size).then_some(Place::Thread(offset)));
    }
}

struct Reader<'a> {
    image: &'a Image,
    instruction: &'a Instruction,
}

impl Reader<'_> {
    /// The place that the field is given, and whether by way of a slot.
    fn fixed_up(&self, field: Option<u64>) -> Option<(Place, bool)> {
        let (field, fixup) = field.and_then(|field| self.image.fixups.get_key_value(&field))?;
        let rest = if fixup.is_relative { self.instruction.next_ip().wrapping_sub(*field) } else { 0 };
        Some((fixup.place.plus(rest as i64), fixup.is_indirect))
    }

    fn action(&self, field: Option<u64>) -> Action {
        let Self { image, instruction } = *self;
        let first = number(instruction.op0_register()).filter(|_| instruction.op0_register().is_gpr64());
        if !instruction.op_kinds().any(|kind| kind == OpKind::Memory) {
            return match (instruction.mnemonic(), first, number(instruction.op1_register())) {
                (Mnemonic::Mov, Some(to), Some(from)) => {
                    Action::Copy { from: Holder::Register(from), to: Holder::Register(to) }
                }
                _ => Action::None,
            };
        }
        let (base, displacement) = (instruction.memory_base(), instruction.memory_displacement64());
        let is_exact = matches!(base, Named::None | Named::RIP) && instruction.memory_index() == Named::None;
        let size = Access::Memory(instruction.memory_size().size().min(64) as u8);
        let access = if instruction.mnemonic() == Mnemonic::Lea { Access::Address(first) } else { size };
        let direct = |place| {
            Action::Direct(Reference { place, access: if is_exact { access } else { Access::Indexed } })
        };
        let of_thread = image.thread.pointer.wrapping_add(displacement);
        match self.fixed_up(field) {
            Some((place, true)) => Action::Direct(Reference { place, access: Access::Slot }),
            Some((place, false)) => direct(place),
            None if instruction.segment_prefix() == Named::FS => match first {
                _ if field.is_some() && of_thread < image.thread.size => direct(Place::Thread(of_thread)),
                Some(to) if is_exact && displacement == 0 && instruction.mnemonic() == Mnemonic::Mov => {
                    Action::Set(Holder::Register(to), Value::Thread(image.thread.pointer))
                }
                _ => Action::None,
            },
            None if base == Named::RIP || self.is_address(displacement) => direct(Place::At(displacement)),
            None => number(base).filter(|_| field.is_some()).map_or(Action::None, |base| Action::Based {
                base,
                offset: displacement as i64,
                access,
            }),
        }
    }

    fn immediate(&self, field: Option<u64>, size: usize) -> Option<Place> {
        let value = || {
            let takes_addresses = matches!(
                self.instruction.mnemonic(),
                Mnemonic::Mov | Mnemonic::Push | Mnemonic::Cmp | Mnemonic::Add | Mnemonic::Sub
            );
            let last = self.instruction.op_count().checked_sub(1).filter(|_| takes_addresses && size >= 4)?;
            self.instruction.try_immediate(last).ok().filter(|&value| self.is_address(value)).map(Place::At)
        };
        self.fixed_up(field).map(|(place, _)| place).or_else(value)
    }

    /// Only a program that is loaded at one address has addresses as numbers.
    fn is_address(&self, value: u64) -> bool {
        let starts_something = || self.image.symbol_at(value).is_some_and(|symbol| symbol.address == value);
        self.image.is_fixed
            && match self.image.role_at(value) {
                Some(Role::Code) => starts_something(),
                Some(_) => true,
                // One past the last variable of a section.
                None => {
                    self.image.role_at(value.wrapping_sub(1)) == Some(Role::Variables)
                        || self.image.markers.contains_key(&value)
                }
            }
    }
}

fn number(register: Named) -> Option<Register> {
    register.is_gpr().then(|| register.full_register().number() as Register)
}

fn bit(register: Named) -> u32 {
    number(register).map_or(0, |number| 1 << number)
}

fn flow_of(instruction: &Instruction) -> Flow {
    match instruction.flow_control() {
        FlowControl::Call | FlowControl::IndirectCall => Flow::Call,
        FlowControl::ConditionalBranch | FlowControl::XbeginXabortXend => Flow::Branch,
        FlowControl::UnconditionalBranch => Flow::Jump,
        FlowControl::IndirectBranch => Flow::Indirect,
        FlowControl::Return | FlowControl::Exception => Flow::End,
        FlowControl::Next | FlowControl::Interrupt => Flow::Next,
    }
}

fn usage_of(instruction: &Instruction) -> Usage {
    let both = bit(instruction.op0_register()) | bit(instruction.op1_register());
    match (instruction.mnemonic(), number(instruction.memory_base())) {
        (Mnemonic::Cmp, _) => Usage::Compares(both),
        (Mnemonic::Add, None) => Usage::Sums(both),
        (Mnemonic::Movsxd, Some(table)) if instruction.memory_index_scale() == 4 => Usage::Indexes(table),
        (Mnemonic::Mov, None) if instruction.op1_kind() == OpKind::Immediate32to64 => {
            Usage::CountsFrom(instruction.immediate32().wrapping_neg())
        }
        _ => Usage::Other,
    }
}

pub(super) struct Printer {
    formatter: IntelFormatter,
    holes: Rc<Cell<[bool; 2]>>,
}

struct Holes(Rc<Cell<[bool; 2]>>);

impl SymbolResolver for Holes {
    fn symbol(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let hole =
            usize::from(!matches!(instruction.op_kind(operand?), OpKind::Memory | OpKind::NearBranch64));
        self.0.get()[hole].then(|| SymbolResult::with_str(address, HOLES[hole]))
    }
}

impl Printer {
    pub fn new() -> Self {
        let holes = Rc::new(Cell::new([false; 2]));
        let mut formatter = IntelFormatter::with_options(Some(Box::new(Holes(holes.clone()))), None);
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_space_after_operand_separator(true);
        options.set_show_branch_size(false);
        options.set_memory_size_options(MemorySizeOptions::Always);
        Self { formatter, holes }
    }

    /// With those of the `HOLES` that are asked for.
    pub fn text(&mut self, image: &Image, step: &Step, holes: [bool; 2]) -> String {
        let bytes = image.bytes_from(step.address).get(..step.length.into()).unwrap_or_default();
        let instruction = Decoder::with_ip(64, bytes, step.address, DecoderOptions::NONE).decode();
        if instruction.is_invalid() {
            return bytes.iter().fold(".byte".into(), |text, byte| format!("{text} {byte:#04x}"));
        }
        self.holes.set(holes);
        let mut text = String::new();
        self.formatter.format(&instruction, &mut text);
        text
    }
}
