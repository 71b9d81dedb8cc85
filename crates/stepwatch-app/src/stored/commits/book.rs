//! Finds a commit by any spelling, and records what is learnt of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stepwatch_git::looks_like_hash;
use stepwatch_model::{Timestamp, is_build_number};
use stepwatch_store::{CommitId, StoreError, StoredCommit, Transaction};

use crate::stored::{Error, Result};

pub(crate) struct CommitBook<'a> {
    store: &'a Transaction<'a>,
    commits: HashMap<CommitId, StoredCommit>,
    by_name: HashMap<String, CommitId>,
    /// The longest spelling of each hash, in lower case.
    by_hash: BTreeMap<String, CommitId>,
    next_position: i64,
    /// Whether anything was written.
    pub is_edited: bool,
}

impl<'a> CommitBook<'a> {
    pub fn open(store: &'a Transaction<'a>) -> Result<Self, StoreError> {
        let commits = store.commits()?;
        let next_position = commits.iter().map(|(_, commit)| commit.position + 1).max().unwrap_or(0);
        let (by_name, by_hash) = (HashMap::with_capacity(commits.len()), BTreeMap::new());
        let mut book =
            Self { store, commits: HashMap::new(), by_name, by_hash, next_position, is_edited: false };
        commits.into_iter().for_each(|(id, commit)| book.index(id, commit));
        Ok(book)
    }

    fn index(&mut self, id: CommitId, commit: StoredCommit) {
        if let Some(hash) = hash_of(&commit) {
            // Of two rows that turned out to be one commit, the one named by the hash has the runs.
            let holder = self.by_hash.entry(hash.to_ascii_lowercase()).or_insert(id);
            *holder = if commit.name == hash { id } else { *holder };
        }
        self.by_name.insert(commit.name.clone(), id);
        self.commits.insert(id, commit);
    }

    pub fn get(&self, id: CommitId) -> &StoredCommit {
        &self.commits[&id]
    }

    pub fn all(&self) -> impl Iterator<Item = &StoredCommit> {
        self.commits.values()
    }

    /// The commit with exactly this full hash, as git spells it.
    pub fn with_hash(&self, hash: &str) -> Option<&StoredCommit> {
        self.by_hash.get(hash).map(|id| &self.commits[id])
    }

    pub fn descends_from(&self, commit: CommitId, ancestor: CommitId) -> bool {
        let ancestors = std::iter::successors(Some(commit), |id| self.commits.get(id)?.parent);
        ancestors.take(self.commits.len()).any(|id| id == ancestor)
    }

    /// Every commit that the text could stand for.
    fn candidates(&self, name: &str) -> BTreeSet<CommitId> {
        if let Some(id) = self.by_name.get(name) {
            let holder = self.commits[id].hash.as_ref().and_then(|hash| self.by_hash.get(hash));
            return BTreeSet::from([*holder.unwrap_or(id)]);
        }
        if !looks_like_hash(name) {
            return BTreeSet::new();
        }
        let name = name.to_ascii_lowercase();
        let longer = self.by_hash.range(name.clone()..).take_while(|(hash, _)| hash.starts_with(&name));
        let longer: BTreeSet<_> =
            longer.filter(|(hash, _)| !is_build_number(hash)).map(|(_, &id)| id).collect();
        if !longer.is_empty() || is_build_number(&name) {
            return longer;
        }
        (0..name.len())
            .rev()
            .find_map(|digits| self.by_hash.get(&name[..digits]))
            .copied()
            .into_iter()
            .collect()
    }

    pub fn find(&self, name: &str) -> Result<Option<CommitId>> {
        match self.candidates(name) {
            several if several.len() > 1 => Err(Error::Refused(format!(
                "`{name}` is the start of {} stored commits; write more digits",
                several.len()
            ))),
            one => Ok(one.first().copied()),
        }
    }

