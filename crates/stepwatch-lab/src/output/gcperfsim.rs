//! The figures that GCPerfSim, the workload of .NET's GC benchmarks, prints last.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use stepwatch_formats::{Place, ReadError};
use stepwatch_model::{Measurement, Process, Results, Unit};

const MARK: &str = "=== STATS ===";
/// The figures take some 400 bytes.
const TAIL_BYTES: u64 = 16 << 10;

pub(super) fn read(file: &Path) -> Result<Option<Results>, ReadError> {
    let tail = tail(file).unwrap_or_default();
    // Other programs may print the same heading.
    let is_gcperfsim =
        |stats: &str| ["seconds_taken:", "sohAllocatedBytes:"].iter().any(|key| stats.contains(key));
    let Some((_, stats)) = tail.rsplit_once(MARK).filter(|(_, stats)| is_gcperfsim(stats)) else {
        return Ok(None);
    };
    let broken = |problem: String| ReadError {
        place: Place { file: file.display().to_string(), line: None },
        message: format!("GCPerfSim's figures after `{MARK}` {problem}"),
    };
    let mut measurements = Vec::new();
    for (key, value) in stats.lines().filter_map(|line| line.split_once(':')) {
        let (key, value) = (key.trim(), value.trim());
        let not_a_number = || broken(format!("have `{value}` for `{key}`, which is not a number"));
        match key {
            "collection_counts" => {
                for (generation, count) in value.trim_matches(['[', ']']).split(',').enumerate() {
                    let count = number(count).ok_or_else(not_a_number)?;
                    measurements.push(measurement(
                        &format!("collection_counts_{generation}"),
                        Unit::Unspecified,
                        count,
                    ));
                }
            }
            "seconds_taken" => {
                let seconds = number(value).ok_or_else(not_a_number)?;
                measurements.push(measurement(key, Unit::Nanoseconds, seconds * 1e9));
            }
            _ if key.ends_with("seconds") => {
                measurements
                    .extend(number(value).map(|seconds| measurement(key, Unit::Nanoseconds, seconds * 1e9)));
            }
            _ => {
                let unit =
                    if key.to_lowercase().ends_with("bytes") { Unit::Bytes } else { Unit::Unspecified };
                measurements.extend(number(value).map(|value| measurement(key, unit, value)));
            }
        }
    }
    if !measurements.iter().any(|it| &*it.metric == "seconds_taken") {
        return Err(broken("end before `seconds_taken`".into()));
    }
    Ok(Some(Results { measurements, unmeasured: Vec::new() }))
}

/// .NET prints a fraction with the decimal mark of the user's language.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.abs() < 1e100)
}

fn measurement(metric: &str, unit: Unit, value: f64) -> Measurement {
    let processes = [Process { values: vec![value].into(), ..Process::default() }].into();
    Measurement { metric: metric.into(), unit, processes, ..Measurement::default() }
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
