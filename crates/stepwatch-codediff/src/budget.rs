//! How much a total may grow before that is a regression.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Budget {
    /// In the metric's unit.
    Amount(f64),
    /// Of the base.
    Percent(f64),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Amount(0.0)
    }
}

impl Budget {
    pub fn is_exceeded(self, base: f64, diff: f64) -> bool {
        let allowed = match self {
            Self::Amount(amount) => amount,
            Self::Percent(percent) => base * percent / 100.0,
        };
        crate::metric::tidy(diff - base - allowed) > 0.0
    }
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let (number, unit) =
            text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
        let budget = |number: f64| match unit.trim() {
            "%" => Some(Self::Percent(number)),
            "" | "b" | "byte" | "bytes" => Some(Self::Amount(number)),
            "k" | "kb" => Some(Self::Amount(number * 1e3)),
            "kib" => Some(Self::Amount(number * 1024.0)),
            "m" | "mb" => Some(Self::Amount(number * 1e6)),
            "mib" => Some(Self::Amount(number * 1024.0 * 1024.0)),
            _ => None,
        };
        let number = number.parse().ok().filter(|&it: &f64| it < 1e15);
        number.and_then(budget).ok_or("expected bytes or a percentage, such as 200, 4KiB or 0.5%")
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Amount(amount) => write!(out, "{amount}"),
            Self::Percent(percent) => write!(out, "{percent}%"),
        }
    }
}

impl Serialize for Budget {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Budget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected bytes or a percentage, such as 200 or \"0.5%\"")]
        enum Written {
            Number(f64),
            Text(String),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Number(number) => number.to_string(),
            Written::Text(text) => text,
        };
        text.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_up_to_the_budget_is_allowed() {
        for (text, most) in
            [("0", 0.0), ("200 bytes", 200.0), ("1.5KiB", 1536.0), ("2kB", 2000.0), ("0.7 %", 70.0)]
        {
            let budget: Budget = text.parse().unwrap();
            assert_eq!(
                [most, most + 1.0].map(|it| budget.is_exceeded(1e4, 1e4 + it)),
                [false, true],
                "{text}"
            );
        }
        assert!(["", "-1", "1,5%", "much", "1 gallon"].iter().all(|it| it.parse::<Budget>().is_err()));
    }
}
