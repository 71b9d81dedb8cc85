//! Cuts text into listings at their footers, and notices where one is cut short.

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::footer::{self, Given};
use super::{FOOTER, HEADER, addresses};
use crate::file::{Body, CodeFile, Fingerprints, Kind, Source};
use crate::{Metric, Metrics};

const BEFORE_NAME: &str = " for method ";
const DEBUG_INFO: &[u8] = b"; Variable debug info:";

pub(super) struct Flaw {
    pub offset: Option<u64>,
    pub problem: String,
}

pub(super) struct Scanner {
    footers: Finder<'static>,
    names: Finder<'static>,
    first_labels: Finder<'static>,
    /// In the file, of the text that comes next.
    offset: u64,
    bodies: Vec<Body>,
    given: Given,
    addresses: Vec<u32>,
    fingerprint: u64,
    /// Names with the metrics of their lines about debugging information, which may stand anywhere.
    debug_info: Vec<(Box<str>, Metrics)>,
    unfinished: Vec<String>,
}

/// Where its line starts and ends, and the name in it.
#[derive(Clone, Copy)]
struct Header<'a> {
    start: usize,
    end: usize,
    name: &'a [u8],
}

impl Scanner {
    pub fn new() -> Self {
        Self {
            footers: Finder::new(FOOTER),
            names: Finder::new(BEFORE_NAME),
            first_labels: Finder::new("\nG_M"),
            offset: 0,
            bodies: Vec::new(),
            given: 0,
            addresses: Vec::new(),
            fingerprint: 0,
            debug_info: Vec::new(),
            unfinished: Vec::new(),
        }
    }

    /// Takes the whole listings, and says how many bytes they were.
    pub fn scan(&mut self, text: &mut [u8], is_last: bool) -> Result<usize, Flaw> {
        let mut used = 0;
        while let Some(footer) = self.footers.find(&text[used..]) {
            let rest = &mut text[used..];
            let end = memchr(b'\n', &rest[footer..]).map(|end| footer + end + 1);
            let Some(end) = end.or(is_last.then_some(rest.len())) else { break };
            self.take(&mut rest[..end], footer)?;
            self.offset += end as u64;
            used += end;
        }
        Ok(used)
    }

    /// `text` reaches from the end of the last footer to that of this one.
    fn take(&mut self, text: &mut [u8], footer: usize) -> Result<(), Flaw> {
        let header = self.header_in(&text[..footer]).or_else(|| benchmark_header(&text[..footer]));
        let line = text[footer..].trim_ascii_end();
        let (fields, own_name) = match self.names.find(line) {
            Some(at) => (&line[..at], Some(&line[at + BEFORE_NAME.len()..])),
            None => (line, None),
        };
        let mut metrics = Metrics::default();
        let given = footer::read(fields, &mut metrics);
        let is_cut = match (own_name, header) {
            _ if text.ends_with(b"\n") => false,
            (Some(own), Some(header)) => own.len() < header.name.len(),
            _ => own_name.is_none() && fields.contains(&b','),
        };
        if is_cut || !footer::has(given, Metric::CodeSize) {
            return Err(self.flaw(footer, "this footer is cut short or damaged; write the file again".into()));
        }
        let Some(name) = own_name.or(header.map(|it| it.name)).map(decoded) else {
            return Err(self.flaw(
                footer,
                "this footer has no header above it; the start of its listing is missing".into(),
            ));
        };
        let (start, after_header) = header.map_or((0, 0), |it| (it.start, it.end));
        let code = after_header + self.first_labels.find(&text[after_header..footer]).unwrap_or(0);
        let first_address = self.addresses.len() as u32;
        addresses::blank_out(&mut text[code..footer], &mut self.addresses);
        let comments = xxh3_64_with_seed(&text[footer..], xxh3_64(&text[start..code]));
        let code = xxh3_64(&text[code..footer]);
        self.fingerprint =
            xxh3_64_with_seed(&text[..start], self.fingerprint.rotate_left(1) ^ code ^ comments);
        self.given |= given;
        let addresses = first_address..self.addresses.len() as u32;
        let fingerprints = Some(Fingerprints { code, comments: comments as u32, addresses });
        let place = self.offset + start as u64..self.offset + text.len() as u64;
        self.bodies.push(Body { name, metrics, fingerprints, place });
        Ok(())
    }

