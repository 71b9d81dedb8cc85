//! Decodes AArch64. The bit patterns are those of "A64 instruction set encoding" in Arm's reference manual.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Operand};

use super::image::{Image, Place, Role};
use super::step::{Access, Action, Flow, HOLES, Holder, Reference, Register, Step, Usage, Value};

const NOP: u32 = 0xd503_201f;
const READ_THREAD_POINTER: u32 = 0xd53b_d040;
/// x0 to x18, and x30.
const LOST_IN_A_CALL: u32 = 0x4007_ffff;
const FRAME: Register = 29;
const STACK: Register = 31;

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    fn is(self, mask: u32, pattern: u32) -> bool {
        self.0 & mask == pattern
    }

    fn bits(self, lowest: u32, count: u32) -> u32 {
        self.0 >> lowest & ((1 << count) - 1)
    }

    fn signed(self, lowest: u32, count: u32) -> i64 {
        ((self.0 << (32 - lowest - count)) as i32 >> (32 - count)).into()
    }

    fn register(self, lowest: u32) -> Register {
        self.bits(lowest, 5) as Register
    }

    fn is_adrp(self) -> bool {
        self.is(0x9f00_0000, 0x9000_0000)
    }

    fn is_add(self) -> bool {
        self.is(0xff80_0000, 0x9100_0000)
    }

    fn is_load_or_store(self) -> bool {
        self.is(0x0a00_0000, 0x0800_0000)
    }

    fn is_literal_load(self) -> bool {
        self.is(0x3b00_0000, 0x1800_0000)
    }

    /// Of `adr`, or in pages of `adrp`.
    fn distance(self) -> i64 {
        self.signed(5, 19) << 2 | i64::from(self.bits(29, 2))
    }

    fn decoded(self) -> Option<Instruction> {
        InstDecoder::default().decode(&mut U8Reader::new(&self.0.to_le_bytes())).ok()
    }
}

/// The instruction as the compiler wrote it. To avoid erratum 843419 of the Cortex-A53, a linker moves a load that
/// stands at the edge of a page out to a stub, or turns the `adrp` before it into an `adr`.
fn word_at(image: &Image, address: u64) -> Word {
    let read = |address| Word(image.word_at(address).map_or(0, u32::from_le_bytes));
    let target = |address: u64| {
        let word = read(address);
        word.is(0xfc00_0000, 0x1400_0000).then(|| address.wrapping_add_signed(word.signed(0, 26) << 2))
    };
    let word = read(address);
    let is_at_edge = !image.is_object && (address.wrapping_add(8) & 0xfff) < 0x14;
    if is_at_edge
        && word.is(0x9f00_0000, 0x1000_0000)
        && address.wrapping_add_signed(word.distance()) & 0xfff == 0
    {
        let pages = (((address & 0xfff) as i64 + word.distance()) >> 12) as u32;
        return Word(0x9000_0000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | word.bits(0, 5));
    }
    let is_stub = |&stub: &u64| {
        target(stub.wrapping_add(4)) == Some(address.wrapping_add(4))
            && read(stub).is_load_or_store()
            && image.symbol_at(stub).is_none_or(|symbol| symbol.address == stub)
    };
    is_at_edge.then(|| target(address).filter(is_stub)).flatten().map_or(word, read)
}

pub(super) fn decode(image: &Image, start: u64, bytes: &[u8]) -> Vec<Step> {
    let addresses = (0..bytes.len() as u64 / 4).map(|index| start.wrapping_add(4 * index));
    let mut steps: Vec<Step> = addresses.map(|address| step_at(image, address)).collect();
    // A linker writes the offset of a thread's variable upper half first, which a compiler does with no constant.
    for index in 1..steps.len() {
        let [upper, lower] = [index - 1, index].map(|index| word_at(image, steps[index].address));
        let offset = image.thread.pointer.wrapping_add((upper.bits(5, 16) << 16 | lower.bits(5, 16)).into());
        if upper.is(0xffe0_0000, 0xd2a0_0000)
            && lower.is(0xffe0_0000, 0xf280_0000)
            && offset < image.thread.size
        {
            for (index, place) in [(index - 1, Place::Page), (index, Place::Thread(offset))] {
                steps[index].action = Action::Direct(Reference { place, access: Access::Address(None) });
            }
        }
    }
    steps
}

