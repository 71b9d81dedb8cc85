//! A history of 40 commits, with one incident at the 25th.

use stepwatch_model::{
    Better, Change, ChangeKind, Check, CommitIndex, CommitRange, Direction, Findings, History, Incident,
    IncidentId, IncidentState, Labels, Samples, Series, SeriesKey, SeriesSummary, Side, Timestamp, Unit,
};
use stepwatch_report::{Report, ReportFile, ReportSettings};

const COMMITS: usize = 40;
pub const STEP: usize = 24;
pub const RANGE: CommitRange = CommitRange { last_good: CommitIndex(23), first_bad: CommitIndex(24) };

pub struct Fixture {
    pub history: History,
    pub findings: Findings,
    pub settings: ReportSettings,
}

impl Fixture {
    /// The commits are hashes, a day apart, and the incident's is of 2023-09-22.
    pub fn new() -> Self {
        let day = |index: usize| Timestamp::from_second(1_693_267_200 + 86_400 * index as i64).ok();
        Self::with_commits(|index| (format!("{index:02}ab").repeat(10), day(index)))
    }

    pub fn with_commits(commit: impl Fn(usize) -> (String, Option<Timestamp>)) -> Self {
        let mut history = History::default();
        for (id, time) in (0..COMMITS).map(commit) {
            history.commits.push(&id, time);
        }
        let incident = Incident {
            id: IncidentId(1),
            direction: Direction::Regression,
            state: IncidentState::Open,
            range: RANGE,
            changes: Vec::new(),
            recoveries: Vec::new(),
            fixed_by: None,
            related: Vec::new(),
        };
        let findings = Findings { incidents: vec![incident], ..Findings::default() };
        Self { history, findings, settings: ReportSettings::default() }
    }

    pub fn settings(mut self, toml: &str) -> Self {
        self.settings = toml::from_str(toml).unwrap();
        self.settings.validate().unwrap();
        self
    }

    /// Adds a series with no change in the findings. Add series in the order of their keys.
    pub fn series(
        mut self,
        benchmark: &str,
        metric: &str,
        config: &[(&str, &str)],
        levels: [f64; 2],
    ) -> Self {
        let config: Labels = config.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let value =
            |point: usize| levels[usize::from(point >= STEP)] * (0.98 + 0.004 * (point * 7 % 11) as f64);
        self.history.series.push(Series {
            key: SeriesKey { benchmark: benchmark.into(), metric: metric.into(), config, branch: None },
            unit: if metric == "time" { Unit::Nanoseconds } else { Unit::Unspecified },
            better: Better::Lower,
            exact: false,
            samples: Samples {
                commits: self.history.commits.indexes().collect(),
                values: (0..COMMITS).map(value).collect(),
                facts: Vec::new(),
            },
        });
        self.findings.series.push(SeriesSummary::default());
        self
    }

    /// Adds a timing whose step belongs to the incident.
    pub fn step(mut self, benchmark: &str, config: &[(&str, &str)], levels: [f64; 2]) -> Self {
        self = self.series(benchmark, "time", config, levels);
        let side = |value, points| Side { value, points, noise: 0.013, modes: Vec::new() };
        let ratio = Some(levels[1] / levels[0]).filter(|ratio| ratio.is_finite() && *ratio > 0.0);
        let direction = Direction::of(levels[1] > levels[0], Better::Lower);
        let changes = &mut self.findings.changes;
        changes.push(Change {
            series: self.history.series.len() - 1,
            kind: ChangeKind::Step,
            direction,
            point: STEP,
            commit: RANGE.first_bad,
            previous_commit: RANGE.last_good,
            range: RANGE,
            before: side(levels[0], 0..STEP),
            after: side(levels[1], STEP..COMMITS),
            ratio,
            interval: ratio.map(|ratio| [ratio * 0.99, ratio * 1.01]),
            quality: 0.17,
            edge: false,
            machine: None,
            reverted_at: None,
            reverts: None,
            checks: vec![Check { name: "size", passed: true, detail: "It is more than 5%.".into() }],
            incident: Some(IncidentId(1)),
        });
        let incident = &mut self.findings.incidents[0];
        let size = changes[changes.len() - 1].magnitude();
        let place = incident.changes.partition_point(|&other| changes[other].magnitude() >= size);
        incident.changes.insert(place, changes.len() - 1);
        incident.direction = direction;
        self
    }

    pub fn report(&self) -> Report<'_> {
        Report {
            history: &self.history,
            findings: &self.findings,
            settings: &self.settings,
            source_url: Some("https://forge.test/acme/widget"),
            html_link: Some("../all graphs.html"),
        }
    }

    pub fn title(&self) -> String {
        self.report().title(&self.findings.incidents[0])
    }

    pub fn files(&self) -> Vec<ReportFile> {
        self.report().markdown(&self.findings.incidents[0])
    }

    pub fn markdown(&self) -> String {
        self.files().remove(0).contents
    }

    pub fn html(&self) -> String {
        let mut html = Vec::new();
        self.report().write_html(&mut html).unwrap();
        String::from_utf8(html).unwrap()
    }
}

/// The text of the first fenced block in a language.
pub fn fenced(markdown: &str, language: &str) -> String {
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
    let start = Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into())));
    let events = Parser::new(markdown).skip_while(|event| *event != start).skip(1);
    events
        .map_while(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
