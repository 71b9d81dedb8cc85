//! Two results side by side.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use stepwatch_model::Direction;
use stepwatch_model::comparison::{Comparison, ComparisonTable, Verdict};
use stepwatch_report::comparison::phrases::{self, Qualifiers};
use stepwatch_report::comparison::{Section, sections};
use stepwatch_report::wording::printable;
use unicode_width::UnicodeWidthStr;

use super::Limit;
use super::screen::{self, BOLD, FAINT, PLAIN, Screen, colour, fit};

const WARNING: Style = AnsiColor::Yellow.on_default();
const MOST_PROMINENT_ROWS: usize = 50;
const MOST_OTHER_ROWS: usize = 20;
const MOST_NAMES: usize = 10;

const GAP: usize = 2;
const HEADINGS: [&str; 8] = ["", "", "base", "diff", "change", "95% interval", "samples", "needs"];
/// The columns before this one are text, and those from it on are numbers.
const FIRST_NUMBER: usize = 2;
const WIDEST_NUMBER: usize = 20;
/// A longer name than fits gets a line of its own, so this much is enough.
const NARROWEST_NAME: usize = 18;

type Cells = [String; HEADINGS.len()];

/// Without `all`, long lists are cut short.
pub fn print_comparison(out: &mut dyn Write, table: &ComparisonTable, all: bool) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    let limit = &mut Limit { lifted: all, reached: false };
    let [answer, tally] = phrases::headline(table);
    screen.paragraph(0, &[(BOLD, &answer), (PLAIN, &tally)])?;
    for difference in &table.machine_differences {
        screen.paragraph(
            0,
            &[(WARNING.bold(), "Warning:"), (PLAIN, &phrases::machine_difference(difference))],
        )?;
    }
    print_failures(screen, table, limit)?;
    print_sections(screen, table, limit)?;

    screen.blank()?;
    if let Some(means) = phrases::geometric_means(table) {
        screen.paragraph(0, &[(PLAIN, &means)])?;
    }
    for (title, names) in phrases::not_compared(table) {
        let (shown, rest) = limit.split(&names, MOST_NAMES);
        let rest = if rest.is_empty() { String::new() } else { format!("and {} more", rest.len()) };
        screen.paragraph(0, &[(BOLD, &format!("{title}:")), (PLAIN, &shown.join(", ")), (FAINT, &rest)])?;
    }
    let threshold = phrases::threshold(table);
    let legend = table.comparisons.iter().any(phrases::is_estimated).then_some(phrases::ESTIMATE_LEGEND);
    let more = limit.reached.then_some("--all lists everything.");
    let notes = table.notes.iter().map(String::as_str);
    let mut footnotes = [threshold.as_str()].into_iter().chain(legend).chain(notes).chain(more);
    footnotes.try_for_each(|footnote| screen.paragraph(0, &[(FAINT, footnote)]))
}

fn print_failures(screen: &mut Screen, table: &ComparisonTable, limit: &mut Limit) -> io::Result<()> {
    if table.newly_failed.is_empty() {
        return Ok(());
    }
    screen.blank()?;
    screen.paragraph(0, &[(colour(Direction::Regression).bold(), "Newly failing")])?;
    let (shown, rest) = limit.split(&table.newly_failed, MOST_PROMINENT_ROWS);
    for failure in shown {
        let reason = fit(failure.reason.as_deref().unwrap_or_default(), 2 * screen.width);
        screen.paragraph(GAP, &[(PLAIN, &phrases::unmeasured(failure)), (FAINT, &reason)])?;
    }
    print_rest(screen, rest.len())
}

fn print_rest(screen: &mut Screen, rest: usize) -> io::Result<()> {
    if rest == 0 { Ok(()) } else { screen.paragraph(GAP, &[(FAINT, &format!("and {rest} more"))]) }
}

