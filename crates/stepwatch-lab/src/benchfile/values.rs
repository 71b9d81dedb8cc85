//! The kinds of value that both forms of benchfile hold.

use std::str::FromStr;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use stepwatch_events::Collect;

use super::yaml::{Named, Problem, unknown_name};
use crate::engine::MOST_RUNS;
use crate::scores::{Part, Score};

/// Seconds, or a number with `ms`, `s`, `min` or `h`. It is never zero.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let (number, unit) = text.trim().split_at(text.trim().trim_end_matches(char::is_alphabetic).len());
    let factor = match unit {
        "ms" => 1e-3,
        "" | "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => f64::NAN,
    };
    let seconds = number.trim().parse::<f64>().ok().map(|number| number * factor);
    let seconds = seconds.filter(|seconds| (1e-6..=YEAR).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("`{text}` is not a time such as 500ms, 30s or 5min"))
}

/// A scalar, read from its text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err = String>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(D::Error::custom)
    }
}

macro_rules! scalar {
    ($name:ident($inner:ty), $parse:expr) => {
        #[derive(Debug, Clone, Copy)]
        pub(super) struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parse: fn(&str) -> Result<$inner, String> = $parse;
                parse(&String::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
            }
        }
    };
}

scalar!(Time(Duration), parse_duration);
scalar!(Count(usize), |text| {
    let count = text.parse().ok().filter(|count| (1..=MOST_RUNS).contains(count));
    count.ok_or_else(|| format!("`{text}` is not a number of runs from 1 to {MOST_RUNS}"))
});
scalar!(Percentage(f64), |text| {
    let percent = text.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    let percent = percent.filter(|percent| (0.0..=1e6).contains(percent));
    percent.map(|percent| percent / 100.0).ok_or_else(|| format!("`{text}` is not a percentage such as 5%"))
});
scalar!(Collected(Collect), collect);

pub(super) fn collect(name: &str) -> Result<Collect, String> {
    let known = ["none", "gc", "verbose", "cpu_samples", "thread_times"];
    Collect::from_name(name).ok_or_else(|| unknown_name("thing to collect", name, known))
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Weighted {
    weight: f64,
    par: Option<f64>,
}

pub(super) fn scores(written: &Named<Named<Weighted>>) -> Result<Vec<Score>, Problem> {
    let mut scores = Vec::new();
    for (name, metrics) in written.iter() {
        let mut parts = Vec::new();
        for (metric, Weighted { weight, par }) in metrics.iter() {
            if !weight.is_finite() || par.is_some_and(|par| !par.is_normal()) {
                return Err(Problem::at(metric, "`weight` and `par` must be finite, and `par` not zero"));
            }
            parts.extend((*weight != 0.0).then(|| Part {
                metric: metric.value.clone(),
                weight: *weight,
                par: *par,
            }));
        }
        if parts.is_empty() {
            return Err(Problem::at(name, format!("the score `{}` gives no metric any weight", name.value)));
        }
        scores.push(Score { name: name.value.clone(), parts });
    }
    Ok(scores)
}
