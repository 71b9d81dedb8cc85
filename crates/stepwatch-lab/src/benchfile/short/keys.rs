//! The short form as it is written.

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::benchfile::values::{Count, Parsed, Percentage, Time, Weighted};
use crate::benchfile::written::Written;
use crate::benchfile::yaml::{Name, Named};
use crate::engine::Runs;
use crate::process::{Cpus, quoted};

/// A variable without a value is removed.
pub type Environment = Named<Option<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub variants: Named<Written<Variant>>,
    pub configs: Named<Written<Config>>,
    pub benchmarks: Named<Written<Benchmark>>,
    pub command: Option<Words>,
    pub env: Environment,
    pub build: Option<Words>,
    pub folder: Option<String>,
    pub runs: Option<Parsed<Runs>>,
    pub max_runs: Option<Count>,
    pub warmup: Option<u16>,
    pub timeout: Option<Time>,
    pub budget: Option<Time>,
    pub pin: Option<Parsed<Cpus>>,
    pub seed: u64,
    pub collect: Option<Spanned<Words>>,
    pub results: Option<String>,
    pub threshold: Option<Percentage>,
    pub metrics: Option<Words>,
    pub scores: Named<Named<Weighted>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variant {
    pub command: Option<Words>,
    pub args: Option<Words>,
    pub env: Environment,
    pub build: Option<Words>,
    pub folder: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub args: Option<Words>,
    pub env: Environment,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Benchmark {
    pub command: Option<Words>,
    pub args: Option<Words>,
    pub env: Environment,
    pub runs: Option<Count>,
    pub timeout: Option<Time>,
    pub results: Option<String>,
    pub only_configs: Option<Vec<Name>>,
}

#[derive(Clone)]
pub enum Words {
    /// As a shell reads it.
    Line(String),
    /// Each is taken literally.
    List(Vec<String>),
}

impl Words {
    pub fn is_empty(&self) -> bool {
        self.line().is_empty()
    }

    pub fn line(&self) -> String {
        match self {
            Self::Line(line) => line.trim().into(),
            Self::List(words) => words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
        }
    }

    /// Where a line is one name, not a command.
    pub fn names(&self) -> &[String] {
        match self {
            Self::Line(name) => std::slice::from_ref(name),
            Self::List(names) => names,
        }
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Written::<IgnoredAny>::deserialize(deserializer)? {
            Written::Text(line) => Ok(Self::Line(line)),
            Written::List(words) => Ok(Self::List(words)),
            Written::Full(_) => Err(D::Error::custom("expected a text or a list of words")),
        }
    }
}

/// The entries in full. One that is only words is completed by `of_words`.
pub fn in_full<T>(named: Named<Written<T>>, of_words: fn(Option<Words>) -> T) -> Named<T> {
    named.map(|written| match written {
        Written::Text(line) => of_words(Some(Words::Line(line))),
        Written::List(words) => of_words((!words.is_empty()).then_some(Words::List(words))),
        Written::Full(full) => full,
    })
}
