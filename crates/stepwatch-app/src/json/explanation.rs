//! What `explain` prints. Places among the observations count from 1.

use serde::Serialize;
use stepwatch_explain::{Mode, Separator, Trend, TrendKind, Typical};
use stepwatch_model::Labels;
use stepwatch_report::modes::{Entry, phrases};

use super::parting::{PartingJson, parting};
use crate::explanation::Explained;

#[derive(Serialize)]
struct ExplainedJson<'a> {
    benchmarks: Vec<BenchmarkJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct BenchmarkJson<'a> {
    benchmark: &'a str,
    metric: &'a str,
    config: &'a Labels,
    branch: Option<&'a str>,
    unit: String,
    better: &'static str,
    summary: String,
    observation: &'static str,
    observation_count: usize,
    sample_count: usize,
    too_few: bool,
    modes: Vec<ModeJson>,
    possible_mode_from: Option<f64>,
    streaks: bool,
    wander: Option<f64>,
    tick: Option<f64>,
    mvalue: Option<f64>,
    trends: Vec<TrendJson<'a>>,
    separated_by: Vec<SeparatorJson<'a>>,
    noise_follows: Vec<SeparatorJson<'a>>,
    tried_count: usize,
    other_metrics_with_modes: &'a [String],
    parting: Option<PartingJson>,
    slow_files: &'a [String],
    advice: Option<AdviceJson>,
    elsewhere: Option<ElsewhereJson>,
}

#[derive(Serialize)]
struct ModeJson {
    center: f64,
    spread: f64,
    share: f64,
    share_interval: [f64; 2],
    count: usize,
    outlier_count: usize,
}

#[derive(Serialize)]
struct TrendJson<'a> {
    kind: &'static str,
    first: usize,
    last: usize,
    commit: Option<&'a str>,
    before: f64,
    after: f64,
}

#[derive(Serialize)]
struct SeparatorJson<'a> {
    name: &'a str,
    kind: &'static str,
    unit: String,
    strength: f64,
    adjusted_p_value: f64,
    restates: bool,
    typical: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct AdviceJson {
    smallest_change: f64,
    change: f64,
    runs_needed: Option<usize>,
}

#[derive(Serialize)]
struct ElsewhereJson {
    slow_count: usize,
    tries_needed: Option<usize>,
    tries: Option<usize>,
    p_value: Option<f64>,
    differs: Option<bool>,
}

pub fn explanation(explained: &Explained) -> impl Serialize + '_ {
    ExplainedJson { benchmarks: explained.entries.iter().map(benchmark).collect(), notes: &explained.notes }
}

fn benchmark(entry: &Entry) -> BenchmarkJson<'_> {
    let it = &entry.explanation;
    BenchmarkJson {
        benchmark: &entry.benchmark,
        metric: &it.metric,
        config: &entry.config,
        branch: entry.branch.as_deref(),
        unit: it.unit.symbol(),
        better: it.better.as_str(),
        summary: phrases::headline(it),
        observation: it.observation.as_str(),
        observation_count: it.points.len(),
        sample_count: it.within.map_or(it.points.len(), |within| within.samples),
        too_few: it.has_too_few(),
        modes: it.modes.iter().map(mode).collect(),
        possible_mode_from: it.possible_mode_from,
        streaks: it.has_streaks,
        wander: it.wander,
        tick: it.tick,
        mvalue: it.mvalue,
        trends: it.trends.iter().zip(&entry.trend_commits).map(trend).collect(),
        separated_by: it.separated_by.iter().map(separator).collect(),
        noise_follows: it.noise_follows.iter().map(separator).collect(),
        tried_count: it.tried,
        other_metrics_with_modes: &entry.other_metrics_with_modes,
        parting: entry.parting.as_ref().map(parting),
        slow_files: &entry.slow_files,
        advice: it.advice.map(|it| AdviceJson {
            smallest_change: it.smallest_change,
            change: it.change,
            runs_needed: it.runs_needed,
        }),
        elsewhere: it.elsewhere.map(|it| ElsewhereJson {
            slow_count: it.slow_runs,
            tries_needed: it.tries_needed,
            tries: it.asked.map(|(tries, _)| tries),
            p_value: it.asked.map(|(_, chance)| chance),
            differs: it.is_real(),
        }),
    }
}

fn mode(mode: &Mode) -> ModeJson {
    let Mode { center, spread, share, share_interval, count, outliers } = *mode;
    ModeJson { center, spread, share, share_interval, count, outlier_count: outliers }
}

fn trend<'a>((trend, commit): (&Trend, &'a Option<String>)) -> TrendJson<'a> {
    let ([before, after], first) = (trend.levels, trend.span.start + 1);
    let last = if trend.kind == TrendKind::Step { first } else { trend.span.end };
    TrendJson { kind: trend.kind.as_str(), first, last, commit: commit.as_deref(), before, after }
}

fn separator(separator: &Separator) -> SeparatorJson<'_> {
    let typical = |typical: &Typical| match typical {
        Typical::Median(value) => (*value).into(),
        Typical::Mostly(word, ..) => word.as_str().into(),
        Typical::Unknown => serde_json::Value::Null,
    };
    SeparatorJson {
        name: &separator.name,
        kind: separator.source.as_str(),
        unit: separator.unit.symbol(),
        strength: separator.strength,
        adjusted_p_value: separator.p_value,
        restates: separator.restates,
        typical: separator.groups.iter().map(typical).collect(),
    }
}
