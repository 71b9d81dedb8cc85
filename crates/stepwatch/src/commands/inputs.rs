//! `stepwatch inputs`: measuring identifiers, and generating inputs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;
use stepwatch_app::inputs::{Generated, Measurement};
use stepwatch_report::wording;

use super::{Invocation, Outcome};
use crate::arguments::inputs::{GenerateArguments, InputsCommand};
use crate::console;

const LONGEST_BAR: u64 = 40;

pub fn run(command: &InputsCommand, invocation: &Invocation) -> anyhow::Result<Outcome> {
    match command {
        InputsCommand::Generate(arguments) => generate(arguments, invocation),
        InputsCommand::Measure(arguments) => {
            let measurement = Measurement::take(&arguments.roots, &arguments.language, arguments.all)?;
            measurement.notes.iter().for_each(|note| console::note(note));
            invocation.show(&measurement, |out| print_histogram(out, &measurement))
        }
    }
}

/// `inputs generate --histogram` reads this back.
fn print_histogram(out: &mut dyn Write, measurement: &Measurement) -> io::Result<()> {
    let Measurement { identifiers, files, skipped, lengths, .. } = measurement;
    let bytes: u64 = lengths.iter().map(|bar| bar.length as u64 * bar.count).sum();
    let mean = bytes as f64 / *identifiers as f64;
    writeln!(out, "# {}, {mean:.1} bytes long on average", count(*identifiers, "identifier"))?;
    let listed = |counts: &BTreeMap<&str, u64>| {
        let entries = counts.iter().map(|(name, count)| format!("{} {count}", name.replace('_', " ")));
        entries.collect::<Vec<_>>().join(", ")
    };
    writeln!(out, "# files: {}", listed(files))?;
    if !skipped.is_empty() {
        writeln!(out, "# skipped: {}", listed(skipped))?;
    }
    writeln!(out, "length {:>10} {:>7}", "count", "share")?;
    let most = lengths.iter().map(|bar| bar.count).max().unwrap_or(1);
    for bar in lengths {
        let share = 100.0 * bar.count as f64 / *identifiers as f64;
        let drawn = "█".repeat(((bar.count * LONGEST_BAR + most / 2) / most) as usize);
        writeln!(
            out,
            "{}",
            format!("{:>6} {:>10} {share:>6.2}%  {drawn}", bar.length, bar.count).trim_end()
        )?;
    }
    Ok(())
}

fn generate(arguments: &GenerateArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    #[derive(Serialize)]
    struct WithText<'a> {
        #[serde(flatten)]
        generated: &'a Generated,
        text: &'a str,
    }

    let generated = &arguments.request().plan(arguments.seed)?;
    if arguments.dry_run {
        return invocation.say(generated, &totals(generated));
    }
    let text = generated.text();
    if let Some(file) = arguments.out.as_ref().filter(|file| file.as_os_str() != "-") {
        std::fs::write(file, &text).with_context(|| format!("cannot write {}", file.display()))?;
        return invocation.say(generated, &totals(generated));
    }
    invocation.show(&WithText { generated, text: &text }, |out| out.write_all(text.as_bytes()))?;
    if !invocation.as_json {
        console::wrote(&totals(generated));
    }
    Ok(Outcome::Done)
}

fn totals(generated: &Generated) -> String {
    let Generated { seed, bytes, lines, keywords, symbols, identifiers, .. } = *generated;
    let mut tokens = count(identifiers, "identifier");
    if identifiers < generated.count {
        let (keywords, symbols) = (count(keywords, "keyword"), count(symbols, "symbol"));
        tokens = format!("{} ({keywords}, {symbols}, {tokens})", count(generated.count, "token"));
    }
    format!("{tokens} in {} and {}, with --seed {seed}", count(lines, "line"), count(bytes, "byte"))
}

fn count(number: u64, noun: &str) -> String {
    wording::count(number as usize, noun)
}
