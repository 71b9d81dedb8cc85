//! `stepwatch completions` and `stepwatch man`, which are made from the definition of the command line.

use std::fs;

use anyhow::{Context, ensure};
use clap::CommandFactory;

use super::{Invocation, Outcome};
use crate::arguments::Arguments;
use crate::arguments::manual::{CompletionsArguments, ManArguments};
use crate::{console, man_pages};

pub fn completions(arguments: &CompletionsArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    ensure!(!invocation.as_json, "`completions` prints a script for a shell, and has no JSON");
    // The generator panics if a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "stepwatch", &mut script);
    console::print(|out| out.write_all(&script))?;
    Ok(Outcome::Done)
}

pub fn man(arguments: &ManArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    ensure!(!invocation.as_json, "`man` makes pages for the `man` program, and has no JSON");
    let pages = man_pages::all(Arguments::command())?;
    let Some(folder) = &arguments.out else {
        console::print(|out| out.write_all(&pages[0].roff))?;
        return Ok(Outcome::Done);
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for page in &pages {
        let file = folder.join(&page.file_name);
        fs::write(&file, &page.roff).with_context(|| format!("cannot write {}", file.display()))?;
    }
    console::wrote(&format!("{} pages to {}", pages.len(), folder.display()));
    Ok(Outcome::Done)
}
