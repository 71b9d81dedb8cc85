//! Every change of an incident in a few words, for an issue whose body cannot hold them all.

use super::case::series_name;
use super::text;
use crate::wording;
use crate::{Case, Report};

/// Pages of at most `most_bytes`, largest change first.
pub(crate) fn listing(report: &Report, case: &Case, most_bytes: usize) -> Vec<String> {
    /// For the summary and the table's head.
    const FRAME: usize = 300;
    let changes = report.incident_of(case).map(|incident| report.changes_of(incident)).unwrap_or_default();
    let mut pages: Vec<(usize, String)> = Vec::new();
    for change in &changes {
        let series = report.series_of(change);
        let [before, after] = wording::sides(change, &series.unit).map(|side| text::quantity(&side));
        let row = text::row([series_name(&series.key), before, after, wording::size(change)]);
        match pages.last_mut().filter(|(_, rows)| rows.len() + row.len() + FRAME <= most_bytes) {
            Some((count, rows)) => (*count, *rows) = (*count + 1, std::mem::take(rows) + &row),
            None => pages.push((1, row)),
        }
    }
    let mut listed = 0;
    let page = |(count, rows): (usize, String)| {
        listed += count;
        let summary = format!("Changes {} to {listed} of {}", listed - count + 1, changes.len());
        text::details(
            &summary,
            &format!("| Benchmark | Baseline | Test | Change |\n| :-- | --: | --: | --: |\n{rows}\n"),
        )
    };
    pages.into_iter().map(page).collect()
}
