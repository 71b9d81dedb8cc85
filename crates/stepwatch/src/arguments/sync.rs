//! The arguments of `stepwatch sync`. Doc comments here are the text of `--help`.

use clap::Args;
use stepwatch_app::stored::SyncOptions;

pub const DEFAULT_REMOTE: &str = "origin";

pub const EXAMPLES: &str = "\
Examples:
  stepwatch sync && stepwatch ingest results.json && stepwatch analyze && stepwatch sync
  stepwatch sync && stepwatch triage 3 --as noise && stepwatch sync
  stepwatch sync --pull-only && stepwatch compare main results.json";

#[derive(Debug, Args)]
pub struct SyncArguments {
    /// The checkout's remote that has the data branch
    #[arg(long, value_name = "NAME", default_value = DEFAULT_REMOTE)]
    remote: String,

    /// The data branch, which is started if it is missing
    #[arg(long, value_name = "NAME", default_value = "stepwatch-data")]
    branch: String,

    /// Bring the store up to date, and push nothing
    #[arg(long)]
    pull_only: bool,
}

impl SyncArguments {
    pub fn options(&self) -> SyncOptions {
        SyncOptions { remote: self.remote.clone(), branch: self.branch.clone(), pull_only: self.pull_only }
    }
}
