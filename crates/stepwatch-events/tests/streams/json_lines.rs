use stepwatch_events::{Format, compressed, recognise};
use stepwatch_model::Unit;

use crate::{problem, stream, value};

const EVENTS: &str = r#"{"event": "café", "time_ms": 1, "wait_ms": 2, "pool": {"size": 10}, "hit": true}

{"event": "flush", "time_ms": 4, "written_bytes": 100, "tags": [1], "note": null}
{"event": "café", "time_ms": 9, "wait_us": 4000, "pool": {"size": 30}}
"#;

#[test]
fn kinds_are_counted_and_numbers_are_converted_and_summarised() {
    let stream = stream(EVENTS);
    let metrics: Vec<_> =
        stream.metrics().iter().map(|it| (&it.name[..], it.value, it.unit.clone())).collect();
    assert_eq!(
        metrics,
        [
            ("total_events", 3.0, Unit::Unspecified),
            ("café.count", 2.0, Unit::Unspecified),
            ("café.pool.size_mean", 20.0, Unit::Unspecified),
            ("café.pool.size_max", 30.0, Unit::Unspecified),
            ("café.wait_mean", 3e6, Unit::Nanoseconds),
            ("café.wait_max", 4e6, Unit::Nanoseconds),
            ("flush.count", 1.0, Unit::Unspecified),
            ("flush.written_mean", 100.0, Unit::Bytes),
            ("flush.written_max", 100.0, Unit::Bytes),
        ]
    );
    assert_eq!(stream.field("interval").unwrap()[1..], [3e6, 5e6]);
}

#[test]
fn a_time_says_when_unless_it_goes_back_and_forth() {
    let timed = |key: &str, times: &[&str]| {
        stream(times.iter().map(|time| format!("{{\"event\":\"a\",\"{key}\":{time}}}\n")).collect::<String>())
    };
    let threads = timed("time_ms", &["1", "30", "20", "50", "40", "99", "98"]);
    assert_eq!((threads.span(), threads.metrics().len()), (Some((97e6, Unit::Nanoseconds)), 2));
    assert_eq!(timed("t", &["1", "4"]).span(), Some((3.0, Unit::Unspecified)));
    for dates in [
        [r#""2026-01-05T23:59:59.5Z""#, r#""2026-01-06T01:00:01+01:00""#],
        [r#""2026-01-05 23:59:59,500""#, r#""2026-01-06 00:00:01,000""#],
    ] {
        let (span, unit) = timed("timestamp", &dates).span().unwrap();
        assert_eq!(((span / 1e6).round(), unit), (1500.0, Unit::Nanoseconds));
    }
    let lengths = timed("time_ms", &["3", "9", "2", "4", "1", "5"]);
    assert_eq!((lengths.span(), value(&lengths, "a.time_mean")), (None, 4e6));
}

#[test]
fn a_stream_reads_the_same_however_it_was_saved() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for saved in [
        format!("\u{feff}{EVENTS}").into_bytes(),
        EVENTS.replace('\n', "\r\n").into_bytes(),
        EVENTS.replace('\n', "\r").into_bytes(),
        EVENTS.trim_end().into(),
        EVENTS.chars().map(|character| character as u8).collect(),
        EVENTS.replace("4000", "\"4000\"").into(),
        EVENTS.replace("null", "NaN").replace("[1]", r#"["\"", -Infinity]"#).into(),
        utf16(EVENTS),
        utf16(&format!("\u{feff}{EVENTS}")),
        compressed(EVENTS.as_bytes(), 1000).unwrap().unwrap(),
    ] {
        assert_eq!(recognised(&saved), Some(Format::JsonLines));
        assert_eq!(stream(saved).metrics(), stream(EVENTS).metrics());
    }
}

fn recognised(bytes: &[u8]) -> Option<Format> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    recognise(file.path())
}

#[test]
fn results_are_not_taken_for_events() {
    for results in [
        "",
        "event,value\npush,1\n",
        r#"{"type": "suite", "event": "started", "test_count": 1}"#,
        r#"{"counter-value": "12.0", "unit": "msec", "event": "task-clock"}"#,
        r#"{"benchmark": "parse", "value": 1, "event": "push"}"#,
        r#"{"name": "parse", "value": 1, "kind": "micro"}"#,
        r#"{"version": "4", "kind": "LibraryBenchmark", "benchmark_file": "a.rs"}"#,
        r#"{"Time": "2024-01-01T00:00:00Z", "Action": "start", "Package": "a"}"#,
        r#"{"reason": "benchmark-complete", "id": "a"}"#,
    ] {
        assert_eq!(recognised(results.as_bytes()), None, "{results}");
    }
}

#[test]
fn a_last_line_that_is_cut_is_dropped_and_any_other_bad_line_is_an_error() {
    let cut = stream(&EVENTS[..EVENTS.len() - 9]);
    assert!(cut.len() == 2 && !cut.is_complete && cut.notes[0].contains("line 4"), "{cut:?}");
    assert!(
        problem(EVENTS.replace("null}", "null").replace('\n', "\r\n")).starts_with("line 3: is not a JSON")
    );
    assert!(problem([0x89, b'P', b'N', b'G', 0, 1]).starts_with("byte 0: is not a .NET trace"));
    assert!(problem(format!("{EVENTS}{}", "[".repeat(2 << 20))).starts_with("line 5: is longer than 1 MiB"));
}

#[test]
fn ids_as_kinds_or_fields_do_not_grow_without_bound() {
    let stream =
        stream((0..500).map(|id| format!("{{\"event\":\"e{id}\",\"f{id}\":1}}\n")).collect::<String>());
    assert_eq!((value(&stream, "total_events"), stream.metrics().len(), stream.notes.len()), (500.0, 301, 3));
    assert_eq!(stream.kinds().last(), Some("other"));
}
