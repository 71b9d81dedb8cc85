//! A comparison as a comment on a pull request: what to act on first, the rest folded away.

use stepwatch_model::comparison::{Comparison, ComparisonTable, Verdict};
use stepwatch_model::phrases::first_few;

use super::phrases::{self, Qualifiers};
use super::{Section, sections};
use crate::markdown::text::{code, details, linkless_prose as prose, quantity, row};

/// GitHub refuses a body of more than 65,536 characters. The rest is left for whoever posts it.
pub(crate) const MOST_BYTES: usize = 60_000;
const MOST_ROWS: usize = 500;
const MOST_NAMES: usize = 30;

pub fn markdown(table: &ComparisonTable) -> String {
    markdown_within(table, None, MOST_BYTES)
}

/// `name` tells it from other comparisons on the same page.
pub(crate) fn markdown_within(table: &ComparisonTable, name: Option<&str>, most_bytes: usize) -> String {
    let title = name.map_or("Benchmarks".into(), |name| format!("Benchmarks: {}", code(name)));
    let page = Page { title, table, sections: sections(table), qualifiers: Qualifiers::new(table) };
    // The folded rows give way first.
    let (mut prominent, mut folded) = (MOST_ROWS, MOST_ROWS);
    loop {
        let text = page.render(prominent, folded);
        if text.len() <= most_bytes || prominent == 1 {
            return text;
        }
        if folded > 0 { folded = folded * 3 / 4 } else { prominent = prominent * 3 / 4 }
    }
}

struct Page<'a> {
    title: String,
    table: &'a ComparisonTable,
    sections: Vec<(Section, Vec<&'a Comparison>)>,
    qualifiers: Qualifiers<'a>,
}

impl Page<'_> {
    fn render(&self, most_prominent: usize, most_folded: usize) -> String {
        let table = self.table;
        let [answer, tally] = phrases::headline(table);
        let mut page = format!("## {}\n\n**{answer}** {tally}\n\n", self.title);
        for difference in &table.machine_differences {
            page += &format!("> **Warning:** {}\n\n", prose(&phrases::machine_difference(difference)));
        }
        page += &self.failures(most_prominent.min(MOST_NAMES));
        for (section, members) in &self.sections {
            page += &if section.is_prominent() {
                format!("### {}\n\n{}", section.title(), self.rows(members, most_prominent))
            } else {
                details(&format!("{} ({})", section.title(), members.len()), &self.rows(members, most_folded))
            };
        }
        page.extend(phrases::geometric_means(table).map(|means| prose(&means) + "\n\n"));
        for (title, names) in phrases::not_compared(table) {
            let shown = first_few(&names, most_prominent.min(MOST_NAMES), |name| code(name));
            page += &format!("**{title}:** {shown}\n\n");
        }
        page.extend(table.notes.iter().map(|note| format!("**Note:** {}\n\n", prose(note))));
        let legend = table.comparisons.iter().any(phrases::is_estimated).then_some(phrases::ESTIMATE_LEGEND);
        let legend = legend.map_or(String::new(), |legend| format!(" {legend}"));
        page + &format!("<sub>Compared by stepwatch. {}{legend}</sub>\n", phrases::threshold(table))
    }

    fn failures(&self, most: usize) -> String {
        let failed = &self.table.newly_failed;
        if failed.is_empty() {
            return String::new();
        }
        let mut list = String::from("### Newly failing\n\n");
        for failure in failed.iter().take(most) {
            let reason = failure.reason.as_deref().map_or(String::new(), |it| format!(": {}", code(it)));
            list += &format!("- {}{reason}\n", code(&phrases::unmeasured(failure)));
        }
        list + "\n" + &left_out(failed.len(), most)
    }

    fn rows(&self, members: &[&Comparison], most: usize) -> String {
        let shown = &members[..most.min(members.len())];
        let Some(first) = shown.first() else { return left_out(members.len(), 0) };
        let has_needs = first.verdict == Verdict::Inconclusive;
        let columns = 6 + usize::from(has_needs);
        let headings = ["Benchmark", "Base", "Diff", "Change", "95% interval", "Samples", "Needs"];
        let mut text = row(&headings[..columns]) + &row(["---"].into_iter().chain(vec!["--:"; columns - 1]));
        for comparison in shown {
            let [base, diff] = comparison.medians.map(|median| quantity(&comparison.unit.format(median)));
            let change = match comparison.verdict {
                Verdict::Regression | Verdict::Improvement => format!("**{}**", phrases::change(comparison)),
                Verdict::Unchanged | Verdict::Inconclusive => phrases::change(comparison),
            };
            let [interval, samples, needed] = [phrases::interval, phrases::samples, phrases::needed]
                .map(|phrase| phrase(comparison).replace(' ', "\u{a0}"));
            text += &row(&[self.name(comparison), base, diff, change, interval, samples, needed][..columns]);
        }
        let remark =
            |it: &&Comparison| Some(format!("- {}: {}\n", self.name(it), prose(&phrases::remark(it)?)));
        let remarks: String = shown.iter().filter_map(remark).collect();
        let remarks = if remarks.is_empty() { remarks } else { remarks + "\n" };
        text + "\n" + &remarks + &left_out(members.len(), most)
    }

    fn name(&self, comparison: &Comparison) -> String {
        match self.qualifiers.of(comparison) {
            qualifier if qualifier.is_empty() => code(&comparison.benchmark),
            qualifier => format!("{} {}", code(&comparison.benchmark), prose(&qualifier)),
        }
    }
}

fn left_out(all: usize, shown: usize) -> String {
    match all.saturating_sub(shown) {
        0 => String::new(),
        rest => format!("Left out to fit a comment: {rest}. `--json` has them all.\n\n"),
    }
}
