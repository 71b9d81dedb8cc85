//! Stored incidents, and what an analysis found new about them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use stepwatch_app::stored::{Analysis, Cases};
use stepwatch_model::{Commits, IncidentState, Member, SeriesKey, short_id};
use stepwatch_report::Case;
use stepwatch_report::wording::{self, count};

use super::Limit;
use super::screen::{self, BOLD, FAINT, PLAIN, Screen, colour, fit};

const MOST_INCIDENTS: usize = 10;
const MOST_ROWS: usize = 3;
const MOST_NEWS: usize = 10;
const MOST_WAITING: usize = 3;

pub fn print_analysis(out: &mut dyn Write, analysis: &Analysis, all: bool) -> io::Result<()> {
    let Analysis { history, findings, cases, news, .. } = analysis;
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    let scope =
        format!("{} over {}", count(history.series.len(), "series"), count(history.commits.len(), "commit"));
    screen.paragraph(
        0,
        &[(BOLD, &tally(cases)), (PLAIN, &format!("in {scope} ({}).", wording::count_changes(findings)))],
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
    print_open(screen, cases, limit)?;
    limit.print_hint(screen)
}

pub fn print_cases(out: &mut dyn Write, cases: &Cases, all: bool) -> io::Result<()> {
    let (screen, limit) = (&mut Screen::new(out, screen::width()), &mut Limit::new(all));
    screen.paragraph(0, &[(BOLD, &format!("{}.", tally(cases)))])?;
    let mut list: Vec<_> = cases.cases.iter().collect();
    list.sort_by(Case::worst_first);
    print_list(screen, &list, &cases.commits, limit)?;
    limit.print_hint(screen)
}

pub fn print_triaged(out: &mut dyn Write, cases: &Cases) -> io::Result<()> {
    let screen = &mut Screen::new(out, screen::width());
    cases.cases.iter().try_for_each(|case| print_case(screen, case, &cases.commits, &mut Limit::new(false)))
}

/// Historical ones only come with `--all`.
pub(super) fn print_open(screen: &mut Screen, cases: &Cases, limit: &mut Limit) -> io::Result<()> {
    let mut open = cases.open();
    open.retain(|case| limit.lifted || !case.incident.historical);
    print_list(screen, &open, &cases.commits, limit)
}

fn print_list(screen: &mut Screen, list: &[&Case], commits: &Commits, limit: &mut Limit) -> io::Result<()> {
    let (shown, hidden) = limit.split(list, MOST_INCIDENTS);
    for case in shown {
        screen.blank()?;
        print_case(screen, case, commits, limit)?;
    }
    if !hidden.is_empty() {
        screen.blank()?;
        screen.paragraph(0, &[(PLAIN, &format!("And {}.", count(hidden.len(), "more incident")))])?;
    }
    Ok(())
}

fn print_case(screen: &mut Screen, case: &Case, commits: &Commits, limit: &mut Limit) -> io::Result<()> {
    let incident = &case.incident;
    let accent = if incident.state == IncidentState::Open { colour(incident.direction).bold() } else { BOLD };
    let (name, headline) = (format!("Incident {}", incident.id), format!("· {}", case.headline(commits)));
    screen.paragraph(
        0,
        &[(accent, &name), (BOLD, &headline), (PLAIN, &format!("({})", case.state(commits)))],
    )?;

    let mut suspects = match &case.suspects[..] {
        [only] if case.knows_unmeasured => {
            format!("suspect: {} {}", short_id(&only.id), fit(only.subject.as_deref().unwrap_or(""), 56))
        }
        _ => {
            let [good, bad] =
                [incident.range.last_good, incident.range.first_bad].map(|it| commits.short_id(it));
            format!("suspects: {good}..{bad}, {}", case.count_suspects())
        }
    };
    if let Some([before, after]) = &case.benchmarks_edit {
        suspects += &format!("; also the benchmarks' own {}..{}", short_id(before), short_id(after));
    }
    let culprits: Vec<String> = (incident.culprits().into_iter())
        .filter_map(|(it, _)| Some(format!("{} {}", short_id(it.commit()?), fit(&it.subject, 56))))
        .collect();
    if !culprits.is_empty() {
        suspects = format!("culprit: {}", culprits.join("; "));
    }
    let cause = incident.cause.as_ref().map(|cause| format!("cause, as recorded and not measured: {cause}"));
    let note = incident
        .events
        .iter()
        .rev()
        .find_map(|event| event.note.as_ref())
        .map(|note| format!("note: {note}"));
    for line in [cause, Some(suspects), incident.withdrawal.clone(), note, case.issue_url.clone()]
        .into_iter()
        .flatten()
    {
        screen.paragraph(2, &[(PLAIN, &line)])?;
    }

    let (shown, hidden) = limit.split(&incident.members, MOST_ROWS);
    let row = |Member { series, before, after, ratio, unit, recovered_at, verdict, .. }: &Member| {
        let back = recovered_at
            .filter(|_| incident.fixed_by.is_none())
            .map(|it| format!("back at {}", commits.short_id(it)));
        let verdict =
            verdict.map(|it| it.as_str().to_owned()).filter(|verdict| verdict != incident.state.as_str());
        let levels = format!("{} → {}", unit.format(*before), unit.format(*after));
        let size = wording::size_of_move([*before, *after], *ratio);
        vec![
            series_name(series),
            levels,
            size,
            [back, verdict].into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    };
    screen.columns(&shown.iter().map(row).collect::<Vec<_>>(), &[PLAIN, PLAIN, accent, FAINT], 0)?;
    screen.rest(hidden.len(), "more series")
}

pub(super) fn series_name(key: &SeriesKey) -> String {
    match wording::qualifiers(key) {
        qualifiers if qualifiers.is_empty() => key.benchmark.clone(),
        qualifiers => format!("{} ({})", key.benchmark, qualifiers.join(", ")),
    }
}

/// `2 open regressions, 1 improvement, 3 fixed, 12 historical`.
pub(super) fn tally(cases: &Cases) -> String {
    let mut counts: BTreeMap<(usize, &str), usize> = BTreeMap::new();
    for incident in cases.cases.iter().map(|case| &case.incident) {
        let kind = match (incident.historical, incident.state, incident.direction) {
            (true, ..) => (3, "historical"),
            (_, IncidentState::Open, stepwatch_model::Direction::Regression) => (0, "open regression"),
            (_, IncidentState::Open, _) => (1, "improvement"),
            (_, state, _) => (2, state.as_str()),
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
