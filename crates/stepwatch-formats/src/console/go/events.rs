//! `go test -json`: the text output, cut at any point into events, with packages interleaved.

use foldhash::HashMap;
use jiter::{Jiter, JiterResult};

use crate::ReadError;
use crate::console::scan;
use crate::results::Sink;

/// As Go writes them. An event that another program has rewritten may start with any key.
const EVENT_STARTS: [&str; 3] = ["{\"Time\":", "{\"Action\":", "{\"ImportPath\":"];

#[derive(Default)]
struct Package<'a> {
    name: &'a str,
    output: String,
    last_event: &'a str,
}

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    if !scan::contains(log, super::PREFIX) {
        return Ok(());
    }
    let mut packages: Vec<Package> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::default();
    let mut output = String::new();
    for line in scan::lines(log) {
        let is_cut_in_start =
            |start: &str| !line.is_empty() && start.starts_with(line) && scan::is_last(log, line);
        let is_event = EVENT_STARTS.iter().any(|start| line.starts_with(start) || is_cut_in_start(start))
            || line.starts_with('{') && scan::contains(line, "\"Action\":");
        if !is_event {
            continue;
        }
        output.clear();
        let name = match parse_event(line, &mut output) {
            Ok(name) => name,
            Err(_) if packages.is_empty() => continue,
            Err(error) => {
                let problem = format!(
                    "this event of `go test -json` is cut short or damaged ({}); fetch the whole log, and \
                     keep standard error out of it",
                    error.error_type
                );
                return Err(sink.error(scan::line_number(log, line), problem));
            }
        };
        if output.is_empty() {
            continue;
        }
        let place = *places.entry(name).or_insert_with(|| {
            packages.push(Package { name, ..Package::default() });
            packages.len() - 1
        });
        packages[place].output.push_str(&output);
        packages[place].last_event = line;
    }
    for Package { name, output, last_event } in &packages {
        super::read_output(output, name, sink)
            .map_err(|benchmark| scan::cut_short(sink, scan::line_number(log, last_event), benchmark))?;
    }
    Ok(())
}

/// Returns the event's package, and appends what it printed.
fn parse_event<'a>(line: &'a str, output: &mut String) -> JiterResult<&'a str> {
    let mut jiter = Jiter::new(line.as_bytes());
    let mut package = "";
    let mut key = jiter.next_object()?;
    while let Some(name) = key {
        match name {
            "Output" => output.push_str(jiter.next_str()?),
            "Package" => {
                // An import path needs no escapes.
                let start = jiter.current_index();
                jiter.next_skip()?;
                package = line.get(start..jiter.current_index()).unwrap_or_default();
            }
            _ => jiter.next_skip()?,
        }
        key = jiter.next_key()?;
    }
    Ok(package.trim_ascii().trim_matches('"'))
}