fn print_sections(screen: &mut Screen, table: &ComparisonTable, limit: &mut Limit) -> io::Result<()> {
    let (sections, qualifiers) = (sections(table), Qualifiers::new(table));
    let mut listed = Vec::new();
    for (section, members) in &sections {
        let most = if section.is_prominent() { MOST_PROMINENT_ROWS } else { MOST_OTHER_ROWS };
        let (shown, rest) = limit.split(members, most);
        let rows: Vec<_> = shown.iter().map(|&it| (it, cells(it, &qualifiers))).collect();
        listed.push((*section, rows, rest.len()));
    }
    let columns = Columns::new(listed.iter().flat_map(|(_, rows, _)| rows).map(|(_, it)| it), screen.width);
    for (section, rows, rest) in listed {
        let accent = match section {
            Section::Regressions => colour(Direction::Regression).bold(),
            Section::Improvements => colour(Direction::Improvement).bold(),
            Section::LargeUnproven => WARNING.bold(),
            Section::Inconclusive | Section::Unchanged => PLAIN,
        };
        screen.blank()?;
        let has_needs = rows.iter().any(|(comparison, _)| comparison.verdict == Verdict::Inconclusive);
        let headings = &HEADINGS.map(String::from)[..HEADINGS.len() - usize::from(!has_needs)];
        let title = (accent.bold(), format!("{:width$}", section.title(), width = columns.name_room + GAP));
        screen.line(&[vec![title], columns.numbers(headings, |_| FAINT)].concat())?;
        for (comparison, cells) in rows {
            columns.print_row(screen, &cells, accent)?;
            if let Some(remark) = phrases::remark(comparison).filter(|_| section != Section::Unchanged) {
                screen.paragraph(2 * GAP, &[(FAINT, &remark)])?;
            }
        }
        print_rest(screen, rest)?;
    }
    Ok(())
}

fn cells(comparison: &Comparison, qualifiers: &Qualifiers) -> Cells {
    let [base, diff] = comparison.medians.map(|median| fit(&comparison.unit.format(median), WIDEST_NUMBER));
    let [change, interval, samples, needed] =
        [phrases::change, phrases::interval, phrases::samples, phrases::needed]
            .map(|phrase| phrase(comparison));
    let [name, qualifier] = [&comparison.benchmark, &qualifiers.of(comparison)].map(|it| printable(it));
    [name, qualifier, base, diff, change, interval, samples, needed]
}

/// Widths that all sections share, so that they line up.
struct Columns {
    /// Zero for a column with nothing in it.
    widths: [usize; HEADINGS.len()],
    /// For a name and its qualifier.
    name_room: usize,
}

impl Columns {
    fn new<'a>(rows: impl Iterator<Item = &'a Cells>, screen_width: usize) -> Self {
        let (mut widths, mut widest_name) = ([0; HEADINGS.len()], 0);
        for cells in rows {
            widest_name = widest_name.max(name_width(cells));
            for column in (FIRST_NUMBER..HEADINGS.len()).filter(|&column| !cells[column].is_empty()) {
                widths[column] = widths[column].max(cells[column].width()).max(HEADINGS[column].len());
            }
        }
        let numbers: usize = widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum();
        Self {
            widths,
            name_room: widest_name.min(screen_width.saturating_sub(numbers + GAP)).max(NARROWEST_NAME),
        }
    }

    fn numbers(&self, cells: &[String], style: impl Fn(&str) -> Style) -> Vec<(Style, String)> {
        let end = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let span = |column: usize| {
            let padding = " ".repeat(GAP + self.widths[column].saturating_sub(cells[column].width()));
            (style(HEADINGS[column]), padding + &cells[column])
        };
        (FIRST_NUMBER..end).filter(|&column| self.widths[column] > 0).map(span).collect()
    }

    fn print_row(&self, screen: &mut Screen, cells: &Cells, accent: Style) -> io::Result<()> {
        let [name, qualifier, ..] = cells;
        let mut spans = Vec::new();
        let mut padding = GAP + self.name_room;
        if name_width(cells) > self.name_room {
            screen.paragraph(GAP, &[(PLAIN, name), (FAINT, qualifier)])?;
        } else {
            spans.push((PLAIN, " ".repeat(GAP) + name));
            spans.extend((!qualifier.is_empty()).then(|| (FAINT, format!(" {qualifier}"))));
            padding = self.name_room - name_width(cells);
        }
        spans.push((PLAIN, " ".repeat(padding)));
        spans.extend(self.numbers(cells, |heading| match heading {
            "change" => accent,
            "95% interval" | "samples" => FAINT,
            _ => PLAIN,
        }));
        screen.line(&spans)
    }
}

fn name_width([name, qualifier, ..]: &Cells) -> usize {
    name.width() + qualifier.width() + usize::from(!qualifier.is_empty())
}
