//! Measuring programs. Internal to stepwatch: this API may change in any release.
//!
//! The [`engine`] decides what runs next and when to stop. [`bench`] does one run, by [`process`] and
//! [`output`]. [`versus`] joins them for two commands.

pub mod bench;
pub mod engine;
pub mod output;
pub mod process;
pub mod versus;
pub mod warnings;
