//! Sentences about code. Those that hold only numbers are safe anywhere.

use stepwatch_codediff::summary::{Change, MethodDiff, Totals};
use stepwatch_codediff::{Budget, Metric, Summary};

use super::numbers::{delta, percent};
use super::sizes::name;
use crate::wording::count;

/// `Code size grew by 61 bytes (0.09 %).`
pub fn size(totals: &Totals) -> String {
    let (change, metric) = (Change::new("", [totals.base, totals.diff]), totals.metric);
    let subject = if metric == Metric::CodeSize { "Code size" } else { metric.title() };
    if change.delta == 0.0 {
        return format!("{subject} is unchanged.");
    }
    let verb = if change.delta < 0.0 { "fell" } else { "grew" };
    format!("{subject} {verb} by {} ({}).", amount(metric, change.delta.abs()), percent(change.ratio().abs()))
}

fn amount(metric: Metric, value: f64) -> String {
    match metric.unit() {
        "byte" => count(value as usize, "byte"),
        _ => delta(metric, value),
    }
}

pub fn is_over(summary: &Summary, budget: Budget) -> bool {
    summary.metrics().any(|it| budget.is_exceeded(it.base, it.diff))
}

/// Empty without a budget, or without growth.
pub fn budget(summary: &Summary, budget: Budget) -> String {
    if budget == Budget::default() || !is_over(summary, Budget::default()) {
        return String::new();
    }
    let allowed = match budget {
        Budget::Amount(value) => amount(summary.first.metric, value),
        Budget::Percent(_) => budget.to_string(),
    };
    format!(" That is {} the budget of {allowed}.", if is_over(summary, budget) { "over" } else { "within" })
}

/// What the instructions say.
pub fn code(summary: &Summary) -> String {
    let compared = count(summary.methods_compared, "method");
    let mut sentences = vec![match summary.methods_with_different_code {
        _ if summary.same_code => format!(
            "The code is the same: no instruction differs in {compared}, once addresses are set aside. If the speed \
             differs, look at the runtime, alignment or the machine."
        ),
        _ if summary.methods_compared == 0 && !summary.stripped_files.is_empty() => String::new(),
        _ if summary.methods_compared == 0 => "No method is on both sides.".into(),
        0 => format!(
            "No instruction differs in the {compared} on both sides. Other code was added, removed or left out."
        ),
        different => {
            let same_size = match summary.methods_changed_at_same_size {
                0 => String::new(),
                some => format!(", in {some} at the same size"),
            };
            format!("The instructions differ in {different} of the {compared} on both sides{same_size}.")
        }
    }];
    if !summary.stripped_files.is_empty() {
        let files = count(summary.stripped_files.len(), "stripped file");
        sentences.push(format!("Of {files}, only the sizes of sections are compared."));
    }
    sentences.join(" ").trim().into()
}

/// What was left out or is doubtful. These hold names.
pub fn notes(summary: &Summary) -> Vec<String> {
    let only = |(side, files): (&str, &Vec<String>)| {
        let first = files.first()?;
        let such_as = if files.len() > 1 { "such as " } else { "" };
        Some(format!(
            "left out, since only the {side} has it: {}, {such_as}{first}",
            count(files.len(), "file")
        ))
    };
    let one_sided = [("base", &summary.files_only_in_base), ("diff", &summary.files_only_in_diff)];
    one_sided.into_iter().filter_map(only).chain(summary.notes.iter().cloned()).collect()
}

/// The methods that no list of sizes shows.
pub fn changed_at_same_size(summary: &Summary, most: usize) -> String {
    let shown = summary.changed_at_same_size.iter().take(most);
    let rows: Vec<_> = shown.map(|it| format!("    {} - {}\n", name(&it.file), name(&it.name))).collect();
    let rest = match summary.methods_changed_at_same_size.saturating_sub(rows.len()) {
        0 => String::new(),
        rest => format!("    and {rest} more\n"),
    };
    if rows.is_empty() {
        String::new()
    } else {
        format!("Changed at the same size:\n{}{rest}", rows.concat())
    }
}

/// `14 to 18 bytes`
pub fn sizes_of(diff: &MethodDiff, metric: Metric) -> String {
    let after = amount(metric, diff.diff);
    if diff.base == diff.diff { after } else { format!("{} to {after}", delta(metric, diff.base)) }
}
