//! A stack cookie is a random number of any length, so only its use tells it from a constant.

use super::instructions::Line;

/// What is called when the cookie has been overwritten.
pub(super) const FAILURE: &str = "CORINFO_HELP_FAIL_FAST";
const MASK: &str = "<cookie>";
/// The most instructions between the load of the number and its use.
const REACH: usize = 3;

pub(super) fn mask(lines: &mut [Line]) {
    let failures: Vec<usize> = (2..lines.len()).filter(|&at| lines[at].text.contains(FAILURE)).collect();
    for failure in failures {
        let is_check = lines[failure - 2].mnemonic() == "cmp"
            && matches!(lines[failure - 1].mnemonic(), "je" | "beq" | "b.eq");
        let Some((check, value, slot)) = is_check.then(|| cookie_of(lines, failure - 2)).flatten() else {
            continue;
        };
        for at in 0..lines.len() {
            let stores = |store: &Line| {
                let is_store = store.mnemonic() == "str"
                    || store.mnemonic() == "mov"
                        && store.operands().next().is_some_and(|it| it.contains('['));
                is_store && store.text.contains(&slot)
            };
            let is_stored = lines[at].mnemonic() == "mov" && lines[at..].iter().take(2).any(stores);
            if (at == check || is_stored) && lines[at].operands().next_back() == Some(&value) {
                let start = lines[at].split_comment().0.rfind(&value).unwrap_or_default();
                lines[at].text.replace_range(start..start + value.len(), MASK);
            }
        }
    }
}

/// The line that has the number, the number, and the slot that `compare` checks.
fn cookie_of(lines: &[Line], compare: usize) -> Option<(usize, String, String)> {
    let nearby = || (compare.saturating_sub(REACH)..=compare).rev();
    let slot = nearby().find_map(|at| {
        let text = &lines[at].text;
        text.get(text.find('[')?..=text.find(']')?)
    })?;
    nearby().find_map(|at| {
        let (register, value) = (lines[at].operands().next()?, lines[at].operands().next_back()?);
        let is_compared = at == compare
            || lines[at].mnemonic() == "mov" && lines[compare].operands().any(|it| it == register);
        let is_number = value.trim_start_matches(['-', '#']).starts_with(|it: char| it.is_ascii_digit())
            && !value.ends_with(']');
        (is_compared && is_number).then(|| (at, value.into(), slot.into()))
    })
}
