//! `stepwatch analyze`, `incidents`, `triage` and `report` through a server

use std::time::Duration;

use anyhow::ensure;
use serde_json::json;
use stepwatch_app::Server;
use stepwatch_model::IncidentState;

use super::{Invocation, Outcome};
use crate::arguments::incidents::{AnalyzeArguments, IncidentsArguments, ReportArguments, TriageArguments};
use crate::{console, terminal, waiting};

/// A list is still of use without the newest uploads.
const WAIT_TO_LIST: Duration = Duration::from_secs(20);
const WAIT_TO_JUDGE: Duration = Duration::from_secs(15 * 60);

/// Gives the notes of `--json`.
fn wait_briefly(server: &Server) -> anyhow::Result<Vec<&'static str>> {
    let note = (!waiting::during("waiting for the analysis", || server.await_analysis(WAIT_TO_LIST))?)
        .then_some("the server is still analysing the newest uploads");
    note.into_iter().for_each(console::note);
    Ok(Vec::from_iter(note))
}

pub fn analyze(
    arguments: &AnalyzeArguments,
    server: &Server,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    ensure!(
        waiting::during("waiting for the analysis", || server.await_analysis(WAIT_TO_JUDGE))?,
        "the server has not analysed its uploads in 15 minutes; see its log"
    );
    let notes = server.notes()?;
    notes.iter().for_each(|note| console::note(note));
    let outlines = server.outlines(&[], terminal::most_series(arguments.all))?;
    let is_failure = outlines.iter().any(|it| it.is_open() && it.is_regression() && !it.historical);
    if invocation.as_json {
        console::print_json(
            &json!({"changes": server.changes()?, "incidents": server.incidents(&[])?, "notes": notes}),
        )?;
    } else {
        console::print(|out| terminal::print_open_cases(out, &outlines, arguments.all))?;
    }
    Ok(if arguments.fail_on_regression && is_failure { Outcome::RegressionFound } else { Outcome::Done })
}

pub fn incidents(
    arguments: &IncidentsArguments,
    server: &Server,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let (notes, states): (_, &[IncidentState]) = (wait_briefly(server)?, &arguments.state);
    if invocation.as_json {
        console::print_json(&json!({"incidents": server.incidents(states)?, "notes": notes}))?;
    } else {
        let outlines = server.outlines(states, terminal::most_series(arguments.all))?;
        console::print(|out| terminal::print_cases(out, &outlines, arguments.all))?;
    }
    Ok(Outcome::Done)
}

pub fn triage(
    arguments: &TriageArguments,
    server: &Server,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let triaged = server.triage(&arguments.ids, arguments.triage()?)?;
    let json = json!({"incidents": triaged.incidents, "notes": []});
    invocation.show(&json, |out| terminal::print_triaged(out, &triaged.outlines))
}

pub fn report(
    arguments: &ReportArguments,
    server: &Server,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    ensure!(
        arguments.markdown.is_none() && arguments.html.is_none(),
        "--markdown and --html need --db; through a server, the report is printed, and the incident has its page"
    );
    wait_briefly(server)?;
    let report = server.report(arguments.id)?;
    invocation.show(&report, |out| out.write_all(report["markdown"].as_str().unwrap_or_default().as_bytes()))
}
