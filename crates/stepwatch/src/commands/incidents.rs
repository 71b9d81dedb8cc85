//! `stepwatch analyze`, `incidents`, `triage`, `report` and `status`

use std::path::Path;

use stepwatch_app::{ReportPaths, json, stored};

use super::{Invocation, Outcome};
use crate::arguments::incidents::{
    AnalyzeArguments, IncidentsArguments, ReportArguments, StatusArguments, TriageArguments,
};
use crate::{console, terminal, waiting};

/// How many of the noisiest series JSON lists without `--all`.
const NOISIEST_IN_JSON: usize = 100;

fn tell(notes: &[String]) {
    notes.iter().for_each(|note| console::note(note));
}

pub fn analyze(arguments: &AnalyzeArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let analysis =
        waiting::during("analysing", || stored::analyze(&invocation.database, &invocation.settings))?;
    tell(&analysis.cases.notes);
    invocation
        .show(&json::analysis(&analysis), |out| terminal::print_analysis(out, &analysis, arguments.all))?;
    let failed = arguments.fail_on_regression && analysis.cases.open_regressions() > 0;
    // The process ends here, and freeing each change of a large project would only delay that.
    std::mem::forget(analysis);
    Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
}

pub fn incidents(arguments: &IncidentsArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let mut cases = stored::incidents(&invocation.database, &invocation.settings)?;
    cases.cases.retain(|case| arguments.state.is_empty() || arguments.state.contains(&case.incident.state));
    tell(&cases.notes);
    invocation.show(&json::incidents(&cases), |out| {
        terminal::print_cases(out, &cases.outlines(terminal::most_series(arguments.all)), arguments.all)
    })
}

pub fn triage(arguments: &TriageArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let cases =
        stored::triage(&invocation.database, &arguments.ids, &arguments.triage()?, &invocation.settings)?;
    invocation.show(&json::incidents(&cases), |out| {
        terminal::print_triaged(out, &cases.outlines(terminal::most_series(false)))
    })
}

pub fn report(arguments: &ReportArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { database, settings, .. } = invocation;
    let ReportArguments { id, markdown, html } = arguments;
    let report = stored::report(database, *id, settings)?;
    tell(&report.cases.notes);
    let inputs: Vec<&Path> = [database.location.as_path()].into_iter().chain(settings.file()).collect();
    ReportPaths::prepare(markdown.clone(), html.clone(), &inputs)?;
    if let Some(file) = html {
        report.write_html(file)?;
        console::wrote(&file.display().to_string());
    }
    if let Some(folder) = markdown {
        report.write_markdown(database, folder, html.as_deref())?;
        console::wrote(&folder.join(format!("incident-{id}.md")).display().to_string());
    }
    let prints = markdown.is_none() && html.is_none();
    invocation.show(&json::report(&report), |out| {
        if prints { out.write_all(report.markdown().as_bytes()) } else { Ok(()) }
    })
}

pub fn status(arguments: &StatusArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let status =
        waiting::during("reading the store", || stored::status(&invocation.database, &invocation.settings))?;
    tell(&status.cases.notes);
    let most_noisy = if arguments.all { usize::MAX } else { NOISIEST_IN_JSON };
    invocation
        .show(&json::status(&status, most_noisy), |out| terminal::print_status(out, &status, arguments.all))
}
