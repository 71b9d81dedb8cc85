//! `stepwatch file`

use std::io::{self, Write};

use anyhow::bail;
use stepwatch_app::json;
use stepwatch_app::stored::{self, Action, Filed};
use stepwatch_report::wording::count;

use super::{Invocation, Outcome};
use crate::arguments::incidents::FileArguments;
use crate::{console, waiting};

pub fn run(arguments: &FileArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let options = arguments.options();
    let filed = waiting::during("bringing the issues up to date", || {
        stored::file(&invocation.database, &options, &invocation.settings)
    })?;
    filed.notes.iter().for_each(|note| console::note(note));
    if filed.errors.is_empty() || !filed.actions.is_empty() {
        invocation.show(&json::filed(&filed, options.dry_run), |out| print(out, &filed, options.dry_run))?;
    }
    if !filed.errors.is_empty() {
        bail!("{}\nThe next run takes up what is left.", filed.errors.join("\n"));
    }
    Ok(Outcome::Done)
}

fn print(out: &mut dyn Write, filed: &Filed, is_dry: bool) -> io::Result<()> {
    for request in &filed.requests {
        request.to_string().lines().try_for_each(|line| writeln!(out, "{}", console::printable(line)))?;
        writeln!(out)?;
    }
    if filed.actions.is_empty() {
        writeln!(out, "The issues of {} are up to date.", filed.repository)?;
    }
    for same_issue in filed.actions.chunk_by(|a, b| a.number == b.number) {
        let Action { incidents, number, url, .. } = &same_issue[0];
        let subject = match incidents[..] {
            [] => "A duplicate".into(),
            [only] => format!("Incident {only}"),
            _ => count(incidents.len(), "incident"),
        };
        let verbs: Vec<_> = same_issue.iter().map(|action| action.kind.as_str()).collect();
        let line = match is_dry {
            true => format!("{subject}: its issue would be {}", verbs.join(", ")),
            false => format!("{subject}: {} #{number} {url}", verbs.join(", ")),
        };
        writeln!(out, "{}", console::printable(&line))?;
    }
    if is_dry { writeln!(out, "This was a dry run: nothing was sent or stored.") } else { Ok(()) }
}
