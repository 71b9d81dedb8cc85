//! Explanations, for a person at a terminal.

use std::io::{self, Write};

use stepwatch_report::modes::{Block, Entry, blocks, detailed, overview, summary, text_picture};
use stepwatch_report::parting;

use super::Limit;
use super::screen::{self, BOLD, FAINT, PLAIN, Screen};

const MOST_ROWS: usize = 15;
const MOST_SECTIONS: usize = 3;
const INDENT: usize = 2;

/// Without `all`, only the benchmarks with the most to show are explained in full.
pub fn print(out: &mut dyn Write, entries: &[Entry], all: bool) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    if entries.len() > 1 {
        let (listed, rest) = Limit::new(all).split(entries, MOST_ROWS);
        screen.paragraph(0, &[(BOLD, &summary(entries))])?;
        screen.blank()?;
        print_table(screen, &overview(listed))?;
        screen.rest(rest.len(), "other")?;
    }
    let sections = if all { entries.iter().collect() } else { detailed(entries, MOST_SECTIONS) };
    for entry in &sections {
        if entries.len() > 1 {
            screen.blank()?;
        }
        screen.paragraph(0, &[(BOLD.underline(), &entry.title())])?;
        print_blocks(screen, &blocks(entry, all))?;
    }
    if sections.len() < entries.len() {
        screen.blank()?;
        screen.paragraph(
            0,
            &[(FAINT, "--benchmark NAME explains one in full, --all every one, and --html FILE draws them.")],
        )?;
    }
    Ok(())
}

fn print_blocks(screen: &mut Screen, blocks: &[Block]) -> io::Result<()> {
    let is_drawn = |block: &Block| matches!(block, Block::Table(_) | Block::Picture(_));
    for (at, block) in blocks.iter().enumerate() {
        let previous = at.checked_sub(1).map(|at| &blocks[at]).filter(|it| !matches!(it, Block::Heading(_)));
        if previous.is_some_and(|it| is_drawn(it) || is_drawn(block)) && !matches!(block, Block::Heading(_)) {
            screen.blank()?;
        }
        match block {
            Block::Heading(text) => screen.heading(text)?,
            Block::Text(text) => screen.paragraph(INDENT, &[(PLAIN, text)])?,
            Block::Aside(text) => screen.paragraph(INDENT, &[(FAINT, text)])?,
            Block::Table(rows) => print_table(screen, rows)?,
            Block::Picture(explanation) => print_lines(screen, text_picture(explanation))?,
            Block::Parting(it) => {
                parting::sentences(it)
                    .iter()
                    .try_for_each(|text| screen.paragraph(INDENT, &[(PLAIN, text)]))?;
                let plot = parting::terminal_plot(it, screen.width - INDENT);
                if !plot.is_empty() {
                    screen.blank()?;
                }
                print_lines(screen, plot)?;
            }
        }
    }
    Ok(())
}

fn print_table(screen: &mut Screen, rows: &[Vec<String>]) -> io::Result<()> {
    screen.columns(rows, &vec![PLAIN; rows[0].len()], 1)
}

fn print_lines(screen: &mut Screen, lines: Vec<String>) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| screen.line(&[(PLAIN, " ".repeat(INDENT) + &line)]))
}
