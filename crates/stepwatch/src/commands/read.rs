//! `stepwatch read`

mod results;

use std::io::{self, Write};

use anstyle::Style;
use stepwatch_app::{Input, Settings, json, shared_facts};
use stepwatch_model::phrases::{counted, labels};
use stepwatch_model::{CommitIndex, History, Point, Results, Series};
use unicode_width::UnicodeWidthStr;

use super::Outcome;
use crate::arguments::ReadArguments;
use crate::console::{self, printable};

const BOLD: Style = Style::new().bold();

pub fn run(arguments: &ReadArguments, settings: &Settings, as_json: bool) -> anyhow::Result<Outcome> {
    let (input, results) = Input::read_any(&arguments.input.files, arguments.input.read_options(), settings)?;
    input.notes.iter().for_each(|note| console::note(note));
    if as_json {
        console::print_json(&json::reading(&input, &results, arguments.all))?;
    } else {
        console::print(|out| print(out, &input, &results, arguments.all))?;
    }
    Ok(Outcome::Done)
}

pub fn print(out: &mut dyn Write, input: &Input, results: &Results, all: bool) -> io::Result<()> {
    if !input.history.series.is_empty() {
        if all { print_points(out, &input.history) } else { print_series(out, &input.history) }?;
        print_totals(out, &input.history)?;
        if *results != Results::default() {
            writeln!(out)?;
        }
    }
    results::print(out, results, all)
}

fn print_series(out: &mut dyn Write, history: &History) -> io::Result<()> {
    let row = |series: &Series| {
        let newest = series.points().last()?;
        Some([
            series.key.benchmark.clone(),
            series.key.metric.clone(),
            labels(&series.key.config),
            series.key.branch.clone().unwrap_or_default(),
            series.better.as_str().to_owned(),
            if series.exact { "exact" } else { "" }.to_owned(),
            series.points().count().to_string(),
            series.unit.format(newest.value),
            newest.samples.len().to_string(),
            history.commits.short_id(newest.commit).to_owned(),
        ])
    };
    let header = [
        "benchmark",
        "metric",
        "config",
        "branch",
        "better",
        "exact",
        "points",
        "newest",
        "samples",
        "commit",
    ];
    print_table(out, header, history.series.iter().filter_map(row))
}

fn print_points(out: &mut dyn Write, history: &History) -> io::Result<()> {
    for series in &history.series {
        let key = &series.key;
        let branch = key.branch.as_ref().map(|branch| format!("on {branch}")).unwrap_or_default();
        let better = format!("{} is better", series.better.as_str());
        let mut about = vec![key.metric.clone(), labels(&key.config), branch, better];
        about.retain(|part| !part.is_empty());
        writeln!(out, "{BOLD}{}{BOLD:#} ({})", printable(&key.benchmark), printable(&about.join(", ")))?;
        let row = |point: Point| {
            [
                history.commits.short_id(point.commit).to_owned(),
                history.commits.time(point.commit).map(|time| time.to_string()).unwrap_or_default(),
                series.unit.format(point.value),
                point.samples.len().to_string(),
                labels(&shared_facts(history, series, &point)),
            ]
        };
        print_table(out, ["commit", "time", "value", "samples", "facts"], series.points().map(row))?;
    }
    Ok(())
}

fn print_totals(out: &mut dyn Write, history: &History) -> io::Result<()> {
    let commits = &history.commits;
    let points = counted(history.series.iter().map(|series| series.points().count()).sum::<usize>(), "point");
    let samples =
        counted(history.series.iter().map(|series| series.samples.values.len()).sum::<usize>(), "sample");
    let commit_count = counted(commits.len(), "commit");
    write!(out, "{} series, {points}, {samples}, {commit_count}", history.series.len())?;
    let newest = CommitIndex(commits.len().saturating_sub(1) as u32);
    if commits.len() > 1
        && let (Some(first), Some(last)) = (commits.time(CommitIndex(0)), commits.time(newest))
    {
        write!(out, " from {} to {}", first.strftime("%F"), last.strftime("%F"))?;
    }
    writeln!(out)
}

/// Leaves out the columns that are empty throughout, and ends with a blank line.
fn print_table<const N: usize>(
    out: &mut dyn Write,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let columns: Vec<(usize, usize)> = (0..N)
        .filter_map(|column| {
            let widest = rows.iter().map(|row| row[column].width()).max().filter(|&widest| widest > 0)?;
            Some((column, widest.max(header[column].len())))
        })
        .collect();
    let line = |row: &[String; N]| {
        let padded = |&(column, width): &(usize, usize)| {
            format!("{}{}", row[column], " ".repeat(width + 2 - row[column].width()))
        };
        columns.iter().map(padded).collect::<String>().trim_end().to_owned()
    };
    writeln!(out, "{BOLD}{}{BOLD:#}", line(&header.map(str::to_owned)))?;
    rows.iter().try_for_each(|row| writeln!(out, "{}", line(row)))?;
    writeln!(out)
}
