//! What changed in the listings and binaries that an incident's runs carry.

use super::text;
use crate::code::{folded_diffs, phrases};
use crate::{Case, CodeRow, wording};

const MOST_ROWS: usize = 10;
/// Diffs of each artifact and lines of each diff, from the fullest to the barest.
const EXTENTS: [(usize, usize); 5] = [(5, 300), (5, 80), (3, 40), (1, 30), (0, 0)];

pub(super) fn section(case: &Case, most_bytes: usize) -> String {
    let has_configs = case.code.iter().any(|row| row.config != case.code[0].config);
    let render = |(diffs, lines): (usize, usize)| {
        let row = |CodeRow { name, benchmark, config, outcome }: &CodeRow| {
            let subject =
                super::case::artifact_subject(name, benchmark.as_deref(), has_configs.then_some(config));
            match outcome {
                Ok(summary) if summary.same_code => {
                    format!("{subject}: **{}\n\n", phrases::code(summary).replacen(':', ":**", 1))
                }
                Ok(summary) => {
                    let (size, code) = (phrases::size(&summary.first), phrases::code(summary));
                    format!("{subject}: **{size}** {code}\n\n{}", folded_diffs(summary, diffs, lines))
                }
                Err(problem) => {
                    format!("{subject} cannot be compared: {}.\n\n", text::linkless_prose(problem))
                }
            }
        };
        let rest = match case.code.len().saturating_sub(MOST_ROWS) {
            0 => String::new(),
            rest => format!("And {}, which `--json` has.\n\n", wording::count(rest, "more artifact")),
        };
        format!("### Machine code\n\n{}{rest}", case.code.iter().take(MOST_ROWS).map(row).collect::<String>())
    };
    let fitting = || EXTENTS.into_iter().map(render).find(|it| it.len() <= most_bytes);
    (!case.code.is_empty()).then(fitting).flatten().unwrap_or_default()
}
