//! Processes and threads, as `/proc` shows them.

use std::fs;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::prctl::set_child_subreaper;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
use nix::unistd::{Pid, getpgrp};

use crate::process::ThreadTime;

/// `USER_HZ` is 100 on every architecture that Rust supports.
const TICK_MILLISECONDS: u64 = 10;

/// While it is open, a descendant that loses its parent becomes stepwatch's child, even from a session of
/// its own. Closing it ends them.
pub struct Orphanage {
    spared: Vec<Pid>,
}

impl Orphanage {
    pub fn open() -> Self {
        let _ = set_child_subreaper(true);
        Self { spared: children_in_other_groups() }
    }
}

impl Drop for Orphanage {
    fn drop(&mut self) {
        // Each generation that dies hands down the next.
        loop {
            let mut orphans = children_in_other_groups();
            orphans.retain(|orphan| !self.spared.contains(orphan));
            if orphans.is_empty() {
                break;
            }
            for orphan in orphans {
                if kill(orphan, Signal::SIGKILL).and_then(|()| waitpid(orphan, None)).is_err() {
                    self.spared.push(orphan);
                }
            }
        }
        let _ = set_child_subreaper(false);
    }
}

/// Those in stepwatch's own group are its helpers, such as git.
fn children_in_other_groups() -> Vec<Pid> {
    let without_effect = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
    if waitid(Id::All, without_effect) == Err(Errno::ECHILD) {
        return Vec::new();
    }
    let (parent, group) = (u64::from(std::process::id()), getpgrp().as_raw() as u64);
    let is_wanted = |id: &u32| {
        Stat::read(&format!("/proc/{id}")).is_some_and(|stat| stat.parent == parent && stat.group != group)
    };
    ids_in("/proc").filter(is_wanted).map(|id| Pid::from_raw(id as i32)).collect()
}

/// Of a process and its descendants.
pub fn threads(root: u32) -> Vec<ThreadTime> {
    let (mut threads, mut processes) = (Vec::new(), vec![root]);
    while let Some(process) = processes.pop() {
        for id in ids_in(&format!("/proc/{process}/task")) {
            let folder = format!("/proc/{process}/task/{id}");
            let numbers = |file: &str| -> Vec<u64> {
                let text = fs::read_to_string(format!("{folder}/{file}")).unwrap_or_default();
                text.split_whitespace().filter_map(|number| number.parse().ok()).collect()
            };
            let Some(Stat { name, user, system, .. }) = Stat::read(&folder) else { continue };
            let waiting = numbers("schedstat").get(1).copied().map(Duration::from_nanos);
            threads.push(ThreadTime { process, id, name, user, system, waiting });
            processes.extend(numbers("children").into_iter().map(|child| child as u32));
        }
    }
    threads
}

fn ids_in(folder: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

struct Stat {
    name: String,
    parent: u64,
    group: u64,
    user: Duration,
    system: Duration,
}

impl Stat {
    fn read(folder: &str) -> Option<Self> {
        let bytes = fs::read(format!("{folder}/stat")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        // The name may hold spaces and brackets itself.
        let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| rest.split_whitespace().nth(number - 3)?.parse::<u64>().ok();
        let time = |number| field(number).map(|ticks| Duration::from_millis(ticks * TICK_MILLISECONDS));
        Some(Self {
            name: name.into(),
            parent: field(4)?,
            group: field(5)?,
            user: time(14)?,
            system: time(15)?,
        })
    }
}
