//! `stepwatch codediff`

use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use stepwatch_app::pull_request::Findings;
use stepwatch_app::{TextFile, code, json};
use stepwatch_report::code::{markdown, phrases};

use super::post::Delivery;
use super::{Invocation, Outcome};
use crate::arguments::codediff::CodediffArguments;
use crate::console;
use crate::terminal::code::{Showing, print_code};

pub fn run(
    arguments: &CodediffArguments,
    invocation: &Invocation,
    has_json_flag: bool,
) -> anyhow::Result<Outcome> {
    let CodediffArguments { base, diff, json_file, report, disassembly, .. } = arguments;
    if let Some(stray) = json_file.as_ref().filter(|_| !has_json_flag) {
        anyhow::bail!(
            "unexpected argument `{}`; --base and --diff each take one file or folder",
            stray.display()
        );
    }
    let prints_markdown = report.md.as_deref() == Some(Path::new("-"));
    ensure!(!(prints_markdown && invocation.as_json), "--json takes standard output; give --md a file");
    let deletes = arguments.files.retain_only_top_files;
    ensure!(
        !deletes
            || base.is_dir()
                && base.canonicalize().ok() != diff.canonicalize().ok()
                && arguments.layout().count > 0,
        "--retain-only-top-files needs two different folders, and a --count above 0"
    );
    let inputs: Vec<&Path> = [&**base, diff].into_iter().chain(invocation.settings.file()).collect();
    let prepare =
        |flag, file: Option<&Path>| file.map(|file| TextFile::prepare(flag, file, &inputs)).transpose();
    let markdown_file = prepare("--md", report.md.as_deref().filter(|_| !prints_markdown))?;
    let (tsv_file, json_file) =
        (prepare("--tsv", report.tsv.as_deref())?, prepare("--json", json_file.as_deref())?);
    let delivery = Delivery::prepare(&arguments.pull_request, &Default::default(), &inputs)?;

    let (options, layout, budget) =
        (arguments.options(), arguments.layout(), arguments.budget.unwrap_or_default());
    let mut compared = stepwatch_codediff::compare([base, diff], &options)?;
    if let Some(totals) = arguments.overridden_totals() {
        compared.summary.metrics_mut().for_each(|it| it.override_with(totals));
    }
    let summary = &compared.summary;
    phrases::notes(summary).iter().for_each(|note| console::note(note));
    if let Some(pattern) = disassembly.method.as_ref().filter(|_| summary.diffs.is_empty()) {
        console::note(&format!("no method with `{pattern}` in its name differs"));
    }

    let result = json::codediff(summary, budget);
    let write = |file: Option<TextFile>, text: &dyn Fn() -> String| {
        file.map_or(Ok(()), |file| {
            file.write(&text()).map(|()| console::wrote(&file.path().display().to_string()))
        })
    };
    write(markdown_file, &|| markdown(summary, &layout))?;
    write(tsv_file, &|| code::tsv(&compared, options.reconciles))?;
    write(json_file, &|| {
        serde_json::to_string(&json::addressed(&result, None, None, None)).unwrap_or_default() + "\n"
    })?;
    let showing = Showing {
        layout: &layout,
        budget,
        all_diffs: disassembly.is_asked_for(),
        side_by_side: disassembly.side_by_side,
    };
    let print = |out: &mut dyn Write| {
        if prints_markdown {
            out.write_all(markdown(summary, &layout).as_bytes())
        } else {
            print_code(out, summary, &showing)
        }?;
        if report.warn { write!(out, "\n{}", code::one_sided(&compared)) } else { Ok(()) }
    };
    delivery.deliver(&result, |gate| Findings::of_code(summary, budget, gate), invocation, print)?;
    if deletes {
        console::note(&format!(
            "deleted {} files that are in no list of top files",
            code::retain_top_files(&compared, layout.count)?
        ));
    }
    let failed = arguments.fail_on_regression && phrases::is_over(summary, budget);
    Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
}
