//! The labels of an incident's issue, and whom it goes to.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::TrackedIncident;
use stepwatch_report::wording::printable;

use super::marker::hash;
use crate::Settings;

pub(super) const UNTRIAGED: &str = "untriaged";
/// A config key with more values than this in one incident tells a reader nothing.
const MOST_VALUES: usize = 6;
const MOST_CONFIG_LABELS: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Routing {
    pub labels: BTreeSet<String>,
    pub owners: BTreeSet<String>,
    pub assignees: BTreeSet<String>,
    pub milestone: Option<String>,
}

/// Whether a person has given a verdict or a cause.
pub(super) fn is_triaged(incident: &TrackedIncident) -> bool {
    incident.cause.is_some() || incident.members.iter().any(|member| member.verdict.is_some())
}

impl Routing {
    /// Its labels and assignees, as a marker remembers them.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.labels
            .iter()
            .map(|label| hash(label))
            .chain(self.assignees.iter().map(|login| hash(&format!("@{login}"))))
    }

    /// Every area that matches one of the benchmarks counts. The largest change's gives the milestone.
    pub fn of(incident: &TrackedIncident, settings: &Settings, longest_label: usize) -> Self {
        let mut routing = Self::default();
        for member in &incident.members {
            let areas = settings.areas.iter().rev().filter(|area| area.matches(&member.series.benchmark));
            for area in areas {
                routing.labels.extend(area.labels.iter().cloned());
                routing.owners.extend(area.owners.iter().map(ToString::to_string));
                routing.assignees.extend(area.assignees.iter().map(ToString::to_string));
                routing.milestone = routing.milestone.or_else(|| area.milestone.clone());
            }
        }
        let mut values: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (key, value) in incident.members.iter().flat_map(|member| &member.series.config) {
            if settings
                .issues
                .label_keys
                .as_ref()
                .is_none_or(|keys| keys.iter().any(|it| it.eq_ignore_ascii_case(key)))
            {
                values.entry(key).or_default().insert(value);
            }
        }
        let of_configs = values.iter().filter(|(_, values)| values.len() <= MOST_VALUES);
        let of_configs =
            of_configs.flat_map(|(key, values)| values.iter().map(move |value| format!("{key}-{value}")));
        let branch = incident.branch.as_deref().or(settings.source.branch.as_deref()).unwrap_or("main");
        let made = of_configs
            .take(MOST_CONFIG_LABELS)
            .chain([format!("branch-{branch}"), incident.direction.as_str().into()]);
        routing.labels.extend(
            made.map(|label| label_of(&label, longest_label)).chain(settings.issues.labels.iter().cloned()),
        );
        routing
    }
}

/// GitLab splits labels at commas, and forges do not tell labels apart by case.
fn label_of(text: &str, longest: usize) -> String {
    let words: Vec<String> =
        printable(text).replace(',', " ").split_whitespace().map(str::to_lowercase).collect();
    words.join("-").chars().take(longest).collect()
}
