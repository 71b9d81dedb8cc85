//! The results of airspeed velocity (asv), in versions 1 and 2 of its format.
//!
//! A results folder has `benchmarks.json`, with units and the names of parameters, and a folder for
//! each machine, with `machine.json` and a file for each commit and environment.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiter::JsonValue;
use stepwatch_model::{Labels, Outcome, SeriesKey, Unit, Unmeasured};

use crate::collect::{Collector, Meaning, Run};
use crate::date::Micros;
use crate::json::{self, Json};
use crate::message::{Tally, counted, quoted};
use crate::registry::{InFolder, Reader};
use crate::source::{Source, folder_entries};
use crate::text::clean_name;
use crate::units::Scale;
use crate::{Format, Place, ReadError, ReadOptions};

pub(crate) const READER: Reader = Reader {
    format: Format("asv"),
    recognises: |head| {
        head.trim_start().starts_with('{')
            && ["\"commit_hash\"", "\"result_columns\""].iter().any(|key| head.contains(key))
    },
    read: read_one_file,
    in_folder: InFolder::Whole {
        recognises: |folder| !machine_folders(folder).is_empty(),
        read: read_folder,
    },
};

const BENCHMARKS: &str = "benchmarks.json";
const MACHINE: &str = "machine.json";

/// The folder itself if it is one machine's, else the machines' folders in it.
fn machine_folders(folder: &Path) -> Vec<PathBuf> {
    if folder.join(MACHINE).is_file() {
        return vec![folder.into()];
    }
    let has_benchmarks = folder.join(BENCHMARKS).is_file();
    let mut inside = folder_entries(folder).unwrap_or_default();
    inside.retain(|path| path.join(MACHINE).is_file() || has_benchmarks && path.is_dir() && !is_hidden(path));
    inside
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn read_folder(folder: &Path, collector: &mut Collector) -> Result<(), ReadError> {
    let results = if folder.join(MACHINE).is_file() { folder.join("..") } else { folder.into() };
    let mut runs = Runs::new(Some(&results), collector)?;
    for machine in machine_folders(folder) {
        for path in folder_entries(&machine)? {
            let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            if is_json && !path.ends_with(MACHINE) && !is_hidden(&path) {
                runs.read(Source::open(&path)?)?;
            }
        }
    }
    runs.finish(Place::file(&folder.display().to_string()))
}

fn read_one_file(source: Source, _: &ReadOptions, collector: &mut Collector) -> Result<(), ReadError> {
    let results = source.path.as_deref().and_then(Path::parent).map(|machine| machine.join(".."));
    let place = Place::file(&source.name);
    let mut runs = Runs::new(results.as_deref(), collector)?;
    runs.read(source)?;
    runs.finish(place)
}

struct Runs<'a> {
    collector: &'a mut Collector,
    /// What `benchmarks.json` says of each benchmark.
    benchmarks: HashMap<String, JsonValue<'static>>,
    measured: bool,
    failed: Tally<String>,
    outdated: Tally<String>,
    /// The time of the newest commit, and what has no value at it.
    newest: Option<Micros>,
    unmeasured: Vec<Unmeasured>,
}

impl<'a> Runs<'a> {
    fn new(results: Option<&Path>, collector: &'a mut Collector) -> Result<Self, ReadError> {
        let mut benchmarks = HashMap::default();
        if let Some(path) = results.map(|results| results.join(BENCHMARKS)).filter(|path| path.is_file()) {
            let mut source = Source::open(&path)?;
            let text = source.read_to_string()?;
            let all = json::parse(&source.name, &text)?;
            benchmarks.extend(all.fields().iter().map(|(name, about)| (name.to_string(), about.to_static())));
        }
        Ok(Self {
            collector,
            benchmarks,
            measured: false,
            failed: Tally::default(),
            outdated: Tally::default(),
            newest: None,
            unmeasured: Vec::new(),
        })
    }

