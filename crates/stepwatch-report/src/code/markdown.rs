//! Differences in code as Markdown. All names stand in fences or code, since a fork may have chosen them.

use stepwatch_codediff::summary::MethodDiff;
use stepwatch_codediff::{Budget, Summary};

use super::sizes::{self, RULE};
use super::{Layout, phrases};
use crate::comparison::MOST_BYTES;
use crate::markdown::text::{self, code, details, fence, html_code};
use crate::wording::{count, printable, shorten};

const LONGEST_LINE: usize = 240;
const MOST_NOTES: usize = 5;

/// How much is shown.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub rows: usize,
    pub diffs: usize,
    pub lines: usize,
}

/// The fullest rendering within the limit. Diffs give way before rows do.
pub(super) fn fitted(rows: usize, most_bytes: usize, render: impl Fn(Extent) -> String) -> String {
    let steps = [
        (20, 20, 200),
        (20, 20, 60),
        (20, 10, 40),
        (10, 5, 40),
        (10, 3, 30),
        (5, 2, 30),
        (3, 1, 20),
        (1, 0, 0),
        (0, 0, 0),
    ];
    let mut text = String::new();
    for (step, (most_rows, diffs, lines)) in steps.into_iter().enumerate() {
        text = render(Extent { rows: if step == 0 { rows } else { rows.min(most_rows) }, diffs, lines });
        if text.len() <= most_bytes {
            break;
        }
    }
    text
}

/// jit-analyze's Markdown, and below it the diffs. It has no limit.
pub fn markdown(summary: &Summary, layout: &Layout) -> String {
    let all = Extent { rows: layout.count, diffs: usize::MAX, lines: usize::MAX };
    report(summary, layout, &format!("{RULE}\n\n")) + &instructions(summary, all)
}

/// For a pull request. `gate` tells it from other comments.
pub fn comment(summary: &Summary, budget: Budget, gate: Option<&str>) -> String {
    let title = gate.map_or("Code size".into(), |name| format!("Code size: {}", code(name)));
    fitted(Layout::default().count, MOST_BYTES, |extent| {
        format!("## {title}\n\n{}", section(summary, budget, extent))
    })
}

pub(super) fn section(summary: &Summary, budget: Budget, extent: Extent) -> String {
    let layout = Layout { count: extent.rows, ..Layout::default() };
    let verdict = format!("**{}**{}\n\n", phrases::size(&summary.first), phrases::budget(summary, budget));
    verdict + &report(summary, &layout, "") + &instructions(summary, extent)
}

fn report(summary: &Summary, layout: &Layout, ending: &str) -> String {
    let one = |totals| {
        let head = fence("", sizes::head(totals, layout).trim_end());
        let rest = fence("", &format!("\n{}", sizes::details(summary, totals, layout)));
        format!(
            "{}\n<details>\n\n<summary>Detail diffs</summary>\n\n{rest}</details>\n\n{ending}",
            head.trim_end()
        )
    };
    summary.metrics().take(stepwatch_codediff::Metric::ALL.len()).map(one).collect()
}

fn instructions(summary: &Summary, extent: Extent) -> String {
    let mut page = format!("{}\n\n", phrases::code(summary));
    let same_size = phrases::changed_at_same_size(summary, extent.rows);
    if summary
        .changed_at_same_size
        .iter()
        .any(|it| !summary.diffs.iter().take(extent.diffs).any(|diff| diff.method == it.name))
        && !same_size.is_empty()
    {
        page += &details(
            "Changed at the same size",
            &fence("", same_size.split_once('\n').unwrap_or_default().1.trim_end()),
        );
    }
    if extent.diffs > 0 && !summary.diffs.is_empty() {
        let shown = summary.diffs.len().min(extent.diffs);
        page +=
            &details(&format!("Top {}", count(shown, "diff")), &folded_diffs(summary, shown, extent.lines));
    }
    page.extend(
        phrases::notes(summary)
            .iter()
            .take(MOST_NOTES)
            .map(|note| format!("**Note:** {}\n\n", text::linkless_prose(note))),
    );
    page
}

pub(crate) fn folded_diffs(summary: &Summary, most: usize, most_lines: usize) -> String {
    let one = |diff: &MethodDiff| {
        let shown = diff.lines.iter().take(most_lines).map(|line| printable(&shorten(line, LONGEST_LINE)));
        let mut body = fence("diff", &shown.collect::<Vec<_>>().join("\n"));
        if let Some(rest @ 1..) = diff.lines.len().checked_sub(most_lines) {
            body += &format!("And {}, which `stepwatch codediff` shows.\n\n", count(rest, "more line"));
        }
        details(
            &format!("{} ({})", html_code(&diff.method), phrases::sizes_of(diff, summary.first.metric)),
            &body,
        )
    };
    summary.diffs.iter().take(most).map(one).collect()
}
