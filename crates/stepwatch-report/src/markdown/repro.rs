//! The command that reproduces a change.

use stepwatch_model::Change;

use super::{Page, text};
use crate::template::CommandTemplate;

/// A name cannot be shortened inside a command, so a command longer than this is not shown.
const LONGEST_COMMAND: usize = 4000;

const HOW_TO_SET: &str = "To show the command here, set `repro` under `[report]` in `stepwatch.toml`, \
    such as `repro = \"cargo bench -- {benchmark}\"`.";

/// The command for the largest change.
pub(super) fn section(page: &Page) -> String {
    let Some(largest) = page.changes.first() else { return String::new() };
    let body = command(page, largest).unwrap_or_else(|| {
        let benchmark = text::code(&page.report.series_of(largest).key.benchmark);
        format!("Run {benchmark} at the baseline and the compare commit. {HOW_TO_SET}\n\n")
    });
    format!("### Repro\n\n{body}")
}

/// The command for another change, unless it is the one already shown.
pub(super) fn if_different(page: &Page, change: &Change) -> Option<String> {
    command(page, change)
        .filter(|own| Some(own) != page.changes.first().and_then(|it| command(page, it)).as_ref())
}

/// A code block, or a sentence that says why there is none. Nothing without a template.
fn command(page: &Page, change: &Change) -> Option<String> {
    let template = CommandTemplate::parse(page.report.settings.repro.as_deref()?).ok()?;
    Some(match template.fill(&page.values(change)) {
        Ok(command) if command.len() <= LONGEST_COMMAND => text::fence("sh", &command),
        Ok(_) => "The command is too long to show.\n\n".into(),
        Err(missing) => {
            format!(
                "The `repro` setting needs {}, which this series lacks.\n\n",
                text::code(&missing.to_string())
            )
        }
    })
}
