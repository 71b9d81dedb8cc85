//! The summary table, once it is split into cells: what names a case, then `Mean`, then other figures.

use std::borrow::Cow;

use foldhash::HashSet;

use super::report::{Case, Job, Report, Time, built_in_metric};
use crate::DecimalMark;
use crate::message::quoted;
use crate::number::{self, Number, Parsed, Spelling};
use crate::results::error_bar::{self, Level};
use crate::results::{Metric, Sink};
use crate::text::{is_among, keyword};
use crate::units::Scale;

/// Columns before `Mean` that are neither these nor part of the name are parameters.
const JOB_SETTINGS: &str = "Affinity AllowVeryLargeObjects AnalyzeLaunchVariance Arguments BuildConfiguration Clock \
    Concurrent CpuGroups EngineFactory EnvironmentVariables EvaluateOverhead Force HeapAffinitizeMask HeapCount \
    InvocationCount IsBaseline IsMutator IterationCount IterationTime Jit LargeAddressAware LaunchCount \
    MaxAbsoluteError MaxIterationCount MaxRelativeError MaxWarmupIterationCount MemoryRandomization MinInvokeCount \
    MinIterationCount MinIterationTime MinWarmupIterationCount NoAffinitize NuGetReferences OutlierMode Platform \
    PowerPlanMode RemoveOutliers RetainVm RunStrategy Runtime Server TargetCount Toolchain UnrollFactor WarmupCount";

/// Figures about the time, or about another row, which are no metrics.
const STATISTICS: &str = "error stddev stderr median min max q1 q3 ops iterations skewness kurtosis mvalue rank ratio \
    ratiosd scaled scaledsd allocratio baseline logicalgroup p0 p25 p50 p67 p80 p85 p90 p95 p99 p100";

/// The columns that show how sure the mean is.
const SPREADS: [&str; 3] = ["StdErr", "Error", "StdDev"];

/// The fewest iterations of a default job, and the usual number where a benchmark is steady.
const USUAL_ITERATIONS: f64 = 15.0;

/// One of a case's figures.
#[derive(Clone, Copy)]
enum Slot {
    Mean,
    Spread(usize),
    Other(usize),
}

/// A column of figures. Its cells have units, or its title does: `Mean [ns]`.
struct Figure {
    column: usize,
    unit: String,
    metric: usize,
}

pub(super) struct Summary {
    titles: Vec<String>,
    /// `Namespace.Type.`, from the export's name.
    class: String,
    name: Vec<usize>,
    categories: Option<usize>,
    parameters: Vec<usize>,
    job: Option<usize>,
    settings: Vec<usize>,
    /// What all rows' jobs have in common, where the table leaves it out.
    shared_job: Job,
    mean: Figure,
    spread_columns: [Option<Figure>; 3],
    /// For each case, in nanoseconds, or NaN.
    spreads: Vec<[f64; 3]>,
    others: Vec<Figure>,
    report: Report,
    job_key: String,
    /// One for each case, if the table has the column.
    case_categories: Vec<String>,
    /// The case, and its figure that could be read in two ways.
    doubts: Vec<(usize, Slot, DecimalMark)>,
    decimal: DecimalMark,
}

impl Summary {
    /// `None` if these are not the titles of a summary.
    pub fn new(titles: &[Cow<str>], class: &str, shared_job: Job) -> Option<Self> {
        let find = |wanted: &str| titles.iter().position(|title| split_unit(title).0 == wanted);
        let method = find("Method")?;
        // `Median` comes and goes between runs, so it only stands in for a hidden `Mean`.
        let mean = find("Mean").or_else(|| find("Median")).filter(|&mean| mean > method)?;
        let name: Vec<_> = ["Namespace", "Type"]
            .iter()
            .filter_map(|title| find(title).filter(|&at| at < method))
            .chain([method])
            .collect();
        let [job, categories] = ["Job", "Categories"].map(|title| find(title).filter(|&at| at < mean));
        let rest = (0..mean).filter(|at| !name.contains(at) && ![job, categories].contains(&Some(*at)));
        let (settings, parameters) = rest.partition(|&at| {
            is_among(&titles[at], JOB_SETTINGS) && !titles[at].starts_with(char::is_lowercase)
        });

        let time_in =
            |column: usize| Figure { column, unit: split_unit(&titles[column]).1.into(), metric: 0 };
        let is_mean = split_unit(&titles[mean]).0 == "Mean";
        let spread_columns = SPREADS.map(|title| find(title).filter(|&at| is_mean && at > mean).map(time_in));

        let mut report = Report::default();
        let mut others = Vec::new();
        for (column, title) in titles.iter().enumerate().skip(mean + 1) {
            let (title, unit) = split_unit(title);
            let word = keyword(title);
            if !word.is_empty() && !is_among(&word, STATISTICS) && !title.starts_with("CI") {
                let metric =
                    report.metric(title, || built_in_metric(title).unwrap_or_else(|| custom_metric(title)));
                others.push(Figure { column, unit: unit.into(), metric });
            }
        }
        Some(Self {
            titles: titles.iter().map(|title| title.to_string()).collect(),
            class: if class.is_empty() || name.len() > 1 { String::new() } else { format!("{class}.") },
            name,
            categories,
            parameters,
            job,
            settings,
            shared_job,
            mean: time_in(mean),
            spread_columns,
            spreads: Vec::new(),
            others,
            report,
            job_key: String::new(),
            case_categories: Vec::new(),
            doubts: Vec::new(),
            decimal: DecimalMark::Point,
        })
    }

