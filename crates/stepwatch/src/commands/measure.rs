//! `stepwatch measure`

use std::io::{self, Write};

use anyhow::ensure;
use serde_json::json;
use stepwatch_app::revisions::{Audience, Measured, measure_checkout};
use stepwatch_app::{Input, LabSettings, Settings, json};
use stepwatch_lab::process::Interrupt;

use super::{Invocation, Outcome, read};
use crate::arguments::ci::MeasureArguments;
use crate::console;

struct StandardError;

impl Audience for StandardError {
    fn starting(&self, what: &str, command: &str) {
        console::step(&format!("{what}: {command}"));
    }

    fn note(&self, text: &str) {
        console::note(text);
    }

    fn printed(&self, bytes: &[u8]) {
        let _ = io::stderr().write_all(bytes);
    }
}

/// Fails unless some run gave results, or it was interrupted.
pub fn measure(settings: &Settings, lab: &LabSettings, interrupt: &Interrupt) -> anyhow::Result<Measured> {
    let measured = measure_checkout(settings, lab, interrupt, &StandardError)?;
    ensure!(measured.is_interrupted || !measured.results.is_empty(), "{}", measured.failures.join("; "));
    Ok(measured)
}

/// For when the results of the runs have been put to use.
pub fn fail_if_a_run_did(measured: &Measured) -> anyhow::Result<()> {
    ensure!(
        measured.failures.is_empty(),
        "{}; what was measured has been kept",
        measured.failures.join("; ")
    );
    Ok(())
}

pub fn run(arguments: &MeasureArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let settings = &invocation.settings;
    let measured = measure(settings, &arguments.over(settings.lab.clone())?, &Interrupt::on_signals()?)?;
    measured.results.iter().for_each(|path| console::wrote(&path.display().to_string()));
    if measured.is_interrupted {
        return Ok(Outcome::Interrupted);
    }
    fail_if_a_run_did(&measured)?;
    let (input, results) = Input::read_results(&measured.results, settings)?;
    input.notes.iter().for_each(|note| console::note(note));
    let mut json = json!(json::reading(&input, &results, false));
    json["files"] = json!(measured.results.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>());
    invocation.show(&json, |out| read::print(out, &input, &results, false))
}
