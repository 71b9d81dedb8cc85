//! The listings and binaries of a stored incident, with the baseline and the compared code side by side.

use super::escape;
use crate::code::shown::{ShownArtifact, ShownDiff};
use crate::{CodeRow, wording};

pub(super) fn section(rows: &[CodeRow]) -> String {
    let artifacts: String = rows.iter().map(artifact).collect();
    if rows.is_empty() {
        artifacts
    } else {
        format!("<section id=\"code\">\n<h2>Machine code</h2>\n{artifacts}</section>\n")
    }
}

fn artifact(row: &CodeRow) -> String {
    let ShownArtifact { title, summary, diffs } = ShownArtifact::of(row);
    let diffs: String = diffs.iter().enumerate().map(|(place, diff)| table(diff, place == 0)).collect();
    format!("<h3>{}</h3>\n<p>{}</p>\n{diffs}", escape(&title), escape(&summary))
}

fn table(diff: &ShownDiff, is_open: bool) -> String {
    let cell = |line: &str| {
        let class = match line.chars().next() {
            Some('-') => "regression",
            Some('+') => "improvement",
            Some('@') => "faint",
            _ => "",
        };
        format!("<td class=\"{class}\">{}</td>", escape(line))
    };
    let mut rows: String =
        diff.rows.iter().map(|row| format!("<tr>{}</tr>\n", row.map(cell).concat())).collect();
    if diff.left_out > 0 {
        rows += &format!(
            "<tr><td class=\"faint\">and {}</td></tr>\n",
            wording::count(diff.left_out, "more line")
        );
    }
    format!(
        "<details{}><summary><code>{}</code> ({})</summary>\n<table><tr><th>Baseline</th><th>Compare</th></tr>\n{rows}</table></details>\n",
        if is_open { " open" } else { "" },
        escape(diff.method),
        diff.sizes
    )
}
