//! `stepwatch compare`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use stepwatch_app::pull_request::Findings;
use stepwatch_app::stored::{self, Side, StoredSides};
use stepwatch_app::{MarkdownFile, Sides, json};
use stepwatch_model::comparison::Verdict;
use stepwatch_report::comparison::{markdown, phrases};

use super::post::Delivery;
use super::{Invocation, Outcome};
use crate::arguments::CompareArguments;
use crate::{console, terminal};

pub fn run(arguments: &CompareArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { settings, database, as_json } = invocation;
    let ([base, diff], output) = (arguments.sides(|| stored::exists(database))?, &arguments.output);
    let files = [base, diff].map(|side| if let Side::Files(files) = side { files } else { &[] });
    let prints_markdown = output.markdown.as_deref() == Some(Path::new("-"));
    ensure!(!(prints_markdown && *as_json), "--json takes standard output; give --markdown a file");
    let inputs: Vec<&Path> = files
        .into_iter()
        .flatten()
        .map(PathBuf::as_path)
        .chain(settings.file())
        .chain([&*database.location])
        .collect();
    let markdown_file = output.markdown.as_deref().filter(|_| !prints_markdown);
    let markdown_file = markdown_file.map(|file| MarkdownFile::prepare(file, &inputs)).transpose()?;

    let (reading, labels) = (arguments.reading.read_options(), &arguments.store.labels);
    let delivery = Delivery::prepare(&arguments.pull_request, &labels.config()?, &inputs)?;
    let sides = if files.iter().all(|files| !files.is_empty()) {
        ensure!(
            !labels.is_given(),
            "--config, --fact and --measured-elsewhere only apply beside a stored commit"
        );
        Sides::read(files, reading, settings)?
    } else {
        let (config, facts, measured_elsewhere) =
            (&labels.config()?, &labels.facts()?, labels.measured_elsewhere);
        StoredSides { base, diff, config, facts, measured_elsewhere }.read(database, reading, settings)?
    };
    sides.notes.iter().for_each(|note| console::note(note));
    let table = sides.compare(settings, &arguments.judging.options())?;

    // The file comes first, so that an error leaves nothing on standard output.
    if let Some(file) = &markdown_file {
        file.write(&markdown(&table))?;
    }
    if *as_json {
        // A script may never look at these fields, and its log should still show them.
        table.machine_differences.iter().for_each(|it| console::note(&phrases::machine_difference(it)));
        for failure in &table.newly_failed {
            console::note(&format!("{} newly fails", phrases::unmeasured(failure)));
        }
    }
    let result = json::comparison(&table, &sides.notes);
    delivery.deliver(
        &result,
        |gate| Findings::of_comparison(&table, gate),
        invocation,
        |out| {
            if prints_markdown {
                out.write_all(markdown(&table).as_bytes())
            } else {
                terminal::print_comparison(out, &table, output.all)
            }
        },
    )?;
    if let Some(file) = &markdown_file {
        console::wrote(&file.path().display().to_string());
    }

    let failed = output.fail_on_regression && table.count(Verdict::Regression) > 0;
    Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
}
