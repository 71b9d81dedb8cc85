//! The object that `compare` prints, read back. Nothing in it is trusted to be in range.

use std::collections::HashSet;

use serde::Deserialize;
use stepwatch_model::comparison::{
    ComparedMode, Comparison, ComparisonTable, Evidence, GeometricMean, MachineDifference, Needed, PValue,
    Reason, RelativeChange, SIDES, Unpaired, Verdict,
};
use stepwatch_model::{Better, Labels, Outcome, Unit, Unmeasured};

/// Rendering takes time in proportion to the keys times the rows.
const MOST_CONFIG_KEYS: usize = 100;
/// Of the lists that a comment shows whole.
const MOST_REMARKS: usize = 10;

/// The variant whose `as_str` is the word. A variant that is left out fails to compile.
macro_rules! variant {
    ($word:expr, $kind:ident: $($variant:ident)|+) => {{
        let _ = |it: $kind| match it { $($kind::$variant)|+ => () };
        let found = [$($kind::$variant),+].into_iter().find(|it| it.as_str() == $word);
        found.ok_or(concat!("a value of `", stringify!($kind), "` is unknown; post with the version that compared"))
    }};
}

#[derive(Deserialize)]
pub(crate) struct SavedComparison {
    comparisons: Vec<Row>,
    geometric_means: Vec<Mean>,
    unpaired: Vec<UnpairedRow>,
    unmeasured: Vec<UnmeasuredRow>,
    newly_failed: Vec<UnmeasuredRow>,
    machine_differences: Vec<Machines>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    benchmark: String,
    metric: String,
    config: Labels,
    unit: String,
    better: String,
    base: f64,
    diff: f64,
    verdict: String,
    reason: String,
    judged_ratio: Option<f64>,
    /// An infinite end is written as null.
    judged_interval: Option<[Option<f64>; 2]>,
    threshold: f64,
    evidence: String,
    past_commit_count: Option<usize>,
    base_sample_count: usize,
    diff_sample_count: usize,
    base_process_count: usize,
    diff_process_count: usize,
    p_value: Option<f64>,
    adjusted_p_value: Option<f64>,
    samples_needed: Option<usize>,
    processes_needed: Option<usize>,
    modes: Vec<Mode>,
    mix: Option<Mix>,
}

#[derive(Deserialize)]
struct Mode {
    base_center: Option<f64>,
    diff_center: Option<f64>,
    base_share: f64,
    diff_share: f64,
}

#[derive(Deserialize)]
struct Mix {
    p_value: f64,
    adjusted_p_value: f64,
}

#[derive(Deserialize)]
struct Mean {
    metric: String,
    ratio: f64,
    comparison_count: usize,
}

#[derive(Deserialize)]
struct UnpairedRow {
    side: String,
    benchmark: String,
    metric: String,
    config: Labels,
}

