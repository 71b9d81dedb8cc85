//! Checks the t-test against a table of recorded cases, given as the only argument.
//!
//! The table is tab-separated, with a header. Its columns are the mean, variance and count before,
//! the same after, and the expected `t`, lower critical value and relative difference.

use std::error::Error;

use stepwatch_stats::{Moments, TTest};

/// Libraries invert Student's distribution by iteration, and stop at about this precision.
const CRITICAL_TOLERANCE: f64 = 1e-11;

fn main() -> Result<(), Box<dyn Error>> {
    let table = std::fs::read_to_string(std::env::args().nth(1).ok_or("name the table of cases")?)?;
    let rows: Vec<&str> = table.lines().skip(1).collect();
    for row in &rows {
        let cells = row.split('\t').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [sides @ .., t, critical, relative] =
            <[f64; 9]>::try_from(cells).map_err(|_| "expected 9 cells")?;
        let moments =
            |at: usize| Moments { mean: sides[at], variance: sides[at + 1], count: sides[at + 2] as usize };
        let test = TTest::new(moments(0), moments(3));
        if test.t != t || test.relative != relative || (test.critical + critical).abs() > CRITICAL_TOLERANCE {
            return Err(format!("{row}\ngives {test:?}").into());
        }
    }
    if rows.is_empty() {
        return Err("the table has no cases".into());
    }
    println!("The t-test agrees with all {} cases.", rows.len());
    Ok(())
}
