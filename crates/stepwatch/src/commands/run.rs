//! `stepwatch run`

use std::path::{Path, absolute};

use anyhow::{Context, ensure};
use stepwatch_app::matrix::Matrix;
use stepwatch_app::{TextFile, json};
use stepwatch_lab::engine::Stop;
use stepwatch_lab::process::Interrupt;
use stepwatch_lab::record::{default_table, folder_of};
use stepwatch_report::matrix::markdown;

use super::{Invocation, Outcome};
use crate::arguments::run::RunArguments;
use crate::console;
use crate::progress::Progress;
use crate::terminal::run::{print_dry_run, print_matrix};

pub fn run(arguments: &RunArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let (output, start) = (&arguments.output, arguments.start());
    let prints_markdown = output.markdown.as_deref() == Some(Path::new("-"));
    ensure!(!(prints_markdown && invocation.as_json), "--json takes standard output; give --markdown a file");
    let matrix = Matrix::read(&arguments.benchfile, &arguments.overrides(), &invocation.settings)?;
    let (benchfile, governor) = (&matrix.benchfile, matrix.governor_warning().map(|it| it.to_string()));
    benchfile.notes.iter().chain(&governor).for_each(|note| console::note(note));
    if output.fail_on_regression && benchfile.plan.variants.len() < 2 {
        console::note("--fail-on-regression has no effect, since there is only one variant");
    }
    let out = arguments.out.clone().unwrap_or_else(|| default_table(&arguments.benchfile, start));
    if arguments.dry_run {
        benchfile.missing.iter().for_each(|missing| console::note(&missing.to_string()));
        let folder = absolute(folder_of(&out))?;
        return invocation
            .show(&json::matrix::dry_run(benchfile, &folder), |out| print_dry_run(out, benchfile, &folder));
    }

    let inputs: Vec<&Path> =
        [&*arguments.benchfile, &out].into_iter().chain(invocation.settings.file()).collect();
    let markdown_file = output.markdown.as_deref().filter(|_| !prints_markdown);
    ensure!(
        markdown_file.map(absolute).transpose()? != Some(absolute(&out)?),
        "--markdown and --out name one file"
    );
    let markdown_file =
        markdown_file.map(|file| TextFile::prepare("--markdown", file, &inputs)).transpose()?;
    let attempt = matrix.prepare(&out, start)?;
    let interrupt = Interrupt::on_signals().context("cannot catch Ctrl-C")?;
    let mut progress = Progress::new();
    attempt.build(&interrupt, |step| progress.show(step))?;
    let mut findings = attempt.measure(&interrupt, &mut progress)?;
    drop(progress);
    findings.warnings.extend(governor);

    let is_interrupted = findings.measured.stop == Stop::Interrupted;
    let (account, table) = (findings.account(output.all), findings.table.as_ref());
    if let Some(file) = &markdown_file {
        file.write(&markdown(&account, table))?;
    }
    if invocation.as_json {
        // A script may never look at this field, and its log should still show them.
        account.warnings.iter().for_each(|warning| console::note(warning));
    }
    invocation.show(&json::matrix::matrix(&findings, &benchfile.notes), |out| {
        if prints_markdown {
            out.write_all(markdown(&account, table).as_bytes())
        } else {
            print_matrix(out, &account, table, output.all)
        }
    })?;
    ensure!(findings.has_samples() || is_interrupted, "every run failed, so there are no results");
    let is_gated = output.fail_on_regression && !is_interrupted && benchfile.plan.variants.len() > 1;
    ensure!(
        !is_gated || table.is_some() || findings.has_regression(),
        "nothing could be compared, so --fail-on-regression has no answer"
    );
    let written =
        findings.has_samples().then_some(&*out).into_iter().chain(markdown_file.as_ref().map(TextFile::path));
    written.for_each(|path| console::wrote(&path.display().to_string()));
    Ok(if is_interrupted {
        Outcome::Interrupted
    } else if output.fail_on_regression && findings.has_regression() {
        Outcome::RegressionFound
    } else {
        Outcome::Done
    })
}
