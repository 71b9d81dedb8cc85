//! SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014), and the
//! Fisher-Yates shuffle.
//!
//! Seeds are promised to keep their output, so no draw here may change, nor depend on the width of `usize`.

use std::collections::hash_map::RandomState;
use std::hash::BuildHasher;

use crate::{Error, ErrorKind};

const VARIABLE: &str = "STEPWATCH_SEED";

/// 2^64 divided by the golden ratio.
const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

/// The source of fresh orders. Make one, and lend it to every call of `generate`.
///
/// Each call moves it on, so no two runs of a benchmark get the same order, and yet one seed replays them
/// all. It is not `Clone`, since a copy would repeat an order by accident. It is not fit for secrets.
///
/// ```
/// use stepwatch_inputs::{Items, Random, Weights};
///
/// let keys = Items::new(100, &Weights::even(0..100)?)?;
/// let mut random = Random::fresh();
/// let (first, second) = (keys.generate(&mut random), keys.generate(&mut random));
/// assert_ne!(first, second);
///
/// let mut replay = Random::from_seed(random.seed());
/// assert_eq!(keys.generate(&mut replay), first);
/// assert_eq!(keys.generate(&mut replay), second);
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Debug)]
pub struct Random {
    seed: u64,
    state: u64,
}

impl Random {
    /// With a new seed, which [`seed`](Self::seed) reports. It is below 2^53, so it survives JSON.
    ///
    /// The seed comes from the operating system. Where there is none, as on `wasm32-unknown-unknown`, bring
    /// your own to [`from_seed`](Self::from_seed).
    #[must_use]
    pub fn fresh() -> Self {
        Self::from_seed(RandomState::new().hash_one(0_u8) >> 11)
    }

    /// Gives the same orders on every platform, and in every release of this crate.
    #[must_use]
    pub fn from_seed(seed: u64) -> Self {
        Self { seed, state: seed }
    }

    /// With the seed in the environment variable `STEPWATCH_SEED`, or a fresh one if that is unset or empty.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Seed`] if the variable is not a whole number that fits a `u64`.
    pub fn from_env() -> Result<Self, Error> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        match value.to_string_lossy().trim() {
            "" => Ok(Self::fresh()),
            text => text.parse().map(Self::from_seed).map_err(|_| {
                let most = u64::MAX;
                let message =
                    format!("{VARIABLE} is {text:?}; give a whole number from 0 to {most}, or unset it");
                Error::new(ErrorKind::Seed, message)
            }),
        }
    }

    /// The seed that it started from. Print it, so that a surprising run can be replayed.
    #[must_use]
    pub fn seed(&self) -> u64 {
        self.seed
    }

    #[inline]
    pub(crate) fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(INCREMENT);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// No bound here passes 2^28, so the bias is below 2^-36 and no draw needs to be rejected.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        take_digit(&mut self.next(), bound)
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Takes the leading digit off a fraction of 2^64.
#[inline]
pub(crate) fn take_digit(fraction: &mut u64, base: usize) -> usize {
    let product = u128::from(*fraction) * base as u128;
    *fraction = product as u64;
    (product >> 64) as usize
}
