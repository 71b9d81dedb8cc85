use stepwatch_model::{
    BadRun, Better, Change, ChangeKind, Check, CommitIndex, CommitRange, Direction, Findings, History,
    Incident, IncidentId, IncidentState, Labels, Samples, Series, SeriesKey, Side, Unit,
};
use stepwatch_report::ReportSettings;
use unicode_width::UnicodeWidthStr;

use super::*;

const RANGE: CommitRange = CommitRange { last_good: CommitIndex(5), first_bad: CommitIndex(6) };

/// Each benchmark goes from 100 ns to 120 ns at its seventh point.
fn history(benchmarks: &[String], points: u32) -> History {
    let mut history = History::default();
    let commits: Vec<_> = (0..points).map(|index| history.commits.push(&format!("c{index}"), None)).collect();
    let values: Vec<_> = (0..points).map(|point| if point < 6 { 100.0 } else { 120.0 }).collect();
    let series = |name: &String| Series {
        key: SeriesKey {
            benchmark: name.clone(),
            metric: "time".into(),
            config: Labels::new(),
            branch: None,
        },
        unit: Unit::Nanoseconds,
        better: Better::Lower,
        exact: false,
        samples: Samples { commits: commits.clone(), values: values.clone(), facts: Vec::new() },
    };
    history.series = benchmarks.iter().map(series).collect();
    history
}

fn change(series: usize, actionable: bool) -> Change {
    let side = |value, points| Side { value, points, noise: 0.01, modes: Vec::new() };
    Change {
        series,
        kind: ChangeKind::Step,
        direction: Direction::Regression,
        point: 6,
        commit: RANGE.first_bad,
        previous_commit: RANGE.last_good,
        range: RANGE,
        before: side(100.0, 0..6),
        after: side(120.0, 6..10),
        ratio: Some(1.2),
        interval: None,
        quality: 0.05,
        edge: false,
        machine: None,
        reverted_at: None,
        reverts: None,
        checks: vec![Check { name: "size", passed: actionable, detail: "20% is under 25%.".into() }],
        incident: actionable.then_some(IncidentId(1)),
    }
}

/// One incident of all series but the last, whose change is not actionable.
fn findings(history: &History) -> Findings {
    let last = history.series.len() - 1;
    let incident = Incident {
        id: IncidentId(1),
        direction: Direction::Regression,
        state: IncidentState::Open,
        range: RANGE,
        changes: (0..last).collect(),
        recoveries: Vec::new(),
        fixed_by: None,
        related: Vec::new(),
    };
    Findings {
        changes: (0..=last).map(|series| change(series, series < last)).collect(),
        incidents: vec![incident],
        bad_runs: vec![BadRun { commit: CommitIndex(2), config: Labels::new(), ratio: 1.5, series: 2 }],
        ..Findings::default()
    }
}

fn styled(history: &History, findings: &Findings, width: usize, all: bool) -> String {
    let settings = ReportSettings::default();
    let report = Report { history, findings, settings: &settings, source_url: None, html_link: None };
    let mut out = Vec::new();
    print_on(&mut Screen::new(&mut out, width), &report, all).unwrap();
    String::from_utf8(out).unwrap()
}

fn plain(history: &History, findings: &Findings, width: usize, all: bool) -> String {
    anstream::adapter::strip_str(&styled(history, findings, width, all)).to_string()
}

#[test]
fn incidents_come_first_and_the_rest_say_why_not() {
    let history = history(&["parse".into(), "render".into()], 10);
    let expected = "\
1 open regression in 2 series over 10 commits (2 changes, 1 actionable).

Incident 1 · 1 Regression at c6 (open)
  suspects: c5..c6, 1 measured commit
  benchmark  before   after  change  before│after
  parse      100 ns  120 ns  +20.0%  ▁▁▁▁▁▁│████

1 change not actionable (failed checks: 1 size)
  benchmark  before   after  change  before│after
  render     100 ns  120 ns  +20.0%  ▁▁▁▁▁▁│████
    at c6 · size: 20% is under 25%.

1 bad run (most benchmarks far worse than in the runs around)
  c2: 2 series were typically 1.50 times worse
";
    assert_eq!(plain(&history, &findings(&history), 80, false), expected);
}

#[test]
fn long_lists_are_cut_unless_all_are_asked_for() {
    let history = history(&(0..31).map(|index| format!("case{index}")).collect::<Vec<_>>(), 10);
    let [cut, all] = [false, true].map(|all| plain(&history, &findings(&history), 100, all));
    assert!(cut.contains("and 25 more series") && cut.contains("--all"), "{cut}");
    assert_eq!((all.matches("case").count(), all.contains("--all")), (31, false));
}

#[test]
fn long_and_wide_text_fits_every_width() {
    let mut history = history(&["長い名前".repeat(40), "x".repeat(500), "y".into()], 10);
    history.series[0].key.config.insert("queue".into(), "q".repeat(200));
    history.series[1].unit = Unit::Other("u".repeat(200).into());
    for width in [80, 99, 100, 120] {
        let printed = plain(&history, &findings(&history), width, true);
        assert!(printed.lines().all(|line| line.width() <= width), "{printed}");
    }
}

#[test]
fn escape_codes_in_names_never_reach_the_terminal() {
    let name = "a\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\r\nb";
    let mut history = history(&[name.into(), name.into()], 10);
    history.series[0].key.config.insert("os".into(), name.into());
    let mut findings = findings(&history);
    findings.changes[1].checks[0].detail = name.into();
    let printed = styled(&history, &findings, 120, true);
    for code in ["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{9b}", "\r", "\nb"] {
        assert!(!printed.contains(code), "{code:?} in {printed:?}");
    }
}

#[test]
fn finding_nothing_is_told_apart_from_having_too_little() {
    let print = |points| plain(&history(&["a".into()], points), &Findings::default(), 120, false);
    assert!(print(30).starts_with("No changes in 1 series over 30 commits"));
    let short = print(3);
    assert!(
        short.starts_with("Too little history") && short.contains("longest series has 3 points"),
        "{short}"
    );
}
