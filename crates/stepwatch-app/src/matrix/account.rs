//! What is said of a matrix beside its comparison, for the terminal and for Markdown.

use std::collections::BTreeMap;

use stepwatch_lab::bench::artifact_name;
use stepwatch_lab::engine::{Role, Stop};
use stepwatch_lab::process::quoted;
use stepwatch_lab::record::folder_of;
use stepwatch_lab::scores::{Figure, Scored};
use stepwatch_lab::summary::Summary;
use stepwatch_model::{Labels, Unit, format_number, format_percent};
use stepwatch_report::matrix::{Account, Listing};
use stepwatch_report::wording::count;

use super::Findings;

/// Beyond this many measurements, those that decide nothing are listed only on request.
const MOST_ROWS: usize = 40;

impl Findings<'_> {
    /// With `all`, every measurement is listed.
    pub fn account(&self, all: bool) -> Account {
        let listings = [self.measurements(all), self.score_listing(), self.failures()];
        let remarks = [
            self.failed_output(),
            self.given_up(),
            self.kept_results(),
            self.hidden_peak(),
            self.score_remark(),
            self.noise(),
        ];
        Account {
            headline: self.headline(),
            listings: listings.into_iter().flatten().collect(),
            warnings: self.warnings.clone(),
            remarks: remarks.into_iter().flatten().collect(),
        }
    }

    fn headline(&self) -> String {
        let (variants, failed) = (&self.plan.variants, self.measured.failures().count());
        let what = match &variants[..] {
            [base, others @ ..] if !others.is_empty() => {
                format!(" of {} against the base, {base}", others.join(", "))
            }
            _ => String::new(),
        };
        let parts = [(self.measured.resumed, "from before"), (failed, "failed")]
            .into_iter()
            .filter(|&(number, _)| number > 0);
        let parts: Vec<_> = parts.map(|(number, what)| format!("{number} {what}")).collect();
        let parts = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
        let stop = match self.measured.stop {
            Stop::Completed => "",
            Stop::Decided => " No verdict needs more.",
            Stop::MostRuns => " That is the most allowed; a higher --max-runs may decide the rest.",
            Stop::Budget | Stop::Interrupted if self.is_pending() => " The runs were cut short.",
            Stop::Budget => " The time budget ran out; --resume goes on.",
            Stop::Interrupted => " Interrupted; --resume goes on.",
        };
        format!("{}{what}{parts}.{stop}", count(self.measured.runs.len(), "run"))
    }

    fn variant(&self, name: &str) -> String {
        if self.plan.variants.len() > 1 { name.into() } else { String::new() }
    }

    /// With the values of its config that tell it from others.
    fn benchmark(&self, name: &str, config: &Labels) -> String {
        let differs = |key: &String| self.summaries.iter().any(|it| it.config.get(key) != config.get(key));
        let values = config.iter().filter(|(key, _)| differs(key)).map(|(_, value)| value.as_str());
        [name].into_iter().chain(values).collect::<Vec<_>>().join(" ")
    }

    fn measurements(&self, all: bool) -> Option<Listing> {
        let is_wanted =
            |it: &&Summary| all || self.table.is_none() && (it.decides || self.summaries.len() <= MOST_ROWS);
        let row = |it: &Summary| {
            let [median, least, most] =
                [it.median, it.range[0], it.range[1]].map(|value| it.unit.format(value));
            let [least, most] = [least, most].map(|text| if it.runs > 1 { text } else { String::new() });
            let spread = it.spread.map(format_percent).unwrap_or_default();
            let (variant, benchmark) = (self.variant(&it.variant), self.benchmark(&it.benchmark, &it.config));
            [variant, benchmark, it.metric.clone(), median, spread, least, most, it.runs.to_string()]
        };
        let rows: Vec<_> = self.summaries.iter().filter(is_wanted).map(row).collect();
        let headings = ["variant", "benchmark", "metric", "median", "spread", "least", "most", "runs"];
        Listing::new("Measurements", headings, 3, &rows)
    }

    fn score_listing(&self) -> Option<Listing> {
        let cells = |figure: Option<Figure>, write: &dyn Fn(f64) -> String| {
            let interval = figure.and_then(|it| it.interval).map(|ends| ends.map(write).join(" to "));
            [figure.map(|it| write(it.value)), interval].map(Option::unwrap_or_default)
        };
        let signed = |percent: f64| {
            format!("{}{}", if percent > 0.0 { "+" } else { "" }, format_percent(percent / 100.0))
        };
        let row = |it: &Scored| {
            let [mut value, interval] =
                cells(it.value, if it.is_against_par { &signed } else { &format_number });
            let [change, change_interval] = cells(it.change, &signed);
            if !it.missing.is_empty() {
                value = format!("no {}", it.missing.join(", "));
            } else if value.is_empty() {
                value = "undefined".into();
            }
            // One interval a row is enough, and that of the change says more.
            let interval = if self.plan.variants.len() > 1 { change_interval } else { interval };
            [
                it.score.clone(),
                self.variant(&it.variant),
                self.benchmark(&it.benchmark, &it.config),
                value,
                change,
                interval,
            ]
        };
        let rows: Vec<_> = self.scores.iter().map(row).collect();
        Listing::new("Scores", ["score", "variant", "benchmark", "value", "change", "95% interval"], 3, &rows)
    }

    fn score_remark(&self) -> Option<String> {
        let rule = match self.scores.first()?.is_against_par {
            _ if self.plan.variants.len() > 1 => {
                "A score's change is the weighted mean of its metrics' changes"
            }
            true => {
                "A score with pars is the weighted sum of the percentages by which its metrics exceed them"
            }
            false => "A score without pars is the geometric mean of its weighted metrics",
        };
        Some(format!("{rule}; lower is better."))
    }

    fn failures(&self) -> Option<Listing> {
        let mut numbers = BTreeMap::<_, Vec<usize>>::new();
        for (slot, failure) in self.measured.failures() {
            numbers.entry((slot.cell, &failure.reason)).or_default().extend(slot.number);
        }
        let row = |((cell, reason), numbers): ((usize, &String), Vec<usize>)| {
            [self.plan.name_of(cell), reason.clone(), numbers.len().to_string(), numbers[0].to_string()]
        };
        let rows: Vec<_> = numbers.into_iter().map(row).collect();
        Listing::new("Failed runs, which are not samples", ["benchmark", "how", "runs", "first"], 1, &rows)
    }

    fn failed_output(&self) -> Option<String> {
        let (slot, _) = self.measured.failures().find(|(_, failure)| !failure.last_words.is_empty())?;
        let files = self.files.join(artifact_name(slot.number?, "*"));
        Some(format!("What a run printed is kept under its number, as in {}", files.display()))
    }

    fn given_up(&self) -> Option<String> {
        let (&first, others) = self.measured.given_up.split_first().filter(|_| !self.is_pending())?;
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!(
            "Given up after failing every time: {}{others}. --resume tries again.",
            self.plan.name_of(first)
        ))
    }

    /// It was to replace earlier results, and has not.
    fn is_pending(&self) -> bool {
        self.files != folder_of(self.path)
    }

    fn kept_results(&self) -> Option<String> {
        self.is_pending()
            .then(|| format!("No run succeeded, so {} keeps its earlier results.", self.path.display()))
    }

    fn hidden_peak(&self) -> Option<String> {
        let readings = self.measured.runs.iter().flat_map(|run| run.readings());
        let bound = readings.filter(|it| it.role == Role::Bound).map(|it| it.values[0]).reduce(f64::max)?;
        let is_partial = self.summaries.iter().any(|it| it.metric == "peak_memory");
        Some(format!(
            "Peak memory below about {} cannot be told from stepwatch's own, and is not recorded{}.",
            Unit::Bytes.format(bound),
            if is_partial { "; where other runs exceed it, that size stands in" } else { "" }
        ))
    }

    fn noise(&self) -> Option<String> {
        let with_modes = self.summaries.iter().find(|it| !it.modes.is_empty());
        let it = with_modes.or_else(|| self.summaries.iter().find(|it| it.is_noisy()))?;
        let symptom = match &it.modes[..] {
            [] => format!("varies by {} from run to run", format_percent(it.spread?)),
            modes => {
                let centers: Vec<_> = modes.iter().map(|&center| it.unit.format(center)).collect();
                format!("has {} modes, {}", modes.len(), centers.join(" and "))
            }
        };
        let name = [self.benchmark(&it.benchmark, &it.config), self.variant(&it.variant)].join(" in ");
        let (name, path) = (name.trim_end_matches(" in "), self.path.to_string_lossy());
        let flag =
            if it.metric == "time" { String::new() } else { format!(" --metric {}", quoted(&it.metric)) };
        Some(format!(
            "The {} of {name} {symptom}. To look for the reason: stepwatch explain {}{flag}",
            it.metric,
            quoted(&path)
        ))
    }
}
