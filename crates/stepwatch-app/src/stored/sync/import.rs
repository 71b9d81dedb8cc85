//! Gives a store what is new on its data branch, and keeps what is new in the store.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use stepwatch_model::{CommitIndex, IncidentId, Ledger, Timestamp};
use stepwatch_store::{
    AnalysedLane, Artifact, CommitId, DeclaredMachine, LaneId, Location, NewRun, Project, Run, RunId,
    StoreError, SyncedRun, Transaction,
};

use super::files::Files;
use super::ledger::{self, Filed};
use super::samples::{Samples, Slots};
use super::sides::Sides;
use super::state::{ArtifactRecord, CommitRecord, ProjectRecord, State};
use crate::stored::Result;
use crate::stored::commits::CommitBook;
use crate::stored::view::{Renames, View};

/// `runs` are the store's, by key. Gives the former and the present id of each incident that got another.
pub(super) fn import(
    store: &Transaction,
    files: &mut Files,
    sides: Sides<&State>,
    runs: BTreeMap<String, Run>,
    order_of_runs: &HashMap<String, usize>,
) -> Result<BTreeMap<IncidentId, IncidentId>> {
    let mut import = Import { store, sides, book: CommitBook::open(store)? };
    import.commits()?;
    let mut runs = runs.into_iter().map(|(key, run)| (key, run.id)).collect();
    import.runs(files, &mut runs, order_of_runs)?;
    import.artifacts(files, &runs)?;
    import.declarations()?;
    let view = View::open(store)?;
    import.project(&view)?;
    import.analysed_lanes(&view)?;
    import.incidents(&view)
}

struct Import<'a> {
    store: &'a Transaction<'a>,
    sides: Sides<&'a State>,
    book: CommitBook<'a>,
}

/// The log has only times that are in range.
fn timestamp(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or_default()
}

fn lost(what: String) -> StoreError {
    StoreError::Damaged(format!("it lacks {what}, which it has read from the data branch"))
}

