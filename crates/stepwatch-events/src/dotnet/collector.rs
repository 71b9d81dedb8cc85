//! Events in order of time into collections, by the rules of TraceEvent's `TraceManagedProcess.cs`.
//!
//! A pause runs from the request to suspend until the threads have restarted. A background collection has
//! two, and others may run while it does.

use std::collections::HashMap;

use super::events::{GcEvent, Purpose};
use super::table::{BACKGROUND, Field, Table};

#[derive(Default)]
pub(super) struct Collector {
    pub table: Table,
    /// By the thread that asked. Several may be waiting for their turn.
    suspensions: HashMap<u64, Suspension>,
    /// The thread whose suspension is in force.
    suspender: Option<u64>,
    blocking: Option<Running>,
    background: Option<Running>,
    /// The row to which the next heap statistics belong.
    ended: Option<usize>,
    last: Option<Running>,
    /// Collections that the numbering skips.
    pub missing: u64,
}

#[derive(Clone, Copy)]
struct Running {
    row: usize,
    number: u32,
    start: f64,
}

struct Suspension {
    purpose: Purpose,
    start: f64,
    /// When all threads had stopped.
    reached: Option<f64>,
    /// The row that the pause is charged to, and since when.
    charged: Option<(usize, f64)>,
}

/// More waiting threads than this are ones whose restart was lost.
const MOST_SUSPENSIONS: usize = 1024;

impl Collector {
    pub fn take(&mut self, time: f64, thread: u64, event: GcEvent) {
        let current = self.blocking.or(self.background).map(|running| running.row);
        match event {
            GcEvent::Suspend(purpose) => {
                if self.suspensions.len() >= MOST_SUSPENSIONS {
                    self.suspensions.clear();
                }
                self.suspensions
                    .insert(thread, Suspension { purpose, start: time, reached: None, charged: None });
            }
            GcEvent::Suspended => {
                self.suspender = Some(thread);
                self.suspensions.entry(thread).and_modify(|it| it.reached = Some(time));
            }
            GcEvent::Restarted => self.restart(time, thread),
            GcEvent::Start { number, generation, reason, kind } => {
                self.start(time, number, generation, reason, kind)
            }
            GcEvent::End { number } => {
                let ended = self.blocking.take_if(|it| it.number == number);
                let ended = ended.or_else(|| self.background.take_if(|it| it.number == number));
                self.ended = ended.map(|it| it.row);
                ended.inspect(|it| self.table.add(it.row, Field::Duration, time - it.start));
            }
            GcEvent::HeapStats { size, promoted, pinned } => {
                let Some(row) = self.ended.take() else { return };
                self.table.add(row, Field::HeapAfter, size);
                self.table.add(row, Field::Promoted, promoted);
                self.table.add(row, Field::Pinned, pinned);
            }
            GcEvent::GlobalHistory { generation, compacts } => {
                current.inspect(|&row| self.table.settle(row, generation, compacts));
            }
            GcEvent::HeapHistory { size_before, fragmentation } => {
                let Some(row) = current else { return };
                self.table.add(row, Field::HeapBefore, size_before);
                self.table.add(row, Field::Fragmentation, fragmentation);
            }
            GcEvent::Loss => {
                // Its restart may be among them, and the next one would then seem to end a very long pause.
                self.suspensions.remove(&thread);
                (self.blocking, self.ended) = (None, None);
            }
        }
    }

    fn start(&mut self, time: f64, number: u32, generation: u32, reason: u32, kind: u32) {
        if self.last.is_some_and(|last| last.number == number) {
            return;
        }
        let Some(row) = self.table.push(generation, reason, kind) else { return };
        let running = Running { row, number, start: time };
        if let Some(last) = self.last.replace(running) {
            self.table.add(row, Field::Interval, time - last.start);
            self.missing += u64::from(number.saturating_sub(last.number).saturating_sub(1));
        }
        let background = self.background.map(|it| it.row);
        *(if kind == BACKGROUND { &mut self.background } else { &mut self.blocking }) = Some(running);
        let Some(suspension) = self.suspender.and_then(|thread| self.suspensions.get_mut(&thread)) else {
            return;
        };
        let waited = suspension.reached.unwrap_or(time) - suspension.start;
        // A second collection within one pause is charged from its own start.
        let (since, waited) = match suspension.charged {
            None => (suspension.start, waited),
            Some((first, since)) => {
                self.table.add(
                    first,
                    Field::Pause,
                    if Some(first) == background { waited } else { time - since },
                );
                (time, 0.0)
            }
        };
        self.table.add(row, Field::Suspension, waited);
        suspension.charged = Some((row, since));
    }

    fn restart(&mut self, time: f64, thread: u64) {
        let Some(Suspension { purpose, start, reached, charged }) = self.suspensions.remove(&thread) else {
            return;
        };
        match (charged, self.background) {
            (Some((row, since)), _) => self.table.add(row, Field::Pause, time - since),
            (None, Some(Running { row, .. })) if purpose == Purpose::Preparation => {
                self.table.add(row, Field::Pause, time - start);
                self.table.add(row, Field::Suspension, reached.unwrap_or(start) - start);
            }
            _ => {}
        }
    }
}
