//! The report of sizes, in jit-analyze's layout down to its blank lines.

use stepwatch_codediff::summary::{Change, MethodChange, Totals};
use stepwatch_codediff::{Metric, Summary};

use super::numbers::{delta, percent};
use super::{Layout, MethodCount};
use crate::wording::{printable, shorten};

pub(super) const RULE: &str =
    "--------------------------------------------------------------------------------";
/// Templates of C++ have names of many kilobytes.
const LONGEST_NAME: usize = 1000;

pub(super) fn name(text: &str) -> String {
    printable(&shorten(text, LONGEST_NAME))
}

pub fn text(summary: &Summary, layout: &Layout) -> String {
    let mut text = match summary.files_with_text_diffs {
        found @ 1.. if layout.count > 0 => format!("Found {found} files with textual diffs.\n"),
        _ => String::new(),
    };
    for totals in summary.metrics() {
        text += &format!("{}\n{}\n{RULE}\n", head(totals, layout), details(summary, totals, layout));
    }
    text
}

pub(super) fn head(totals: &Totals, layout: &Layout) -> String {
    let Totals { metric, base, diff, exact_relative_delta: relative, .. } = *totals;
    let (change, unit) = (Change::new("", [base, diff]), metric.unit());
    let mut text = layout.note.as_ref().map_or(String::new(), |note| format!("\n{}\n", name(note)));
    let filter = layout.filter.as_ref().map_or(String::new(), |it| format!(" (using filter '{}')", name(it)));
    text += &format!("\nSummary of {} diffs:{filter}\n(Lower is better)\n\n", metric.title());
    let mark = if totals.overridden { " (overridden on cmd)" } else { "" };
    text += &format!("Total {unit}s of base: {base}{mark}\nTotal {unit}s of diff: {diff}{mark}\n");
    text += &format!(
        "Total {unit}s of delta: {} ({} of base)\n",
        delta(metric, change.delta),
        percent(change.ratio())
    );
    // Ratios that cancel leave a trace in their last bits.
    let relative = if totals.overridden || relative.abs() < 1e-12 { 0.0 } else { relative };
    if relative != 0.0 {
        text += &format!("Total relative delta: {:.2}\n", totals.relative_delta.copysign(relative));
    }
    for (subject, value) in [("diff", change.delta), ("relative diff", relative)] {
        if value != 0.0 {
            text += &format!(
                "    {subject} is {}.\n",
                if value < 0.0 { "an improvement" } else { "a regression" }
            );
        }
    }
    text
}

pub(super) fn details(summary: &Summary, totals: &Totals, layout: &Layout) -> String {
    let mut text = reconciled(totals);
    if layout.count > 0 {
        text += &(files(totals, layout.count) + &methods(summary, totals, layout));
        text += &(sections(summary, totals, layout.count) + &text_only(summary, layout.count));
    }
    text
}

fn reconciled(totals: &Totals) -> String {
    let Totals { metric, reconciled_methods: counts, reconciled: sums, .. } = totals;
    if counts.base + counts.diff == 0.0 {
        return String::new();
    }
    let unit = metric.unit();
    let side = |side: &str, count: f64, sum| {
        format!("\t{side} had {count:4} unique methods, {:>8} unique {unit}s\n", delta(*metric, sum))
    };
    let sides = side("Base", counts.base, sums.base) + &side("Diff", counts.diff, sums.diff);
    format!("\nTotal {unit} diff includes {} {unit}s from reconciling methods\n{sides}", sums.delta)
}

fn list(heading: &str, unit: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.collect();
    if rows.is_empty() { rows } else { format!("\n{heading} ({unit}s):\n{rows}") }
}