impl Import<'_> {
    fn commit(&self, key: &str) -> Result<CommitId> {
        Ok(self.book.find(key)?.ok_or_else(|| lost(format!("the commit `{key}`")))?)
    }

    fn rank(&self, view: &View, key: &str) -> Result<CommitIndex> {
        Ok(view.lineage.rank(self.commit(key)?).ok_or_else(|| lost(format!("the commit `{key}`")))?)
    }

    fn commits(&mut self) -> Result<()> {
        let commits = self.sides.map(|side| &side.commits);
        let ends = commits.map(|side| side.values().map(|it| i64::from(it.arrival) + 1).max().unwrap_or(0));
        // Those that only the store has arrive after all of the branch's.
        for (key, own) in commits.ours {
            if !commits.theirs.contains_key(key) && i64::from(own.arrival) >= ends.base {
                let id = self.commit(key)?;
                self.book.edit(id, |commit| commit.position += ends.theirs - ends.base)?;
            }
        }
        let mut news: Vec<_> =
            commits.news().filter_map(|(key, it)| Some((key, it.base, it.theirs?))).collect();
        // A commit's fullest spelling has the last word.
        news.sort_by_key(|(key, _, theirs)| (theirs.in_git, key.len(), theirs.arrival));
        let mut ids = Vec::with_capacity(news.len());
        for &(key, _, theirs) in &news {
            ids.push(
                self.book
                    .enter(theirs.name.as_ref().unwrap_or(key), theirs.in_git.then_some(key.as_str()))?,
            );
        }
        for (id, (_, base, theirs)) in ids.into_iter().zip(news) {
            let parent_of = |it: &CommitRecord| it.parent.as_ref().map(|key| self.commit(key)).transpose();
            let own = self.book.get(id);
            let parent = Sides {
                base: base.map_or(Ok(None), parent_of)?,
                ours: own.parent,
                theirs: parent_of(theirs)?,
            };
            let time = Sides {
                base: base.and_then(|it| it.time).map(timestamp),
                ours: own.time,
                theirs: theirs.time.map(timestamp),
            };
            self.book.edit(id, |commit| {
                commit.parent = parent.merge(|ours, theirs| theirs.or(ours));
                commit.time = time.merge(|ours, theirs| ours.into_iter().chain(theirs).min());
                commit.subject = theirs.subject.clone().or(commit.subject.take());
                if base.is_none_or(|base| base.arrival != theirs.arrival) {
                    commit.position = theirs.arrival.into();
                }
            })?;
        }
        Ok(())
    }

    fn runs(
        &self,
        files: &mut Files,
        ids: &mut BTreeMap<String, RunId>,
        order: &HashMap<String, usize>,
    ) -> Result<()> {
        let store = self.store;
        let mut news: Vec<_> = self.sides.map(|side| &side.runs).news().collect();
        news.sort_by_key(|&(key, _)| order.get(key));
        let (mut slots, mut gone) = (Slots::new(store), Vec::new());
        for (key, run) in news {
            let own = ids.remove(key);
            gone.extend(own);
            // A deletion on either side holds. Of a run that both uploaded, the branch's copy stays.
            let Some(record) = run.merge(|ours, theirs| ours.and(theirs)) else { continue };
            let config = store.config_with(&record.config)?;
            let new = NewRun {
                config,
                branch: record.branch.as_deref(),
                commit: self.commit(&record.commit)?,
                label: record.run_id.as_deref(),
                stored_at: timestamp(record.stored_at),
            };
            let id = store.add_run(new, slots.content_of(Samples::read(files, &record.samples)?, config)?)?;
            store.set_synced_run(
                id,
                &SyncedRun { name: key.clone(), samples_sha256: record.samples.clone() },
            )?;
            for (_, artifact) in own.map(|own| store.artifacts_of(own)).transpose()?.unwrap_or_default() {
                store.add_artifact(id, &artifact)?;
            }
            ids.insert(key.clone(), id);
        }
        if !gone.is_empty() {
            store.delete_runs(&gone)?;
        }
        Ok(())
    }

    fn artifacts(&self, files: &mut Files, runs: &BTreeMap<String, RunId>) -> Result<()> {
        for (key, artifact) in self.sides.map(|side| &side.artifacts).news() {
            let Some(&run) = runs.get(&key.run) else { continue };
            let location = match artifact.pick() {
                None => {
                    self.store.forget_artifact(run, key.benchmark.as_deref(), &key.name)?;
                    continue;
                }
                Some(ArtifactRecord::Link(url)) => Location::Link(url.clone()),
                Some(ArtifactRecord::File { name, sha256 }) => {
                    let contents = files.read(&files.artifact_path(sha256))?;
                    Location::File(self.store.add_file(name, &mut Cursor::new(contents))?)
                }
            };
            let (name, benchmark) = (key.name.clone(), key.benchmark.clone());
            self.store.add_artifact(run, &Artifact { name, benchmark, location })?;
        }
        Ok(())
    }

    fn declarations(&self) -> Result<()> {
        let (store, renames) = (self.store, merge_renames(self.sides.map(|side| &side.renames)));
        if renames != self.sides.ours.renames {
            self.sides.ours.renames.keys().try_for_each(|old| store.forget_rename(old))?;
            renames.iter().try_for_each(|(old, new)| store.rename(old, new))?;
        }
        for (column, sort) in self.sides.map(|side| &side.column_sorts).news() {
            sort.theirs.into_iter().try_for_each(|sort| store.set_column_sort(column, sort))?;
        }
        // A declaration whose commit is spelt anew is taken back under the old spelling first.
        let mut machines: Vec<_> = self.sides.map(|side| &side.machines).news().collect();
        machines.sort_by_key(|(_, name)| name.theirs.is_some());
        for (key, name) in machines {
            let (commit, labels) = (self.commit(&key.commit)?, key.config.clone());
            match name.merge(|ours, theirs| theirs.or(ours)) {
                Some(name) => {
                    store.declare_machine(&DeclaredMachine { commit, labels, name: name.clone() })?
                }
                None => _ = store.forget_machine(commit, &labels)?,
            }
        }
        Ok(())
    }

    fn project(&self, view: &View) -> Result<()> {
        let none = ProjectRecord::default();
        let record = self.sides.map(|side| side.project.get(&()).unwrap_or(&none));
        let tips = record.map(|it| it.main_tip.as_ref().and_then(|tip| self.rank(view, tip).ok()));
        let history = self.sides.map(|side| (&side.runs, &side.renames, &side.machines));
        let is_unanalysed = match (history.ours != history.base, history.theirs != history.base) {
            (true, true) => true,
            (true, false) => record.ours.unanalysed,
            (false, true) => record.theirs.unanalysed,
            (false, false) => record.map(|it| it.unanalysed).pick(),
        };
        // Both revisions move on, so that an analysis that began before the merge starts again.
        let revision = view.project.revision + 2;
        Ok(self.store.update_project(&Project {
            revision,
            analysed_revision: revision - i64::from(is_unanalysed),
            analysed_run: view.project.analysed_run,
            main_tip: tips.merge(Ord::max).map(|rank| view.lineage.id(rank)),
            repository_url: record.map(|it| &it.repository_url).pick().clone(),
        })?)
    }

    fn analysed_lanes(&self, view: &View) -> Result<()> {
        for (key, ends) in self.sides.map(|side| &side.analysed).news() {
            let is_contested = ends.ours != ends.base;
            let ends = ends.theirs.into_iter().chain(ends.ours.filter(|_| is_contested)).flatten();
            let ranks = ends.map(|commit| self.rank(view, commit)).collect::<Result<Vec<_>>>()?;
            let Some((&first, &last)) = ranks.iter().min().zip(ranks.iter().max()) else { continue };
            let lane = LaneId { config: self.store.config_with(&key.config)?, branch: key.branch.clone() };
            let commits = [first, last].map(|rank| view.lineage.id(rank));
            let uncached = AnalysedLane { commits, fingerprint: Vec::new(), findings: Vec::new() };
            self.store.set_analysed_lane(&lane, &uncached)?;
        }
        Ok(())
    }

    fn incidents(&self, view: &View) -> Result<BTreeMap<IncidentId, IncidentId>> {
        let filed_of = |state: &State| -> Result<Filed> {
            let mut ledger = Ledger::default();
            for (&id, incident) in &state.incidents {
                let ranks =
                    incident.commits.iter().map(|key| self.rank(view, key)).collect::<Result<Vec<_>>>()?;
                ledger
                    .incidents
                    .push(incident.to_incident(id, &ranks).ok_or_else(|| lost(format!("incident {id}")))?);
            }
            // The side that had not heard of a rename must name its series like the other.
            let news = view.renames.iter().filter(|&(old, new)| state.renames.get(old) != Some(new));
            news.for_each(|(old, new)| ledger.rename(old, new));
            Ok(Filed { ledger, links: state.issues.clone() })
        };
        let Sides { base, ours, theirs } = self.sides.map(filed_of);
        let (merged, renumbered) =
            ledger::merge(Sides { base: base?, ours: ours?, theirs: theirs? }, Timestamp::now());
        view.save(self.store, [&view.ledger(self.store)?, &merged.ledger], |rank| rank)?;
        if merged.links != self.sides.ours.issues {
            self.store.forget_issue_links()?;
            merged.links.iter().try_for_each(|(&id, link)| self.store.set_issue_link(id, link))?;
        }
        Ok(renumbered)
    }
}

