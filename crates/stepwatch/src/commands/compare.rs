//! `stepwatch compare`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;
use stepwatch_app::pull_request::Findings;
use stepwatch_app::stored::{self, Side, StoredSides};
use stepwatch_app::{Sides, TextFile, json};
use stepwatch_model::Labels;
use stepwatch_model::comparison::{ComparisonTable, Verdict};
use stepwatch_report::code::Builds;
use stepwatch_report::comparison::phrases;

use super::post::Delivery;
use super::{Invocation, Outcome};
use crate::arguments::compare::{CompareArguments, OutputArguments};
use crate::arguments::post::PullRequestArguments;
use crate::{console, terminal, waiting};

pub fn run(arguments: &CompareArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let Invocation { settings, database, .. } = invocation;
    let [base, diff] = arguments.sides(|| invocation.server.is_some() || stored::exists(database))?;
    let files = [base, diff].map(|side| if let Side::Files(files) = side { files } else { &[] });
    let inputs: Vec<&Path> = files
        .into_iter()
        .flatten()
        .map(PathBuf::as_path)
        .chain(settings.file())
        .chain([&*database.location])
        .collect();
    let (reading, labels) = (arguments.reading.read_options(), &arguments.store.labels);
    let verdicts = Verdicts::prepare(
        &arguments.output,
        (&arguments.pull_request, &labels.config()?),
        &inputs,
        invocation,
    )?;
    let sides = if files.iter().all(|files| !files.is_empty()) {
        ensure!(
            !labels.is_given(),
            "--config, --fact and --measured-elsewhere only apply beside a stored commit"
        );
        Sides::read(files, reading, settings)?
    } else {
        let (config, facts, measured_elsewhere) =
            (&labels.config()?, &labels.facts()?, labels.measured_elsewhere);
        let sides = StoredSides { base, diff, config, facts, measured_elsewhere };
        let may_lack_base = arguments.store.allow_no_base && matches!(diff, Side::Files(_));
        if let Some(server) = &invocation.server {
            let answer = match server.compare(&sides, (reading, arguments.judging.options()), settings) {
                Err(error) if may_lack_base && error.is_absence() => return verdicts.give_none(&error),
                answer => answer?,
            };
            answer.notes.iter().for_each(|note| console::note(note));
            return verdicts.give(Some(&answer.table), &Builds::default(), &answer.json);
        }
        match sides.read(database, reading, settings) {
            Err(error) if may_lack_base && error.is_absence() => return verdicts.give_none(&error),
            sides => sides?,
        }
    };
    sides.notes.iter().for_each(|note| console::note(note));
    let table = waiting::during("comparing", || sides.compare(settings, &arguments.judging.options()))?;
    verdicts.give(Some(&table), &Builds::default(), &json::comparison(&table, &sides.notes))
}

/// Where a comparison goes. It is settled before the work starts.
pub struct Verdicts<'a> {
    output: &'a OutputArguments,
    prints_markdown: bool,
    markdown_file: Option<TextFile>,
    pub delivery: Delivery<'a>,
    invocation: &'a Invocation,
}

impl<'a> Verdicts<'a> {
    /// No output may replace one of the `inputs`.
    pub fn prepare(
        output: &'a OutputArguments,
        (pull_request, config): (&PullRequestArguments, &Labels),
        inputs: &'a [&'a Path],
        invocation: &'a Invocation,
    ) -> anyhow::Result<Self> {
        let prints_markdown = output.markdown.as_deref() == Some(Path::new("-"));
        ensure!(
            !(prints_markdown && invocation.as_json),
            "--json takes standard output; give --markdown a file"
        );
        let markdown_file = output.markdown.as_deref().filter(|_| !prints_markdown);
        let markdown_file =
            markdown_file.map(|file| TextFile::prepare("--markdown", file, inputs)).transpose()?;
        let delivery = Delivery::prepare(pull_request, config, inputs)?;
        Ok(Self { output, prints_markdown, markdown_file, delivery, invocation })
    }

    /// Whether the result goes anywhere but to the terminal.
    pub fn is_kept(&self) -> bool {
        self.output.markdown.is_some() || self.delivery.is_kept()
    }

    /// A project's first pull request comes before its first run.
    fn give_none(&self, reason: &stored::Error) -> anyhow::Result<Outcome> {
        let notes = [format!("nothing was compared, since the base has no results: {reason}")];
        console::note(&notes[0]);
        let markdown = "Nothing was compared, since the base has no results.\n";
        self.markdown_file.iter().try_for_each(|file| file.write(markdown))?;
        let print = |out: &mut dyn Write| {
            if self.prints_markdown { out.write_all(markdown.as_bytes()) } else { Ok(()) }
        };
        self.invocation.show(&json::comparison(&ComparisonTable::default(), &notes), print)
    }

    pub fn give(
        &self,
        table: Option<&ComparisonTable>,
        builds: &Builds,
        json: &impl Serialize,
    ) -> anyhow::Result<Outcome> {
        // The file comes first, so that an error leaves nothing on standard output.
        if let Some(file) = &self.markdown_file {
            file.write(&builds.markdown(table, None))?;
        }
        if let Some(table) = table.filter(|_| self.invocation.as_json) {
            // A script may never look at these fields, and its log should still show them.
            table.machine_differences.iter().for_each(|it| console::note(&phrases::machine_difference(it)));
            for failure in &table.newly_failed {
                console::note(&format!("{} newly fails", phrases::unmeasured(failure)));
            }
        }
        let print = |out: &mut dyn Write| {
            if self.prints_markdown {
                return out.write_all(builds.markdown(table, None).as_bytes());
            }
            table.map_or(Ok(()), |table| terminal::print_comparison(out, table, self.output.all))?;
            if builds.code.is_empty() {
                Ok(())
            } else {
                terminal::code::print_builds(out, builds, table.is_some())
            }
        };
        self.delivery.deliver(
            json,
            |gate| Findings::of_comparison(table, builds, gate),
            self.invocation,
            print,
        )?;
        if let Some(file) = &self.markdown_file {
            console::wrote(&file.path().display().to_string());
        }
        let is_slower = table.is_some_and(|table| table.count(Verdict::Regression) > 0);
        let failed = self.output.fail_on_regression && (is_slower || builds.is_over_budget());
        Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
    }
}
