//! All that differs between systems. Each offers the same few names:
//!
//! - `Tree`: prepared before a process starts; dropping it ends whatever that process left running.
//! - `Meter`: started just before the process, and waits for it.
//! - `pin`: until its result is dropped, new processes keep to some CPUs.
//! - `ask_to_stop`, `kill_tree`, `lock`, `threads`, `stop_signals`, `add_arguments` and `SHELL`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(all(unix, not(target_os = "linux")))]
mod plain_unix;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as flavour;
#[cfg(all(unix, not(target_os = "linux")))]
use plain_unix as flavour;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;
