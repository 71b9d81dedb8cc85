//! Reading streams, and comparing those of fast and slow runs.

mod json_lines;
mod parting;
mod real_traces;
mod traces;
mod writer;

use stepwatch_events::{Stream, read_from};

fn stream(bytes: impl AsRef<[u8]>) -> Stream {
    read_from("stream", bytes.as_ref()).unwrap()
}

fn problem(bytes: impl AsRef<[u8]>) -> String {
    read_from("stream", bytes.as_ref()).unwrap_err().problem
}

#[track_caller]
fn value(stream: &Stream, metric: &str) -> f64 {
    stream.metric(metric).unwrap().value
}
