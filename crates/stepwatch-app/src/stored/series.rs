//! Loads stored series for `explain`: every metric of the chosen benchmarks, in the order of history.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use stepwatch_explain::Run;
use stepwatch_model::{Labels, SeriesKey};
use stepwatch_report::wording::labels;
use stepwatch_store::{Artifact, ArtifactId, IfMissing, Location, Slot, Transaction};

use super::branches::MainNames;
use super::catalog::Catalog;
use super::view::{Lane, View};
use super::{Database, Error, Result, streams};
use crate::Settings;
use crate::explanation::gathering::{self, Gathering, ProcessKey, Subject};
use crate::explanation::{Filter, no_match};

/// A branch as series name it.
pub(crate) fn stored_branch(branch: &str, settings: &Settings) -> Option<String> {
    MainNames::new(settings, || None).stored(branch)
}

pub(crate) fn gather_series(database: &Database, filter: &Filter) -> Result<Vec<Subject>> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    let refuse =
        |flag, names: Vec<String>| Err(Error::Refused(format!("in the store, {}", no_match(flag, names))));

    let branch = filter.branch.clone().flatten();
    let on_branch: Vec<&Lane> = view.lanes.iter().filter(|lane| lane.id.branch == branch).collect();
    if on_branch.is_empty() {
        return refuse(
            "branch",
            view.lanes.iter().map(|it| it.id.branch.clone().unwrap_or("main".into())).collect(),
        );
    }
    if !on_branch.iter().any(|lane| filter.has_config(&lane.config)) {
        return refuse("config", on_branch.iter().map(|lane| labels(&lane.config)).collect());
    }
    let (mut gathering, mut names) = (Gathering::default(), Vec::new());
    for lane in on_branch.into_iter().filter(|lane| filter.has_config(&lane.config)) {
        let catalog = view.catalog(&store, lane.id.config)?;
        names.extend(catalog.sorted().into_iter().map(|(series, _)| series.benchmark.clone()));
        gather_lane(&store, &view, lane, &catalog, filter, &mut gathering)?;
    }
    let subjects = gathering.finish();
    if subjects.is_empty() { refuse("benchmark", names) } else { Ok(subjects) }
}

fn gather_lane(
    store: &Transaction,
    view: &View,
    lane: &Lane,
    catalog: &Catalog,
    filter: &Filter,
    gathering: &mut Gathering,
) -> Result<()> {
    let mut wanted = HashMap::new();
    for (series, slots) in catalog.sorted().into_iter().filter(|(it, _)| filter.has_benchmark(&it.benchmark))
    {
        let (benchmark, metric) = (series.benchmark.clone(), series.metric.clone());
        let key =
            SeriesKey { benchmark, metric, config: lane.config.clone(), branch: lane.id.branch.clone() };
        let meaning = catalog.meaning_on(store, lane.stored_branches()[0], slots)?;
        let target = gathering.slot(&key, &meaning.unit, meaning.better);
        // Values in a former unit are not comparable.
        let comparable = slots.iter().filter(|&&slot| catalog.meaning(slot).unit == meaning.unit);
        wanted.extend(comparable.map(|&Slot(slot)| (slot, target)));
    }
    for (position, (rank, run)) in (0..).zip(&lane.runs).filter(|_| !wanted.is_empty()) {
        let content = store.content(run)?;
        let commit = Some(Arc::from(view.lineage.commit(*rank).name.as_str()));
        // The run's own facts have the machine that a person declared.
        let with_facts = |facts: &Labels| Run {
            commit: commit.clone(),
            facts: Arc::new(Labels::clone(&run.facts).into_iter().chain(facts.clone()).collect()),
        };
        let runs: Vec<Run> = content.facts.iter().map(with_facts).collect();
        let mut loose_samples: HashMap<u32, u64> = HashMap::new();
        let mut processes: BTreeMap<Slot, Vec<ProcessKey>> = BTreeMap::new();
        for group in &content.groups {
            let Some(&target) = wanted.get(&group.slot.0) else { continue };
            let (run, values) = (&runs[group.origin.facts as usize], content.values_of(group));
            let mut add = |number: u64, values: &[f64]| {
                gathering.add(target, ProcessKey { position, number }, run, values);
                processes.entry(group.slot).or_default().push(ProcessKey { position, number });
            };
            if let Some(process) = group.origin.process {
                add(process.into(), values);
                continue;
            }
            for value in values {
                let nth = loose_samples.entry(group.slot.0).and_modify(|nth| *nth += 1).or_insert(0);
                add(1 << 32 | *nth, &[*value]);
            }
        }
        add_streams(&store.artifacts_of(run.id)?, &processes, catalog, &wanted, gathering);
    }
    Ok(())
}

/// `processes` has the process of each sample of one run.
fn add_streams(
    artifacts: &[(ArtifactId, Artifact)],
    processes: &BTreeMap<Slot, Vec<ProcessKey>>,
    catalog: &Catalog,
    targets: &HashMap<u32, gathering::Slot>,
    gathering: &mut Gathering,
) {
    let mut streams: BTreeMap<&str, Vec<(usize, ArtifactId)>> = BTreeMap::new();
    for (id, Artifact { name, benchmark, location }) in artifacts {
        if let (Some(benchmark), Some(place), Location::File(_)) = (benchmark, streams::place(name), location)
        {
            streams.entry(benchmark).or_default().push((place, *id));
        }
    }
    for (benchmark, streams) in streams {
        let own = || processes.iter().filter(|(slot, _)| catalog.uploaded_name(**slot) == benchmark);
        let Some((slot, _)) = own().next() else { continue };
        let order = streams::processes(own().map(|(&slot, it)| (catalog.metric(slot), it.clone())));
        // Otherwise the run holds only a part of its upload, and the numbers mean other processes.
        if streams.iter().all(|&(place, _)| place < order.len()) {
            streams
                .into_iter()
                .for_each(|(place, id)| gathering.add_stream(targets[&slot.0], order[place], id));
        }
    }
}
