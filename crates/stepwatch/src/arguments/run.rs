//! The arguments of `run`. Doc comments here are the text of `--help`.

use clap::Args;

pub const EXAMPLES: &str = "";

#[derive(Debug, Args)]
pub struct RunArguments {}
