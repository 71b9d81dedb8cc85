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

pub use factors::RunFactors;
pub use machines::machine_offsets;
pub use modes::{Cluster, find_modes};
pub use scale::{Scale, tick};
pub use shifts::{
    Profile, Segmentation, Sensitivity, Shift, ShiftKind, confirm_step, find_shifts, locate_step,
};
pub use t_test::{Moments, TTest, t_critical};

pub static TUNE: [std::sync::atomic::AtomicU32; 40] =
    [const { std::sync::atomic::AtomicU32::new(u32::MAX) }; 40];
#[inline]
pub fn tune(i: usize, default: f32) -> f32 {
    let bits = TUNE[i].load(std::sync::atomic::Ordering::Relaxed);
    if bits == u32::MAX { default } else { f32::from_bits(bits) }
}
