//! Holds a job for as long as its worker lives.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use stepwatch_model::{IncidentId, Labels, Timestamp};
use stepwatch_store::{IfMissing, Lease, Transaction};

use super::queue::{JobState, queue};
use super::task::Task;
use crate::stored::view::View;
use crate::stored::{Analysis, Database, Result};
use crate::{LabSettings, Settings};

const DEFAULT_LEASE: Duration = Duration::from_secs(300);
/// What broke a job is seldom mended sooner.
const REST: Duration = Duration::from_secs(3600);

pub(super) struct Worker<'a> {
    database: &'a Database,
    name: String,
    config: &'a Labels,
    lease: Duration,
}

fn after(time: Duration) -> Timestamp {
    // The store keeps whole seconds, and must not round a lease down.
    Timestamp::now().checked_add(time + Duration::from_secs(1)).unwrap_or(Timestamp::MAX)
}

impl<'a> Worker<'a> {
    pub fn new(database: &'a Database, lab: &'a LabSettings) -> Self {
        // Containers share host names and process numbers.
        let (host, moment) =
            (sysinfo::System::host_name().unwrap_or_default(), Timestamp::now().subsec_nanosecond());
        let name = format!("{host}-{}-{moment:x}", std::process::id());
        Self { database, name, config: &lab.config, lease: lab.lease.unwrap_or(DEFAULT_LEASE) }
    }

    pub fn take(
        &self,
        analysis: &Analysis,
        settings: &Settings,
        failed: &BTreeSet<IncidentId>,
    ) -> Result<Option<Task>> {
        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        let view = View::open(&store)?;
        let ledger = view.ledger(&store)?;
        let jobs = queue(&view, &ledger, &store.leases()?, self.config, settings);
        let mut free =
            jobs.iter().filter(|job| job.state == JobState::Pending && !failed.contains(&job.incident));
        let found = free.find_map(|job| {
            Some((
                job,
                Task::of_job(
                    &view,
                    &ledger,
                    ledger.get(job.incident)?,
                    (job.kind, job.own_config.as_ref()?),
                    analysis,
                )?,
            ))
        });
        let Some((job, task)) = found else { return Ok(None) };
        let (worker, remark) = (Some(self.name.clone()), job.kind.as_str().into());
        store.set_lease(
            job.incident,
            &Lease { worker, expires_at: after(self.lease), failures: job.failures, remark },
        )?;
        store.commit()?;
        Ok(Some(task))
    }

    /// One that has run out is still its own until another worker takes it.
    pub fn own_lease(&self, store: &Transaction, incident: IncidentId) -> Result<Option<Lease>> {
        Ok(store.leases()?.remove(&incident).filter(|lease| lease.worker.as_ref() == Some(&self.name)))
    }

    fn edit(&self, incident: IncidentId, edit: impl FnOnce(Lease) -> Option<Lease>) -> Result<()> {
        let mut store = self.database.open(IfMissing::Fail)?;
        let store = store.write()?;
        match self.own_lease(&store, incident)?.map(edit) {
            Some(Some(lease)) => store.set_lease(incident, &lease)?,
            Some(None) => store.end_lease(incident)?,
            None => {}
        }
        Ok(store.commit()?)
    }

    pub fn keeping_lease<T>(&self, incident: IncidentId, work: impl FnOnce() -> T) -> T {
        let (alive, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(self.lease / 3) == Err(RecvTimeoutError::Timeout) {
                    // A store that is busy now is asked twice more before the lease ends.
                    let _ =
                        self.edit(incident, |lease| Some(Lease { expires_at: after(self.lease), ..lease }));
                }
            });
            let _alive = alive;
            work()
        })
    }

    /// Without a failure, another worker may take the job at once.
    pub fn give_up(&self, incident: IncidentId, failure: Option<&str>) -> Result<()> {
        self.edit(incident, |lease| {
            Some(Lease {
                worker: None,
                expires_at: after(REST),
                failures: lease.failures + 1,
                remark: failure?.into(),
            })
        })
    }
}
