//! Turns a command of the user's into a process at one commit. What it is told never passes through a shell.

use std::path::Path;

use stepwatch_git::REPOSITORY_VARIABLES;
use stepwatch_lab::process::Launch;
use stepwatch_model::Labels;

use super::selection;
use crate::settings::CommandLine;

/// The measured code has no business with these.
const SECRETS: [&str; 3] = ["STEPWATCH_FORGE_TOKEN", "STEPWATCH_TOKEN", "STEPWATCH_DB"];
/// With these, every commit would be built into one folder, and the last build measured for all.
const SHARED_OUTPUT: [&str; 3] = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

pub(super) struct Told<'a> {
    pub commit: &'a str,
    pub config: &'a Labels,
    /// The one that is read first, then any names that it had before. None stands for all.
    pub benchmarks: &'a [String],
}

pub(super) fn launch(command: &CommandLine, folder: &Path, told: &Told) -> Launch {
    let values = [
        ("commit", told.commit.to_owned()),
        ("benchmark", told.benchmarks.first().cloned().unwrap_or_default()),
        ("filter", selection::filter(told.benchmarks)),
        ("glob", selection::glob(told.benchmarks)),
        ("config", serde_json::to_string(told.config).unwrap_or_default()),
    ];
    let mut launch = match command {
        CommandLine::Shell(line) => Launch::line(line),
        CommandLine::Words(words) => {
            Launch::new(&words[0], words[1..].iter().map(|word| filled(word, &values)))
        }
    };
    let of_config = told.config.iter().map(|(key, value)| (format!("config_{key}"), value.clone()));
    let variable = |(name, value): (String, String)| {
        let name = name.to_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        (format!("STEPWATCH_{name}").into(), value.replace('\0', "").into())
    };
    launch.variables = values
        .map(|(name, value)| (name.to_owned(), value))
        .into_iter()
        .chain(of_config)
        .map(variable)
        .collect();
    // Some programs trust this more than the system.
    launch.variables.push(("PWD".into(), folder.into()));
    launch.removed_variables =
        SECRETS.iter().chain(&SHARED_OUTPUT).chain(&REPOSITORY_VARIABLES).map(Into::into).collect();
    Launch { folder: Some(folder.into()), ..launch }
}

/// Only a whole argument or a flag's whole value is filled in, so a script after `sh -c` never is.
fn filled(word: &str, values: &[(&str, String)]) -> String {
    let is_flag = |flag: &str| flag.starts_with('-') && !flag.contains(char::is_whitespace);
    let value_starts =
        word.split_once('=').filter(|(flag, _)| is_flag(flag)).map_or(0, |(flag, _)| flag.len() + 1);
    let (flag, rest) = word.split_at(value_starts);
    let value = values.iter().find(|(name, _)| rest == format!("{{{name}}}"));
    value.map_or_else(|| word.into(), |(_, value)| format!("{flag}{value}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_filled_in_as_whole_values_and_never_into_a_script() {
        let words = ["sh", "{benchmark}", "--only={filter}", "echo {benchmark}", "-c x={commit}"];
        let told =
            Told { commit: "abc", config: &Labels::new(), benchmarks: &["a.b$(c);".into(), "old".into()] };
        let launch = launch(&CommandLine::Words(words.map(Into::into).into()), Path::new("."), &told);
        assert_eq!(launch.arguments, ["a.b$(c);", r"--only=^a\.b\$\(c\);$|^old$", words[3], words[4]]);
    }
}
