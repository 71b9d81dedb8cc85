//! Finds each measurement's counterpart, and says what to do where there is none.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use stepwatch_model::comparison::{SIDES, Unpaired};
use stepwatch_model::phrases::first_few;
use stepwatch_model::{Labels, Measurement, Outcome, Results, Unmeasured};

use super::CompareOptions;
use crate::AnalysisSettings;
use crate::settings::Pattern;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CompareError {
    #[error("nothing to compare: {0}")]
    NothingShared(String),
    #[error(
        "the {side} has `{benchmark}` in several configs that --ignore-config makes one; ignore fewer keys"
    )]
    Ambiguous { side: &'static str, benchmark: String },
    #[error("{0}")]
    Pattern(String),
}

pub(super) struct Pair<'a> {
    pub benchmark: Cow<'a, str>,
    pub config: Cow<'a, Labels>,
    pub sides: [&'a Measurement; 2],
    pub threshold: f64,
    pub floor: Option<f64>,
}

pub(super) struct Pairing<'a> {
    /// Never empty.
    pub pairs: Vec<Pair<'a>>,
    pub unpaired: [Vec<Unpaired>; 2],
    pub unmeasured: [Vec<Unmeasured>; 2],
    pub notes: Vec<String>,
}

struct Selection<'a> {
    options: &'a CompareOptions,
    benchmarks: Vec<Pattern>,
    metrics: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

impl<'a> Selection<'a> {
    fn new(options: &'a CompareOptions) -> Result<Self, CompareError> {
        let all = |texts: &[String]| Pattern::all(texts).map_err(CompareError::Pattern);
        let (benchmarks, metrics) = (all(&options.benchmarks)?, all(&options.metrics)?);
        Ok(Self { options, benchmarks, metrics, excluded: all(&options.excluded)? })
    }

    fn takes_benchmark(&self, side: usize, name: &str) -> bool {
        self.options.names.as_ref().is_none_or(|names| names[side] == name)
            && allows(&self.benchmarks, name)
            && !self.excluded.iter().any(|pattern| pattern.matches(name))
    }

    fn config<'m>(&self, config: &'m Labels) -> Cow<'m, Labels> {
        let mut config = Cow::Borrowed(config);
        for key in &self.options.ignored_config {
            config.to_mut().remove(key);
        }
        config
    }

    fn key<'m>(&self, measurement: &'m Measurement) -> (&'m str, &'m str, Cow<'m, Labels>) {
        let name = if self.options.names.is_some() { "" } else { &measurement.benchmark };
        (name, &measurement.metric, self.config(&measurement.config))
    }
}

fn allows(patterns: &[Pattern], name: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name))
}

pub(super) fn pair<'a>(
    results: [&'a Results; 2],
    settings: &AnalysisSettings,
    options: &CompareOptions,
) -> Result<Pairing<'a>, CompareError> {
    let selection = Selection::new(options)?;
    let policy_of = |it: &Measurement| settings.policy_of(&it.benchmark, &it.metric, it.exact);
    let mut ignored = HashSet::new();
    let taken: [Vec<&Measurement>; 2] = [0, 1].map(|side| {
        let all = results[side].measurements.iter();
        all.filter(|it| {
            selection.takes_benchmark(side, &it.benchmark) && allows(&selection.metrics, &it.metric)
        })
        .filter(|it| {
            let is_ignored = policy_of(it).ignore;
            ignored.extend(is_ignored.then(|| selection.key(it)));
            !is_ignored
        })
        .collect()
    });
    let index = |side: usize| {
        let mut by_key = HashMap::with_capacity(taken[side].len());
        match taken[side].iter().find(|&&it| by_key.insert(selection.key(it), it).is_some()) {
            Some(it) => Err(CompareError::Ambiguous { side: SIDES[side], benchmark: it.benchmark.clone() }),
            None => Ok(by_key),
        }
    };
    let (of_base, of_diff) = rayon::join(|| index(0), || index(1));
    let by_key = [of_base?, of_diff?];
    let counterpart = |side: usize, it: &Measurement| by_key[1 - side].get(&selection.key(it)).copied();
    let is_alike = |a: &Measurement, b: &Measurement| a.unit == b.unit && a.better == b.better;

    let matched: Vec<_> =
        taken[0].par_iter().filter_map(|&base| Some((base, counterpart(0, base)?))).collect();
    let (mut pairs, mut unlike) = (Vec::with_capacity(matched.len()), Vec::new());
    for (base, diff) in matched {
        if !is_alike(base, diff) {
            unlike.push([base, diff]);
            continue;
        }
        let policy = settings.policy_of(&base.benchmark, &base.metric, base.exact && diff.exact);
        let benchmark = match (&base.benchmark, &diff.benchmark) {
            (base, diff) if base == diff => Cow::from(base),
            (base, diff) => format!("{base} → {diff}").into(),
        };
        let (config, threshold) =
            (selection.config(&base.config), options.threshold.unwrap_or(policy.threshold));
        pairs.push(Pair { benchmark, config, sides: [base, diff], threshold, floor: policy.floor });
    }

    let unmeasured = [0, 1].map(|side| {
        let taken =
            results[side].unmeasured.iter().filter(|it| selection.takes_benchmark(side, &it.benchmark));
        taken
            .map(|it| Unmeasured { config: selection.config(&it.config).into_owned(), ..it.clone() })
            .collect::<Vec<_>>()
    });
    let mut notes: Vec<String> =
        unlike.first().map(|&first| unlike_note(first, unlike.len())).into_iter().collect();
    if !ignored.is_empty() {
        notes.push(format!("Measurements that the settings ignore are left out: {}.", ignored.len()));
    }
    if pairs.is_empty() {
        let cause =
            if notes.is_empty() { why_nothing(results, &taken, &unmeasured[1]) } else { notes.join(" ") };
        return Err(CompareError::NothingShared(cause));
    }
    let unpaired = [0, 1].map(|side| {
        if pairs.len() == taken[side].len() {
            return Vec::new();
        }
        let compared: HashSet<&str> = pairs.iter().map(|pair| pair.sides[side].benchmark.as_str()).collect();
        let alone =
            taken[side].iter().filter(|it| counterpart(side, it).is_none_or(|other| !is_alike(it, other)));
        let describe = |it: &&Measurement| Unpaired {
            benchmark: it.benchmark.clone(),
            metric: it.metric.to_string(),
            config: Labels::clone(&it.config),
            is_partly_compared: compared.contains(it.benchmark.as_str()),
        };
        alone.map(describe).collect()
    });
    Ok(Pairing { pairs, unpaired, unmeasured, notes })
}

