//! `-rf csv` and `-rf scsv`: a mean for each result, with numbers in the machine's locale.

use super::{Config, Metrics, number, write_name};
use crate::harnesses::cells::{self, CUT_SHORT, is_unterminated, lines_from};
use crate::message::quoted;
use crate::results::Sink;
use crate::results::error_bar::{self, Level};
use crate::text::keyword;
use crate::{ReadError, json};

const COLUMNS: [&str; 7] = ["benchmark", "mode", "threads", "samples", "score", "scoreerror999", "unit"];

struct Table {
    separator: u8,
    width: usize,
    /// Where each of the `COLUMNS` is.
    places: [usize; 7],
    parameters: Vec<(usize, String)>,
}

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = cells::line_with_title(log, "Score Error (99.9%)") else { return Ok(()) };
    let (mut config, mut metrics, mut cells) = (Config::default(), Metrics::default(), Vec::new());
    let (mut table, mut name) = (None, String::new());
    for (at, line) in lines_from(log, first) {
        let may_be_header = at == first || cells::position(line.as_bytes(), b'%').is_some();
        if let Some(next) = may_be_header.then(|| Table::with_header(line)).flatten() {
            table = Some(next);
            continue;
        }
        let Some(table) = &table else { continue };
        let error = |sink: &Sink, problem: String| json::place_of(sink.file(), log, at).error(problem);
        cells::split_csv(line, table.separator, &mut cells);
        if is_unterminated(log, at)
            && line.starts_with('"')
            && (cells.len() < table.width || line.matches('"').count() % 2 == 1)
        {
            return Err(error(sink, CUT_SHORT.into()));
        } else if cells.len() < table.width {
            continue;
        }
        let [method, mode, threads, samples, score, margin, unit] = table.places.map(|at| &*cells[at]);
        if method.is_empty() || mode.is_empty() {
            continue;
        }
        let Some(score) = number(score) else {
            return Err(error(sink, format!("the score {} is not a number; correct it", quoted(score))));
        };
        let (method, label) = cells::position(method.as_bytes(), b':')
            .map_or((method, ""), |at| (&method[..at], &method[at + 1..]));
        let Some(metric) = metrics.get(label, unit) else { continue };
        let parameters = table.parameters.iter().map(|(at, key)| (key, &*cells[*at]));
        write_name(&mut name, method, parameters.filter(|(_, value)| !value.is_empty()));
        let benchmark = config.benchmark(&name, mode, threads, sink);
        let [margin, samples] = [margin, samples].map(|cell| number(cell).unwrap_or(f64::NAN));
        sink.next_process();
        sink.estimate(benchmark, metric, score);
        sink.standard_error(error_bar::of_margin(margin, Level::P999, samples));
    }
    metrics.finish(sink);
    Ok(())
}

impl Table {
    fn with_header(line: &str) -> Option<Self> {
        let (separator, mut titles) = (cells::separator(line)?, Vec::new());
        cells::split_csv(line, separator, &mut titles);
        let mut places = [0; 7];
        for (place, wanted) in places.iter_mut().zip(COLUMNS) {
            *place = titles.iter().position(|title| keyword(title) == wanted)?;
        }
        let parameters = titles.iter().enumerate().filter_map(|(at, title)| {
            let (_, key) = title.split_once(": ").filter(|(word, _)| word.eq_ignore_ascii_case("param"))?;
            Some((at, key.into()))
        });
        let mut parameters: Vec<(usize, String)> = parameters.collect();
        // JMH sorts them, and their order is part of the name.
        parameters.sort_by(|a, b| a.1.cmp(&b.1));
        Some(Self { separator, width: titles.len(), places, parameters })
    }
}
