//! A stack cookie is a random number of any length, so only its use tells it from a constant.

use std::collections::HashSet;

use super::instructions::Line;

/// What is called when the cookie has been overwritten.
pub(super) const FAILURE: &str = "CORINFO_HELP_FAIL_FAST";
const MASK: &str = "<cookie>";
/// The most instructions between the load of the number and its use.
const REACH: usize = 3;

pub(super) fn mask(lines: &mut [Line]) {
    let is_check = |&compare: &usize| {
        lines[compare + 2].text.contains(FAILURE)
            && lines[compare].mnemonic() == "cmp"
            && matches!(lines[compare + 1].mnemonic(), "je" | "beq" | "b.eq")
    };
    let compares = (0..lines.len().saturating_sub(2)).filter(is_check);
    let (checks, cookies): (HashSet<_>, HashSet<_>) =
        compares.filter_map(|compare| cookie_of(lines, compare)).unzip();
    let with_cookie = |at: usize| {
        let value = lines[at].operands().next_back()?;
        let stores_it = |line: &Line| {
            is_store(line) && slot_of(line).is_some_and(|slot| cookies.contains(&(value, slot)))
        };
        let is_stored = lines[at].mnemonic() == "mov" && lines[at..].iter().take(2).any(stores_it);
        let start = lines[at].split_comment().0.rfind(value)?;
        (is_stored || checks.contains(&at)).then_some((at, start..start + value.len()))
    };
    let found: Vec<_> = (0..lines.len()).filter_map(with_cookie).collect();
    found.into_iter().for_each(|(at, number)| lines[at].text.replace_range(number, MASK));
}

fn is_store(line: &Line) -> bool {
    line.mnemonic() == "str"
        || line.mnemonic() == "mov" && line.operands().next().is_some_and(|it| it.contains('['))
}

fn slot_of<'a>(line: &'a Line) -> Option<&'a str> {
    line.text.get(line.text.find('[')?..=line.text.find(']')?)
}

/// The line that has the number, the number, and the slot that `compare` checks.
fn cookie_of<'a>(lines: &'a [Line], compare: usize) -> Option<(usize, (&'a str, &'a str))> {
    let nearby = || (compare.saturating_sub(REACH)..=compare).rev();
    let slot = nearby().find_map(|at| slot_of(&lines[at]))?;
    nearby().find_map(|at| {
        let (register, value) = (lines[at].operands().next()?, lines[at].operands().next_back()?);
        let is_compared = at == compare
            || lines[at].mnemonic() == "mov" && lines[compare].operands().any(|it| it == register);
        let is_number = value.trim_start_matches(['-', '#']).starts_with(|it: char| it.is_ascii_digit())
            && !value.ends_with(']');
        (is_compared && is_number).then_some((at, (value, slot)))
    })
}
