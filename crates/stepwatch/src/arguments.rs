//! The command line. Doc comments here are the text of `--help`.

pub mod ci;
pub mod codediff;
pub mod compare;
pub mod explain;
pub mod incidents;
pub mod init;
pub mod inputs;
pub mod manual;
pub mod place;
pub mod post;
pub mod revisions;
pub mod run;
pub mod serve;
pub mod store;
pub mod sync;

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
pub use compare::CompareArguments;
use stepwatch_formats::{DateOrder, DecimalMark, Format, ReadOptions, UnknownChoice};
use stepwatch_model::Rules;

const EXAMPLES: &str = "\
Examples:
  stepwatch init
  stepwatch detect history.csv
  stepwatch detect history.csv --markdown issues --html report.html
  stepwatch compare old.txt new.txt
  stepwatch read history.csv
  cargo bench | stepwatch ingest - && stepwatch analyze";

const DETECT_EXAMPLES: &str = "\
Examples:
  stepwatch detect history.csv
  stepwatch detect dev/bench/data.js --html report.html
  stepwatch detect .asv/results --markdown issues
  stepwatch detect history.csv --json --fail-on-regression > findings.json

Exit status:
  0  done
  1  a regression is open, and --fail-on-regression was given
  2  an error";

const READ_EXAMPLES: &str = "\
Examples:
  stepwatch read history.csv
  stepwatch read target/criterion
  go test -bench . | stepwatch read -
  stepwatch read export.csv --date-order dmy --decimal comma
  stepwatch read history.csv --config-column os --all --json";

/// Finds the commit that made a benchmark slower
#[derive(Debug, Parser)]
#[command(name = "stepwatch", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,

    /// Use these settings, not the stepwatch.toml of the working folder or above
    #[arg(long, global = true, value_name = "FILE", display_order = 101)]
    pub settings: Option<PathBuf>,

    #[command(flatten)]
    pub database: place::PlaceArguments,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write settings and a CI workflow for this repository
    #[command(after_help = init::EXAMPLES)]
    Init(Box<init::InitArguments>),
    /// Do all that a CI job needs: record and file on a push, compare on a pull request
    #[command(after_help = ci::EXAMPLES)]
    Ci(Box<ci::CiArguments>),
    /// Build and measure this checkout with the settings' commands
    #[command(after_help = ci::MEASURE_EXAMPLES)]
    Measure(ci::MeasureArguments),
    /// Find the changes in a history, and group them into incidents
    #[command(after_help = DETECT_EXAMPLES)]
    Detect(DetectArguments),
    /// Put two results side by side, and say what changed
    #[command(after_help = compare::EXAMPLES)]
    Compare(Box<CompareArguments>),
    /// Show the noise of benchmarks, their modes, and what separates those
    #[command(after_help = explain::EXAMPLES)]
    Explain(Box<explain::ExplainArguments>),
    /// Measure a benchfile's variants, interleaved, and compare them
    #[command(after_help = run::EXAMPLES)]
    Run(Box<run::RunArguments>),
    /// Build two revisions, and compare them on this machine
    #[command(after_help = revisions::VERSUS_EXAMPLES)]
    Versus(Box<revisions::VersusArguments>),
    /// Name the commit that made a benchmark slower, however noisy it is
    #[command(after_help = revisions::BISECT_EXAMPLES)]
    Bisect(Box<revisions::BisectArguments>),
    /// Confirm and bisect the incidents of this machine's config
    #[command(after_help = revisions::WORK_EXAMPLES)]
    Work(Box<revisions::WorkArguments>),
    /// Show what changed in the machine code: sizes and disassembly
    #[command(after_help = codediff::EXAMPLES)]
    Codediff(Box<codediff::CodediffArguments>),
    /// Put a saved result on a pull request
    #[command(after_help = post::EXAMPLES)]
    Post(post::PostArguments),
    /// Make random benchmark inputs that add no noise
    #[command(subcommand, after_help = inputs::EXAMPLES)]
    Inputs(inputs::InputsCommand),
    /// Show what was understood of the input
    #[command(after_help = READ_EXAMPLES)]
    Read(ReadArguments),
    /// Store a run, or a whole history
    #[command(after_help = store::INGEST_EXAMPLES)]
    #[command(mut_arg("files", |files| files.required(false).required_unless_present("code")))]
    Ingest(Box<store::IngestArguments>),
    /// Bring the store's changes and incidents up to date
    #[command(after_help = incidents::ANALYZE_EXAMPLES)]
    Analyze(incidents::AnalyzeArguments),
    /// Show the open incidents, what stopped reporting, and the noisiest series
    Status(incidents::StatusArguments),
    /// List every incident that was ever opened
    Incidents(incidents::IncidentsArguments),
    /// Print the report of an incident, as Markdown
    Report(incidents::ReportArguments),
    /// Judge, merge or split incidents, or record their cause
    #[command(after_help = incidents::TRIAGE_EXAMPLES)]
    Triage(incidents::TriageArguments),
    /// Bring the forge's issues up to date with the incidents
    #[command(after_help = incidents::FILE_EXAMPLES)]
    File(incidents::FileArguments),
    /// Keep the store on a branch of the repository, for runners that keep nothing
    #[command(after_help = sync::EXAMPLES)]
    Sync(sync::SyncArguments),
    /// Serve the store's pages and API, analyse what is uploaded, and file its issues
    #[command(after_help = serve::EXAMPLES)]
    Serve(serve::ServeArguments),
    /// Make, list and revoke the tokens of a server
    #[command(subcommand, after_help = serve::TOKEN_EXAMPLES)]
    Token(serve::TokenCommand),
    /// Copy the whole store into an empty one, as from SQLite into PostgreSQL
    #[command(after_help = store::COPY_EXAMPLES)]
    Copy(store::CopyArguments),
    /// Print the stored samples as a history table
    Export,
    /// List the stored runs
    Runs(store::RunsArguments),
    /// Delete runs, for good
    #[command(after_help = store::DELETE_EXAMPLES)]
    Delete(store::RunFilterArguments),
    /// Give a renamed benchmark its history
    Rename(store::RenameArguments),
    /// Say that another machine measured from some commit on
    DeclareMachine(store::DeclareMachineArguments),
    /// Print a stored artifact
    Artifact(store::ArtifactArguments),
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = manual::COMPLETIONS_EXAMPLES)]
    Completions(manual::CompletionsArguments),
    /// Print the man page, or write one for each command
    #[command(after_help = manual::MAN_EXAMPLES)]
    Man(manual::ManArguments),
}

