//! Where slow runs part from fast ones, in words and pictures.

use pulldown_cmark::{Event, Parser};
use serde_json::{Value, json};
use stepwatch_events::{Parting, Stream, parting, read_from};
use stepwatch_report::parting::{html, markdown, sentences, svg, terminal_plot};

use crate::escaping::AWKWARD;

/// `event` is given the run if it is a slow one, and the ordinal from 0. A run ends at a null.
fn compare(runs: usize, event: impl Fn(Option<usize>, usize) -> Value) -> Parting {
    let run = |slow: Option<usize>| {
        let events = (0..).map(|ordinal| event(slow, ordinal)).take_while(|event| !event.is_null());
        read_from("run", events.map(|event| format!("{event}\n")).collect::<String>().as_bytes()).unwrap()
    };
    let (fast, slow): (Vec<Stream>, Vec<Stream>) =
        (0..runs).map(|index| (run(None), run(Some(index)))).unzip();
    parting(&Vec::from_iter(&fast), &Vec::from_iter(&slow))
}

fn collection(has_parted: bool, ordinal: usize) -> Value {
    let generation = [2, 0, 0, 0, 1, 0, 0, 0, 1, 0][ordinal % 10].max(u8::from(has_parted));
    let pinned = if has_parted { 15_000 } else { 120 };
    if ordinal < 1600 {
        json!({"event": format!("gen {generation}"), "pinned_objects": pinned})
    } else {
        Value::Null
    }
}

#[test]
fn a_parting_is_one_sentence_with_its_evidence_and_a_plot() {
    let found = compare(4, |slow, ordinal| collection(slow.is_some() && ordinal >= 1201, ordinal));
    let found = Parting { is_collections: true, ..found };
    assert_eq!(
        sentences(&found),
        [
            "Until collection 1,201 the runs are alike; after it the slow runs do only gen 1 and gen 2 collections \
             (fast runs: 70% gen 0) and keep 15,000 objects pinned (fast runs: 120).",
            "This rests on 4 fast and 4 slow runs (p ≤ 0.029, corrected for the 4 kinds and fields and all the \
             places tried). It shows what goes with slowness, not what causes it."
        ]
    );
    assert_eq!(
        terminal_plot(&found, 23)[6..],
        [
            "pinned objects, 0 to 15,000",
            "  fast ▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁",
            "  slow ▁▁▁▁▁▁▁▁▁▁▁▁████",
            "                   ^",
            "       collections 1 to 1,600; ^ is 1,201"
        ]
    );
}

#[test]
fn every_other_finding_is_said_for_what_it_is() {
    let timed = |is_slow: bool, ordinal| match ordinal {
        ..200 => json!({"event": "read", "wait_ms": if is_slow { 9 } else { 3 }}),
        _ => Value::Null,
    };
    let longer = |slow: Option<usize>, ordinal| match ordinal {
        ..200 => json!({"event": "read"}),
        200..300 if slow.is_some() => json!({"event": "retry"}),
        _ => Value::Null,
    };
    for (found, expected) in [
        (
            compare(4, |slow, at| collection(slow.is_some(), at)),
            "The runs differ from the start: the slow ones have only",
        ),
        (
            compare(4, |slow, at| collection(slow.is_some_and(|run| at >= 401 + 200 * run), at)),
            "at a place of its own, between events 401 and 1,001; after that",
        ),
        (
            compare(4, |slow, at| timed(slow.is_some() && at >= 50, at)),
            "nothing but time. Until event 50 the runs are alike; after it the slow runs average 9 ms in wait (fast runs: 3 ms).",
        ),
        (
            compare(4, longer),
            "a slow run has about 300 events, and a fast one 200. Only the slow runs go on to retry.",
        ),
        (
            compare(1, |slow, at| collection(slow.is_some() && at > 900, at)),
            "With only 1 fast and 1 slow run this proves little",
        ),
        (compare(1, |_, _| Value::Null), "No fast run has any events"),
    ] {
        let text = sentences(&found).join(" ");
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn names_stay_text() {
    for name in AWKWARD {
        let found = compare(1, |slow, ordinal| match ordinal {
            100.. => Value::Null,
            60.. if slow.is_some() => json!({"event": name, name: 900, "label": name}),
            _ => json!({"event": "plain", name: 1}),
        });
        assert!(sentences(&found)[0].contains("zz"));
        assert!(!terminal_plot(&found, 80).concat().contains(char::is_control));
        roxmltree::Document::parse(&format!("<div>{}</div>", html(&found))).unwrap();
        let picture = svg(&found).unwrap();
        let tags = roxmltree::Document::parse(&picture).unwrap();
        assert!(tags.descendants().all(|node| !["img", "zz"].contains(&node.tag_name().name())));
        let text = markdown(&found, Some("plot.svg"));
        let acts = |event: Event| match event {
            Event::Text(text) => ["@zz", "#12", "://"].iter().any(|active| text.contains(active)),
            other => matches!(other, Event::Html(_) | Event::InlineHtml(_)),
        };
        assert!(!Parser::new(&text).any(acts), "{text}");
    }
}
