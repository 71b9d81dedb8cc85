//! A job object holds the tree together. Times and memory are those of the first process alone.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use signal_hook::consts::{SIGBREAK, SIGINT, SIGTERM};
use wait4::Wait4;
use win32job::{ExtendedLimitInfo, Job};

use crate::process::{Cpus, Ending, Finished, Launch, ProcessError, ThreadTime, Usage};

pub const SHELL: [&str; 2] = ["cmd", "/C"];

/// Keeps Ctrl-C from the process, whose death by it would pass for a failure.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

pub fn add_arguments(command: &mut Command, launch: &Launch) {
    match &launch.arguments[..] {
        // `cmd` does not follow the usual rules of quoting. With `/S` it only drops the outer quotes.
        [flag, line] if launch.program == SHELL[0] && flag == SHELL[1] => {
            command.raw_arg(format!("/S /C \"{}\"", line.to_string_lossy()))
        }
        arguments => command.args(arguments),
    };
}

pub fn stop_signals() -> Vec<i32> {
    vec![SIGINT, SIGTERM, SIGBREAK]
}

/// The console has told the child too.
pub fn ask_to_stop(_: u32) {}

pub fn kill_tree(id: u32) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/T", "/F", "/PID", &id.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    let _ = taskkill.status();
}

/// Only checks: it is the job that pins.
pub fn pin(cpus: &Cpus) -> Result<(), ProcessError> {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(usize::BITS as usize);
    match cpus.iter().find(|&cpu| cpu >= count) {
        Some(cpu) => Err(ProcessError::Pin { cpus: cpus.clone(), cause: format!("there is no CPU {cpu}") }),
        None => Ok(()),
    }
}

pub fn threads(_: u32) -> Vec<ThreadTime> {
    Vec::new()
}

pub type Lock = File;

/// There is none while another process holds it.
pub fn lock(path: &Path) -> io::Result<Option<Lock>> {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match File::options().write(true).create(true).truncate(false).share_mode(0).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        file => file.map(Some),
    }
}

pub struct Tree(Job);

impl Tree {
    pub fn prepare(command: &mut Command, cpus: Option<&Cpus>) -> Result<Self, ProcessError> {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
        let mut limits = ExtendedLimitInfo::new();
        limits.limit_kill_on_job_close();
        if let Some(cpus) = cpus {
            pin(cpus)?;
            limits.limit_affinity(cpus.iter().map(|cpu| 1_usize << cpu).sum());
        }
        Ok(Self(Job::create_with_limit_info(&limits).map_err(io::Error::other)?))
    }

    pub fn adopt(&self, child: &Child) {
        // This fails for a process that has ended already.
        let _ = self.0.assign_process(child.as_raw_handle() as isize);
    }
}

pub struct Meter;

impl Meter {
    pub fn start(_: &mut Command, _: &Launch) -> Self {
        Self
    }

    pub fn wait(self, child: &mut Child, started: Instant) -> io::Result<Finished> {
        let used = child.wait4()?;
        let usage = Usage {
            wall: started.elapsed(),
            user: used.rusage.utime,
            system: used.rusage.stime,
            peak_memory: Some(used.rusage.maxrss).filter(|&peak| peak > 0),
            ..Usage::default()
        };
        Ok(Finished { ending: Ending::Exited(used.status.code().unwrap_or(-1)), usage })
    }
}
