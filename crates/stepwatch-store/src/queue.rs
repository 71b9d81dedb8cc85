//! Admits a few threads at a time, in the order in which they came.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use crate::error::{Result, StoreError};

pub(crate) struct Queue {
    room: usize,
    /// Each thread with its number of places. The first `room` of them are inside.
    threads: Mutex<VecDeque<(ThreadId, usize)>>,
    moved: Condvar,
}

/// Dropping it lets the next thread in.
pub(crate) struct Place {
    queue: Arc<Queue>,
    thread: ThreadId,
}

impl Queue {
    pub fn admitting(room: usize) -> Arc<Self> {
        Arc::new(Self { room, threads: Mutex::default(), moved: Condvar::new() })
    }

    /// A thread that is inside already gets another place at once.
    pub fn enter(self: &Arc<Self>, wait: Duration) -> Result<Place> {
        let place = Place { queue: self.clone(), thread: thread::current().id() };
        let mut threads = self.threads();
        match threads.iter_mut().find(|(thread, _)| *thread == place.thread) {
            Some((_, places)) => *places += 1,
            None => threads.push_back((place.thread, 1)),
        }
        let is_outside = |threads: &mut VecDeque<(ThreadId, usize)>| {
            threads.iter().take(self.room).all(|(thread, _)| *thread != place.thread)
        };
        let (threads, outcome) =
            self.moved.wait_timeout_while(threads, wait, is_outside).unwrap_or_else(PoisonError::into_inner);
        drop(threads);
        if outcome.timed_out() { Err(StoreError::Busy { waited: wait }) } else { Ok(place) }
    }

    fn threads(&self) -> MutexGuard<'_, VecDeque<(ThreadId, usize)>> {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.threads().retain_mut(|(thread, places)| {
            *places -= usize::from(*thread == self.thread);
            *places > 0
        });
        self.queue.moved.notify_all();
    }
}
