//! A run with its samples, and the way between that and a store's content.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwatch_formats::parse_unit;
use stepwatch_model::{Better, Labels, Measurement, Unit};
use stepwatch_store::{Content, Meaning, Origin, Slot, StoredSeries, read_unit, write_unit};
use utoipa::ToSchema;

use super::{is_default, labels, name};
use crate::stored::{Error, Result};

const TIME: &str = "time";
/// About what a label or a sample takes in memory, beside its text.
const OVERHEAD: usize = 100;
/// Every series keeps a copy of its config.
const LARGEST_CONFIG: usize = 2000 + 64 * OVERHEAD;
/// For all the sets of one run, each with the facts that they share.
const LARGEST_FACTS: usize = 64 << 20;
/// A sample may take two bytes of a body, and some dozens while it is told from a repeat.
const MOST_SAMPLES: usize = 10_000_000;

fn footprint(labels: &Labels) -> usize {
    labels.iter().map(|(key, value)| key.len() + value.len() + OVERHEAD).sum()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Run)]
pub struct SentRun {
    /// Any text. An upload needs it, and a comparison does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: String,
    /// Without one, it is the main branch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub config: BTreeMap<String, String>,
    /// Of all its samples.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facts: BTreeMap<String, String>,
    /// Further facts, which groups refer to by place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fact_sets: Vec<BTreeMap<String, String>>,
    pub measurements: Vec<SentMeasurement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<SentArtifact>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Measurement)]
pub struct SentMeasurement {
    pub benchmark: String,
    /// By default `time`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metric: Option<String>,
    /// As a history table takes it, such as `ms` or `MB/s`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: String,
    /// Replaces `unit` where that would be read as another: `rate:NAME` or `other:NAME`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub literal_unit: Option<String>,
    /// `lower` or `higher`. By default it follows the unit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub better: Option<String>,
    /// It is a count that has no noise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
    /// Each is a process of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub samples: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<SentGroup>,
}

/// Samples that have more to say of their origin.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = SampleGroup)]
pub struct SentGroup {
    pub samples: Vec<f64>,
    /// Tells the run's processes apart. Without it, each sample is one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub process: Option<u32>,
    /// A place in the run's `fact_sets`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fact_set: Option<u32>,
    /// The sample is the harness's summary of others that it did not keep.
    #[serde(default, skip_serializing_if = "is_default")]
    pub estimate: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub standard_error: Option<f64>,
}

/// It has either `url`, or `file` and `content`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = UploadedArtifact)]
pub struct SentArtifact {
    pub name: String,
    /// Without one, it belongs to the whole run.
    pub benchmark: Option<String>,
    pub url: Option<String>,
    /// The file's name.
    pub file: Option<String>,
    /// In Base64.
    pub content: Option<String>,
}

/// A series, with no samples yet.
pub(crate) fn head_of(
    benchmark: &str,
    metric: &str,
    Meaning { unit, better, exact }: &Meaning,
) -> SentMeasurement {
    let symbol = unit.symbol();
    let (read_as, factor, usual) = parse_unit(&symbol);
    let is_plain = read_as == *unit && factor == 1.0;
    SentMeasurement {
        benchmark: benchmark.into(),
        metric: (metric != TIME).then(|| metric.into()),
        unit: symbol,
        literal_unit: (!is_plain).then(|| write_unit(unit)),
        better: (*better != usual).then(|| better.as_str().into()),
        exact: *exact,
        ..SentMeasurement::default()
    }
}

impl SentRun {
    /// The content's slots are places in `heads`.
    pub(crate) fn of(content: Content, heads: &[SentMeasurement]) -> Self {
        let has_sets = content.facts.len() > 1;
        let measurements = content.groups.chunk_by(|a, b| a.slot == b.slot).map(|groups| {
            let mut measurement = heads[groups[0].slot.0 as usize].clone();
            for group in groups {
                let Origin { facts, process, is_estimate: estimate, standard_error } = group.origin;
                let samples = content.values_of(group).to_vec();
                if groups.len() == 1 && !has_sets && group.origin == Origin::default() {
                    measurement.samples = samples;
                } else {
                    let (fact_set, standard_error) =
                        (has_sets.then_some(facts), standard_error.filter(|it| it.is_finite()));
                    measurement.groups.push(SentGroup {
                        samples,
                        process,
                        fact_set,
                        estimate,
                        standard_error,
                    });
                }
            }
            measurement
        });
        let mut run = Self { measurements: measurements.collect(), ..Self::default() };
        if has_sets {
            run.fact_sets = content.facts;
        } else {
            run.facts = content.facts.into_iter().next().unwrap_or_default();
        }
        run
    }

    pub(crate) fn of_measurements(measurements: &[Measurement], content: Content) -> Self {
        let head = |Measurement { benchmark, metric, unit, better, exact, .. }: &Measurement| {
            head_of(benchmark, metric, &Meaning { unit: unit.clone(), better: *better, exact: *exact })
        };
        let config = measurements.first().map(|it| Labels::clone(&it.config)).unwrap_or_default();
        Self { config, ..Self::of(content, &measurements.iter().map(head).collect::<Vec<_>>()) }
    }

    /// No fewer bytes than its JSON has, unless its names need much escaping.
    pub(crate) fn weight(&self) -> usize {
        let of_labels =
            |labels: &Labels| labels.iter().map(|(key, value)| key.len() + value.len() + 6).sum::<usize>();
        let of_measurement = |it: &SentMeasurement| {
            let samples =
                it.samples.len() + it.groups.iter().map(|group| group.samples.len() + 3).sum::<usize>();
            it.benchmark.len() + it.metric.as_ref().map_or(0, String::len) + 80 + 25 * samples
        };
        let of_artifact = |it: &SentArtifact| 400 + it.content.as_ref().map_or(0, String::len);
        400 + [&self.config, &self.facts].into_iter().chain(&self.fact_sets).map(of_labels).sum::<usize>()
            + self.measurements.iter().map(of_measurement).sum::<usize>()
            + self.artifacts.iter().map(of_artifact).sum::<usize>()
    }

