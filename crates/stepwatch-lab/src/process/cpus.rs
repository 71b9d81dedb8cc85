//! A set of CPUs, written as `taskset` takes it: `2`, `0,2`, `4-7`.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

/// The most that Linux's fixed-size mask holds.
const MOST: usize = 1024;

/// Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cpus(BTreeSet<usize>);

impl Cpus {
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().copied()
    }
}

impl FromStr for Cpus {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<usize>().ok().filter(|&cpu| cpu < MOST);
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        let ranges = ranges.ok_or_else(|| {
            format!("`{text}` is not a list of CPUs such as 2, 0,2 or 4-7, up to {}", MOST - 1)
        })?;
        Ok(Self(ranges.into_iter().flatten().collect()))
    }
}

impl fmt::Display for Cpus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(|cpu| cpu.to_string()).collect::<Vec<_>>().join(","))
    }
}
