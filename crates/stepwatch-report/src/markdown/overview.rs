//! The top of the page: what happened, and between which commits.

use stepwatch_model::{Better, Change, ChangeKind, CommitIndex, Direction, IncidentState, Labels};

use super::{Page, case, described_commit, incident_link, text};
use crate::Suspect;
use crate::template::Scope;
use crate::wording::{self, count};

const MOST_CONFIGS: usize = 6;
const MOST_SUSPECTS: usize = 20;
/// An issue shows this many without a click.
const OPEN_SUSPECTS: usize = 5;
const MOST_RELATED: usize = 10;

pub(super) fn lead(page: &Page) -> String {
    let Some((largest, others)) = page.changes.split_first() else { return String::new() };
    let series = page.report.series_of(largest);
    let [before, after] = wording::sides(largest, &series.unit).map(|side| text::quantity(&side));
    let verb = match page.incident.direction {
        Direction::Regression => "regressed",
        Direction::Improvement => "improved",
    };
    let manner = if largest.kind == ChangeKind::Drift { " gradually" } else { "" };
    let metric = match series.key.metric.as_str() {
        "time" => String::new(),
        metric => format!(" in {}", text::code(metric)),
    };
    let config = match page.largest_by_config.len() {
        2.. if !series.key.config.is_empty() => {
            format!(" on {}", text::code(&wording::labels(&series.key.config)))
        }
        _ => String::new(),
    };
    let better = if series.better == Better::Higher { "; higher is better" } else { "" };
    let mut lead = format!(
        "{}{config} {verb}{manner}{metric} from {before} to {after} (**{}**{better}).",
        text::code(&series.key.benchmark),
        wording::size(largest),
    );
    if let (Some(next), Some(last)) = (others.first(), others.last()) {
        let (next, last) = (wording::size(next), wording::size(last));
        let sizes = if next == last { next } else { format!("{last} to {next}") };
        lead += &format!(" {} {verb} with it ({sizes}).", count(others.len(), "more series"));
    }
    // Without this, the numbers would seem to disagree with the harness's own.
    let adjusted = |change: &&Change| page.report.findings.series.get(change.series)?.adjusted.as_ref();
    if let Some(adjusted) = page.changes.iter().find_map(adjusted) {
        lead += &format!(" {}", wording::adjustment(adjusted.by));
    }
    lead + "\n\n"
}

pub(super) fn run_information(page: &Page) -> String {
    let range = page.incident.range;
    let mut rows = vec![
        ("State", state(page)),
        ("Baseline", commit_in_full(page, range.last_good)),
        ("Compare", commit_in_full(page, range.first_bad)),
        ("Suspects", suspects(page)),
    ];
    rows.extend(page.case.into_iter().flat_map(|case| case::rows(case, page.issue)));
    if let Some(branch) = page.changes.first().and_then(|it| page.report.series_of(it).key.branch.as_ref()) {
        rows.push(("Branch", text::code(branch)));
    }
    rows.extend(configs(page));
    rows.extend(related(page).map(|related| ("Possibly related", related)));
    rows.extend(links(page).map(|links| ("Links", links)));
    let rows: String = rows.iter().map(|(name, value)| text::row([*name, value.as_str()])).collect();
    format!("| Run information | |\n| :-- | :-- |\n{rows}\n{}", suspect_list(page))
}

fn state(page: &Page) -> String {
    let incident = page.incident;
    let state = format!("**{}**", wording::state(incident));
    match (incident.state, incident.fixed_by, incident.recoveries.len()) {
        (IncidentState::Fixed, Some(commit), _) => {
            let others = page.case.map(case::other_fixers).unwrap_or_default();
            format!("{state} by {}{others}", commit_in_full(page, commit))
        }
        (IncidentState::Open, _, back @ 1..) => {
            format!("{state}: {back} of {} back at the old level", count(page.changes.len(), "series"))
        }
        _ => state,
    }
}

fn commit_in_full(page: &Page, commit: CommitIndex) -> String {
    let commits = &page.report.history.commits;
    described_commit(
        page.source.as_ref(),
        commits.id(commit),
        commits.time(commit),
        wording::subject(commits, commit),
    )
}

