//! The objects that `ingest`, `runs` and `delete` print.

use serde::Serialize;
use stepwatch_model::Labels;
use stepwatch_store::{Artifact, ArtifactId, Location};
use utoipa::ToSchema;

use super::Streamed;
use crate::stored::{Ingested, ListedRun};

#[derive(Serialize)]
struct IngestedJson<'a> {
    /// The ids of the new runs.
    runs: Vec<i64>,
    commit: Option<&'a str>,
    branch: Option<&'a str>,
    benchmarks_commit: Option<&'a str>,
    commits: usize,
    series: usize,
    samples: usize,
    repeated_samples: usize,
    unmeasured: Vec<UnmeasuredJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct UnmeasuredJson<'a> {
    benchmark: &'a str,
    outcome: &'static str,
    reason: Option<&'a str>,
}

pub fn ingested(ingested: &Ingested) -> impl Serialize {
    let unmeasured = ingested.unmeasured.iter().map(|it| UnmeasuredJson {
        benchmark: &it.benchmark,
        outcome: it.outcome.as_str(),
        reason: it.reason.as_deref(),
    });
    IngestedJson {
        runs: ingested.new_runs.iter().map(|run| run.0).collect(),
        commit: ingested.place.as_ref().map(|(commit, _)| commit.as_str()),
        branch: ingested.place.as_ref().and_then(|(_, branch)| branch.as_deref()),
        benchmarks_commit: ingested.benchmarks_commit.as_deref(),
        commits: ingested.commits,
        series: ingested.series,
        samples: ingested.samples,
        repeated_samples: ingested.repeated_samples,
        unmeasured: unmeasured.collect(),
        notes: &ingested.notes,
    }
}

#[derive(Serialize)]
struct RunJson<'a> {
    id: i64,
    commit: &'a str,
    time: Option<String>,
    branch: Option<&'a str>,
    config: &'a Labels,
    facts: &'a Labels,
    run_id: Option<&'a str>,
    stored_at: String,
    series: u64,
    samples: u64,
    artifacts: Vec<RunArtifactJson<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RunArtifact)]
pub(super) struct RunArtifactJson<'a> {
    id: i64,
    name: &'a str,
    benchmark: Option<&'a str>,
    url: Option<&'a str>,
    file: Option<&'a str>,
    size: Option<u64>,
}

pub fn runs(runs: &[ListedRun]) -> impl Serialize {
    #[derive(Serialize)]
    struct RunsJson<Runs> {
        runs: Runs,
    }
    RunsJson { runs: Streamed(|| runs.iter().map(run)) }
}

fn run(ListedRun { run, commit, time, config, artifacts }: &ListedRun) -> RunJson<'_> {
    RunJson {
        id: run.id.0,
        commit,
        time: time.map(|time| time.to_string()),
        branch: run.branch.as_deref(),
        config,
        facts: &run.facts,
        run_id: run.label.as_deref(),
        stored_at: run.stored_at.to_string(),
        series: run.series_count,
        samples: run.sample_count,
        artifacts: artifacts.iter().map(artifact).collect(),
    }
}

pub(super) fn artifact(
    (id, Artifact { name, benchmark, location }): &(ArtifactId, Artifact),
) -> RunArtifactJson<'_> {
    let (url, file) = match location {
        Location::Link(url) => (Some(url.as_str()), None),
        Location::File(file) => (None, Some(file)),
    };
    let (size, file) = (file.map(|file| file.size), file.map(|file| file.name.as_str()));
    RunArtifactJson { id: id.0, name, benchmark: benchmark.as_deref(), url, file, size }
}
