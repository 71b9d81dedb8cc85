//! Markdown that stands alone, so that it can be pasted into an issue. Its pictures are text.

use super::{Block, Entry, blocks, detailed, overview, summary, text_picture};
use crate::markdown::text::{code, fence, linkless_prose, row};
use crate::parting;
use crate::wording::count;

const MOST_SECTIONS: usize = 10;
const MOST_ROWS: usize = 50;

/// Without `all`, it stays short enough for a forge's comment.
pub fn markdown(entries: &[Entry], all: bool) -> String {
    let mut text = String::new();
    if entries.len() > 1 {
        let listed = if all { entries.len() } else { entries.len().min(MOST_ROWS) };
        text += &format!("{}\n\n{}", summary(entries), table(&overview(&entries[..listed])));
        if listed < entries.len() {
            text += &format!("And {}, with less to show.\n\n", count(entries.len() - listed, "other"));
        }
    }
    for entry in if all { entries.iter().collect() } else { detailed(entries, MOST_SECTIONS) } {
        text += &format!("## {}\n\n", code(&entry.title()));
        text.extend(blocks(entry, all).iter().map(block));
    }
    text.trim_end().to_owned() + "\n"
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("### {text}\n\n"),
        // Sentence by sentence, since a long text would be cut short.
        Block::Text(text) | Block::Aside(text) => {
            text.split_inclusive(". ").map(linkless_prose).collect::<Vec<_>>().join(" ") + "\n\n"
        }
        Block::Table(rows) => table(rows),
        Block::Picture(explanation) => fence("text", &text_picture(explanation).join("\n")),
        Block::Parting(it) => parting::markdown(it, None),
    }
}

fn table(rows: &[Vec<String>]) -> String {
    let inert = |cells: &Vec<String>| row(cells.iter().map(|cell| linkless_prose(cell)));
    let rule = row(rows[0].iter().map(|_| "---"));
    inert(&rows[0]) + &rule + &rows[1..].iter().map(inert).collect::<String>() + "\n"
}
