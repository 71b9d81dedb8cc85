//! AArch64 builds a wide number 16 bits at a time, and leaves out pieces that are zero.

use super::addresses::{MASK, WIDTH};
use super::instructions::Line;

/// A piece's register, and its bits in their place. A diffable listing may hide those.
fn piece<'a>(line: &'a Line) -> Option<(&'a str, Option<u64>, u32)> {
    let (operands, _) = line.split_comment();
    let mut words = operands.split([' ', ',', '#']).filter(|it| !it.is_empty()).skip(1);
    let (register, bits) = (words.next().filter(|it| it.starts_with('x'))?, words.next()?);
    let number = |word: &str| {
        word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
    };
    let shift = words.nth(1).map_or(Some(0), number).filter(|&it| it < 64)? as u32;
    Some((register, if bits == MASK { None } else { Some(number(bits)? << shift) }, shift))
}

/// Makes one `mov` of each run of pieces, and masks it if it has the width of an address.
pub(super) fn join_pieces(lines: &mut Vec<Line>) {
    if !lines.iter().any(|line| line.text.starts_with("movk ")) {
        return;
    }
    let mut rest = std::mem::take(lines).into_iter().peekable();
    while let Some(mut line) = rest.next() {
        if let Some((register, mut value, mut widest)) =
            piece(&line).filter(|_| matches!(line.mnemonic(), "movz" | "mov"))
        {
            let (mut comment, mut is_run) = (line.split_comment().1.to_owned(), false);
            let goes_on = |it: &Line| {
                it.mnemonic() == "movk"
                    && it.labels.is_empty()
                    && piece(it).is_some_and(|it| it.0 == register)
            };
            while let Some(next) = rest.next_if(goes_on) {
                let Some((_, bits, shift)) = piece(&next) else { break };
                value = value.zip(bits).map(|(value, bits)| value & !(0xffff << shift) | bits);
                (widest, is_run) = (widest.max(shift), true);
                comment += next.split_comment().1;
            }
            let value = match value {
                Some(value) if !WIDTH.contains(&value) => format!("{value:#X}"),
                None if widest == 48 => "<constant>".into(),
                _ => MASK.into(),
            };
            if is_run {
                line.text = format!("mov {register}, {value} {comment}").trim_end().into();
            }
        }
        lines.push(line);
    }
}
