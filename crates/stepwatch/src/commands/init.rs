//! `stepwatch init`

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use stepwatch_app::setup::Setup;

use super::{Invocation, Outcome};
use crate::arguments::init::InitArguments;
use crate::arguments::place::PlaceArguments;
use crate::console::{self, printable};

pub fn run(
    arguments: &InitArguments,
    place: &PlaceArguments,
    invocation: &Invocation,
) -> anyhow::Result<Outcome> {
    let setup = Setup::plan(Path::new("."), &arguments.options(place))?;
    if !arguments.dry_run {
        setup.write(arguments.force)?;
    }
    setup.notes.iter().for_each(|note| console::note(note));
    let files: Vec<Value> = setup.files.iter().map(|it| json!({"path": it.path, "text": it.text})).collect();
    let json = json!({
        "harness": setup.harness.as_ref().map(|(name, _)| name),
        "forge": setup.forge.map(|kind| kind.to_string().to_lowercase()),
        "files": files,
        "dry_run": arguments.dry_run,
        "next": setup.next,
        "notes": setup.notes,
    });
    invocation.show(&json, |out| print(out, &setup, arguments.dry_run))
}

fn print(out: &mut dyn Write, setup: &Setup, is_dry_run: bool) -> io::Result<()> {
    if let Some((name, file)) = &setup.harness {
        writeln!(out, "Harness: {name}, in {file}")?;
    }
    if let Some(forge) = setup.forge {
        writeln!(out, "Forge: {forge}")?;
    }
    if is_dry_run {
        return setup.files.iter().try_for_each(|file| write!(out, "\n==> {} <==\n{}", file.path, file.text));
    }
    setup.files.iter().try_for_each(|file| writeln!(out, "Wrote {}", file.path))?;
    writeln!(out, "\nNext:")?;
    setup.next.iter().zip(1..).try_for_each(|(step, number)| writeln!(out, "  {number}. {}", printable(step)))
}
