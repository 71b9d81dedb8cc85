//! How long to wait, and for what.

use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::Reply;
use crate::error::{ForgeError, Result};

const SCALE_VARIABLE: &str = "STEPWATCH_FORGE_WAIT_SCALE";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waiting {
    /// All the waits of one connection for rate limits and outages, together.
    pub total: Duration,
    /// Of one request.
    pub tries: u32,
    /// Of one try, from looking up the host to the end of the reply.
    pub timeout: Duration,
    /// The share of each wait that is really slept. Tests set 0, or `STEPWATCH_FORGE_WAIT_SCALE=0`.
    pub scale: f64,
}

impl Default for Waiting {
    fn default() -> Self {
        Self { total: Duration::from_secs(600), tries: 5, timeout: Duration::from_secs(60), scale: 1.0 }
    }
}

impl Waiting {
    pub(crate) fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let Some(text) = variable(SCALE_VARIABLE) else { return Ok(Self::default()) };
        let scale = (text.parse().ok().filter(|scale| (0.0..=1.0).contains(scale)))
            .ok_or_else(|| ForgeError::Settings(format!("{SCALE_VARIABLE} must be a number from 0 to 1")))?;
        Ok(Self { scale, ..Self::default() })
    }

    pub fn sleep(&self, time: Duration) {
        thread::sleep(time.mul_f64(self.scale));
    }
}

/// `failures` counts from 1.
pub(super) fn after_outage(failures: u32) -> Duration {
    doubling(1, failures)
}

/// `None` if the reply is not about a rate limit. The order is the one that GitHub asks for.
pub(super) fn for_rate_limit(reply: &Reply, failures: u32) -> Option<Duration> {
    if !matches!(reply.status, 403 | 429) {
        return None;
    }
    let until_reset = || {
        reply.header("x-ratelimit-remaining").filter(|left| *left == "0")?;
        Some(until(reply, Timestamp::from_second(reply.header("x-ratelimit-reset")?.parse().ok()?).ok()?))
    };
    let is_limit = reply.status == 429 || reply.text().to_lowercase().contains("rate limit");
    retry_after(reply).or_else(until_reset).or_else(|| is_limit.then(|| doubling(60, failures)))
}

pub(super) fn retry_after(reply: &Reply) -> Option<Duration> {
    let value = reply.header("retry-after")?;
    value.parse().ok().map(Duration::from_secs).or_else(|| Some(until(reply, http_date(value)?)))
}

/// By the forge's clock, since ours may differ, and a second more, since both are rounded.
fn until(reply: &Reply, time: Timestamp) -> Duration {
    let now = reply.header("date").and_then(http_date).unwrap_or_else(Timestamp::now);
    Duration::from_secs(u64::try_from(time.as_second() - now.as_second()).unwrap_or(0) + 1)
}

fn http_date(text: &str) -> Option<Timestamp> {
    DateTimeParser::new().parse_timestamp(text).ok()
}

fn doubling(first_seconds: u64, failures: u32) -> Duration {
    Duration::from_secs(first_seconds << (failures - 1).min(16))
}
