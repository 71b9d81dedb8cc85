//! Brings a store and its data branch together. `docs/ci.md` has the files and the rules of a merge.
//!
//! The branch holds a `log`, whose entries add up to a `state`. A push succeeds only on top of the newest
//! entry, so each was written by a store that had read all before it, and reading them needs no
//! merging. The store that comes second merges: it compares its own `snapshot` (*ours*) and the branch
//! (*theirs*) with the branch as it last saw it (*base*), takes in the result (`import`, `ledger`), and
//! offers what the branch then lacks (`publish`).

mod files;
mod import;
mod ledger;
mod log;
mod publish;
mod samples;
mod sides;
mod snapshot;
mod state;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Duration;

use stepwatch_git::{DataBranch, GitError, Repository};
use stepwatch_model::IncidentId;
use stepwatch_report::wording::count;
use stepwatch_store::{IfMissing, Store, SyncPoint};

use self::files::Files;
use self::log::Log;
use self::publish::Offer;
use self::sides::Sides;
pub(super) use self::snapshot::LARGEST_ARTIFACT_MIB;
use self::snapshot::Snapshot;
use self::state::Change;
use super::{Database, Error, Result};

/// Each lost race is another job's win, so this many jobs can push at once and all get through.
const MOST_PUSHES: u32 = 30;
/// How often a remote may fail without another job's push to explain it.
const MOST_FAILURES: u32 = 3;

#[derive(Debug, Clone)]
pub struct SyncOptions {
    pub remote: String,
    pub branch: String,
    pub pull_only: bool,
}

/// How many records were added, changed or deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub runs: usize,
    pub incidents: usize,
    pub other: usize,
}

#[derive(Debug, Default)]
pub struct Synced {
    pub pulled: Tally,
    pub pushed: Tally,
    /// The former and the present id of each incident that got another.
    pub renumbered: BTreeMap<IncidentId, IncidentId>,
    pub notes: Vec<String>,
}

pub fn sync(database: &Database, options: &SyncOptions) -> Result<Synced> {
    let name = format!("{}/{}", options.remote, options.branch);
    let repository = Repository::open(Path::new(".")).map_err(|error| {
        Error::Refused(format!("`sync` needs a git checkout for its working folder, but {error}"))
    })?;
    let branch = repository.data_branch(&options.remote, &options.branch)?;
    let mut store = database.open(IfMissing::Create)?;
    // Filing must not see an incident change its id, and a store must not race itself.
    let _turn = store.take_filing_turn()?;
    let mut tip = fetch(&branch, &name)?;
    let mut done = Synced::default();
    let mut failures = 0;
    for pushes in 1..=MOST_PUSHES {
        let mut files = Files::open(&branch, &name, tip.as_deref(), &database.project)?;
        let Some(offer) = merge(&mut store, &mut files, options.pull_only, &mut done)? else {
            return Ok(done);
        };
        done.pushed = offer.tally;
        let Err(error) = branch.push(&offer.commit) else {
            confirm(&mut store, offer.point)?;
            return Ok(done);
        };
        pause(pushes);
        let before = std::mem::replace(&mut tip, fetch(&branch, &name)?);
        failures += u32::from(before == tip);
        if failures == MOST_FAILURES {
            return Err(Error::Refused(format!(
                "the store is up to date, but {name} cannot be pushed: {error}. Give the checkout's credentials \
                 write access, or use --pull-only"
            )));
        }
    }
    Err(Error::Refused(format!(
        "other jobs pushed to {name} first, {MOST_PUSHES} times in a row; the store has lost nothing, so run \
         `stepwatch sync` again"
    )))
}

fn fetch(branch: &DataBranch, name: &str) -> Result<Option<String>> {
    let mut failures = 0;
    loop {
        failures += 1;
        match branch.fetch() {
            Err(GitError::Failed(_)) if failures < MOST_FAILURES => pause(failures),
            fetched => {
                return fetched.map_err(|error| Error::Refused(format!("cannot fetch {name}: {error}")));
            }
        }
    }
}

/// For a random time, so that jobs that collided once do not again.
fn pause(attempt: u32) {
    let longest_milliseconds = 300 * u64::from(attempt.min(15));
    std::thread::sleep(Duration::from_millis(RandomState::new().hash_one(attempt) % longest_milliseconds));
}

/// Takes in what is new on the branch, and gives the commit that has what the branch lacks.
fn merge(store: &mut Store, files: &mut Files, pull_only: bool, done: &mut Synced) -> Result<Option<Offer>> {
    let store = store.write_or_start()?;
    let known = store.sync_point()?;
    let log = Log::read(files, &known)?;
    // A newer release's files look foreign, and the log tells them apart.
    files.refuse_foreign()?;
    if log.is_another_branch {
        done.note(format!(
            "{} is not the branch that the store was last synced with, so each gets all that the other has",
            files.name
        ));
    }
    let mut snapshot = Snapshot::take(&store)?;
    let news = log.state.changes_since(&log.base);
    if !news.is_empty() {
        let sides = Sides { base: &log.base, ours: &snapshot.state, theirs: &log.state };
        done.renumber(import::import(&store, files, sides, snapshot.runs, &log.order_of_runs)?);
        done.pulled.add(&news);
        snapshot = Snapshot::take(&store)?;
    }
    let offer = if pull_only { None } else { publish::offer(&store, files, &log, &snapshot)? };
    if !pull_only && snapshot.large_artifacts > 0 {
        let artifacts = count(snapshot.large_artifacts, "artifact");
        done.note(format!(
            "only this store has {artifacts} of over {LARGEST_ARTIFACT_MIB} MiB; upload such a file elsewhere, and \
             give --artifact its address"
        ));
    }
    // An offer that is not on the branch yet may still be on its way, from a command that was killed.
    let open_offer = known.offered_entry.clone().filter(|_| log.last_entry == known.last_entry);
    let offered_entry = offer.as_ref().map_or(open_offer, |offer| offer.point.last_entry.clone());
    let point = SyncPoint { offered_entry, ..log::point(log.last_entry, &log.state)? };
    if point != known {
        store.set_sync_point(&point)?;
    }
    store.commit()?;
    Ok(offer)
}

fn confirm(store: &mut Store, point: SyncPoint) -> Result<()> {
    let store = store.write()?;
    store.set_sync_point(&point)?;
    Ok(store.commit()?)
}

impl Synced {
    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// An incident can lose its id in one lost race after another.
    fn renumber(&mut self, mut moves: BTreeMap<IncidentId, IncidentId>) {
        self.renumbered.values_mut().for_each(|id| *id = moves.remove(id).unwrap_or(*id));
        moves.into_iter().for_each(|(from, to)| _ = self.renumbered.entry(from).or_insert(to));
        self.renumbered.retain(|from, to| from != to);
    }
}

impl Tally {
    fn add(&mut self, changes: &[Change]) {
        for change in changes {
            *match change {
                Change::Run { .. } => &mut self.runs,
                Change::Incident { .. } => &mut self.incidents,
                _ => &mut self.other,
            } += 1;
        }
    }
}
