//! The parts of a page that only a stored incident has.

use stepwatch_model::{Event, Labels, Member, SeriesKey, Unit};

use super::{described_commit, incident_link, linked_commit, text};
use crate::dashboard::web_address;
use crate::wording::{self, count};
use crate::{ArtifactLink, ArtifactRow, Case, IssueOptions, Report, url};

const MOST_ARTIFACTS: usize = 20;
const MOST_EVENTS: usize = 12;
const MOST_MEMBERS: usize = 30;

/// What heads the page: a person's word on the cause, and what was measured.
pub(super) fn cause(report: &Report, case: &Case) -> String {
    recorded_cause(report, case) + &super::findings(report, case)
}

fn recorded_cause(report: &Report, case: &Case) -> String {
    let Some(cause) = &case.incident.cause else { return String::new() };
    let source = report.source();
    let number = cause.strip_prefix(['#', '!']).and_then(|number| number.parse().ok());
    let is_hash = cause.len() >= 7 && cause.bytes().all(|byte| byte.is_ascii_hexdigit());
    let culprits = case.incident.culprits();
    let is_proven = is_hash
        && culprits.iter().any(|(it, _)| it.commit().is_some_and(|it| it.starts_with(cause.as_str())));
    let cause = match number {
        Some(number) => text::link(&text::code(cause), source.map(|it| it.pull_request(number)).as_deref()),
        None if is_hash => linked_commit(source.as_ref(), cause),
        None => text::link(&text::code(cause), web_address(cause).as_deref()),
    };
    let standing = if is_proven { "Measuring agrees" } else { "It has not been measured" };
    format!("> **Cause:** {cause}, as a person recorded it. {standing}.\n\n")
}

/// Goes on from the first commit that was measured with the incident fixed.
pub(super) fn other_fixers(case: &Case) -> String {
    match case.before_fix.len() {
        0 => String::new(),
        1 => ", or by the unmeasured commit before it".into(),
        unmeasured => format!(", or by one of the {unmeasured} unmeasured commits before it"),
    }
}

/// Further rows of the run information.
pub(super) fn rows(
    case: &Case,
    issue: Option<&IssueOptions>,
) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let edit = case.benchmarks_edit.as_ref().map(|revisions| {
        let [before, after] = revisions.each_ref().map(|revision| text::code(revision));
        ("Also suspect", format!("the benchmarks themselves, which went from {before} to {after} here"))
    });
    let earlier = case
        .incident
        .earlier
        .map(|id| ("Earlier", format!("{}, in the same benchmarks", incident_link(id, issue))));
    let age = case
        .incident
        .historical
        .then(|| ("Historical", "it was already old or over when its runs were imported".into()));
    let owners = issue.filter(|issue| !issue.owners.is_empty()).map(|issue| {
        ("Owners", issue.owners.iter().map(|owner| format!("@{owner}")).collect::<Vec<_>>().join(" "))
    });
    [edit, earlier, age, owners].into_iter().flatten()
}

pub(super) fn artifacts(case: &Case) -> String {
    if case.artifacts.is_empty() {
        return String::new();
    }
    let has_configs = case.artifacts.iter().any(|row| row.config != case.artifacts[0].config);
    let row = |ArtifactRow { name, benchmark, config, sides }: &ArtifactRow| {
        let subject = artifact_subject(name, benchmark.as_deref(), has_configs.then_some(config));
        let [baseline, compare] = sides.each_ref().map(|side| side.as_ref().map_or("none".into(), artifact));
        text::row([subject, baseline, compare])
    };
    let rows: String = case.artifacts.iter().take(MOST_ARTIFACTS).map(row).collect();
    let mut section =
        format!("### Artifacts\n\n| Artifact | Baseline | Compare |\n| :-- | :-- | :-- |\n{rows}\n");
    if let Some(rest @ 1..) = case.artifacts.len().checked_sub(MOST_ARTIFACTS) {
        section += &format!("And {}, which `stepwatch runs` lists.\n\n", count(rest, "more artifact"));
    }
    section
}

pub(super) fn artifact_subject(name: &str, benchmark: Option<&str>, config: Option<&Labels>) -> String {
    let mut subject = text::code(name);
    subject.extend(benchmark.map(|benchmark| format!(" of {}", text::code(benchmark))));
    subject.extend(
        config.filter(|it| !it.is_empty()).map(|it| format!(" on {}", text::code(&wording::labels(it)))),
    );
    subject
}

