//! Internal to stepwatch: readers of benchmark results.
