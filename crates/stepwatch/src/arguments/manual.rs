//! The arguments of `completions` and `man`. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use clap_complete::Shell;

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  stepwatch completions bash > ~/.local/share/bash-completion/completions/stepwatch
  stepwatch completions zsh > ~/.zfunc/_stepwatch
  stepwatch completions fish > ~/.config/fish/completions/stepwatch.fish";

pub const MAN_EXAMPLES: &str = "\
Examples:
  stepwatch man | man -l -
  stepwatch man --out ~/.local/share/man/man1 && man stepwatch-detect";

#[derive(Debug, Args)]
pub struct CompletionsArguments {
    /// The shell that will read the script
    #[arg(value_enum, ignore_case = true)]
    pub shell: Shell,
}

#[derive(Debug, Args)]
pub struct ManArguments {
    /// Write stepwatch.1 and a page for each command into DIR [default: print the first]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}
