//! Process groups and `getrusage`, which Linux and macOS share.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Instant;

use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg};
use nix::sys::resource::{self, UsageWho, getrusage};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use wait4::Wait4;

use super::flavour;
pub use super::flavour::{pin, threads};
use crate::process::{Cpus, Ending, Finished, Launch, ProcessError, Usage};

pub const SHELL: [&str; 2] = ["/bin/sh", "-c"];

pub fn add_arguments(command: &mut Command, launch: &Launch) {
    command.args(&launch.arguments);
}

pub fn stop_signals() -> Vec<i32> {
    // `nohup` must keep working.
    let hangup = (!flavour::is_ignored(SIGHUP)).then_some(SIGHUP);
    [SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hangup).collect()
}

pub fn ask_to_stop(id: u32) {
    let _ = kill(Pid::from_raw(id as i32), Signal::SIGTERM);
}

pub fn kill_tree(id: u32) {
    let leader = Pid::from_raw(id as i32);
    let _ = killpg(leader, Signal::SIGKILL);
    // It may have left its own group.
    let _ = kill(leader, Signal::SIGKILL);
}

pub type Lock = Flock<File>;

/// There is none while another process holds it.
pub fn lock(path: &Path) -> io::Result<Option<Lock>> {
    match Flock::lock(File::create(path)?, FlockArg::LockExclusiveNonblock) {
        Ok(lock) => Ok(Some(lock)),
        Err((_, Errno::EWOULDBLOCK)) => Ok(None),
        Err((_, error)) => Err(error.into()),
    }
}

pub struct Tree {
    group: Cell<Option<Pid>>,
    _orphans: flavour::Orphanage,
}

impl Tree {
    pub fn prepare(command: &mut Command, _: Option<&Cpus>) -> Result<Self, ProcessError> {
        command.process_group(0);
        Ok(Self { group: Cell::new(None), _orphans: flavour::Orphanage::open() })
    }

    pub fn adopt(&self, child: &Child) {
        self.group.set(Some(Pid::from_raw(child.id() as i32)));
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if let Some(group) = self.group.get() {
            let _ = killpg(group, Signal::SIGKILL);
        }
    }
}

pub struct Meter {
    before: Option<resource::Usage>,
    instructions: Option<flavour::Counter>,
    inheritance: flavour::Inheritance,
}

impl Meter {
    pub fn start(command: &mut Command, launch: &Launch) -> Self {
        let inheritance = flavour::Inheritance::lessen(command, launch.shows_small_peak);
        let before = getrusage(UsageWho::RUSAGE_CHILDREN).ok();
        Self { before, instructions: flavour::Counter::of_instructions(), inheritance }
    }

    pub fn wait(self, child: &mut Child, started: Instant) -> io::Result<Finished> {
        let used = loop {
            match child.wait4() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                used => break used?,
            }
        };
        let wall = started.elapsed();
        let after = getrusage(UsageWho::RUSAGE_CHILDREN).ok();
        let added = |count: fn(&resource::Usage) -> std::ffi::c_long| {
            u64::try_from(count(after.as_ref()?) - count(self.before.as_ref()?)).ok()
        };
        let peak = used.rusage.maxrss;
        let is_hidden = peak <= self.inheritance.peak();
        let usage = Usage {
            wall,
            user: used.rusage.utime,
            system: used.rusage.stime,
            peak_memory: (!is_hidden).then_some(peak),
            peak_memory_below: is_hidden.then_some(peak),
            minor_faults: added(resource::Usage::minor_page_faults),
            major_faults: added(resource::Usage::major_page_faults),
            voluntary_switches: added(resource::Usage::voluntary_context_switches),
            involuntary_switches: added(resource::Usage::involuntary_context_switches),
            instructions: self.instructions.and_then(flavour::Counter::read),
            threads: Vec::new(),
        };
        let signalled = || Ending::Signalled(used.status.signal().unwrap_or(0));
        Ok(Finished { ending: used.status.code().map_or_else(signalled, Ending::Exited), usage })
    }
}
