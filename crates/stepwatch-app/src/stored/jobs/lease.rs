//! Holds a job for as long as its worker lives.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use stepwatch_model::{IncidentId, Timestamp};

use super::Board;
use crate::LabSettings;
use crate::stored::Result;
use crate::stored::memory::locked;
use crate::wire::{Claim, Release, Renewal, Task};

const DEFAULT_LEASE: Duration = Duration::from_secs(300);
/// How often the incident's page may learn what the worker is doing. Saying so competes with the benchmark.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Worker<'a> {
    board: &'a dyn Board,
    pub name: String,
    lab: &'a LabSettings,
    lease: Duration,
}

impl<'a> Worker<'a> {
    pub fn new(board: &'a dyn Board, lab: &'a LabSettings) -> Self {
        // Containers share host names and process numbers.
        let (host, moment) =
            (sysinfo::System::host_name().unwrap_or_default(), Timestamp::now().subsec_nanosecond());
        let name = format!("{host}-{}-{moment:x}", std::process::id());
        Self { board, name, lab, lease: lab.lease.unwrap_or(DEFAULT_LEASE) }
    }

    pub fn take(&self, passed_over: &BTreeSet<IncidentId>) -> Result<Option<Task>> {
        self.board.claim(&Claim {
            worker: self.name.clone(),
            lease_seconds: self.lease.as_secs_f64(),
            config: self.lab.config.clone(),
            passed_over: passed_over.iter().map(|id| id.0).collect(),
        })
    }

    /// `status` is what the work says that it is doing.
    pub fn keeping_lease<T>(&self, incident: u32, status: &Mutex<String>, work: impl FnOnce() -> T) -> T {
        let (alive, ended) = mpsc::channel::<()>();
        // A store that is busy at one renewal is asked twice more before the lease ends.
        let interval = self.lease / 3;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut told, mut renewed) = (String::new(), Instant::now());
                while ended.recv_timeout(interval.min(PROGRESS_INTERVAL)) == Err(RecvTimeoutError::Timeout) {
                    let progress = locked(status).clone();
                    if progress != told || renewed.elapsed() >= interval {
                        let renewal = Renewal {
                            worker: self.name.clone(),
                            lease_seconds: self.lease.as_secs_f64(),
                            progress,
                        };
                        let asked = Instant::now();
                        if self.board.renew(incident, &renewal).is_ok() {
                            (told, renewed) = (renewal.progress, asked);
                        }
                    }
                }
            });
            let _alive = alive;
            work()
        })
    }

    pub fn give_up(&self, incident: u32, failure: Option<String>) -> Result<()> {
        self.board.release(incident, &Release { worker: self.name.clone(), failure })
    }
}
