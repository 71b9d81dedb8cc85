//! Next steps whose commands depend on the repository and on what `init` was told.

use stepwatch_git::Repository;
use stepwatch_lab::process;

use super::SetupOptions;
use super::recipe::{self, Recipe};
use super::tree::Tree;
use crate::CommandLine;

const DATA_JS: &str = "dev/bench/data.js";

/// The same `init` again, with a repository to install from. It is for hosted runners, so there are no queues.
pub(super) fn name_origin(options: &SetupOptions) -> String {
    let SetupOptions { harness, build, measure, results, forge, server, project, queues: _, install_from: _ } =
        options;
    let words = |command: &CommandLine| match command {
        CommandLine::Shell(line) => vec![line.clone()],
        CommandLine::Words(words) => words.clone(),
    };
    let mut line = String::from("stepwatch init --force --install-from URL");
    for (flag, value) in [
        ("harness", harness.clone()),
        ("forge", forge.map(|kind| kind.to_string().to_lowercase())),
        ("server", server.clone()),
        ("project", project.clone()),
        ("build", build.as_ref().map(|it| words(it).join(" "))),
        ("results", results.as_ref().map(|it| it.to_string_lossy().into())),
    ] {
        line.extend(value.map(|value| format!(" --{flag}={}", process::quoted(&value))));
    }
    if let Some(measure) = measure {
        line = words(measure).iter().fold(line + " --", |line, word| line + " " + &process::quoted(word));
    }
    format!(
        "This stepwatch cannot tell where it came from. Unless your runners have it or the crate is published, name its \
         repository now, before you edit the files that this replaces: {line}"
    )
}

/// How to bring in the history that the repository has already.
pub(super) fn import(
    repository: &Repository,
    tree: &Tree,
    recipe: &Recipe,
    options: &SetupOptions,
) -> Option<String> {
    let own = recipe.history.as_deref().or(tree.root.join(DATA_JS).is_file().then_some(DATA_JS));
    let published = || {
        let branch =
            ["origin/gh-pages", "gh-pages"].into_iter().find(|it| repository.has_file(it, DATA_JS))?;
        Some(format!("git show {branch}:{DATA_JS} | stepwatch ingest -"))
    };
    let ingest = own.map(|path| format!("stepwatch ingest {}", recipe::quoted(path))).or_else(published)?;
    Some(match &options.server {
        Some(server) => {
            let project = options.project.as_ref().map(|it| format!(" --project {}", recipe::quoted(it)));
            format!("Bring in your history: {ingest} --server {server}{}", project.unwrap_or_default())
        }
        None => format!("Bring in your history: {ingest} && stepwatch analyze && stepwatch sync"),
    })
}
