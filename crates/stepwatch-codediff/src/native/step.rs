//! What one instruction does with addresses, in terms that both machines share.

use super::image::Place;

/// Stand in an instruction's text for what its `action` and its `immediate` refer to.
pub(super) const HOLES: [&str; 2] = ["\u{2}", "\u{3}"];

/// The number of a general register.
pub(super) type Register = u8;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Step {
    pub address: u64,
    pub length: u8,
    pub flow: Flow,
    pub action: Action,
    /// An address that stands as a number, beside any that the action has.
    pub immediate: Option<Place>,
    /// One bit for each register that it writes.
    pub written: u32,
    pub usage: Usage,
    /// It only pads.
    pub is_padding: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Flow {
    #[default]
    Next,
    Call,
    /// To the place of its action, or else to the next instruction.
    Branch,
    Jump,
    /// To an address in a register or in memory.
    Indirect,
    End,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Action {
    #[default]
    None,
    /// The instruction says by itself what it refers to.
    Direct(Reference),
    /// It refers to something if the base is known to hold an address.
    Based {
        base: Register,
        offset: i64,
        access: Access,
    },
    Set(Holder, Value),
    Copy {
        from: Holder,
        to: Holder,
    },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Reference {
    pub place: Place,
    pub access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Branch,
    /// It takes the address, into this register if into any.
    Address(Option<Register>),
    /// It adds a register to the address.
    Indexed,
    /// It reads or writes so many bytes.
    Memory(u8),
    /// It reads a pointer to the place from a slot that the linker has yet to make.
    Slot,
    /// It adds the upper part of an offset into this register.
    Upper(Register),
}

/// How an instruction uses registers, where that tells what the address in one is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Usage {
    #[default]
    Other,
    /// These have one bit for each register.
    Compares(u32),
    Sums(u32),
    /// It loads a signed four-byte entry of the table that is in this register.
    Indexes(Register),
    /// It sets a register to minus this, from which a loop may count up to zero.
    CountsFrom(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Register(Register),
    /// A base register and an offset.
    Stack(Register, i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    /// What `adrp` gives: of no use but as the base of a later instruction.
    Page(u64),
    Address(u64),
    Thread(u64),
}

impl Step {
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.length.into())
    }

    pub fn writes(&self, register: Register) -> bool {
        self.written & 1 << register != 0
    }

    pub fn branch_target(&self) -> Option<u64> {
        match self.action {
            Action::Direct(Reference { place: Place::At(target), access: Access::Branch }) => Some(target),
            _ => None,
        }
    }
}

pub(super) fn index_of(steps: &[Step], address: u64) -> Option<usize> {
    steps.binary_search_by_key(&address, |step| step.address).ok()
}

/// How the steps after `at` use the register, until one has overwritten it.
pub(super) fn usages(steps: &[Step], at: usize, register: Register) -> impl Iterator<Item = Usage> {
    let later = &steps[at + 1..];
    let count = later.iter().position(|step| step.writes(register)).map_or(later.len(), |last| last + 1);
    later[..count].iter().map(|step| step.usage)
}

/// The address that this step takes, if it is then added to one of the entries there.
pub(super) fn table_of_distances(steps: &[Step], at: usize, reference: Reference) -> Option<u64> {
    let (Place::At(table), Access::Address(Some(register))) = (reference.place, reference.access) else {
        return None;
    };
    let mut usages = usages(steps, at, register).skip_while(|&it| it != Usage::Indexes(register));
    usages.any(|it| matches!(it, Usage::Sums(both) if both & 1 << register != 0)).then_some(table)
}
