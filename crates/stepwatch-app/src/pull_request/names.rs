//! Two names that may come from an untrusted file and go into markers and addresses as they are.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use stepwatch_model::Labels;

use crate::digest::first_digits;

const LONGEST_GATE: usize = 60;

/// Tells several results on one pull request apart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Gate(String);

/// A commit's hash, whole or shortened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Head(String);

fn is_in_gate(character: char) -> bool {
    character.is_ascii_alphanumeric() || "._-".contains(character)
}

impl Gate {
    /// The values, so that the jobs of a matrix stay apart unasked. A digest makes up for what is lost of them.
    pub fn of_config(config: &Labels) -> Option<Self> {
        let name = config.values().map(String::as_str).collect::<Vec<_>>().join("-");
        (!config.is_empty()).then(|| {
            name.parse().unwrap_or_else(|_| {
                let kept: String = name.chars().filter(|&it| is_in_gate(it)).take(LONGEST_GATE - 9).collect();
                Self(format!("{kept}-{}", first_digits(&name, 8)))
            })
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Head {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the two can be one commit.
    pub fn is(&self, hash: &str) -> bool {
        hash.parse().is_ok_and(|other: Self| other.0.starts_with(&self.0) || self.0.starts_with(&other.0))
    }
}

impl FromStr for Gate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_valid = (1..=LONGEST_GATE).contains(&text.len()) && text.chars().all(is_in_gate);
        is_valid
            .then(|| Self(text.into()))
            .ok_or("a gate's name has 1 to 60 letters, digits, dots, dashes or underscores")
    }
}

impl FromStr for Head {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_valid = (7..=64).contains(&text.len()) && text.chars().all(|it| it.is_ascii_hexdigit());
        is_valid
            .then(|| Self(text.to_ascii_lowercase()))
            .ok_or("a head is a commit's hash, of 7 to 64 hexadecimal digits")
    }
}

impl TryFrom<String> for Gate {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl TryFrom<String> for Head {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Head {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configs_that_differ_give_valid_gates_that_differ() {
        let gate = |value: &str| Gate::of_config(&[("lang".to_owned(), value.to_owned())].into()).unwrap().0;
        let gates = ["c", "c++", "c#", &"c".repeat(99)].map(gate);
        assert_eq!(gates[0], "c");
        assert!(gates.iter().all(|gate| gate.parse::<Gate>().is_ok()) && gates[1] != gates[2]);
    }
}
