//! Fuzz targets for stepwatch's parsers, which `docs/fuzzing.md` lists.
//!
//! A target gives its input to a parser as a command would, and what was read to the code that uses it. A panic
//! is a finding, and an error is not. `bin/parsers` runs a target under libFuzzer, and a test runs each on its seeds.

mod checks;
pub mod mutation;
mod scratch;
mod seeds;
mod targets;

pub use targets::TARGETS;

/// The error is the parser's refusal of the input.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> Outcome,
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// The parser's files and folders under `crates`. Their string literals are the words that it looks for.
    sources: &'static [&'static str],
}

impl Target {
    pub fn words(&self) -> Vec<String> {
        seeds::literals(self.sources)
    }
}
