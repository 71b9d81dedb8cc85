//! Simulated benchmark histories with known answers, for stepwatch's tests and benchmarks.
//!
//! A seed gives the same history on every platform. Each series draws from its own stream, so a
//! larger history starts with the series of a smaller one.

pub mod arrival;
mod example;
mod noise;
pub mod pairs;
mod scenario;
mod score;
mod simulated;

pub use example::example;
pub use noise::{Noise, NoiseKind};
pub use scenario::{fleet, pool, quiet, steps};
pub use score::Score;
pub use simulated::{Simulated, Track, TrueStep, commit_id, commit_time};

pub type Generator = rand_pcg::Pcg64;

/// The `stream`-th independent source of randomness for a seed.
pub fn generator(seed: u64, stream: usize) -> Generator {
    rand::SeedableRng::seed_from_u64(seed.rotate_left(32) ^ stream as u64)
}
