//! The object that `status` prints.

use serde::Serialize;
use stepwatch_model::Labels;

use super::case::CaseJson;
use super::change::{ModeJson, modes};
use crate::stored::{Noisy, Silent, Status};

#[derive(Serialize)]
struct StatusJson<'a> {
    summary: SummaryJson,
    incidents: Vec<CaseJson<'a>>,
    stopped: Vec<SilentJson<'a>>,
    noisiest: Vec<NoisyJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct SummaryJson {
    series: usize,
    commits: usize,
    runs: usize,
    samples: u64,
    last_upload: Option<String>,
    open_regressions: usize,
}

#[derive(Serialize)]
struct SilentJson<'a> {
    benchmark: Option<&'a str>,
    metric: Option<&'a str>,
    config: &'a Labels,
    branch: Option<&'a str>,
    last_commit: &'a str,
    last_time: Option<String>,
    missed_commits: usize,
}

#[derive(Serialize)]
struct NoisyJson<'a> {
    benchmark: &'a str,
    metric: &'a str,
    config: &'a Labels,
    branch: Option<&'a str>,
    noise: f64,
    modes: Vec<ModeJson>,
}

/// Lists the `most_noisy` noisiest series.
pub fn status(status: &Status, most_noisy: usize) -> impl Serialize {
    fn silent(it: &Silent) -> SilentJson<'_> {
        SilentJson {
            benchmark: it.series.as_ref().map(|(benchmark, _)| benchmark.as_str()),
            metric: it.series.as_ref().map(|(_, metric)| metric.as_str()),
            config: &it.config,
            branch: it.branch.as_deref(),
            last_commit: &it.last_commit,
            last_time: it.last_time.map(|time| time.to_string()),
            missed_commits: it.missed,
        }
    }
    fn noisy(it: &Noisy) -> NoisyJson<'_> {
        NoisyJson {
            benchmark: &it.series.benchmark,
            metric: &it.series.metric,
            config: &it.series.config,
            branch: it.series.branch.as_deref(),
            noise: it.spread(),
            modes: modes(&it.modes),
        }
    }
    let Status { cases, series, commits, runs, samples, last_upload, .. } = status;
    StatusJson {
        summary: SummaryJson {
            series: *series,
            commits: *commits,
            runs: *runs,
            samples: *samples,
            last_upload: last_upload.map(|time| time.to_string()),
            open_regressions: cases.open_regressions(),
        },
        incidents: cases.open().into_iter().map(|case| CaseJson::new(case, &cases.commits)).collect(),
        stopped: status.silent.iter().map(silent).collect(),
        noisiest: status.noisy.iter().take(most_noisy).map(noisy).collect(),
        notes: &cases.notes,
    }
}
