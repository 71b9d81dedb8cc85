//! Where a comment or a literal ends. Each function is given the rest of a file, and answers with a length.
//!
//! One that is left open ends with its line if it cannot span lines, and else with the file.

use super::languages::Syntax::{self, *};

/// How many bytes may still be searched in vain, for the end of what then turns out to be an operator. Without a
/// bound, a file full of such operators takes quadratic time.
pub(super) struct Patience(usize);

impl Patience {
    pub fn for_file(source: &[u8]) -> Self {
        Self(source.len().saturating_mul(16).max(1 << 20))
    }

    /// The search gives the literal's length, or else how far it went.
    fn search(&mut self, rest: &[u8], search: fn(&[u8]) -> Result<usize, usize>) -> Option<usize> {
        let found = if self.0 > 0 { search(rest) } else { Err(0) };
        found.inspect_err(|&searched| self.0 = self.0.saturating_sub(searched)).ok()
    }
}

pub(super) fn comment(syntax: Syntax, rest: &[u8], starts_line: bool) -> Option<usize> {
    Some(match (syntax, rest) {
        (Php, [b'#', b'[', ..]) => return None,
        (Python | Ruby | Php, [b'#', ..]) | (_, [b'#', b'!', b'/', ..]) => line(rest),
        (Ruby, _) if starts_line && rest.starts_with(b"=begin") => past(rest, 0, b"\n=end"),
        (Python | Ruby, _) => return None,
        (_, [b'/', b'/', ..]) => line(rest),
        (Kotlin | Rust | Swift, [b'/', b'*', ..]) => nested(rest, 0, b"/*", b"*/"),
        (_, [b'/', b'*', ..]) => past(rest, 2, b"*/"),
        // What stands outside the tags is a page.
        (Php, [b'?', b'>', ..]) => page(rest),
        (C | CSharp, [b'#', ..]) if starts_line => directive(rest),
        _ => return None,
    })
}

/// A slash or a percent sign is an operator after a value, and else opens a literal.
pub(super) fn literal(
    syntax: Syntax,
    rest: &[u8],
    follows_value: bool,
    patience: &mut Patience,
) -> Option<usize> {
    Some(match (syntax, rest) {
        (Rust, [b'\'', ..]) => return character_unless_lifetime(rest),
        (Rust, [b'r', ..] | [b'b' | b'c', b'r', ..]) => {
            return hashed(rest, 1 + usize::from(rest[0] != b'r'));
        }
        (Swift, [b'#', ..]) => hashed(rest, 0).unwrap_or_else(|| run(rest, |byte| byte == b'#')),
        (C, [b'R', b'"', ..]) => return delimited(rest),
        (CSharp, [b'@', b'"', ..]) => verbatim(rest, 2),
        (CSharp, [b'@', b'$', b'"', ..]) => verbatim(rest, 3),
        (CSharp | Kotlin, [b'"', b'"', b'"', ..]) => {
            let end = past(rest, 3, b"\"\"\"");
            end + run(&rest[end..], |byte| byte == b'"')
        }
        (Java | Python | Swift, [b'"', b'"', b'"', ..]) | (Python, [b'\'', b'\'', b'\'', ..]) => {
            quoted(rest, 3, true)
        }
        (Go, [b'`', ..]) => past(rest, 1, b"`"),
        (JavaScript, [b'`', ..]) => interpolated(rest, b"${"),
        (Kotlin, [b'"', ..]) => interpolated(rest, b"${"),
        (Ruby, [b'"', ..]) => interpolated(rest, b"#{"),
        (JavaScript | Ruby, [b'/', ..]) if !follows_value => return patience.search(rest, pattern),
        (Ruby, [b'%', b'w' | b'W' | b'i' | b'I' | b'q' | b'Q' | b'r', b'(' | b'[' | b'{', ..]) => {
            percent(rest, 2)
        }
        (Ruby, [b'%', b'(' | b'[' | b'{', ..]) if !follows_value => percent(rest, 1),
        (Ruby, [b'<', b'<', b'~' | b'-', ..]) | (Php, [b'<', b'<', b'<', ..]) => {
            return patience.search(rest, heredoc);
        }
        (_, [b'"' | b'\'', ..]) => quoted(rest, 1, matches!(syntax, Php | Ruby | Rust)),
        _ => return None,
    })
}

/// The letters that may stand right before a quote, as in `u8"..."` or `rb'...'`.
pub(super) fn is_prefix(syntax: Syntax, word: &[u8]) -> bool {
    match syntax {
        C => matches!(word, b"L" | b"u" | b"U" | b"u8"),
        Python => word.len() <= 2 && word.iter().all(|letter| b"bfrtuBFRTU".contains(letter)),
        Rust => matches!(word, b"b" | b"c"),
        _ => false,
    }
}

pub(super) fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| belongs(byte)).count()
}

