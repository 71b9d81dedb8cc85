//! A benchmark's series, and one of their points.

use std::collections::BTreeMap;

use serde::Serialize;
use stepwatch_model::{Change, History, Labels, Series, SeriesKey, Side};
use stepwatch_report::{dashboard, wording};
use utoipa::ToSchema;

use super::{Written, written};
use crate::json::change::{ChangeJson, ModeJson, modes};
use crate::json::commit_time;
use crate::json::uploads::{RunArtifactJson, artifact};
use crate::stored::browse::{Plotted, PointRun};
use crate::stored::{Browser, Result, SeriesQuery};
use crate::wire::Paging;

#[derive(Serialize, ToSchema)]
pub struct SeriesPage<'a> {
    benchmark: &'a str,
    metric: &'a str,
    branch: Option<&'a str>,
    /// All that the benchmark has.
    metrics: Vec<&'a str>,
    /// Whether the changes take in every point.
    analysed: bool,
    /// Every commit that one of the series has, oldest first.
    commits: Vec<AxisCommit<'a>>,
    /// One for each config.
    series: Vec<PlottedSeries<'a>>,
}

#[derive(Serialize, ToSchema)]
struct AxisCommit<'a> {
    commit: &'a str,
    time: Option<String>,
    subject: Option<&'a str>,
}

/// `places`, `values`, `adjusted` and `machine` have one entry for each point.
#[derive(Serialize, ToSchema)]
struct PlottedSeries<'a> {
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    unit: String,
    better: &'static str,
    exact: bool,
    /// In `commits`.
    places: Vec<u32>,
    values: Vec<f64>,
    /// What detection worked on, where that is not `values`. A point that it has not seen yet has null.
    #[schema(value_type = Option<Vec<Option<f32>>>)]
    adjusted: Option<&'a [f32]>,
    /// What was taken out of those, in words.
    adjustment: Option<&'static str>,
    /// Places in `machines`.
    machine: Vec<usize>,
    /// The machine facts.
    #[schema(value_type = Vec<BTreeMap<String, String>>)]
    machines: Vec<&'a Labels>,
    /// Of the newest points, as a fraction of their level.
    noise: f64,
    modes: Vec<ModeJson>,
    /// The places in `commits` at which the whole config was off.
    bad_runs: Vec<u32>,
    changes: Vec<PlottedChange<'a>>,
}

#[derive(Serialize, ToSchema)]
struct PlottedChange<'a> {
    #[serde(flatten)]
    change: ChangeJson<'a>,
    size: String,
    explanation: String,
    /// Those of `last_good`, `commit` and `first_bad` in `commits`.
    places: [u32; 3],
    /// The first and the last place of the points that each level was measured on.
    before_places: [u32; 2],
    after_places: [u32; 2],
}

#[derive(Serialize, ToSchema)]
#[schema(as = Point)]
pub struct PointJson<'a> {
    runs: Vec<PointRunJson<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = PointRun)]
struct PointRunJson<'a> {
    id: i64,
    run_id: Option<&'a str>,
    stored_at: String,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    #[schema(value_type = BTreeMap<String, String>)]
    facts: &'a Labels,
    samples: &'a [f64],
    artifacts: Vec<RunArtifactJson<'a>>,
}

/// The machine of each point, as a place among those that there are.
fn machines<'a>(history: &'a History, series: &Series) -> (Vec<usize>, Vec<&'a Labels>) {
    static NONE: Labels = Labels::new();
    let (mut machines, mut known) = (Vec::new(), BTreeMap::new());
    let of_points = series.points().map(|point| {
        let facts = series.samples.facts.get(point.samples.start);
        *known.entry(facts.map(|it| it.0)).or_insert_with(|| {
            machines.push(facts.map_or(&NONE, |it| &history.facts[it.0 as usize]));
            machines.len() - 1
        })
    });
    (of_points.collect(), machines)
}

impl Browser<'_> {
    pub fn series_json(&self, query: &SeriesQuery, config: Labels) -> Result<Written> {
        let plotted = self.on_some_branch(query, config, |key| self.plotted(key))?;
        let (key, index) = (&plotted.history.series[0].key, self.index()?);
        let commits = &plotted.history.commits;
        let commit = |commit| AxisCommit {
            commit: commits.id(commit),
            time: commit_time(commits, commit),
            subject: wording::subject(commits, commit),
        };
        written(&SeriesPage {
            benchmark: &key.benchmark,
            metric: &key.metric,
            branch: key.branch.as_deref(),
            metrics: index.of_benchmark(&key.benchmark).iter().map(|entry| entry.metric.as_str()).collect(),
            analysed: self.is_analysed(),
            commits: commits.indexes().map(commit).collect(),
            series: (0..plotted.history.series.len())
                .map(|place| self.plotted_series(&plotted, place))
                .collect(),
        })
    }

    fn plotted_series<'a>(&self, plotted: &'a Plotted, place: usize) -> PlottedSeries<'a> {
        let Plotted { history, findings, bad_runs } = plotted;
        let (series, summary) = (&history.series[place], &findings.series[place]);
        let (places, values): (Vec<u32>, _) =
            series.points().map(|point| (point.commit.0, point.value)).unzip();
        let ends = |side: &Side| [places[side.points.start], places[side.points.end - 1]];
        let change = |change: &'a Change| PlottedChange {
            change: ChangeJson::new(history, change),
            size: wording::size(change),
            explanation: self.report_of(plotted).explanation(change),
            places: [change.range.last_good.0, change.commit.0, change.range.first_bad.0],
            before_places: ends(&change.before),
            after_places: ends(&change.after),
        };
        let (machine, machines) = machines(history, series);
        PlottedSeries {
            config: &series.key.config,
            unit: series.unit.symbol(),
            better: series.better.as_str(),
            exact: series.exact,
            changes: findings.changes.iter().filter(|it| it.series == place).map(change).collect(),
            places,
            values,
            adjusted: summary.adjusted.as_ref().map(|it| &it.values[..]),
            adjustment: summary.adjusted.as_ref().map(|it| dashboard::adjustment(it.by)),
            machine,
            machines,
            noise: summary.noise,
            modes: modes(&summary.modes),
            bad_runs: bad_runs[place].iter().map(|commit| commit.0).collect(),
        }
    }

    pub fn changes_json(&self, paging: Paging) -> Result<Written> {
        let (history, findings) = &*self.changes()?;
        written(&paging.page(&findings.changes).map(|change| ChangeJson::new(history, change)))
    }

    pub fn point_json(&self, query: &SeriesQuery, config: Labels, commit: &str) -> Result<Written> {
        let runs = self.point(&SeriesKey { config, ..self.key_of(query)? }, commit)?;
        let runs = runs.iter().map(|PointRun { run, config, facts, samples, artifacts }| PointRunJson {
            id: run.id.0,
            run_id: run.label.as_deref(),
            stored_at: run.stored_at.to_string(),
            config,
            facts,
            samples,
            artifacts: artifacts.iter().map(artifact).collect(),
        });
        written(&PointJson { runs: runs.collect() })
    }
}
