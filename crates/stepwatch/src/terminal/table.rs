//! Changes as rows with sparklines.

use std::collections::BTreeSet;
use std::io;

use anstyle::Style;
use stepwatch_model::{Change, ChangeKind, Labels, SeriesKey};
use stepwatch_report::{Report, Sparkline, wording};
use unicode_width::UnicodeWidthStr;

use super::screen::{FAINT, PLAIN, Screen, colour, fit};

const GAP: usize = 2;
const WIDEST_VALUE: usize = 14;
const HEADINGS: [&str; 5] = ["benchmark", "", "before", "after", "change"];
/// The columns before this one are text, and those from it on are numbers.
const FIRST_NUMBER: usize = 2;

/// Columns that are wide enough for a set of changes, so that several lists of them line up.
pub struct Table<'a> {
    report: &'a Report<'a>,
    /// Every config of the history.
    configs: BTreeSet<&'a Labels>,
    widths: [usize; 5],
    /// On either side of the change.
    blocks: usize,
}

impl<'a> Table<'a> {
    pub fn new(report: &'a Report<'a>, changes: &[&Change], screen: &Screen) -> Self {
        let configs = report.history.series.iter().map(|series| &series.key.config).collect();
        let blocks = if screen.width < 100 { 6 } else { 10 };
        let mut table = Self { report, configs, widths: HEADINGS.map(str::len), blocks };
        for change in changes {
            let cells = table.cells(change);
            table.widths = std::array::from_fn(|column| table.widths[column].max(cells[column].width()));
        }
        let [name, qualifier, before, after, size] = table.widths;
        let gaps = GAP * (5 + usize::from(qualifier > 0));
        let room = screen.width.saturating_sub(gaps + before + after + size + 2 * blocks + 1);
        table.widths[1] = qualifier.min((room * 2 / 5).max(room.saturating_sub(name)));
        table.widths[0] = name.min(room - table.widths[1]);
        table
    }

    fn cells(&self, change: &Change) -> [String; 5] {
        let series = self.report.series_of(change);
        let [before, after] = wording::sides(change, &series.unit).map(|side| fit(&side, WIDEST_VALUE));
        let size = match change.kind {
            ChangeKind::Step | ChangeKind::Noise => wording::size(change),
            kind => format!("{} {}", kind.as_str(), wording::size(change)),
        };
        let [name, qualifier] =
            [&series.key.benchmark, &self.qualifier(&series.key)].map(|it| wording::printable(it));
        [name, qualifier, before, after, fit(&size, WIDEST_VALUE)]
    }

    /// The metric unless it is time, the config values that tell series apart, and the branch.
    fn qualifier(&self, key: &SeriesKey) -> String {
        let differs = |name: &String| self.configs.iter().any(|it| it.get(name) != key.config.get(name));
        let metric = Some(&key.metric).filter(|&metric| metric != "time");
        let config = key.config.iter().filter(|(name, _)| differs(name)).map(|(_, value)| value);
        metric.into_iter().chain(config).chain(&key.branch).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    fn pad(&self, cells: [String; 5], styles: [Style; 5]) -> Vec<(Style, String)> {
        let span = |column: usize| {
            let cell = fit(&cells[column], self.widths[column]);
            let padding = " ".repeat(self.widths[column].saturating_sub(cell.width()));
            let padded = if column < FIRST_NUMBER { cell + &padding } else { padding + &cell };
            (styles[column], " ".repeat(GAP) + &padded)
        };
        (0..cells.len()).filter(|&column| self.widths[column] > 0).map(span).collect()
    }

    pub fn print_heading(&self, screen: &mut Screen) -> io::Result<()> {
        let mut spans = self.pad(HEADINGS.map(String::from), [FAINT; 5]);
        spans.push((FAINT, format!("{:>width$}│after", "before", width = GAP + self.blocks)));
        screen.line(&spans)
    }

    pub fn print_row(&self, screen: &mut Screen, change: &Change) -> io::Result<()> {
        let accent = if change.actionable() { colour(change.direction) } else { PLAIN };
        let mut spans = self.pad(self.cells(change), [PLAIN, FAINT, PLAIN, PLAIN, accent.bold()]);
        let Sparkline { before, after } = Sparkline::new(self.report, change, self.blocks);
        let before = format!("{before:>width$}", width = GAP + self.blocks);
        spans.extend([(PLAIN, before), (FAINT, "│".into()), (accent, after)]);
        screen.line(&spans)
    }
}
