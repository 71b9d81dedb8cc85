//! Estimators, tests, segmentation and modes: numbers in, numbers out. Internal to stepwatch: this
//! API may change in any release.

mod factors;
mod machines;
mod modes;
mod rank;
pub mod robust;
pub mod samples;
mod scale;
mod shifts;
mod t_test;
mod wander;

pub use factors::RunFactors;
pub use machines::machine_offsets;
pub use modes::{Cluster, find_modes};
pub use scale::{Scale, tick};
pub use shifts::{
    LEAST_EVIDENCE, Profile, Segmentation, Sensitivity, Shift, ShiftKind, WindowSearch, confirm_step,
    find_shifts, find_shifts_with, locate_step,
};
pub use t_test::{Moments, TTest, t_critical};
pub use wander::wander;

/// Changes whenever the code of this crate does.
pub const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash"));
