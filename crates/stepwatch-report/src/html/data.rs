//! The JSON that the page's script reads. Its long lists are made while they are written.

use serde::{Serialize, Serializer};
use stepwatch_model::{
    Adjustment, BadRun, Change, CommitIndex, CommitRange, Incident, Rules, Series, Side, format_percent,
};

use super::packing;
use crate::Report;
use crate::explanation::explain;
use crate::instructions::Instructions;
use crate::source::Source;
use crate::wording::{self, count, printable};

/// More sets than this are measurements of their own, such as a GC count, and would swell the page.
const MOST_FACT_SETS: usize = 5000;

/// A list that is never held in memory.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<Ids, Subjects, AllSeries, Changes> {
    summary: String,
    scope: String,
    commit_ids: Ids,
    /// In minutes since 1970, with 0 for none.
    commit_times: String,
    commit_subjects: Subjects,
    facts: Vec<String>,
    series: AllSeries,
    /// Largest first.
    changes: Changes,
    /// Worst first.
    incidents: Vec<IncidentData>,
    bad_runs: Vec<BadRunData>,
}

pub(super) fn document<'a>(report: &'a Report) -> impl Serialize + 'a {
    let (history, findings) = (report.history, report.findings);
    let commits = &history.commits;
    let source = report.source();
    let shows_facts = history.facts.len() <= MOST_FACT_SETS;
    let facts = history.facts.iter().filter(|_| shows_facts);
    let minute = |commit| commits.time(commit).map_or(0, |time| time.as_second().div_euclid(60));
    let subject = |commit: CommitIndex| Some((commit.0, printable(wording::subject(commits, commit)?)));
    let rules = if findings.rules == Rules::Autofiler { ", by the autofiler rules" } else { "" };
    Document {
        summary: if findings.incidents.is_empty() { "No incidents".into() } else { wording::tally(findings) },
        scope: format!(
            "{} over {}; {}{rules}",
            count(history.series.len(), "series"),
            count(commits.len(), "commit"),
            wording::count_changes(findings),
        ),
        commit_ids: Streamed(move || commits.indexes().map(|commit| printable(commits.short_id(commit)))),
        commit_times: packing::runs(commits.indexes().map(minute)),
        commit_subjects: Streamed(move || commits.indexes().filter_map(subject)),
        facts: facts.map(|facts| printable(&wording::labels(facts))).collect(),
        series: Streamed(move || {
            let all = history.series.iter().enumerate();
            all.map(move |(index, series)| SeriesData::new(report, index, series, shows_facts))
        }),
        changes: Streamed(move || {
            let source = report.source();
            let changes = report.changes_largest_first().into_iter();
            changes.map(move |change| ChangeData::new(report, source.as_ref(), change))
        }),
        incidents: (report.incidents_worst_first().into_iter())
            .map(|incident| IncidentData::new(report, source.as_ref(), incident))
            .collect(),
        bad_runs: findings.bad_runs.iter().map(BadRunData::new).collect(),
    }
}

#[derive(Serialize)]
struct SeriesData {
    benchmark: String,
    metric: String,
    config: String,
    branch: Option<String>,
    unit: String,
    better: &'static str,
    exact: bool,
    noise: f64,
    notes: Vec<String>,
    commits: String,
    measured: packing::Values,
    adjusted: Option<packing::Values>,
    /// The facts of each point's first sample.
    facts: Option<String>,
}

impl SeriesData {
    fn new(report: &Report, index: usize, series: &Series, shows_facts: bool) -> Self {
        let points: Vec<_> = series.points().collect();
        let values: Vec<_> = points.iter().map(|point| point.value).collect();
        let facts = points.iter().filter_map(|point| series.samples.facts.get(point.samples.start));
        let summary = report.findings.series.get(index);
        let adjusted = summary.and_then(|summary| summary.adjusted.as_ref());
        let noise = summary.map_or(0.0, |summary| summary.noise);
        let modes = summary.map(|summary| summary.modes.as_slice()).filter(|modes| !modes.is_empty());
        let notes = [
            Some(count(points.len(), "point")),
            (noise > 0.0).then(|| format!("noise {}", format_percent(noise))),
            modes.map(|modes| printable(&format!("modes {}", wording::modes(modes, &series.unit)))),
            adjusted.map(|adjusted| match adjusted.by {
                Adjustment::MachineFacts => "adjusted for machines, grey as measured".into(),
                Adjustment::Neighbours => "adjusted for the run's other benchmarks, grey as measured".into(),
            }),
        ];
        Self {
            benchmark: printable(&series.key.benchmark),
            metric: printable(&series.key.metric),
            config: printable(&wording::labels(&series.key.config)),
            branch: series.key.branch.as_deref().map(printable),
            unit: printable(&series.unit.symbol()),
            better: series.better.as_str(),
            exact: series.exact,
            noise,
            notes: notes.into_iter().flatten().collect(),
            commits: packing::runs(points.iter().map(|point| point.commit.0.into())),
            measured: packing::values(&values, series.exact),
            adjusted: adjusted.map(|adjusted| {
                packing::values(&adjusted.values.iter().copied().map(f64::from).collect::<Vec<_>>(), false)
            }),
            facts: (shows_facts && !series.samples.facts.is_empty())
                .then(|| packing::runs(facts.map(|index| index.0.into()))),
        }
    }
}

