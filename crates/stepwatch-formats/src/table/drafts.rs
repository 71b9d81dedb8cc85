//! Adds parsed rows to their drafts, in file order.

use std::collections::VecDeque;

use foldhash::HashMap;
use stepwatch_model::{CommitIndex, SeriesKey};

use super::ambiguity::{DateOrders, Decimals};
use super::batch::{Batch, Row, RowTime};
use super::contexts::{Contexts, JOINT, ValueCell};
use super::draft::Draft;
use super::layout::Layout;
use super::records::Record;
use super::spreadsheet::unguarded;
use crate::collect::{Collector, NUMBERED_ROW};
use crate::date::{self, Micros};
use crate::interner::Interner;
use crate::message::{Tally, quoted};
use crate::number::Number;
use crate::text::{clean_name, is_among};
use crate::units::canonical_metric;
use crate::{Place, ReadError, ReadOptions};

/// The rows that agree in benchmark, metric, branch and declared config.
pub(super) struct Group {
    pub key: SeriesKey,
    /// One for each of the layout's measures.
    pub drafts: Vec<Draft>,
    pub rows: u32,
}

pub(super) struct Drafts<'a> {
    pub file: &'a str,
    pub layout: &'a Layout,
    pub collector: &'a mut Collector,
    pub groups: Vec<Group>,
    pub contexts: Contexts,
    pub decimals: Decimals,
    pub missing: Tally<u64>,
    pub remarks: Tally<(u64, String)>,
    pub next_line: u64,
    main_branch: Option<&'a str>,
    date_orders: DateOrders,
    /// Batches from the first one whose dates could still mean two things.
    waiting: VecDeque<Batch>,
    key_columns: Vec<usize>,
    joined_key: String,
    spellings: Interner,
    group_of_spelling: Vec<u32>,
    group_of_key: HashMap<SeriesKey, u32>,
    point_of_time: HashMap<Micros, CommitIndex>,
    point_of_row: Vec<Option<CommitIndex>>,
}

impl<'a> Drafts<'a> {
    pub fn new(
        file: &'a str,
        layout: &'a Layout,
        options: &'a ReadOptions,
        first_line: u64,
        collector: &'a mut Collector,
    ) -> Self {
        let named = [layout.benchmark, layout.metric, layout.branch].into_iter().flatten();
        Self {
            file,
            layout,
            collector,
            groups: Vec::new(),
            contexts: Contexts::new(layout),
            decimals: Decimals::new(options.decimal),
            missing: Tally::default(),
            remarks: Tally::default(),
            next_line: first_line,
            main_branch: options.main_branch.as_deref(),
            date_orders: DateOrders::new(options.date_order),
            waiting: VecDeque::new(),
            key_columns: named.chain(layout.configs.iter().map(|&(column, _)| column)).collect(),
            joined_key: String::new(),
            spellings: Interner::default(),
            group_of_spelling: Vec::new(),
            group_of_key: HashMap::default(),
            point_of_time: HashMap::default(),
            point_of_row: Vec::new(),
        }
    }

    pub fn add(&mut self, mut batch: Batch) -> Result<(), ReadError> {
        batch.first_line = self.next_line;
        self.next_line += u64::from(batch.records.lines);
        let error = batch
            .error
            .take()
            .map(|(line, problem)| self.at(batch.first_line + u64::from(line)).error(problem));
        let mut may_be_ready = self.waiting.is_empty();
        for date in &batch.dates {
            let record = batch.records.get(date.record as usize);
            let line = batch.line_of(record);
            let narrowed = self.date_orders.narrow(&date.readings, line, record.optional(self.layout.time));
            may_be_ready |= narrowed.map_err(|problem| self.at(line).error(problem))?;
        }
        self.waiting.push_back(batch);
        while may_be_ready && self.open_date().is_none() {
            let Some(batch) = self.waiting.pop_front() else { break };
            self.add_rows(&batch)?;
        }
        error.map_or(Ok(()), Err)
    }

    /// Fails if the whole table has not settled the order of its dates.
    pub fn check_dates(&self) -> Result<(), ReadError> {
        self.open_date()
            .map_or(Ok(()), |(line, text)| Err(self.at(line).error(self.date_orders.why_ambiguous(text))))
    }

    /// The first date of the oldest waiting batch that could still mean two things.
    fn open_date(&self) -> Option<(u64, &str)> {
        let batch = self.waiting.front()?;
        let date = batch.dates.iter().find(|date| self.date_orders.resolve(&date.readings).is_none())?;
        let record = batch.records.get(date.record as usize);
        Some((batch.line_of(record), record.optional(self.layout.time)))
    }

    pub fn at(&self, line: u64) -> Place {
        Place::line(self.file, line)
    }

