//! Standard output and standard error. `println!` is not used anywhere: it panics on a closed pipe.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Context;
use serde::Serialize;

use crate::waiting;

/// Prints for a person. Colours are dropped unless the terminal and `NO_COLOR` allow them.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    print_to(AutoStream::auto(io::stdout().lock()), write)
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print_to(io::stdout().lock(), |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

fn print_to(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match write(&mut out).and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn note(message: &str) {
    tell("note:", AnsiColor::Yellow.on_default(), message);
}

pub fn wrote(message: &str) {
    tell("wrote", AnsiColor::Green.on_default(), message);
}

/// Heads the output of one of several commands.
pub fn step(message: &str) {
    tell("==>", AnsiColor::Blue.on_default(), message);
}

pub fn progress(message: &str) {
    tell("progress:", Style::new(), message);
}

pub fn error(error: &anyhow::Error) {
    tell("error:", AnsiColor::Red.on_default(), &format!("{error:#}"));
}

fn tell(label: &str, style: Style, message: &str) {
    let style = style.bold();
    let message = message.lines().map(printable).collect::<Vec<_>>().join("\n");
    // If standard error is closed, there is nowhere left to say so.
    waiting::aside(|| drop(writeln!(anstream::stderr(), "{style}{label}{style:#} {message}")));
}

/// Text from the input, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}
