//! The instructions of one listing, without what changes when code merely moves.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::addresses::{self, DIFFABLE, WIDTH, is_of_word};
use super::{HEADER, cookies, wide};
use crate::code::Code;

/// An instruction or a datum, with single spaces.
#[derive(Default)]
pub(super) struct Line<'a> {
    pub text: String,
    /// Those that stand above it.
    pub labels: Vec<&'a str>,
    /// The label of each [`Code::TARGET`] in the text.
    pub targets: Vec<&'a str>,
}

impl Line<'_> {
    pub fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    /// Without a comment.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &str> {
        let (operands, _) = self.split_comment();
        operands[self.mnemonic().len().min(operands.len())..].split(',').map(str::trim)
    }

    pub fn split_comment(&self) -> (&str, &str) {
        self.text.split_at(self.text.find([';', '/']).unwrap_or(self.text.len()))
    }
}

/// A line that is neither a comment nor padding.
enum Item<'a> {
    Label(&'a str),
    Instruction(&'a str),
}

fn items(listing: &str) -> impl Iterator<Item = Item<'_>> {
    let listing = listing.trim_start_matches('\u{feff}');
    let mut start = 0;
    memchr::memchr_iter(b'\n', listing.as_bytes()).chain([listing.len()]).filter_map(move |end| {
        let line = listing[std::mem::replace(&mut start, end + 1)..end].trim_ascii();
        let line = match memchr::memchr(b';', line.as_bytes()) {
            Some(0) => return None,
            Some(at) if line[at..].starts_with(";;") => line[..at].trim_ascii_end(),
            _ => line,
        };
        let label = line.strip_suffix(':').filter(|it| it.bytes().all(is_of_word));
        label.map(Item::Label).or_else(|| instruction_in(line).map(Item::Instruction))
    })
}

/// Stops at the first instruction that differs, which is far quicker than reading both. False proves nothing.
pub(crate) fn surely_differ(listings: [&[u8]; 2]) -> bool {
    static MASKED_LATER: LazyLock<[Finder; 2]> =
        LazyLock::new(|| ["movk ", cookies::FAILURE].map(Finder::new));
    if listings.iter().any(|listing| MASKED_LATER.iter().any(|it| it.find(listing).is_some())) {
        return false;
    }
    let shared = shared_lines(listings);
    let rests =
        listings.map(|it| (String::from_utf8_lossy(&it[shared..]), !it.starts_with(HEADER.as_bytes())));
    let [base, diff] = rests.each_ref().map(|(rest, has_bare_hex)| {
        items(rest).filter_map(|it| {
            if let Item::Instruction(text) = it { Some((text, *has_bare_hex)) } else { None }
        })
    });
    let mut pairs = base.map(Some).chain([None]).zip(diff.map(Some).chain([None]));
    let text = |side: Option<(&str, bool)>| side.map(|(text, has_bare_hex)| masked(text, has_bare_hex).text);
    pairs.any(|(base, diff)| base != diff && text(base) != text(diff))
}

/// The length of the whole lines that both start with, but for their addresses.
fn shared_lines(listings: [&[u8]; 2]) -> usize {
    const STRIDE: usize = 32;
    let [base, diff] = listings.map(|listing| {
        let mut blanked = listing.to_vec();
        addresses::blank_out(&mut blanked, &mut Vec::new());
        blanked
    });
    let strides =
        base.chunks_exact(STRIDE).zip(diff.chunks_exact(STRIDE)).take_while(|(a, b)| a == b).count();
    memchr::memrchr(b'\n', &base[..strides * STRIDE]).map_or(0, |end| end + 1)
}

pub(super) fn read(listing: &str) -> Code {
    let has_bare_hex = !listing.starts_with(HEADER);
    let (mut lines, mut labels) = (Vec::new(), Vec::new());
    for item in items(listing) {
        match item {
            Item::Label(label) => labels.push(label),
            Item::Instruction(text) => {
                lines.push(Line { labels: std::mem::take(&mut labels), ..masked(text, has_bare_hex) })
            }
        }
    }
    wide::join_pieces(&mut lines);
    if listing.contains(cookies::FAILURE) {
        cookies::mask(&mut lines);
    }
    let of_lines =
        lines.iter().enumerate().flat_map(|(place, line)| line.labels.iter().map(move |&it| (it, place)));
    let mut places: Vec<(&str, usize)> = of_lines.chain(labels.iter().map(|&it| (it, lines.len()))).collect();
    places.sort();
    let place_of = |label: &&str| places.binary_search_by_key(label, |it| it.0).ok().map(|at| places[at].1);
    let mut code = Code::default();
    for Line { text, targets, .. } in &lines {
        if targets.iter().all(|it| place_of(it).is_some()) {
            code.push(text, targets.iter().filter_map(place_of));
        } else {
            // The label is another method's, whose number is only its place in the file.
            let block = |label: &'_ str| label.rsplit('_').next().unwrap_or_default().to_owned();
            code.push(
                &targets.iter().fold(text.clone(), |text, it| text.replacen(Code::TARGET, &block(it), 1)),
                [],
            );
        }
    }
    code
}

