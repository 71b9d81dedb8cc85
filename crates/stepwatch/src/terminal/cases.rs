//! Stored incidents, and what an analysis found new about them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use stepwatch_app::stored::{Analysis, Outline, OutlinedSeries, series_name};
use stepwatch_model::Direction;
use stepwatch_report::wording::{self, count};

use super::Limit;
use super::screen::{self, BOLD, FAINT, PLAIN, Screen, colour};

const MOST_INCIDENTS: usize = 10;
const MOST_ROWS: usize = 3;
const MOST_NEWS: usize = 10;
const MOST_WAITING: usize = 3;

/// How many series of each incident are listed.
pub fn most_series(all: bool) -> usize {
    if all { usize::MAX } else { MOST_ROWS }
}

pub fn print_analysis(out: &mut dyn Write, analysis: &Analysis, all: bool) -> io::Result<()> {
    let Analysis { history, findings, cases, news, .. } = analysis;
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    let outlines = &cases.outlines(most_series(all));
    let scope =
        format!("{} over {}", count(history.series.len(), "series"), count(history.commits.len(), "commit"));
    screen.paragraph(
        0,
        &[(BOLD, &tally(outlines)), (PLAIN, &format!("in {scope} ({}).", wording::count_changes(findings)))],
    )?;

    let is_historical = |id| {
        cases
            .cases
            .binary_search_by_key(&id, |it| it.incident.id)
            .is_ok_and(|at| cases.cases[at].incident.historical)
    };
    let events: Vec<_> = news.events.iter().filter(|(id, _)| all || !is_historical(*id)).collect();
    let (shown, hidden) = limit.split(&events, MOST_NEWS);
    screen.heading(if events.is_empty() { "No news." } else { "News" })?;
    for (id, event) in shown {
        let what = format!("Incident {id} {}.", event.kind.as_str().replace('_', " "));
        screen.paragraph(2, &[(PLAIN, &what), (FAINT, &event.detail)])?;
    }
    screen.rest(hidden.len(), "more event")?;

    if !news.waiting.is_empty() {
        screen.heading("Seen, but no incident yet")?;
    }
    let (shown, hidden) = limit.split(&news.waiting, MOST_WAITING);
    for waiting in shown {
        let largest = &findings.changes[waiting.changes[0]];
        let (name, commit) =
            (series_name(&history.series[largest.series].key), history.commits.short_id(largest.commit));
        screen.paragraph(
            2,
            &[(PLAIN, &format!("{name} {} at {commit}.", wording::size(largest))), (FAINT, &waiting.reason)],
        )?;
    }
    screen.rest(hidden.len(), "more change")?;
    print_open(screen, outlines, limit)?;
    limit.print_hint(screen)
}

/// They come worst first, here and below.
pub fn print_cases(out: &mut dyn Write, outlines: &[Outline], all: bool) -> io::Result<()> {
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    screen.paragraph(0, &[(BOLD, &format!("{}.", tally(outlines)))])?;
    print_list(screen, &outlines.iter().collect::<Vec<_>>(), limit)?;
    limit.print_hint(screen)
}

pub fn print_open_cases(out: &mut dyn Write, outlines: &[Outline], all: bool) -> io::Result<()> {
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    screen.paragraph(0, &[(BOLD, &format!("{}.", tally(outlines)))])?;
    print_open(screen, outlines, limit)?;
    limit.print_hint(screen)
}

pub fn print_triaged(out: &mut dyn Write, outlines: &[Outline]) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    outlines.iter().try_for_each(|outline| print_case(screen, outline, &mut Limit::new(false)))
}

/// Historical ones only come with `--all`.
pub(super) fn print_open(screen: &mut Screen, outlines: &[Outline], limit: &mut Limit) -> io::Result<()> {
    let open: Vec<_> =
        outlines.iter().filter(|it| it.is_open() && (limit.lifted || !it.historical)).collect();
    print_list(screen, &open, limit)
}

fn print_list(screen: &mut Screen, list: &[&Outline], limit: &mut Limit) -> io::Result<()> {
    let (shown, hidden) = limit.split(list, MOST_INCIDENTS);
    for outline in shown {
        screen.blank()?;
        print_case(screen, outline, limit)?;
    }
    if !hidden.is_empty() {
        screen.blank()?;
        screen.paragraph(0, &[(PLAIN, &format!("And {}.", count(hidden.len(), "more incident")))])?;
    }
    Ok(())
}

fn print_case(screen: &mut Screen, outline: &Outline, limit: &mut Limit) -> io::Result<()> {
    let direction = if outline.is_regression() { Direction::Regression } else { Direction::Improvement };
    let accent = if outline.is_open() { colour(direction).bold() } else { BOLD };
    let (name, headline) = (format!("Incident {}", outline.id), format!("· {}", outline.headline));
    screen
        .paragraph(0, &[(accent, &name), (BOLD, &headline), (PLAIN, &format!("({})", outline.standing))])?;
    for line in outline.remarks.iter().chain(&outline.issue) {
        screen.paragraph(2, &[(PLAIN, line)])?;
    }
    let row = |OutlinedSeries { name, levels, size, remark }| vec![name, levels, size, remark];
    let rows: Vec<_> = outline.series.iter().cloned().map(row).collect();
    screen.columns(&rows, &[PLAIN, PLAIN, accent, FAINT], 0)?;
    let hidden = outline.series_count.saturating_sub(rows.len());
    limit.reached |= hidden > 0;
    screen.rest(hidden, "more series")
}

/// `2 open regressions, 1 improvement, 3 fixed, 12 historical`.
pub(super) fn tally(outlines: &[Outline]) -> String {
    let mut counts: BTreeMap<(usize, &str), usize> = BTreeMap::new();
    for outline in outlines {
        let kind = match (outline.historical, outline.is_open(), outline.is_regression()) {
            (true, ..) => (3, "historical"),
            (_, true, true) => (0, "open regression"),
            (_, true, false) => (1, "improvement"),
            _ => (2, outline.state.as_str()),
        };
        *counts.entry(kind).or_default() += 1;
    }
    let phrase = |((rank, word), number): ((usize, &str), usize)| match rank {
        0 | 1 => count(number, word),
        _ => count(number, &format!("{word} incident")).replace("noise incident", "dismissed incident"),
    };
    if counts.is_empty() {
        "No incidents".into()
    } else {
        counts.into_iter().map(phrase).collect::<Vec<_>>().join(", ")
    }
}
