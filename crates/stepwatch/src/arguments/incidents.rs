//! The arguments of the commands that follow incidents. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use stepwatch_app::stored::{FileOptions, Triage};
use stepwatch_formats::clean_text;
use stepwatch_model::{IncidentId, IncidentState, Verdict};

use super::store::text;

pub const ANALYZE_EXAMPLES: &str = "\
Exit status:
  0  done
  1  a regression is open and not historical, and --fail-on-regression was given
  2  an error";

pub const FILE_EXAMPLES: &str = "\
Examples:
  stepwatch file --dry-run
  STEPWATCH_FORGE_TOKEN=… stepwatch file

The forge is that of `[forge]` in the settings, else of the CI job, else of the repository's address.";

pub const TRIAGE_EXAMPLES: &str = "\
Examples:
  stepwatch triage 3 --as accepted --note 'The price of the bounds checks'
  stepwatch triage 3 --as noise --benchmark parse/small
  stepwatch triage 4 --merge-into 3
  stepwatch triage 3 --split --benchmark render/large
  stepwatch triage 3 --cause '#1207'";

#[derive(Debug, Args)]
pub struct AnalyzeArguments {
    /// List all news and every open incident (JSON always does)
    #[arg(long)]
    pub all: bool,

    /// Exit with status 1 if a regression is open and not historical
    #[arg(long)]
    pub fail_on_regression: bool,
}

#[derive(Debug, Args)]
pub struct IncidentsArguments {
    /// Only incidents in this state (repeatable)
    #[arg(long, value_parser = named(IncidentState::ALL, IncidentState::as_str), ignore_case = true)]
    pub state: Vec<IncidentState>,

    /// List every incident and all its series (JSON always does)
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("action").required(true).multiple(true))]
pub struct TriageArguments {
    /// The incidents
    #[arg(value_name = "ID", required = true, value_parser = incident)]
    pub ids: Vec<IncidentId>,

    /// Accepted takes the new level as the baseline, noise says it is no real change, and open that it wants fixing
    #[arg(long = "as", group = "action", value_parser = named(Verdict::ALL, Verdict::as_str), ignore_case = true)]
    verdict: Option<Verdict>,

    /// Only this benchmark of the incident, for --as or --split (repeatable)
    #[arg(long, value_name = "NAME", value_parser = text, conflicts_with = "merge_into")]
    benchmark: Vec<String>,

    /// Move the named benchmarks to an incident of their own
    #[arg(long, group = "action", requires = "benchmark")]
    split: bool,

    /// Make it part of this incident
    #[arg(long, value_name = "ID", group = "action", value_parser = incident)]
    merge_into: Option<IncidentId>,

    /// The commit or pull request that you hold to be the cause; empty text takes it back
    #[arg(long, value_name = "COMMIT|#N|URL", group = "action")]
    cause: Option<String>,

    /// Why, for whoever reads the incident later
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl TriageArguments {
    pub fn triage(&self) -> anyhow::Result<Triage> {
        anyhow::ensure!(
            self.benchmark.is_empty() || self.split || self.verdict.is_some(),
            "a cause is that of a whole incident; add --split to give these benchmarks their own"
        );
        Ok(Triage {
            benchmarks: self.benchmark.clone(),
            split: self.split,
            merge_into: self.merge_into,
            verdict: self.verdict,
            cause: self.cause.as_deref().map(clean_text),
            note: self.note.clone().filter(|note| !note.trim().is_empty()),
        })
    }
}

#[derive(Debug, Args)]
pub struct ReportArguments {
    /// The incident
    #[arg(value_parser = incident)]
    pub id: IncidentId,

    /// Write DIR/incident-ID.md with its graphs and stored artifacts, in place of printing it
    #[arg(long, value_name = "DIR")]
    pub markdown: Option<PathBuf>,

    /// Write one offline page with a graph for each of its series, in place of printing it
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct FileArguments {
    /// Open issues for these incidents alone, even if they are historical or in a summary
    #[arg(value_name = "ID", value_parser = incident)]
    ids: Vec<IncidentId>,

    /// Print each request that would change something, and send none
    #[arg(long)]
    dry_run: bool,

    /// File historical incidents too
    #[arg(long)]
    historical: bool,

    /// More new incidents than this become one summary [default: the settings', else 10]
    #[arg(long, value_name = "N", conflicts_with = "ids")]
    max_new: Option<usize>,
}

impl FileArguments {
    pub fn options(&self) -> FileOptions {
        FileOptions {
            token: None,
            follows_analysis: false,
            dry_run: self.dry_run,
            only: self.ids.clone(),
            historical: self.historical,
            max_new: self.max_new,
            on_wait: Some(crate::console::note),
        }
    }
}

#[derive(Debug, Args)]
pub struct StatusArguments {
    /// List everything, not only the worst of each kind
    #[arg(long)]
    pub all: bool,
}

fn incident(given: &str) -> Result<IncidentId, &'static str> {
    given
        .trim()
        .parse()
        .map(IncidentId)
        .or(Err("expected an incident's number, as `stepwatch incidents` lists them"))
}

pub(super) fn named<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name_of)).try_map(move |name| {
        all.into_iter().find(|&it| name_of(it).eq_ignore_ascii_case(&name)).ok_or("unknown")
    })
}