/// Without the address and the bytes that may stand before it. Padding is none.
fn instruction_in(mut line: &str) -> Option<&str> {
    loop {
        let digits = line.bytes().take_while(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F')).count();
        let Some(rest) = line[digits..].strip_prefix(' ') else { break };
        line = rest.trim_ascii_start();
    }
    let is_padding = match line.as_bytes() {
        [b'a', b'l', b'i', b'g', b'n', ..] => true,
        [b'n', b'o', b'p', b' ', operands @ ..] => operands.contains(&b'['),
        [b'x', b'c', b'h', b'g', operands @ ..] => operands.trim_ascii() == b"ax,ax",
        _ => false,
    };
    (!is_padding && !line.is_empty() && !line.starts_with(['`', '#'])).then_some(line)
}

fn masked(instruction: &str, has_bare_hex: bool) -> Line<'_> {
    let mut line = Line { text: String::with_capacity(instruction.len()), ..Line::default() };
    // The number in a jump table follows from the label beside it.
    let comment = memchr::memchr(b';', instruction.as_bytes()).map(|at| instruction.split_at(at));
    let case = comment.and_then(|(entry, comment)| {
        Some((entry.trim_ascii_end().rsplit_once([' ', '\t']), comment.strip_prefix("; case ")?))
    });
    match case {
        Some((Some((directive, _)), label)) if is_label(label) => {
            push_words(&mut line, directive, false);
            push_words(&mut line, " case ", false);
            push_words(&mut line, label, false);
        }
        _ => push_words(&mut line, instruction, has_bare_hex),
    }
    // Older versions of BenchmarkDotNet print where an AArch64 branch leads as a number.
    let is_branch = || {
        matches!(line.mnemonic(), "b" | "bl" | "cbz" | "cbnz" | "tbz" | "tbnz") || line.text.starts_with("b.")
    };
    let operands = if has_bare_hex && is_branch() { line.split_comment().0.trim_end() } else { "" };
    if let Some(target) =
        operands.rfind('#').map(|at| at..operands.len()).filter(|it| !operands[it.clone()].contains(','))
    {
        line.text.replace_range(target, addresses::MASK);
    }
    line
}

fn push_words<'a>(line: &mut Line<'a>, mut rest: &'a str, has_bare_hex: bool) {
    while let Some(first) = rest.chars().next() {
        if first == ' ' && !(rest.starts_with("  ") && line.text.contains(['\'', '"'])) {
            rest = rest.trim_ascii_start();
            line.text.extend((!line.text.ends_with(' ') || line.text.contains(['\'', '"'])).then_some(' '));
            continue;
        }
        let length = rest.bytes().take_while(|&it| is_of_word(it)).count();
        let (word, later) = rest.split_at(length.max(first.len_utf8()));
        rest = later;
        let text = &mut line.text;
        if length == 0 {
            // A control character could pass for a target.
            let is_space = first.is_control();
            text.extend((!is_space || !text.ends_with(' ')).then_some(if is_space { ' ' } else { first }));
        } else if is_label(word) {
            text.push(Code::TARGET);
            line.targets.push(word);
        } else if is_address(word, text, has_bare_hex) {
            text.push_str(addresses::MASK);
        } else if word == "near" && rest.starts_with(" ptr ") {
            rest = &rest[" ptr".len()..];
        } else if !(word.eq_ignore_ascii_case("short")
            && text.starts_with('j')
            && text.find(' ') == Some(text.len() - 1))
        {
            // How far a jump reaches follows from the code between.
            text.push_str(word);
        }
    }
}

/// `G_M1277_IG07` or `M01_L03`.
fn is_label(word: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let numbers = match word.as_bytes() {
        [b'G', b'_', b'M', ..] => word[3..].split_once("_IG"),
        [b'M', b'0'..=b'9', ..] => word[1..].split_once("_L"),
        _ => None,
    };
    numbers.is_some_and(|(method, block)| is_number(method) && is_number(block))
}

fn is_address(word: &str, before: &str, has_bare_hex: bool) -> bool {
    let Some(digits) = word.strip_prefix("0x").or((has_bare_hex && word.len() > 10).then_some(word)) else {
        return false;
    };
    let is_relocation = || before.ends_with("(reloc ") || before.ends_with("RELOC #");
    u64::from_str_radix(digits, 16)
        .is_ok_and(|value| WIDTH.contains(&value) || value == DIFFABLE || is_relocation())
}
