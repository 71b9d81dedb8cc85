//! Times the first analysis of one simulated lane, and the next after one more commit.
//!
//!     measure_lane SCENARIO SERIES POINTS
//!
//! The lane repeats at most 5,000 drawn series under further names, so that the source stays small.

use std::collections::HashMap;
use std::convert::Infallible;
use std::process::ExitCode;
use std::time::Instant;

use stepwatch_analysis::{AnalysisSettings, LaneSource, analyze_lane, group_lanes};
use stepwatch_model::{History, Labels, Rules, Samples, Series, SeriesKey};
use stepwatch_sim::{Simulated, pool, quiet, steps};

const MOST_DRAWN: usize = 5_000;
const SERIES_PER_GROUP: usize = 20;

struct Lane {
    drawn: History,
    heads: Vec<Series>,
    batches: Vec<Vec<usize>>,
    points: usize,
    memos: HashMap<usize, Vec<u8>>,
}

impl LaneSource for Lane {
    type Error = Infallible;

    fn series(&self) -> &[Series] {
        &self.heads
    }

    fn facts(&self) -> &[Labels] {
        &self.drawn.facts
    }

    fn batches(&self) -> &[Vec<usize>] {
        &self.batches
    }

    fn load(&self, batch: usize) -> Result<Vec<Samples>, Infallible> {
        let load = |place: &usize| {
            // A prime stride mixes the kinds of series within each group.
            let Samples { commits, values, facts } =
                &self.drawn.series[place * 7919 % self.drawn.series.len()].samples;
            let facts = facts.get(..self.points).unwrap_or_default().to_vec();
            Samples {
                commits: commits[..self.points].to_vec(),
                values: values[..self.points].to_vec(),
                facts,
            }
        };
        Ok(self.batches[batch].iter().map(load).collect())
    }

    fn memo(&self, batch: usize) -> Result<Option<Vec<u8>>, Infallible> {
        Ok(self.memos.get(&batch).cloned())
    }
}

fn draw(scenario: &str, series: usize, points: usize) -> Option<Simulated> {
    let on_one_cpu =
        |it: Simulated| it.tracks.into_iter().map(|track| track.on_cpus(|_| "Model A")).collect();
    let unrecorded = |mut it: Simulated| {
        it.tracks.iter_mut().for_each(|track| track.cpus.clear());
        it
    };
    match scenario {
        "quiet" => Some(on_one_cpu(quiet(series, points, 1))),
        "steps" => Some(on_one_cpu(steps(series, points, 1))),
        "pool" => Some(pool(series, points, 1)),
        "unrecorded" => Some(unrecorded(pool(series, points, 1))),
        _ => None,
    }
}

fn lane(arguments: &[String]) -> Option<Lane> {
    let [scenario, series, points] = arguments else { return None };
    let series = series.parse().ok().filter(|&series| series > 0)?;
    let points = points.parse().ok().filter(|&points| points >= 50)?;
    let drawn = draw(scenario, MOST_DRAWN.min(series), points + 1)?.history();
    let like = Series { samples: Samples::default(), ..drawn.series[0].clone() };
    let head = |place: usize| {
        let benchmark = format!("group{:06}/{place:07}", place / SERIES_PER_GROUP);
        Series { key: SeriesKey { benchmark, ..like.key.clone() }, ..like.clone() }
    };
    let batches = (0..series).collect::<Vec<_>>().chunks(128).map(<[_]>::to_vec).collect();
    Some(Lane { drawn, heads: (0..series).map(head).collect(), batches, points, memos: HashMap::new() })
}

/// Of all threads, where Linux tells. It counts in hundredths of a second.
fn cpu_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    stat.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().to_owned()
}

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let (start, cpu) = (Instant::now(), cpu_seconds());
    let result = work();
    let (wall, cpu) = (start.elapsed().as_secs_f64(), cpu_seconds() - cpu);
    println!("{name}: {wall:.2} s wall, {cpu:.2} s CPU, peak so far {}", peak_memory());
    result
}

fn main() -> ExitCode {
    let Some(mut lane) = lane(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        eprintln!("usage: measure_lane quiet|steps|pool|unrecorded SERIES POINTS");
        return ExitCode::FAILURE;
    };
    let (settings, rules) = (AnalysisSettings::default(), Rules::Default);
    for name in ["first analysis", "after one more commit"] {
        let Ok((findings, memos)) = timed(name, || analyze_lane(&lane, &settings, rules));
        let written: usize = memos.iter().map(|(_, memo)| memo.len()).sum();
        lane.memos.extend(memos);
        let cached = timed("  to_bytes", || findings.to_bytes().len());
        let lanes = vec![(findings, (0..lane.heads.len()).collect())];
        let changes = timed("  group_lanes", || group_lanes(&lane.heads, lanes, rules)).changes.len();
        println!("  {changes} changes in {cached} bytes; {written} bytes of memos written");
        lane.points += 1;
    }
    ExitCode::SUCCESS
}
