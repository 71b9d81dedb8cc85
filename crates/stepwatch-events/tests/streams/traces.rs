//! Made-up traces, whose every time is known.

use stepwatch_events::{Collect, dotnet_environment, gather_trace, is_dotnet_metric, par_factor, read};

use crate::writer::{Event, Form, trace, words};
use crate::{problem, stream, value};

const USUAL: Form = Form { version: 4, is_compressed: true };

pub fn forms() -> impl Iterator<Item = Form> {
    (4..=6).flat_map(|version| [true, false].map(|is_compressed| Form { version, is_compressed }))
}

/// Microseconds, thread and event. A blocking collection; a background one that starts with an ephemeral
/// one, is interrupted by a foreground one and pauses again; and a profiler's suspensions in between.
const SCRIPT: &str = "
    100 2 suspend 1; 110 2 suspended; 120 3 start 1 0 0; 180 3 end 1; 181 3 stats 7; 200 2 restarted;
    300 4 suspend 0; 310 4 suspended; 390 4 restarted;
    1000 2 suspend 1; 1030 2 suspended; 1040 2 start 2 2 1; 1050 2 start 3 1 0; 1200 2 end 3; 1201 2 stats 9;
    1250 2 restarted;
    1300 4 suspend 0; 1310 4 suspended; 1390 4 restarted;
    2000 2 suspend 1; 2010 2 suspended; 2020 2 start 4 0 2; 2030 1 suspend 6; 2040 2 end 4; 2041 2 stats 20;
    2050 2 restarted; 2060 1 suspended; 2070 1 restarted;
    3000 1 end 2; 3001 1 stats 4";

pub fn events() -> Vec<Event> {
    let event = |step: &str| {
        let parts: Vec<_> = step.split_whitespace().collect();
        let at = |index: usize| parts[index].parse::<u32>().unwrap();
        let (number, payload) = match parts[2] {
            "suspend" => (9, words(&[at(3), 0])),
            "suspended" => (8, vec![0; 2]),
            "restarted" => (3, vec![0; 2]),
            "start" => (1, words(&[at(3), at(4), 0, at(5)])),
            "end" => (2, words(&[at(3), 0])),
            _ => (4, [words(&[1000, 0, 10, 0].repeat(5)), words(&[at(3), 0, 0]), vec![0; 2]].concat()),
        };
        Event { thread: at(1).into(), microseconds: at(0).into(), number, payload, is_lost: false }
    };
    SCRIPT.split(';').map(event).collect()
}

#[test]
fn every_form_gives_the_same_collections_and_pauses() {
    for form in forms() {
        let stream = stream(trace(form, &events()));
        assert!(stream.is_complete && stream.notes.is_empty(), "{form:?}: {:?}", stream.notes);
        assert_eq!(stream.kinds().collect::<Vec<_>>(), ["gen 0", "gen 2", "gen 1", "gen 0"]);
        assert_eq!(stream.field("pause").unwrap(), [100e3, 70e3, 200e3, 50e3]);
        assert_eq!(stream.field("pinned_objects").unwrap(), [7.0, 4.0, 9.0, 20.0]);
        for (metric, expected) in [
            ("FirstToLastGCSeconds", 1900e3),
            ("PauseDurationMSec_95P", 185e3),
            ("PauseDurationMSec_Sum", 420e3),
            ("PauseDurationMSec_MeanWhereIsGen0", 75e3),
            ("DurationMSec_MaxWhereIsBackground", 1960e3),
            ("PctTimePausedInGC", 4200.0 / 190.0),
            ("HeapSizeAfterMB_Mean", 4000.0),
            ("PromotedMB_Sum", 160.0),
            ("gen0_collections", 2.0),
            ("CountIsBlockingGen2", 0.0),
            ("PctIsEphemeral", 75.0),
            ("pinned_objects", 10.0),
        ] {
            assert!(is_dotnet_metric(metric) && (value(&stream, metric) - expected).abs() < 1e-6, "{metric}");
        }
    }
}

#[test]
fn lost_events_are_counted_and_make_no_long_pause() {
    for form in forms() {
        let mut events = events();
        // A restart with the next suspension, and a thread's last event, which only the sequence point shows.
        events.iter_mut().for_each(|it| it.is_lost = [200, 1000, 3001].contains(&it.microseconds));
        let stream = stream(trace(form, &events));
        assert!(!stream.is_complete && stream.notes[0].starts_with("lost 3 events"), "{:?}", stream.notes);
        assert_eq!(value(&stream, "PauseDurationMSec_Max"), 50e3);
    }
}

#[test]
fn processes_of_one_trace_are_kept_apart() {
    let other = events().into_iter().take(6).map(|event| Event { thread: event.thread + 100, ..event });
    let stream = stream(trace(Form { version: 6, ..USUAL }, &[events(), other.collect()].concat()));
    assert_eq!(value(&stream, "PauseDurationMSec_Sum"), 420e3);
    assert!(stream.notes[0].starts_with("holds 2 .NET processes; process 1 "));
}

#[test]
fn what_cannot_be_read_is_named_with_its_offset() {
    let changed = |version, offset: usize, bytes: &[u8]| {
        let mut file = trace(Form { version, ..USUAL }, &events());
        file[offset..][..bytes.len()].copy_from_slice(bytes);
        problem(file)
    };
    assert!(changed(6, 12, &[7]).starts_with("byte 12: the trace has format version 7"));
    assert!(changed(4, 102, &[9]).starts_with("byte 102: the trace is damaged (no block starts here)"));
    assert!(
        changed(4, 131, &[0xff; 4]).starts_with("byte 131: the trace is damaged (a block claims 4294967295")
    );
    assert!(problem(b"\x14\0\0\0!FastSerialization.1").contains(".netperf"));
    assert_eq!(problem(b"Nettrace\x14"), "byte 9: the trace ends within its header");
}

#[test]
fn a_run_without_collections_has_counts_but_no_span() {
    let stream = stream(trace(USUAL, &[]));
    assert_eq!((value(&stream, "gen0_collections"), stream.metric("FirstToLastGCSeconds")), (0.0, None));
}

#[test]
fn a_par_is_in_the_unit_that_its_name_says() {
    let names = ["FirstToLastGCSeconds", "PauseDurationMSec_95P", "HeapSizeAfterMB_Mean", "gen0_collections"];
    assert_eq!(names.map(par_factor), [1e9, 1e6, 1e6, 1.0]);
    assert!(!is_dotnet_metric("PauseDurationMSec_96P"));
}

#[test]
fn of_a_launcher_and_its_child_the_busier_trace_is_the_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("1.nettrace");
    let environment = dotnet_environment(Collect::Gc, &path);
    let (_, pattern) = environment.iter().find(|(name, _)| name.ends_with("OutputPath")).unwrap();
    assert!(!gather_trace(&path).unwrap().found);
    for (process, events) in [("10", &events()[..]), ("11", &events()[..6])] {
        std::fs::write(pattern.to_str().unwrap().replace("{pid}", process), trace(USUAL, events)).unwrap();
    }
    let gathered = gather_trace(&path).unwrap();
    assert_eq!((gathered.found, gathered.others.len(), read(&path).unwrap().len()), (true, 1, 4));
}