fn artifact(link: &ArtifactLink) -> String {
    const LONGEST_ADDRESS: usize = 600;
    match link {
        ArtifactLink::Address(address) => match web_address(address).filter(|it| it.len() <= LONGEST_ADDRESS)
        {
            Some(web) => {
                let path = address.split(['?', '#']).next().unwrap_or(address).trim_end_matches('/');
                text::link(
                    &text::code(&wording::shorten(path.rsplit('/').next().unwrap_or(path), 60)),
                    Some(&web),
                )
            }
            None => text::code(address),
        },
        ArtifactLink::Stored { id, name, size, path } => {
            let (name, size) =
                (text::code(&wording::shorten(name, 60)), text::quantity(&Unit::Bytes.format(*size as f64)));
            match path {
                Some(path) => format!("{} ({size})", text::link(&name, Some(&url::encode_path(path)))),
                None => format!("{name} ({size}): `stepwatch artifact {id}`"),
            }
        }
    }
}

/// What happened to the incident, oldest first.
pub(super) fn log(case: &Case) -> String {
    let events = &case.incident.events;
    let earlier = events.len().saturating_sub(MOST_EVENTS);
    let line = |Event { at, kind, detail, note }: &Event| {
        let note = note.as_ref().map(|note| format!(" Note: {}", text::prose(note))).unwrap_or_default();
        let (day, kind) = (at.strftime("%Y-%m-%d"), kind.as_str().replace('_', " "));
        format!("- {day} **{kind}:** {}{note}\n", text::prose(detail))
    };
    let skipped =
        if earlier > 0 { format!("- {}\n", count(earlier, "earlier event")) } else { String::new() };
    format!("### History\n\n{skipped}{}\n", events[earlier..].iter().map(line).collect::<String>())
}

/// The page of an incident that the data no longer shows, with its series as they were last seen.
pub(super) fn without_changes(report: &Report, case: &Case, issue: Option<&IssueOptions>) -> String {
    let (incident, commits, source) = (&case.incident, &report.history.commits, report.source());
    let mut page = cause(report, case);
    page += &match (incident.merged_into, &incident.withdrawal) {
        (Some(id), _) => format!("**Merged** into {}.\n\n", incident_link(id, issue)),
        (None, Some(reason)) => format!("**Withdrawn.** {}\n\n", text::prose(reason)),
        (None, None) => format!(
            "It is {}, but the newest analysis lists none of its changes.\n\n",
            text::prose(&case.state(commits))
        ),
    };
    let commit = |it| {
        described_commit(source.as_ref(), commits.id(it), commits.time(it), wording::subject(commits, it))
    };
    let ends =
        [("Baseline", commit(incident.range.last_good)), ("Compare", commit(incident.range.first_bad))];
    let information: String =
        ends.into_iter().chain(rows(case, issue)).map(|(name, value)| text::row([name, &value])).collect();
    page += &format!("| Run information | |\n| :-- | :-- |\n{information}\n");

    let member = |Member { series, before, after, ratio, unit, .. }: &Member| {
        let [before_text, after_text] = [before, after].map(|&level| text::quantity(&unit.format(level)));
        text::row([
            series_name(series),
            before_text,
            after_text,
            wording::size_of_move([*before, *after], *ratio),
        ])
    };
    let members: String = incident.members.iter().take(MOST_MEMBERS).map(member).collect();
    page += &format!(
        "### As last seen\n\n| Benchmark | Baseline | Test | Change |\n| :-- | --: | --: | --: |\n{members}\n"
    );
    if let Some(rest @ 1..) = incident.members.len().checked_sub(MOST_MEMBERS) {
        page += &format!("And {}.\n\n", count(rest, "more series"));
    }
    page += &(artifacts(case) + &log(case));
    page + &format!("<sub>Incident {}, found by stepwatch.</sub>\n", incident.id)
}

/// The benchmark with what tells the series from its others.
pub(super) fn series_name(series: &SeriesKey) -> String {
    let names = [series.benchmark.clone()].into_iter().chain(wording::qualifiers(series));
    names.map(|name| text::code(&name)).collect::<Vec<_>>().join(" ")
}
