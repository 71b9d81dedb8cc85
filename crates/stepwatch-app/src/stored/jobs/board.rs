//! Where workers get their jobs, and the store's side of that.

use std::time::Duration;

use stepwatch_model::{IncidentId, Labels, Timestamp};
use stepwatch_store::{IfMissing, Lease, Transaction};

use super::queue::{JobState, queue};
use super::{outcome, task};
use crate::Settings;
use crate::stored::browse::browse;
use crate::stored::view::View;
use crate::stored::{Database, Error, Result, analyze};
use crate::wire::{Claim, JobOutcome, ListedJob, News, Release, Renewal, Task};

/// What broke a job is seldom mended sooner.
const REST: Duration = Duration::from_secs(3600);
const LONGEST_LEASE_SECONDS: f64 = 30.0 * 24.0 * 3600.0;

/// A store, or a server. Each call may be repeated.
pub trait Board: Sync {
    /// Returns once the incidents take in all that has been stored.
    fn catch_up(&self) -> Result<()>;
    /// Most urgent first. `own` is this machine's config.
    fn jobs(&self, own: &Labels) -> Result<Vec<ListedJob>>;
    /// Makes the failed jobs pending.
    fn retry(&self) -> Result<()>;
    fn claim(&self, claim: &Claim) -> Result<Option<Task>>;
    fn renew(&self, incident: u32, renewal: &Renewal) -> Result<()>;
    fn release(&self, incident: u32, release: &Release) -> Result<()>;
    /// Gives nothing if the worker has lost its lease.
    fn finish(&self, incident: u32, outcome: &JobOutcome) -> Result<Option<Vec<News>>>;
}

pub struct StoreBoard<'a> {
    pub database: &'a Database,
    pub settings: &'a Settings,
}

fn after(time: Duration) -> Timestamp {
    // The store keeps whole seconds, and must not round a lease down.
    Timestamp::now().checked_add(time + Duration::from_secs(1)).unwrap_or(Timestamp::MAX)
}

fn lease_end(seconds: f64) -> Result<Timestamp> {
    match seconds > 0.0 {
        true => Ok(after(Duration::from_secs_f64(seconds.min(LONGEST_LEASE_SECONDS)))),
        false => Err(Error::Refused("a lease lasts longer than 0 seconds".into())),
    }
}

/// One that has run out is still its own until another worker takes it.
fn own_lease(store: &Transaction, incident: u32, worker: &str) -> Result<Option<Lease>> {
    Ok(store.leases()?.remove(&IncidentId(incident)).filter(|lease| lease.worker.as_deref() == Some(worker)))
}

impl StoreBoard<'_> {
    fn edit(&self, incident: u32, worker: &str, edit: impl FnOnce(Lease) -> Option<Lease>) -> Result<()> {
        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        match own_lease(&store, incident, worker)?.map(edit) {
            Some(Some(lease)) => store.set_lease(IncidentId(incident), &lease)?,
            Some(None) => store.end_lease(IncidentId(incident))?,
            None => {}
        }
        Ok(store.commit()?)
    }
}

impl Board for StoreBoard<'_> {
    fn catch_up(&self) -> Result<()> {
        analyze(self.database, self.settings).map(drop)
    }

    fn jobs(&self, own: &Labels) -> Result<Vec<ListedJob>> {
        browse(self.database, self.settings, |browser| browser.jobs(own))
    }

    fn retry(&self) -> Result<()> {
        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        for (incident, _) in store.leases()?.into_iter().filter(|(_, lease)| lease.worker.is_none()) {
            store.end_lease(incident)?;
        }
        Ok(store.commit()?)
    }

    fn claim(&self, Claim { worker, lease_seconds, config, passed_over }: &Claim) -> Result<Option<Task>> {
        let expires_at = lease_end(*lease_seconds)?;
        if worker.is_empty() {
            return Err(Error::Refused("a worker needs a name".into()));
        }
        // A worker that finds nothing keeps no upload waiting.
        let digest = browse(self.database, self.settings, |browser| {
            let is_free = |it: &ListedJob| it.state == "pending" || it.worker.as_ref() == Some(worker);
            let is_wanted =
                |it: &ListedJob| it.for_this_machine && is_free(it) && !passed_over.contains(&it.incident);
            browser.jobs(config)?.iter().any(is_wanted).then(|| browser.digest()).transpose()
        })?;
        let Some(digest) = digest else { return Ok(None) };

        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        let view = View::open(&store)?;
        let ledger = view.ledger(&store)?;
        let jobs = queue(&view, &ledger.incidents, &store.leases()?, config, self.settings);
        let held = jobs
            .iter()
            .filter(|job| matches!(&job.state, JobState::Leased { worker: it, .. } if it == worker));
        let free = jobs
            .iter()
            .filter(|job| job.state == JobState::Pending && !passed_over.contains(&job.incident.0));
        let found = held.chain(free).find_map(|job| {
            let wanted = (job.kind, job.own_config.as_ref()?);
            Some((job, task::of_job(&view, &ledger, ledger.get(job.incident)?, wanted, &digest)?))
        });
        let Some((job, task)) = found else { return Ok(None) };
        let lease =
            Lease { worker: Some(worker.clone()), expires_at, failures: job.failures, remark: String::new() };
        store.set_lease(job.incident, &lease)?;
        store.commit()?;
        Ok(Some(task))
    }

    fn renew(&self, incident: u32, Renewal { worker, lease_seconds, progress }: &Renewal) -> Result<()> {
        let expires_at = lease_end(*lease_seconds)?;
        self.edit(incident, worker, |lease| Some(Lease { expires_at, remark: progress.clone(), ..lease }))
    }

    fn release(&self, incident: u32, Release { worker, failure }: &Release) -> Result<()> {
        self.edit(incident, worker, |lease| {
            let remark = failure.clone()?;
            Some(Lease { worker: None, expires_at: after(REST), failures: lease.failures + 1, remark })
        })
    }

    fn finish(&self, incident: u32, found: &JobOutcome) -> Result<Option<Vec<News>>> {
        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        if own_lease(&store, incident, &found.worker)?.is_none() {
            return outcome::stored_before(&store, found);
        }
        store.end_lease(IncidentId(incident))?;
        let news = outcome::store(&store, IncidentId(incident), found)?;
        if self.settings.is_served {
            // Any server's analyst then follows what it changed, even if this one dies now.
            store.next_revision()?;
        }
        store.commit()?;
        Ok(Some(news))
    }
}
