//! Prints the notes and metrics of a stream, and any further metrics that are named after the file.

use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().ok_or("usage: stream FILE [METRIC...]")?;
    let start = Instant::now();
    let stream = stepwatch_events::read(file.as_ref())?;
    println!("{} events in {:.2?}", stream.len(), start.elapsed());
    stream.notes.iter().for_each(|note| println!("{file}: {note}"));
    for metric in stream.metrics().iter().cloned().chain(arguments.filter_map(|name| stream.metric(&name))) {
        println!("{} {} {}", metric.name, metric.value, metric.unit.symbol());
    }
    Ok(())
}
