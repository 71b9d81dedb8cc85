//! The columns of a table that `explain` reads, where whatever was recorded beside a value may explain it.

use super::roles::{Free, loose_key};
use super::{Layout, Leaning, Loose, Measure};
use crate::table::columns::{Column, Content};
use crate::table::names;
use crate::units::{Scale, canonical_metric};

/// Where a run took place. In a history these split series; among runs they may be what separates them.
const PLACE: &str = "machine testbed device queue";

impl Layout {
    pub(super) fn take_runs(&mut self, free: &mut Free) -> Result<(), String> {
        let is_history = free.has(|column| column.is(names::COMMIT));
        let has_value = free.has(|column| column.word == "value");
        let is_wide = self.benchmark.is_none();
        // A version would stand in for the commit, and a duration under `time` could pass for a date.
        let is_time = |column: &Column| column.word == "time";
        let has_duration = has_value || free.has(|it| it.is_numeric() && !is_time(it) && is_duration(it));
        let kept = free.take_all(|column| {
            column.is(names::RELEASE)
                || column.is(names::BUILD)
                || is_wide
                    && column.content == Content::Text
                    && !column.is(names::COMMIT)
                    && !column.is(names::TIME)
                || column.is_numeric() && is_time(column) && !has_duration
        });
        self.take_points(free);
        free.put_back(kept);

        // A data frame may count its runs 1.0, 2.0, 3.0.
        let has_no_unit = |column: &Column| unit_of(column).is_empty();
        if self.run.is_none() && free.has(|column| column.is_numeric() && !column.is(names::RUN)) {
            self.run = free.take(names::RUN, has_no_unit).map(|column| column.index);
        }
        let is_label = |column: &Column| {
            has_no_unit(column) && column.word != "user" && column.is(names::IGNORED)
                || column.content == Content::WholeNumbers
                    && (column.is(names::FACT) || column.is(names::NUMERIC_CONFIG))
                || column.is(names::RELEASE)
                || column.is("kernel osversion python")
        };
        let is_metric = |column: &Column| column.is_named && column.is_numeric() && !is_label(column);
        let is_summary = free.has(|column| column.is(names::VALUE));
        if !is_wide && (is_summary || self.metric.or(self.unit).is_some()) || !free.has(is_metric) {
            self.take_measures(free)?;
        } else {
            let columns = free.take_all(is_metric);
            let is_shared = |name| columns.iter().filter(|it| it.name_and_known_unit().0 == name).count() > 1;
            self.measures.extend(columns.iter().map(|column| {
                let name = column.name_and_known_unit().0;
                Measure {
                    column: column.index,
                    benchmark: is_wide.then(String::new),
                    metric: Some(canonical_metric(if is_shared(name) { &column.name } else { name })),
                    unit: unit_of(column).into(),
                }
            }));
        }

        let is_fact = |column: &Column| {
            let is_config = column.is(names::CONFIG) || column.is(names::NUMERIC_CONFIG);
            let is_sorted_by_name = column.is(names::IGNORED) || column.is(names::CPU) || is_config;
            column.is_named && !is_history && (!is_sorted_by_name || is_config && is_wide || column.is(PLACE))
        };
        let fact = |column: &Column| Loose {
            column: column.index,
            key: loose_key(column),
            leaning: Leaning::DeclaredFact,
        };
        self.loose.extend(free.take_all(is_fact).into_iter().map(fact));
        Ok(())
    }
}

fn is_duration(column: &Column) -> bool {
    column.is(names::DURATION)
        || Scale::known(unit_of(column)).is_some_and(|it| it.unit == stepwatch_model::Unit::Nanoseconds)
}

/// A column may be named by its unit alone, as `seconds` is.
fn unit_of(column: &Column) -> &str {
    const TIMES: &str = "ns us ms s sec secs seconds nanoseconds microseconds milliseconds millis minutes";
    match column.name_and_unit().1 {
        "" if column.is(TIMES) => &column.name,
        "" if column.word == "secondstaken" => "s",
        unit if Scale::known(unit).is_some() => unit,
        _ => &column.unit_below,
    }
}
