//! The arguments of `inputs`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use stepwatch_app::inputs::{Language, Lengths, Mix, Request};

pub const EXAMPLES: &str = "\
Examples:
  stepwatch inputs generate --count 100000 --lengths 3..16 > names.txt
  stepwatch inputs measure src > lengths.txt
  stepwatch inputs generate --count 100000 --histogram lengths.txt --language go \\
      --mix keywords=10,symbols=50,identifiers=40 --per-line 8 --out tokens.txt";

#[derive(Debug, Subcommand)]
pub enum InputsCommand {
    /// Count the identifiers of a code base by length
    #[command(after_help = EXAMPLES)]
    Measure(MeasureArguments),
    /// Write identifiers or tokens: always the same ones, in a fresh order
    #[command(after_help = EXAMPLES)]
    Generate(Box<GenerateArguments>),
}

#[derive(Debug, Args)]
pub struct MeasureArguments {
    /// Folders or source files
    #[arg(required = true, value_name = "DIR")]
    pub roots: Vec<PathBuf>,

    /// Only the files of these languages
    #[arg(long, value_parser = language(), value_delimiter = ',', ignore_case = true)]
    pub language: Vec<&'static Language>,

    /// Take ignored, vendored and generated files too
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Args)]
pub struct GenerateArguments {
    /// How many identifiers or tokens
    #[arg(long, value_name = "N")]
    count: u64,

    /// The identifiers' lengths, both ends included. Covered evenly, unless they clip a histogram
    #[arg(long, value_name = "MIN..MAX")]
    lengths: Option<Lengths>,

    /// Lengths as common as here: the output of `inputs measure`, a CSV of length and count, or -
    #[arg(long, value_name = "FILE")]
    histogram: Option<PathBuf>,

    /// Repeat the order of an earlier run [default: STEPWATCH_SEED, else a fresh one]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,

    /// Fail if a length has too few identifiers, and repeat none
    #[arg(long)]
    unique: bool,

    /// Spell with these ASCII characters [default: a letter, then letters, digits and _]
    #[arg(long, value_name = "CHARACTERS", allow_hyphen_values = true)]
    alphabet: Option<String>,

    /// Never spell these words, parted by spaces or commas
    #[arg(long, value_name = "WORDS")]
    avoid: Option<String>,

    /// Take this language's keywords. Identifiers avoid them
    #[arg(long, value_parser = language(), ignore_case = true)]
    language: Option<&'static Language>,

    /// Take these keywords, parted by spaces or commas. Identifiers avoid them
    #[arg(long, value_name = "WORDS")]
    keywords: Option<String>,

    /// Take these symbols, parted by spaces; repeat one for more of it [default: common operators]
    #[arg(long, allow_hyphen_values = true)]
    symbols: Option<String>,

    /// Percentages, such as keywords=10,symbols=50,identifiers=40 [default: identifiers=100]
    #[arg(long, value_name = "KIND=PERCENT,...")]
    mix: Option<Mix>,

    /// How many tokens a line holds, parted by spaces
    #[arg(long, value_name = "N", default_value_t = 1)]
    per_line: u64,

    /// Write to this file, and print only the totals
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Print the totals, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl GenerateArguments {
    pub fn request(&self) -> Request<'_> {
        Request {
            count: self.count,
            lengths: self.lengths.as_ref(),
            histogram: self.histogram.as_ref(),
            alphabet: self.alphabet.as_deref(),
            unique: self.unique,
            language: self.language,
            keywords: self.keywords.as_deref(),
            avoided: self.avoid.as_deref(),
            symbols: self.symbols.as_deref(),
            mix: self.mix,
            per_line: self.per_line,
        }
    }
}

fn language() -> impl TypedValueParser<Value = &'static Language> {
    PossibleValuesParser::new(Language::ALL.iter().map(|language| language.name))
        .try_map(|name| Language::named(&name).ok_or("unknown language"))
}
