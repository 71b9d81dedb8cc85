//! hyperfine's `--export-csv`, in seconds, and `--export-markdown`. Neither gives the number of runs.

use stepwatch_model::Labels;

use super::cells::{self, CUT_SHORT, is_unterminated, line_start, lines_from};
use crate::message::quoted;
use crate::number::{self, Parsed};
use crate::results::metric::{CPU_TIME, TIME};
use crate::results::{Distinct, Harness, Metric, Shape, Sink, error_bar};
use crate::text::keyword;
use crate::{ReadError, json};

pub(crate) const OUTPUTS: &[Harness] = &[
    Harness { name: "hyperfine", shape: Shape::AnyLog(read_csv) },
    Harness { name: "hyperfine", shape: Shape::Log { markers: &[MARKDOWN_HEADER], read: read_markdown } },
];

const CSV_HEADER: &str = "command,mean,stddev,median,user,system,min,max";
const MARKDOWN_HEADER: &str = "| Command | Mean [";

/// The fewest that hyperfine makes by default.
const USUAL_RUNS: f64 = 10.0;

fn read_csv(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = cells::line_with_title(log, CSV_HEADER) else { return Ok(()) };
    let [time, cpu_time] = [TIME, CPU_TIME].map(|name| Metric::new(name, "s"));
    let (mut names, mut titles, mut cells, mut separator) =
        (Distinct::default(), Vec::new(), Vec::new(), b',');
    for (at, line) in lines_from(log, first) {
        if at == first && keyword(line).starts_with(&keyword(CSV_HEADER)) || line.starts_with(CSV_HEADER) {
            (names, separator) = (Distinct::default(), cells::separator(line).unwrap_or(b','));
            cells::split_csv(line, separator, &mut titles);
            continue;
        }
        cells::split_csv(line, separator, &mut cells);
        let error = |sink: &Sink, problem: String| json::place_of(sink.file(), log, at).error(problem);
        let ([command, _, deviation, median, user, system, _, _, parameters @ ..], true) =
            (&cells[..], cells.len() == titles.len())
        else {
            if cells.len() > 1 && cells.len() < titles.len() && is_unterminated(log, at) {
                return Err(error(sink, CUT_SHORT.into()));
            }
            continue;
        };
        if command.is_empty() {
            continue;
        }
        let Some(median) = seconds(median) else {
            return Err(error(sink, format!("the median {} is not a number; correct it", quoted(median))));
        };
        // As in the JSON, the name has the parameters that the command does not show.
        let hidden = titles[8..].iter().zip(parameters).filter(|(_, value)| !command.contains(&***value));
        let hidden: Vec<_> = hidden
            .filter_map(|(title, value)| Some(format!("{} = {value}", title.strip_prefix("parameter_")?)))
            .collect();
        let with_hidden = (!hidden.is_empty()).then(|| format!("{command} ({})", hidden.join(", ")));
        let benchmark = names.benchmark(sink, with_hidden.as_deref().unwrap_or(command), &Labels::new());
        let [deviation, user, system] =
            [deviation, user, system].map(|cell| seconds(cell).unwrap_or(f64::NAN));
        sink.next_process();
        sink.estimate(benchmark, &time, median);
        sink.standard_error(error_bar::of_median(deviation, USUAL_RUNS));
        sink.estimate(benchmark, &cpu_time, user + system);
    }
    Ok(())
}

/// Digits are never grouped, so a comma is a decimal mark.
fn seconds(cell: &str) -> Option<f64> {
    match number::parse(cell) {
        Parsed::Number(number) => (number.suffix_len == 0).then_some(number.value),
        Parsed::Missing => Some(f64::NAN),
        Parsed::Garbage => None,
    }
}

/// ``| `COMMAND` | 21.0 ± 8.5 | MIN | MAX | RELATIVE |``
fn read_markdown(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = memchr::memmem::find(log.as_bytes(), MARKDOWN_HEADER.as_bytes()) else { return Ok(()) };
    let mut table = None;
    for (at, line) in lines_from(log, line_start(log, first)) {
        if let Some((unit, _)) = line.strip_prefix(MARKDOWN_HEADER).and_then(|rest| rest.split_once(']')) {
            table = Some((Metric::new(TIME, unit), Distinct::default()));
        } else if !line.starts_with('|') {
            table = None;
        } else if let (Some((time, names)), Some(row)) = (&mut table, line.strip_prefix("| `")) {
            let Some((command, printed, mean, deviation)) = markdown_row(row) else {
                return Err(json::place_of(sink.file(), log, at).error(CUT_SHORT));
            };
            let unescaped = command.as_bytes().contains(&b'\\').then(|| command.replace("\\|", "|"));
            let benchmark = names.benchmark(sink, unescaped.as_deref().unwrap_or(command), &Labels::new());
            sink.next_process();
            sink.estimate(benchmark, time, mean);
            sink.standard_error(error_bar::with_rounding(error_bar::of_mean(deviation, USUAL_RUNS), printed));
        }
    }
    Ok(())
}

/// The command, the mean as it is printed and as a number, and the deviation, which one run does not have.
fn markdown_row(row: &str) -> Option<(&str, &str, f64, f64)> {
    let (command, figures) = row.rsplit_once('`')?;
    let mut words = figures.strip_suffix('|')?.split_ascii_whitespace().skip(1);
    let (printed, sign) = (words.next()?, words.next()?);
    let deviation = if sign == "|" { f64::NAN } else { fast_float2::parse(words.next()?).ok()? };
    Some((command, printed, fast_float2::parse(printed).ok()?, deviation))
}
