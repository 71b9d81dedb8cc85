//! What `versus` learns from its two builds. These types are also its JSON, which `post` reads back.

use serde::{Deserialize, Serialize};
use stepwatch_codediff::{Budget, Summary};
use stepwatch_model::Unit;
use stepwatch_model::comparison::ComparisonTable;

use super::markdown::{fitted, section};
use super::{Layout, phrases};
use crate::comparison::{MOST_BYTES, markdown_within};
use crate::markdown::text::{code, fence};
use crate::wording::{count, printable, shorten};

const MOST_SETS: usize = 30;
const MOST_ARTIFACTS: usize = 60;
const MOST_LOG_LINES: usize = 60;
const MOST_LINES_ON_BASE: usize = 12;
const LONGEST_LOG_LINE: usize = 200;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Builds {
    /// In nanoseconds. There is none where an earlier command left the build.
    pub base_build_time: Option<f64>,
    pub diff_build_time: Option<f64>,
    pub code: Vec<CodeSet>,
    pub artifacts: Vec<Artifact>,
    pub failure: Option<Failure>,
    /// What went wrong in the base and was allowed to, as the user is told.
    pub base_failures: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CodeSet {
    pub name: String,
    #[serde(default)]
    pub budget: Budget,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Artifact {
    pub name: String,
    pub bytes: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub is_of_base: bool,
    /// The one whose listing failed. Without one, the build did.
    pub set: Option<String>,
    /// Its end.
    pub log: String,
}

impl Builds {
    /// Otherwise the benchmarks are the whole report.
    pub fn has_report(&self) -> bool {
        !self.code.is_empty() || self.failure.is_some()
    }

    pub fn is_over_budget(&self) -> bool {
        self.code.iter().any(|set| phrases::is_over(&set.summary, set.budget))
    }

    /// It holds only numbers.
    pub fn headline(&self) -> String {
        let over = self.code.iter().filter(|set| phrases::is_over(&set.summary, set.budget)).count();
        match (&self.failure, &self.code[..]) {
            (Some(Failure { is_of_base, set, .. }), _) => {
                let side = if *is_of_base { "base" } else { "head" };
                if set.is_some() {
                    format!("The code of the {side} could not be listed.")
                } else {
                    format!("The {side} does not build.")
                }
            }
            (None, [set]) => phrases::size(&set.summary.first) + &phrases::budget(&set.summary, set.budget),
            (None, sets) if over == 0 => {
                format!("The code of {} is within its budget.", count(sets.len(), "set"))
            }
            (None, sets) => {
                format!("The code grew past its budget in {over} of {}.", count(sets.len(), "set"))
            }
        }
    }

    /// What the base's failures have cost.
    pub fn shortfall(&self, table: Option<&ComparisonTable>) -> Option<&'static str> {
        (!self.base_failures.is_empty()).then_some(if table.is_none() && self.code.is_empty() {
            "Nothing was compared, since the base cannot be measured."
        } else {
            "Not everything was compared, since a part of the base cannot be measured."
        })
    }

    fn base_section(&self, table: Option<&ComparisonTable>, gate: Option<&str>) -> Option<String> {
        let (title, shortfall) = (titled("Base", gate), self.shortfall(table)?);
        let lines = self.base_failures.iter().flat_map(|it| it.lines()).take(MOST_LINES_ON_BASE);
        Some(format!("## {title}\n\n**{shortfall}**\n\n{}\n", fenced(lines)))
    }

    pub fn build_time(&self) -> Option<String> {
        let spell =
            |(time, side): (Option<f64>, &str)| Some(format!("the {side} in {}", duration(time? / 1e9)));
        let times: Vec<_> = [(self.base_build_time, "base"), (self.diff_build_time, "head")]
            .into_iter()
            .filter_map(spell)
            .collect();
        (!times.is_empty()).then(|| format!("Built {}.", times.join(" and ")))
    }

    /// The whole report of a pull request, within any forge's limit.
    pub fn markdown(&self, table: Option<&ComparisonTable>, gate: Option<&str>) -> String {
        let mut benchmarks = self.base_section(table, gate).unwrap_or_default();
        let room = if self.has_report() { MOST_BYTES / 2 } else { MOST_BYTES };
        let room = room.saturating_sub(benchmarks.len());
        benchmarks.extend(table.map(|table| markdown_within(table, gate, room)));
        if !self.has_report() {
            return benchmarks;
        }
        let title = titled(if self.failure.is_some() { "Build" } else { "Code size" }, gate);
        let mut head = format!("{benchmarks}{}## {title}\n\n", if table.is_some() { "\n" } else { "" });
        if self.failure.is_some() || self.code.len() > 1 {
            head += &format!("**{}**\n\n", self.headline());
        }
        head.extend(self.build_time().map(|it| it + "\n\n"));
        head.extend(self.failure.as_ref().map(log));
        let artifact = |it: &Artifact| {
            format!("- {} ({})\n", code(&shorten(&it.name, 80)), Unit::Bytes.format(it.bytes as f64))
        };
        let artifacts: String = self.artifacts.iter().take(MOST_ARTIFACTS).map(artifact).collect();
        let artifacts =
            if artifacts.is_empty() { artifacts } else { format!("### Artifacts\n\n{artifacts}") };
        let left_out = match self.code.len().saturating_sub(MOST_SETS) {
            0 => String::new(),
            rest => format!("Left out to fit a comment: {}.\n\n", count(rest, "more set")),
        };
        fitted(Layout::default().count, MOST_BYTES, |extent| {
            let set = |it: &CodeSet| {
                format!("### {}\n\n{}", code(&it.name), section(&it.summary, it.budget, extent))
            };
            format!(
                "{head}{}{left_out}{artifacts}",
                self.code.iter().take(MOST_SETS).map(set).collect::<String>()
            )
        })
    }
}

fn titled(title: &str, gate: Option<&str>) -> String {
    gate.map_or(title.into(), |name| format!("{title}: {}", code(name)))
}

fn log(failure: &Failure) -> String {
    let lines: Vec<_> = failure.log.lines().rev().take(MOST_LOG_LINES).collect();
    let subject = failure.set.as_ref().map_or("its log".into(), |set| format!("the log of {}", code(set)));
    format!("The end of {subject}:\n\n{}", fenced(lines.into_iter().rev()))
}

fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<_> = lines.map(|line| printable(&shorten(line, LONGEST_LOG_LINE))).collect();
    fence("text", &lines.join("\n"))
}

fn duration(seconds: f64) -> String {
    let [hours, minutes] = [seconds / 3600.0, seconds % 3600.0 / 60.0].map(|it| it as usize);
    match (hours, minutes) {
        (0, 0) => format!("{seconds:.1} s"),
        (0, _) => format!("{minutes} min {} s", seconds as usize % 60),
        _ => format!("{hours} h {minutes} min"),
    }
}