#[derive(Serialize)]
struct CommitData {
    index: u32,
    url: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RangeData {
    last_good: CommitData,
    first_bad: CommitData,
    suspects: String,
    diff: Option<String>,
}

fn commit_data(report: &Report, source: Option<&Source>, commit: CommitIndex) -> CommitData {
    CommitData { index: commit.0, url: source.and_then(|it| it.commit(&report.history.commits, commit)) }
}

fn range_data(report: &Report, source: Option<&Source>, range: CommitRange) -> RangeData {
    RangeData {
        last_good: commit_data(report, source, range.last_good),
        first_bad: commit_data(report, source, range.first_bad),
        suspects: wording::suspects(&report.history.commits, range),
        diff: source.and_then(|source| source.diff(&report.history.commits, range)),
    }
}

#[derive(Serialize)]
struct SideData {
    text: String,
    value: f64,
    points: [usize; 2],
    modes: Vec<f64>,
}

#[derive(Serialize)]
struct ChangeData {
    series: usize,
    kind: &'static str,
    direction: &'static str,
    size: String,
    point: usize,
    commit: u32,
    range: RangeData,
    before: SideData,
    after: SideData,
    actionable: bool,
    incident: Option<u32>,
    machine: Option<String>,
    explanation: String,
    /// Name, outcome and detail.
    checks: Vec<(&'static str, bool, String)>,
}

impl ChangeData {
    fn new(report: &Report, source: Option<&Source>, change: &Change) -> Self {
        let side = |side: &Side, text: &str| SideData {
            text: printable(text),
            value: side.value,
            points: [side.points.start, side.points.end],
            modes: side.modes.iter().map(|mode| mode.center).collect(),
        };
        let [before, after] = wording::sides(change, &report.series_of(change).unit);
        let mut sentences = explain(report, change, printable);
        let instructions = Instructions::around(report, change).and_then(Instructions::ratio);
        sentences.extend(
            instructions.map(|it| format!("The ratio of instructions retired is {}.", wording::ratio(it))),
        );
        Self {
            series: change.series,
            kind: change.kind.as_str(),
            direction: change.direction.as_str(),
            size: wording::size(change),
            point: change.point,
            commit: change.commit.0,
            range: range_data(report, source, change.range),
            before: side(&change.before, &before),
            after: side(&change.after, &after),
            actionable: change.actionable(),
            incident: change.incident.map(|id| id.0),
            machine: change
                .machine
                .as_ref()
                .map(|it| printable(&format!("{}: {} → {}", it.fact, it.from, it.to))),
            explanation: sentences.join(" "),
            checks: change.checks.iter().map(|it| (it.name, it.passed, printable(&it.detail))).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IncidentData {
    id: u32,
    headline: String,
    direction: &'static str,
    state: &'static str,
    range: RangeData,
    fixed_by: Option<CommitData>,
    related: Vec<u32>,
}

impl IncidentData {
    fn new(report: &Report, source: Option<&Source>, incident: &Incident) -> Self {
        Self {
            id: incident.id.0,
            headline: report.headline(incident),
            direction: incident.direction.as_str(),
            state: wording::state(incident),
            range: range_data(report, source, incident.range),
            fixed_by: incident.fixed_by.map(|commit| commit_data(report, source, commit)),
            related: incident.related.iter().map(|id| id.0).collect(),
        }
    }
}

#[derive(Serialize)]
struct BadRunData {
    commit: u32,
    config: String,
    text: String,
}

impl BadRunData {
    fn new(run: &BadRun) -> Self {
        Self {
            commit: run.commit.0,
            config: printable(&wording::labels(&run.config)),
            text: wording::bad_run(run),
        }
    }
}
