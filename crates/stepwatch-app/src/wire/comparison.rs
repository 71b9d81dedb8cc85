//! What a server is asked to compare.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwatch_analysis::CompareOptions;
use stepwatch_model::{Outcome, Unmeasured};
use utoipa::ToSchema;

use super::SentRun;
use crate::stored::{Error, Result};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ComparisonRequest {
    pub base: SentSide,
    pub diff: SentSide,
    /// Picks among the stored configs, and is added to those of sent runs.
    #[serde(default)]
    pub config: BTreeMap<String, String>,
    #[serde(default)]
    pub judging: Judging,
    #[serde(default)]
    pub git: GitHints,
}

/// It has either `commit` or `runs`.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Side)]
pub struct SentSide {
    /// A stored commit, or a branch for its newest.
    pub commit: Option<String>,
    /// They are compared and not stored.
    pub runs: Vec<SentRun>,
    pub unmeasured: Vec<SentUnmeasured>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = UnmeasuredBenchmark)]
pub struct SentUnmeasured {
    pub benchmark: String,
    #[serde(default)]
    pub config: BTreeMap<String, String>,
    /// Otherwise it failed.
    #[serde(default)]
    pub skipped: bool,
    pub reason: Option<String>,
}

/// What the client's clone knows, since the server may have none.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GitHints {
    /// The names that stand for the main branch.
    pub main_branches: Vec<String>,
    /// The hashes of the sides' names.
    pub hashes: BTreeMap<String, String>,
    /// Where the diff left the main branch.
    pub merge_base: Option<String>,
}

/// The flags of `stepwatch compare`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Judging {
    /// As a fraction.
    pub threshold: Option<f64>,
    /// As a fraction.
    pub process_spread: Option<f64>,
    pub benchmarks: Vec<String>,
    pub metrics: Vec<String>,
    pub exclude: Vec<String>,
    pub ignore_config: Vec<String>,
    /// The only benchmark to take from each side.
    pub names: Option<[String; 2]>,
}

impl From<CompareOptions> for Judging {
    fn from(options: CompareOptions) -> Self {
        let CompareOptions { threshold, process_spread, benchmarks, metrics, names, .. } = options;
        let (exclude, ignore_config) = (options.excluded, options.ignored_config);
        Self { threshold, process_spread, benchmarks, metrics, exclude, ignore_config, names }
    }
}

impl Judging {
    pub(crate) fn options(&self) -> Result<CompareOptions> {
        let Self { threshold, process_spread, benchmarks, metrics, exclude, ignore_config, names } =
            self.clone();
        if !threshold.iter().chain(&process_spread).all(|it| (0.0..=1e4).contains(it)) {
            return Err(Error::Refused("a threshold or a spread is a fraction, such as 0.05".into()));
        }
        let (excluded, ignored_config) = (exclude, ignore_config);
        Ok(CompareOptions {
            threshold,
            process_spread,
            benchmarks,
            metrics,
            excluded,
            ignored_config,
            names,
            risk_share: None,
        })
    }
}

impl From<Unmeasured> for SentUnmeasured {
    fn from(Unmeasured { benchmark, config, outcome, reason }: Unmeasured) -> Self {
        Self { benchmark, config, skipped: outcome == Outcome::Skipped, reason }
    }
}

impl From<&SentUnmeasured> for Unmeasured {
    fn from(SentUnmeasured { benchmark, config, skipped, reason }: &SentUnmeasured) -> Self {
        let outcome = if *skipped { Outcome::Skipped } else { Outcome::Failed };
        Self { benchmark: benchmark.clone(), config: config.clone(), outcome, reason: reason.clone() }
    }
}