    fn add_rows(&mut self, batch: &Batch) -> Result<(), ReadError> {
        for &remark in &batch.remarks {
            let record = batch.records.get(remark as usize);
            self.remarks.add(|| (batch.line_of(record), quoted(record.filled().next().unwrap_or_default())));
        }
        let width = self.layout.measures.len();
        for (index, row) in batch.rows.iter().enumerate() {
            let values = &batch.values[index * width..][..width];
            let record = batch.records.get(row.record as usize);
            self.add_row(batch, row, record, values)
                .map_err(|problem| self.at(batch.line_of(record)).error(problem))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_row(
        &mut self,
        batch: &Batch,
        row: &Row,
        record: Record,
        values: &[Option<Number>],
    ) -> Result<(), String> {
        let (layout, line) = (self.layout, batch.line_of(record));
        let group = self.group(record);
        self.groups[group].rows += 1;
        let mut point = None;
        for (index, value) in values.iter().enumerate() {
            let measure = &layout.measures[index];
            let Some(number) = *value else {
                self.missing.add(|| line);
                continue;
            };
            let commit = match point {
                Some(commit) => commit,
                None => *point.insert(self.point(batch, row, record, self.groups[group].rows)?),
            };
            let (value, doubt) = self.decimals.read(number, line, || record.cell(measure.column));
            let is_bare = number.suffix_len == 0 && doubt.is_none();
            let context = match self.contexts.of_bare_values {
                Some(context) if is_bare => context,
                _ => {
                    let suffix = number.suffix(record.cell(measure.column));
                    self.contexts.of(ValueCell { record, column: measure.column, suffix, doubt }, layout)?
                }
            };
            let Group { key, drafts, .. } = &mut self.groups[group];
            let draft = &mut drafts[index];
            if draft.values.is_empty() || context != draft.latest_context {
                if key.benchmark.is_empty() && measure.benchmark.is_none() {
                    return Err(
                        "this row has a value but no `benchmark`; fill the name in on every row".into()
                    );
                }
                draft.switch_to(context, self.contexts.all[context as usize].declared, line);
            }
            draft.push(commit, value);
        }
        Ok(())
    }

    #[inline(always)]
    fn group(&mut self, record: Record) -> usize {
        if let [only] = self.key_columns[..]
            && let Some(spelling) = self.spellings.guess(record.bytes(only))
        {
            return self.group_of_spelling[spelling as usize] as usize;
        }
        self.find_group(record)
    }

    #[inline(never)]
    fn find_group(&mut self, record: Record) -> usize {
        let spelling = if let [only] = self.key_columns[..] {
            self.spellings.intern(record.cell(only))
        } else {
            self.joined_key.clear();
            for &column in &self.key_columns {
                self.joined_key.push_str(record.cell(column));
                self.joined_key.push(JOINT);
            }
            self.spellings.intern(&self.joined_key)
        };
        if spelling as usize == self.group_of_spelling.len() {
            self.add_spelling(record);
        }
        self.group_of_spelling[spelling as usize] as usize
    }

    fn add_spelling(&mut self, record: Record) {
        let layout = self.layout;
        let config = layout
            .configs
            .iter()
            .map(|(column, key)| (key.clone(), clean_name(unguarded(record.cell(*column)))));
        let branch = clean_name(unguarded(record.optional(layout.branch)));
        let branch = branch.strip_prefix("refs/heads/").unwrap_or(&branch);
        let is_main = branch.is_empty()
            || self.main_branch.map_or_else(|| is_among(branch, "main master"), |main| main == branch);
        let key = SeriesKey {
            benchmark: clean_name(unguarded(record.optional(layout.benchmark))),
            metric: canonical_metric(unguarded(record.optional(layout.metric))),
            config: config.filter(|(_, value)| !value.is_empty()).collect(),
            branch: (!is_main).then(|| branch.into()),
        };
        let group = *self.group_of_key.entry(key).or_insert_with_key(|key| {
            self.groups.push(Group {
                key: key.clone(),
                drafts: vec![Draft::default(); layout.measures.len()],
                rows: 0,
            });
            self.groups.len() as u32 - 1
        });
        self.group_of_spelling.push(group);
    }

    /// The row's commit, or else a point for its time, or else for its number in its series.
    #[inline(always)]
    fn point(
        &mut self,
        batch: &Batch,
        row: &Row,
        record: Record,
        number: u32,
    ) -> Result<CommitIndex, String> {
        let time = match row.time {
            RowTime::None => None,
            RowTime::Known(time) => Some(time),
            RowTime::ByOrder(date) => self.date_orders.resolve(&batch.dates[date as usize].readings),
        };
        if let (Some(column), None) = (self.layout.commit, self.layout.subject)
            && let Some(commit) = self.collector.expected_commit(record.bytes(column), time)
        {
            return Ok(commit);
        }
        self.find_point(record, time, number)
    }

    #[inline(never)]
    fn find_point(
        &mut self,
        record: Record,
        time: Option<Micros>,
        number: u32,
    ) -> Result<CommitIndex, String> {
        let (layout, collector) = (self.layout, &mut *self.collector);
        let id = unguarded(record.optional(layout.commit));
        if !id.is_empty() {
            let commit = collector.commit(id, time);
            if let Some(subject) = layout.subject {
                collector.describe(commit, unguarded(record.cell(subject)));
            }
            return Ok(commit);
        }
        if let Some(time) = time {
            return Ok(*self.point_of_time.entry(time).or_insert_with(|| {
                let text = record.optional(layout.time);
                let is_unix_time = text.bytes().take_while(u8::is_ascii_digit).count() > 8;
                let is_day = layout.clock.is_none() && !text.contains(':') && !is_unix_time;
                let id = date::iso(time, is_day);
                collector.dated_points.insert(id.clone());
                collector.commit(&id, Some(time))
            }));
        }
        if let Some(column) = layout.commit.or(layout.time) {
            let name = quoted(&layout.names[column]);
            return Err(format!(
                "this row has a value but no {name}; fill it in, or leave the column out with `--ignore-column`"
            ));
        }
        self.point_of_row.resize(self.point_of_row.len().max(number as usize), None);
        Ok(*self.point_of_row[number as usize - 1].get_or_insert_with(|| {
            collector.commit(&format!("{NUMBERED_ROW}{}", collector.numbered_rows + number), None)
        }))
    }
}