fn suspects(page: &Page) -> String {
    let (commits, range) = (&page.report.history.commits, page.incident.range);
    let (how_many, counts) = match page.case {
        Some(case) => {
            (case.count_suspects(), (case.knows_unmeasured.then_some(case.suspect_count), case.suspect_count))
        }
        None => {
            let in_git = commits.count_in_git(range).map(|count| count as usize);
            (wording::suspects(commits, range), (in_git, range.width() as usize))
        }
    };
    let mut suspects = match counts {
        (Some(1), _) => page.commit(range.first_bad),
        (Some(_), _) => format!("{how_many} after the baseline"),
        (None, 1) => {
            format!("{}, and any unmeasured commit since the baseline", page.commit(range.first_bad))
        }
        (None, _) => format!("{how_many} after the baseline, and any unmeasured in between"),
    };
    // The graph below shows the largest change's own, wider range.
    if page.changes.first().is_some_and(|largest| largest.range != range) {
        let is_measured = page.case.is_some_and(|case| !case.incident.culprits().is_empty());
        suspects += if is_measured { " · narrowed by bisection" } else { " · narrowed across series" };
    }
    match page.source.as_ref().and_then(|source| source.diff(commits, range)) {
        Some(diff) => format!("{suspects} · [Diff]({diff})"),
        None => suspects,
    }
}

/// Without a store, only measured commits are known here. The diff link has the others.
fn suspect_list(page: &Page) -> String {
    let range = page.incident.range;
    let (listed, total, noun): (Vec<String>, _, _) = match page.case {
        Some(case) => {
            let describe = |it: &Suspect| {
                let commit = described_commit(page.source.as_ref(), &it.id, it.time, it.subject.as_deref());
                match it.pull_request.zip(page.source.as_ref()) {
                    Some((number, source)) => {
                        format!("{commit} · [pull request {number}]({})", source.pull_request(number))
                    }
                    None => commit,
                }
            };
            let noun = if case.knows_unmeasured { "suspect" } else { "measured suspect" };
            (case.suspects.iter().take(MOST_SUSPECTS).map(describe).collect(), case.suspect_count, noun)
        }
        None => {
            let commits = (range.last_good.0 + 1..=range.first_bad.0).map(CommitIndex).take(MOST_SUSPECTS);
            (
                commits.map(|commit| commit_in_full(page, commit)).collect(),
                range.width() as usize,
                "measured suspect",
            )
        }
    };
    let has_pull_request =
        page.case.is_some_and(|case| case.suspects.iter().any(|it| it.pull_request.is_some()));
    if total < 2 && !has_pull_request {
        return String::new();
    }
    let mut list: String = listed.iter().map(|commit| format!("- {commit}\n")).collect();
    if total > MOST_SUSPECTS {
        list += &format!("- and {}\n", count(total - MOST_SUSPECTS, "later commit"));
    }
    if page.issue.is_some() && total <= OPEN_SUSPECTS {
        return format!("{}:\n\n{list}\n", count(total, noun));
    }
    text::details(&count(total, noun), &(list + "\n"))
}

fn configs(page: &Page) -> Option<(&'static str, String)> {
    let by_config = &page.largest_by_config;
    if by_config.keys().all(|config| config.is_empty()) {
        return None;
    }
    let describe = |(config, largest): (&&Labels, &&Change)| {
        let name = if config.is_empty() { "none".into() } else { text::code(&wording::labels(config)) };
        let links = page.links(Scope::Config, largest);
        if links.is_empty() { name } else { format!("{name} ({})", links.join(" · ")) }
    };
    let mut configs: Vec<_> = by_config.iter().take(MOST_CONFIGS).map(describe).collect();
    if by_config.len() > MOST_CONFIGS {
        configs.push(format!("and {} more", by_config.len() - MOST_CONFIGS));
    }
    Some((if by_config.len() > 1 { "Configs" } else { "Config" }, configs.join(", ")))
}

fn related(page: &Page) -> Option<String> {
    let related = &page.incident.related;
    let mut links: Vec<_> =
        related.iter().take(MOST_RELATED).map(|&id| incident_link(id, page.issue)).collect();
    if related.len() > MOST_RELATED {
        links.push(format!("and {} more", related.len() - MOST_RELATED));
    }
    (!links.is_empty()).then(|| format!("{}: the suspects overlap", links.join(", ")))
}

fn links(page: &Page) -> Option<String> {
    let mut links = page.links(Scope::Incident, page.changes.first()?);
    links.extend(page.html_address().map(|address| {
        format!("[{}]({address})", if page.issue.is_some() { "Full report" } else { "All graphs" })
    }));
    (!links.is_empty()).then(|| links.join(" · "))
}
