//! The user's wish to stop.

use std::process::{Child, Output};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::platform;
use super::watch::PAUSE;

/// Clones share one flag. The default is set by [`Interrupt::set`] alone.
#[derive(Debug, Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on Ctrl-C, SIGTERM and SIGHUP set the flag instead of ending stepwatch.
    pub fn on_signals() -> io::Result<Self> {
        let interrupt = Self::default();
        for signal in platform::stop_signals() {
            signal_hook::flag::register(signal, Arc::clone(&interrupt.0))?;
        }
        Ok(interrupt)
    }

    pub fn set(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// It ends early once the flag is set.
    pub fn sleep(&self, time: Duration) {
        let started = Instant::now();
        while started.elapsed() < time && !self.is_set() {
            thread::sleep(PAUSE);
        }
    }

    /// Waits for a child that cleans up after itself, and asks it to stop once the flag is set.
    pub fn wait_for(&self, child: Child) -> io::Result<Output> {
        let (id, (running, ended)) = (child.id(), mpsc::channel::<()>());
        thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                    if self.is_set() {
                        return platform::ask_to_stop(id);
                    }
                }
            });
            let _running = running;
            child.wait_with_output()
        })
    }
}
