//! One benchmark and metric on all its configs, with the changes that were found in it.

use serde::Deserialize;
use stepwatch_analysis::LaneSource;
use stepwatch_model::{
    Change, CommitIndex, FactsIndex, Findings, History, Labels, Ledger, Series, SeriesKey, SeriesSummary,
    has_labels,
};
use stepwatch_report::Report;
use stepwatch_report::dashboard::GraphSize;
use stepwatch_store::{Artifact, ArtifactId, Run, Slot};
use utoipa::IntoParams;

use super::Browser;
use crate::stored::analysis::{Heads, Numbering, Source};
use crate::stored::commits::Named;
use crate::stored::view::Lane;
use crate::stored::{Error, Result, stored_branch};

/// Of those that are searched for a benchmark that the main branch lacks.
const MOST_BRANCHES: usize = 50;

#[derive(Debug, Clone, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SeriesQuery {
    /// Its present name, or a former one.
    pub benchmark: String,
    /// By default `time`, or the benchmark's first.
    pub metric: Option<String>,
    /// By default the main one, or else the newest that has the benchmark.
    pub branch: Option<String>,
}

/// The series share one numbering of commits.
pub(crate) struct Plotted {
    pub history: History,
    pub findings: Findings,
    /// For each series, the commits at which its whole config was off.
    pub bad_runs: Vec<Vec<CommitIndex>>,
}

/// What one run has of a series.
pub(crate) struct PointRun<'a> {
    pub run: &'a Run,
    pub config: &'a Labels,
    /// Those that all these samples share.
    pub facts: Labels,
    pub samples: Vec<f64>,
    pub artifacts: Vec<(ArtifactId, Artifact)>,
}

