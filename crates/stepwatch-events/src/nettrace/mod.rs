//! The NetTrace container, versions 4 to 6, after `NetTraceFormat.md` and `NetTraceFormat_v5.md` of
//! microsoft/perfview. It passes on the runtime's events in the file's order, and knows none of them.

mod bytes;
mod framing;
mod rows;
mod tables;

use std::io::Read;

pub(crate) use self::bytes::{Bytes, Fault, Result};
use self::framing::{Block, Blocks, Kind, MAGIC, SERIALIZER};
use self::rows::Rows;
use self::tables::Tables;
use crate::input::unreadable;

/// An event of the runtime's own provider.
pub(crate) struct Event<'a> {
    /// Its `value` in the runtime's manifest.
    pub number: u32,
    /// Nanoseconds since the trace began.
    pub time: f64,
    pub process: u64,
    pub thread: u64,
    pub pointer_bytes: usize,
    pub payload: Bytes<'a>,
}

pub(crate) trait Listener {
    fn event(&mut self, event: Event) -> Result<()>;
    /// The thread's events just before this time are missing.
    fn loss(&mut self, process: u64, thread: u64, time: f64);
    /// Every event from here on is later than all so far.
    fn sequence_point(&mut self);
}

/// What a trace lacks.
pub(crate) struct Gaps {
    pub lost_events: u64,
    /// The length of a file that stops before its closing mark.
    pub cut_at: Option<u64>,
}

#[derive(Clone, Copy)]
struct Clock {
    start: u64,
    nanoseconds_per_tick: f64,
    pointer_bytes: usize,
}

/// Also true of the format before NetTrace, so that it gets an error of its own.
pub(crate) fn is_trace(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || head.starts_with(SERIALIZER)
}

pub(crate) fn read(input: impl Read, listener: &mut impl Listener) -> std::result::Result<Gaps, String> {
    let mut reader = Reader { listener, tables: Tables::default(), clock: None };
    let damaged =
        |offset, problem: &str| format!("byte {offset}: the trace is damaged ({problem}); copy it again");
    let cut_at = match reader.read(input) {
        Ok(()) => None,
        Err(Fault::CutShort(offset)) if reader.clock.is_some() => Some(offset),
        Err(Fault::CutShort(offset)) => {
            return Err(format!("byte {offset}: the trace ends within its header"));
        }
        Err(Fault::Overrun(offset)) => {
            return Err(damaged(offset, "a field runs past the end of its block or event"));
        }
        Err(Fault::Damaged(offset, problem)) => return Err(damaged(offset, &problem)),
        Err(Fault::Unsupported(problem)) => return Err(problem),
        Err(Fault::Io(offset, error)) => return Err(format!("byte {offset}: {}", unreadable(&error))),
    };
    Ok(Gaps { lost_events: reader.tables.lost, cut_at })
}

struct Reader<'a, L> {
    listener: &'a mut L,
    tables: Tables,
    clock: Option<Clock>,
}

impl<L: Listener> Reader<'_, L> {
    fn read(&mut self, input: impl Read) -> Result<()> {
        let mut blocks = Blocks::open(input)?;
        let is_version_6 = blocks.is_version_6;
        while let Some(block) = blocks.next()? {
            match self.block(&block, is_version_6) {
                Ok(()) | Err(Fault::Overrun(_)) if !block.is_whole => {
                    return Err(Fault::CutShort(blocks.offset));
                }
                Ok(()) if self.tables.is_overfull() => {
                    return Err(block.bytes.damaged("it has too many threads or types"));
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn block(&mut self, &Block { kind, bytes, .. }: &Block, is_version_6: bool) -> Result<()> {
        match (kind, self.clock) {
            (Kind::Trace, _) => clock(bytes).map(|clock| self.clock = Some(clock)),
            (_, None) => Err(bytes.damaged("a block comes before the trace's header")),
            (Kind::Events, Some(clock)) => self.events(Rows::new(bytes, is_version_6)?, clock),
            (Kind::Metadata, _) => self.tables.read_metadata(bytes, is_version_6),
            (Kind::Threads, _) => self.tables.read_threads(bytes),
            (Kind::RemovedThreads, _) => self.tables.read_removed_threads(bytes),
            (Kind::SequencePoint, _) => {
                self.listener.sequence_point();
                self.tables.read_sequence_point(bytes, is_version_6)
            }
            (Kind::Other, _) => Ok(()),
        }
    }

    fn events(&mut self, mut rows: Rows, clock: Clock) -> Result<()> {
        while let Some((header, payload)) = rows.next()? {
            let time =
                header.ticks.wrapping_sub(clock.start).cast_signed() as f64 * clock.nanoseconds_per_tick;
            let (thread, pointer_bytes) = (header.thread, clock.pointer_bytes);
            let process = self.tables.processes.get(&thread).copied().unwrap_or(0);
            if self.tables.count(header.capture_thread, header.sequence) {
                self.listener.loss(process, header.capture_thread, time);
            }
            match self.tables.types.get(&header.metadata) {
                Some(&Some(number)) => {
                    self.listener.event(Event { number, time, process, thread, pointer_bytes, payload })?;
                }
                Some(None) => {}
                None => {
                    return Err(
                        payload.damaged(format!("an event has the undefined type {}", header.metadata))
                    );
                }
            }
        }
        Ok(())
    }
}

fn clock(mut bytes: Bytes) -> Result<Clock> {
    let _date = bytes.take(16)?;
    let (place, start, frequency, pointer_bytes) = (bytes, bytes.u64()?, bytes.u64()?, bytes.u32()?);
    if frequency == 0 || ![4, 8].contains(&pointer_bytes) {
        return Err(place.damaged(format!(
            "its clock ticks at {frequency} Hz and its pointers have {pointer_bytes} bytes"
        )));
    }
    Ok(Clock { start, nanoseconds_per_tick: 1e9 / frequency as f64, pointer_bytes: pointer_bytes as usize })
}
