//! Gathers what the report of one stored incident shows: its series with their samples, and its artifacts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use stepwatch_analysis::LaneSource;
use stepwatch_analysis::follow::TriageError;
use stepwatch_model::{FactsIndex, Findings, History, IncidentId, Series, SeriesKey};
use stepwatch_report::{ArtifactLink, ArtifactRow, Case, GraphFormat, Report, ReportFile, ReportSettings};
use stepwatch_store::{Artifact, ArtifactId, IfMissing, Location, StoreError, Transaction};

use super::analysis::{Followed, LaneResult, Numbering, Source, analyse_lanes};
use super::view::View;
use super::{Cases, Database, Error, Result, copy_artifact};
use crate::{OutputError, Settings};

#[derive(Debug)]
pub struct IncidentReport {
    /// Holds this one incident.
    pub cases: Cases,
    /// Only the benchmarks of the incident, on its configs.
    history: History,
    findings: Findings,
    settings: ReportSettings,
}

/// Nothing is stored. If runs have come since the last analysis, the report shows what it will find.
pub fn report(database: &Database, id: IncidentId, settings: &Settings) -> Result<IncidentReport> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    let ledger = view.ledger(&store)?;
    if ledger.get(id).is_none() {
        return Err(TriageError::NoSuchIncident(id).into());
    }
    let lanes = analyse_lanes(&store, &view, settings)?;
    let Followed { history, findings, ledgers: [_, mut ledger], numbering, .. } =
        Followed::new(&view, &lanes, ledger, settings);
    ledger.incidents.retain(|incident| incident.id == id);
    let mut cases =
        Cases::new(&view, ledger, &numbering, settings, view.note_if_unanalysed().into_iter().collect());
    let case = &mut cases.cases[0];
    case.artifacts = artifacts(&store, &view, case, &numbering)?;
    let (mut history, mut findings) = narrow(history, findings, case);
    lanes
        .iter()
        .try_for_each(|lane| load(&store, lane, &numbering, settings, (&mut history, &mut findings)))?;
    Ok(IncidentReport { cases, history, findings, settings: settings.report.clone() })
}

/// Keeps the incident's series, and beside each its count of instructions.
fn narrow(mut history: History, mut findings: Findings, case: &Case) -> (History, Findings) {
    let members: BTreeSet<&SeriesKey> = case.incident.members.iter().map(|member| &member.series).collect();
    let benchmarks: BTreeSet<_> =
        members.iter().map(|key| (&key.benchmark, &key.config, &key.branch)).collect();
    let is_kept = |Series { key, .. }: &Series| {
        members.contains(key)
            || key.metric == "instructions"
                && benchmarks.contains(&(&key.benchmark, &key.config, &key.branch))
    };
    let series_places = retain_counting(&mut history.series, is_kept);
    let mut is_kept = series_places.iter().map(Option::is_some);
    findings.series.retain(|_| is_kept.next() == Some(true));
    let change_places =
        retain_counting(&mut findings.changes, |change| series_places[change.series].is_some());
    for change in &mut findings.changes {
        change.series = series_places[change.series].unwrap_or_default();
        change.incident = change.incident.filter(|&id| id == case.incident.id);
    }
    findings.incidents.retain(|incident| incident.id == case.incident.id);
    for places in
        findings.incidents.iter_mut().flat_map(|incident| [&mut incident.changes, &mut incident.recoveries])
    {
        *places = places.iter().filter_map(|&place| change_places[place]).collect();
    }
    findings.incidents.retain(|incident| !incident.changes.is_empty());
    findings.bad_runs.retain(|run| benchmarks.iter().any(|(_, config, _)| **config == run.config));
    (history, findings)
}

/// Gives the new place of each item that stays.
fn retain_counting<T>(items: &mut Vec<T>, is_kept: impl Fn(&T) -> bool) -> Vec<Option<usize>> {
    let (mut places, mut kept) = (Vec::with_capacity(items.len()), 0);
    items.retain(|item| {
        places.push(is_kept(item).then_some(kept));
        kept += usize::from(is_kept(item));
        is_kept(item)
    });
    places
}

/// Gives the history's series of one lane their samples and adjusted values.
fn load(
    store: &Transaction,
    result: &LaneResult,
    numbering: &Numbering,
    settings: &Settings,
    (history, findings): (&mut History, &mut Findings),
) -> Result<(), StoreError> {
    let own_place =
        |series: &Series| result.heads.series.binary_search_by(|head| head.key.cmp(&series.key)).ok();
    let (places, own_places): (Vec<usize>, Vec<usize>) = history
        .series
        .iter()
        .enumerate()
        .filter_map(|(place, series)| Some((place, own_place(series)?)))
        .unzip();
    if places.is_empty() {
        return Ok(());
    }
    let source = Source::new(store, (result.lane, &result.heads), &settings.analysis.machine, |rank| {
        numbering.index(rank)
    })?;
    let (lane_findings, first_facts) = (result.findings_in(numbering), history.facts.len() as u32);
    history.facts.extend_from_slice(source.facts());
    for (place, samples) in places.into_iter().zip(source.samples_of(&own_places)?) {
        let series = &mut history.series[place];
        series.samples = samples;
        findings.series[place].adjusted = lane_findings.adjusted(series, source.facts(), &settings.analysis);
        series.samples.facts.iter_mut().for_each(|FactsIndex(index)| *index += first_facts);
    }
    Ok(())
}

