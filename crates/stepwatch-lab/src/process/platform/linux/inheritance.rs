//! A child's peak memory starts at the size that it had before its `exec`. After `posix_spawn` that is all of
//! stepwatch, with its code. After `fork` it is only the data.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::Status;

/// The kernel keeps a process's size in counters for each CPU, which it sums only now and then.
const SIZE_ERROR: u64 = 512 << 10;
/// The code that a forked child runs on its way to `exec`.
const TOUCHED_CODE: u64 = 512 << 10;
/// With more data a fork gains little, and each megabyte adds some 25 µs to the run.
const MOST_FORKED: u64 = 8 << 20;
/// What a group is called in a namespace that does not map it. It cannot be set.
const UNMAPPED_GROUP: u32 = 65534;

pub enum Inheritance {
    Whole,
    Data(u64),
}

impl Inheritance {
    pub fn lessen(command: &mut Command, may_fork: bool) -> Self {
        if let Some((data, group)) = may_fork.then(data_and_group).flatten() {
            // It changes nothing, but `posix_spawn` cannot do it, so the standard library forks.
            command.gid(group);
            return Self::Data(data);
        }
        // Lowers stepwatch's peak to its present size.
        let _ = fs::write("/proc/self/clear_refs", "5");
        Self::Whole
    }

    /// The most that even the smallest child may be said to have had.
    pub fn peak(&self) -> u64 {
        match self {
            Self::Whole => Status::read().bytes("VmHWM:").map_or(0, |size| size + SIZE_ERROR),
            Self::Data(size) => size + TOUCHED_CODE + SIZE_ERROR,
        }
    }
}

fn data_and_group() -> Option<(u64, u32)> {
    let status = Status::read();
    let (data, group) = (status.bytes("RssAnon:")?, status.field("Gid:")?.parse().ok()?);
    (data <= MOST_FORKED && group != UNMAPPED_GROUP).then_some((data, group))
}
