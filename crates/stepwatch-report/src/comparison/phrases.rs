//! Plain text. It holds the input's names and units, so each format must make it inert.

use std::collections::BTreeSet;

use stepwatch_model::comparison::{
    ComparedMode, Comparison, ComparisonTable, Evidence, LEAST_PAST, MachineDifference, Needed, Reason,
    SIDES, Verdict,
};
use stepwatch_model::{Labels, Unmeasured, format_number, format_percent};

use crate::wording::{count, labels};

/// The answer, then the rest of the tally: `2 regressions`, `in 9 comparisons: 7 unchanged.`
pub fn headline(table: &ComparisonTable) -> [String; 2] {
    let [regressions, improvements, inconclusive, unchanged] =
        [Verdict::Regression, Verdict::Improvement, Verdict::Inconclusive, Verdict::Unchanged]
            .map(|verdict| table.count(verdict));
    let mut answer = match (regressions, inconclusive) {
        (0, 0) => "No regressions".into(),
        (0, _) => "No proven regressions".into(),
        _ => count(regressions, "regression"),
    };
    if !table.newly_failed.is_empty() {
        answer = format!("{}, and {}", count(table.newly_failed.len(), "new failure"), answer.to_lowercase());
    }
    let large = table.comparisons.iter().filter(|it| it.is_large_and_unproven()).count();
    let rest = [
        (large, format!("{large} large but unproven")),
        (improvements, count(improvements, "improvement")),
        (inconclusive - large, format!("{} inconclusive", inconclusive - large)),
        (unchanged, format!("{unchanged} unchanged")),
    ];
    let rest: Vec<_> = rest.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect();
    let scope = format!("in {}", count(table.comparisons.len(), "comparison"));
    [answer, if rest.is_empty() { scope + "." } else { format!("{scope}; {}.", rest.join(", ")) }]
}

fn signed(change: f64) -> String {
    match change {
        _ if change >= 9.0 => format!("×{}", format_number(1.0 + change)),
        _ if change.abs() < 5e-5 => "0%".into(),
        _ if change > 0.0 => format!("+{}", format_percent(change)),
        _ => format_percent(change),
    }
}

/// Whether the change that was judged is visibly not that of the medians.
pub fn is_estimated(comparison: &Comparison) -> bool {
    let both = comparison.change.zip(comparison.ratio());
    both.is_some_and(|(change, ratio)| (comparison.ratio_of(change.size) - ratio).abs() > 5e-4)
}

pub const ESTIMATE_MARK: &str = "≈";
pub const ESTIMATE_LEGEND: &str =
    "≈ marks a change estimated from all the samples, where modes, skew or ticks mislead the medians.";

pub fn change(comparison: &Comparison) -> String {
    let mark = if is_estimated(comparison) { ESTIMATE_MARK } else { "" };
    match comparison.change {
        Some(change) => format!("{mark}{}", signed(change.size)),
        None if comparison.is_across_machines() => String::new(),
        None if comparison.medians[0] == comparison.medians[1] => signed(0.0),
        None => "from zero".into(),
    }
}

pub fn interval(comparison: &Comparison) -> String {
    match comparison.change.and_then(|change| change.interval) {
        _ if comparison.evidence == Evidence::Exact => "exact".into(),
        Some([0.0, 0.0]) => "constant".into(),
        Some([low, high]) => format!("{} to {}", signed(low), signed(high)),
        None => String::new(),
    }
}

/// `10`, `10, 12` where the sides differ, and `3×10` for three processes of ten samples. Against
/// a past, `1 vs 80 commits`.
pub fn samples(comparison: &Comparison) -> String {
    let [base, diff] = [0, 1].map(|side| match (comparison.processes[side], comparison.samples[side]) {
        (processes, samples) if processes == 1 || processes == samples => samples.to_string(),
        (processes, samples) if samples % processes == 0 => format!("{processes}×{}", samples / processes),
        (processes, samples) => format!("{samples} in {processes}"),
    });
    match comparison.past_points {
        Some(points) => format!("{diff} vs {}", count(points, "commit")),
        None if base == diff => base,
        None => format!("{base}, {diff}"),
    }
}

/// What would decide: `20 samples`, `4 runs`. Empty where there is a verdict.
pub fn needed(comparison: &Comparison) -> String {
    match comparison.needed {
        Some(Needed::Samples(number)) => count(number, "sample"),
        Some(Needed::Processes(number)) => count(number, "run"),
        None if comparison.verdict == Verdict::Inconclusive => "over 1,000".into(),
        None => String::new(),
    }
}

