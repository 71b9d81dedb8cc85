//! Finds stored artifacts, and gives their contents.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use stepwatch_model::CommitRange;
use stepwatch_report::{ArtifactLink, ArtifactRow, Case};
use stepwatch_store::{Artifact, ArtifactId, IfMissing, Location, StoreError, Transaction};

use super::view::View;
use super::{Database, Error, Result};

/// Those of each config's last run before the incident and its first run after. `range` has ranks.
pub(super) fn of_case(
    store: &Transaction,
    view: &View,
    case: &Case,
    range: CommitRange,
) -> Result<Vec<ArtifactRow>, StoreError> {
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

/// A link has none.
pub fn artifact_file_name(database: &Database, id: ArtifactId) -> Result<String> {
    match database.open(IfMissing::Fail)?.read()?.artifact(id)?.map(|artifact| artifact.location) {
        Some(Location::File(file)) => Ok(file.name),
        _ => Err(Error::Absent(format!("the project has no stored file {}", id.0))),
    }
}

pub fn copy_artifact(database: &Database, id: ArtifactId, out: &mut dyn Write) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    match store.artifact(id)?.map(|artifact| artifact.location) {
        Some(Location::File(file)) => store.copy_file(&file, out).map_err(|error| match error {
            StoreError::File(error) => Error::Output(error),
            error => error.into(),
        }),
        Some(Location::Link(url)) => {
            Err(Error::Refused(format!("artifact {} is only a link, to {url}", id.0)))
        }
        None => Err(Error::Absent(format!("there is no artifact {}; `stepwatch runs` lists them", id.0))),
    }
}
