//! The commands that work on a store.

pub mod ancestry;
mod comparing;
mod durability;
mod exporting;
mod filing;
mod formats;
mod incidents;
mod ingesting;
mod postgres;
mod syncing;
mod upkeep;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sandbox::{Sandbox, noisy};

impl Sandbox {
    /// Writes `run.csv` with these rows of `benchmark,value`, in nanoseconds.
    pub fn write_run(&self, rows: &[(&str, f64)]) {
        let rows: String =
            rows.iter().map(|(benchmark, value)| format!("{benchmark},{value},ns\n")).collect();
        self.write("run.csv", &format!("benchmark,value,unit\n{rows}"));
    }

    pub fn ingest(&self, rows: &[(&str, f64)], flags: &str) -> Value {
        self.write_run(rows);
        self.json(&format!("ingest run.csv {flags}"))
    }

    /// Imports the commits `cN` of `points`, a minute apart, with each benchmark at its level for the point.
    pub fn import(&self, points: std::ops::Range<usize>, benchmarks: &[(&str, Level)], flags: &str) {
        let mut table = String::from("benchmark,commit,time,value,unit\n");
        for point in points {
            for (offset, (name, level)) in benchmarks.iter().enumerate() {
                let value = noisy(level(point), point + 1000 * offset);
                table += &format!("{name},c{point},{},{value:.3},ns\n", 1_700_000_000 + 60 * point);
            }
        }
        self.write("import.csv", &table);
        self.text(&format!("ingest import.csv {flags}"));
    }

    /// The exported rows. No cell may hold a comma.
    pub fn exported(&self) -> Vec<BTreeMap<String, String>> {
        let table = self.text("export");
        let mut lines = table.lines().map(|line| line.split(',').map(str::to_owned));
        let header: Vec<String> = lines.next().unwrap().collect();
        lines.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
    }

    /// One column of the export.
    pub fn column(&self, name: &str) -> Vec<String> {
        self.exported().into_iter().map(|mut row| row.remove(name).unwrap()).collect()
    }
}

pub type Level = fn(usize) -> f64;

pub fn flat(_: usize) -> f64 {
    500.0
}

fn notes(output: &Value) -> String {
    output["notes"].to_string()
}
