//! Undoes the console reporter's wrapping of long names.

use crate::console::scan::is_log_record;

const CONSOLE_WIDTH: usize = 79;
const SECTION_INDENT: usize = 2;

/// Besides at spaces, Catch2 breaks a line before and after these.
const BREAKS_BEFORE: &[char] = &['[', '(', '{', '<', '|'];
const BREAKS_AFTER: &[char] = &[']', ')', '}', '>', '.', ',', ':', ';', '*', '+', '-', '=', '&', '/', '\\'];

/// Appends the piece that followed `previous`, which `text` ends with, in a column of this width.
/// A space at the break is not printed, so beside punctuation the usual spelling is assumed.
pub(super) fn append(text: &mut String, previous: &str, piece: &str, width: usize) {
    let unhyphenated = previous
        .strip_suffix('-')
        .filter(|word| previous.len() + 2 >= width && !word.contains(' ') && !word.contains(BREAKS_AFTER));
    if unhyphenated.is_some() {
        text.pop();
    } else if !previous.is_empty() && had_space(previous, piece) {
        text.push(' ');
    }
    text.push_str(piece);
}

fn had_space(before: &str, after: &str) -> bool {
    let Some(stem) = before.strip_suffix(BREAKS_AFTER) else { return !after.starts_with(BREAKS_BEFORE) };
    let ends_phrase = before.ends_with([',', ';'])
        || before.ends_with(':') && !stem.ends_with(':') && !after.starts_with(':');
    let closes = before.ends_with([']', ')', '}', '>']) && after.starts_with(char::is_alphanumeric);
    stem.ends_with(' ') || ends_phrase || closes
}

/// `test case/section/section`, from the lines of a heading. Sections are indented by two.
pub(super) fn heading(lines: &[&str]) -> String {
    let mut path = String::new();
    let (mut previous, mut hanging_indent) = ("", 0);
    // A record may precede the test case's name, but is that name if no other line could be.
    let has_plain_name =
        lines.iter().any(|line| !line.is_empty() && !line.starts_with(' ') && !is_log_record(line));
    for line in
        lines.iter().filter(|line| !(line.trim_ascii().is_empty() || has_plain_name && is_log_record(line)))
    {
        let (line, text) = (line.trim_ascii_end(), line.trim_ascii());
        let indent = line.len() - text.len();
        let first_piece = text.split_inclusive(BREAKS_AFTER).next().and_then(|piece| piece.split(' ').next());
        let did_not_fit = previous.len() + 1 + first_piece.map_or(0, str::len) > CONSOLE_WIDTH;
        let was_wrapped = did_not_fit && (indent == 0 || indent == hanging_indent);
        if !previous.is_empty() && was_wrapped {
            append(&mut path, previous.trim_ascii(), text, CONSOLE_WIDTH - indent);
        } else if !previous.is_empty() && indent < SECTION_INDENT {
            // A print from another thread, or on standard error.
            continue;
        } else {
            path.extend([if previous.is_empty() { "" } else { "/" }, text]);
            // Later lines of a name line up after its `Scenario: ` or `Given: `.
            hanging_indent = line.find(": ").map_or(indent, |at| at + 2);
        }
        previous = line;
    }
    path
}
