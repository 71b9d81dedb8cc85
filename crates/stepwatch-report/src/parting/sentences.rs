//! A parting in words.

use stepwatch_events::{Difference, Finding, Parting, Place, Subject};
use stepwatch_model::format_number;
use stepwatch_model::phrases::list;

use super::{level, name, noun, title};
use crate::wording::{count, group_digits, whole_percent};

/// Beyond these, differences are left to the JSON.
const MOST_FIELDS: usize = 3;
const MOST_KINDS: usize = 4;

/// Plain, printable text: the finding first, then what it rests on.
pub fn sentences(parting: &Parting) -> Vec<String> {
    let noun = noun(parting);
    let finding = match &parting.finding {
        Finding::NothingToCompare => {
            let side = if parting.runs[0] == 0 { "fast" } else { "slow" };
            return vec![format!("No {side} run has any {noun}s, so there is nothing to compare.")];
        }
        Finding::Alike => format!(
            "In the {} compared, no kind or field tells the slow runs from the fast ones.",
            count(parting.compared, noun)
        ),
        Finding::OnlyTime(place) => {
            format!("The {noun}s differ in nothing but time. {} {}.", opening(place, noun), clauses(parting))
        }
        Finding::Differ(place) => format!("{} {}.", opening(place, noun), clauses(parting)),
    };
    let left_out = (parting.left_out > 0).then(|| {
        format!(
            "Left out: {} that had far fewer {noun}s than the others, or another format.",
            count(parting.left_out, "run")
        )
    });
    [Some(finding), length(parting), Some(evidence(parting)), left_out].into_iter().flatten().collect()
}

fn opening(place: &Place, noun: &str) -> String {
    match place {
        Place::FromTheStart => "The runs differ from the start: the slow ones".into(),
        Place::After(event) => {
            format!("Until {noun} {} the runs are alike; after it the slow runs", group_digits(*event))
        }
        Place::Scattered(events) => format!(
            "Each slow run parts from the fast ones at a place of its own, between {noun}s {} and {}; after that the slow runs",
            group_digits(events.first().copied().unwrap_or(0)),
            group_digits(events.last().copied().unwrap_or(0)),
        ),
    }
}

fn clauses(parting: &Parting) -> String {
    let (kinds, mut fields): (Vec<_>, Vec<_>) =
        parting.differences.iter().partition(|it| matches!(it.subject, Subject::Kind(_)));
    // Pinning is a cause that people look for, where sizes are mostly effects.
    fields.sort_by_key(|it| !it.subject.is_pinned_objects());
    let mix = kinds.first().map(|first| mix(parting, &kinds) + &stretch(parting, first));
    let fields = fields.into_iter().take(MOST_FIELDS).map(|it| clause(parting, it) + &stretch(parting, it));
    list(mix.into_iter().chain(fields))
}

/// `do only gen 1 and gen 2 collections (fast runs: 90% gen 0)`.
fn mix(parting: &Parting, kinds: &[&Difference]) -> String {
    let (noun, verb) = (noun(parting), if parting.is_collections { "do" } else { "have" });
    let differs = |kind: &str| kinds.iter().any(|it| matches!(&it.subject, Subject::Kind(it) if it == kind));
    let shares = |group: usize, kinds: &[&(String, [f64; 2])]| {
        list(
            kinds
                .iter()
                .take(MOST_KINDS)
                .map(|(kind, levels)| format!("{} {}", whole_percent(levels[group]), name(kind))),
        )
    };
    // The place may be off by an event or two, so "only" and "no" allow for a trace.
    let (kept, gone): (Vec<_>, Vec<_>) =
        parting.mix.iter().partition(|(_, [fast, slow])| *slow > 0.0 && *slow > 0.002 * fast);
    let gone: Vec<_> = gone.into_iter().filter(|(kind, [fast, _])| differs(kind) && *fast > 0.0).collect();
    if !gone.is_empty() && kept.len() <= MOST_KINDS {
        let kept = list(kept.iter().map(|(kind, _)| name(kind)));
        return format!("{verb} only {kept} {noun}s (fast runs: {})", shares(0, &gone));
    }
    let mut changed: Vec<_> = parting.mix.iter().filter(|(kind, _)| differs(kind)).collect();
    changed.sort_by(|(_, a), (_, b)| (b[1] - b[0]).abs().total_cmp(&(a[1] - a[0]).abs()));
    format!("{verb} {} {noun}s (fast runs: {})", shares(1, &changed), shares(0, &changed))
}

fn clause(parting: &Parting, Difference { subject, levels, .. }: &Difference) -> String {
    let ([fast, slow], title) = (levels.map(|value| level(subject, value)), title(parting, subject));
    let noun = noun(parting);
    match subject {
        _ if subject.is_pinned_objects() => format!("keep {slow} objects pinned (fast runs: {fast})"),
        Subject::Number { .. } => format!("average {slow} in {title} (fast runs: {fast})"),
        Subject::Label { field, value } => {
            format!("have {}={} in {slow} of their {noun}s (fast runs: {fast})", name(field), name(value))
        }
        Subject::Kind(it) | Subject::Presence(it) => {
            format!("have {} in {slow} of their {noun}s (fast runs: {fast})", name(it))
        }
    }
}

fn stretch(parting: &Parting, difference: &Difference) -> String {
    let [from, to] = difference.events.map(group_digits);
    if difference.lasts { String::new() } else { format!(" around {}s {from} to {to}", noun(parting)) }
}

fn length(parting: &Parting) -> Option<String> {
    let [fast, slow] = parting.lengths;
    let late = list(parting.late_kinds.iter().take(MOST_KINDS).map(|kind| name(kind)));
    let late = if late.is_empty() { late } else { format!(" Only the slow runs go on to {late}.") };
    let only = if parting.finding == Finding::Alike { "They differ in length: a" } else { "A" };
    let (slow, fast) = (count(slow, noun(parting)), group_digits(fast));
    parting.lengths_differ.then(|| format!("{only} slow run has about {slow}, and a fast one {fast}.{late}"))
}

fn evidence(parting: &Parting) -> String {
    let [fast, slow] = parting.runs;
    let runs = format!("{fast} fast and {}", count(slow, "slow run"));
    let tried = format!("the {} kinds and fields and all the places tried", parting.signals);
    match parting.p_value {
        _ if parting.is_tentative => format!(
            "With only {runs} this proves little: any two runs differ somewhere, and a small difference goes unseen. Four of each are enough for a test."
        ),
        Some(p_value) => format!(
            "This rests on {runs} (p ≤ {}, corrected for {tried}). It shows what goes with slowness, not what causes it.",
            format_number((p_value * 1000.0).ceil() / 1000.0)
        ),
        None => {
            format!("This rests on {runs}, allowing for {tried}. More runs could show a smaller difference.")
        }
    }
}
