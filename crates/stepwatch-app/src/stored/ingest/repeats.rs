//! Tells a repeated upload from a second run. Two runs are the same if their values are, to the last bit.

use std::collections::HashMap;

use stepwatch_store::{Content, Run, RunId, Slot, StoreError, Transaction};

/// How much of a run the store already has.
pub(super) enum Novelty {
    /// The part to store.
    New(Content),
    /// All of it, in this run or from this run on.
    Repeat(RunId),
}

/// Each value as its series' first slot and its bits, sorted.
type Samples = Vec<(Slot, u64)>;

/// `stored` are the runs at the same commit, config and branch that it could repeat. A history that
/// is imported again may have grown, or be an older copy; a single run only repeats exactly.
pub(super) fn novelty(
    store: &Transaction,
    content: Content,
    stored: &[Run],
    first_slots: &[Slot],
    is_history: bool,
) -> Result<Novelty, StoreError> {
    if stored.is_empty() {
        return Ok(Novelty::New(content));
    }
    let series_of = |slot: Slot| first_slots.get(slot.0 as usize).copied().unwrap_or(slot);
    let samples_of = |content: &Content| {
        let of_group = |group| {
            content.values_of(group).iter().map(move |value| (series_of(group.slot), value.to_bits()))
        };
        let mut samples: Samples = content.groups.iter().flat_map(of_group).collect();
        samples.sort_unstable();
        samples
    };
    let incoming = samples_of(&content);
    let (mut all_stored, mut rest) = (Samples::new(), incoming.clone());
    for run in stored {
        let samples = samples_of(&store.content(run)?);
        if samples == incoming {
            return Ok(Novelty::Repeat(run.id));
        }
        if is_history {
            rest = without(&rest, &samples).unwrap_or(rest);
        }
        all_stored.extend(samples);
    }
    all_stored.sort_unstable();
    if all_stored == incoming || is_history && without(&all_stored, &incoming).is_some() {
        return Ok(Novelty::Repeat(stored[0].id));
    }
    if rest.len() == incoming.len() {
        return Ok(Novelty::New(content));
    }

    let mut wanted: HashMap<_, usize> = HashMap::new();
    rest.into_iter().for_each(|sample| *wanted.entry(sample).or_default() += 1);
    let mut new = Content { facts: content.facts.clone(), ..Content::default() };
    for group in &content.groups {
        let is_wanted = |value: &f64| {
            let count = wanted.get_mut(&(series_of(group.slot), value.to_bits())).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        new.push(group.slot, group.origin, content.values_of(group).iter().copied().filter(is_wanted));
    }
    Ok(Novelty::New(new))
}

/// What is left of `whole` without `part`, if it holds all of that.
fn without(whole: &Samples, part: &Samples) -> Option<Samples> {
    let mut part = part.iter().peekable();
    let rest = whole.iter().filter(|sample| part.next_if_eq(sample).is_none()).copied().collect();
    part.peek().is_none().then_some(rest)
}
