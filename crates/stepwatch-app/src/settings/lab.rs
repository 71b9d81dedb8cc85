//! The `[lab]` table: how `measure`, `versus`, `bisect` and `work` build and measure a commit.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use jiff::SignedDuration;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use stepwatch_model::Labels;

/// Flags replace these one by one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[lab]`")]
pub struct LabSettings {
    pub build: Option<CommandLine>,
    /// Takes the place of `build`.
    pub fetch: Option<CommandLine>,
    pub measure: Option<CommandLine>,
    /// Where `measure` writes its results, if it does not print them.
    pub results: Option<PathBuf>,
    /// Its wall time is the measure, whatever it prints.
    pub wall: bool,
    /// This machine's.
    pub config: Labels,
    /// Of `measure` and `ci --measure`. The other commands run as often as their verdicts need.
    pub runs: Option<NonZeroUsize>,
    pub warmup: Option<usize>,
    /// Of one run.
    #[serde(deserialize_with = "read_duration")]
    pub timeout: Option<Duration>,
    #[serde(deserialize_with = "read_duration")]
    pub build_timeout: Option<Duration>,
    #[serde(deserialize_with = "read_duration")]
    pub max_time: Option<Duration>,
    pub max_runs: Option<usize>,
    pub work_dir: Option<PathBuf>,
    #[serde(deserialize_with = "read_size")]
    pub disk: Option<u64>,
    pub keep_builds: bool,
    #[serde(deserialize_with = "read_duration")]
    pub lease: Option<Duration>,
}

impl LabSettings {
    /// What the settings say of their own command's results does not hold for another.
    pub fn replace_measure(&mut self, command: CommandLine) {
        (self.measure, self.results, self.wall) = (Some(command), None, false);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum CommandLine {
    Shell(String),
    /// A program and its arguments; never empty.
    Words(Vec<String>),
}

impl TryFrom<toml::Value> for CommandLine {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let command = match value {
            toml::Value::String(line) if !line.trim().is_empty() => Some(Self::Shell(line)),
            toml::Value::Array(ref words) if !words.is_empty() => value.try_into().ok().map(Self::Words),
            _ => None,
        };
        command
            .ok_or("expected a command line such as \"make bench\", or a list such as [\"make\", \"bench\"]")
    }
}

/// Such as `90s`, `10 min` or `1h 30m`.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration =
        text.trim().to_lowercase().parse::<SignedDuration>().ok().and_then(|it| Duration::try_from(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a time with its unit, such as 90s, 10m or 2h")
}

/// In bytes. `GB` counts in thousands and `GiB` in 1024s.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor =
        ["k", "m", "g", "t"].iter().zip(1..).find_map(|(prefix, power)| match unit.strip_prefix(prefix)? {
            "" | "b" => Some(1000_f64.powi(power)),
            "ib" => Some(1024_f64.powi(power)),
            _ => None,
        });
    let size = number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| number * factor);
    size.filter(|&size| size >= 1.0)
        .map(|size| size as u64)
        .ok_or("expected a size with its unit, such as 500MB or 20GB")
}

fn read_duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    parse_duration(value.as_str().unwrap_or_default()).map(Some).map_err(D::Error::custom)
}

fn read_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    parse_size(value.as_str().unwrap_or_default()).map(Some).map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_sizes_need_their_units() {
        let seconds = ["90s", "1.5 min", "1M 30S", "90", "0s", "-1s"]
            .map(|it| parse_duration(it).ok().map(|it| it.as_secs()));
        assert_eq!(seconds, [Some(90), Some(90), Some(90), None, None, None]);
        let bytes = ["2kB", "1.5 KiB", "1G", "20", "1 gallon", "-1GB"].map(|it| parse_size(it).ok());
        assert_eq!(bytes, [Some(2000), Some(1536), Some(1_000_000_000), None, None, None]);
    }
}
