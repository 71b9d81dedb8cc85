//! Listings of .NET's JIT, checked or release, and of BenchmarkDotNet.
//!
//! The `scanner` sees every byte once and keeps a few numbers for each method. Only a method that may have changed
//! is read again, as `instructions`.

mod addresses;
mod cookies;
mod footer;
mod instructions;
mod reader;
mod scanner;
mod wide;

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

pub(crate) use self::instructions::surely_differ;
pub(crate) use self::reader::Reader;
use self::scanner::{Flaw, Scanner};
use crate::Error;
use crate::code::Code;
use crate::file::{CodeFile, Source};
use crate::open::Plain;

const HEADER: &str = "; Assembly listing for method ";
const FOOTER: &str = "; Total bytes of code ";
/// It stays in the processor's cache while it is searched and hashed.
const CHUNK: usize = 128 << 10;
const LONGEST_LISTING: usize = 64 << 20;

pub(crate) fn has_listing(text: &str) -> bool {
    text.contains(HEADER) || text.contains(FOOTER)
}

pub(crate) fn read(plain: Plain) -> Result<CodeFile, Error> {
    let unreadable = |error| Error::unreadable(&plain.path, &error);
    let flawed = |Flaw { offset, problem }: Flaw| {
        let error = Error::new(&plain.path, problem);
        match offset.and_then(|offset| line_at(&plain, offset).ok()) {
            Some(line) => error.at_line(line),
            None => error,
        }
    };
    let (mut file, mut scanner) = (plain.open().map_err(unreadable)?, Scanner::new());
    let (mut buffer, mut filled) = (vec![0; CHUNK], 0);
    loop {
        if filled == LONGEST_LISTING {
            let mut flaw = scanner.foreign();
            flaw.problem += ". One method's listing may take 64 MiB";
            return Err(flawed(flaw));
        } else if filled == buffer.len() {
            buffer.resize(2 * filled, 0);
        }
        let count = file.read(&mut buffer[filled..]).map_err(unreadable)?;
        filled += count;
        let used = scanner.scan(&mut buffer[..filled], count == 0).map_err(flawed)?;
        if count == 0 {
            scanner.end(&buffer[used..filled]).map_err(flawed)?;
            return Ok(scanner.finish(Box::new(plain)));
        }
        buffer.copy_within(used..filled, 0);
        filled -= used;
    }
}

fn line_at(plain: &Plain, offset: u64) -> io::Result<u64> {
    let (mut text, mut line) = (BufReader::new(plain.open()?.take(offset)), 1);
    while let chunk @ [_, ..] = text.fill_buf()? {
        line += memchr::memchr_iter(b'\n', chunk).count() as u64;
        let length = chunk.len();
        text.consume(length);
    }
    Ok(line)
}

impl Source for Plain {
    fn code(&self, place: &Range<u64>) -> Result<Code, Error> {
        self.text(place).map(|text| instructions::read(&text))
    }

    fn text(&self, place: &Range<u64>) -> Result<String, Error> {
        let bytes = reader::read_once(self, place).map_err(|error| Error::unreadable(&self.path, &error))?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    fn listings(&self) -> Option<&Plain> {
        Some(self)
    }
}
