//! Runs one fresh process to its end, and says what it used.

mod cpus;
mod interrupt;
mod launch;
mod platform;
mod watch;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io};

pub use cpus::Cpus;
pub use interrupt::Interrupt;
pub use launch::{Launch, quoted};
pub(crate) use platform::{Lock, lock};
use stepwatch_model::Unit;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
    Interrupted,
}

/// Of the process and of every descendant that was waited for. `None` is what the system cannot tell.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Usage {
    pub wall: Duration,
    pub user: Duration,
    pub system: Duration,
    /// In bytes, of the largest process. Linux starts a child's peak at what it has of its parent, so there is
    /// none for a program smaller than that: see [`Launch::shows_small_peak`].
    pub peak_memory: Option<u64>,
    /// What the peak is known not to exceed, where it is hidden in that way.
    pub peak_memory_below: Option<u64>,
    pub minor_faults: Option<u64>,
    pub major_faults: Option<u64>,
    pub voluntary_switches: Option<u64>,
    pub involuntary_switches: Option<u64>,
    /// Retired in user mode.
    pub instructions: Option<u64>,
    /// Empty unless [`Launch::samples_threads`].
    pub threads: Vec<ThreadTime>,
}

/// A thread as it was last seen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ThreadTime {
    pub process: u32,
    pub id: u32,
    pub name: String,
    pub user: Duration,
    pub system: Duration,
    /// Ready to run, but without a CPU.
    pub waiting: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finished {
    pub ending: Ending,
    pub usage: Usage,
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot start `{program}`: {cause}")]
    Start { program: String, cause: String },
    #[error("cannot write {}: {cause}", path.display())]
    Capture { path: PathBuf, cause: io::Error },
    #[error("cannot pin to CPU {cpus}: {cause}")]
    Pin { cpus: Cpus, cause: String },
    #[error("lost track of a process: {0}")]
    Wait(#[from] io::Error),
}

/// The system counts usage and adopts orphans for stepwatch as a whole, so runs must not overlap.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// When this returns, nothing that the process started is left running.
pub fn run(launch: &Launch, interrupt: &Interrupt) -> Result<Finished, ProcessError> {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    if interrupt.is_set() {
        return Ok(Finished { ending: Ending::Interrupted, usage: Usage::default() });
    }
    let mut command = launch.command()?;
    let tree = platform::Tree::prepare(&mut command, launch.cpus.as_ref())?;
    let (finished, watched) = watch::during(launch, interrupt, |announce| {
        let _pinned = launch.cpus.as_ref().map(platform::pin).transpose()?;
        let meter = platform::Meter::start(&mut command, launch);
        let started = Instant::now();
        let mut child = command.spawn().map_err(|cause| launch.why_not_started(&cause))?;
        tree.adopt(&child);
        announce(child.id(), started);
        Ok::<_, ProcessError>(meter.wait(&mut child, started)?)
    })?;
    let Finished { ending, usage } = finished?;
    // A process that ended well just as it was to be stopped has been measured in full.
    let ending = watched.stopped.filter(|_| !ending.is_success()).unwrap_or(ending);
    Ok(Finished { ending, usage: Usage { threads: watched.threads, ..usage } })
}

/// Why processes cannot be pinned to these CPUs, before any is started.
pub fn check_pinning(cpus: &Cpus) -> Result<(), ProcessError> {
    platform::pin(cpus).map(|_pinned| ())
}

/// Whether [`Launch::samples_threads`] has any effect on this system.
pub const CAN_SAMPLE_THREADS: bool = cfg!(target_os = "linux");

impl Ending {
    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }

    pub fn exit_code(self) -> Option<i32> {
        if let Self::Exited(code) = self { Some(code) } else { None }
    }
}

/// Completes "the process ...".
impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(formatter, "exited with code {code}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(formatter, "was ended by {name}"),
                None => write!(formatter, "was ended by signal {signal}"),
            },
            Self::TimedOut(limit) => {
                write!(formatter, "timed out after {}", Unit::Nanoseconds.format(limit.as_nanos() as f64))
            }
            Self::Interrupted => formatter.write_str("was interrupted"),
        }
    }
}