/// Those of each config's last run before the incident and its first run after.
fn artifacts(
    store: &Transaction,
    view: &View,
    case: &Case,
    numbering: &Numbering,
) -> Result<Vec<ArtifactRow>, StoreError> {
    let range = case.incident.range.map(|commit| numbering.rank(commit));
    let keys = || case.incident.members.iter().map(|member| &member.series);
    let lanes: BTreeMap<_, _> = keys().filter_map(|key| Some((&key.config, view.lane_of(key)?))).collect();
    let mut rows = BTreeMap::new();
    for (config, lane) in lanes {
        let benchmarks: BTreeSet<_> =
            keys().filter(|key| key.config == *config).map(|key| &key.benchmark).collect();
        for (side, runs) in
            [lane.runs_up_to(range.last_good), lane.runs_from(range.first_bad)].into_iter().enumerate()
        {
            for (_, run) in runs {
                for (ArtifactId(id), Artifact { name, benchmark, location }) in store.artifacts_of(run.id)? {
                    let benchmark = benchmark.map(|name| view.renames.get(&name).cloned().unwrap_or(name));
                    if benchmark.as_ref().is_none_or(|benchmark| benchmarks.contains(benchmark)) {
                        let sides: &mut [_; 2] = rows.entry((benchmark, name, config.clone())).or_default();
                        sides[side] = Some(match location {
                            Location::Link(address) => ArtifactLink::Address(address),
                            Location::File(file) => {
                                ArtifactLink::Stored { id, name: file.name, size: file.size, path: None }
                            }
                        });
                    }
                }
            }
        }
    }
    Ok(rows
        .into_iter()
        .map(|((benchmark, name, config), sides)| ArtifactRow { name, benchmark, config, sides })
        .collect())
}

impl IncidentReport {
    pub fn case(&self) -> &Case {
        &self.cases.cases[0]
    }

    fn report<'a>(&'a self, settings: &'a ReportSettings, html_link: Option<&'a str>) -> Report<'a> {
        let source_url = self.cases.source_url.as_deref();
        Report { history: &self.history, findings: &self.findings, settings, source_url, html_link }
    }

    /// Markdown that needs no other file.
    pub fn markdown(&self) -> String {
        let settings = ReportSettings { graph: GraphFormat::Mermaid, ..self.settings.clone() };
        self.report(&settings, None).case_markdown(self.case()).swap_remove(0).contents
    }

    /// Writes `incident-N.md` with its graphs and stored artifacts, and leaves the folder's other files.
    pub fn write_markdown(&self, database: &Database, folder: &Path, html: Option<&Path>) -> Result<()> {
        let unwritable = |path: &Path| {
            let path = path.to_owned();
            move |cause| Error::from(OutputError::Unwritable { flag: "--markdown", path, cause })
        };
        let create =
            |path: &Path| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
        let mut case = self.case().clone();
        for link in case.artifacts.iter_mut().flat_map(|row| &mut row.sides).flatten() {
            if let ArtifactLink::Stored { id, name, path, .. } = link {
                let plain = name.replace(|it: char| !it.is_alphanumeric() && !"-_.".contains(it), "_");
                let target = folder.join(path.insert(format!("artifacts/{id}-{plain}")));
                copy_artifact(database, ArtifactId(*id), &mut create(&target).map_err(unwritable(&target))?)?;
            }
        }
        let html_link = html.and_then(|file| crate::outputs::relative_link(folder, file));
        for ReportFile { path, contents } in
            self.report(&self.settings, html_link.as_deref()).case_markdown(&case)
        {
            let path = folder.join(path);
            create(&path)
                .and_then(|mut file| file.write_all(contents.as_bytes()))
                .map_err(unwritable(&path))?;
        }
        Ok(())
    }

    pub fn write_html(&self, file: &Path) -> Result<()> {
        let write = || -> io::Result<()> {
            let mut out = BufWriter::new(File::create(file)?);
            // The page has no other incident for a link to lead to.
            let mut findings = self.findings.clone();
            findings.incidents.iter_mut().for_each(|incident| incident.related.clear());
            Report { findings: &findings, ..self.report(&self.settings, None) }.write_html(&mut out)?;
            out.flush()
        };
        write().map_err(|cause| OutputError::Unwritable { flag: "--html", path: file.into(), cause }.into())
    }
}
