//! Runs as a history table: a row for each sample, in the order that they were run.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::path::Path;

use stepwatch_events::EVENTS_FACT;
use stepwatch_formats::text_cell;
use stepwatch_model::Labels;

use crate::engine::{Plan, Reading, Role, Run, Series};

pub(super) const FIRST_COLUMNS: &str = "benchmark,metric,value,unit,better,exact,run";
const VARIANT: &str = "variant";

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    /// The samples of all variants.
    Whole,
    /// To lie among the runs' files and be compared, so it names no variant, and bounds stand in for these series.
    OneVariant(&'a HashSet<Series<'a>>),
}

pub(super) struct Table<'a> {
    plan: &'a Plan,
    machine: Labels,
    /// From the table to the runs' files, with its last slash.
    way_to_folder: String,
    /// A harness may bring further ones with any run.
    configs: BTreeSet<String>,
    facts: BTreeSet<String>,
}

fn config_keys(run: &Run) -> impl Iterator<Item = &String> {
    run.readings().flat_map(|reading| reading.config.keys())
}

impl<'a> Table<'a> {
    pub fn new(plan: &'a Plan, machine: Labels, folder: &Path) -> Self {
        let way_to_folder = format!("{}/", folder.file_name().unwrap_or_default().to_string_lossy());
        Self {
            plan,
            facts: machine.keys().cloned().collect(),
            machine,
            way_to_folder,
            configs: BTreeSet::new(),
        }
    }

    pub fn has_columns_for(&self, run: &Run) -> bool {
        config_keys(run).all(|key| self.configs.contains(key))
            && run.facts.keys().all(|key| self.facts.contains(key))
    }

    pub fn add_columns_for(&mut self, run: &Run) {
        self.configs.extend(config_keys(run).cloned());
        self.facts.extend(run.facts.keys().cloned());
    }

    pub fn whole<'r>(&self, runs: impl Iterator<Item = &'r Run>, form: Form) -> String {
        let own = |key: &String| {
            if key == VARIANT { format!("config.harness_{key}") } else { format!("config.{key}") }
        };
        let configs = matches!(form, Form::Whole)
            .then(|| format!("config.{VARIANT}"))
            .into_iter()
            .chain(self.configs.iter().map(own));
        let names = configs.chain(self.facts.iter().map(|key| format!("fact.{key}")));
        let header: String = names.map(|name| format!(",{}", text_cell(&name))).collect();
        let mut table = format!("{FIRST_COLUMNS}{header}\n");
        table.extend(runs.map(|run| self.rows(run, form)));
        table
    }

    pub fn rows(&self, run: &Run, form: Form) -> String {
        let is_whole = matches!(form, Form::Whole);
        let cell = |text: Option<&String>| format!(",{}", text_cell(text.map_or("", String::as_str)));
        let fact = |key: &String| match self.machine.get(key).or(run.facts.get(key)) {
            Some(file) if key == EVENTS_FACT && is_whole => {
                cell(Some(&format!("{}{file}", self.way_to_folder)))
            }
            value => cell(value),
        };
        let facts: String = self.facts.iter().map(fact).collect();
        let variant = &self.plan.variants[self.plan.cells[run.slot.cell].variant];
        let variant = if is_whole { cell(Some(variant)) } else { String::new() };
        let (number, mut rows) = (run.slot.number.unwrap_or(0), String::new());
        let is_written = |it: &&Reading| match form {
            Form::Whole => it.role != Role::Bound,
            Form::OneVariant(measured) => measured.contains(&it.series()),
        };
        for it in run.readings().filter(is_written) {
            let config: String = self.configs.iter().map(|key| cell(it.config.get(key))).collect();
            let (benchmark, metric, unit) =
                (text_cell(&it.benchmark), text_cell(&it.metric), it.unit.symbol());
            let (unit, better, exact) = (text_cell(&unit), it.better.as_str(), it.exact);
            for value in &it.values {
                let _ = writeln!(
                    rows,
                    "{benchmark},{metric},{value},{unit},{better},{exact},{number}{variant}{config}{facts}"
                );
            }
        }
        rows
    }
}
