//! Two sets of results side by side; `docs/compare.md` explains how a verdict is reached.
//!
//! [`compare`] needs only the two sides. Where the base is a stored commit, [`compare_with_past`]
//! also takes the points of each series up to and including that commit, oldest first:
//!
//! ```
//! # use stepwatch_analysis::{AnalysisSettings, CompareOptions, Past, PastPoint, compare_with_past};
//! # use stepwatch_model::{Measurement, Process, Results};
//! # let processes = [Process { values: vec![100.0].into(), ..Process::default() }].into();
//! # let measurements = vec![Measurement { processes, ..Measurement::default() }];
//! # let base = Results { measurements, ..Results::default() };
//! # let (diff, facts) = (base.clone(), Default::default());
//! # let (settings, options) = (AnalysisSettings::default(), CompareOptions::default());
//! let mut past = Past::default();
//! let facts = past.index_of(facts);
//! past.insert(&base.measurements[0], vec![PastPoint { value: 100.0, samples: 1, facts }]);
//! let table = compare_with_past(&base, &diff, &past, &settings, &options)?;
//! # Ok::<(), stepwatch_analysis::CompareError>(())
//! ```
//!
//! Pass the points of every machine, about 200 of them; they are sorted out here. A measurement with
//! a past, even an empty one, is never compared across machines. One without is judged by [`compare`]'s
//! rules.

mod allowance;
mod axis;
mod family;
mod large;
mod needed;
mod observed;
mod overview;
mod pairing;
mod past;
mod precedent;
mod spikes;
mod summaries;
mod verdict;

pub use pairing::CompareError;
pub use past::{Past, PastPoint};
use rayon::prelude::*;
use stepwatch_model::Results;
use stepwatch_model::comparison::{ComparisonTable, FALSE_ALARM_RATE};

use self::allowance::Allowances;
use self::observed::Observed;
use self::pairing::Pairing;
use crate::AnalysisSettings;

/// Each field mirrors the flag that messages name.
#[derive(Debug, Clone, Default)]
pub struct CompareOptions {
    /// `--threshold`, as a fraction: replaces the policy's.
    pub threshold: Option<f64>,
    /// `--process-spread`, as a fraction: replaces the allowance for the spread between processes.
    pub process_spread: Option<f64>,
    /// `--benchmark`: patterns, of which one must match if there are any.
    pub benchmarks: Vec<String>,
    /// `--metric`: likewise.
    pub metrics: Vec<String>,
    /// `--exclude`: patterns of benchmarks to leave out.
    pub excluded: Vec<String>,
    /// `--ignore-config`: keys in which the sides may differ.
    pub ignored_config: Vec<String>,
    /// `--base-name` and `--diff-name`: the only benchmark to take from each side.
    pub names: Option<[String; 2]>,
    /// The share of the risk of a false alarm that this table may take, where it is one of several looks
    /// at the same question. The adjusted p-values are divided by it.
    pub risk_share: Option<f64>,
}

pub fn compare(
    base: &Results,
    diff: &Results,
    settings: &AnalysisSettings,
    options: &CompareOptions,
) -> Result<ComparisonTable, CompareError> {
    compare_with_past(base, diff, &Past::default(), settings, options)
}

pub fn compare_with_past(
    base: &Results,
    diff: &Results,
    past: &Past,
    settings: &AnalysisSettings,
    options: &CompareOptions,
) -> Result<ComparisonTable, CompareError> {
    let Pairing { pairs, unpaired, unmeasured, mut notes } = pairing::pair([base, diff], settings, options)?;
    let observe = |pair| {
        let mut row = Observed::new(pair);
        if let Some(past) = past.of(pair.sides[0]) {
            precedent::apply(&mut row, past, &settings.machine);
        }
        row
    };
    let mut rows: Vec<Observed> = pairs.par_iter().map(observe).collect();
    let allowances = Allowances::new(&rows, options.process_spread);
    rows.iter_mut().for_each(|row| allowances.apply(row));
    notes.extend(allowances.note(&rows));

    let risk_share = options.risk_share.unwrap_or(1.0);
    let mut p_values = family::p_values(&rows);
    for p_value in p_values.iter_mut().flatten().flatten() {
        p_value.adjusted = (p_value.adjusted / risk_share).min(1.0);
    }
    // Advice on how many samples would decide must hold even if every row then contends.
    let noisy = rows.iter().filter(|row| row.tested().is_some() || row.has_too_few_samples()).count();
    let level = risk_share * FALSE_ALARM_RATE / noisy.max(1) as f64;
    let machine_differences = overview::machine_differences(&rows, &settings.machine);
    let judge = |(row, p_values)| verdict::judge(&row, p_values, level);
    let comparisons: Vec<_> = rows.into_par_iter().zip(p_values).map(judge).collect();
    Ok(ComparisonTable {
        geometric_means: overview::geometric_means(&comparisons),
        newly_failed: overview::newly_failed(&unmeasured),
        machine_differences,
        comparisons,
        unpaired,
        unmeasured,
        notes,
    })
}
