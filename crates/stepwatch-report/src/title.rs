//! An incident's title.

use std::collections::BTreeSet;

use stepwatch_model::{CommitRange, Commits, Direction, Incident, Labels, SeriesKey};

use crate::Report;
use crate::wording::{self, count, shorten};

/// Short enough that three such parts fit a forge's limit of 255 characters.
const LONGEST_PART: usize = 64;

/// Kept in parts, since some are users' text.
#[derive(Debug)]
pub(crate) struct Title {
    branch: Option<String>,
    configs: Option<String>,
    changes: String,
    preposition: &'static str,
    moment: String,
}

impl Title {
    pub fn of(report: &Report, incident: &Incident) -> Self {
        let keys: Vec<_> = report.changes_of(incident).iter().map(|it| &report.series_of(it).key).collect();
        Self::new(&keys, &report.history.commits, incident.range, incident.direction)
    }

    pub fn new(keys: &[&SeriesKey], commits: &Commits, range: CommitRange, direction: Direction) -> Self {
        let (preposition, moment) = match wording::date(commits, range.first_bad) {
            Some(date) => ("on", date),
            None => ("at", commits.short_id(range.first_bad).into()),
        };
        Self {
            branch: keys.first().and_then(|key| key.branch.clone()),
            configs: name_configs(&keys.iter().map(|key| &key.config).collect()),
            changes: count(keys.len(), noun(direction)),
            preposition,
            moment,
        }
    }

    pub fn render(&self, quote: impl Fn(&str) -> String) -> String {
        let part = |text: &str| quote(&shorten(text, LONGEST_PART));
        let configs = self.configs.as_deref().map(|it| format!("{}: ", part(it))).unwrap_or_default();
        let branch = self.branch.as_deref().map(|it| format!(" in {}", part(it))).unwrap_or_default();
        format!("{configs}{}{branch} {} {}", self.changes, self.preposition, part(&self.moment))
    }
}

pub(crate) fn noun(direction: Direction) -> &'static str {
    match direction {
        Direction::Regression => "Regression",
        Direction::Improvement => "Improvement",
    }
}

fn name_configs(configs: &BTreeSet<&Labels>) -> Option<String> {
    let names: BTreeSet<_> = configs.iter().filter_map(|config| name_config(config)).collect();
    let joined = names.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => None,
        1 => Some(joined),
        2 | 3 if joined.chars().count() <= LONGEST_PART => Some(joined),
        _ => Some(count(configs.len(), "config")),
    }
}

/// `Linux/arm64` where the config has an OS or an architecture, else its values.
fn name_config(config: &Labels) -> Option<String> {
    let value_of = |keys: &[&str]| {
        let found = config.iter().find(|(key, _)| keys.iter().any(|name| name.eq_ignore_ascii_case(key)));
        found.map(|(_, value)| value.clone())
    };
    let platform = [value_of(&["os"]).map(spell_os), value_of(&["arch", "architecture"])];
    let mut parts: Vec<_> = platform.into_iter().flatten().collect();
    if parts.is_empty() {
        parts = config.iter().map(|(key, value)| telling_value(key, value)).collect();
    }
    Some(parts.join("/")).filter(|name| !name.trim().is_empty())
}

/// A bare `8` or `true` says nothing without its key.
fn telling_value(key: &str, value: &str) -> String {
    let needs_key = value.parse::<f64>().is_ok() || ["true", "false", "on", "off"].contains(&value);
    if needs_key { format!("{key}={value}") } else { value.into() }
}

fn spell_os(os: String) -> String {
    let spellings = ["Linux", "Windows", "macOS", "iOS", "Android", "FreeBSD"];
    spellings.into_iter().find(|name| name.eq_ignore_ascii_case(&os)).map_or(os, String::from)
}
