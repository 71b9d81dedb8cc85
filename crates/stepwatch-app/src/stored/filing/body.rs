//! An issue's body: stepwatch's part between two hidden lines, and people's text around and inside it.

use std::collections::HashSet;

use super::marker::{Marker, hash};

const LAST_LINE: &str = "<!-- end of stepwatch's part: text above the report or below this line is kept -->";
/// Hexadecimal digits of each line's hash.
const LINE_DIGITS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Body {
    above: String,
    pub(super) marker: Marker,
    own: String,
    below: String,
}

/// Forges and browsers change line ends, and trim.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim().lines().map(str::trim_end)
}

fn text_hash(text: &str) -> String {
    hash(&lines(text).collect::<Vec<_>>().join("\n"))
}

/// Such rows are most of a large report, and people do not type the no-break space before their units.
fn is_row_of_values(line: &str) -> bool {
    line.starts_with("| ") && line.ends_with(" |") && line.contains('\u{a0}')
}

impl Body {
    pub(super) fn new(marker: Marker) -> Self {
        Self { marker, ..Self::default() }
    }

    /// There is none where a person has removed the marker, and with it made the whole body theirs.
    pub fn parse(text: &str) -> Option<Self> {
        let all: Vec<&str> = text.lines().collect();
        let (start, marker) =
            all.iter().enumerate().find_map(|(at, line)| Some((at, Marker::of_line(line)?)))?;
        let rest = &all[start + 1..];
        let end = rest.iter().position(|line| line.trim().starts_with(LAST_LINE)).unwrap_or(rest.len());
        // Typing at the end of the text box puts words on the last line itself.
        let on_last_line = rest.get(end).and_then(|line| line.trim().strip_prefix(LAST_LINE));
        let below: Vec<&str> = on_last_line.into_iter().chain(rest.iter().skip(end + 1).copied()).collect();
        Some(Self {
            above: all[..start].join("\n"),
            marker,
            own: rest[..end].join("\n"),
            below: below.join("\n"),
        })
    }

    /// The bytes that are not stepwatch's text, or that its next text will push out of its part.
    pub fn other_bytes(&self, written_lines: &str) -> usize {
        let added: usize = self.added_lines(written_lines, "").iter().map(|line| line.len() + 2).sum();
        self.render().len() - self.own.trim().len() + added
    }

    /// The lines of stepwatch's part that it neither wrote, nor is about to.
    fn added_lines(&self, written_lines: &str, next: &str) -> Vec<&str> {
        if self.is_untouched() {
            return Vec::new();
        }
        let written: HashSet<&[u8]> = written_lines.as_bytes().chunks(LINE_DIGITS).collect();
        let next: HashSet<&str> = lines(next).collect();
        lines(&self.own)
            .filter(|line| {
                let is_written = if written.is_empty() {
                    is_row_of_values(line)
                } else {
                    written.contains(hash(line).as_bytes())
                };
                !line.is_empty() && !next.contains(line) && !is_written
            })
            .collect()
    }

    /// Replaces stepwatch's text. What people wrote inside it moves below. `written_lines` are the
    /// [`Self::line_hashes`] of the text before, where the store has them.
    pub fn replace(&mut self, text: String, written_lines: &str) {
        let added = self.added_lines(written_lines, &text).join("\n");
        self.below = [added.as_str(), self.below.trim()]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        self.marker.text = text_hash(&text);
        self.own = text;
    }

    pub fn line_hashes(&self) -> String {
        lines(&self.own).map(hash).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Whether stepwatch's part is as it wrote it.
    pub fn is_untouched(&self) -> bool {
        self.own.trim().is_empty() || text_hash(&self.own) == self.marker.text
    }

    pub fn render(&self) -> String {
        let parts = [self.above.trim(), &self.marker.line(), self.own.trim(), LAST_LINE, self.below.trim()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The visible text after a person's edit and then stepwatch's.
    fn after(edit: impl Fn(String) -> String, knows_lines: bool) -> String {
        let mut body = Body::default();
        body.replace("old 1\n\nsame".into(), "");
        let written = if knows_lines { body.line_hashes() } else { String::new() };
        let mut body = Body::parse(&edit(body.render()).replace('\n', "\r\n")).unwrap();
        body.replace("new 1\n\nsame".into(), &written);
        let rendered = body.render();
        assert_eq!(Body::parse(&rendered).unwrap().render(), rendered);
        lines(&rendered)
            .filter(|line| !line.is_empty() && !line.starts_with("<!--"))
            .collect::<Vec<_>>()
            .join("|")
    }

    #[test]
    fn text_around_the_report_stays_where_it_is() {
        assert_eq!(after(|body| format!("above\n{body}\nbelow"), false), "above|new 1|same|below");
        assert_eq!(after(|body| body + " typed on", false), "new 1|same|typed on");
    }

    #[test]
    fn text_inside_the_report_moves_below_it() {
        assert_eq!(after(|body| body.replace("same", "mine\nsame"), true), "new 1|same|mine");
        assert_eq!(after(|body| body.replace(LAST_LINE, "mine"), true), "new 1|same|mine");
    }

    #[test]
    fn a_rebuilt_store_knows_its_own_rows() {
        let rows = "| `a` | 1\u{a0}ns |\n| mine | 1 ns |";
        assert_eq!(after(|body| body.replace("old 1", rows), false), "new 1|same|| mine | 1 ns |");
    }

    #[test]
    fn a_rebuilt_store_would_rather_keep_its_own_line_than_lose_a_persons() {
        assert_eq!(after(|body| body.replace("same", "mine\nsame"), false), "new 1|same|old 1|mine");
    }
}
