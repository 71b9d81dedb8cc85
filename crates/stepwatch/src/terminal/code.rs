//! Differences in code: the report of sizes as it is, and below it the diffs in colour.

use std::io::{self, Write};

use anstyle::Style;
use stepwatch_codediff::{Budget, Summary};
use stepwatch_model::{Direction, Unit};
use stepwatch_report::code::{self, Builds, Layout, diffs, phrases};
use stepwatch_report::wording::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::screen::{self, BOLD, FAINT, PLAIN, Screen, colour};

pub struct Showing<'a> {
    pub layout: &'a Layout,
    pub budget: Budget,
    /// Otherwise they are shown only if they are all that there are.
    pub all_diffs: bool,
    pub side_by_side: bool,
}

pub fn print_code(out: &mut dyn Write, summary: &Summary, showing: &Showing) -> io::Result<()> {
    let Showing { layout, budget, all_diffs, side_by_side } = *showing;
    out.write_all(code::text(summary, layout).as_bytes())?;
    let screen = &mut Screen::new(out, screen::width());
    let budget = phrases::budget(summary, budget);
    if !budget.is_empty() {
        screen.heading(&(phrases::size(&summary.first) + &budget))?;
    }
    if layout.count == 0 && !all_diffs {
        return Ok(());
    }
    screen.heading(&phrases::code(summary))?;
    if !all_diffs && summary.methods_with_different_code > summary.diffs.len() {
        for line in phrases::changed_at_same_size(summary, layout.count).lines() {
            screen.line(&[(PLAIN, line.into())])?;
        }
        return screen.paragraph(
            0,
            &[(FAINT, "--diffs N shows the largest diffs, and --method NAME those of some methods.")],
        );
    }
    for diff in &summary.diffs {
        screen.blank()?;
        let sizes = format!(" ({})", phrases::sizes_of(diff, summary.first.metric));
        screen.line(&[(BOLD, format!("{} - {}", diff.file, diff.method)), (PLAIN, sizes)])?;
        if side_by_side {
            diffs::side_by_side(&diff.lines).into_iter().try_for_each(|row| print_row(screen, row))?;
        } else {
            diff.lines.iter().try_for_each(|line| screen.line(&[(style_of(line), line.clone())]))?;
        }
    }
    Ok(())
}

/// What `versus` adds to its benchmarks.
pub fn print_builds(out: &mut dyn Write, builds: &Builds, follows_table: bool) -> io::Result<()> {
    let gap = if follows_table { "\n" } else { "" };
    builds.build_time().map_or(Ok(()), |sentence| writeln!(out, "{gap}{sentence}"))?;
    for set in &builds.code {
        Screen::new(out, screen::width()).heading(&set.name)?;
        let showing =
            Showing { layout: &Layout::default(), budget: set.budget, all_diffs: true, side_by_side: false };
        print_code(out, &set.summary, &showing)?;
    }
    let rows: Vec<_> = builds
        .artifacts
        .iter()
        .map(|it| vec![it.name.clone(), Unit::Bytes.format(it.bytes as f64)])
        .collect();
    let screen = &mut Screen::new(out, screen::width());
    screen.heading("Artifacts")?;
    screen.columns(&rows, &[PLAIN, PLAIN], 0)
}

fn style_of(line: &str) -> Style {
    match line.chars().next() {
        Some('-') => colour(Direction::Regression),
        Some('+') => colour(Direction::Improvement),
        Some('@') => FAINT,
        _ => PLAIN,
    }
}

/// A long line goes on in the next row, since its end may be all that changed.
fn print_row(screen: &mut Screen, row: [&str; 2]) -> io::Result<()> {
    let width = (screen.width - 3) / 2;
    let [left, right] = row.map(|line| wrapped(&printable(line), width));
    for at in 0..left.len().max(right.len()) {
        let [left, right] = [&left, &right].map(|side| side.get(at).cloned().unwrap_or_default());
        let gap = format!(
            "{} │{}",
            " ".repeat(width.saturating_sub(left.width())),
            if right.is_empty() { "" } else { " " }
        );
        screen.line(&[(style_of(row[0]), left), (FAINT, gap), (style_of(row[1]), right)])?;
    }
    Ok(())
}

fn wrapped(line: &str, width: usize) -> Vec<String> {
    const INDENT: &str = "              ";
    let (mut lines, mut current) = (Vec::new(), String::new());
    for character in line.chars() {
        if current.width() + character.width().unwrap_or(0) > width {
            lines.push(std::mem::replace(&mut current, INDENT.into()));
        }
        current.push(character);
    }
    lines.push(current);
    lines
}
