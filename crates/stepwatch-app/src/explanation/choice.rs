//! Which benchmarks and metrics are explained.

use std::collections::BTreeSet;

use stepwatch_analysis::Pattern;
use stepwatch_explain::Metric;
use stepwatch_model::phrases::first_few;
use stepwatch_model::{Labels, Unit, has_labels};
use stepwatch_report::wording::labels;

use super::Selection;
use super::gathering::Subject;
use crate::Settings;

const TIME: &str = "time";
/// In a wider table the columns are not tried against each other.
const MOST_COLUMNS: usize = 30;

pub(crate) struct Filter {
    benchmarks: Vec<Pattern>,
    metrics: Vec<Pattern>,
    config: Labels,
    /// As it is stored, where `None` is the main branch.
    pub branch: Option<Option<String>>,
}

impl Filter {
    pub(super) fn new(selection: &Selection, settings: &Settings) -> Result<Self, String> {
        Ok(Self {
            benchmarks: Pattern::all(&selection.benchmarks)?,
            metrics: Pattern::all(&selection.metrics)?,
            config: selection.config.clone(),
            branch: selection.branch.as_deref().map(|branch| crate::stored::stored_branch(branch, settings)),
        })
    }

    pub fn has_benchmark(&self, name: &str) -> bool {
        self.benchmarks.is_empty() || self.benchmarks.iter().any(|pattern| pattern.matches(name))
    }

    pub fn has_config(&self, config: &Labels) -> bool {
        has_labels(config, &self.config)
    }

    fn has_metric(&self, name: &str) -> bool {
        self.metrics.iter().any(|pattern| pattern.matches(name))
    }

    pub(super) fn names_metrics(&self) -> bool {
        !self.metrics.is_empty()
    }

    /// Each subject that passes, with the places of its metrics to explain.
    pub(super) fn choose(&self, mut subjects: Vec<Subject>) -> Result<Vec<(Subject, Vec<usize>)>, String> {
        let mut narrow =
            |flag: &str, passes: &dyn Fn(&Subject) -> bool, names: &dyn Fn(&Subject) -> Vec<String>| {
                if !subjects.iter().any(passes) {
                    return Err(no_match(flag, subjects.iter().flat_map(names)));
                }
                subjects.retain(passes);
                Ok(())
            };
        narrow("benchmark", &|it| self.has_benchmark(&it.benchmark), &|it| vec![it.benchmark.clone()])?;
        narrow("config", &|it| self.has_config(&it.config), &|it| vec![labels(&it.config)])?;
        let is_on_branch = |it: &Subject| self.branch.as_ref().is_none_or(|branch| *branch == it.branch);
        narrow("branch", &is_on_branch, &|it| vec![it.branch.clone().unwrap_or("main".into())])?;
        let names = |it: &Subject| it.runs.metrics.iter().map(|metric| metric.name.clone()).collect();
        narrow("metric", &|it| !self.metrics_of(it).is_empty(), &names)?;
        Ok(subjects
            .into_iter()
            .map(|it| (self.metrics_of(&it), it))
            .map(|(metrics, it)| (it, metrics))
            .collect())
    }

    fn metrics_of(&self, subject: &Subject) -> Vec<usize> {
        let is_wanted = |&at: &usize| {
            let is_main = at == subject.main;
            let has_alias = is_main && subject.alias.as_deref().is_some_and(|alias| self.has_metric(alias));
            let is_named = (is_main || !subject.is_column) && self.has_metric(&subject.runs.metrics[at].name);
            if self.names_metrics() { is_named || has_alias } else { is_main }
        };
        (0..subject.runs.metrics.len()).filter(is_wanted).collect()
    }
}

pub(crate) fn no_match(flag: &str, names: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let names: BTreeSet<String> = names.into_iter().filter(|name| !name.is_empty()).collect();
    let listed = first_few(&names, MOST, |name| format!("`{name}`"));
    let hint = if matches!(flag, "benchmark" | "metric") {
        "; a pattern must match a whole name, and * stands for any text"
    } else {
        ""
    };
    match names.len() {
        0 => format!("--{flag} matches nothing, since there is no {flag} to choose from"),
        _ => format!("--{flag} matches none of {listed}{hint}"),
    }
}

/// The wall time if there is one, else another time, else a rate, else the first.
pub(super) fn main_metric(metrics: &[Metric]) -> Option<usize> {
    let rank = |metric: &Metric| match metric.unit {
        _ if metric.name == TIME => 0,
        Unit::Nanoseconds if is_wall_time(metric) => 1,
        _ if is_wall_time(metric) => 2,
        Unit::Nanoseconds => 3,
        Unit::PerSecond(_) | Unit::BytesPerSecond => 4,
        _ => 5,
    };
    (0..metrics.len()).min_by_key(|&at| rank(&metrics[at]))
}

/// Whether its name says no more than that it is what was timed: `seconds`, `elapsed_ms`, `wall time`.
fn is_wall_time(metric: &Metric) -> bool {
    const WORDS: &str = "time wall clock wallclock walltime real realtime duration elapsed run runtime total execution \
                         exec taken latency value result ns us µs ms s sec secs seconds nanoseconds microseconds \
                         milliseconds millis minutes";
    let name = metric.name.to_lowercase();
    let mut words = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    matches!(metric.unit, Unit::Nanoseconds | Unit::Unspecified)
        && words.all(|word| WORDS.split(' ').any(|known| known == word))
}

/// Names what a table without a `benchmark` column holds: one benchmark called `title` if some column is
/// what was measured and the others describe it, and otherwise a benchmark for each column.
pub(super) fn name_columns(subjects: Vec<Subject>, title: &str, filter: &Filter) -> Vec<Subject> {
    let name = |mut subject: Subject| {
        let metrics = &subject.runs.metrics;
        let is_timed = is_wall_time(&metrics[subject.main]);
        let has_one_time =
            metrics.len() > 1 && metrics.iter().filter(|it| it.unit == Unit::Nanoseconds).count() == 1;
        let is_asked_for = metrics.iter().any(|it| filter.has_metric(&it.name));
        if subject.benchmark.is_empty() && !(is_timed || has_one_time || is_asked_for) {
            return (0..metrics.len()).map(|column| as_benchmark(&mut subject, column)).collect();
        }
        if subject.benchmark.is_empty() {
            subject.benchmark = title.into();
        }
        if is_timed {
            subject.alias =
                Some(std::mem::replace(&mut subject.runs.metrics[subject.main].name, TIME.into()));
        }
        vec![subject]
    };
    subjects.into_iter().flat_map(name).collect()
}

fn as_benchmark(table: &mut Subject, column: usize) -> Subject {
    let columns = std::mem::take(&mut table.runs.metrics);
    let mut subject = Subject { benchmark: columns[column].name.clone(), is_column: true, ..table.clone() };
    let kept = if columns.len() <= MOST_COLUMNS { 0..columns.len() } else { column..column + 1 };
    (subject.main, subject.runs.metrics) = (column - kept.start, columns[kept].to_vec());
    let main = &mut subject.runs.metrics[subject.main];
    if matches!(main.unit, Unit::Nanoseconds | Unit::Unspecified) {
        main.name = TIME.into();
    }
    table.runs.metrics = columns;
    subject
}