/// Repeats the store's renames after the branch's, so that each former name leads straight to a present one.
fn merge_renames(Sides { base, ours, theirs }: Sides<&Renames>) -> Renames {
    let mut merged = theirs.clone();
    merged.retain(|old, new| ours.contains_key(old) || base.get(old) != Some(new));
    for (old, new) in ours {
        if base.get(old) != Some(new) && base.get(old) == theirs.get(old) {
            let new = merged.get(new).unwrap_or(new).clone();
            if new != *old {
                merged.values_mut().filter(|name| *name == old).for_each(|name| name.clone_from(&new));
                merged.insert(old.clone(), new);
            }
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_renames_leave_no_chain_and_no_cycle() {
        let renames = |text: &str| -> Renames {
            text.split_whitespace().map(|pair| (pair[..1].into(), pair[1..].into())).collect()
        };
        for [base, ours, theirs, merged] in [
            ["", "ab", "bc", "ac bc"],
            ["", "bc", "ab", "ac bc"],
            ["", "ba", "ab", "ab"],
            ["", "ac", "ab", "ab"],
            ["ab", "", "ab cd", "cd"],
            ["ab", "ba", "ab cd", "ba cd"],
        ] {
            let [base, ours, theirs] = [base, ours, theirs].map(renames);
            assert_eq!(merge_renames(Sides { base: &base, ours: &ours, theirs: &theirs }), renames(merged));
        }
    }
}