fn step_at(image: &Image, address: u64) -> Step {
    let word = word_at(image, address);
    let (flow, distance) = flow_of(word);
    let direct =
        |distance, access| Action::Direct(Reference { place: Place::At(address).plus(distance), access });
    let mut action = match distance {
        Some(distance) => direct(distance << 2, Access::Branch),
        None if word.is_adrp() => {
            let page = (address & !0xfff).wrapping_add_signed(word.distance() << 12);
            Action::Set(Holder::Register(word.register(0)), Value::Page(page))
        }
        None if word.is(0x9f00_0000, 0x1000_0000) => {
            direct(word.distance(), Access::Address(Some(word.register(0))))
        }
        None if word.is_literal_load() => {
            direct(word.signed(5, 19) << 2, Access::Memory(4 << (word.bits(30, 2) % (2 + word.bits(26, 1)))))
        }
        None if word.is(!0x1f, READ_THREAD_POINTER) && !image.is_object => {
            Action::Set(Holder::Register(word.register(0)), Value::Thread(image.thread.pointer))
        }
        None => action_of(word),
    };
    // The call that ends the search for a thread's variable has a fixup and no field.
    if let Some(fixup) = image.fixups.get(&address).filter(|_| distance.is_some() || flow == Flow::Next) {
        let access = match action {
            _ if fixup.is_indirect => Access::Slot,
            Action::Direct(Reference { access, .. }) | Action::Based { access, .. } => access,
            _ => Access::Address(None),
        };
        action = Action::Direct(Reference {
            place: if word.is_adrp() { Place::Page } else { fixup.place },
            access,
        });
    }
    let is_padding = word.0 == NOP && image.role_at(address) != Some(Role::Stubs);
    let (written, usage) = (written_by(word, flow), usage_of(word));
    Step { address, length: 4, flow, action, immediate: None, written, usage, is_padding }
}

/// With the distance to the target, in instructions.
fn flow_of(word: Word) -> (Flow, Option<i64>) {
    match word {
        _ if word.is(0xfc00_0000, 0x1400_0000) => (Flow::Jump, Some(word.signed(0, 26))),
        _ if word.is(0xfc00_0000, 0x9400_0000) => (Flow::Call, Some(word.signed(0, 26))),
        _ if word.is(0xff00_0000, 0x5400_0000) || word.is(0x7e00_0000, 0x3400_0000) => {
            (Flow::Branch, Some(word.signed(5, 19)))
        }
        _ if word.is(0x7e00_0000, 0x3600_0000) => (Flow::Branch, Some(word.signed(5, 14))),
        _ if word.is(0xfee0_0000, 0xd600_0000) => (Flow::Indirect, None),
        _ if word.is(0xfee0_0000, 0xd620_0000) => (Flow::Call, None),
        // `ret`, `brk` and `udf`.
        _ if word.is(0xfe00_0000, 0xd600_0000) || word.is(0xffe0_0000, 0xd420_0000) || word.0 >> 16 == 0 => {
            (Flow::End, None)
        }
        _ => (Flow::Next, None),
    }
}