fn unlike_note(first: [&Measurement; 2], count: usize) -> String {
    let [base, diff] = first.map(|it| match it.unit.symbol() {
        symbol if symbol.is_empty() => format!("no unit, {} is better", it.better.as_str()),
        symbol => format!("{symbol}, {} is better", it.better.as_str()),
    });
    let others = if count > 1 { format!(" The same goes for {} more.", count - 1) } else { String::new() };
    let Measurement { benchmark, metric, .. } = first[0];
    format!(
        "The {metric} of {benchmark} cannot be compared between the base ({base}) and the diff ({diff}).{others}"
    )
}

fn why_nothing(results: [&Results; 2], taken: &[Vec<&Measurement>; 2], unmeasured: &[Unmeasured]) -> String {
    let list = |names: BTreeSet<&str>| first_few(names, 3, |name| format!("`{name}`"));
    if let Some(side) = (0..2).find(|&side| taken[side].is_empty()) {
        let all = &results[side].measurements;
        if all.is_empty() {
            return format!("every benchmark of the {} failed or was skipped", SIDES[side]);
        }
        return format!(
            "the filters leave nothing of the {}, which has {} with the metrics {}; a pattern must match a \
             whole name, and `*` stands for any text",
            SIDES[side],
            list(all.iter().map(|it| it.benchmark.as_str()).collect()),
            list(all.iter().map(|it| &*it.metric).collect()),
        );
    }
    let by_name: HashMap<_, _> =
        taken[1].iter().map(|it| ((&it.benchmark, &it.metric), &*it.config)).collect();
    let namesakes =
        taken[0].iter().find_map(|it| Some([&*it.config, *by_name.get(&(&it.benchmark, &it.metric))?]));
    if let Some(configs) = namesakes {
        let keys = configs.into_iter().flat_map(Labels::keys);
        let keys: BTreeSet<_> = keys.filter(|&key| configs[0].get(key) != configs[1].get(key)).collect();
        let difference = |&key: &&String| {
            let [base, diff] = configs.map(|config| config.get(key).map_or("unset", String::as_str));
            format!("{key} is {base} in the base and {diff} in the diff")
        };
        return format!(
            "the sides have different configs: {}; to compare across them, add{}",
            keys.iter().map(difference).collect::<Vec<_>>().join(", "),
            keys.iter().map(|key| format!(" --ignore-config {key}")).collect::<String>(),
        );
    }
    let names =
        [0, 1].map(|side| taken[side].iter().map(|it| it.benchmark.as_str()).collect::<BTreeSet<_>>());
    if !names[0].is_disjoint(&names[1]) {
        let [base, diff] = [0, 1].map(|side| list(taken[side].iter().map(|it| &*it.metric).collect()));
        return format!("the sides share no metric: the base has {base} and the diff has {diff}");
    }
    let failed = unmeasured.iter().filter(|it| it.outcome == Outcome::Failed);
    let failed: BTreeSet<_> = failed.map(|it| it.benchmark.as_str()).collect();
    let advice = if failed.is_empty() {
        "to compare one benchmark with another, name them with --base-name and --diff-name".into()
    } else {
        format!("{} failed in the diff", list(failed))
    };
    let [base, diff] = names.map(list);
    format!("the sides share no benchmark: the base has {base} and the diff has {diff}; {advice}")
}
