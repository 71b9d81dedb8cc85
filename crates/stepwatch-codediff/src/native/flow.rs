//! Follows addresses through a function's registers, to find what an offset from one refers to.
//!
//! AArch64 builds an address from a page and an offset, in instructions that may be far apart, and GCC reaches all
//! the variables of a file from one anchor. Both machines reach a thread's variables from the thread pointer.

use std::collections::BTreeMap;

use super::image::{Image, Machine, Place, Role};
use super::step::{Access, Action, Flow, Holder, Reference, Step, Value, index_of};

/// What each holder is known to hold, and the step that put it there.
type Known = Vec<(Holder, Value, usize)>;

/// What each step refers to.
pub(super) fn references(image: &Image, steps: &[Step]) -> Vec<Option<Reference>> {
    let mut walk = Walk {
        image,
        steps,
        is_target: vec![false; steps.len()],
        before: vec![None; steps.len()],
        pending: Vec::new(),
        doubtful: BTreeMap::new(),
    };
    // Most x86-64 functions put nothing into a register that is worth following.
    let on_its_own = |index| Some(walk.after(index)).filter(|(known, _)| known.is_empty()).map(|(_, it)| it);
    if let Some(references) = (0..steps.len()).map(on_its_own).collect() {
        return references;
    }
    steps.iter().filter_map(|step| target_of(step, steps)).for_each(|target| walk.is_target[target] = true);
    // What no branch leads to is reached through a jump table, or by an exception out of a call.
    let (mut at_jump, mut at_call) = (None, None);
    for (index, step) in steps.iter().enumerate() {
        if walk.before[index].is_none() && !step.is_padding {
            let known = at_jump.or(at_call).map(|from| walk.after(from).0).unwrap_or_default();
            walk.spread(index, known);
        }
        match step.flow {
            Flow::Indirect => at_jump = Some(index),
            Flow::Call => at_call = Some(index),
            _ => {}
        }
    }
    let mut references: Vec<_> = (0..steps.len()).map(|index| walk.after(index).1).collect();
    // An anchor has the address of whatever comes first in the file, so only its uses are named.
    for (index, step) in steps.iter().enumerate() {
        if let Action::Based { base, .. } = step.action
            && let Some((Value::Address(_) | Value::Thread(_), origin)) =
                walk.value_in(index, Holder::Register(base))
            && matches!(steps[origin].action, Action::Based { .. } | Action::Direct(_))
            && references[index].is_some_and(|used| match used.place {
                Place::At(used) => image.symbol_at(used).is_some_and(|symbol| symbol.name.is_some()),
                _ => image.machine == Machine::Arm,
            })
        {
            references[origin] = Some(Reference { place: Place::Page, access: Access::Address(None) });
        }
    }
    references
}

fn target_of(step: &Step, steps: &[Step]) -> Option<usize> {
    index_of(steps, step.branch_target().filter(|_| step.flow != Flow::Call)?)
}

struct Walk<'a> {
    image: &'a Image,
    steps: &'a [Step],
    is_target: Vec<bool>,
    before: Vec<Option<Known>>,
    pending: Vec<usize>,
    /// Labels that follow a call. It may never return, so other ways there come first.
    doubtful: BTreeMap<usize, Known>,
}

