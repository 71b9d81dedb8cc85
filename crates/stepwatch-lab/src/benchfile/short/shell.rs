//! Enough of a shell's syntax to tell what becomes of words that are put into a line.

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Nothing,
    Quotes,
    Comment,
}

pub struct Scanned {
    /// Where the text ends.
    pub within: Within,
    /// The first thing that keeps it from being one command, which further words would go to.
    pub obstacle: Option<&'static str>,
}

pub fn scan(line: &str) -> Scanned {
    // What closes each quote and substitution that is open.
    let mut open = Vec::new();
    let (mut obstacle, mut is_comment, mut previous) = (None, false, ' ');
    let mut characters = line.chars();
    while let Some(mut character) = characters.next() {
        let mut found = None;
        match (open.last().copied(), character) {
            _ if is_comment => is_comment = character != '\n',
            (Some(closing), _) if closing == character => _ = open.pop(),
            (Some('\''), _) => {}
            (_, '\\') if cfg!(unix) => match characters.next() {
                Some('\n') => character = previous,
                Some(_) => {}
                None => found = Some("a backslash at its end"),
            },
            (_, '`') => open.push('`'),
            (_, '(') if previous == '$' => open.push(')'),
            (_, '{') if previous == '$' => open.push('}'),
            (Some('"'), _) => {}
            (_, '"') => open.push('"'),
            (_, '\'') if cfg!(unix) => open.push('\''),
            (Some(_), '(') => open.push(')'),
            (Some(_), _) => {}
            (None, '#') if cfg!(unix) && (previous.is_whitespace() || ";&|()".contains(previous)) => {
                (is_comment, found) = (true, Some("a comment"));
            }
            (None, '&' | '|') if "<>".contains(previous) => {}
            (None, '|') => found = Some("a `|`"),
            (None, '&' | ';' | '\n' | '(' | ')') => found = Some("several commands"),
            (None, _) => {}
        }
        (obstacle, previous) = (obstacle.or(found), character);
    }
    let within = match open.last() {
        _ if is_comment => Within::Comment,
        Some('\'' | '"') => Within::Quotes,
        _ => Within::Nothing,
    };
    Scanned { within, obstacle: obstacle.or((!open.is_empty()).then_some("an unclosed quote or bracket")) }
}