    /// The JIT's last header. It takes note of earlier ones, and of debugging information.
    fn header_in<'a>(&mut self, text: &'a [u8]) -> Option<Header<'a>> {
        let (mut header, mut end) = (None, 0);
        // A name reaches to the end of its line, whatever it holds.
        while let Some(at) = self.names.find(&text[end..]).map(|at| end + at) {
            let before_name = at + BEFORE_NAME.len();
            end = memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end);
            let name = text[before_name..end].trim_ascii_end();
            if text[..before_name].ends_with(HEADER.as_bytes()) {
                let earlier = header.replace(Header { start: before_name - HEADER.len(), end, name });
                self.unfinished.extend(earlier.map(|it: Header| decoded(it.name).into()));
                continue;
            }
            let line = &text[memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..at];
            if line.starts_with(DEBUG_INFO) {
                let mut metrics = Metrics::default();
                self.given |= footer::read(line, &mut metrics);
                match self.bodies.last_mut().filter(|it| header.is_none() && it.name.as_bytes() == name) {
                    Some(body) => body.metrics += &metrics,
                    None => self.debug_info.push((decoded(name), metrics)),
                }
            }
        }
        header
    }

    /// `rest` follows the last footer.
    pub fn end(&mut self, rest: &[u8]) -> Result<(), Flaw> {
        self.fingerprint = xxh3_64_with_seed(rest, self.fingerprint);
        let is_benchmarks = |it: &Header| !self.bodies.is_empty() || has_instruction(&rest[it.end..]);
        let benchmarks = benchmark_header(rest).filter(is_benchmarks);
        if let Some(Header { start, name, .. }) = self.header_in(rest).or(benchmarks) {
            let problem = format!(
                "the listing of `{}` has no footer, so the file is cut short; write it again",
                decoded(name)
            );
            return Err(self.flaw(start, problem));
        }
        let last_line = rest.rsplit(|&it| it == b'\n').next().unwrap_or_default();
        if !last_line.is_empty() && HEADER.as_bytes().starts_with(last_line) {
            return Err(self.flaw(rest.len(), "the file is cut short in a header; write it again".into()));
        }
        // An assembly without methods leaves nothing, or the words of the tool that compiled it.
        let text = String::from_utf8_lossy(rest);
        let text = text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        let is_of_no_methods = text.is_empty() || text.contains("Completed assembly ");
        if self.bodies.is_empty() && !is_of_no_methods { Err(self.foreign()) } else { Ok(()) }
    }

    pub fn foreign(&self) -> Flaw {
        let problem = format!(
            "has no line that starts `{}`, and is no ELF or Mach-O file; give a listing of the JIT or of BenchmarkDotNet, or a binary",
            FOOTER.trim_end()
        );
        Flaw { offset: (self.offset > 0).then_some(self.offset), problem }
    }

    fn flaw(&self, at: usize, problem: String) -> Flaw {
        Flaw { offset: Some(self.offset + at as u64), problem }
    }

    pub fn finish(self, source: Box<dyn Source>) -> CodeFile {
        let Self { mut bodies, given, addresses, fingerprint, mut debug_info, unfinished, .. } = self;
        debug_info.sort_by(|a, b| a.0.cmp(&b.0));
        for body in &mut bodies {
            let first = debug_info.partition_point(|(name, _)| *name < body.name);
            for (_, metrics) in debug_info[first..].iter_mut().take_while(|(name, _)| *name == body.name) {
                body.metrics += &std::mem::take(metrics);
            }
        }
        bodies.shrink_to_fit();
        let note = |first| {
            format!(
                "has listings without a footer, which are left out: {}, such as `{first}`",
                unfinished.len()
            )
        };
        CodeFile {
            kind: Kind::Listing,
            bodies,
            metrics: Metric::ALL.into_iter().filter(|&it| footer::has(given, it)).collect(),
            sections: Vec::new(),
            notes: unfinished.first().map(note).into_iter().collect(),
            fingerprint: addresses.iter().fold(fingerprint, |hash, &it| {
                (hash.rotate_left(5) ^ u64::from(it)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }),
            addresses,
            source,
        }
    }
}

/// BenchmarkDotNet's is the first comment that is a dotted name: `; Namespace.Type.Method(Args)`.
fn benchmark_header(text: &[u8]) -> Option<Header<'_>> {
    let mut end = 0;
    text.split_inclusive(|&it| it == b'\n').find_map(|line| {
        let start = std::mem::replace(&mut end, 0);
        end = start + line.len();
        let name =
            line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().strip_prefix(b"; ")?;
        let is_dotted = name.split(|&it| it == b' ').next()?.iter().skip(1).any(|it| b".(".contains(it));
        is_dotted.then_some(Header { start, end, name })
    })
}

fn has_instruction(text: &[u8]) -> bool {
    text.starts_with(b"    ") && text.trim_ascii_start().first().is_some_and(u8::is_ascii_lowercase)
}

fn decoded(name: &[u8]) -> Box<str> {
    str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name).into(), Into::into)
}
