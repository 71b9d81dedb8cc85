//! Explains the noise of benchmarks.
