//! The object that `compare` prints.

use serde::Serialize;
use stepwatch_model::comparison::{
    ComparedMode, Comparison, ComparisonTable, Needed, PValue, SIDES, Verdict,
};
use stepwatch_model::{Labels, Unmeasured};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[schema(as = ComparisonTable)]
pub(super) struct TableJson<'a> {
    comparisons: Vec<ComparisonJson<'a>>,
    only_in_base: Vec<&'a str>,
    only_in_diff: Vec<&'a str>,
    summary: SummaryJson,
    geometric_means: Vec<GeometricMeanJson<'a>>,
    unpaired: Vec<UnpairedJson<'a>>,
    unmeasured: Vec<UnmeasuredJson<'a>>,
    newly_failed: Vec<UnmeasuredJson<'a>>,
    machine_differences: Vec<MachineDifferenceJson<'a>>,
    notes: Vec<&'a String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Comparison)]
pub(super) struct ComparisonJson<'a> {
    benchmark: &'a str,
    metric: &'a str,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    unit: String,
    better: &'static str,
    base: f64,
    diff: f64,
    ratio: Option<f64>,
    #[schema(value_type = Option<[Option<f64>; 2]>)]
    interval: Option<[f64; 2]>,
    verdict: &'static str,
    reason: &'static str,
    judged_ratio: Option<f64>,
    #[schema(value_type = Option<[Option<f64>; 2]>)]
    judged_interval: Option<[f64; 2]>,
    threshold: f64,
    large_unproven: bool,
    evidence: &'static str,
    past_commit_count: Option<usize>,
    base_sample_count: usize,
    diff_sample_count: usize,
    base_process_count: usize,
    diff_process_count: usize,
    p_value: Option<f64>,
    adjusted_p_value: Option<f64>,
    samples_needed: Option<usize>,
    processes_needed: Option<usize>,
    modes: Vec<ModeJson>,
    mix: Option<MixJson>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ComparedMode)]
struct ModeJson {
    base_center: Option<f64>,
    diff_center: Option<f64>,
    base_share: f64,
    diff_share: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Mix)]
struct MixJson {
    differs: bool,
    p_value: f64,
    adjusted_p_value: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = VerdictCounts)]
struct SummaryJson {
    regression: usize,
    improvement: usize,
    unchanged: usize,
    inconclusive: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GeometricMean)]
struct GeometricMeanJson<'a> {
    metric: &'a str,
    ratio: f64,
    comparison_count: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Unpaired)]
struct UnpairedJson<'a> {
    side: &'static str,
    benchmark: &'a str,
    metric: &'a str,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Unmeasured)]
struct UnmeasuredJson<'a> {
    side: &'static str,
    benchmark: &'a str,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    outcome: &'static str,
    reason: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MachineDifference)]
struct MachineDifferenceJson<'a> {
    fact: &'a str,
    base: &'a [String],
    diff: &'a [String],
}

/// `reading_notes` come before the table's own.
pub fn comparison<'a>(table: &'a ComparisonTable, reading_notes: &'a [String]) -> impl Serialize + 'a {
    self::table(table, reading_notes)
}

pub(super) fn table<'a>(table: &'a ComparisonTable, reading_notes: &'a [String]) -> TableJson<'a> {
    let unpaired = SIDES.into_iter().zip(&table.unpaired).flat_map(|(side, all)| {
        all.iter().map(move |it| UnpairedJson {
            side,
            benchmark: &it.benchmark,
            metric: &it.metric,
            config: &it.config,
        })
    });
    let unmeasured = (SIDES.into_iter().zip(&table.unmeasured))
        .flat_map(|(side, all)| all.iter().map(move |it| UnmeasuredJson::new(side, it)));
    let geometric_means = table.geometric_means.iter().map(|mean| GeometricMeanJson {
        metric: &mean.metric,
        ratio: mean.ratio,
        comparison_count: mean.comparisons,
    });
    let machine_differences = (table.machine_differences.iter()).map(|it| MachineDifferenceJson {
        fact: &it.fact,
        base: &it.values[0],
        diff: &it.values[1],
    });
    TableJson {
        comparisons: table.comparisons.iter().map(ComparisonJson::from).collect(),
        only_in_base: table.only_in(0),
        only_in_diff: table.only_in(1),
        summary: SummaryJson {
            regression: table.count(Verdict::Regression),
            improvement: table.count(Verdict::Improvement),
            unchanged: table.count(Verdict::Unchanged),
            inconclusive: table.count(Verdict::Inconclusive),
        },
        geometric_means: geometric_means.collect(),
        unpaired: unpaired.collect(),
        unmeasured: unmeasured.collect(),
        newly_failed: table.newly_failed.iter().map(|it| UnmeasuredJson::new(SIDES[1], it)).collect(),
        machine_differences: machine_differences.collect(),
        notes: reading_notes.iter().chain(&table.notes).collect(),
    }
}

impl<'a> From<&'a Comparison> for ComparisonJson<'a> {
    fn from(comparison: &'a Comparison) -> Self {
        let (samples_needed, processes_needed) = match comparison.needed {
            Some(Needed::Samples(count)) => (Some(count), None),
            Some(Needed::Processes(count)) => (None, Some(count)),
            None => (None, None),
        };
        Self {
            benchmark: &comparison.benchmark,
            metric: &comparison.metric,
            config: &comparison.config,
            unit: comparison.unit.symbol(),
            better: comparison.better.as_str(),
            base: comparison.medians[0],
            diff: comparison.medians[1],
            ratio: comparison.ratio(),
            interval: comparison.ratio_interval(),
            verdict: comparison.verdict.as_str(),
            reason: comparison.reason.as_str(),
            judged_ratio: comparison.change.map(|change| comparison.ratio_of(change.size)),
            judged_interval: comparison.judged_interval(),
            threshold: comparison.threshold,
            large_unproven: comparison.is_large_and_unproven(),
            evidence: comparison.evidence.as_str(),
            past_commit_count: comparison.past_points,
            base_sample_count: comparison.samples[0],
            diff_sample_count: comparison.samples[1],
            base_process_count: comparison.processes[0],
            diff_process_count: comparison.processes[1],
            p_value: comparison.p_value.map(|p_value| p_value.alone),
            adjusted_p_value: comparison.p_value.map(|p_value| p_value.adjusted),
            samples_needed,
            processes_needed,
            modes: comparison.modes.iter().map(ModeJson::from).collect(),
            mix: comparison.mix_p_value.map(MixJson::from),
        }
    }
}

impl From<&ComparedMode> for ModeJson {
    fn from(mode: &ComparedMode) -> Self {
        let ([base_center, diff_center], [base_share, diff_share]) = (mode.centers, mode.shares);
        Self { base_center, diff_center, base_share, diff_share }
    }
}

impl From<PValue> for MixJson {
    fn from(p_value: PValue) -> Self {
        Self { differs: p_value.is_proof(), p_value: p_value.alone, adjusted_p_value: p_value.adjusted }
    }
}

impl<'a> UnmeasuredJson<'a> {
    fn new(side: &'static str, unmeasured: &'a Unmeasured) -> Self {
        Self {
            side,
            benchmark: &unmeasured.benchmark,
            config: &unmeasured.config,
            outcome: unmeasured.outcome.as_str(),
            reason: unmeasured.reason.as_deref(),
        }
    }
}