/// The regressions and the improvements, each the largest first.
fn lists_of(noun: &str, changes: &[Change], metric: Metric, count: usize) -> String {
    let one = |(kind, sign): (&str, f64)| {
        let mut top: Vec<_> = changes.iter().filter(|it| it.delta * sign > 0.0).collect();
        top.sort_by(|a, b| b.delta.abs().total_cmp(&a.delta.abs()));
        let row = |it: &Change| {
            format!(
                "    {:>8} : {} ({} of base)\n",
                delta(metric, it.delta),
                name(&it.name),
                percent(it.ratio())
            )
        };
        list(&format!("Top {noun} {kind}"), metric.unit(), top.into_iter().take(count).map(row))
    };
    [("regressions", 1.0), ("improvements", -1.0)].map(one).concat()
}

fn tally(noun: &str, metric: Metric, [improved, regressed]: [usize; 2], unchanged: Option<usize>) -> String {
    let (all, title) = (improved.saturating_add(regressed), metric.title());
    let unchanged = unchanged.map_or(String::new(), |count| format!(", {count} unchanged"));
    format!(
        "\n{all} total {noun} with {title} differences ({improved} improved, {regressed} regressed){unchanged}.\n"
    )
}

fn files(totals: &Totals, count: usize) -> String {
    let counts = [totals.files_improved, totals.files_regressed];
    lists_of("file", &totals.files, totals.metric, count)
        + &tally("files", totals.metric, counts, Some(totals.files_unchanged))
}

fn methods(summary: &Summary, totals: &Totals, layout: &Layout) -> String {
    let metric = totals.metric;
    let row = |MethodChange { file, change, base_count, diff_count }: &MethodChange| {
        let counts = match (base_count, diff_count) {
            (1, 1) => String::new(),
            (base, diff) if base == diff => format!(" ({base} methods)"),
            (base, diff) => format!(" ({base} base, {diff} diff methods)"),
        };
        let (delta, ratio) = (delta(metric, change.delta), percent(change.ratio()));
        format!("    {delta:>8} ({ratio} of base) : {} - {}{counts}\n", name(file), name(&change.name))
    };
    let by_delta: fn(&Change) -> f64 = |it| it.delta;
    let mut text = String::new();
    for (unit, key) in [(metric.unit(), by_delta), ("percentage", Change::ratio)] {
        for (heading, is_worse) in [("Top method regressions", true), ("Top method improvements", false)] {
            text +=
                &list(heading, unit, totals.top_methods(is_worse, key, layout.count).into_iter().map(row));
        }
    }
    let has_methods = summary.stripped_files.is_empty() || summary.methods_compared > 0;
    if layout.method_count != MethodCount::LeftOut && has_methods {
        let unchanged = (layout.method_count == MethodCount::Whole).then_some(totals.methods_unchanged);
        text += &tally("methods", metric, [totals.methods_improved, totals.methods_regressed], unchanged);
    }
    text
}

fn sections(summary: &Summary, totals: &Totals, count: usize) -> String {
    if summary.sections.is_empty() || totals.metric != Metric::CodeSize {
        return String::new();
    }
    let whole = summary.sections.iter().fold([0.0; 2], |sums, it| [sums[0] + it.base, sums[1] + it.diff]);
    let mut shown: Vec<_> = summary.sections.iter().collect();
    shown.sort_by(|a, b| b.delta.abs().total_cmp(&a.delta.abs()).then(b.diff.total_cmp(&a.diff)));
    // Of those that did not change, only the few that make up the file.
    shown.retain(|it| it.delta != 0.0 || it.diff >= whole[1] / 20.0);
    let whole = Change::new("all that are loaded", whole);
    let row = |it: &Change| {
        format!(
            "    {:>8} : {} ({} to {}, {} of base)\n",
            it.delta,
            name(&it.name),
            it.base,
            it.diff,
            percent(it.ratio())
        )
    };
    list("Sections", "byte", shown.into_iter().take(count).chain([&whole]).map(row))
}

fn text_only(summary: &Summary, count: usize) -> String {
    let files = &summary.text_only_files;
    let rows: String =
        files.iter().take(count).map(|it| format!("{} had {} diffs\n", name(&it.file), it.lines)).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n{} files had text diffs but no metric diffs.\n{rows}", files.len())
    }
}
