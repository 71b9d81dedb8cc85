//! Counts what the next process and its descendants do, from its `exec` on.

use perf_event::Builder;
use perf_event::events::{Event, Hardware};

pub struct Counter(perf_event::Counter);

impl Counter {
    /// There is none in most virtual machines, or where `perf_event_paranoid` is above 2.
    pub fn of_instructions() -> Option<Self> {
        Self::of(Hardware::INSTRUCTIONS)
    }

    fn of(event: impl Event) -> Option<Self> {
        let mut builder = Builder::new(event);
        builder.observe_self().enabled(false).inherit(true).enable_on_exec(true).exclude_kernel(true);
        builder.build().ok().map(Self)
    }

    /// A counter that was shared, or missed the time spent on another kind of core, gives nothing.
    pub fn read(mut self) -> Option<u64> {
        let reading = self.0.read_count_and_time().ok()?;
        (reading.count > 0 && reading.time_running >= reading.time_enabled).then_some(reading.count)
    }
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;

    /// Faults stand in for instructions, which few test machines can count.
    #[test]
    fn descendants_are_counted_and_stepwatch_is_not() {
        let faults = |line: &str| {
            let counter = Counter::of(Software::PAGE_FAULTS)?;
            std::hint::black_box(vec![1_u8; 64 << 20]);
            std::process::Command::new("/bin/sh").args(["-c", line]).status().unwrap();
            Some(counter.read().unwrap())
        };
        // A sandbox may forbid every counter.
        let Some(alone) = faults(":") else { return };
        let with_children = faults("for i in 1 2 3 4 5 6 7 8; do /bin/sh -c :; done").unwrap();
        assert!(alone < 1000 && with_children > 5 * alone, "{alone} and {with_children}");
    }
}
