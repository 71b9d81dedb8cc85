//! The arguments of `stepwatch init`. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use stepwatch_app::CommandLine;
use stepwatch_app::setup::{ForgeKind, SetupOptions, harness_names};

use super::place::PlaceArguments;
use super::revisions::{command, command_of_words};
use super::store::text;

pub const EXAMPLES: &str = "\
Examples:
  stepwatch init
  stepwatch init --dry-run
  stepwatch init --build 'make bench' -- ./bench --json
  stepwatch init --queue linux-x64 --queue windows-x64 --server https://perf.example.com

Without --server, the history is kept on the branch stepwatch-data.";

#[derive(Debug, Args)]
pub struct InitArguments {
    /// The harness [default: recognised from the repository's files]
    #[arg(long, value_parser = PossibleValuesParser::new(harness_names()), conflicts_with = "command")]
    harness: Option<String>,

    /// The forge [default: recognised from the remote `origin`, else from the CI files]
    #[arg(long, value_enum, ignore_case = true)]
    forge: Option<ForgeChoice>,

    /// Measure on your own runners with this label, as a config of its own (repeatable)
    #[arg(long, value_name = "LABEL", value_parser = text)]
    queue: Vec<String>,

    /// The git repository that CI installs stepwatch from, with #COMMIT to pin it [default: where this one came from]
    #[arg(long, value_name = "URL")]
    install_from: Option<String>,

    /// The shell line that builds COMMAND
    #[arg(long, value_name = "COMMAND", value_parser = command, requires = "command")]
    build: Option<CommandLine>,

    /// The file or folder that COMMAND writes its results to [default: they are printed]
    #[arg(long, value_name = "PATH", requires = "command")]
    results: Option<PathBuf>,

    /// Print the files, and write nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Replace files that are there
    #[arg(long)]
    pub force: bool,

    /// The program that runs your benchmarks, with its arguments, in place of a known harness
    #[arg(last = true, value_name = "COMMAND", help_heading = "Arguments")]
    command: Vec<String>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum ForgeChoice {
    Github,
    /// Also Forgejo
    Gitea,
    Gitlab,
}

impl InitArguments {
    pub fn options(&self, place: &PlaceArguments) -> SetupOptions {
        let mut queues = Vec::new();
        for queue in &self.queue {
            if !queues.contains(queue) {
                queues.push(queue.clone());
            }
        }
        SetupOptions {
            harness: self.harness.clone(),
            build: self.build.clone(),
            measure: command_of_words(&self.command),
            results: self.results.clone(),
            forge: self.forge.map(|choice| match choice {
                ForgeChoice::Github => ForgeKind::GitHub,
                ForgeChoice::Gitea => ForgeKind::Gitea,
                ForgeChoice::Gitlab => ForgeKind::GitLab,
            }),
            queues,
            server: place.server_url(),
            project: place.named_project().map(Into::into),
            install_from: self.install_from.clone(),
        }
    }
}
