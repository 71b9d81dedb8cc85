//! `stepwatch detect`

use std::path::{Path, PathBuf};

use stepwatch_app::{Detection, ReportPaths, Settings, json};
use stepwatch_model::phrases::counted;

use super::{Outcome, read_input};
use crate::arguments::DetectArguments;
use crate::{console, terminal, waiting};

pub fn run(arguments: &DetectArguments, settings: &Settings, as_json: bool) -> anyhow::Result<Outcome> {
    let inputs: Vec<&Path> =
        arguments.input.files.iter().map(PathBuf::as_path).chain(settings.file()).collect();
    let reports = ReportPaths::prepare(arguments.markdown.clone(), arguments.html.clone(), &inputs)?;

    let input = read_input(&arguments.input, settings)?;
    let detection = waiting::during("looking for changes", || {
        Detection::new(input, settings, arguments.rules.map(Into::into))
    });

    // Reports come first, so that an error leaves nothing on standard output.
    waiting::during("writing the reports", || reports.write(&detection))?;
    if as_json {
        console::print_json(&json::detection(&detection))?;
    } else {
        console::print(|out| terminal::print_findings(out, &detection.report(None), arguments.all))?;
    }
    tell_what_was_written(arguments, detection.findings.incidents.len());

    let failed = arguments.fail_on_regression && detection.open_regressions() > 0;
    Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
}

fn tell_what_was_written(arguments: &DetectArguments, incidents: usize) {
    if let Some(folder) = &arguments.markdown {
        console::wrote(&format!("{} to {}", counted(incidents, "incident"), folder.display()));
    }
    if let Some(file) = &arguments.html {
        console::wrote(&file.display().to_string());
    }
}
