//! Many benchmarks at a glance.

use std::collections::BTreeSet;

use stepwatch_model::format_percent;

use super::{Entry, phrases};
use crate::wording::{count, group_digits};

/// `200 benchmarks: 3 with several modes, 1 with a step, warm-up or drift, 196 with one mode.`
pub fn summary(entries: &[Entry]) -> String {
    let kind = |entry: &Entry| match &entry.explanation {
        it if it.modes.len() > 1 => 0,
        it if !it.trends.is_empty() => 1,
        it if it.has_too_few() => 3,
        _ => 2,
    };
    let names = ["several modes", "a step, warm-up or drift", "one mode", "too few runs to tell"];
    let part = |(at, name)| {
        let number = entries.iter().filter(|entry| kind(entry) == at).count();
        (number > 0).then(|| format!("{} with {name}", group_digits(number)))
    };
    let parts: Vec<_> = names.into_iter().enumerate().filter_map(part).collect();
    let is_one_metric = entries.iter().all(|it| it.explanation.metric == entries[0].explanation.metric);
    format!(
        "{}: {}.",
        count(entries.len(), if is_one_metric { "benchmark" } else { "series" }),
        parts.join("; ")
    )
}

/// A row for each entry, below one that names the columns. The cells are plain text.
pub fn overview(entries: &[Entry]) -> Vec<Vec<String>> {
    let first = entries.first().map(|entry| &entry.config);
    let keys = entries.iter().flat_map(|entry| &entry.config).map(|(key, _)| key).collect::<BTreeSet<_>>();
    let differs = |key: &&String| {
        entries.iter().any(|it| it.config.get(*key) != first.and_then(|first| first.get(*key)))
    };
    let keys: Vec<_> = keys.into_iter().filter(differs).collect();
    // The metric unless it is time, the config values that tell the entries apart, and the branch.
    let qualifier = |entry: &Entry| {
        let metric = Some(&entry.explanation.metric).filter(|&metric| metric != "time");
        let config = keys.iter().filter_map(|&key| entry.config.get(key));
        metric
            .into_iter()
            .chain(config)
            .chain(&entry.branch)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let row = |entry: &Entry| {
        let it = &entry.explanation;
        let shape = match it.modes.len() {
            1 if it.has_too_few() => phrases::observations(it, it.points.len()),
            1 if it.possible_mode_from.is_some() => "perhaps 2 modes".into(),
            1 if it.trends.is_empty() => "one mode".into(),
            1 => phrases::trend_kinds(it),
            modes => count(modes, "mode"),
        };
        let centers: Vec<_> = it.modes.iter().map(|mode| it.unit.format(mode.center)).collect();
        let usual = it.modes.iter().max_by_key(|mode| mode.count).filter(|_| it.points.len() > 1);
        let follows = it.separated_by.iter().chain(&it.noise_follows).find(|it| !it.restates);
        vec![
            entry.benchmark.clone(),
            qualifier(entry),
            shape,
            centers.join(", "),
            usual.map(|mode| phrases::spread(it, mode)).unwrap_or_default(),
            it.advice.map(|advice| format_percent(advice.smallest_change)).unwrap_or_default(),
            follows.map(|it| it.name.clone()).unwrap_or_default(),
        ]
    };
    let heading =
        ["benchmark", "", "shape", "center", "spread", "can show", "goes with"].map(String::from).to_vec();
    [heading].into_iter().chain(entries.iter().map(row)).collect()
}
