//! JMH's `-rf json`. Each fork is a process of its own.

use jiter::JsonValue;
use stepwatch_model::Outcome;

use super::{Config, Metrics};
use crate::ReadError;
use crate::json::Json;
use crate::message::counted;
use crate::results::error_bar::{self, Level};
use crate::results::{BenchmarkId, Distinct, Outline, Sink, fact};

/// How many samples a file's histograms may stand for. A few bytes can claim billions.
const HISTOGRAM_SAMPLES: f64 = 4e6;
/// What a histogram gets once those are spent.
const SAMPLES_A_BUCKET: f64 = 8.0;

pub(super) fn recognises(document: &JsonValue) -> bool {
    let first = document.first();
    first.has("jmhVersion")
        || first.has("benchmark") && first.has("mode") && first.has("forks")
        || first.has("primaryMetric")
}

struct Reader {
    names: Distinct,
    config: Config,
    metrics: Metrics,
    samples_left: f64,
    thinned: u64,
}

pub(super) fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader {
        names: Distinct::default(),
        config: Config::default(),
        metrics: Metrics::default(),
        samples_left: HISTOGRAM_SAMPLES,
        thinned: 0,
    };
    document.each("", sink, |result, sink| reader.add_result(result, sink))?;
    if reader.thinned > 0 {
        let histograms = counted(reader.thinned, "histogram");
        sink.note(None, format!("kept evenly spaced samples of {histograms}, since the file stands for over {HISTOGRAM_SAMPLES} samples"));
    }
    reader.metrics.finish(sink);
    Ok(())
}

impl Reader {
    fn add_result(&mut self, result: &JsonValue, sink: &mut Sink) -> Result<(), String> {
        let [mode, threads] = ["mode", "threads"].map(|key| result.field(key).label().unwrap_or_default());
        let benchmark = self.names.benchmark(sink, &name_of(result)?, self.config.of(&mode, &threads));
        let runtime = ["vmName", "jdkVersion"].map(|key| result.field(key).text().unwrap_or_default());
        sink.fact(fact::RUNTIME, &runtime.join(" "));
        sink.json_fact(fact::HARNESS_VERSION, result.field("jmhVersion"));

        let primary = result.field("primaryMetric");
        primary.required_text("scoreUnit")?;
        if !self.add_metric(benchmark, "", primary, sink)? {
            sink.unmeasured(benchmark, Outcome::Failed, "");
        }
        for (name, secondary) in result.field("secondaryMetrics").fields() {
            self.add_metric(benchmark, name, secondary, sink)?;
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
        let Some(metric) = self.metrics.get(name, unit) else { return Ok(false) };
        if forks.iter().all(Vec::is_empty) {
            let score = figures.field("score").number();
            if let Some(score) = score {
                sink.estimate(benchmark, metric, score);
                // Without the count, many samples give the wider error.
                let margin = figures.field("scoreError").number().unwrap_or(f64::NAN);
                sink.standard_error(error_bar::of_margin(margin, Level::P999, f64::MAX));
            }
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

fn name_of(result: &JsonValue) -> Result<String, String> {
    let method = result.required_text("benchmark")?;
    let parameters = result.field("params").fields().iter();
    Ok(super::name(method, parameters.map(|(name, value)| (name, value.label().unwrap_or_default()))))
}