    fn read(&mut self, mut source: Source) -> Result<(), ReadError> {
        let text = source.read_to_string()?;
        let run = json::parse(&source.name, &text)?;
        self.add_run(&run).map_err(|problem| Place::file(&source.name).error(problem))
    }

    fn add_run(&mut self, run: &JsonValue) -> Result<(), String> {
        let (Some(id), JsonValue::Object(results)) = (run.field("commit_hash").label(), run.field("results"))
        else {
            return Err(
                "is not a result of asv, which has `commit_hash` and `results`; move it elsewhere".into()
            );
        };
        if let Some(version) = run.field("version").number().filter(|&version| version > 2.0) {
            return Err(format!(
                "is in version {version} of asv's format, and only 1 and 2 are known; update stepwatch"
            ));
        }
        let time = run.field("date").number().map(|milliseconds| (milliseconds * 1000.0) as i64);
        let machine = run.field("params");
        let config = labels([("machine", machine.field("machine").label()), ("env", environment(run))]);
        let facts =
            labels(["cpu", "num_cpu", "arch", "os", "ram"].map(|key| (key, machine.field(key).label())));
        let id_of_run = Some(self.collector.new_runs(1));
        let [of_samples, of_median] = [false, true]
            .map(|is_estimate| self.collector.facts(facts.clone(), Run { id: id_of_run, is_estimate }));
        if time > self.newest {
            (self.newest, self.unmeasured) = (time, Vec::new());
        }

        for (name, row) in results.iter() {
            let row = Row::of(run, name, row);
            let about = self.benchmarks.get(name.as_ref()).unwrap_or(&JsonValue::Null);
            // asv leaves these out too: the edit of a benchmark would look like a change in the code. Unlike
            // asv, a benchmark that was removed keeps its history.
            if row.version.zip(about.field("version").text()).is_some_and(|(then, now)| then != now) {
                self.outdated.add(|| quoted(name));
                continue;
            }
            let (metric, scale) = metric_and_scale(name, about);
            for (index, result) in row.results.iter().enumerate() {
                let benchmark = with_parameters(name, row.params, about.field("param_names").items(), index);
                let finite = |value: &JsonValue| {
                    value.number().map(|value| value * scale.factor).filter(|value| value.is_finite())
                };
                let Some(median) = finite(result) else {
                    self.failed.add(|| quoted(&benchmark));
                    if time == self.newest {
                        let outcome =
                            if result.number().is_some() { Outcome::Skipped } else { Outcome::Failed };
                        self.unmeasured.push(Unmeasured {
                            benchmark,
                            config: config.clone(),
                            outcome,
                            reason: None,
                        });
                    }
                    continue;
                };
                let mut values: Vec<_> = row.samples_of(index).iter().filter_map(finite).collect();
                let facts = if values.is_empty() { of_median } else { of_samples };
                if values.is_empty() {
                    values.push(median);
                }
                let key =
                    SeriesKey { benchmark, metric: metric.clone(), config: config.clone(), branch: None };
                let series = self
                    .collector
                    .series(key, Meaning { unit: scale.unit.clone(), better: None, exact: None })?;
                let commit = self.collector.commit(&id, time);
                for value in values {
                    self.collector.push(series, commit, value, facts);
                }
                self.measured = true;
            }
        }
        Ok(())
    }

    fn finish(self, place: Place) -> Result<(), ReadError> {
        if !self.measured {
            return Err(place.error("holds no successful result of a current benchmark; run `asv run` first"));
        }
        self.collector.unmeasured.extend(self.unmeasured);
        let outdated = "from before the benchmark's code was edited, as asv does";
        for (tally, why) in
            [(self.failed, "that asv recorded as failed or skipped"), (self.outdated, outdated)]
        {
            if let Some(first) = tally.first {
                let message =
                    format!("skipped {} {why}, the first of {first}", counted(tally.count, "result"));
                self.collector.notes.push(place.clone().note(message));
            }
        }
        Ok(())
    }
}

