//! Names what an instruction refers to, in words that stay the same wherever the linker puts it.

use super::flow;
use super::image::{Place, Role, Symbol, covering};
use super::program::{Program, decode};
use super::step::{Access, Flow, Reference};

/// The longest stub, in bytes.
const STUB: u64 = 24;
/// How many pointers are followed from a constant.
const DEPTH: usize = 4;
/// How far before its array an index may start, as in `days[month - 1]`.
const LEAD: u64 = 16;

impl Program {
    pub fn name_of(&self, Reference { place, access }: Reference) -> String {
        let slot = |pointee: Place| format!("{}@got", self.place(pointee, Access::Address(None), DEPTH));
        match place {
            _ if access == Access::Slot => slot(place),
            Place::At(address)
                if matches!(access, Access::Address(_) | Access::Indexed)
                    && self.image.markers.contains_key(&address) =>
            {
                self.image.names.shown(self.image.markers[&address]).into()
            }
            Place::At(address) if self.image.role_at(address) == Some(Role::Slots) => {
                self.image.pointer_at(address).map_or_else(|| "<got>".into(), slot)
            }
            _ => match self.array_after(place, access) {
                Some((array, lead)) => format!("({})-{lead:#x}", self.place(Place::At(array), access, DEPTH)),
                None => self.place(place, access, DEPTH),
            },
        }
    }

    /// The array that is meant by an address just before it, and how far before.
    fn array_after(&self, place: Place, access: Access) -> Option<(u64, u64)> {
        let (Place::At(address), Access::Indexed | Access::Address(_)) = (place, access) else { return None };
        let symbols = &self.image.symbols;
        let array = symbols.get(symbols.partition_point(|it| it.address <= address))?;
        let lead = array.address - address;
        let is_array = |it: &Symbol| it.address == address && it.size > 8;
        let is_before = match access {
            Access::Indexed => !self.image.symbol_at(address).is_some_and(is_array),
            _ => self.image.section_at(address).is_none(),
        };
        (is_before && lead <= LEAD && array.size > lead && !array.is_function)
            .then_some((array.address, lead))
    }

    /// `depth` is how many more pointers may be followed.
    pub(super) fn place(&self, place: Place, access: Access, depth: usize) -> String {
        let image = &self.image;
        let address = match place {
            Place::At(address) => address,
            Place::Page => return "<address>".into(),
            Place::Named(name, offset) => return with_offset(image.names.shown(name), offset),
            Place::Thread(offset) => {
                return self
                    .within(covering(&image.thread.symbols, offset), offset)
                    .unwrap_or("<thread-local>".into());
            }
        };
        let (symbol, Some(section)) = (image.symbol_at(address), image.section_at(address)) else {
            return "<address>".into();
        };
        let named = self.within(symbol, address);
        match section.role {
            Role::Stubs => match self.behind_stub(address).filter(|_| depth > 0) {
                Some(callee) => self.place(callee, access, depth - 1),
                None => "<stub>".into(),
            },
            Role::Code => match symbol.filter(|it| it.address != address).and_then(|it| it.name) {
                // Such as the way back from a function's cold part, which moves with any change before it.
                Some(name) if !matches!(access, Access::Memory(_)) => {
                    format!("<within {}>", image.names.shown(name))
                }
                _ => {
                    let tag = self.tags.get(&address).map(|shape| format!(" #{shape:08x}"));
                    named.unwrap_or("<code>".into()) + &tag.unwrap_or_default()
                }
            },
            Role::Constants if section.name == ".eh_frame" => "<.eh_frame>".into(),
            Role::Constants => self.constant(address, access, symbol.zip(named), depth),
            Role::Variables | Role::Slots => named.unwrap_or_else(|| format!("<{}>", section.name)),
        }
    }

    fn within(&self, symbol: Option<&Symbol>, address: u64) -> Option<String> {
        // An ELF symbol without a size only marks a place, such as `__bss_start`.
        let symbol = symbol.filter(|it| {
            it.size > 0 || it.address == address || it.is_function || self.image.has_padded_sizes
        })?;
        Some(with_offset(self.image.names.shown(symbol.name?), (address - symbol.address) as i64))
    }

    /// A stub jumps through a slot, which the loader fills with the callee's address.
    fn behind_stub(&self, stub: u64) -> Option<Place> {
        let mut steps = decode(&self.image, &(stub..stub.saturating_add(STUB)));
        steps.truncate(steps.iter().position(|step| step.flow == Flow::Indirect)? + 1);
        flow::references(&self.image, &steps).into_iter().flatten().find_map(|reference| match reference {
            Reference { place: Place::At(slot), access: Access::Memory(_) } => self.image.pointer_at(slot),
            _ => None,
        })
    }
}

fn with_offset(name: &str, offset: i64) -> String {
    match offset {
        0 => name.into(),
        1.. => format!("{name}+{offset:#x}"),
        _ => format!("{name}-{:#x}", offset.unsigned_abs()),
    }
}
