//! Every benchmark and metric of a project, across its configs, for searching.

use std::collections::BTreeMap;
use std::sync::Arc;

use stepwatch_formats::clean_text;
use stepwatch_model::{Labels, Unit};
use stepwatch_report::wording;

use crate::stored::catalog::Catalog;

pub(crate) struct Index {
    /// By benchmark, then by metric.
    pub entries: Vec<Entry>,
    pub configs: Vec<Labels>,
    config_texts: Vec<String>,
}

pub(crate) struct Entry {
    pub benchmark: String,
    pub metric: String,
    pub unit: Unit,
    /// Places among the index's.
    pub configs: Vec<usize>,
    /// The benchmark and the metric, in lower case.
    text: String,
}

/// What a person typed into a search box.
pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn of(text: Option<&str>) -> Self {
        Self(clean_text(text.unwrap_or_default()).to_lowercase().split_whitespace().map(Into::into).collect())
    }

    /// All must be there, except those after a minus sign, which must not.
    pub fn are_in(&self, holds: impl Fn(&str) -> bool) -> bool {
        self.0.iter().all(|word| match word.strip_prefix('-') {
            Some(unwanted) if !unwanted.is_empty() && !unwanted.starts_with('-') => !holds(unwanted),
            _ => holds(word),
        })
    }
}

impl Index {
    pub(super) fn of(catalogs: Vec<(Labels, Arc<Catalog>)>) -> Self {
        let mut all: BTreeMap<(&str, &str), (&Unit, Vec<usize>)> = BTreeMap::new();
        for (place, (_, catalog)) in catalogs.iter().enumerate() {
            for (series, _) in catalog.sorted() {
                let (_, configs) = all
                    .entry((&series.benchmark, &series.metric))
                    .or_insert((&series.meaning.unit, Vec::new()));
                configs.push(place);
            }
        }
        let entries = all.into_iter().map(|((benchmark, metric), (unit, configs))| Entry {
            text: format!("{benchmark}\n{metric}").to_lowercase(),
            benchmark: benchmark.into(),
            metric: metric.into(),
            unit: unit.clone(),
            configs,
        });
        Self {
            entries: entries.collect(),
            config_texts: catalogs.iter().map(|(config, _)| wording::labels(config).to_lowercase()).collect(),
            configs: catalogs.into_iter().map(|(config, _)| config).collect(),
        }
    }

    pub fn of_benchmark(&self, benchmark: &str) -> &[Entry] {
        let from = &self.entries[self.entries.partition_point(|it| it.benchmark.as_str() < benchmark)..];
        &from[..from.partition_point(|it| it.benchmark == benchmark)]
    }

    /// The very name comes first, then those that start with the text, then the others.
    pub fn search(&self, text: Option<&str>) -> Vec<&Entry> {
        let words = Words::of(text);
        let fits = |entry: &&Entry| {
            let in_config = |word: &str| entry.configs.iter().any(|&it| self.config_texts[it].contains(word));
            words.are_in(|word| entry.text.contains(word) || word.contains('=') && in_config(word))
        };
        let whole = words.0.join(" ");
        let mut ranked: [Vec<&Entry>; 3] = Default::default();
        for entry in self.entries.iter().filter(fits) {
            ranked[entry.text.strip_prefix(&whole).map_or(2, |rest| usize::from(!rest.starts_with('\n')))]
                .push(entry);
        }
        ranked.concat()
    }
}
