//! `stepwatch ingest`, `export`, `runs`, `delete`, `rename`, `declare-machine`, `artifact` and `copy`

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::ensure;
use serde_json::json;
use stepwatch_app::json;
use stepwatch_app::stored::{self, ArtifactId, Ingested};
use stepwatch_model::short_id;
use stepwatch_report::comparison::phrases;
use stepwatch_report::wording::count;

use super::{Invocation, Outcome};
use crate::arguments::store::{
    ArtifactArguments, CopyArguments, DeclareMachineArguments, IngestArguments, RenameArguments,
    RunFilterArguments, RunsArguments,
};
use crate::{console, terminal, waiting};

const ANALYZE_NEXT: &str = "`stepwatch analyze` brings the incidents up to date.";

pub fn ingest(arguments: &IngestArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { database, settings, .. } = invocation;
    let (input, options) = (&arguments.input, arguments.options()?);
    let done = waiting::on_files("storing", &input.files, || match &invocation.server {
        Some(server) => server.ingest(&input.files, input.read_options(), &options, settings),
        None => stored::ingest(database, &input.files, input.read_options(), &options, settings),
    })?;
    done.notes.iter().for_each(|note| console::note(note));
    if let Some(first) = done.unmeasured.first() {
        let benchmarks = count(done.unmeasured.len(), "benchmark");
        console::note(&format!(
            "nothing is stored of {benchmarks} that failed or were skipped, such as {}",
            phrases::unmeasured(first)
        ));
    }
    invocation.say(&json::ingested(&done), &what_was_stored(&done))
}

fn what_was_stored(done: &Ingested) -> String {
    let place = match &done.place {
        Some((commit, branch)) => {
            format!("at {} on {}", short_id(commit), branch.as_deref().unwrap_or("the main branch"))
        }
        None => format!("over {}", count(done.commits, "commit")),
    };
    let scope = format!("of {} {place}", count(done.series, "series"));
    let runs = match done.new_runs[..] {
        [] => return format!("Already stored: {} {scope}.", count(done.repeated_samples, "sample")),
        [run] => format!("run {}", run.0),
        ref runs => count(runs.len(), "run"),
    };
    let repeated = match done.repeated_samples {
        0 => String::new(),
        repeated => format!(" It already had {}.", count(repeated, "other sample")),
    };
    format!("Stored {runs}: {} {scope}.{repeated}", count(done.samples, "sample"))
}

pub fn export(invocation: &Invocation) -> anyhow::Result<Outcome> {
    ensure!(
        !invocation.as_json,
        "`export` prints a table; for JSON, pipe it into `stepwatch read - --all --json`"
    );
    to_standard_output(|out| match &invocation.server {
        Some(server) => server.export(out),
        None => stored::export(&invocation.database, out),
    })
}

pub fn artifact(arguments: &ArtifactArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    ensure!(!invocation.as_json, "`artifact` prints the file itself; `stepwatch runs --json` describes it");
    ensure!(!io::stdout().is_terminal(), "the file may hold anything; send it to a file with `> NAME`");
    to_standard_output(|out| match &invocation.server {
        Some(server) => server.copy_artifact(arguments.id, out),
        None => stored::copy_artifact(&invocation.database, ArtifactId(arguments.id), out),
    })
}

fn to_standard_output(
    write: impl FnOnce(&mut dyn Write) -> Result<(), stored::Error>,
) -> anyhow::Result<Outcome> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush().map_err(stored::Error::Output)) {
        Err(error) if !error.is_closed_pipe() => Err(error.into()),
        _ => Ok(Outcome::Done),
    }
}

pub fn runs(arguments: &RunsArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let runs = stored::list_runs(&invocation.database, &arguments.filter.filter()?, &invocation.settings)?;
    invocation.show(&json::runs(&runs), |out| terminal::print_runs(out, &runs, arguments.all))
}

pub fn delete(arguments: &RunFilterArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let runs = stored::delete_runs(&invocation.database, &arguments.filter()?, &invocation.settings)?;
    let samples = count(runs.iter().map(|it| it.run.sample_count as usize).sum(), "sample");
    invocation.say(
        &json::runs(&runs),
        &format!("Deleted {} with {samples}. {ANALYZE_NEXT}", count(runs.len(), "run")),
    )
}

pub fn rename(
    RenameArguments { old, new, undo }: &RenameArguments,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let sentence = if *undo {
        stored::undo_rename(&invocation.database, old, new)?;
        format!("`{old}` has its own history again.")
    } else {
        format!(
            "`{new}` now has the history of `{old}` ({}).",
            count(stored::rename(&invocation.database, old, new)?, "series")
        )
    };
    invocation.say(&json!({"old": old, "new": new, "undone": undo}), &format!("{sentence} {ANALYZE_NEXT}"))
}

pub fn declare_machine(
    arguments: &DeclareMachineArguments,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let DeclareMachineArguments { commit, name, undo, .. } = arguments;
    let name = (!undo).then(|| name.clone().unwrap_or_else(|| format!("since {}", short_id(commit))));
    let config = arguments.config()?;
    let configs = stored::declare_machine(
        &invocation.database,
        commit,
        &config,
        name.as_deref(),
        &invocation.settings,
    )?;
    let verb = if *undo { "Took back the" } else { "Declared a" };
    let sentence = format!(
        "{verb} change of machine at {} for {}. {ANALYZE_NEXT}",
        short_id(commit),
        count(configs, "config")
    );
    invocation
        .say(&json!({"commit": commit, "config": config, "name": name, "config_count": configs}), &sentence)
}

pub fn copy(arguments: &CopyArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let destination = arguments.destination();
    let rows: BTreeMap<_, _> =
        waiting::during("copying the store", || stored::copy_store(&invocation.database, &destination))?
            .into_iter()
            .collect();
    let parts = [
        ("projects", "project"),
        ("runs", "run"),
        ("incidents", "incident"),
        ("issues", "issue link"),
        ("tokens", "token"),
    ];
    let parts = parts.map(|(table, noun)| count(rows[table] as usize, noun));
    invocation
        .say(&json!({"rows": rows}), &format!("Copied to {}: {}.", destination.name(), parts.join(", ")))
}
