//! A store, as the records that a data branch would hold of it.

use std::collections::{BTreeMap, HashMap, HashSet};

use stepwatch_model::{CommitIndex, Labels};
use stepwatch_store::{
    CommitId, ConfigId, DeclaredMachine, Location, PortableIncident, Run, StoreError, StoredCommit,
    SyncedRun, Transaction,
};

use super::log::lines;
use super::samples::Slots;
use super::state::{
    ArtifactKey, ArtifactRecord, CommitRecord, LaneKey, MachineKey, ProjectRecord, RunRecord, State,
};
use crate::digest::first_digits;
use crate::stored::Result;
use crate::stored::view::View;

/// Every job fetches every file, and none can be taken out of the branch again.
pub(crate) const LARGEST_ARTIFACT_MIB: u64 = 5;

#[derive(Default)]
pub(super) struct Snapshot {
    pub state: State,
    /// The run that each key of the state stands for.
    pub runs: BTreeMap<String, Run>,
    /// How many artifacts are left out for their size.
    pub large_artifacts: usize,
}

/// What the branch calls a store's commits and configs.
struct Names {
    commits: HashMap<CommitId, String>,
    configs: HashMap<ConfigId, Labels>,
}

impl Names {
    fn commit(&self, id: CommitId) -> Result<String, StoreError> {
        self.commits.get(&id).cloned().ok_or_else(|| StoreError::Damaged("a commit is missing".into()))
    }
}

fn key_of(commit: &StoredCommit) -> String {
    commit.hash.as_ref().unwrap_or(&commit.name).clone()
}

impl Snapshot {
    /// Gives each new run its key.
    pub fn take(store: &Transaction) -> Result<Self> {
        let (view, commits) = (View::open(store)?, store.commits()?);
        let names = Names {
            commits: commits.iter().map(|(id, commit)| (*id, key_of(commit))).collect(),
            configs: store.configs()?.into_iter().collect(),
        };
        let mut snapshot = Self::default();
        snapshot.add_commits(commits, &names)?;
        snapshot.add_runs(store, &names)?;
        snapshot.add_artifacts(store)?;

        let state = &mut snapshot.state;
        let project = ProjectRecord {
            main_tip: view.project.main_tip.map(|tip| names.commit(tip)).transpose()?,
            repository_url: view.project.repository_url.clone(),
            unanalysed: view.project.revision > view.project.analysed_revision,
        };
        state.project.extend((project != ProjectRecord::default()).then_some(((), project)));
        (state.renames, state.column_sorts) = (view.renames.clone(), store.column_sorts()?);
        for DeclaredMachine { commit, labels, name } in store.declared_machines()? {
            state.machines.insert(MachineKey { commit: names.commit(commit)?, config: labels }, name);
        }
        for lane in &view.lanes {
            if let Some([first, last]) = store.analysed_lane(&lane.id)?.map(|it| it.commits) {
                let key = LaneKey { config: lane.config.clone(), branch: lane.id.branch.clone() };
                state.analysed.insert(key, [names.commit(first)?, names.commit(last)?]);
            }
        }
        for incident in view.ledger(store)?.incidents {
            let name_of = |rank: CommitIndex| key_of(view.lineage.commit(rank));
            state.incidents.insert(incident.id, PortableIncident::of(&incident, name_of)?);
        }
        state.issues = store.issue_links()?;
        Ok(snapshot)
    }

    fn add_commits(&mut self, mut commits: Vec<(CommitId, StoredCommit)>, names: &Names) -> Result<()> {
        // Of two rows that turned out to be one commit, the one named by the hash counts.
        commits.sort_by_key(|(_, commit)| commit.hash.as_ref() == Some(&commit.name));
        for (_, commit) in commits {
            let key = key_of(&commit);
            let record = CommitRecord {
                name: Some(commit.name).filter(|name| *name != key),
                in_git: commit.hash.is_some(),
                parent: commit.parent.map(|parent| names.commit(parent)).transpose()?,
                time: commit.time.map(|time| time.as_second()),
                subject: commit.subject,
                arrival: commit.position.try_into().unwrap_or(u32::MAX),
            };
            self.state.commits.insert(key, record);
        }
        Ok(())
    }

    fn add_runs(&mut self, store: &Transaction, names: &Names) -> Result<()> {
        let mut known = store.synced_runs()?;
        let mut taken: HashSet<String> = known.values().map(|it| it.name.clone()).collect();
        let mut slots = Slots::new(store);
        for run in store.runs()? {
            // Opening the view has shown that each run has its config.
            let (commit, config) = (names.commit(run.commit)?, names.configs[&run.config].clone());
            let synced = match known.remove(&run.id) {
                Some(synced) => synced,
                None => {
                    let samples = slots.samples_of(&run)?;
                    let mut name = lines(&[(&commit, &config, &run.branch, &run.label, samples.values())])?;
                    // A history that gained a value that it already had gives two runs that look alike.
                    loop {
                        name = first_digits(&name, 32);
                        if taken.insert(name.clone()) {
                            break;
                        }
                    }
                    let synced = SyncedRun { name, samples_sha256: String::new() };
                    store.set_synced_run(run.id, &synced)?;
                    synced
                }
            };
            let record = RunRecord {
                commit,
                config,
                branch: run.branch.clone(),
                run_id: run.label.clone(),
                stored_at: run.stored_at.as_second(),
                samples: synced.samples_sha256,
            };
            self.state.runs.insert(synced.name.clone(), record);
            self.runs.insert(synced.name, run);
        }
        Ok(())
    }

    fn add_artifacts(&mut self, store: &Transaction) -> Result<()> {
        for (key, run) in &self.runs {
            for (_, artifact) in store.artifacts_of(run.id)? {
                let record = match artifact.location {
                    Location::Link(url) => ArtifactRecord::Link(url),
                    Location::File(file) if file.size > LARGEST_ARTIFACT_MIB << 20 => {
                        self.large_artifacts += 1;
                        continue;
                    }
                    Location::File(file) => ArtifactRecord::File { name: file.name, sha256: file.sha256 },
                };
                let key =
                    ArtifactKey { run: key.clone(), benchmark: artifact.benchmark, name: artifact.name };
                self.state.artifacts.insert(key, record);
            }
        }
        Ok(())
    }
}