    /// About the memory that it takes to compare, where each measurement gets `added_config` too.
    pub(crate) fn footprint(&self, added_config: &Labels) -> usize {
        let configs =
            (footprint(&self.config) + footprint(added_config)).saturating_mul(self.measurements.len());
        self.footprint_of_facts().saturating_add(configs).saturating_add(self.sample_count() * OVERHEAD)
    }

    fn sample_count(&self) -> usize {
        let groups = self.measurements.iter().flat_map(|it| &it.groups).map(|it| &it.samples);
        self.measurements.iter().map(|it| &it.samples).chain(groups).map(Vec::len).sum()
    }

    fn footprint_of_facts(&self) -> usize {
        footprint(&self.facts).saturating_mul(self.fact_sets.len() + 1)
    }

    /// Checks it, and converts its values to base units. `slot_of` hears of each measurement's series.
    pub(crate) fn content(&self, mut slot_of: impl FnMut(StoredSeries) -> Result<Slot>) -> Result<Content> {
        if self.measurements.is_empty() {
            return Err(Error::Refused("a run has no measurements".into()));
        }
        if self.sample_count() > MOST_SAMPLES {
            return Err(Error::Refused("a run has more than 10 million samples; send it as several".into()));
        }
        if footprint(&self.config) > LARGEST_CONFIG {
            return Err(Error::Refused(
                "a run's config is too large, at over 60 keys or 2,000 bytes; what does not split series is a fact".into(),
            ));
        }
        if self.footprint_of_facts() > LARGEST_FACTS {
            return Err(Error::Refused("a run's `facts` are too large for so many `fact_sets`".into()));
        }
        let shared = labels(&self.facts, "`facts`")?;
        let mut content = Content::default();
        // Only the sets that are used are kept, in the order of their first use.
        let mut places: BTreeMap<Option<u32>, u32> = BTreeMap::new();
        let mut units = Units::default();
        for measurement in &self.measurements {
            let (series, factor) = measurement.series(&mut units)?;
            let slot = slot_of(series)?;
            let refused = |problem| Error::Refused(format!("`{}` has {problem}", measurement.benchmark));
            let plain = (&measurement.samples, None, Origin::default());
            let grouped = measurement.groups.iter().map(|it| {
                let standard_error = it.standard_error.map(|error| error * factor);
                let origin =
                    Origin { facts: 0, process: it.process, is_estimate: it.estimate, standard_error };
                (&it.samples, it.fact_set, origin)
            });
            let start = content.values.len();
            for (samples, set, origin) in [plain].into_iter().chain(grouped).filter(|it| !it.0.is_empty()) {
                if origin.process == Some(u32::MAX) || origin.standard_error.is_some_and(|it| !it.is_finite())
                {
                    return Err(refused("a `process` or a `standard_error` that is out of range"));
                }
                let next = places.len() as u32;
                let facts = *places.entry(set).or_insert(next);
                if facts == next {
                    let mut all = shared.clone();
                    if let Some(set) = set {
                        let own = self.fact_sets.get(set as usize);
                        all.extend(labels(
                            own.ok_or_else(|| refused("a `fact_set` that the run lacks"))?,
                            "a set",
                        )?);
                    }
                    content.facts.push(all);
                }
                content.push(slot, Origin { facts, ..origin }, samples.iter().map(|value| value * factor));
            }
            match &content.values[start..] {
                [] => return Err(refused("no samples")),
                values if !values.iter().all(|it| it.is_finite()) => {
                    return Err(refused("a sample too large to hold"));
                }
                _ => {}
            }
        }
        Ok(content)
    }
}

/// Reading a unit takes far longer than all else in a measurement, and a run has few.
#[derive(Default)]
struct Units<'a>(BTreeMap<&'a str, (Unit, f64, Better)>);

impl SentMeasurement {
    /// Also gives what its values are multiplied by.
    fn series<'a>(&'a self, units: &mut Units<'a>) -> Result<(StoredSeries, f64)> {
        let benchmark = name(&self.benchmark, "a benchmark's name")?;
        let refused = |problem| Error::Refused(format!("`{benchmark}` has {problem}"));
        let (mut unit, mut factor, usual) =
            units.0.entry(&self.unit).or_insert_with(|| parse_unit(&self.unit)).clone();
        if let Some(literal) = &self.literal_unit {
            (unit, factor) = (read_unit(literal).map_err(|_| refused("an unknown `literal_unit`"))?, 1.0);
        }
        let better = match self.better.as_deref() {
            None => usual,
            Some("lower") => Better::Lower,
            Some("higher") => Better::Higher,
            Some(_) => return Err(refused("a `better` that is neither `lower` nor `higher`")),
        };
        let metric = self.metric.as_deref().map_or(Ok(TIME.into()), |it| name(it, "a metric's name"))?;
        Ok((StoredSeries { benchmark, metric, meaning: Meaning { unit, better, exact: self.exact } }, factor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_whose_samples_would_fill_memory_is_refused() {
        let group = SentGroup { samples: vec![0.0; MOST_SAMPLES], ..SentGroup::default() };
        let measurement = SentMeasurement { samples: vec![0.0], groups: vec![group], ..Default::default() };
        let run = SentRun { measurements: vec![measurement], ..SentRun::default() };
        let refusal = run.content(|_| Ok(Slot(0))).err().unwrap();
        assert!(refusal.to_string().contains("10 million samples"), "{refusal}");
    }
}
