//! JMH's `-rf json`. Each fork is a process of its own.

use foldhash::HashMap;
use jiter::JsonValue;
use stepwatch_model::{Better, Labels, Outcome};

use crate::ReadError;
use crate::json::Json;
use crate::message::{Tally, counted, quoted};
use crate::results::metric::ALLOCATED_BYTES;
use crate::results::{BenchmarkId, Distinct, Harness, Metric, Outline, Shape, Sink, fact};

pub(crate) const JSON: Harness = Harness { name: "jmh", shape: Shape::JsonList { recognises, read } };

/// How many samples a file's histograms may stand for. A few bytes can claim billions.
const HISTOGRAM_SAMPLES: f64 = 4e6;
/// What a histogram gets once those are spent.
const SAMPLES_A_BUCKET: f64 = 8.0;

fn recognises(document: &JsonValue) -> bool {
    let first = document.first();
    first.has("jmhVersion")
        || first.has("benchmark") && first.has("mode") && first.has("forks")
        || first.has("primaryMetric")
}

struct Reader {
    names: Distinct,
    /// By name and unit. The primary one has no name.
    metrics: HashMap<(String, String), Metric>,
    samples_left: f64,
    thinned: u64,
    left_out: Tally<String>,
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader {
        names: Distinct::default(),
        metrics: HashMap::default(),
        samples_left: HISTOGRAM_SAMPLES,
        thinned: 0,
        left_out: Tally::default(),
    };
    document.each("", sink, |result, sink| reader.add_result(result, sink))?;
    if reader.thinned > 0 {
        let histograms = counted(reader.thinned, "histogram");
        sink.note(None, format!("kept evenly spaced samples of {histograms}, since the file stands for over {HISTOGRAM_SAMPLES} samples"));
    }
    if let Some(first) = reader.left_out.first {
        let figures = counted(reader.left_out.count, "figure");
        sink.note(None, format!("left out {figures} of the garbage collector, such as {first}, since totals and rates rise when the code gets faster; those per operation are kept"));
    }
    Ok(())
}

impl Reader {
    fn add_result(&mut self, result: &JsonValue, sink: &mut Sink) -> Result<(), String> {
        let benchmark = self.names.benchmark(sink, &name_of(result)?, &config_of(result));
        let runtime = ["vmName", "jdkVersion"].map(|key| result.field(key).text().unwrap_or_default());
        sink.fact(fact::RUNTIME, &runtime.join(" "));
        sink.json_fact(fact::HARNESS_VERSION, result.field("jmhVersion"));

        let primary = result.field("primaryMetric");
        primary.required_text("scoreUnit")?;
        if !self.add_metric(benchmark, "", primary, sink)? {
            sink.unmeasured(benchmark, Outcome::Failed, "");
        }
        for (name, secondary) in result.field("secondaryMetrics").fields() {
            // Older versions start a profiler's metrics with a middle dot.
            let name = name.trim_start_matches('·');
            if follows_speed(name) {
                self.left_out.add(|| quoted(name));
            } else if !is_percentile(name) {
                self.add_metric(benchmark, name, secondary, sink)?;
            }
        }
        Ok(())
    }

    /// Returns whether it has any value.
    fn add_metric(
        &mut self,
        benchmark: BenchmarkId,
        name: &str,
        figures: &JsonValue,
        sink: &mut Sink,
    ) -> Result<bool, String> {
        let raw = figures.field("rawData").items().iter();
        let mut forks = raw.map(Json::samples).collect::<Result<Vec<_>, _>>()?;
        for fork in figures.field("rawDataHistogram").items() {
            forks.push(self.expand(fork)?);
        }
        let unit = figures.field("scoreUnit").text().unwrap_or_default();
        let metric = self.metrics.entry((name.into(), unit.into())).or_insert_with(|| metric_of(name, unit));
        if forks.iter().all(Vec::is_empty) {
            let score = figures.field("score").number();
            score.into_iter().for_each(|score| sink.estimate(benchmark, metric, score));
            return Ok(score.is_some());
        }
        for values in forks {
            sink.next_process();
            sink.samples(benchmark, metric, values);
        }
        Ok(true)
    }

    /// One fork's samples, from its iterations' lists of `[value, count]`.
    fn expand(&mut self, fork: &JsonValue) -> Result<Vec<f64>, String> {
        let bucket = |bucket: &JsonValue| match bucket.items() {
            [value, count] => {
                Some((value.number()?, count.number().filter(|count| (0.0..1e18).contains(count))?))
            }
            _ => None,
        };
        let buckets: Option<Vec<_>> = fork.items().iter().flat_map(Json::items).map(bucket).collect();
        let mut buckets =
            buckets.ok_or("`rawDataHistogram` should hold pairs of a value and a count; export it again")?;
        let total: f64 = buckets.iter().map(|(_, count)| count).sum();
        // No fork takes all that is left, so that later ones get their share.
        let kept = total.min((self.samples_left / 8.0).max(SAMPLES_A_BUCKET * buckets.len() as f64));
        self.samples_left -= kept;
        if kept < total {
            self.thinned += 1;
            buckets.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let (mut samples, mut passed) = (Vec::new(), 0.0);
        for (value, count) in buckets {
            passed += count;
            samples.resize((passed / total * kept).round() as usize, value);
        }
        Ok(samples)
    }
}

/// `package.Class.method(size=10, order=asc)`
fn name_of(result: &JsonValue) -> Result<String, String> {
    let method = result.required_text("benchmark")?;
    let parameters = result.field("params").fields().iter();
    let parameters: Vec<_> =
        parameters.map(|(name, value)| format!("{name}={}", value.label().unwrap_or_default())).collect();
    Ok(if parameters.is_empty() { method.into() } else { format!("{method}({})", parameters.join(", ")) })
}

/// The mode is always there, so that adding a second one to a benchmark does not rename the first.
fn config_of(result: &JsonValue) -> Labels {
    let threads = result.field("threads").label().filter(|threads| threads != "1");
    let pairs = [("mode", result.field("mode").label()), ("threads", threads)];
    pairs.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

/// `p0.99` or `method·p0.99`, which only sums up the histogram.
fn is_percentile(name: &str) -> bool {
    let last = name.rsplit(['·', ':']).next().unwrap_or(name);
    last.starts_with("p0.") || last == "p1.00"
}

/// Faster code does more operations in an iteration, so it allocates and collects more in that time.
fn follows_speed(name: &str) -> bool {
    name.starts_with("gc.") && !name.ends_with(".norm")
}

fn metric_of(name: &str, unit: &str) -> Metric {
    match name {
        "" => Metric::of_unit(unit),
        "gc.alloc.rate.norm" => Metric::new(ALLOCATED_BYTES, unit),
        _ if name == "IPC" => Metric::new(name, unit).better(Better::Higher),
        _ => Metric::new(name, if unit == "#/op" { "" } else { unit }),
    }
}
