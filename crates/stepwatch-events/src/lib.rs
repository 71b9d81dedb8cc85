//! Streams of events from a run. Internal to stepwatch: this API may change in any release.
