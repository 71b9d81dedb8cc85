//! Finds the commit ids that abbreviate others.

use std::collections::BTreeMap;

use stepwatch_model::{CommitIndex, is_build_number};

use crate::interner::Interner;
use crate::message::Tally;

/// From the shortest abbreviation that git prints to a whole SHA-256.
const HASH_DIGITS: std::ops::RangeInclusive<usize> = 7..=64;

#[derive(Default)]
pub(super) struct Aliases {
    /// For each abbreviation, the longest spelling of its hash.
    pub full: BTreeMap<CommitIndex, CommitIndex>,
    /// Ids that are the start of several hashes.
    pub ambiguous: Tally<CommitIndex>,
}

pub(super) fn aliases(ids: &Interner) -> Aliases {
    let is_hex =
        |id: &str| HASH_DIGITS.contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut hashes: Vec<u32> = (0..ids.len() as u32).filter(|&id| is_hex(ids.get(id))).collect();
    let mut aliases = Aliases::default();
    let is_alike = |&id: &u32| {
        ids.get(id).len() == ids.get(hashes[0]).len()
            && !ids.get(id).bytes().any(|byte| byte.is_ascii_uppercase())
    };
    if hashes.iter().all(is_alike) {
        return aliases;
    }

    // Sorted, the ids that one is the start of come right after it.
    let digits = |id: u32| ids.get(id).bytes().map(|byte| byte.to_ascii_lowercase());
    hashes.sort_by(|&a, &b| digits(a).cmp(digits(b)).then_with(|| ids.get(a).cmp(ids.get(b))));
    let starts = |short: u32, long: u32| {
        let short = ids.get(short);
        ids.get(long).get(..short.len()).is_some_and(|start| start.eq_ignore_ascii_case(short))
    };
    for (at, &short) in hashes.iter().enumerate() {
        let longer = &hashes[at + 1..];
        let longer = &longer[..longer.partition_point(|&long| starts(short, long))];
        let Some(&longest) = longer.last().filter(|&&longest| !is_build_number(ids.get(longest))) else {
            continue;
        };
        if longer.iter().all(|&long| starts(long, longest)) {
            aliases.full.insert(CommitIndex(short), CommitIndex(longest));
        } else {
            aliases.ambiguous.add(|| CommitIndex(short));
        }
    }
    aliases
}
