//! What Linux adds: affinity, counters, the adoption of orphans, and `/proc`.

mod counter;
mod inheritance;
mod tasks;

use std::fs;

pub use counter::Counter;
pub use inheritance::Inheritance;
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;
pub use tasks::{Orphanage, threads};

use crate::process::{Cpus, ProcessError};

const THIS_THREAD: Pid = Pid::from_raw(0);

/// Holds the CPUs that this thread had before.
pub struct Pinned(CpuSet);

/// A child inherits its affinity, so it is pinned from its first instruction.
pub fn pin(cpus: &Cpus) -> Result<Pinned, ProcessError> {
    let refusal = |cause: String| ProcessError::Pin { cpus: cpus.clone(), cause };
    let pinned = Pinned(sched_getaffinity(THIS_THREAD).map_err(|error| refusal(error.to_string()))?);
    let mut wanted = CpuSet::new();
    cpus.iter().try_for_each(|cpu| wanted.set(cpu)).map_err(|error| refusal(error.to_string()))?;
    // The kernel quietly leaves out the CPUs that it cannot give.
    let given = sched_setaffinity(THIS_THREAD, &wanted).and_then(|()| sched_getaffinity(THIS_THREAD));
    match cpus.iter().find(|&cpu| given.and_then(|given| given.is_set(cpu)) != Ok(true)) {
        Some(cpu) => Err(refusal(format!("CPU {cpu} does not exist, or this process may not use it"))),
        None => Ok(pinned),
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = sched_setaffinity(THIS_THREAD, &self.0);
    }
}

/// Of stepwatch itself.
struct Status(String);

impl Status {
    fn read() -> Self {
        Self(fs::read_to_string("/proc/self/status").unwrap_or_default())
    }

    fn field(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
    }

    fn bytes(&self, name: &str) -> Option<u64> {
        self.field(name)?.parse().ok().map(|kibibytes: u64| kibibytes << 10)
    }
}

pub fn is_ignored(signal: i32) -> bool {
    let mask = Status::read().field("SigIgn:").and_then(|mask| u64::from_str_radix(mask, 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
