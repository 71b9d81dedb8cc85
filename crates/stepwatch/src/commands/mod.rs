//! One module for each command.

mod ci;
mod codediff;
mod compare;
mod detect;
mod explain;
mod file;
mod incidents;
mod init;
mod inputs;
mod manual;
mod measure;
mod post;
mod read;
mod remote;
mod revisions;
mod run;
mod serve;
mod store;
mod sync;

use std::io::{self, Write};

use serde::Serialize;
use stepwatch_app::stored::{self, Database};
use stepwatch_app::{Input, Server, Settings};

use crate::arguments::{Arguments, Command, InputArguments};
use crate::{console, waiting};

pub enum Outcome {
    Done,
    RegressionFound,
    /// By Ctrl-C or a signal, after what was measured has been kept and shown.
    Interrupted,
}

/// What the global flags say.
pub struct Invocation {
    settings: Settings,
    database: Database,
    /// It stands in for the database.
    server: Option<Server>,
    as_json: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let settings = match arguments.command {
        // A shell asks for completions as it starts, in whatever folder that is.
        Command::Completions(_) | Command::Man(_) => Settings::default(),
        // It may be replacing broken ones.
        Command::Init(_) => Settings::default(),
        _ => Settings::load(arguments.settings.as_deref())?,
    };
    let has_json_file = matches!(&arguments.command, Command::Codediff(it) if it.json_file.is_some());
    let as_json = arguments.json && !has_json_file;
    let (database, server) =
        (arguments.database.database(), arguments.database.server(arguments.command.reach())?);
    let invocation = &Invocation { settings, database, server, as_json };
    match (&arguments.command, &invocation.server) {
        (Command::Analyze(it), Some(server)) => return remote::analyze(it, server, invocation),
        (Command::Incidents(it), Some(server)) => return remote::incidents(it, server, invocation),
        (Command::Triage(it), Some(server)) => return remote::triage(it, server, invocation),
        (Command::Report(it), Some(server)) => return remote::report(it, server, invocation),
        _ => {}
    }
    let outcome = match &arguments.command {
        Command::Init(it) => init::run(it, &arguments.database, invocation),
        Command::Ci(it) => ci::run(it, &arguments.database, invocation),
        Command::Measure(it) => measure::run(it, invocation),
        Command::Detect(it) => detect::run(it, &invocation.settings, arguments.json),
        Command::Compare(it) => compare::run(it, invocation),
        Command::Explain(it) => explain::run(it, invocation),
        Command::Run(it) => run::run(it, invocation),
        Command::Versus(it) => revisions::versus(it, invocation),
        Command::Bisect(it) => revisions::bisect(it, invocation),
        Command::Work(it) => revisions::work(it, invocation),
        Command::Codediff(it) => codediff::run(it, invocation, arguments.json),
        Command::Post(it) => post::run(it, invocation),
        Command::Inputs(it) => inputs::run(it, invocation),
        Command::Read(it) => read::run(it, &invocation.settings, arguments.json),
        Command::Ingest(it) => store::ingest(it, invocation),
        Command::Analyze(it) => incidents::analyze(it, invocation),
        Command::Status(it) => incidents::status(it, invocation),
        Command::Incidents(it) => incidents::incidents(it, invocation),
        Command::Report(it) => incidents::report(it, invocation),
        Command::Triage(it) => incidents::triage(it, invocation),
        Command::File(it) => file::run(it, invocation),
        Command::Sync(it) => sync::run(it, invocation),
        Command::Serve(it) => serve::serve(it, invocation),
        Command::Token(it) => serve::token(it, invocation),
        Command::Copy(it) => store::copy(it, invocation),
        Command::Export => store::export(invocation),
        Command::Runs(it) => store::runs(it, invocation),
        Command::Delete(it) => store::delete(it, invocation),
        Command::Rename(it) => store::rename(it, invocation),
        Command::DeclareMachine(it) => store::declare_machine(it, invocation),
        Command::Artifact(it) => store::artifact(it, invocation),
        Command::Completions(it) => manual::completions(it, invocation),
        Command::Man(it) => manual::man(it, invocation),
    };
    outcome.map_err(|error| match error.downcast_ref() {
        Some(stored::Error::Store(_)) => error.context(invocation.database.name()),
        _ => error,
    })
}

impl Invocation {
    /// Prints the JSON, or else what `write` makes for a person.
    fn show(
        &self,
        json: &impl Serialize,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<Outcome> {
        if self.as_json { console::print_json(json) } else { console::print(write) }?;
        Ok(Outcome::Done)
    }

    fn say(&self, json: &impl Serialize, sentence: &str) -> anyhow::Result<Outcome> {
        self.show(json, |out| writeln!(out, "{}", console::printable(sentence)))
    }
}

fn read_input(arguments: &InputArguments, settings: &Settings) -> anyhow::Result<Input> {
    let input = waiting::on_files("reading", &arguments.files, || {
        Input::read(&arguments.files, arguments.read_options(), settings)
    })?;
    for note in &input.notes {
        console::note(note);
    }
    Ok(input)
}
