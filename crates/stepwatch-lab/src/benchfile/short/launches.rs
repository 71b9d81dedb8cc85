//! The commands of the short form, each in its folder and environment.

use super::keys::{Benchmark, Environment, File, Variant, Words};
use crate::benchfile::Origin;
use crate::benchfile::yaml::Problem;
use crate::process::Launch;

pub fn command<'a>(
    file: &'a File,
    variant: &'a Variant,
    benchmark: &'a Benchmark,
) -> Result<&'a Words, &'static str> {
    match (&variant.command, &benchmark.command) {
        (Some(_), Some(_)) => Err("both give a `command`; let one of them give `args` or `env` instead"),
        (own, other) => (own.as_ref().or(other.as_ref()).or(file.command.as_ref()))
            .filter(|command| !command.is_empty())
            .ok_or("there is no `command`; a benchfile can be as short as `command: ./program --flag`"),
    }
}

pub fn launch_of(command: &Words) -> Launch {
    match (command, command.names()) {
        (Words::List(_), [program, rest @ ..]) => Launch::new(program, rest),
        _ => Launch::line(&command.line()),
    }
}

/// A shell takes time to start, so if one variant needs it, all get it.
pub fn rival_launches(commands: &[Words]) -> Vec<Launch> {
    let in_shell = |command: &Words| Launch::shell(&command.line());
    if commands.iter().any(|command| launch_of(command) == in_shell(command)) {
        commands.iter().map(in_shell).collect()
    } else {
        commands.iter().map(launch_of).collect()
    }
}

/// In the variant's folder and environment, to which `further` is added.
pub fn placed(
    mut launch: Launch,
    file: &File,
    variant: &Variant,
    further: &[&Environment],
    origin: &Origin,
) -> Result<Launch, Problem> {
    launch.folder = Some(origin.path(variant.folder.as_deref().or(file.folder.as_deref()).unwrap_or(".")));
    for (name, value) in [&file.env, &variant.env].iter().chain(further).flat_map(|it| it.iter()) {
        if name.value.contains('=') {
            return Err(Problem::at(name, "a variable's name cannot hold `=`; write `NAME: value`"));
        }
        launch.variables.retain(|(known, _)| *known != *name.value);
        match value {
            Some(value) => launch.variables.push((name.value.clone().into(), value.into())),
            None => launch.removed_variables.push(name.value.clone().into()),
        }
    }
    Ok(launch)
}
