//! Measuring programs. Internal to stepwatch: this API may change in any release.

pub mod output;
pub mod process;
