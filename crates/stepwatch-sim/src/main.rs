//! Writes a simulated history and its true changes to a folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// No change, under seven kinds of noise
    Quiet,
    /// Steps of at least 7% and four times the noise
    Steps,
    /// Four CPU models at random; half the series have a step
    Pool,
    /// Three queues, two regressions and a replaced CPU; --series counts benchmarks
    Fleet,
    /// The README's example, whose size is fixed
    Example,
}

/// Writes a simulated history.csv, and its true changes as truth.json
#[derive(Parser)]
struct Arguments {
    kind: Kind,
    #[arg(long, default_value_t = 140)]
    series: usize,
    #[arg(long, default_value_t = 250, value_parser = clap::value_parser!(u32).range(50..))]
    points: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn main() -> io::Result<()> {
    let Arguments { kind, series, points, seed, out } = Arguments::parse();
    let points = points as usize;
    let simulated = match kind {
        Kind::Quiet => stepwatch_sim::quiet(series, points, seed),
        Kind::Steps => stepwatch_sim::steps(series, points, seed),
        Kind::Pool => stepwatch_sim::pool(series, points, seed),
        Kind::Fleet => stepwatch_sim::fleet(series, points, seed),
        Kind::Example => stepwatch_sim::example(seed),
    };
    fs::create_dir_all(&out)?;
    let mut table = BufWriter::new(File::create(out.join("history.csv"))?);
    simulated.write_table((kind == Kind::Example).then_some("ns"), &mut table)?;
    table.flush()?;
    fs::write(out.join("truth.json"), format!("{:#}\n", simulated.truth()))
}