#[derive(Deserialize)]
struct UnmeasuredRow {
    side: String,
    benchmark: String,
    config: Labels,
    outcome: String,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Machines {
    fact: String,
    base: Vec<String>,
    diff: Vec<String>,
}

type Checked<T> = Result<T, &'static str>;

impl SavedComparison {
    pub(crate) fn into_table(self) -> Checked<ComparisonTable> {
        if self.comparisons.is_empty() {
            return Err("the result has no comparisons");
        }
        let keys: HashSet<&String> = self.comparisons.iter().flat_map(|row| row.config.keys()).collect();
        if keys.len() > MOST_CONFIG_KEYS {
            return Err("the result has more than 100 config keys; what does not split series is a fact");
        }
        let mut table = ComparisonTable::default();
        let compared: HashSet<&String> = self.comparisons.iter().map(|row| &row.benchmark).collect();
        for UnpairedRow { side, benchmark, metric, config } in self.unpaired {
            let is_partly_compared = compared.contains(&benchmark);
            table.unpaired[index_of(&side)?].push(Unpaired { benchmark, metric, config, is_partly_compared });
        }
        for row in self.unmeasured {
            table.unmeasured[index_of(&row.side)?].push(row.into_unmeasured()?);
        }
        let mean =
            |it: Mean| GeometricMean { metric: it.metric, ratio: it.ratio, comparisons: it.comparison_count };
        let machines = |it: Machines| MachineDifference { fact: it.fact, values: [it.base, it.diff] };
        Ok(ComparisonTable {
            comparisons: self.comparisons.into_iter().map(Row::into_comparison).collect::<Checked<_>>()?,
            geometric_means: self.geometric_means.into_iter().map(mean).collect(),
            newly_failed: self
                .newly_failed
                .into_iter()
                .map(UnmeasuredRow::into_unmeasured)
                .collect::<Checked<_>>()?,
            machine_differences: self
                .machine_differences
                .into_iter()
                .take(MOST_REMARKS)
                .map(machines)
                .collect(),
            // The table's own notes come last, after those on reading.
            notes: self.notes[self.notes.len().saturating_sub(MOST_REMARKS)..].to_vec(),
            ..table
        })
    }
}

impl Row {
    fn into_comparison(self) -> Checked<Comparison> {
        let change_of = |ratio: f64| if self.base < 0.0 { 1.0 - ratio } else { ratio - 1.0 };
        let interval = self.judged_interval.map(|[low, high]| {
            let [a, b] = [low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)].map(change_of);
            [a.min(b), a.max(b)]
        });
        let mode = |it: Mode| ComparedMode {
            centers: [it.base_center, it.diff_center],
            shares: [it.base_share, it.diff_share],
        };
        Ok(Comparison {
            change: self.judged_ratio.map(|ratio| RelativeChange { size: change_of(ratio), interval }),
            benchmark: self.benchmark,
            metric: self.metric,
            config: self.config,
            unit: unit_of(self.unit),
            better: variant!(self.better, Better: Lower | Higher)?,
            medians: [self.base, self.diff],
            samples: [self.base_sample_count, self.diff_sample_count],
            processes: [self.base_process_count, self.diff_process_count].map(|count| count.max(1)),
            evidence: variant!(self.evidence, Evidence: Exact | Processes | Samples | Past)?,
            past_points: self.past_commit_count,
            threshold: self.threshold,
            verdict: variant!(self.verdict, Verdict: Regression | Improvement | Unchanged | Inconclusive)?,
            reason: variant!(self.reason, Reason: Shift | MixChanged | WithinThreshold | TooFewSamples | Unproven
                | WideInterval | MixWithinChance | PossibleSpike | UnusualBase | ShortPast | OtherMachine)?,
            p_value: self
                .p_value
                .zip(self.adjusted_p_value)
                .map(|(alone, adjusted)| PValue { alone, adjusted }),
            needed: self.samples_needed.map(Needed::Samples).or(self.processes_needed.map(Needed::Processes)),
            modes: self.modes.into_iter().take(MOST_REMARKS).map(mode).collect(),
            mix_p_value: self.mix.map(|mix| PValue { alone: mix.p_value, adjusted: mix.adjusted_p_value }),
        })
    }
}

impl UnmeasuredRow {
    fn into_unmeasured(self) -> Checked<Unmeasured> {
        let outcome = variant!(self.outcome, Outcome: Failed | Skipped)?;
        Ok(Unmeasured { benchmark: self.benchmark, config: self.config, outcome, reason: self.reason })
    }
}

fn index_of(side: &str) -> Checked<usize> {
    SIDES.iter().position(|name| *name == side).ok_or("a side is neither `base` nor `diff`")
}

/// Any other unit is shown as it is spelled.
fn unit_of(symbol: String) -> Unit {
    let scaled = [Unit::Nanoseconds, Unit::Bytes, Unit::BytesPerSecond];
    scaled.into_iter().find(|unit| unit.symbol() == symbol).unwrap_or(Unit::Other(symbol.into()))
}
