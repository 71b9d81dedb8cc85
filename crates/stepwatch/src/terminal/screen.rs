//! Lines that fit the terminal. All text passes through here, and comes out printable.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use stepwatch_model::Direction;
use stepwatch_report::wording::{count, printable};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn colour(direction: Direction) -> Style {
    match direction {
        Direction::Regression => AnsiColor::Red.on_default(),
        Direction::Improvement => AnsiColor::Green.on_default(),
    }
}

/// The columns to lay out for. A pipe or a CI log gets 100.
pub fn width() -> usize {
    let declared = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    declared.or_else(measured).unwrap_or(100).clamp(80, 120)
}

pub struct Screen<'a> {
    out: &'a mut dyn Write,
    pub width: usize,
}

impl<'a> Screen<'a> {
    pub fn new(out: &'a mut dyn Write, width: usize) -> Self {
        Self { out, width }
    }

    pub fn blank(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// Spans that the caller has already fitted.
    pub fn line(&mut self, spans: &[(Style, String)]) -> io::Result<()> {
        for (style, text) in spans {
            write!(self.out, "{style}{}{style:#}", printable(text))?;
        }
        self.blank()
    }

    pub fn heading(&mut self, text: &str) -> io::Result<()> {
        self.blank()?;
        self.paragraph(0, &[(BOLD, text)])
    }

    /// The last line of a list that was cut short.
    pub fn rest(&mut self, number: usize, noun: &str) -> io::Result<()> {
        if number == 0 {
            Ok(())
        } else {
            self.paragraph(2, &[(FAINT, &format!("and {}", count(number, noun)))])
        }
    }

    /// Rows of cells, of which the first `headings` are faint. The widest column gives way, and an
    /// empty one takes no room.
    pub fn columns(&mut self, rows: &[Vec<String>], styles: &[Style], headings: usize) -> io::Result<()> {
        const GAP: usize = 2;
        let width_of =
            |column: usize| rows.iter().map(|row| printable(&row[column]).width()).max().unwrap_or(0);
        let mut widths: Vec<usize> =
            (0..styles.len()).map(|column| width_of(column).min(self.width)).collect();
        while widths.iter().filter(|&&width| width > 0).map(|width| GAP + width).sum::<usize>() > self.width {
            widths.iter_mut().max().into_iter().for_each(|widest| *widest -= 1);
        }
        for (place, row) in rows.iter().enumerate() {
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            let span = |column: usize| {
                let cell = fit(&row[column], widths[column]);
                let padding = if column < last { widths[column].saturating_sub(cell.width()) } else { 0 };
                (
                    if place < headings { FAINT } else { styles[column] },
                    format!("{:GAP$}{cell}{:padding$}", "", ""),
                )
            };
            self.line(&(0..=last).filter(|&column| widths[column] > 0).map(span).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Spans joined by spaces and wrapped between words.
    pub fn paragraph(&mut self, indent: usize, spans: &[(Style, &str)]) -> io::Result<()> {
        let room = self.width - indent;
        let margin = || vec![(PLAIN, " ".repeat(indent))];
        let (mut line, mut used) = (margin(), 0);
        for &(style, text) in spans {
            for word in text.split_whitespace().map(|word| fit(word, room)) {
                if used > 0 && used + 1 + word.width() > room {
                    self.line(&std::mem::replace(&mut line, margin()))?;
                    used = 0;
                }
                let word = if used > 0 { format!(" {word}") } else { word };
                used += word.width();
                match line.last_mut() {
                    Some((last, text)) if *last == style => text.push_str(&word),
                    _ => line.push((style, word)),
                }
            }
        }
        self.line(&line)
    }
}

/// Printable text of at most `columns`. The middle goes, since similar names differ at their ends.
pub fn fit(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns {
        return text;
    }
    let room = columns.saturating_sub(1);
    let starts = || text.char_indices().map(|(at, _)| at);
    let head = starts().take_while(|&at| text[..at].width() <= room / 3).last().unwrap_or(0);
    let tail_room = room - text[..head].width();
    let tail = starts().rev().take_while(|&at| text[at..].width() <= tail_room).last().unwrap_or(text.len());
    format!("{}…{}", &text[..head], &text[tail..])
}
