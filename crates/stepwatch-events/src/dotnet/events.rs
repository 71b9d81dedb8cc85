//! The collector's events, as `ClrEtwAll.man` of dotnet/runtime lays them out. A trace does not describe
//! them, and their later versions only add fields at the end.

use crate::nettrace::{Event, Result};

#[derive(Debug, Clone, Copy)]
pub(super) enum GcEvent {
    /// A thread begins to stop all others: for a collection, for the second pause of a background one, or for
    /// something else, such as a profiler's sample.
    Suspend(Purpose),
    Suspended,
    Restarted,
    Start {
        number: u32,
        generation: u32,
        reason: u32,
        kind: u32,
    },
    End {
        number: u32,
    },
    HeapStats {
        size: f64,
        promoted: f64,
        pinned: f64,
    },
    GlobalHistory {
        generation: u32,
        compacts: bool,
    },
    /// Of one heap. Server mode has several.
    HeapHistory {
        size_before: f64,
        fragmentation: f64,
    },
    /// Not the runtime's: this thread's events were dropped.
    Loss,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Collection,
    Preparation,
    Other,
}

impl GcEvent {
    /// `None` for an event that is of no use here.
    pub fn decode(event: &Event) -> Result<Option<Self>> {
        let mut bytes = event.payload;
        Ok(Some(match event.number {
            1 => Self::Start {
                number: bytes.u32()?,
                generation: bytes.u32()?,
                reason: bytes.u32()?,
                kind: bytes.u32()?,
            },
            2 => Self::End { number: bytes.u32()? },
            3 => Self::Restarted,
            4 => heap_stats(event)?,
            8 => Self::Suspended,
            9 => Self::Suspend(match bytes.u16()? {
                1 => Purpose::Collection,
                6 => Purpose::Preparation,
                _ => Purpose::Other,
            }),
            204 => heap_history(event)?,
            205 => {
                let _budget_and_heaps = bytes.take(12)?;
                let (generation, _reductions_and_reason, mechanisms) =
                    (bytes.u32()?, bytes.take(8)?, bytes.u32()?);
                Self::GlobalHistory { generation, compacts: mechanisms & 2 != 0 }
            }
            _ => return Ok(None),
        }))
    }
}

fn heap_stats(event: &Event) -> Result<GcEvent> {
    let (mut bytes, mut size, mut promoted) = (event.payload, 0.0, 0.0);
    for _ in 0..4 {
        (size, promoted) = (size + bytes.u64()? as f64, promoted + bytes.u64()? as f64);
    }
    let (_finalization, pinned) = (bytes.take(16)?, bytes.u32()?.into());
    // .NET 5 added the pinned object heap, after two counts and the runtime's id.
    if bytes.take(10).is_ok() && !bytes.is_empty() {
        (size, promoted) = (size + bytes.u64()? as f64, promoted + bytes.u64()? as f64);
    }
    Ok(GcEvent::HeapStats { size, promoted, pinned })
}

fn heap_history(event: &Event) -> Result<GcEvent> {
    let (mut bytes, mut size_before, mut fragmentation) = (event.payload, 0.0, 0.0);
    // The runtime's id, seven pointers and six counts.
    bytes.take(2 + 7 * event.pointer_bytes + 24)?;
    for _generation in 0..bytes.u32()? {
        let mut sizes = bytes.take(10 * event.pointer_bytes)?;
        let mut next = || {
            if event.pointer_bytes == 4 {
                sizes.u32().map(f64::from)
            } else {
                sizes.u64().map(|it| it as f64)
            }
        };
        // The size before and the size after are each followed by two kinds of free space.
        size_before += next()?;
        let _ = (next()?, next()?, next()?);
        fragmentation += next()? + next()?;
    }
    Ok(GcEvent::HeapHistory { size_before, fragmentation })
}
