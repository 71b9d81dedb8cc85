//! One module for each command.

mod compare;
mod detect;
mod read;

use stepwatch_app::{Input, Settings};

use crate::arguments::{Arguments, Command, InputArguments};
use crate::console;

pub enum Outcome {
    Done,
    RegressionFound,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let settings = Settings::load(arguments.settings.as_deref())?;
    match arguments.command {
        Command::Detect(detect) => detect::run(&detect, &settings, arguments.json),
        Command::Compare(compare) => compare::run(&compare, &settings, arguments.json),
        Command::Read(read) => read::run(&read, &settings, arguments.json),
    }
}

fn read_input(arguments: &InputArguments, settings: &Settings) -> anyhow::Result<Input> {
    let input = Input::read(&arguments.files, arguments.read_options(), settings)?;
    for note in &input.notes {
        console::note(note);
    }
    Ok(input)
}
