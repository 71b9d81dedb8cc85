//! The XML reporter, read as a stream so that neither size nor nesting matters.

use quick_xml::events::{BytesStart, Event};
use stepwatch_model::{Outcome, Unit};

use super::{HEADING_TOO_LONG, MAX_HEADING_BYTES, full_name, standard_error};
use crate::ReadError;
use crate::console::scan;
use crate::results::metric::TIME;
use crate::results::{Harness, Metric, Shape, Sink, fact};

pub(in crate::console) const XML: Harness =
    Harness { name: "catch2", shape: Shape::Log { markers: &["<BenchmarkResults"], read } };

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut end = 0;
    for start in memchr::memmem::find_iter(log.as_bytes(), b"<Catch") {
        let rest = &log[start..];
        if start >= end && ["<Catch2TestRun ", "<Catch ", "<Catch>"].iter().any(|root| rest.starts_with(root))
        {
            let mut xml = quick_xml::Reader::from_str(rest);
            xml.config_mut().allow_dangling_amp = true;
            let outcome = Report::default().read(&mut xml, sink);
            end = start + xml.buffer_position() as usize;
            let line = || {
                1 + memchr::memchr_iter(b'\n', log.as_bytes()[..end.min(log.len())].trim_ascii_end()).count()
            };
            outcome.map_err(|problem| sink.error(line() as u64, problem))?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Report {
    /// The open test case and sections, and how long it was before each.
    heading: String,
    outer_lens: Vec<usize>,
    has_results: bool,
    /// Opened, with its mean still to come.
    running: Option<String>,
    samples: f64,
    /// A failure or a skip of the test case, whose message is the next text.
    verdict: Option<Outcome>,
}

impl Report {
    fn read(&mut self, xml: &mut quick_xml::Reader<&[u8]>, sink: &mut Sink) -> Result<(), String> {
        const ADVICE: &str =
            "the run probably crashed or was killed, or the file was truncated, so run it again";
        let time = Metric::in_base_unit(TIME, Unit::Nanoseconds);
        sink.next_process();
        loop {
            match xml
                .read_event()
                .map_err(|error| format!("the XML is cut short or damaged ({error}); {ADVICE}"))?
            {
                Event::Start(element) => self.open(&element, &time, sink)?,
                Event::Empty(element) => {
                    self.open(&element, &time, sink)?;
                    self.close(element.name().as_ref(), sink);
                }
                Event::Text(text) if self.verdict.is_some() && !text.trim_ascii().is_empty() => {
                    self.report_verdict(&String::from_utf8_lossy(&text), sink);
                }
                Event::End(element) if element.name().as_ref().starts_with(b"Catch") => return Ok(()),
                Event::End(element) => self.close(element.name().as_ref(), sink),
                Event::Eof => return Err(format!("the XML is cut short; {ADVICE}")),
                _ => {}
            }
        }
    }

    fn open(&mut self, element: &BytesStart, time: &Metric, sink: &mut Sink) -> Result<(), String> {
        match element.name().as_ref() {
            b"Catch2TestRun" => sink.fact(fact::HARNESS_VERSION, &attribute(element, "catch2-version")),
            b"TestCase" | b"Section" => {
                self.outer_lens.push(self.heading.len());
                self.heading = full_name(&self.heading, attribute(element, "name").trim());
                self.has_results = false;
                if self.heading.len() > MAX_HEADING_BYTES {
                    return Err(HEADING_TOO_LONG.into());
                }
            }
            b"BenchmarkResults" => {
                self.running = Some(full_name(&self.heading, attribute(element, "name").trim()));
                (self.has_results, self.samples) = (true, number_in(element, "samples"));
            }
            b"mean" => {
                if let Some(value) = scan::number(&attribute(element, "value"))
                    && let Some(name) = self.running.take()
                {
                    let benchmark = sink.benchmark(&name);
                    sink.estimate(benchmark, time, value);
                }
            }
            b"standardDeviation" => {
                sink.standard_error(standard_error(number_in(element, "value"), self.samples))
            }
            b"failed" => self.give_up(&attribute(element, "message"), sink),
            b"Skip" => self.verdict = Some(Outcome::Skipped),
            b"Exception" | b"Failure" | b"FatalErrorCondition" => self.verdict = Some(Outcome::Failed),
            b"Expression" if attribute(element, "success") == "false" => self.verdict = Some(Outcome::Failed),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &[u8], sink: &mut Sink) {
        self.report_verdict("", sink);
        match name {
            b"TestCase" | b"Section" => self.heading.truncate(self.outer_lens.pop().unwrap_or(0)),
            b"BenchmarkResults" => self.give_up("", sink),
            _ => {}
        }
    }

    fn report_verdict(&mut self, reason: &str, sink: &mut Sink) {
        if let Some(outcome) = self.verdict.take().filter(|_| !self.has_results) {
            let benchmark = sink.benchmark(&self.heading);
            sink.unmeasured(benchmark, outcome, reason);
        }
    }

    fn give_up(&mut self, reason: &str, sink: &mut Sink) {
        if let Some(name) = self.running.take() {
            let benchmark = sink.benchmark(&name);
            sink.unmeasured(benchmark, Outcome::Failed, reason);
        }
    }
}

/// Empty where it is absent.
fn attribute(element: &BytesStart, name: &str) -> String {
    let Ok(Some(attribute)) = element.try_get_attribute(name) else { return String::new() };
    let raw = String::from_utf8_lossy(&attribute.value);
    quick_xml::escape::unescape(&raw).as_deref().unwrap_or(&raw).into()
}

/// NaN where it is absent.
fn number_in(element: &BytesStart, name: &str) -> f64 {
    let attribute = element.try_get_attribute(name).ok().flatten();
    attribute.and_then(|attribute| fast_float2::parse(&*attribute.value).ok()).unwrap_or(f64::NAN)
}