impl Browser<'_> {
    /// Gives it no config.
    pub(crate) fn key_of(
        &self,
        SeriesQuery { benchmark, metric, branch }: &SeriesQuery,
    ) -> Result<SeriesKey> {
        let benchmark = self.view.renames.get(benchmark).unwrap_or(benchmark).clone();
        let index = self.index()?;
        let metrics = || index.of_benchmark(&benchmark).iter().map(|entry| entry.metric.as_str());
        let found = match metric.as_deref().filter(|it| !it.is_empty()) {
            Some(metric) => metrics().find(|&it| it == metric),
            None => metrics().find(|&it| it == "time").or(metrics().next()),
        };
        let metric = found.map(str::to_owned).ok_or_else(|| match (metrics().next(), metric) {
            (Some(_), Some(metric)) => Error::Absent(format!("`{benchmark}` has no metric `{metric}`")),
            _ => Error::Absent(format!("the project has no benchmark `{benchmark}`")),
        })?;
        // A branch may be called `main` where another is the main one.
        let is_stored =
            |name: &str| self.view.lanes.iter().any(|lane| lane.id.branch.as_deref() == Some(name));
        let branch = branch.as_deref().and_then(|name| match is_stored(name) {
            true => Some(name.into()),
            false => stored_branch(name, self.settings),
        });
        Ok(SeriesKey { benchmark, metric, config: Labels::new(), branch })
    }

    /// Those on the key's branch whose config has all of the key's.
    pub(super) fn lanes_for<'a>(&'a self, key: &SeriesKey) -> Vec<&'a Lane> {
        let has_config = |lane: &Lane| has_labels(&lane.config, &key.config);
        self.view.lanes.iter().filter(|lane| lane.id.branch == key.branch && has_config(lane)).collect()
    }

    pub(crate) fn plotted(&self, key: &SeriesKey) -> Result<Plotted> {
        self.plotted_on(key, &self.lanes_for(key), usize::MAX)
    }

    /// Takes the first lanes that have the series, up to `most`.
    pub(super) fn plotted_on(&self, key: &SeriesKey, lanes: &[&Lane], most: usize) -> Result<Plotted> {
        let (digest, docket, lineage) = (self.digest()?, self.docket()?, &self.view.lineage);
        let analysis = &self.settings.analysis;
        let mut history = History { facts: Vec::new(), ..History::default() };
        let (mut changes, mut summaries, mut bad_runs) = (Vec::new(), Vec::new(), Vec::new());
        for &lane in lanes {
            let catalog = self.catalog(lane.id.config)?;
            let slots = catalog.slots_of(&key.benchmark, &key.metric);
            if slots.is_empty() || history.series.len() == most {
                continue;
            }
            let heads = Heads::of_slots(&self.store, &catalog, lane, [slots])?;
            let source = Source::new(&self.store, (lane, &heads), &analysis.machine, |rank| rank)?;
            let mut series = Series {
                samples: source.recent_samples_of(&[0], &self.tiles)?.remove(0),
                ..heads.series[0].clone()
            };
            if series.samples.values.is_empty() {
                continue;
            }
            let (mut summary, mut own_bad_runs) = (SeriesSummary::default(), Vec::new());
            if let Some(found) = digest.series(&series.key) {
                let adjusted = found.adjusted((&series, source.facts()), lineage, analysis);
                summary = SeriesSummary { adjusted, last_commit: None, ..found.summary().clone() };
                own_bad_runs = found.bad_runs(lineage);
                let points: Vec<_> = series.points().map(|point| point.commit).collect();
                for change in found.changes(lineage).into_iter().filter_map(|it| placed_among(it, &points)) {
                    let incident = docket.incident_of(&series.key, &change, lineage);
                    changes.push(Change { series: history.series.len(), incident, ..change });
                }
                own_bad_runs.retain(|rank| points.binary_search(rank).is_ok());
            }
            let first_facts = history.facts.len() as u32;
            series.samples.facts.iter_mut().for_each(|FactsIndex(index)| *index += first_facts);
            history.facts.extend_from_slice(source.facts());
            history.series.push(series);
            summaries.push(summary);
            bad_runs.push(own_bad_runs);
        }
        if history.series.is_empty() {
            return Err(Error::Absent(format!(
                "`{}` has no points on this branch and config",
                key.benchmark
            )));
        }

        let measured =
            history.series.iter().flat_map(|series| series.samples.commits.chunk_by(|a, b| a == b));
        let numbering = Numbering::new(measured.map(|same| same[0]), &mut Ledger::default());
        let last = CommitIndex(numbering.ranks().len() as u32 - 1);
        let commits = history.series.iter_mut().flat_map(|series| &mut series.samples.commits);
        commits.chain(bad_runs.iter_mut().flatten()).for_each(|rank| *rank = numbering.index(*rank));
        changes.iter_mut().for_each(|change| change.map_commits(|rank| numbering.index(rank).min(last)));
        history.commits = lineage.select(numbering.ranks());
        let (rules, incidents) = (self.settings.rules, Vec::new());
        Ok(Plotted {
            history,
            findings: Findings { rules, changes, incidents, series: summaries, bad_runs: Vec::new() },
            bad_runs,
        })
    }

    /// That of the config which is exactly the key's, else of the first that has all of it.
    pub fn series_graph(&self, query: &SeriesQuery, config: Labels, size: GraphSize) -> Result<String> {
        let plotted = self.on_some_branch(query, config, |key| {
            let mut lanes = self.lanes_for(key);
            lanes.sort_by_key(|lane| lane.config != key.config);
            self.plotted_on(key, &lanes, 1)
        })?;
        Ok(self.report_of(&plotted.for_graph()).graph(0, None, size))
    }

    /// Where the query names no branch and the main one lacks the benchmark, tries the most recently measured.
    pub(crate) fn on_some_branch(
        &self,
        query: &SeriesQuery,
        config: Labels,
        plot: impl Fn(&SeriesKey) -> Result<Plotted>,
    ) -> Result<Plotted> {
        let key = SeriesKey { config, ..self.key_of(query)? };
        let absent = match plot(&key) {
            Err(error @ Error::Absent(_)) if query.branch.is_none() => error,
            outcome => return outcome,
        };
        let mut lanes: Vec<_> = self.view.lanes.iter().filter(|lane| lane.id.branch.is_some()).collect();
        lanes.sort_by_key(|lane| std::cmp::Reverse(lane.runs.last().map(|(_, run)| run.id)));
        let mut tried = std::collections::HashSet::new();
        let branches = lanes.into_iter().map(|lane| &lane.id.branch).filter(|&branch| tried.insert(branch));
        let mut outcomes =
            branches.take(MOST_BRANCHES).map(|it| plot(&SeriesKey { branch: it.clone(), ..key.clone() }));
        outcomes.find(|outcome| !matches!(outcome, Err(Error::Absent(_)))).unwrap_or(Err(absent))
    }

    pub(crate) fn report_of<'a>(&'a self, Plotted { history, findings, .. }: &'a Plotted) -> Report<'a> {
        Report {
            history,
            findings,
            settings: &self.settings.report,
            source_url: self.source_url(),
            html_link: None,
        }
    }

    pub(crate) fn point(&self, key: &SeriesKey, commit: &str) -> Result<Vec<PointRun<'_>>> {
        let rank = Named::new(&self.store, &self.view, None)?.find(commit)?;
        let rank = rank.ok_or_else(|| Error::Absent(format!("the project has no commit `{commit}`")))?;
        let mut found = Vec::new();
        for lane in self.lanes_for(key) {
            let catalog = self.catalog(lane.id.config)?;
            for (_, run) in lane.runs_at(rank) {
                found.extend(self.point_run(
                    run,
                    &lane.config,
                    catalog.slots_of(&key.benchmark, &key.metric),
                    key,
                )?);
            }
        }
        Ok(found)
    }

    fn point_run<'a>(
        &self,
        run: &'a Run,
        config: &'a Labels,
        slots: &[Slot],
        key: &SeriesKey,
    ) -> Result<Option<PointRun<'a>>> {
        let content = self.store.content(run)?;
        let groups: Vec<_> = content.groups.iter().filter(|group| slots.contains(&group.slot)).collect();
        let Some(first) = groups.first() else { return Ok(None) };
        let mut facts = content.facts[first.origin.facts as usize].clone();
        for group in &groups {
            facts.retain(|name, value| content.facts[group.origin.facts as usize].get(name) == Some(value));
        }
        let mut artifacts = self.store.artifacts_of(run.id)?;
        artifacts.retain(|(_, it)| {
            it.benchmark
                .as_ref()
                .is_none_or(|name| *self.view.renames.get(name).unwrap_or(name) == key.benchmark)
        });
        let samples = groups.into_iter().flat_map(|group| content.values_of(group)).copied().collect();
        Ok(Some(PointRun { run, config, facts, samples, artifacts }))
    }
}

impl Plotted {
    /// A graph shows adjusted values only if every point has one, so the newest go as they were measured.
    pub(super) fn for_graph(mut self) -> Self {
        for (series, summary) in self.history.series.iter().zip(&mut self.findings.series) {
            let adjusted = summary.adjusted.iter_mut().flat_map(|it| &mut it.values);
            adjusted
                .zip(series.points())
                .filter(|(it, _)| it.is_nan())
                .for_each(|(it, point)| *it = point.value as f32);
        }
        self
    }
}

/// Runs may have been added or deleted before it since the analysis.
fn placed_among(mut change: Change, points: &[CommitIndex]) -> Option<Change> {
    let point = points.binary_search(&change.commit).ok().filter(|&point| point > 0)?;
    let moved = |old: usize| (old + point).saturating_sub(change.point).min(points.len());
    let [before, after] =
        [&change.before, &change.after].map(|it| moved(it.points.start)..moved(it.points.end));
    (change.point, change.before.points, change.after.points) = (point, before, after);
    (!change.before.points.is_empty() && !change.after.points.is_empty()).then_some(change)
}
