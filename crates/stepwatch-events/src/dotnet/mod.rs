//! The garbage collections of a .NET process: its `events` are sorted by time and go through a `collector`
//! into a `table`, which gives the `metrics`.

mod collector;
mod events;
mod metrics;
mod table;
mod tracing;

use std::collections::BTreeMap;
use std::io::Read;

use self::collector::Collector;
use self::events::GcEvent;
pub(crate) use self::metrics::metric;
pub use self::metrics::{is_dotnet_metric, par_factor};
pub(crate) use self::table::Field;
use self::table::MOST_COLLECTIONS;
pub use self::tracing::{Collect, Gathered, dotnet_environment, gather_trace};
use crate::Stream;
use crate::nettrace::{self, Event, Listener};

/// The runtime writes a sequence point every 10 MB or so. Without any, the older half of this many is
/// taken as settled.
const MOST_PENDING: usize = 1 << 18;

/// Of one trace of a whole machine.
const MOST_PROCESSES: usize = 1000;

pub(crate) fn read(input: impl Read) -> Result<Stream, String> {
    let mut sorter = Sorter::default();
    let gaps = nettrace::read(input, &mut sorter)?;
    sorter.sequence_point();
    let processes = sorter.collectors.values().filter(|it| it.table.len() > 0).count();
    let busiest = sorter.collectors.into_iter().max_by_key(|(_, collector)| collector.table.len());
    let (process, Collector { table, missing, .. }) = busiest.unwrap_or_default();
    let mut stream = table.into_stream();
    stream.metrics = metrics::USUAL.into_iter().filter_map(|name| metric(&stream, name)).collect();

    let (found, lost) = (stream.len(), gaps.lost_events);
    let holes = [
        gaps.cut_at.map(|offset| {
            format!("is cut short at byte {offset}, as when a process is killed; the {found} collections before that are used")
        }),
        (lost > 0 || missing > 0).then(|| {
            format!(
                "lost {lost} events and at least {missing} whole collections, so counts and totals are too low; trace fewer \
                 events, or give the runtime a larger buffer (DOTNET_EventPipeCircularMB)"
            )
        }),
        (found == MOST_COLLECTIONS).then(|| format!("is long, so only its first {found} collections are used")),
    ];
    stream.notes.extend(holes.into_iter().flatten());
    stream.is_complete = stream.notes.is_empty();
    if processes > 1 {
        stream
            .notes
            .push(format!("holds {processes} .NET processes; process {process} collects most, and is used"));
    }
    if found == 0 {
        stream.notes.push(
            "holds no garbage collection: there was none, or it was traced without the GC keyword".into(),
        );
    }
    Ok(stream)
}

/// Each thread's events come in order, but the threads take turns in stretches.
#[derive(Default)]
struct Sorter {
    /// Time, process, thread and event.
    pending: Vec<(f64, u64, u64, GcEvent)>,
    collectors: BTreeMap<u64, Collector>,
}

impl Sorter {
    fn push(&mut self, entry: (f64, u64, u64, GcEvent)) {
        self.pending.push(entry);
        if self.pending.len() >= MOST_PENDING {
            self.release(MOST_PENDING / 2);
        }
    }

    fn release(&mut self, count: usize) {
        // Stable, since a thread may write two events in one tick.
        self.pending.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (time, process, thread, event) in self.pending.drain(..count) {
            if self.collectors.len() < MOST_PROCESSES || self.collectors.contains_key(&process) {
                self.collectors.entry(process).or_default().take(time, thread, event);
            }
        }
    }
}

impl Listener for Sorter {
    fn event(&mut self, event: Event) -> nettrace::Result<()> {
        if let Some(decoded) = GcEvent::decode(&event)? {
            self.push((event.time, event.process, event.thread, decoded));
        }
        Ok(())
    }

    fn loss(&mut self, process: u64, thread: u64, time: f64) {
        self.push((time, process, thread, GcEvent::Loss));
    }

    fn sequence_point(&mut self) {
        self.release(self.pending.len());
    }
}
