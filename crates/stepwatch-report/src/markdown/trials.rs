//! What measuring an incident again has shown.

use stepwatch_model::{Culprit, Member, TrialOutcome, short_id};

use super::case::series_name;
use super::{described_commit, linked_commit, text};
use crate::source::Source;
use crate::wording::{self, count};
use crate::{Case, Report};

const MOST_IN_RANGE: usize = 10;

/// The culprits or else the confirmation, as a quotation. It is empty for an incident that has neither.
pub(crate) fn findings(report: &Report, case: &Case) -> String {
    let source = report.source();
    let mut paragraphs: Vec<String> = case
        .incident
        .culprits()
        .into_iter()
        .map(|(culprit, member)| proof(source.as_ref(), case, culprit, member))
        .collect();
    if paragraphs.is_empty() {
        paragraphs.extend(case.incident.members.iter().find_map(|member| confirmation(report, member)));
    }
    paragraphs.iter().map(|paragraph| format!("> {paragraph}\n\n")).collect()
}

fn proof(source: Option<&Source>, case: &Case, culprit: &Culprit, member: &Member) -> String {
    let named = match culprit.commit() {
        Some(commit) => {
            let mut named =
                format!("**Culprit:** {}", described_commit(source, commit, None, Some(&culprit.subject)));
            let origin = case.origins.iter().find(|origin| origin.commit == commit);
            let number = origin.and_then(|it| it.pull_request).zip(source);
            named.extend(number.map(|(number, source)| {
                format!(" · [pull request {number}]({})", source.pull_request(number))
            }));
            named.extend(origin.and_then(|it| it.author.as_ref()).map(|author| format!(" · by @{author}")));
            named
        }
        None => {
            let listed: Vec<_> =
                culprit.commits.iter().take(MOST_IN_RANGE).map(|it| linked_commit(source, it)).collect();
            let more = if culprit.commits.len() > MOST_IN_RANGE { " and later ones" } else { "" };
            let how_many = count(culprit.commits.len(), "commit");
            format!(
                "**One of {how_many}**, of which only the last can be measured: {}{more}",
                listed.join(", ")
            )
        }
    };
    let merge = culprit
        .merge
        .as_ref()
        .map(|merge| format!(" It came with the merge {}.", linked_commit(source, merge)));
    format!(
        "{named}\n>\n> Measured against {}, {} goes from {}. That is {}.{}",
        text::code(short_id(&culprit.parent)),
        series_name(&member.series),
        text::prose(&culprit.effect.describe(&member.unit)),
        wording::share(culprit.share),
        merge.unwrap_or_default()
    )
}

fn confirmation(report: &Report, member: &Member) -> Option<String> {
    let trial = member.last_word().filter(|trial| trial.outcome == TrialOutcome::Reproduced)?;
    let link = |id: &str| linked_commit(report.source().as_ref(), id);
    let [good, bad] =
        [trial.range.last_good, trial.range.first_bad].map(|it| link(report.history.commits.id(it)));
    let search = member.bisection().map(|bisection| match &bisection.suspects[..] {
        [] => " Bisection could prove no single commit.".into(),
        suspects => {
            let suspects: Vec<String> = suspects.iter().map(|suspect| link(suspect)).collect();
            format!(" Bisection ended before it had proof. Its likeliest suspects: {}.", suspects.join(", "))
        }
    });
    Some(format!(
        "**Confirmed:** with {good} and {bad} measured in turns on one machine, {} goes from {}.{}",
        series_name(&member.series),
        text::prose(&trial.effect?.describe(&member.unit)),
        search.unwrap_or_default()
    ))
}
