//! The `stepwatch` command: arguments, terminal output and exit codes.

mod arguments;
mod commands;
mod console;
mod man_pages;
mod progress;
#[cfg(test)]
#[path = "../tests/cli/promises/command_line.rs"]
mod promises;
mod terminal;
mod waiting;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;
use crate::commands::Outcome;

fn main() -> ExitCode {
    match commands::run(Arguments::parse()) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::RegressionFound) => ExitCode::from(1),
        Ok(Outcome::Interrupted) => ExitCode::from(130),
        Err(error) => {
            console::error(&error);
            ExitCode::from(2)
        }
    }
}
