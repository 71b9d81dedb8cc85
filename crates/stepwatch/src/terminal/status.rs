//! The health of a project, and the list of its runs.

use std::io::{self, Write};

use stepwatch_app::stored::{ListedRun, Noisy, Silent, Status, series_name};
use stepwatch_model::{SeriesKey, Timestamp, format_percent, short_id};
use stepwatch_report::wording::{self, count};

use super::Limit;
use super::cases::{most_series, print_open, tally};
use super::screen::{self, BOLD, FAINT, PLAIN, Screen};

const MOST_SILENT: usize = 8;
const MOST_NOISY: usize = 5;
const MOST_RUNS: usize = 20;

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn print_status(out: &mut dyn Write, status: &Status, all: bool) -> io::Result<()> {
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    let last =
        status.last_upload.map(|time| format!(", the last stored {} UTC", minute(time))).unwrap_or_default();
    let (series, commits) = (count(status.series, "series"), count(status.commits, "commit"));
    let scope = format!("in {series} over {commits} ({}{last}).", count(status.runs, "run"));
    let outlines = &status.cases.outlines(most_series(all));
    screen.paragraph(0, &[(BOLD, &tally(outlines)), (PLAIN, &scope)])?;
    print_open(screen, outlines, limit)?;

    screen.heading(if status.silent.is_empty() {
        "Nothing has stopped reporting."
    } else {
        "Stopped reporting"
    })?;
    let (shown, hidden) = limit.split(&status.silent, MOST_SILENT);
    screen.columns(&shown.iter().map(silent).collect::<Vec<_>>(), &[PLAIN, FAINT, FAINT], 0)?;
    screen.rest(hidden.len(), "more series")?;

    if !status.noisy.is_empty() {
        screen.heading("Noisiest")?;
        let shown =
            &status.noisy[..if all { status.noisy.len() } else { status.noisy.len().min(MOST_NOISY) }];
        screen.columns(&shown.iter().map(noisy).collect::<Vec<_>>(), &[PLAIN, PLAIN, FAINT], 0)?;
    }
    limit.print_hint(screen)
}

fn silent(Silent { series, config, branch, last_commit, last_time, missed }: &Silent) -> Vec<String> {
    let (benchmark, metric) = series.clone().unwrap_or_else(|| ("every benchmark".into(), "time".into()));
    let day = last_time.map(|time| format!(" ({})", time.strftime("%Y-%m-%d"))).unwrap_or_default();
    vec![
        series_name(&SeriesKey { benchmark, metric, config: config.clone(), branch: branch.clone() }),
        format!("last at {}{day}", short_id(last_commit)),
        format!("{} ago", count(*missed, "commit")),
    ]
}

fn noisy(noisy: &Noisy) -> Vec<String> {
    let modes = if noisy.modes.is_empty() {
        String::new()
    } else {
        format!("modes {}", wording::modes(&noisy.modes, &noisy.unit))
    };
    vec![series_name(&noisy.series), format!("±{}", format_percent(noisy.spread())), modes]
}

pub fn print_runs(out: &mut dyn Write, runs: &[ListedRun], all: bool) -> io::Result<()> {
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    screen.paragraph(
        0,
        &[
            (BOLD, &count(runs.len(), "run")),
            (PLAIN, if runs.len() > 1 { "(newest commit first)" } else { "" }),
        ],
    )?;
    let newest_first: Vec<_> = runs.iter().rev().collect();
    let (shown, hidden) = limit.split(&newest_first, MOST_RUNS);
    if shown.is_empty() {
        return Ok(());
    }
    let row = |ListedRun { run, commit, config, artifacts, .. }: &ListedRun| {
        let artifacts = artifacts.iter().map(|(id, artifact)| format!("{} ({})", artifact.name, id.0));
        vec![
            run.id.0.to_string(),
            short_id(commit).into(),
            run.branch.clone().unwrap_or_default(),
            wording::labels(config),
            run.sample_count.to_string(),
            minute(run.stored_at),
            run.label.clone().unwrap_or_default(),
            artifacts.collect::<Vec<_>>().join(", "),
        ]
    };
    let mut rows: Vec<_> = shown.iter().copied().map(row).collect();
    let headings = ["run", "commit", "branch", "config", "samples", "stored (UTC)", "run id", "artifacts"];
    let heading = |(column, heading): (usize, &str)| {
        if rows.iter().any(|row| !row[column].is_empty()) { heading.into() } else { String::new() }
    };
    rows.insert(0, headings.into_iter().enumerate().map(heading).collect());
    screen.columns(&rows, &[PLAIN; 8], 1)?;
    screen.rest(hidden.len(), "earlier run")?;
    limit.print_hint(screen)
}