fn action_of(word: Word) -> Action {
    let (first, base, is_vector) = (word.register(0), word.register(5), word.bits(26, 1) == 1);
    let scale = if is_vector && word.bits(23, 1) == 1 { 4 } else { word.bits(30, 2) };
    let (offset, size) = match word {
        _ if word.is_add() && word.bits(22, 1) == 1 => {
            return Action::Based {
                base,
                offset: (word.bits(10, 12) << 12).into(),
                access: Access::Upper(first),
            };
        }
        _ if word.is_add() => {
            return Action::Based {
                base,
                offset: word.bits(10, 12).into(),
                access: Access::Address(Some(first)),
            };
        }
        _ if word.is(0xffe0_ffe0, 0xaa00_03e0) => {
            return Action::Copy { from: Holder::Register(word.register(16)), to: Holder::Register(first) };
        }
        // A scaled offset, an unscaled one, and a pair. None of them changes its base.
        _ if word.is(0x3b00_0000, 0x3900_0000) => (i64::from(word.bits(10, 12) << scale), 1 << scale),
        _ if word.is(0x3b20_0c00, 0x3800_0000) => (word.signed(12, 9), 1 << scale),
        _ if word.is(0x3b80_0000, 0x2900_0000) => {
            let scale = 2 + if is_vector { word.bits(30, 2) } else { word.bits(31, 1) };
            (word.signed(15, 7) << scale, 2 << scale)
        }
        _ => return Action::None,
    };
    let (register, slot) = (Holder::Register(first), Holder::Stack(base, offset as i32));
    let is_spill = matches!(base, FRAME | STACK) && word.is(0xfe80_0000, 0xf800_0000);
    match word.bits(22, 1) {
        0 if is_spill => Action::Copy { from: register, to: slot },
        _ if is_spill => Action::Copy { from: slot, to: register },
        _ => Action::Based { base, offset, access: Access::Memory(size) },
    }
}

fn written_by(word: Word, flow: Flow) -> u32 {
    let when = |is_so: bool, lowest| u32::from(is_so) << word.register(lowest);
    if word.is_load_or_store() {
        let (is_single, is_pair) = (word.is(0x3800_0000, 0x3800_0000), word.is(0x3800_0000, 0x2800_0000));
        let is_atomic = word.is(0x3f20_0c00, 0x3820_0000);
        let loads = word.bits(22, 1 + u32::from(is_single)) != 0 || word.is_literal_load() || is_atomic;
        let loads = loads && word.bits(26, 1) == 0;
        let moves_base = word.is(0x3b20_0400, 0x3800_0400) || !is_single && word.is(0x0080_0000, 0x0080_0000);
        return when(loads, 0) | when(loads && is_pair, 10) | when(moves_base && !word.is_literal_load(), 5);
    }
    match flow {
        Flow::Call => LOST_IN_A_CALL,
        // `ccmp` has flags where others have a register.
        Flow::Next if word.is(0x1fe0_0000, 0x1a40_0000) => 0,
        Flow::Next if word.is(0x0e00_0000, 0x0e00_0000) => {
            when(word.decoded().is_some_and(|it| matches!(it.operands[0], Operand::Register(..))), 0)
        }
        Flow::Next => when(word.bits(27, 2) != 0, 0),
        _ => 0,
    }
}

fn usage_of(word: Word) -> Usage {
    let both = 1 << word.register(5) | 1 << word.register(16);
    match word {
        _ if word.is(0xff20_001f, 0xeb00_001f) => Usage::Compares(both),
        _ if word.is(0xff00_0000, 0x8b00_0000) => Usage::Sums(both),
        _ if word.is(0xffe0_1c00, 0xb8a0_1800) => Usage::Indexes(word.register(5)),
        _ => Usage::Other,
    }
}

/// With the first of the `HOLES` in place of its address, if that is asked for.
pub(super) fn text(image: &Image, step: &Step, has_hole: bool) -> String {
    let (word, hole) = (word_at(image, step.address), HOLES[0]);
    let Some(text) = word.decoded().map(|instruction| instruction.to_string()) else {
        return format!(".inst {:#010x}", word.0);
    };
    match (text.find('['), text.find('$').or(text.find('#'))) {
        _ if !has_hole => text,
        (Some(start), _) => {
            format!("{}, {hole}]", text[..start + text[start..].find([',', ']']).unwrap_or(0)].trim())
        }
        (None, Some(start)) => format!("{}{hole}", &text[..start]),
        (None, None) => format!("{text}, {hole}"),
    }
}