    pub fn width(&self) -> usize {
        self.titles.len()
    }

    /// The row has a cell for each title.
    pub fn add_row(&mut self, cells: &[Cow<str>]) -> Result<(), String> {
        let mean = cells[self.mean.column].as_ref();
        if mean.is_empty() && self.name.iter().all(|&at| cells[at].is_empty()) {
            return Ok(());
        }
        let case = self.report.cases.len();
        let mut note_spelling = |number: Number, figure: Slot| match number.spelling {
            Spelling::Shows(mark) => self.decimal = mark,
            Spelling::Doubtful(mark) => self.doubts.push((case, figure, mark)),
            _ => {}
        };
        let time = match parse_figure(mean) {
            Parsed::Missing => Time::Failed,
            parsed => {
                let number = parsed.number().ok_or_else(|| not_a_time(mean))?;
                let unit =
                    Some(number.suffix(mean)).filter(|unit| !unit.is_empty()).unwrap_or(&self.mean.unit);
                note_spelling(number, Slot::Mean);
                Time::Mean(number.value * nanoseconds(unit).ok_or_else(|| not_a_time(mean))?, f64::NAN)
            }
        };
        // The error has the most decimals, so it often shows the mark where the mean does not.
        self.spreads.push(std::array::from_fn(|at| {
            let spread = self.spread_columns[at].as_ref().and_then(|figure| {
                let cell = cells[figure.column].as_ref();
                let number = parse_figure(cell).number()?;
                note_spelling(number, Slot::Spread(at));
                let unit = Some(number.suffix(cell)).filter(|unit| !unit.is_empty()).unwrap_or(&figure.unit);
                Some(number.value * nanoseconds(unit)?)
            });
            spread.unwrap_or(f64::NAN)
        }));
        let others = &mut self.report.others;
        for figure in &self.others {
            let cell = cells[figure.column].as_ref();
            if cell == "-" {
                others.push((figure.metric, 0.0));
            } else if let Some(number) = parse_figure(cell).number()
                && let Some(factor) =
                    factor(Some(number.suffix(cell)).filter(|unit| !unit.is_empty()).unwrap_or(&figure.unit))
            {
                others.push((figure.metric, number.value * factor));
                note_spelling(number, Slot::Other(others.len() - 1));
            }
        }
        let others_end = others.len();
        let case = Case { name: self.name_of(cells), job: self.job_of(cells), time, others_end };
        self.report.cases.push(case);
        self.case_categories.extend(self.categories.map(|at| cells[at].to_string()));
        Ok(())
    }

    /// As the JSON export spells it: `Namespace.Type.Method(Size: 10, Kind: A)`.
    fn name_of(&self, cells: &[Cow<str>]) -> String {
        let parts = self.name.iter().map(|&at| cells[at].len() + 1);
        let parameters = self.parameters.iter().map(|&at| self.titles[at].len() + cells[at].len() + 4);
        let mut name = String::with_capacity(self.class.len() + parts.chain(parameters).sum::<usize>());
        name.push_str(&self.class);
        for (index, &at) in self.name.iter().enumerate() {
            let part = cells[at].as_ref();
            if index > 0 {
                name.push('.');
            }
            // A description that holds spaces stands in quotes.
            name.push_str(part.strip_prefix('\'').and_then(|part| part.strip_suffix('\'')).unwrap_or(part));
        }
        let length = name.len();
        // `?` is a parameter that only other methods have.
        for &at in self.parameters.iter().filter(|&&at| cells[at] != "?") {
            if name.len() == length {
                name.push('(')
            } else {
                name.push_str(", ")
            }
            name.push_str(&self.titles[at]);
            name.push_str(": ");
            name.push_str(&cells[at]);
        }
        if name.len() > length {
            name.push(')');
        }
        name
    }

    fn job_of(&mut self, cells: &[Cow<str>]) -> usize {
        self.job_key.clear();
        for &at in self.job.iter().chain(&self.settings) {
            self.job_key.push_str(&cells[at]);
            self.job_key.push('\n');
        }
        self.report.job(&self.job_key, || {
            let mut job = self.shared_job.clone();
            job.id = self.job.map_or(job.id, |at| cells[at].to_string());
            let settings = self.settings.iter().filter(|&&at| cells[at] != "Default");
            job.settings.extend(settings.map(|&at| (self.titles[at].clone(), cells[at].to_string())));
            job
        })
    }

