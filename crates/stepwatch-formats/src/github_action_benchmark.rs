//! The history that github-action-benchmark keeps: `data.js`, or the same JSON in a file of its own.
//!
//! It holds `entries`, a list of runs for each suite. The script is never executed, and nothing is
//! kept of the authors and committers in it.

use foldhash::HashSet;
use jiter::{Jiter, JiterError, JsonValue};
use stepwatch_model::{Better, Labels, SeriesKey};

use crate::collect::{Collector, Meaning, Run};
use crate::json::{self, Json};
use crate::message::{Tally, counted, quoted};
use crate::registry::{InFolder, Reader};
use crate::source::Source;
use crate::text::clean_name;
use crate::units::Scale;
use crate::{Format, Place, ReadError, ReadOptions, date};

pub(crate) const READER: Reader = Reader {
    format: Format("github-action-benchmark"),
    recognises,
    read,
    in_folder: InFolder::Files(|name| name == "data.js"),
};

/// The suite's name when the workflow gives none. It adds nothing to a benchmark's name.
const DEFAULT_SUITE: &str = "Benchmark";

fn recognises(head: &str) -> bool {
    head.lines().any(|line| line.trim_start().starts_with("window.BENCHMARK_DATA"))
        || head.trim_start().starts_with('{') && head.contains("\"entries\"")
}

fn read(mut source: Source, _: &ReadOptions, collector: &mut Collector) -> Result<(), ReadError> {
    let text = source.read_to_string()?;
    let start = text.find('{').unwrap_or(0);
    let body = text[start..].trim_end().trim_end_matches(';');
    let mut runs = Runs { collector, measured: false, missing: Tally::default(), repeated: Tally::default() };
    runs.read_all(&mut Jiter::new(body.as_bytes()).with_allow_inf_nan()).map_err(
        |failure| match failure {
            Failure::Syntax(error) => {
                json::syntax_error(&source.name, &text, start + error.index, &error.error_type)
            }
            Failure::Run { at, problem } => json::place_of(&source.name, &text, start + at).error(problem),
        },
    )?;

    let place = Place::file(&source.name);
    let Runs { measured, missing, repeated, .. } = runs;
    if !measured {
        return Err(place.error("holds no results under `entries`; check that the workflow has stored a run"));
    }
    if let Some(first) = missing.first {
        let skipped = counted(missing.count, "value");
        collector
            .notes
            .push(place.note(format!("skipped {skipped} (empty, NaN or infinite), the first of {first}")));
    }
    if let Some(first) = repeated.first {
        let pooled = counted(repeated.count, "value");
        collector.notes.push(Place::file(&source.name).note(format!(
            "pooled {pooled} with another of the same name in the same run, the first of {first}; unless they \
             are repetitions, give the benchmarks different names"
        )));
    }
    Ok(())
}

enum Failure {
    Syntax(JiterError),
    Run { at: usize, problem: String },
}

impl From<JiterError> for Failure {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

struct Runs<'a> {
    collector: &'a mut Collector,
    measured: bool,
    missing: Tally<String>,
    repeated: Tally<String>,
}

struct Bench<'a> {
    name: &'a str,
    /// NaN when there is none.
    value: f64,
    unit: &'a str,
}

