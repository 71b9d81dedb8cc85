//! The text of a first `stepwatch.toml`. Each line that starts with `#` and no space is a setting to switch on.

use toml::Value;

use super::host::Host;
use super::recipe::Recipe;
use crate::CommandLine;

const REST: &str = r#"
[report]
# What an issue tells its reader to run.
repro = "stepwatch versus {baseline} {compare} --benchmark {benchmark}"

# A change is worth an issue from 5%, or from 1% of an exact count, once three more commits have held it.
# The last rule that matches a benchmark wins.
#[[policy]]
#match = "parse/*"
#threshold = "10%"

#[issues]
# File only what has been measured again, and reproduced.
#only_confirmed = true
#labels = ["performance"]

# Who hears of which benchmarks. Without this, the CODEOWNERS of the guilty commit's files do.
#[[area]]
#match = "parse/*"
#labels = ["area-parser"]
#owners = ["acme/parsers"]
"#;

pub(super) fn text(recipe: &Recipe, host: &Host) -> String {
    let mut text = String::from("# Settings for stepwatch. Every key is optional.\n\n[source]\n");
    text += &format!("branch = {}\n", string(&host.branch));
    if let Some(url) = &host.url {
        text += &format!("# For links to commits, and to find the forge.\nurl = {}\n", string(url));
    }
    if let Some(kind) = host.kind.filter(|_| !host.is_public) {
        let kind = string(&kind.to_string().to_lowercase());
        text += &format!(
            "\n# Where issues go. The token comes from STEPWATCH_FORGE_TOKEN.\n[forge]\nkind = {kind}\n"
        );
    }
    text + &lab(recipe) + REST
}

fn lab(recipe: &Recipe) -> String {
    let mut text = String::from(
        "\n# How one commit is built and measured, from the root of its checkout. CI records with these commands, and\n\
         # `versus`, `bisect` and `work` run them on other commits. A list is a program and its arguments, and a\n\
         # string is a shell line. A filter or a glob in them selects the benchmarks that are wanted just then.\n",
    );
    text.extend(recipe.remark.iter().flat_map(|it| it.lines()).map(|line| format!("# {line}\n")));
    text += "[lab]\n";
    for (key, command) in [("build", &recipe.build), ("measure", &recipe.measure)] {
        text += &match command {
            Some(CommandLine::Shell(line)) => format!("{key} = {}\n", string(line)),
            Some(CommandLine::Words(words)) => format!("{key} = {}\n", Value::from(words.clone())),
            None => continue,
        };
    }
    text += &match &recipe.results {
        Some(path) => format!("# Where each run leaves its results.\nresults = {}\n", string(path)),
        None => "# Results are read from what it prints, unless this names a file or folder.\n#results = \"out.json\"\n".into(),
    };
    if let Some((key, value)) = recipe.config {
        text +=
            &format!("# The series that this machine measures.\nconfig = {{ {key} = {} }}\n", string(value));
    }
    text += &match recipe.runs {
        Some(runs) => format!(
            "# Runs for each commit. This harness starts several processes by itself.\nruns = {runs}\n"
        ),
        None => "# Runs for each commit, whose median is its point in the history.\n#runs = 3\n".into(),
    };
    text + "# A longer run fails.\n#timeout = \"30m\"\n"
}

fn string(text: &str) -> Value {
    text.into()
}
