use stepwatch_model::{Change, MachineChange};
use stepwatch_report::Sparkline;

use crate::fixture::{Fixture, assert_has, fenced};

#[test]
fn each_graph_is_a_file_that_the_markdown_shows() {
    let files = Fixture::new().step("a", &[], [10.0, 12.0]).step("b", &[], [10.0, 15.0]).files();
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["incident-1.md", "graphs/incident-1-1.svg", "graphs/incident-1-2.svg"]);
    assert_has(&files[0].contents, "](graphs/incident-1-2.svg)");
    assert_has(&files[1].contents, "<title>b: +50.0%</title>");
    assert_eq!(files[1].contents.matches("h.01").count(), 40, "a dot for each point");
}

#[test]
fn mermaid_needs_no_other_file_and_fits_gitlabs_limit() {
    let files = Fixture::new().settings("graph = 'mermaid'").step("a", &[], [27_120.0, 30_380.0]).files();
    let source = fenced(&files[0].contents, "mermaid");
    assert_eq!(files.len(), 1);
    assert!(source.len() < 2000);
    assert_has(&source, "x-axis \"points from the change\" -24 --> 15\n  y-axis \"µs\" 26.22 --> 31.34\n");
}

#[test]
fn extreme_levels_give_finite_graphs() {
    for levels in [[0.0, 0.0], [0.0, 1e-310], [-1.7e308, 1.7e308], [1e300, 1e-300], [-5.0, -3.0]] {
        for settings in ["", "graph = 'mermaid'"] {
            for file in Fixture::new().settings(settings).step("a", &[], levels).files() {
                let drawn = file.contents.replace("information", "");
                assert!(!drawn.contains("NaN") && !drawn.contains("inf"), "{levels:?}: {drawn}");
            }
        }
    }
}

#[test]
fn a_sparkline_breaks_at_the_change() {
    let fixture = Fixture::new().step("a", &[], [10.0, 20.0]);
    let Sparkline { before, after } = Sparkline::new(&fixture.report(), &fixture.findings.changes[0], 4);
    assert_eq!([before, after], ["▁▁▁▁", "████"]);
}

#[test]
fn another_change_in_view_is_labelled() {
    let mut fixture = Fixture::new().step("a", &[], [10.0, 12.0]);
    let machine = Some(MachineChange { fact: "cpu".into(), from: "old".into(), to: "new".into() });
    let later = Change { point: 32, machine, incident: None, ..fixture.findings.changes[0].clone() };
    fixture.findings.changes.push(later);
    assert_has(&fixture.files()[1].contents, ">new machine</text>");
}