impl Runs<'_> {
    /// Only one run at a time is held as a tree, since years of them fill many megabytes.
    fn read_all(&mut self, jiter: &mut Jiter) -> Result<(), Failure> {
        for_each_field(jiter, |jiter, key| {
            match key {
                "entries" => for_each_field(jiter, |jiter, suite| self.read_suite(jiter, suite))?,
                "repoUrl" => {
                    let url = jiter.next_value()?.label().filter(|url| url.starts_with("http"));
                    self.collector.repository_url = self.collector.repository_url.take().or(url);
                }
                _ => jiter.next_skip()?,
            }
            Ok(())
        })?;
        Ok(jiter.finish()?)
    }

    fn read_suite(&mut self, jiter: &mut Jiter, suite: &str) -> Result<(), Failure> {
        let mut next = jiter.next_array()?;
        while let Some(peek) = next {
            let at = jiter.current_index();
            self.add_run(suite, &jiter.known_value(peek)?).map_err(|problem| Failure::Run { at, problem })?;
            next = jiter.array_step()?;
        }
        Ok(())
    }

    fn add_run(&mut self, suite: &str, run: &JsonValue) -> Result<(), String> {
        let details = run.field("commit");
        let id =
            details.field("id").label().ok_or("this run has no `commit.id`; add it or remove the run")?;
        // `date` is when the run was stored, so it only stands in for the commit's own time.
        let time = [details.field("timestamp"), run.field("date")]
            .iter()
            .find_map(|time| date::parse_known(&time.label()?));
        let tool = run.field("tool").text();
        // For other tools the unit decides: the action takes JMH's `ops/s` as better when lower.
        let better = match tool {
            Some("customBiggerIsBetter") => Some(Better::Higher),
            Some("customSmallerIsBetter") => Some(Better::Lower),
            _ => None,
        };
        let JsonValue::Array(benches) = run.field("benches") else {
            return Err("this run has no list of `benches`; remove the run".into());
        };
        let mut benches = benches.iter().map(Bench::of).collect::<Result<Vec<_>, _>>()?;
        if tool == Some("go") {
            benches = one_for_each_go_metric(benches);
        }

        let facts = self.collector.facts(Labels::new(), Run { id: None, is_estimate: true });
        let mut in_this_run = HashSet::default();
        for bench in benches {
            let name =
                if suite == DEFAULT_SUITE { bench.name.into() } else { format!("{suite}/{}", bench.name) };
            let scale = Scale::of(bench.unit);
            let value = bench.value * scale.factor;
            if !value.is_finite() {
                self.missing.add(|| quoted(&name));
                continue;
            }
            let key = SeriesKey {
                benchmark: clean_name(&name),
                metric: scale.metric(),
                config: Labels::new(),
                branch: None,
            };
            let series = self.collector.series(key, Meaning { unit: scale.unit, better, exact: None })?;
            if !in_this_run.insert(series) {
                self.repeated.add(|| quoted(&name));
            }
            let commit = self.collector.commit(&id, time);
            self.collector.describe(commit, details.field("message").text().unwrap_or_default());
            self.collector.push(series, commit, value, facts);
            self.measured = true;
        }
        Ok(())
    }
}

fn for_each_field(
    jiter: &mut Jiter,
    mut read: impl FnMut(&mut Jiter, &str) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut next = jiter.next_object()?.map(str::to_owned);
    while let Some(key) = next {
        read(jiter, &key)?;
        next = jiter.next_key()?.map(str::to_owned);
    }
    Ok(())
}

impl<'a> Bench<'a> {
    fn of(bench: &'a JsonValue) -> Result<Self, String> {
        let name = bench.field("name").text().filter(|name| !name.trim().is_empty());
        let name = name.ok_or("a result of this run has no `name`; add it or remove the result")?;
        // Custom results are stored as the user's script wrote them, which may be as strings.
        let value = bench.field("value").sample();
        let value = value
            .map_err(|_| format!("the value of {} in this run is not a number; correct it", quoted(name)))?;
        Ok(Self { name, value, unit: bench.field("unit").text().unwrap_or_default().trim() })
    }
}

/// A Go benchmark with several metrics is stored with the rest of its line in `unit`, or as one
/// `NAME - UNIT` for each metric, or both, depending on the action's version.
fn one_for_each_go_metric(benches: Vec<Bench>) -> Vec<Bench> {
    let (mut apart, mut on_one_line) = (Vec::new(), Vec::new());
    for bench in benches {
        if let Some(name) = bench.name.strip_suffix(bench.unit).and_then(|name| name.strip_suffix(" - ")) {
            apart.push(Bench { name, ..bench });
            continue;
        }
        let mut words = bench.unit.split_whitespace();
        on_one_line.push(Bench { unit: words.next().unwrap_or_default(), ..bench });
        while let Some((value, unit)) = words.next().zip(words.next()) {
            on_one_line.push(Bench { name: bench.name, value: value.parse().unwrap_or(f64::NAN), unit });
        }
    }
    let stored_apart: HashSet<_> = apart.iter().map(|bench| (bench.name, bench.unit)).collect();
    on_one_line.retain(|bench| !stored_apart.contains(&(bench.name, bench.unit)));
    on_one_line.extend(apart);
    on_one_line
}
