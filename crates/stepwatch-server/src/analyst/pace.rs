//! When work that comes round again may be done.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(5 * 60);

/// Work rests for as long as it took, which leaves the machine to requests, and ever longer after failures.
#[derive(Default)]
pub(super) struct Pace {
    resting_until: Option<Instant>,
    failures: u32,
}

impl Pace {
    pub fn attempt<T>(
        &mut self,
        project: &str,
        work: &str,
        run: impl FnOnce() -> Result<T, String>,
    ) -> Option<T> {
        let start = Instant::now();
        if self.resting_until.is_some_and(|end| start < end) {
            return None;
        }
        let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err("it panicked".into()));
        let mut rest = start.elapsed();
        if let Err(cause) = &outcome {
            rest = (FIRST_RETRY * (1 << self.failures.min(10))).min(LONGEST_RETRY);
            tracing::error!(project, cause, retry_in_seconds = rest.as_secs(), "{work} failed");
        }
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        self.resting_until = Some(Instant::now() + rest);
        outcome.ok()
    }
}
