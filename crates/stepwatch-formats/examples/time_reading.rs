//! Times the reading of one file, without the printing that a command would add.
//!
//! Prints the seconds that `read_results` takes, those of a baseline that only loads the file and counts
//! its words, and the number of measurements. `scripts/measure_readers.py` runs it.

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs};

use stepwatch_formats::{ReadOptions, read_results};

fn main() -> Result<(), Box<dyn Error>> {
    let files = [PathBuf::from(env::args_os().nth(1).ok_or("usage: time_reading FILE")?)];

    let start = Instant::now();
    black_box(fs::read_to_string(&files[0])?.split_ascii_whitespace().count());
    let baseline = start.elapsed().as_secs_f64();

    let start = Instant::now();
    let reading = read_results(&files, &ReadOptions::default())?;
    let seconds = start.elapsed().as_secs_f64();

    println!("{seconds} {baseline} {}", reading.results.measurements.len());
    Ok(())
}