impl Command {
    pub fn reach(&self) -> place::Reach {
        use place::Reach;
        match self {
            Self::Ci(_)
            | Self::Ingest(_)
            | Self::Compare(_)
            | Self::Analyze(_)
            | Self::Incidents(_)
            | Self::Triage(_)
            | Self::Report(_)
            | Self::Work(_)
            | Self::Export
            | Self::Artifact(_) => Reach::StoreOrServer,
            Self::Bisect(it) if it.incident.is_some() => Reach::Store,
            Self::Explain(it) if it.files.is_empty() => Reach::Store,
            Self::Status(_)
            | Self::File(_)
            | Self::Sync(_)
            | Self::Serve(_)
            | Self::Token(_)
            | Self::Copy(_)
            | Self::Runs(_)
            | Self::Delete(_)
            | Self::Rename(_)
            | Self::DeclareMachine(_) => Reach::Store,
            Self::Init(_)
            | Self::Measure(_)
            | Self::Detect(_)
            | Self::Explain(_)
            | Self::Run(_)
            | Self::Versus(_)
            | Self::Bisect(_)
            | Self::Codediff(_)
            | Self::Post(_)
            | Self::Inputs(_)
            | Self::Completions(_)
            | Self::Man(_)
            | Self::Read(_) => Reach::Nothing,
        }
    }
}

#[derive(Debug, Args)]
pub struct DetectArguments {
    /// The checks that make a change actionable [default: the settings' `rules`, else default]
    #[arg(long, value_enum, ignore_case = true)]
    pub rules: Option<RulesChoice>,

    /// Write each incident to DIR/incident-N.md with its graphs, replacing an earlier run's
    #[arg(long, value_name = "DIR")]
    pub markdown: Option<PathBuf>,

    /// Write one offline page with a graph for each series
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// List every incident and change, actionable or not (JSON always does)
    #[arg(long)]
    pub all: bool,

    /// Exit with status 1 if a regression is open
    #[arg(long)]
    pub fail_on_regression: bool,

    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Debug, Args)]
pub struct ReadArguments {
    /// Show every point of each series, not only the newest, and every process of a harness
    #[arg(long)]
    pub all: bool,

    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Debug, Args)]
pub struct InputArguments {
    /// A history (a CSV or TSV table, github-action-benchmark's data.js, an asv results folder) or,
    /// for `read` and `ingest`, what a harness printed or saved; a .gz of a file; or - for standard input
    #[arg(required = true, value_name = "FILE", help_heading = "Arguments")]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    reading: ReadingArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArguments {
    /// The format of the input [default: recognised by content]
    #[arg(long, value_parser = one_of::<Format>(Format::names()), ignore_case = true)]
    format: Option<Format>,

    /// How to read dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(DateOrder::NAMES), ignore_case = true)]
    date_order: Option<DateOrder>,

    /// The mark before the fraction in numbers such as 1,234
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(DecimalMark::NAMES), ignore_case = true)]
    decimal: Option<DecimalMark>,

    /// A column whose values make separate series, such as os (repeatable)
    #[arg(long, value_name = "NAME")]
    config_column: Vec<String>,

    /// A column to keep beside the samples, such as cpu (repeatable)
    #[arg(long, value_name = "NAME")]
    fact_column: Vec<String>,

    /// A column to leave out (repeatable)
    #[arg(long, value_name = "NAME")]
    ignore_column: Vec<String>,
}

impl InputArguments {
    pub fn read_options(&self) -> ReadOptions {
        self.reading.read_options()
    }
}

impl ReadingArguments {
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            date_order: self.date_order,
            decimal: self.decimal,
            config_columns: self.config_column.clone(),
            fact_columns: self.fact_column.clone(),
            ignore_columns: self.ignore_column.clone(),
            ..ReadOptions::default()
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum RulesChoice {
    Default,
    Autofiler,
}

impl From<RulesChoice> for Rules {
    fn from(choice: RulesChoice) -> Self {
        match choice {
            RulesChoice::Default => Self::Default,
            RulesChoice::Autofiler => Self::Autofiler,
        }
    }
}

fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = UnknownChoice> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
