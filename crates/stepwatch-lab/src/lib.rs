//! Measuring programs. Internal to stepwatch: this API may change in any release.
