//! The code under test: a lexer for a small language.

pub const KEYWORDS: [&str; 24] = [
    "as", "break", "const", "continue", "else", "enum", "false", "fn", "for", "if", "impl", "in", "let",
    "loop", "match", "mod", "mut", "pub", "return", "struct", "trait", "true", "use", "while",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    Symbol,
    Identifier,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

/// Appends to `tokens`. A caller that reserves their room keeps the allocator out of the measurement.
#[inline(never)]
pub fn lex(source: &str, tokens: &mut Vec<Token>) {
    let bytes = source.as_bytes();
    let mut start = 0;
    while start < bytes.len() {
        let (kind, length) = match &bytes[start..] {
            [b' ' | b'\t' | b'\n', ..] => {
                start += 1;
                continue;
            }
            rest @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => word(rest),
            [b'=' | b'!' | b'<' | b'>' | b'+', b'=', ..]
            | [b'-' | b'=', b'>', ..]
            | [b':', b':', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..] => (Kind::Symbol, 2),
            [byte, ..] if byte.is_ascii_punctuation() => (Kind::Symbol, 1),
            _ => (Kind::Unknown, 1),
        };
        tokens.push(Token { kind, start, end: start + length });
        start += length;
    }
}

fn word(bytes: &[u8]) -> (Kind, usize) {
    let length = bytes.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.as_bytes() == &bytes[..length]);
    (if is_keyword { Kind::Keyword } else { Kind::Identifier }, length)
}