    /// The commit of that name, which is added if it is new. `hash` is what git says it stands for.
    pub fn enter(&mut self, name: &str, hash: Option<&str>) -> Result<CommitId> {
        let name = hash.filter(|_| looks_like_hash(name)).unwrap_or(name);
        let by_hash = hash.map(|hash| self.find(hash)).transpose()?.flatten();
        let by_name = if Some(name) == hash { by_hash } else { self.find(name)? };
        let Some(id) = by_hash.or(by_name) else {
            let (name, hash) = (name.to_owned(), hash.map(str::to_owned));
            let commit = StoredCommit { name, hash, position: self.next_position, ..StoredCommit::default() };
            let id = self.store.add_commit(&commit)?;
            (self.next_position, self.is_edited) = (self.next_position + 1, true);
            self.index(id, commit);
            return Ok(id);
        };
        let twin = by_name.filter(|&twin| twin != id);
        self.edit(id, |commit| {
            let spelling = hash.unwrap_or(name);
            let is_longer = looks_like_hash(&commit.name) && spelling.len() > commit.name.len();
            if twin.is_some() || is_longer && looks_like_hash(spelling) {
                commit.name = spelling.into();
            }
            commit.hash = hash.map(str::to_owned).or(commit.hash.take());
        })?;
        if let Some(twin) = twin {
            self.store.move_runs(twin, id)?;
            self.edit(twin, |commit| commit.hash = hash.map(str::to_owned))?;
        }
        Ok(id)
    }

    /// Fills in what is not known yet. Of two times the earlier stays, since the other may be that
    /// of a later run; but a commit whose runs were all deleted takes any.
    pub fn describe(&mut self, id: CommitId, time: Option<Timestamp>, subject: Option<&str>) -> Result<()> {
        let StoredCommit { time: known, hash, .. } = self.get(id);
        let is_later = time.zip(*known).is_some_and(|(time, known)| time > known);
        let keeps_known = is_later && (hash.is_some() || self.store.is_measured(id)?);
        self.edit(id, |commit| {
            commit.time = time.filter(|_| !keeps_known).or(commit.time);
            let subject = subject.filter(|subject| !subject.is_empty());
            commit.subject = commit.subject.take().or_else(|| subject.map(str::to_owned));
        })
    }

    pub fn edit(&mut self, id: CommitId, edit: impl FnOnce(&mut StoredCommit)) -> Result<()> {
        let mut commit = self.get(id).clone();
        edit(&mut commit);
        if commit != self.commits[&id] {
            self.store.update_commit(id, &commit)?;
            self.is_edited = true;
            if let Some(old) = hash_of(&self.commits[&id]).map(str::to_ascii_lowercase) {
                self.by_hash
                    .remove(&old)
                    .filter(|&holder| holder != id)
                    .map(|holder| self.by_hash.insert(old, holder));
            }
            self.index(id, commit);
        }
        Ok(())
    }

    /// Where a history lists new commits among stored ones, puts them there in the order of arrival.
    /// Those from `first_new` on are new.
    pub fn interleave(&mut self, listed: &[CommitId], first_new: i64) -> Result<()> {
        let mut next_stored = None;
        let mut before = HashMap::new();
        for &id in listed.iter().rev() {
            match self.get(id).position {
                position if position < first_new => next_stored = Some(position),
                _ => before.extend(next_stored.map(|position| (id, position))),
            }
        }
        if before.is_empty() {
            return Ok(());
        }
        let place = |(&id, commit): (&CommitId, &StoredCommit)| match before.get(&id) {
            Some(&position) => (position, false, commit.position, id),
            None => (commit.position, true, 0, id),
        };
        let order: BTreeSet<_> = self.commits.iter().map(place).collect();
        (0..)
            .zip(order)
            .try_for_each(|(position, (.., id))| self.edit(id, |commit| commit.position = position))
    }

    /// The position that the next new commit will have.
    pub fn next_position(&self) -> i64 {
        self.next_position
    }
}

fn hash_of(commit: &StoredCommit) -> Option<&str> {
    commit.hash.as_deref().or(Some(commit.name.as_str()).filter(|name| looks_like_hash(name)))
}
