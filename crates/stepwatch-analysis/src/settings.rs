//! The `[[policy]]` and `[machine]` tables of the settings.

use globset::{GlobBuilder, GlobMatcher};
use serde::de::Error as _;
use serde::de::value::{self, StrDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stepwatch_model::Series;
use xxhash_rust::xxh3::xxh3_128;

use crate::sealed::encode;

/// The least actionable change of a timing or a rate, and that of an exact count.
pub(crate) const DEFAULT_THRESHOLD: f64 = 0.05;
const DEFAULT_EXACT_THRESHOLD: f64 = 0.01;

#[derive(Debug, Clone, Default, Serialize)]
pub struct AnalysisSettings {
    pub policy: Vec<PolicyRule>,
    pub machine: MachineSettings,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MachineSettings {
    /// The facts that set a machine's speed.
    pub facts: Vec<String>,
}

impl Default for MachineSettings {
    fn default() -> Self {
        Self { facts: vec!["cpu".into()] }
    }
}

/// Overrides for the series that match. Where several rules set a key, the last one wins.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyRule {
    #[serde(rename = "match")]
    benchmark: Option<Pattern>,
    metric: Option<Pattern>,
    threshold: Option<Percentage>,
    floor: Option<NotNegative>,
    hold: Option<usize>,
    quality: Option<NotNegative>,
    ignore: Option<bool>,
}

/// What one series' changes must pass.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Policy {
    /// The least relative size.
    pub threshold: f64,
    /// The least absolute size, in the series' unit, where the settings give one.
    pub floor: Option<f64>,
    /// How many points must follow the first one at the new level.
    pub hold: usize,
    /// The most noise, as a multiple of the change.
    pub quality: f64,
    pub ignore: bool,
}

impl AnalysisSettings {
    /// The same for equal settings in every process, and different for any others.
    pub fn fingerprint(&self) -> String {
        format!("{:032x}", xxh3_128(&encode(self)))
    }

    pub(crate) fn policy_for(&self, series: &Series) -> Policy {
        self.policy_of(&series.key.benchmark, &series.key.metric, series.exact)
    }

    pub(crate) fn policy_of(&self, benchmark: &str, metric: &str, exact: bool) -> Policy {
        let threshold = if exact { DEFAULT_EXACT_THRESHOLD } else { DEFAULT_THRESHOLD };
        let default = Policy { threshold, floor: None, hold: 3, quality: 1.5, ignore: false };
        let rules = self.policy.iter().filter(|rule| rule.matches(benchmark, metric));
        rules.fold(default, |policy, rule| Policy {
            threshold: rule.threshold.map_or(policy.threshold, |Percentage(fraction)| fraction),
            floor: rule.floor.map(|NotNegative(floor)| floor).or(policy.floor),
            hold: rule.hold.unwrap_or(policy.hold),
            quality: rule.quality.map_or(policy.quality, |NotNegative(quality)| quality),
            ignore: rule.ignore.unwrap_or(policy.ignore),
        })
    }
}

impl PolicyRule {
    fn matches(&self, benchmark: &str, metric: &str) -> bool {
        let allows = |pattern: &Option<Pattern>, name| pattern.as_ref().is_none_or(|it| it.matches(name));
        allows(&self.benchmark, benchmark) && allows(&self.metric, metric)
    }
}

/// A name in which `*` stands for any text and `?` for one character.
#[derive(Debug, Clone)]
pub struct Pattern(GlobMatcher);

impl Pattern {
    /// Those of a flag, read as the settings' are. An error names the text at fault.
    pub fn all(texts: &[String]) -> Result<Vec<Self>, String> {
        let compile = |text: &String| {
            Self::deserialize(StrDeserializer::<value::Error>::new(text))
                .map_err(|cause| format!("`{text}` is not a pattern: {cause}"))
        };
        texts.iter().map(compile).collect()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.glob().glob().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // globset panics where a pattern's automaton is too large.
        const MOST_BYTES: usize = 10_000;
        let text = String::deserialize(deserializer)?;
        if text.len() > MOST_BYTES {
            return Err(D::Error::custom(format!(
                "a pattern has at most {MOST_BYTES} bytes; use `*` for a part"
            )));
        }
        // Benchmark names are full of brackets and braces, so those are plain text here.
        let mut glob = String::new();
        for character in text.chars() {
            match character {
                '*' if glob.ends_with('*') => {}
                '[' | ']' | '{' | '}' | '\\' => glob.extend(['\\', character]),
                _ => glob.push(character),
            }
        }
        let glob = GlobBuilder::new(&glob).backslash_escape(true).build().map_err(D::Error::custom)?;
        Ok(Self(glob.compile_matcher()))
    }
}

/// Written with its sign, since a bare `5` or `0.5` could be a percentage or a fraction.
#[derive(Debug, Clone, Copy, Serialize)]
struct Percentage(f64);

impl<'de> Deserialize<'de> for Percentage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)
            .ok()
            .and_then(|text| text.trim().strip_suffix('%')?.trim().parse::<f64>().ok())
            .filter(|percent| percent.is_finite() && *percent >= 0.0)
            .map(|percent| Self(percent / 100.0))
            .ok_or_else(|| D::Error::custom("expected a percentage in quotes, such as \"5%\" or \"0.5%\""))
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
struct NotNegative(f64);

impl<'de> Deserialize<'de> for NotNegative {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number >= 0.0 { Ok(Self(number)) } else { Err(D::Error::custom("expected a number of 0 or more")) }
    }
}
