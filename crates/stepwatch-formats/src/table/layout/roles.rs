//! Gives each column its role, by flag, by name and by what its first cells hold.

use super::{Layout, Leaning, Loose};
use crate::message::{listed, quoted};
use crate::table::columns::{Column, Content};
use crate::table::header::Header;
use crate::table::names;
use crate::text::keyword;
use crate::units::Scale;
use crate::{ColumnSort, ReadOptions};

/// The columns that have no purpose yet.
pub(super) struct Free<'a>(Vec<&'a Column>);

impl<'a> Free<'a> {
    /// The suitable column whose name comes first in the list.
    pub fn take(&mut self, list: &str, suits: impl Fn(&Column) -> bool) -> Option<&'a Column> {
        let at = list
            .split(' ')
            .find_map(|word| self.0.iter().position(|column| column.word == word && suits(column)))?;
        Some(self.0.remove(at))
    }

    pub fn take_all(&mut self, suits: impl Fn(&Column) -> bool) -> Vec<&'a Column> {
        self.0.extract_if(.., |column| suits(column)).collect()
    }

    pub fn has(&self, suits: impl Fn(&Column) -> bool) -> bool {
        self.0.iter().any(|column| suits(column))
    }

    pub fn put_back(&mut self, columns: Vec<&'a Column>) {
        self.0.extend(columns);
        self.0.sort_by_key(|column| column.index);
    }

    fn take_first(&mut self, suits: impl Fn(&Column) -> bool) -> Option<&'a Column> {
        self.0.extract_if(.., |column| suits(column)).next()
    }
}

fn index(column: Option<&Column>) -> Option<usize> {
    column.map(|column| column.index)
}

pub(super) fn loose_key(column: &Column) -> String {
    column.name.to_lowercase()
}

impl Layout {
    pub fn of(header: &Header, options: &ReadOptions) -> Result<Self, String> {
        let names = header.columns.iter().map(|column| column.name.clone()).collect();
        let mut layout = Self { delimiter: header.delimiter, names, ..Self::default() };
        let mut free = Free(header.columns.iter().collect());
        layout.take_declared(&mut free, options);
        for word in ["benchmark", "value", "commit"] {
            if free.0.iter().filter(|column| column.word == word).count() > 1 {
                return Err(format!("two columns are named `{word}`; rename or remove one"));
            }
        }
        layout.take_descriptions(&mut free);
        if options.rows_are_runs {
            layout.take_runs(&mut free)?;
        } else {
            layout.take_points(&mut free);
            layout.take_measures(&mut free)?;
        }
        layout.sort_as_before(&mut free, options);
        layout.sort_by_name(free);
        Ok(layout)
    }

    fn take_declared(&mut self, free: &mut Free, options: &ReadOptions) {
        let own_key = |column: &Column| column.key_after("config").or_else(|| column.key_after("fact"));
        let is_called = |column: &Column, name: &str| {
            keyword(name) == keyword(&column.name)
                || own_key(column).is_some_and(|key| keyword(&key) == keyword(name))
        };
        let is_in = |column: &Column, names: &[String]| names.iter().any(|name| is_called(column, name));
        let flags = [
            ("config", &options.config_columns),
            ("fact", &options.fact_columns),
            ("ignore", &options.ignore_columns),
        ];
        for (flag, names) in flags {
            for name in names.iter().filter(|name| !free.0.iter().any(|column| is_called(column, name))) {
                let columns = listed(self.names.iter().map(String::as_str));
                self.notes
                    .push(format!("`--{flag}-column` names {}, but the columns are {columns}", quoted(name)));
            }
        }

        let flagged = [ColumnSort::Config, ColumnSort::Fact, ColumnSort::Ignored].into_iter().zip(flags);
        for (sort, (_, names)) in flagged {
            let columns = free.0.iter().filter(|column| is_in(column, names) && own_key(column).is_none());
            self.settled.extend(columns.map(|column| (loose_key(column), sort)));
        }
        free.take_all(|column| is_in(column, &options.ignore_columns));
        let is_fact = |column: &Column| is_in(column, &options.fact_columns);
        let key = |column: &Column| own_key(column).unwrap_or_else(|| loose_key(column));
        let is_config = |column: &Column| {
            is_in(column, &options.config_columns) || column.key_after("config").is_some() && !is_fact(column)
        };
        for column in free.take_all(is_config) {
            self.configs.push((column.index, key(column)));
        }
        for column in free.take_all(|column| is_fact(column) || column.key_after("fact").is_some()) {
            let key = if keyword(&key(column)) == "cpu" { "cpu".into() } else { key(column) };
            self.loose.push(Loose { column: column.index, key, leaning: Leaning::DeclaredFact });
        }
    }