/// Up to the code of a PHP file.
pub(super) fn page(rest: &[u8]) -> usize {
    let end = past(rest, 0, b"<?");
    end + run(&rest[end..], |byte| byte.is_ascii_alphabetic())
}

fn line(rest: &[u8]) -> usize {
    run(rest, |byte| byte != b'\n')
}

fn past(rest: &[u8], from: usize, close: &[u8]) -> usize {
    let found = rest[from..].windows(close.len()).position(|window| window == close);
    found.map_or(rest.len(), |at| from + at + close.len())
}

fn nested(rest: &[u8], from: usize, open: &[u8], close: &[u8]) -> usize {
    let (mut at, mut depth) = (from + open.len(), 1_usize);
    while depth > 0 && at < rest.len() {
        (at, depth) = match &rest[at..] {
            here if here.starts_with(close) => (at + close.len(), depth - 1),
            here if here.starts_with(open) => (at + open.len(), depth + 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// The name of a preprocessor's directive, and the rest of its line where that is not code.
fn directive(rest: &[u8]) -> usize {
    let start = 1 + run(&rest[1..], |byte| byte == b' ' || byte == b'\t');
    let end = start + run(&rest[start..], |byte| byte.is_ascii_lowercase());
    match &rest[start..end] {
        b"include" | b"import" | b"pragma" | b"error" | b"warning" | b"region" | b"endregion" => line(rest),
        _ => end,
    }
}

/// Closed by the `width` bytes that open it. A backslash escapes.
fn quoted(rest: &[u8], width: usize, spans_lines: bool) -> usize {
    let mut at = width;
    while at < rest.len() {
        match rest[at] {
            b'\\' => at += 2,
            b'\n' if !spans_lines => return at,
            _ if rest[at..].starts_with(&rest[..width]) => return at + width,
            _ => at += 1,
        }
    }
    rest.len()
}

/// A string with code in braces, where its own quote may occur again.
fn interpolated(rest: &[u8], open: &[u8]) -> usize {
    let mut at = 1;
    while at < rest.len() {
        match rest[at] {
            b'\\' => at += 2,
            byte if byte == rest[0] => return at + 1,
            _ if rest[at..].starts_with(open) => at = nested(rest, at + 1, b"{", b"}"),
            _ => at += 1,
        }
    }
    rest.len()
}

fn character_unless_lifetime(rest: &[u8]) -> Option<usize> {
    let first = *rest.get(1)?;
    let width = first.leading_ones().max(1) as usize;
    (first == b'\\' || rest.get(1 + width) == Some(&b'\'')).then(|| quoted(rest, 1, false))
}

/// `##"..."##`, from `from` on.
fn hashed(rest: &[u8], from: usize) -> Option<usize> {
    let quote = from + run(&rest[from..], |byte| byte == b'#');
    (rest.get(quote) == Some(&b'"')).then(|| past(rest, quote + 1, &[b"\"", &rest[from..quote]].concat()))
}

/// `R"tag(...)tag"`, whose tag has at most 16 characters.
fn delimited(rest: &[u8]) -> Option<usize> {
    let tag = rest[2..].iter().take(17).position(|&byte| byte == b'(')?;
    Some(past(rest, 2 + tag, &[b")", &rest[2..2 + tag], b"\""].concat()))
}

/// A doubled quote escapes.
fn verbatim(rest: &[u8], from: usize) -> usize {
    let mut end = past(rest, from, b"\"");
    while rest.get(end) == Some(&b'"') {
        end = past(rest, end + 1, b"\"");
    }
    end
}

/// A regular expression with its flags, if one closes on this line.
fn pattern(rest: &[u8]) -> Result<usize, usize> {
    let (mut at, mut is_in_class) = (1, false);
    loop {
        match rest.get(at).ok_or(at)? {
            b'\n' => return Err(at),
            b'\\' => at += 1,
            b'[' => is_in_class = true,
            b']' => is_in_class = false,
            b'/' if !is_in_class => return Ok(at + 1 + run(&rest[at + 1..], |it| it.is_ascii_lowercase())),
            _ => {}
        }
        at += 1;
    }
}

/// `%w[...]`, whose bracket is at `from`.
fn percent(rest: &[u8], from: usize) -> usize {
    let close = match rest[from] {
        b'(' => b")",
        b'[' => b"]",
        _ => b"}",
    };
    nested(rest, from, &rest[from..=from], close)
}

/// Up to the line that starts with its tag.
fn heredoc(rest: &[u8]) -> Result<usize, usize> {
    let is_in_tag = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let start = 3 + run(&rest[3..], |byte| byte == b'"' || byte == b'\'');
    let tag = &rest[start..start + run(&rest[start..], is_in_tag)];
    tag.first().ok_or(start)?;
    let mut at = start;
    while at < rest.len() {
        at += line(&rest[at..]);
        at += run(&rest[at..], |byte| byte.is_ascii_whitespace());
        if &rest[at..at + run(&rest[at..], is_in_tag)] == tag {
            return Ok(at + tag.len());
        }
    }
    Err(at)
}