/// What a row's numbers do not say.
pub fn remark(comparison: &Comparison) -> Option<String> {
    let sentences: Vec<String> = past(comparison).into_iter().chain(modes(comparison)).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn past(comparison: &Comparison) -> Option<String> {
    let commits = count(comparison.past_points?, "earlier commit");
    Some(match comparison.reason {
        Reason::Shift => format!("Judged against {commits}."),
        Reason::PossibleSpike => format!("Beyond the noise of {commits}, but so few runs could be spikes."),
        Reason::UnusualBase => format!("The base is not known to be at the level of {commits}."),
        Reason::ShortPast => {
            format!(
                "Only {commits} on a like machine since the last change; {LEAST_PAST} would show the noise."
            )
        }
        Reason::OtherMachine => "No earlier commit ran on a like machine.".into(),
        _ => return None,
    })
}

/// The modes, and whether they moved or their mix did.
fn modes(comparison: &Comparison) -> Option<String> {
    let mix_p_value = comparison.mix_p_value?;
    let each = |mode: &ComparedMode| {
        let center = comparison.unit.format(mode.centers[0].or(mode.centers[1]).unwrap_or_default());
        format!("{center} ({:.0}% → {:.0}%)", mode.shares[0] * 100.0, mode.shares[1] * 100.0)
    };
    let listed = comparison.modes.iter().map(each).collect::<Vec<_>>().join(" and ");
    let finding = match (comparison.reason, mix_p_value.is_proof()) {
        (Reason::Shift, _) if comparison.past_points.is_some() => "the diff is in none of them",
        _ if comparison.past_points.is_some() => "a run in any of them is no change",
        (Reason::Shift, true) => "the modes moved, and their mix differs beyond chance",
        (Reason::Shift, false) => "the modes moved; chance explains their mix",
        (_, true) => "their mix differs beyond chance",
        (_, false) => "chance explains their mix",
    };
    Some(format!("Modes at {listed}: {finding}."))
}

/// Tells the comparisons of one benchmark apart, by the metrics and config values that vary.
pub struct Qualifiers<'a> {
    varying_keys: BTreeSet<&'a String>,
    is_only_time: bool,
}

impl<'a> Qualifiers<'a> {
    pub fn new(table: &'a ComparisonTable) -> Self {
        let configs: BTreeSet<&Labels> = table.comparisons.iter().map(|it| &it.config).collect();
        let keys: BTreeSet<&String> = configs.iter().flat_map(|config| config.keys()).collect();
        let varies = |key: &&String| configs.iter().map(|it| it.get(*key)).collect::<BTreeSet<_>>().len() > 1;
        Self {
            varying_keys: keys.into_iter().filter(varies).collect(),
            is_only_time: table.comparisons.iter().all(|it| it.metric == "time"),
        }
    }

    pub fn of(&self, comparison: &Comparison) -> String {
        let metric = (!self.is_only_time).then_some(&comparison.metric);
        let config = self.varying_keys.iter().filter_map(|&key| comparison.config.get(key));
        metric.into_iter().chain(config).map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// A mean of one ratio would only repeat it.
pub fn geometric_means(table: &ComparisonTable) -> Option<String> {
    let means = table.geometric_means.iter().filter(|mean| mean.comparisons > 1);
    let each: Vec<_> =
        means.map(|it| format!("{} {} over {}", it.metric, signed(it.ratio - 1.0), it.comparisons)).collect();
    (!each.is_empty()).then(|| format!("Geometric mean of the medians: {}.", each.join(", ")))
}

pub fn threshold(table: &ComparisonTable) -> String {
    let thresholds = || table.comparisons.iter().map(|comparison| comparison.threshold);
    let [least, most] = [thresholds().fold(f64::INFINITY, f64::min), thresholds().fold(0.0, f64::max)]
        .map(|threshold| format!("{}%", format_number(threshold * 100.0)));
    let range = if least == most { least } else { format!("{least} to {most}") };
    let advice = if table.count(Verdict::Inconclusive) > 0 {
        " \"Needs\" is about how many a side would decide."
    } else {
        ""
    };
    let past = if table.comparisons.iter().any(|it| it.past_points.is_some()) {
        " \"vs N commits\" is judged against that many earlier commits on a like machine."
    } else {
        ""
    };
    format!("The threshold is {range}, and verdicts allow for the size of the table.{advice}{past}")
}

pub fn machine_difference(difference: &MachineDifference) -> String {
    let [base, diff] = difference.values.each_ref().map(|values| values.join(", "));
    format!(
        "The sides ran on different machines, which may explain any change: {} is {base} in the base and \
         {diff} in the diff.",
        difference.fact
    )
}

pub fn unmeasured(unmeasured: &Unmeasured) -> String {
    with_details(&unmeasured.benchmark, None, &unmeasured.config)
}

fn with_details(benchmark: &str, metric: Option<&String>, config: &Labels) -> String {
    let config = (!config.is_empty()).then(|| labels(config));
    let details: Vec<_> = metric.cloned().into_iter().chain(config).collect();
    if details.is_empty() { benchmark.into() } else { format!("{benchmark} ({})", details.join(", ")) }
}

/// What was not compared, new failures aside: lists of names under their titles.
pub fn not_compared(table: &ComparisonTable) -> Vec<(String, Vec<String>)> {
    let newly_failed: BTreeSet<_> = table.newly_failed.iter().map(|it| (&it.benchmark, &it.config)).collect();
    let failed_names: BTreeSet<&str> = newly_failed.iter().map(|(name, _)| name.as_str()).collect();
    let mut lists = Vec::new();
    for (side, name) in SIDES.into_iter().enumerate() {
        let whole = table.only_in(side).into_iter().filter(|it| !failed_names.contains(it)).map(String::from);
        let partly = table.unpaired[side].iter().filter(|it| it.is_partly_compared);
        let partly = partly.map(|it| with_details(&it.benchmark, Some(&it.metric), &it.config));
        lists.push((format!("Only in the {name}"), whole.chain(partly).collect::<Vec<_>>()));

        let known =
            table.unmeasured[side].iter().filter(|it| !newly_failed.contains(&(&it.benchmark, &it.config)));
        let known = known.map(|it| format!("{}: {}", unmeasured(it), it.outcome.as_str()));
        lists.push((format!("Not measured in the {name}"), known.collect()));
    }
    lists.retain(|(_, names)| !names.is_empty());
    lists
}
