//! Puts `args` into a command, and refuses where they might not reach the program.

use super::keys::Words;
use super::shell::{Within, scan};
use crate::process::quoted;

const MARK: &str = "{args}";

/// They replace each [`MARK`], or else follow the command.
pub fn with_arguments(command: &Words, arguments: &[&Words]) -> Result<Words, String> {
    let arguments: Vec<_> = arguments.iter().copied().filter(|it| !it.is_empty()).collect();
    if let Some(words) = as_list(command, &arguments) {
        return Ok(Words::List(words));
    }
    let line = match command {
        Words::Line(_) => command.line(),
        Words::List(words) => {
            let words = words.iter().map(|word| if word == MARK { MARK.into() } else { quoted(word) });
            words.collect::<Vec<_>>().join(" ")
        }
    };
    let lines: Vec<_> = arguments.iter().map(|it| it.line()).collect();
    let (marks, text) = (marks(&line), lines.join(" "));
    // Only what ends the whole line can swallow nothing.
    for followed in &lines[..lines.len().saturating_sub(usize::from(marks.is_empty()))] {
        if let Some(obstacle) = scan(followed).obstacle {
            return Err(format!(
                "the `args` `{followed}` hold {obstacle}, so what follows them may not reach the program; \
                 move that into the command, and write `{MARK}` where the arguments go"
            ));
        }
    }
    if marks.is_empty() {
        return match scan(&line).obstacle.filter(|_| !text.is_empty()) {
            Some(obstacle) => Err(format!(
                "the command holds {obstacle}, so `{text}` at its end may not reach the program; write \
                 `{MARK}` where the arguments go"
            )),
            None => Ok(Words::Line(format!("{line} {text}"))),
        };
    }
    let mut filled = line.clone();
    for &place in marks.iter().rev() {
        if scan(&line[..place]).within == Within::Quotes && text.contains(['\'', '"']) {
            return Err(format!(
                "`{MARK}` stands in quotes, which those of `{text}` would end; take it out of them"
            ));
        }
        filled.replace_range(place..place + MARK.len(), &text);
    }
    Ok(Words::Line(filled))
}

/// `${args}` is the shell's, and a comment passes nothing on.
fn marks(line: &str) -> Vec<usize> {
    let is_mark = |before: &str| !before.ends_with('$') && scan(before).within != Within::Comment;
    line.match_indices(MARK).map(|(place, _)| place).filter(|&place| is_mark(&line[..place])).collect()
}

/// Lists need no shell, unless the mark is only part of a word.
fn as_list(command: &Words, arguments: &[&Words]) -> Option<Vec<String>> {
    let Words::List(words) = command else { return None };
    let is_in_word = words.iter().any(|word| word != MARK && word.replace("${args}", "").contains(MARK));
    if is_in_word || arguments.iter().any(|it| matches!(it, Words::Line(_))) {
        return None;
    }
    let arguments: Vec<_> = arguments.iter().flat_map(|it| it.names()).cloned().collect();
    let pieces: Vec<_> = words.split(|word| word == MARK).collect();
    Some(if pieces.len() == 1 { [&words[..], &arguments].concat() } else { pieces.join(&arguments[..]) })
}
