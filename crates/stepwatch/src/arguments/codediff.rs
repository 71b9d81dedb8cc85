//! The arguments of `codediff`, most of them jit-analyze's. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use stepwatch_codediff::{Budget, Metric, Options, Selection};
use stepwatch_report::code::{Layout, MethodCount};

use super::post::PullRequestArguments;

pub const EXAMPLES: &str = "\
Examples:
  stepwatch codediff --base old/app --diff new/app
  stepwatch codediff --base base --diff diff --md summary.md --tsv methods.tsv
  stepwatch codediff --base old.asm --diff new.asm --method Parse --side-by-side
  stepwatch codediff --base old/app --diff new/app --fail-on-regression --budget 0.5%

Exit status:
  0  done
  1  a total grew past the budget, and --fail-on-regression was given
  2  an error, such as a file that is missing or cut short";

#[derive(Debug, Args)]
pub struct CodediffArguments {
    /// The code before the change: a listing of the JIT or of BenchmarkDotNet, an ELF or Mach-O file, or a folder
    #[arg(short, long, value_name = "PATH")]
    pub base: PathBuf,

    /// The code after it
    #[arg(short, long, value_name = "PATH")]
    pub diff: PathBuf,

    /// Exit with status 1 if a total grew by more than the budget
    #[arg(long)]
    pub fail_on_regression: bool,

    /// How much it may grow, such as 200 (bytes), 4KiB or 0.5% [default: 0]
    #[arg(long, value_name = "AMOUNT")]
    pub budget: Option<Budget>,

    /// jit-analyze's --json takes a file.
    #[arg(hide = true, value_name = "FILE")]
    pub json_file: Option<PathBuf>,

    #[command(flatten)]
    pub files: FileArguments,

    #[command(flatten)]
    pub report: ReportArguments,

    #[command(flatten)]
    pub disassembly: DisassemblyArguments,

    #[command(flatten)]
    pub pull_request: PullRequestArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "In folders")]
pub struct FileArguments {
    /// Look in subfolders too
    #[arg(short, long)]
    recursive: bool,

    /// The files to take [default: .dasm; without any, .asm, -asm.md and binaries]
    #[arg(long, value_name = "SUFFIX", allow_hyphen_values = true)]
    file_extension: Option<String>,

    /// Only files with this name before the extension; * stands for any text
    #[arg(long, value_name = "PATTERN")]
    filter: Option<String>,

    /// Compare a file that only one side has with nothing, and do not leave it out
    #[arg(long, conflicts_with_all = ["no_reconcile", "concat_files"])]
    reconcile_files: bool,

    /// Take each side as one file
    #[arg(long)]
    concat_files: bool,

    /// DELETE every paired file that is in no list of top files
    #[arg(long, conflicts_with = "concat_files")]
    pub retain_only_top_files: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "The report")]
pub struct ReportArguments {
    /// Rows in each list; 0 leaves only the totals
    #[arg(short, long, value_name = "N", default_value_t = Layout::default().count)]
    count: usize,

    /// CodeSize, PrologSize, PerfScore, InstrCount, AllocSize, ExtraAllocBytes, DebugClauseCount, DebugVarCount,
    /// SpillCount, SpillWeight, ResolutionCount or ResolutionWeight (repeatable) [default: CodeSize]
    #[arg(short, long, alias = "metric", value_name = "NAME", value_delimiter = ',')]
    metrics: Vec<Metric>,

    /// List the files and methods that only one side has
    #[arg(short, long)]
    pub warn: bool,

    /// Leave out the methods that only one side has
    #[arg(long)]
    no_reconcile: bool,

    /// Print this above the heading
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,

    /// Also write Markdown to FILE; without one, print it in place of the text
    #[arg(long, visible_alias = "markdown", value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub md: Option<PathBuf>,

    /// Also write all metrics of each changed method to FILE
    #[arg(long, value_name = "FILE")]
    pub tsv: Option<PathBuf>,

    /// Do not count the files whose text differs
    #[arg(long)]
    skip_text_diff: bool,

    /// Do not count the unchanged methods
    #[arg(long)]
    is_diffs_only: bool,

    /// Do not count the methods at all
    #[arg(long)]
    is_subset_of_diffs: bool,

    /// The base's total, where the files are only a part of it
    #[arg(long, value_name = "N", value_parser = total, requires = "override_total_diff_metric")]
    override_total_base_metric: Option<f64>,

    /// The same for the diff
    #[arg(long, value_name = "N", value_parser = total, requires = "override_total_base_metric")]
    override_total_diff_metric: Option<f64>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Disassembly")]
pub struct DisassemblyArguments {
    /// Show the N largest diffs [default: all, if they are at most 20]
    #[arg(long, value_name = "N")]
    diffs: Option<usize>,

    /// Show those of methods with this in their name; * stands for any text
    #[arg(long, value_name = "PATTERN")]
    pub method: Option<String>,

    /// Show them in two columns
    #[arg(long)]
    pub side_by_side: bool,

    /// Leave addresses, labels and comments in
    #[arg(long)]
    raw: bool,

    /// Unchanged lines around each change
    #[arg(long, value_name = "N", default_value_t = Options::default().context)]
    context: usize,
}

fn total(text: &str) -> anyhow::Result<f64> {
    text.trim().parse().ok().filter(|it| (0.0..1e100).contains(it)).context("expected a number of 0 or more")
}

impl CodediffArguments {
    pub fn options(&self) -> Options {
        let Self { files, report, disassembly, .. } = self;
        Options {
            selection: Selection {
                is_recursive: files.recursive,
                extension: files.file_extension.clone(),
                filter: files.filter.clone(),
            },
            metrics: report.metrics.clone(),
            reconciles: !report.no_reconcile,
            reconciles_files: files.reconcile_files,
            build_names: Vec::new(),
            joins_files: files.concat_files,
            compares_text: !report.skip_text_diff,
            most_diffs: disassembly.diffs.unwrap_or(report.count.min(Options::default().most_diffs)),
            method: disassembly.method.clone(),
            is_raw: disassembly.raw,
            context: disassembly.context,
        }
    }

    pub fn layout(&self) -> Layout {
        let report = &self.report;
        let method_count = match (report.is_subset_of_diffs, report.is_diffs_only) {
            (true, _) => MethodCount::LeftOut,
            (_, true) => MethodCount::WithoutUnchanged,
            _ => MethodCount::Whole,
        };
        Layout {
            count: report.count,
            note: report.note.clone(),
            filter: self.files.filter.clone(),
            method_count,
        }
    }

    pub fn overridden_totals(&self) -> Option<[f64; 2]> {
        self.report.override_total_base_metric.zip(self.report.override_total_diff_metric).map(Into::into)
    }
}

impl DisassemblyArguments {
    pub fn is_asked_for(&self) -> bool {
        self.diffs.is_some() || self.method.is_some() || self.side_by_side || self.raw
    }
}
