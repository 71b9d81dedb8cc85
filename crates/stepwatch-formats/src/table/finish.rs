//! Turns a table's drafts into series, once the whole table has been seen.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use stepwatch_model::{FactsIndex, Labels, Samples, SeriesKey, Unit};

use super::contexts::Context;
use super::draft::Draft;
use super::drafts::Drafts;
use super::layout::Measure;
use super::sorting::{self, Sort};
use crate::collect::{Meaning, Run, SeriesId};
use crate::message::counted;
use crate::number::as_thousands;
use crate::results::metric::spells_rate;
use crate::units::Scale;
use crate::{DecimalMark, Place, ReadError};

pub(super) fn finish(mut drafts: Drafts) -> Result<(), ReadError> {
    drafts.check_dates()?;
    let (layout, file) = (drafts.layout, Place::file(drafts.file));
    if drafts.contexts.all.is_empty() {
        return Err(file.error(match drafts.missing.count {
            0 => "has a header but no rows of results; check that the step which writes it succeeded",
            _ => "has no results: every value is empty, NaN or infinite; check that the benchmarks ran",
        }));
    }
    drafts.collector.notes.extend(layout.notes.iter().map(|note| file.clone().note(note)));
    let decimal = drafts.decimals.finish(drafts.file, layout.delimiter, &mut drafts.collector.notes)?;
    let sorts = sorting::sort_columns(&drafts);
    let chosen = sorting::choices(layout, &sorts);
    drafts.collector.column_sorts.extend(chosen);
    let notes = [
        sorting::describe(&drafts, &sorts),
        drafts.missing.first.map(|line| {
            format!(
                "skipped {} (empty, NaN or infinite), the first on line {line}",
                counted(drafts.missing.count, "value")
            )
        }),
        drafts.remarks.first.as_ref().map(|(line, text)| {
            format!(
                "skipped {} of comments or totals, the first on line {line}: {text}",
                counted(drafts.remarks.count, "row")
            )
        }),
    ];
    drafts.collector.notes.extend(notes.into_iter().flatten().map(|note| file.clone().note(note)));

    let groups = std::mem::take(&mut drafts.groups);
    if !layout.has_points() {
        drafts.collector.numbered_rows += groups.iter().map(|group| group.rows).max().unwrap_or(0);
    }
    let mut converter = Converter::new(drafts, &sorts, decimal);
    for group in groups {
        for (measure, draft) in layout.measures.iter().zip(group.drafts) {
            converter.convert(&group.key, measure, draft)?;
        }
    }
    Ok(())
}

struct Converter<'a> {
    drafts: Drafts<'a>,
    decimal: DecimalMark,
    configs: Vec<Labels>,
    /// For each context, a place in `configs` and its facts.
    labels: Vec<(usize, FactsIndex)>,
}

impl<'a> Converter<'a> {
    fn new(drafts: Drafts<'a>, sorts: &[Sort], decimal: DecimalMark) -> Self {
        let (mut configs, mut labels) = (Vec::new(), Vec::new());
        let mut config_ids = HashMap::default();
        let first_run = drafts.collector.new_runs(drafts.contexts.runs.len() as u32);
        for context in &drafts.contexts.all {
            let sorted_as = |wanted: Sort| -> Labels {
                let columns =
                    (0..sorts.len()).filter(|&column| sorts[column] == wanted && context.labels[column] != 0);
                let value = |column: usize| drafts.contexts.loose[column].values.get(context.labels[column]);
                columns
                    .map(|column| (drafts.layout.loose[column].key.clone(), value(column).into()))
                    .collect()
            };
            let config = *config_ids.entry(sorted_as(Sort::Config)).or_insert_with_key(|config| {
                configs.push(config.clone());
                configs.len() - 1
            });
            let run = Run { id: context.run.map(|run| first_run + run), is_estimate: false };
            labels.push((config, drafts.collector.facts(sorted_as(Sort::Fact), run)));
        }
        Self { drafts, decimal, configs, labels }
    }

    fn convert(&mut self, key: &SeriesKey, measure: &Measure, mut draft: Draft) -> Result<(), ReadError> {
        let mut targets = HashMap::default();
        for run in draft.runs() {
            let id = draft.context(run.start) as usize;
            let Context { declared, doubt, .. } = self.drafts.contexts.all[id];
            let (config, line) = (self.labels[id].0, draft.line_of(declared));
            let (_, factor) = match targets.entry((config, declared)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let target = self.target(key, measure, config, declared);
                    *new.insert(target.map_err(|problem| self.drafts.at(line).error(problem))?)
                }
            };
            let is_thousands = doubt.is_some_and(|mark| mark != self.decimal);
            for value in &mut draft.values[run] {
                *value = factor * if is_thousands { as_thousands(*value) } else { *value };
                if !value.is_finite() {
                    let problem =
                        "a value of this series is too large to convert to its base unit; correct it";
                    return Err(self.drafts.at(line).error(problem));
                }
            }
        }

        let mut series = targets.values().map(|&(series, _)| series);
        if let Some(only) = series.next().filter(|&first| series.all(|other| other == first)) {
            let facts = (0..draft.values.len()).map(|sample| self.labels[draft.context(sample) as usize].1);
            let has_facts = (!self.drafts.layout.loose.is_empty() || self.drafts.layout.run.is_some())
                && facts.clone().any(|facts| facts != FactsIndex::default());
            let facts = if has_facts { facts.collect() } else { Vec::new() };
            self.drafts
                .collector
                .append(only, Samples { commits: draft.commits, values: draft.values, facts });
            return Ok(());
        }
        for (sample, (&commit, &value)) in draft.commits.iter().zip(&draft.values).enumerate() {
            let id = draft.context(sample) as usize;
            let (config, facts) = self.labels[id];
            let (series, _) = targets[&(config, self.drafts.contexts.all[id].declared)];
            self.drafts.collector.push(series, commit, value, facts);
        }
        Ok(())
    }

    /// The series that some of a draft's samples belong to, and the factor to its unit.
    fn target(
        &mut self,
        key: &SeriesKey,
        measure: &Measure,
        config: usize,
        declared: u32,
    ) -> Result<(SeriesId, f64), String> {
        let mut key = key.clone();
        key.benchmark = measure.benchmark.clone().unwrap_or(key.benchmark);
        key.metric = measure.metric.clone().unwrap_or(key.metric);
        key.config.extend(self.configs[config].clone());
        let declared = &self.drafts.contexts.declared[declared as usize];
        let Scale { unit, factor } = declared.scale.clone().unwrap_or_else(|| Scale::of(&measure.unit));
        let meaning = Meaning { unit, better: declared.better, exact: declared.exact };
        let names = [Some(&key.metric), measure.benchmark.as_ref()];
        let rate = names
            .into_iter()
            .flatten()
            .find(|name| meaning.unit == Unit::Unspecified && spells_rate(name))
            .cloned();
        let series = self.drafts.collector.series(key, meaning)?;
        if let Some(name) = rate {
            self.drafts.collector.named_rates.insert(series, name);
        }
        Ok((series, factor))
    }
}
