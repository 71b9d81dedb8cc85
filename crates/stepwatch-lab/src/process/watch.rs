//! A thread that minds the clock and Ctrl-C, so that the measuring thread can sleep until the process ends.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::{Ending, Interrupt, Launch, ThreadTime, platform};

/// Quicker than a person notices, and too rare to disturb a benchmark.
pub(super) const PAUSE: Duration = Duration::from_millis(50);
/// The kernel's own count of a thread's time is no finer.
const SHORT_PAUSE: Duration = Duration::from_millis(10);
/// From here on, what a thread does in its last [`PAUSE`] hardly matters.
const LONG_RUN: Duration = Duration::from_secs(2);

pub(super) struct Watched {
    /// Why the process was ended, if it was.
    pub stopped: Option<Ending>,
    pub threads: Vec<ThreadTime>,
}

/// `run` announces its process's id and start, and returns when that has ended.
pub(super) fn during<T>(
    launch: &Launch,
    interrupt: &Interrupt,
    run: impl FnOnce(&dyn Fn(u32, Instant)) -> T,
) -> io::Result<(T, Watched)> {
    let process = &OnceLock::new();
    let (running, ended) = mpsc::channel::<()>();
    let watch = move || {
        let (mut stopped, mut threads) = (None, BTreeMap::new());
        let mut pause = if launch.samples_threads { SHORT_PAUSE } else { PAUSE };
        pause = pause.min(launch.time_limit.unwrap_or(PAUSE));
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let Some(&(id, started)): Option<&(u32, Instant)> = process.get() else { continue };
            let elapsed = started.elapsed();
            let timed_out = launch.time_limit.filter(|&limit| elapsed >= limit).map(Ending::TimedOut);
            stopped = timed_out.or(interrupt.is_set().then_some(Ending::Interrupted));
            if stopped.is_some() {
                platform::kill_tree(id);
                break;
            }
            if launch.samples_threads {
                threads.extend(platform::threads(id).into_iter().map(|thread| (thread.id, thread)));
            }
            pause = if launch.samples_threads && elapsed < LONG_RUN { SHORT_PAUSE } else { PAUSE };
            pause = pause.min(launch.time_limit.map_or(PAUSE, |limit| limit - elapsed));
        }
        Watched { stopped, threads: threads.into_values().collect() }
    };
    thread::scope(|scope| {
        let (ready, is_ready) = mpsc::channel();
        let watcher = thread::Builder::new().spawn_scoped(scope, move || {
            let _ = ready.send(());
            watch()
        })?;
        // Otherwise the thread's start would compete with the process's.
        let _ = is_ready.recv();
        let result = run(&|id, started| _ = process.set((id, started)));
        drop(running);
        Ok((result, watcher.join().map_err(|_| io::Error::other("its watcher failed"))?))
    })
}
