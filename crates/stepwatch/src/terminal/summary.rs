//! The first lines: what was found, or why nothing was.

use std::io;

use stepwatch_app::LEAST_POINTS;
use stepwatch_model::{History, Series};
use stepwatch_report::Report;
use stepwatch_report::wording::{self, count};

use super::screen::{BOLD, PLAIN, Screen};

pub fn print(screen: &mut Screen, report: &Report) -> io::Result<()> {
    let (history, findings) = (report.history, report.findings);
    let scope =
        format!("{} over {}", count(history.series.len(), "series"), count(history.commits.len(), "commit"));
    // The changes are ordered by series.
    let has_change =
        |index: usize| findings.changes.binary_search_by_key(&index, |change| change.series).is_ok();
    let is_short = |&(index, series): &(usize, &Series)| {
        series.points().nth(LEAST_POINTS - 1).is_none() && !has_change(index)
    };
    let short = history.series.iter().enumerate().filter(is_short).count();
    let changes = wording::count_changes(findings);

    if findings.changes.is_empty() && short == history.series.len() {
        screen.paragraph(0, &[(BOLD, "Too little history to judge:"), (PLAIN, &format!("{scope}."))])?;
        return screen.paragraph(0, &[(PLAIN, &advice_on_short(history))]);
    }
    let (verdict, rest) = match (findings.incidents.is_empty(), findings.changes.is_empty()) {
        (_, true) => ("No changes".into(), format!("in {scope}: none left its usual noise for long.")),
        (true, _) => ("No incidents".into(), format!("in {scope} ({changes}).")),
        _ => (wording::tally(findings), format!("in {scope} ({changes}).")),
    };
    screen.paragraph(0, &[(BOLD, &verdict), (PLAIN, &rest)])?;
    if short > 0 {
        let note =
            format!("Too short to judge, with under {LEAST_POINTS} points: {}.", count(short, "series"));
        screen.paragraph(0, &[(PLAIN, &note)])?;
    }
    Ok(())
}

fn advice_on_short(history: &History) -> String {
    let longest = history.series.iter().map(|series| series.points().count()).max().unwrap_or(0);
    let has_configs = history.series.iter().any(|series| !series.key.config.is_empty());
    let advice = if history.commits.len() >= LEAST_POINTS && has_configs {
        "A config whose value changes from run to run splits a series; `stepwatch read` shows the configs."
    } else {
        "Measure more commits and run this again."
    };
    format!(
        "The longest series has {}, and a verdict takes about {LEAST_POINTS}. {advice}",
        count(longest, "point")
    )
}
