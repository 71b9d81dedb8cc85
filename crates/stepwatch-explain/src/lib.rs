//! Modes of a benchmark, and what separates them. Internal to stepwatch: this API may change in any release.
