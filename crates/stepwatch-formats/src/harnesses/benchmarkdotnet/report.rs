//! The cases of one export. They wait for its end, since only all jobs together show what sets each apart.

use foldhash::{HashMap, HashSet};
use stepwatch_model::{Labels, Outcome};

use crate::interner::Interner;
use crate::results::metric::{ALLOCATED_BYTES, TIME};
use crate::results::{Distinct, Metric, Sink};
use crate::text::keyword;

/// The settings that a case ran with.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Job {
    pub id: String,
    pub settings: Vec<(String, String)>,
}

pub(super) enum Time {
    Failed,
    /// With its standard error or NaN. In nanoseconds, as are the samples of each launch.
    Mean(f64, f64),
    Launches(Vec<Vec<f64>>),
}

/// A method with its parameters, in a job.
pub(super) struct Case {
    pub name: String,
    /// From [`Report::job`].
    pub job: usize,
    pub time: Time,
    /// Where its figures end in [`Report::others`].
    pub others_end: usize,
}

#[derive(Default)]
pub(super) struct Report {
    pub cases: Vec<Case>,
    /// The figures of all cases beside their times, end to end: each from [`Report::metric`], with its value.
    pub others: Vec<(usize, f64)>,
    job_keys: Interner,
    jobs: Vec<Job>,
    metric_keys: Interner,
    metrics: Vec<Metric>,
}

impl Report {
    /// `key` is any text that is the same for the same job.
    pub fn job(&mut self, key: &str, job: impl FnOnce() -> Job) -> usize {
        let id = self.job_keys.intern(key) as usize;
        if id == self.jobs.len() {
            self.jobs.push(job());
        }
        id
    }

    pub fn metric(&mut self, key: &str, metric: impl FnOnce() -> Metric) -> usize {
        let id = self.metric_keys.intern(key) as usize;
        if id == self.metrics.len() {
            self.metrics.push(metric());
        }
        id
    }

    pub fn finish(self, sink: &mut Sink) {
        let (configs, time) = (configs(&self.jobs), Metric::new(TIME, "ns"));
        let (mut names, mut start) = (Distinct::default(), 0);
        for case in self.cases {
            let others = &self.others[std::mem::replace(&mut start, case.others_end)..case.others_end];
            let benchmark = names.benchmark(sink, &case.name, &configs[case.job]);
            sink.next_process();
            match case.time {
                Time::Failed => {
                    sink.unmeasured(benchmark, Outcome::Failed, "");
                    continue;
                }
                Time::Mean(mean, error) => {
                    sink.estimate(benchmark, &time, mean);
                    sink.standard_error(error);
                }
                Time::Launches(launches) => {
                    for samples in launches {
                        sink.next_process();
                        sink.samples(benchmark, &time, samples);
                    }
                }
            }
            for &(metric, value) in others {
                sink.estimate(benchmark, &self.metrics[metric], value);
            }
        }
    }
}

impl Job {
    /// The id, unless it is the default or was made up: `Job-QAODSR` may differ in the next run.
    fn name(&self) -> Option<&str> {
        let is_random =
            |letters: &str| letters.len() == 6 && letters.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_made_up = self.id.strip_prefix("Job-").is_some_and(is_random);
        Some(self.id.as_str()).filter(|_| !is_made_up && !self.is_default())
    }

    fn is_default(&self) -> bool {
        matches!(self.id.as_str(), "" | "Default" | "DefaultJob")
    }
}

/// For each job, its name and the settings in which it differs from others of that name.
fn configs(jobs: &[Job]) -> Vec<Labels> {
    let mut namesakes: HashMap<Option<&str>, usize> = HashMap::default();
    let mut sharers: HashMap<(Option<&str>, &(String, String)), usize> = HashMap::default();
    for job in jobs {
        *namesakes.entry(job.name()).or_default() += 1;
        for setting in job.settings.iter().collect::<HashSet<_>>() {
            *sharers.entry((job.name(), setting)).or_default() += 1;
        }
    }
    let config = |job: &Job| {
        let name = job.name();
        // Runtimes stay apart even when each has a file of its own.
        let is_runtime = |key: &str| key == "Runtime" && name.is_none() && !job.is_default();
        let settings = job
            .settings
            .iter()
            .filter(|&setting| is_runtime(&setting.0) || sharers[&(name, setting)] < namesakes[&name]);
        let parts: Vec<_> = name
            .map(String::from)
            .into_iter()
            .chain(settings.map(|(key, value)| format!("{key}={value}")))
            .collect();
        Labels::from_iter((!parts.is_empty()).then(|| ("job".into(), parts.join(", "))))
    };
    jobs.iter().map(config).collect()
}

/// The metric of a built-in column, whose title has changed between versions. Sizes are in bytes.
pub(super) fn built_in_metric(title: &str) -> Option<Metric> {
    let collections = |generation| Metric::new(&format!("gen{generation}_collections"), "per 1000 ops");
    Some(match keyword(title).as_str() {
        "allocated" | "allocatedmemory" | "allocatedmemoryop" | "bytesallocatedop" => {
            Metric::new(ALLOCATED_BYTES, "B")
        }
        "gen0" | "gen01kop" => collections(0),
        "gen1" | "gen11kop" => collections(1),
        "gen2" | "gen21kop" => collections(2),
        "codesize" => Metric::new("code_size", "B"),
        "allocatednativememory" => Metric::new("allocated_native_bytes", "B"),
        "nativememoryleak" => Metric::new("leaked_native_bytes", "B"),
        "instructionretiredop" => Metric::new("instructions", ""),
        _ => return None,
    })
}
