//! Simulated benchmark histories with known answers, for stepwatch's tests and benchmarks.
