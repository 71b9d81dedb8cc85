//! `stepwatch explain`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use stepwatch_app::explanation::{Gathered, PageFile};
use stepwatch_app::{TextFile, json};
use stepwatch_report::modes::markdown;

use super::{Invocation, Outcome};
use crate::arguments::explain::ExplainArguments;
use crate::{console, terminal};

pub fn run(arguments: &ExplainArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let (Invocation { settings, database, as_json, .. }, files) = (invocation, &arguments.files);
    let selection = arguments.selection()?;
    let prints_markdown = arguments.markdown.as_deref() == Some(Path::new("-"));
    let markdown_path = arguments.markdown.as_deref().filter(|_| !prints_markdown);
    if files.is_empty() && selection.benchmarks.is_empty() {
        ensure!(
            markdown_path.is_none(),
            "nothing to explain, as --markdown took the name after it; put --markdown last"
        );
        anyhow::bail!("nothing to explain; name a file or a folder, or a stored series with --benchmark");
    }
    ensure!(!(prints_markdown && *as_json), "--json takes standard output; give --markdown a file");
    ensure!(
        markdown_path.is_none() || markdown_path != arguments.html.as_deref(),
        "--markdown and --html name the same file; give each its own"
    );
    let inputs: Vec<&Path> =
        files.iter().map(PathBuf::as_path).chain(settings.file()).chain([&*database.location]).collect();
    let markdown_file =
        markdown_path.map(|file| TextFile::prepare("--markdown", file, &inputs)).transpose()?;
    let page = arguments.html.as_deref().map(|file| PageFile::prepare(file, &inputs)).transpose()?;

    let gathered = if files.is_empty() {
        Gathered::from_store(database, &selection, settings)?
    } else {
        Gathered::from_files(files, arguments.reading.read_options(), &selection, settings)?
    };
    let explained = gathered.explain(arguments.questions())?;
    explained.notes.iter().for_each(|note| console::note(note));
    let (entries, all) = (&explained.entries, arguments.all);

    // The files come first, so that an error leaves nothing on standard output.
    markdown_file.map(|file| file.write(&markdown(entries, all))).transpose()?;
    page.map(|page| page.write(entries, all)).transpose()?;
    let outcome = invocation.show(&json::explanation::explanation(&explained), |out| {
        if prints_markdown {
            out.write_all(markdown(entries, all).as_bytes())
        } else {
            terminal::explain::print(out, entries, all)
        }
    })?;
    for file in markdown_path.into_iter().chain(arguments.html.as_deref()) {
        console::wrote(&file.display().to_string());
    }
    Ok(outcome)
}
