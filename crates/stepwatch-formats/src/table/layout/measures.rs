//! Finds the columns of values, and with them whether a table is long or wide.

use stepwatch_model::Unit;

use super::roles::Free;
use super::{Layout, Measure};
use crate::date;
use crate::message::listed;
use crate::results::metric::spelled_rate;
use crate::table::columns::{Column, Content};
use crate::table::names;
use crate::units::{Scale, canonical_metric};

impl Layout {
    pub(super) fn take_measures(&mut self, free: &mut Free) -> Result<(), String> {
        let columns = listed(self.names.iter().map(String::as_str));
        let is_wide = self.benchmark.is_none();
        let value = free.take("value", |_| true);
        if is_wide && value.is_some() {
            return Err(format!(
                "there is no `benchmark` column among {columns}; add one, or name the `value` column after its benchmark"
            ));
        }
        let may_be_values = |column: &Column| column.is_numeric() || column.content == Content::Empty;
        let stand_in = if is_wide || value.is_some() {
            None
        } else {
            free.take(names::VALUE, may_be_values).or_else(|| free.take(names::DURATION, may_be_values))
        };
        if let Some(column) = value.or(stand_in) {
            self.measures.push(Measure {
                column: column.index,
                unit: column.name_and_unit().1.into(),
                ..Measure::default()
            });
        }
        if value.is_some() || stand_in.is_some() && self.metric.or(self.unit).is_some() {
            return Ok(());
        }

        let is_label = |column: &Column| {
            let repeats = column.distinct * 2 <= column.filled || !is_wide;
            column.content != Content::Numbers
                && (column.is(names::IGNORED)
                    || column.is(names::FACT)
                    || column.is(names::NUMERIC_CONFIG) && repeats)
                || column.content == Content::Empty && (column.is(names::CONFIG) || column.is(names::CPU))
                || column.is("version kernel osversion python")
                || stand_in.is_some() && column.is(names::STATISTIC)
        };
        let others = free.take_all(|column| column.is_named && may_be_values(column) && !is_label(column));
        if self.measures.is_empty() && others.is_empty() {
            let missing = if is_wide { "`benchmark` and `value` columns" } else { "`value` column" };
            return Err(format!(
                "found no {missing}, nor columns of numbers, among {columns}; check the header row"
            ));
        }
        if is_wide {
            self.take_benchmark_columns(&others);
        } else if !others.is_empty() {
            self.take_metric_columns(&others)?;
        }
        Ok(())
    }

    fn take_benchmark_columns(&mut self, columns: &[&Column]) {
        let mut names: Vec<_> = columns.iter().map(|column| column.name_and_known_unit().0).collect();
        names.sort_unstable();
        for column in columns {
            let (name, unit) = column.name_and_known_unit();
            // `parse (ms)` and `parse (MB)` are two metrics of one benchmark.
            let is_shared = names.get(names.partition_point(|&other| other < name) + 1) == Some(&name);
            let is_no_time = Scale::known(unit).is_some_and(|scale| scale.unit != Unit::Nanoseconds);
            let mut metric = (is_shared && !unit.is_empty() || is_no_time).then(|| Scale::of(unit).metric());
            let mut unit = unit.to_owned();
            if let Some((spelling, rate)) = spelled_rate(name).filter(|_| unit.is_empty()) {
                metric = Some(rate.metric());
                if rate.factor != 1.0 {
                    unit = spelling;
                }
            }
            self.measures.push(Measure {
                column: column.index,
                benchmark: Some(name.into()),
                metric: metric.filter(|_| is_shared || self.metric.is_none()),
                unit,
            });
        }
    }

    fn take_metric_columns(&mut self, columns: &[&Column]) -> Result<(), String> {
        let names = listed(columns.iter().map(|column| column.name.as_str()));
        let is_point = |column: &&Column| {
            date::parse(&column.name, None).is_some()
                || column.name.len() >= 7 && column.name.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        if !self.has_points() && columns.iter().all(is_point) {
            return Err(format!(
                "the columns {names} seem to be commits; transpose the table, so that each is a row"
            ));
        }
        for column in columns {
            let (name, unit) = column.name_and_unit();
            let metric = Some(canonical_metric(name));
            self.measures.push(Measure { column: column.index, benchmark: None, metric, unit: unit.into() });
        }
        self.notes.push(format!("there is no `value` column, so each of {names} was read as a metric; `--fact-column` or `--ignore-column` changes that"));
        Ok(())
    }
}
