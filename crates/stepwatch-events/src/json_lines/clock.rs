//! The key that says when each event happened. A key such as `time_ms` may instead say how long each took.

/// Threads write a little out of order, but still begin near the earliest time and end near the latest.
const LEAST_PROGRESS: f64 = 0.9;
/// Lengths fall about as often as they rise. A clock that was reset falls once.
const MOST_FALLS: f64 = 0.2;

#[derive(Default)]
pub(super) struct Clock {
    /// Of the first such key. Any other is ignored.
    name: Option<String>,
    first: f64,
    last: f64,
    range: [f64; 2],
    steps: usize,
    falls: usize,
}

impl Clock {
    pub fn is_read_from(&self, name: &str) -> bool {
        self.name.as_deref().is_none_or(|own| own == name)
    }

    /// The time since the event before.
    pub fn read(&mut self, name: &str, time: f64) -> Option<f64> {
        if self.name.is_none() {
            *self = Self {
                name: Some(name.into()),
                first: time,
                last: time,
                range: [time; 2],
                ..Self::default()
            };
            return None;
        }
        let interval = time - std::mem::replace(&mut self.last, time);
        self.range = [self.range[0].min(time), self.range[1].max(time)];
        self.steps += 1;
        self.falls += usize::from(interval < 0.0);
        Some(interval)
    }

    /// The field that it makes senseless: its own values if it is a clock, and else their differences.
    pub fn senseless_field(&self) -> Option<&str> {
        let holds_lengths = self.falls as f64 > MOST_FALLS * self.steps as f64
            && self.last - self.first < LEAST_PROGRESS * (self.range[1] - self.range[0]);
        if holds_lengths { Some(crate::stream::INTERVAL) } else { self.name.as_deref() }
    }
}