    /// A column of measured numbers is a benchmark, even if it is called `test`, `unit` or `run`.
    fn take_descriptions(&mut self, free: &mut Free) {
        let is_long = free.0.iter().any(|column| column.word == "value");
        let is_words = |column: &Column| is_long || !column.is_numeric();
        let is_label = |column: &Column| is_long || column.content != Content::Numbers;
        self.benchmark =
            index(free.take(names::BENCHMARK, |column| column.word == "benchmark" || is_words(column)));
        self.metric = index(free.take(names::METRIC, is_words));
        if is_long && self.benchmark.is_none() {
            // `commit,metric,value` names each series by its metric alone.
            self.benchmark = self.metric.take();
        }
        self.unit = index(free.take(names::UNIT, is_words));
        self.better = index(free.take(names::BETTER, |column| {
            is_words(column) && (column.word == "better" || column.holds_directions)
        }));
        self.exact = index(free.take(names::EXACT, is_label));
        self.branch = index(free.take(names::BRANCH, is_label));
        self.subject = index(free.take(names::SUBJECT, is_words));
        self.run = index(free.take(names::RUN, is_label));
    }

    pub(super) fn take_points(&mut self, free: &mut Free) {
        let is_long = free.0.iter().any(|column| column.word == "value");
        let is_label = |column: &Column| is_long || column.content != Content::Numbers;
        self.commit = index(free.take(names::COMMIT, |column| column.word != "hash" || is_label(column)));

        // Numbers under `time` are durations when nothing else in the table could be the value.
        let has_other_values = free.0.iter().filter(|column| column.is_numeric()).count() > 1;
        let has_unit =
            |column: &Column| Scale::known(column.name_and_unit().1).is_some() && column.word == "time";
        let time = free
            .take(names::TIME, |column| column.content == Content::Dates)
            .or_else(|| {
                free.take(names::TIME, |column| {
                    column.is_numeric()
                        && column.could_be_times
                        && has_other_values
                        && (is_long || !has_unit(column))
                })
            })
            // A time that cannot be read is an error to show, not a column to set aside.
            .or_else(|| {
                free.take(names::TIME, |column| !column.is_numeric() || is_long && !has_unit(column))
            });
        self.time = index(time);
        if time.is_some_and(|column| column.content == Content::Dates) {
            self.clock = index(free.take("time clock timeofday", |column| column.content == Content::Clocks));
        }
        if self.time.is_none()
            && let Some(column) =
                free.take_first(|column| column.content == Content::Dates && !column.is(names::FACT))
        {
            self.time = Some(column.index);
            self.notes.push(format!("read {} as `time`, because it holds dates", quoted(&column.name)));
        }

        if !self.has_points() {
            let is_wide = self.benchmark.is_none();
            let labels_rows = |column: &Column| {
                is_wide
                    && column.index == 0
                    && column.content == Content::Text
                    && column.distinct == column.filled
            };
            let column = free.take(names::RELEASE, |_| true).or_else(|| free.take(names::BUILD, is_label));
            if let Some(column) = column.or_else(|| free.take_first(labels_rows)) {
                self.commit = Some(column.index);
                self.notes.push(format!(
                    "read {} as `commit`, since no column is called that",
                    quoted(&column.name)
                ));
            }
        }
    }

    /// One run's table cannot show how its columns behave over a history, and series must not split
    /// differently from one upload to the next.
    fn sort_as_before(&mut self, free: &mut Free, options: &ReadOptions) {
        let before = |column: &Column| options.remembered_columns.get(&loose_key(column)).copied();
        for column in free.take_all(|column| before(column).is_some()) {
            let key = loose_key(column);
            match before(column) {
                Some(ColumnSort::Config) => self.configs.push((column.index, key)),
                Some(ColumnSort::Fact) => {
                    let is_cpu = column.is(names::CPU) && !column.is_numeric();
                    let key = if is_cpu { "cpu".into() } else { key };
                    self.loose.push(Loose { column: column.index, key, leaning: Leaning::DeclaredFact });
                }
                _ => {}
            }
        }
    }

    fn sort_by_name(&mut self, free: Free) {
        for column in free.0 {
            let mut key = loose_key(column);
            let leaning = if !column.is_named || column.is(names::IGNORED) {
                self.ignored
                    .extend((column.is_named || column.content != Content::Empty).then_some(column.index));
                continue;
            } else if column.is(names::CPU)
                && !column.is_numeric()
                && !self.loose.iter().any(|loose| loose.key == "cpu")
            {
                key = "cpu".into();
                Leaning::NamedLikeFact
            } else if column.is(names::FACT) || column.is(names::STATISTIC) || column.is(names::TIME) {
                Leaning::NamedLikeFact
            } else if !column.is(names::CONFIG) && !column.is(names::NUMERIC_CONFIG) {
                Leaning::Unknown
            } else if self.has_points() {
                Leaning::NamedLikeConfig
            } else {
                // Rows are numbered within their series, so that cannot wait for the table's end.
                self.configs.push((column.index, key));
                self.named_configs.push(column.index);
                continue;
            };
            self.loose.push(Loose { column: column.index, key, leaning });
        }
    }
}