/// One benchmark's results in one run, one for each combination of its parameters.
struct Row<'a, 'j> {
    results: &'a [JsonValue<'j>],
    params: &'a [JsonValue<'j>],
    samples: &'a [JsonValue<'j>],
    version: Option<&'a str>,
}

impl<'a, 'j> Row<'a, 'j> {
    fn of(run: &'a JsonValue<'j>, name: &str, row: &'a JsonValue<'j>) -> Self {
        let columns = run.field("result_columns").items();
        let column = |wanted: &str| match row {
            JsonValue::Array(cells) => {
                let at = columns.iter().position(|column| column.text() == Some(wanted));
                at.and_then(|at| cells.get(at)).unwrap_or(&JsonValue::Null)
            }
            JsonValue::Object(_) => row.field(wanted),
            _ if wanted == "result" => row,
            _ => &JsonValue::Null,
        };
        let results = match column("result") {
            JsonValue::Array(results) => results,
            only => std::slice::from_ref(only),
        };
        let version = column("version").text().or_else(|| run.field("benchmark_version").field(name).text());
        Self { results, params: column("params").items(), samples: column("samples").items(), version }
    }

    fn samples_of(&self, combination: usize) -> &'a [JsonValue<'j>] {
        match self.samples.get(combination) {
            Some(JsonValue::Array(samples)) => samples,
            // Version 1 does not nest the samples of a benchmark without parameters.
            _ if self.params.is_empty() => self.samples,
            _ => &[],
        }
    }
}

fn labels<const N: usize>(pairs: [(&str, Option<String>); N]) -> Labels {
    pairs.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

/// The environment's name. Old files have none, so it is put together from its parts.
fn environment(run: &JsonValue) -> Option<String> {
    run.field("env_name").label().or_else(|| {
        let requirements = run.field("requirements").fields().iter();
        let mut parts: Vec<_> = requirements
            .map(|(name, version)| format!("{name}{}", version.label().unwrap_or_default()))
            .collect();
        parts.sort();
        parts.insert(0, format!("py{}", run.field("python").label()?));
        Some(parts.join("-"))
    })
}

/// The function's name gives its kind, even once the benchmark has left `benchmarks.json`.
fn metric_and_scale(name: &str, about: &JsonValue) -> (String, Scale) {
    let function = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    let (metric, usual_unit) = match function {
        _ if function.starts_with("peakmem") => (Some("peak_memory"), "bytes"),
        _ if function.starts_with("mem") => (Some("memory"), "bytes"),
        _ if function.starts_with("time") => (None, "seconds"),
        _ => (None, ""),
    };
    // `unit` is asv's word for a tracked value that has none.
    let unit = about.field("unit").text().filter(|&unit| unit != "unit" && metric.is_none());
    let scale = Scale::of(unit.unwrap_or(usual_unit));
    let metric = match metric {
        Some(metric) => metric.into(),
        None if matches!(scale.unit, Unit::Other(_)) => "value".into(),
        None => scale.metric(),
    };
    (metric, scale)
}

/// `name(n=100, order='asc')`. Results follow the product of the parameters, the last one fastest.
fn with_parameters(name: &str, params: &[JsonValue], names: &[JsonValue], mut combination: usize) -> String {
    let mut arguments = Vec::new();
    for (at, values) in
        params.iter().map(Json::items).enumerate().rev().filter(|(_, values)| !values.is_empty())
    {
        let value = without_address(&values[combination % values.len()].label().unwrap_or_default());
        combination /= values.len();
        arguments.push(match names.get(at).and_then(Json::text).filter(|_| names.len() == params.len()) {
            Some(name) => format!("{name}={value}"),
            None => value,
        });
    }
    arguments.reverse();
    clean_name(&if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) })
}

/// Python prints an object as `<function f at 0x7f2c>`, with another address in every run.
fn without_address(repr: &str) -> String {
    match repr.strip_suffix('>').and_then(|repr| repr.rsplit_once(" at 0x")) {
        Some((object, address)) if address.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            format!("{object}>")
        }
        _ => repr.into(),
    }
}
