//! Writes the stored samples as a history table, oldest commit first and one run at a time.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::{self, Write};

use stepwatch_formats::text_cell;
use stepwatch_model::{Labels, Timestamp};
use stepwatch_store::{IfMissing, Run, Slot, StoreError, Transaction};

use super::catalog::Catalog;
use super::view::{Lane, View};
use super::{Database, Error, Result};

/// `out` fails with [`Error::Output`].
pub fn export(database: &Database, out: &mut dyn Write) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    let mut runs = Vec::new();
    let mut catalogs = BTreeMap::new();
    for (place, lane) in view.lanes.iter().enumerate() {
        runs.extend(lane.runs.iter().map(|(rank, run)| (*rank, place, run)));
        if let Entry::Vacant(new) = catalogs.entry(lane.id.config) {
            new.insert(view.catalog(&store, lane.id.config)?);
        }
    }
    runs.sort_by_key(|&(rank, place, _)| (rank, place));

    let config_keys: BTreeSet<&String> = view.lanes.iter().flat_map(|lane| lane.config.keys()).collect();
    let fact_keys: BTreeSet<&String> =
        runs.iter().flat_map(|(.., run)| run.facts.keys().chain(&run.varying_facts)).collect();
    let mut header = String::from("benchmark,metric,unit,better,exact,commit,time,branch,run");
    for (prefix, keys) in [("config", &config_keys), ("fact", &fact_keys)] {
        keys.iter().for_each(|key| _ = write!(header, ",{}", text_cell(&format!("{prefix}.{key}"))));
    }
    writeln!(out, "{header},value,message").map_err(Error::Output)?;

    let mut series_cells: BTreeMap<usize, SeriesCells> = BTreeMap::new();
    let by_commit = || runs.chunk_by(|a, b| a.0 == b.0);
    let times = ascending(by_commit().map(|same| view.lineage.commit(same[0].0).time).collect());
    for (same_commit, time) in by_commit().zip(times) {
        let commit = view.lineage.commit(same_commit[0].0);
        let time = time.map(|time| time.to_string()).unwrap_or_default();
        // Once for each commit is enough, and a subject can be longer than the rest of a row.
        let mut subject = commit.subject.as_deref();
        for &(_, place, run) in same_commit {
            let lane = &view.lanes[place];
            let branch = text_cell(lane.id.branch.as_deref().unwrap_or(""));
            let rows = Rows {
                place: format!("{},{time},{branch}", text_cell(&commit.name)),
                config: cells(&config_keys, &lane.config),
                fact_keys: &fact_keys,
            };
            let series = series_cells.entry(place).or_default();
            let text = rows.of(&store, run, subject.take(), |slot| {
                series.get(slot, &store, &catalogs[&run.config], lane)
            })?;
            out.write_all(text.as_bytes()).map_err(Error::Output)?;
            if lane.runs.last().is_some_and(|(_, last)| last.id == run.id) {
                series_cells.remove(&place);
            }
        }
    }
    out.flush().map_err(Error::Output)
}

/// Leaves out the fewest times so that the rest ascend. A reader without git orders by time, and a
/// wrong clock would move its commit; one without a time stays between its neighbours.
fn ascending(times: Vec<Option<Timestamp>>) -> Vec<Option<Timestamp>> {
    // For each length, the place that ends an ascending subsequence of it at the earliest time.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; times.len()];
    for place in (0..times.len()).filter(|&place| times[place].is_some()) {
        let length = ends.partition_point(|&end| times[end] <= times[place]);
        previous[place] = length.checked_sub(1).map(|shorter| ends[shorter]);
        ends.splice(length..ends.len().min(length + 1), [place]);
    }
    let mut kept = vec![None; times.len()];
    std::iter::successors(ends.last().copied(), |&place| previous[place])
        .for_each(|place| kept[place] = times[place]);
    kept
}

impl Error {
    /// Whether the reader of the output has seen enough, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

fn cells(keys: &BTreeSet<&String>, labels: &Labels) -> String {
    keys.iter().map(|&key| format!(",{}", text_cell(labels.get(key).map_or("", String::as_str)))).collect()
}

/// The first five cells of each slot's rows in one lane.
#[derive(Default)]
struct SeriesCells(Vec<Option<std::rc::Rc<str>>>);

impl SeriesCells {
    fn get(
        &mut self,
        slot: Slot,
        store: &Transaction,
        catalog: &Catalog,
        lane: &Lane,
    ) -> Result<std::rc::Rc<str>, StoreError> {
        let series = catalog.get(slot)?;
        self.0.resize(catalog.len(), None);
        if let Some(known) = &self.0[slot.0 as usize] {
            return Ok(known.clone());
        }
        let slots = catalog.slots_of(&series.benchmark, &series.metric);
        let meaning = catalog.meaning_on(store, lane.stored_branches()[0], slots)?;
        let unit = meaning.unit.symbol();
        let [benchmark, metric, unit] =
            [&series.benchmark, &series.metric, &unit].map(|text| text_cell(text));
        let cells = format!("{benchmark},{metric},{unit},{},{}", meaning.better.as_str(), meaning.exact);
        Ok(self.0[slot.0 as usize].insert(cells.into()).clone())
    }
}

/// The cells that the rows of one run share.
struct Rows<'a> {
    place: String,
    config: String,
    fact_keys: &'a BTreeSet<&'a String>,
}

impl Rows<'_> {
    fn of(
        &self,
        store: &Transaction,
        run: &Run,
        mut subject: Option<&str>,
        mut series: impl FnMut(Slot) -> Result<std::rc::Rc<str>, StoreError>,
    ) -> Result<String, StoreError> {
        let content = store.content(run)?;
        let facts: Vec<String> = content.facts.iter().map(|facts| cells(self.fact_keys, facts)).collect();
        let mut text = String::new();
        for group in &content.groups {
            let process =
                group.origin.process.map(|process| format!("r{}p{process}", run.id.0)).unwrap_or_default();
            let (series, facts) = (series(group.slot)?, &facts[group.origin.facts as usize]);
            for &value in content.values_of(group) {
                text.extend([&series, ",", &self.place, ",", &process, &self.config, facts, ","]);
                write_value(value, &mut text);
                text.extend([",", &text_cell(subject.take().unwrap_or("")), "\n"]);
            }
        }
        Ok(text)
    }
}

/// The shortest digits that read back as the same number.
fn write_value(value: f64, text: &mut String) {
    let is_plain = value == 0.0 || (1e-6..1e16).contains(&value.abs());
    _ = if is_plain { write!(text, "{value}") } else { write!(text, "{value:e}") };
}
