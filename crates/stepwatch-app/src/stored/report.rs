//! Gathers what the report of one stored incident shows: its series with their samples, and its artifacts.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use stepwatch_analysis::LaneSource;
use stepwatch_analysis::follow::TriageError;
use stepwatch_model::{
    BadRun, Change, FactsIndex, Findings, History, Incident, IncidentId, Ledger, Series, SeriesKey,
};
use stepwatch_report::{ArtifactLink, ArtifactRow, Case, GraphFormat, Report, ReportFile, ReportSettings};
use stepwatch_store::{ArtifactId, IfMissing, StoreError, Transaction};

use super::analysis::{Followed, LaneResult, Numbering, Source, analyse_lanes};
use super::view::View;
use super::{Cases, Database, Error, Result, artifacts, copy_artifact};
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
    of_lanes(&store, &view, analyse_lanes(&store, &view, settings)?, id, settings)
}

pub(super) fn of_lanes(
    store: &Transaction,
    view: &View,
    lanes: Vec<LaneResult>,
    id: IncidentId,
    settings: &Settings,
) -> Result<IncidentReport> {
    let ledger = view.ledger(store)?;
    if ledger.get(id).is_none() {
        return Err(TriageError::NoSuchIncident(id).into());
    }
    let followed = Followed::new(view, &lanes, ledger, settings);
    let incidents = followed.ledgers[1].get(id).cloned().into_iter().collect();
    let notes = view.note_if_unanalysed().into_iter().collect();
    let cases = Cases::new(view, Ledger { incidents }, &followed.numbering, settings, notes);
    Ok(Reporter { store, view, lanes: &lanes, followed: &followed, settings }.report(cases)?)
}

/// Makes the reports of any number of incidents from one analysis.
pub(super) struct Reporter<'a> {
    pub store: &'a Transaction<'a>,
    pub view: &'a View,
    pub lanes: &'a [LaneResult<'a>],
    pub followed: &'a Followed,
    pub settings: &'a Settings,
}

impl Reporter<'_> {
    pub fn artifacts(&self, case: &Case) -> Result<Vec<ArtifactRow>, StoreError> {
        artifacts::of_case(
            self.store,
            self.view,
            case,
            case.incident.range.map(|commit| self.followed.numbering.rank(commit)),
        )
    }

    /// `cases` holds the one incident.
    pub fn report(&self, mut cases: Cases) -> Result<IncidentReport, StoreError> {
        let Self { store, lanes, followed: Followed { history, findings, numbering, .. }, settings, .. } =
            *self;
        let case = &mut cases.cases[0];
        case.artifacts = self.artifacts(case)?;
        case.code = super::code::compared(store, &case.artifacts)?;
        let (mut history, mut findings) = narrow(history, findings, case);
        lanes
            .iter()
            .try_for_each(|lane| load(store, lane, numbering, settings, (&mut history, &mut findings)))?;
        Ok(IncidentReport { cases, history, findings, settings: settings.report.clone() })
    }
}

/// Keeps the incident's series, and beside each its count of instructions.
fn narrow(history: &History, findings: &Findings, case: &Case) -> (History, Findings) {
    let id = case.incident.id;
    let keys = case.incident.members.iter().map(|member| &member.series);
    let keys = keys.flat_map(|key| [key.clone(), SeriesKey { metric: "instructions".into(), ..key.clone() }]);
    let place_of = |key: SeriesKey| history.series.binary_search_by(|series| series.key.cmp(&key)).ok();
    let series: Vec<usize> = keys.filter_map(place_of).collect::<BTreeSet<_>>().into_iter().collect();
    let is_kept = |&change: &usize| series.binary_search(&findings.changes[change].series).is_ok();
    let changes: Vec<usize> = (0..findings.changes.len()).filter(is_kept).collect();

    let change = |&place: &usize| {
        let change = &findings.changes[place];
        let series = series.partition_point(|&earlier| earlier < change.series);
        Change { series, incident: change.incident.filter(|&its| its == id), ..change.clone() }
    };
    let renumbered =
        |places: &[usize]| places.iter().filter_map(|place| changes.binary_search(place).ok()).collect();
    let incident = findings.incidents.iter().find(|incident| incident.id == id).map(|incident| Incident {
        changes: renumbered(&incident.changes),
        recoveries: renumbered(&incident.recoveries),
        ..incident.clone()
    });
    let has_config =
        |run: &&BadRun| series.iter().any(|&place| history.series[place].key.config == run.config);
    let narrowed = Findings {
        rules: findings.rules,
        changes: changes.iter().map(change).collect(),
        incidents: incident.into_iter().filter(|incident| !incident.changes.is_empty()).collect(),
        series: series.iter().map(|&place| findings.series[place].clone()).collect(),
        bad_runs: findings.bad_runs.iter().filter(has_config).cloned().collect(),
    };
    let series = series.iter().map(|&place| history.series[place].clone()).collect();
    let (commits, repository_url) = (history.commits.clone(), history.repository_url.clone());
    (History { commits, series, repository_url, ..History::default() }, narrowed)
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

impl IncidentReport {
    pub fn case(&self) -> &Case {
        &self.cases.cases[0]
    }

    pub(super) fn for_issue(&self) -> Report<'_> {
        self.report(&self.settings, None)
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
            Report { findings: &findings, ..self.report(&self.settings, None) }
                .write_case_html(self.case(), &mut out)?;
            out.flush()
        };
        write().map_err(|cause| OutputError::Unwritable { flag: "--html", path: file.into(), cause }.into())
    }
}