impl Walk<'_> {
    fn spread(&mut self, start: usize, known: Known) {
        self.reach(start, known);
        loop {
            while let Some(index) = self.pending.pop() {
                let (step, known) = (&self.steps[index], self.after(index).0);
                if let Some(target) = target_of(step, self.steps) {
                    self.reach(target, known.clone());
                }
                let next = (index + 1..self.steps.len())
                    .find(|&it| self.is_target[it] || !self.steps[it].is_padding);
                match (step.flow, next) {
                    (Flow::Call, Some(next)) if self.is_target[next] => {
                        drop(self.doubtful.insert(next, known))
                    }
                    (Flow::Next | Flow::Call | Flow::Branch, Some(next)) => self.reach(next, known),
                    _ => {}
                }
            }
            match self.doubtful.pop_first() {
                Some((index, known)) if self.before[index].is_none() => self.reach(index, known),
                Some(_) => {}
                None => return,
            }
        }
    }

    /// A page that is used is the same on every way to its use. Other values are kept only if they are.
    fn reach(&mut self, index: usize, known: Known) {
        if let Some(earlier) = &mut self.before[index] {
            let count = earlier.len();
            let agrees = |holder, value| known.iter().any(|it| (it.0, it.1) == (holder, value));
            earlier.retain(|&(holder, value, _)| matches!(value, Value::Page(_)) || agrees(holder, value));
            if earlier.len() == count {
                return;
            }
        } else {
            self.before[index] = Some(known);
        }
        self.pending.push(index);
    }

    fn value_in(&self, index: usize, holder: Holder) -> Option<(Value, usize)> {
        self.before[index]
            .iter()
            .flatten()
            .find(|it| it.0 == holder)
            .map(|&(_, value, origin)| (value, origin))
    }

    fn after(&self, index: usize) -> (Known, Option<Reference>) {
        let step = &self.steps[index];
        let reference = self.reference_of(index);
        let new = match (step.action, reference) {
            (Action::Set(holder, value), _) => Some((holder, Some((value, index)))),
            (Action::Copy { from, to }, _) => Some((to, self.value_in(index, from))),
            (_, Some(Reference { place, access: Access::Address(Some(to)) | Access::Upper(to) })) => {
                Some((Holder::Register(to), self.value_of(place).map(|value| (value, index))))
            }
            _ if step.flow == Flow::Call => {
                self.thread_variables(index).map(|it| (Holder::Register(0), Some(it)))
            }
            _ => None,
        };
        let mut known = self.before[index].clone().unwrap_or_default();
        known.retain(|&(holder, ..)| {
            new.is_none_or(|(changed, _)| changed != holder)
                && !matches!(holder, Holder::Register(register) if step.writes(register))
        });
        known.extend(new.and_then(|(holder, value)| value.map(|(value, origin)| (holder, value, origin))));
        let upper = Reference { place: Place::Page, access: Access::Address(None) };
        (known, reference.map(|it| if matches!(it.access, Access::Upper(_)) { upper } else { it }))
    }

    fn reference_of(&self, index: usize) -> Option<Reference> {
        match self.steps[index].action {
            Action::Direct(reference) => Some(reference),
            Action::Set(_, Value::Page(_)) => {
                Some(Reference { place: Place::Page, access: Access::Address(None) })
            }
            Action::Based { base, offset, access } => {
                let place = match self.value_in(index, Holder::Register(base))?.0 {
                    Value::Page(page) => Place::At(page).plus(offset),
                    Value::Thread(start) => Place::Thread(start).plus(offset),
                    Value::Address(start) => {
                        // Without a name, the offset is all that shows which part of a variable is meant.
                        let address = start.wrapping_add_signed(offset);
                        let is_named = self.image.symbol_at(address).is_some_and(|it| it.name.is_some());
                        let role = self.image.role_at(start);
                        (is_named || role == Some(Role::Constants)).then_some(Place::At(address))?
                    }
                };
                Some(Reference { place, access })
            }
            _ => None,
        }
    }

    fn value_of(&self, place: Place) -> Option<Value> {
        match place {
            Place::Thread(offset) => Some(Value::Thread(offset)),
            Place::At(address) if self.image.machine == Machine::Arm => {
                let is_data = matches!(self.image.role_at(address)?, Role::Constants | Role::Variables);
                is_data.then_some(Value::Address(address))
            }
            _ => None,
        }
    }

    /// An x86-64 library gets them from `__tls_get_addr`, which it has just given the address of a slot.
    fn thread_variables(&self, call: usize) -> Option<(Value, usize)> {
        match self.steps[call.checked_sub(1)?].action {
            Action::Direct(Reference { place: Place::At(slot), access: Access::Address(_) }) => {
                self.value_of(self.image.fixups.get(&slot)?.place).map(|value| (value, call))
            }
            _ => None,
        }
    }
}
