//! The JSON of `versus` and `codediff`.

use serde::Serialize;
use stepwatch_codediff::{Budget, Summary};
use stepwatch_report::code::{Builds, phrases};

use crate::revisions::Versed;

pub fn versus(versed: &Versed) -> impl Serialize {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum TableJson<Table> {
        Measured(Table),
        Empty { comparisons: [(); 0], only_in_base: [(); 0], only_in_diff: [(); 0] },
    }
    #[derive(Serialize)]
    struct VersusJson<'a, Table> {
        #[serde(flatten)]
        table: TableJson<Table>,
        base_commit: &'a str,
        diff_commit: &'a str,
        runs: usize,
        failed_runs: usize,
        stop: Option<&'static str>,
        #[serde(flatten)]
        builds: &'a Builds,
    }
    let Versed { commits: [base_commit, diff_commit], contested, builds, .. } = versed;
    let empty = TableJson::Empty { comparisons: [], only_in_base: [], only_in_diff: [] };
    VersusJson {
        table: contested.as_ref().map_or(empty, |it| TableJson::Measured(super::comparison(&it.table, &[]))),
        base_commit,
        diff_commit,
        runs: contested.iter().flat_map(|it| it.runs).sum(),
        failed_runs: contested.iter().flat_map(|it| it.failed_runs).sum(),
        stop: contested.as_ref().map(|it| it.stop.as_str()),
        builds,
    }
}

pub fn codediff(summary: &Summary, budget: Budget) -> impl Serialize {
    #[derive(Serialize)]
    struct CodediffJson<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        budget: Budget,
        over_budget: bool,
    }
    CodediffJson { summary, budget, over_budget: phrases::is_over(summary, budget) }
}
