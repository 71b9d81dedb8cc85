//! A comparison's Markdown, as a forge parses it.

use pulldown_cmark::{Event, Options, Parser, Tag};
use stepwatch_model::comparison::{Comparison, ComparisonTable, Evidence, Reason, RelativeChange, Verdict};
use stepwatch_model::{Better, Labels, Outcome, Unit, Unmeasured};
use stepwatch_report::comparison::markdown;

fn comparison(benchmark: &str, verdict: Verdict) -> Comparison {
    Comparison {
        benchmark: benchmark.into(),
        metric: "time".into(),
        config: Labels::new(),
        unit: Unit::Nanoseconds,
        better: Better::Lower,
        medians: [100.0, 112.0],
        samples: [10; 2],
        processes: [10; 2],
        evidence: Evidence::Processes,
        past_points: None,
        change: Some(RelativeChange { size: 0.12, interval: Some([0.09, 0.15]) }),
        threshold: 0.05,
        verdict,
        reason: Reason::Shift,
        p_value: None,
        needed: None,
        modes: Vec::new(),
        mix_p_value: None,
    }
}

#[test]
fn names_stay_text() {
    let name = "a|b <img> `c` @someone #1";
    let odd = Comparison {
        metric: name.into(),
        unit: Unit::Other(name.into()),
        ..comparison(name, Verdict::Regression)
    };
    let failure = Unmeasured {
        benchmark: name.into(),
        config: Labels::new(),
        outcome: Outcome::Failed,
        reason: Some(format!("{name}\n# {name}")),
    };
    let page = markdown(&ComparisonTable {
        comparisons: vec![odd],
        newly_failed: vec![failure],
        notes: vec![name.into()],
        ..ComparisonTable::default()
    });
    let events: Vec<_> = Parser::new_ext(&page, Options::ENABLE_TABLES).collect();
    assert!(events.contains(&Event::Code(name.into())) && events.contains(&Event::Text("+12.0%".into())));
    assert_eq!(events.iter().filter(|event| **event == Event::Start(Tag::TableCell)).count(), 12);
    for event in events {
        if let Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) = event {
            assert!(!["@", "#1", "<img"].iter().any(|active| text.contains(active)), "{text}");
        }
    }
}

#[test]
fn a_huge_table_fits_a_comment_and_keeps_its_regressions() {
    let verdict = |at: usize| if at >= 4900 { Verdict::Regression } else { Verdict::Unchanged };
    let comparisons = (0..5000).map(|at| comparison(&format!("{at:x>150}"), verdict(at))).collect();
    let page = markdown(&ComparisonTable { comparisons, ..ComparisonTable::default() });
    assert!(page.len() < 65_536 && page.contains("Left out to fit a comment"));
    assert_eq!(page.matches("**+12.0%**").count(), 100);
}

#[test]
fn a_row_says_which_past_it_was_judged_against() {
    let against = |points, verdict, reason| {
        let row = Comparison {
            evidence: Evidence::Past,
            past_points: Some(points),
            samples: [1; 2],
            processes: [1; 2],
            reason,
            ..comparison("a", verdict)
        };
        let change = row.change.filter(|_| !row.is_across_machines());
        let comparisons = vec![Comparison { change, ..row }];
        markdown(&ComparisonTable { comparisons, ..ComparisonTable::default() }).replace('\u{a0}', " ")
    };
    let page = against(80, Verdict::Regression, Reason::Shift);
    assert!(page.contains("1 vs 80 commits") && page.contains("Judged against 80 earlier commits"), "{page}");
    let page = against(0, Verdict::Inconclusive, Reason::OtherMachine);
    assert!(page.contains("No earlier commit ran on a like machine") && !page.contains("12.0%"), "{page}");
}
