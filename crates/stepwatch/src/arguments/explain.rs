//! The arguments of `explain`. Doc comments here are the text of `--help`.

use clap::Args;

pub const EXAMPLES: &str = "";

#[derive(Debug, Args)]
pub struct ExplainArguments {}