    pub fn finish(mut self, sink: &mut Sink) {
        let mut names = HashSet::default();
        let needs_categories = self.categories.is_some()
            && !self.report.cases.iter().all(|case| names.insert((&case.name, case.job)));
        // `1,885 ns` has a thousands separator unless the table shows that its decimal mark is a comma.
        for (case, figure, _) in self.doubts.into_iter().filter(|&(.., mark)| mark != self.decimal) {
            match (figure, &mut self.report.cases[case].time) {
                (Slot::Other(at), _) => self.report.others[at].1 *= 1000.0,
                (Slot::Spread(at), _) => self.spreads[case][at] *= 1000.0,
                (Slot::Mean, Time::Mean(mean, _)) => *mean *= 1000.0,
                (Slot::Mean, _) => {}
            }
        }
        for (case, spreads) in self.report.cases.iter_mut().zip(self.spreads) {
            if let Time::Mean(_, error) = &mut case.time {
                *error = standard_error(spreads);
            }
        }
        if needs_categories {
            for (case, categories) in self.report.cases.iter_mut().zip(self.case_categories) {
                case.name = format!("{} [{categories}]", case.name);
            }
        }
        self.report.finish(sink);
    }
}

/// `Error` is half of Student's 99.9% interval. The table has no count, but the deviation reveals it.
fn standard_error([given, margin, deviation]: [f64; 3]) -> f64 {
    if !given.is_nan() {
        given
    } else if margin.is_nan() {
        error_bar::of_mean(deviation, USUAL_ITERATIONS)
    } else if deviation > 0.0 {
        error_bar::of_margin(margin, Level::P999, error_bar::count_behind(margin, Level::P999, deviation))
    } else {
        error_bar::of_margin(margin, Level::P999, USUAL_ITERATIONS)
    }
}

/// Gives a known title BenchmarkDotNet's own spelling: `UNROLL FACTOR` is `UnrollFactor`.
pub(super) fn respell(title: &mut Cow<str>) {
    const OTHERS: &str = "Namespace Type Method Job Categories Mean Median Error StdDev StdErr";
    let (name, unit) = split_unit(title);
    let word = keyword(name);
    if let Some(known) =
        OTHERS.split(' ').chain(JOB_SETTINGS.split(' ')).find(|known| known.eq_ignore_ascii_case(&word))
    {
        *title =
            if unit.is_empty() { known.into() } else { format!("{known} [{}]", unit.to_lowercase()).into() };
    }
}

/// Nearly every cell is a plain number, a space and a unit, which is quicker to read in two parts.
fn parse_figure(cell: &str) -> Parsed {
    let (digits, unit) = cell.split_at(cell.bytes().position(|byte| byte == b' ').unwrap_or(cell.len()));
    let unit = unit.trim_ascii_start();
    let has_word = || unit.starts_with(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'));
    let number = number::parse_short(digits.as_bytes())
        .or_else(|| number::parse_thousands(digits.as_bytes()).filter(|_| has_word()));
    match (number, u8::try_from(unit.len())) {
        (Some(number), Ok(suffix_len)) if !unit.starts_with(|c: char| c.is_ascii_digit()) => {
            Parsed::Number(Number { suffix_len, ..number })
        }
        _ => number::parse(cell),
    }
}

fn not_a_time(cell: &str) -> String {
    format!("the mean {} is not a time with a unit; print units in the cells or in the header", quoted(cell))
}

fn split_unit(title: &str) -> (&str, &str) {
    title.strip_suffix(']').and_then(|title| title.rsplit_once(" [")).unwrap_or((title, ""))
}

/// A user's own column, whose title may be its unit: `MB/s`.
fn custom_metric(title: &str) -> Metric {
    if title.contains('/') && Scale::known(title).is_some() {
        Metric::new(title, title)
    } else {
        Metric::by_name(title)
    }
}

fn nanoseconds(unit: &str) -> Option<f64> {
    match unit {
        "ns" => Some(1.0),
        // A console that cannot show the micro sign prints a question mark.
        "us" | "\u{b5}s" | "\u{3bc}s" | "?s" => Some(1e3),
        "ms" => Some(1e6),
        "s" => Some(1e9),
        "m" => Some(60e9),
        "h" => Some(3600e9),
        _ => None,
    }
}

/// Sizes are binary, though they are written `KB`.
fn factor(unit: &str) -> Option<f64> {
    let size = ["B", "KB", "MB", "GB", "TB"].iter().position(|size| size.eq_ignore_ascii_case(unit));
    size.map(|power| 1024_f64.powi(power as i32))
        .or(unit.is_empty().then_some(1.0))
        .or_else(|| nanoseconds(unit))
}
