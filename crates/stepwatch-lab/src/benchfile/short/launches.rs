//! The commands of the short form, each in its folder and environment.

use super::keys::{Benchmark, Environment, File, Variant, Words};
use crate::benchfile::yaml::{Named, Problem};
use crate::benchfile::{Benchfile, Build, Origin};
use crate::engine::Cell;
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

fn line_of(parts: &[&Words]) -> String {
    parts.iter().map(|words| words.line()).collect::<Vec<_>>().join(" ").trim().into()
}

fn launch_of(parts: &[&Words]) -> Launch {
    let words: Vec<_> = parts.iter().flat_map(|words| words.names()).collect();
    match &words[..] {
        [program, rest @ ..] if parts.iter().all(|it| matches!(it, Words::List(_))) => {
            Launch::new(program, rest)
        }
        _ => Launch::line(&line_of(parts)),
    }
}

/// A shell takes time to start, so if one variant needs it, all get it.
pub fn rival_launches(commands: &[Vec<&Words>]) -> Vec<Launch> {
    let in_shell = |parts: &Vec<&Words>| Launch::shell(&line_of(parts));
    if commands.iter().any(|parts| launch_of(parts) == in_shell(parts)) {
        commands.iter().map(in_shell).collect()
    } else {
        commands.iter().map(|parts| launch_of(parts)).collect()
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

pub fn builds(file: &File, variants: &Named<Variant>, origin: &Origin) -> Result<Vec<Build>, Problem> {
    let shared = Variant { build: file.build.clone(), ..Variant::default() };
    let steps =
        [(None, &shared)].into_iter().chain(variants.iter().map(|(name, it)| (Some(name.value.clone()), it)));
    let mut builds = Vec::new();
    for (name, variant) in steps {
        if let Some(words) = variant.build.as_ref().filter(|words| !words.is_empty()) {
            builds.push(Build {
                variant: name,
                launch: placed(launch_of(&[words]), file, variant, &[], origin)?,
            });
        }
    }
    Ok(builds)
}

/// All builds come first, so the later of two in one place replaces the earlier.
pub fn shared_build_note(read: &Benchfile) -> Option<String> {
    let built = |cell: &Cell| {
        let name = &read.plan.variants[cell.variant];
        read.builds.iter().any(|build| build.variant.as_ref() == Some(name)).then_some(name)
    };
    let rivals = read.plan.cells.iter().zip(&read.jobs).take(read.plan.variants.len());
    let rivals: Vec<_> = rivals.filter_map(|(cell, job)| Some((built(cell)?, &job.launch))).collect();
    rivals.iter().enumerate().find_map(|(place, (second, b))| {
        let is_same = |a: &Launch| (a.command_line(), &a.folder) == (b.command_line(), &b.folder);
        let (first, _) = rivals[..place].iter().find(|(_, a)| is_same(a))?;
        Some(format!(
            "`{first}` and `{second}` run the same command in the same folder, so one's build may replace the \
             other's; give each its own folder or program"
        ))
    })
}
