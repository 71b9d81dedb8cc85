//! The listings and binaries of a stored incident, with the baseline and the compared code side by side.

use stepwatch_codediff::Summary;
use stepwatch_codediff::summary::MethodDiff;

use super::escape;
use crate::code::{diffs, phrases};
use crate::{CodeRow, wording};

const MOST_ROWS: usize = 2000;

pub(super) fn section(rows: &[CodeRow]) -> String {
    let artifacts: String = rows.iter().map(artifact).collect();
    if rows.is_empty() {
        artifacts
    } else {
        format!("<section id=\"code\">\n<h2>Machine code</h2>\n{artifacts}</section>\n")
    }
}

fn artifact(CodeRow { name, benchmark, config, outcome }: &CodeRow) -> String {
    let mut subject = name.clone();
    subject.extend(benchmark.as_ref().map(|it| format!(" of {it}")));
    subject.extend((!config.is_empty()).then(|| format!(" on {}", wording::labels(config))));
    let (sentence, diffs) = match outcome {
        Ok(it) if it.same_code => (phrases::code(it), String::new()),
        Ok(it) => {
            let diffs = it.diffs.iter().enumerate().map(|(place, diff)| table(it, diff, place == 0));
            (format!("{} {}", phrases::size(&it.first), phrases::code(it)), diffs.collect())
        }
        Err(problem) => (format!("It cannot be compared: {problem}."), String::new()),
    };
    format!("<h3>{}</h3>\n<p>{}</p>\n{diffs}", escape(&subject), escape(&sentence))
}

fn table(summary: &Summary, diff: &MethodDiff, is_open: bool) -> String {
    let cell = |line: &str| {
        let class = match line.chars().next() {
            Some('-') => "regression",
            Some('+') => "improvement",
            Some('@') => "faint",
            _ => "",
        };
        format!("<td class=\"{class}\">{}</td>", escape(line))
    };
    let all = diffs::side_by_side(&diff.lines);
    let mut rows: String =
        all.iter().take(MOST_ROWS).map(|row| format!("<tr>{}</tr>\n", row.map(cell).concat())).collect();
    if let Some(rest @ 1..) = all.len().checked_sub(MOST_ROWS) {
        rows += &format!("<tr><td class=\"faint\">and {}</td></tr>\n", wording::count(rest, "more line"));
    }
    format!(
        "<details{}><summary><code>{}</code> ({})</summary>\n<table><tr><th>Baseline</th><th>Compare</th></tr>\n{rows}</table></details>\n",
        if is_open { " open" } else { "" },
        escape(&diff.method),
        phrases::sizes_of(diff, summary.first.metric)
    )
}
