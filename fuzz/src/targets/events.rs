//! Streams of events.

use std::io::Read;

use flate2::read::GzDecoder;
use stepwatch_app::json;
use stepwatch_events::{parting, read_from};

use crate::scratch::parts;
use crate::seeds::files;
use crate::{Outcome, Target, checks};

pub const NETTRACE: Target =
    Target { name: "nettrace", run, seeds: traces, sources: &["events/src/nettrace", "events/src/dotnet"] };

pub const JSON_LINES: Target = Target {
    name: "json_lines",
    run,
    seeds: || files("fuzz/seeds/events.txt"),
    sources: &["events/src/json_lines"],
};

/// Two streams stand for fast and slow runs.
fn run(input: &[u8]) -> Outcome {
    let streams = parts(input).into_iter().take(2).map(|part| read_from("events", part));
    let streams = streams.collect::<Result<Vec<_>, _>>()?;
    for stream in &streams {
        stream.metrics().iter().for_each(|metric| assert!(metric.value.is_finite(), "{metric:?}"));
        assert!(stream.span().is_none_or(|(span, _)| span.is_finite()));
    }
    if let [fast, slow] = &streams[..] {
        let parting = parting(&[fast; 6], &[slow; 6]);
        checks::printable(&json::parting::parting(&parting));
        stepwatch_report::parting::html(&parting);
    }
    Ok(())
}

/// Unpacked, so that a change reaches the parser.
fn traces() -> Vec<Vec<u8>> {
    let unpacked = |packed: Vec<u8>| {
        let mut trace = Vec::new();
        GzDecoder::new(&packed[..]).read_to_end(&mut trace).unwrap();
        trace
    };
    files("crates/stepwatch-events/tests/streams/fixtures").into_iter().map(unpacked).collect()
}
