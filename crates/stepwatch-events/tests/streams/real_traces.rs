//! Traces that real runtimes wrote, with their paths blanked, against what each program said of itself.

use std::io::Read;

use flate2::read::GzDecoder;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use stepwatch_events::{parting, read_from};

use crate::traces::{events, forms};
use crate::writer::trace;
use crate::{stream, value};

const BACKGROUND: &[u8] = include_bytes!("fixtures/background.nettrace.gz");
const SERVER: &[u8] = include_bytes!("fixtures/server.nettrace.gz");
const NET_6: &[u8] = include_bytes!("fixtures/net6.nettrace.gz");

fn unpacked(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn counts_pins_and_pauses_are_those_that_the_runtime_reported() {
    // GC.CollectionCount, which includes older generations; the last PinnedObjectsCount; GetTotalPauseDuration.
    for (trace, counts, reported) in [
        (BACKGROUND, [91.0, 50.0, 6.0], Some((68.0, 961.022e6))),
        (SERVER, [11.0, 8.0, 7.0], Some((644.0, 595.102e6))),
        (NET_6, [25.0, 8.0, 3.0], None),
    ] {
        let stream = stream(trace);
        let [young, middle, old] = [0, 1, 2].map(|it| value(&stream, &format!("gen{it}_collections")));
        assert!(stream.notes.is_empty() && value(&stream, "CountIsBackground") > 0.0);
        assert_eq!([young + middle + old, middle + old, old], counts);
        if let Some((pinned, paused)) = reported {
            assert_eq!(stream.field("pinned_objects").unwrap().iter().rfind(|it| **it > 0.0), Some(&pinned));
            assert!((value(&stream, "PauseDurationMSec_Sum") / paused - 1.0).abs() < 0.02);
        }
    }
}

#[test]
fn a_trace_cut_anywhere_gives_what_it_holds_and_says_so() {
    for whole in forms().map(|form| trace(form, &events())).chain([unpacked(SERVER), SERVER.into()]) {
        let mut found = 0;
        for length in (400..whole.len() - 12).step_by(whole.len() / 300) {
            let stream = stream(&whole[..length]);
            assert!(!stream.is_complete && stream.notes[0].starts_with("is cut short at byte"), "{length}");
            assert!(stream.len() >= found);
            found = stream.len();
        }
        assert_eq!(found, stream(&whole).len());
    }
}

#[test]
fn a_damaged_trace_is_read_or_refused_with_an_offset() {
    let mut random = Pcg64::seed_from_u64(1);
    let (mut read, mut refused) = (0, 0);
    for whole in forms().map(|form| trace(form, &events())).chain([unpacked(SERVER), unpacked(NET_6)]) {
        let intact = stream(&whole);
        for trial in 0..1000 {
            let mut bytes = whole.clone();
            for _ in 0..random.random_range(1..6) {
                let at = random.random_range(8..bytes.len() - 8);
                match random.random_range(0..4) {
                    0 => bytes[at] ^= 1 << random.random_range(0..8),
                    1 => bytes[at..at + 8].fill(0xff),
                    2 => bytes[at..at + 4].fill(0),
                    _ => _ = bytes.remove(at),
                }
            }
            match read_from("trace", &bytes[..]) {
                Ok(stream) => {
                    read += 1;
                    assert!(stream.metrics().iter().all(|metric| metric.value.is_finite()));
                    assert!(trial % 8 != 0 || parting(&[&intact], &[&stream]).is_tentative);
                }
                Err(error) => {
                    refused += 1;
                    assert!(error.problem.starts_with("byte "), "{error}");
                }
            }
        }
    }
    assert!(read > 500 && refused > 500, "{read} read, {refused} refused");
}
