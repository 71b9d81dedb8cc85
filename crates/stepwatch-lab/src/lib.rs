//! Measuring programs. Internal to stepwatch: this API may change in any release.
//!
//! The [`engine`] decides what runs next and when to stop. [`bench`] does one run, by [`process`] and
//! [`output`]. [`versus`] joins them for two commands. A [`benchfile`] describes a whole matrix, whose runs
//! a [`record`] keeps on disk.

pub mod bench;
pub mod benchfile;
pub mod engine;
pub mod output;
pub mod process;
pub mod record;
pub mod scores;
pub mod summary;
pub mod versus;
pub mod warnings;
