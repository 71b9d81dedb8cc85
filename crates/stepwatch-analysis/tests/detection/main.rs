//! Simulated series go in, and their findings are compared as text.

mod accuracy;
mod autofiler;
mod crowded;
mod incidents;
mod kinds;
mod lanes;
mod machines;
mod neighbours;
mod policy;
mod properties;
mod store;
mod two_modes;

use stepwatch_analysis::{AnalysisSettings, MachineSettings, PolicyRule, analyze};
use stepwatch_model::{Change, Findings, History, Rules};
use stepwatch_sim::{Noise, NoiseKind, Simulated, Track, generator};

/// A series at level 100. Its name seeds its noise.
fn noisy(name: &str, kind: NoiseKind, spread: f64, points: usize) -> Track {
    let seed = name.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
    Track::new(name, 100.0, &Noise::with_spread(kind, spread, points, &mut generator(seed, 0)).factors)
}

/// A series with 1% of Gaussian noise.
fn flat(name: &str, points: usize) -> Track {
    noisy(name, NoiseKind::Gaussian, 0.01, points)
}

fn exactly(values: impl IntoIterator<Item = f64>) -> Track {
    Track::new("given", 1.0, &values.into_iter().collect::<Vec<_>>())
}

/// Stretches of constant values, each with its length.
fn levels(stretches: &[(f64, usize)]) -> Track {
    exactly(stretches.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count)))
}

fn history(tracks: impl IntoIterator<Item = Track>) -> History {
    tracks.into_iter().collect::<Simulated>().history()
}

fn detect(tracks: impl IntoIterator<Item = Track>) -> Findings {
    detect_with("", &history(tracks))
}

fn settings(text: &str) -> Result<AnalysisSettings, toml::de::Error> {
    #[derive(serde::Deserialize, Default)]
    #[serde(default)]
    struct Tables {
        policy: Vec<PolicyRule>,
        machine: MachineSettings,
    }
    toml::from_str(text).map(|Tables { policy, machine }| AnalysisSettings { policy, machine })
}

fn detect_with(settings_text: &str, history: &History) -> Findings {
    analyze(history, &settings(settings_text).unwrap(), Rules::Default)
}

/// Such as `step regression at 50, fails size`.
fn describe(change: &Change) -> String {
    let failed: Vec<&str> =
        change.checks.iter().filter(|check| !check.passed).map(|check| check.name).collect();
    let fails = if failed.is_empty() { String::new() } else { format!(", fails {}", failed.join(" ")) };
    format!("{} {} at {}{fails}", change.kind.as_str(), change.direction.as_str(), change.commit.0)
}

fn changes(findings: &Findings) -> Vec<String> {
    findings.changes.iter().map(describe).collect()
}

/// Such as `open regression in 49..50 of 3`: the range, and the number of changes.
fn incidents(findings: &Findings) -> Vec<String> {
    let describe = |incident: &stepwatch_model::Incident| {
        let (state, direction, range) =
            (incident.state.as_str(), incident.direction.as_str(), incident.range);
        format!(
            "{state} {direction} in {}..{} of {}",
            range.last_good.0,
            range.first_bad.0,
            incident.changes.len()
        )
    };
    findings.incidents.iter().map(describe).collect()
}

const NONE: [&str; 0] = [];

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
