//! Plain-text phrases that the Markdown, the HTML page and the terminal share.

pub use stepwatch_model::phrases::labels;
use stepwatch_model::{
    Adjustment, BadRun, Change, ChangeKind, CommitIndex, CommitRange, Commits, Direction, Findings, Incident,
    IncidentState, Mode, SeriesKey, Unit, format_percent,
};

/// One line of text that cannot move a cursor, start an escape code or reorder its neighbours.
pub fn printable(text: &str) -> String {
    let replace = |character: char| match character {
        '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.chars().map(replace).collect()
}

/// Cuts the middle out of a long text: names that share a prefix differ at their ends.
pub fn shorten(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let (head, tail) = (most.saturating_sub(1) / 2, most / 2);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

pub(crate) fn group_digits(number: usize) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 commit`, `1,322 commits`, `5 series`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 || noun.ends_with("series") { "" } else { "s" };
    format!("{} {noun}{plural}", group_digits(number))
}

/// `42 changes, 18 actionable`.
pub fn count_changes(findings: &Findings) -> String {
    let actionable = findings.changes.iter().filter(|change| change.actionable()).count();
    format!("{}, {} actionable", count(findings.changes.len(), "change"), group_digits(actionable))
}

/// What tells a series from the others of its benchmark. The usual metric, `time`, goes unsaid.
pub fn qualifiers(key: &SeriesKey) -> Vec<String> {
    let metric = (key.metric != "time").then(|| key.metric.clone());
    let config = (!key.config.is_empty()).then(|| labels(&key.config));
    let branch = key.branch.as_ref().map(|branch| format!("branch {branch}"));
    [metric, config, branch].into_iter().flatten().collect()
}

/// The commit's day, in UTC.
pub fn date(commits: &Commits, commit: CommitIndex) -> Option<String> {
    Some(commits.time(commit)?.strftime("%Y-%m-%d").to_string())
}

pub fn subject(commits: &Commits, commit: CommitIndex) -> Option<&str> {
    commits.details(commit)?.subject.as_deref().filter(|subject| !subject.trim().is_empty())
}

/// A change's size in a word or two: `+12.3%`, `×15`, `from zero`, `more noise`.
pub fn size(change: &Change) -> String {
    match change.kind {
        ChangeKind::Noise if change.after.noise > change.before.noise => "more noise".into(),
        ChangeKind::Noise => "less noise".into(),
        _ => size_of_move([change.before.value, change.after.value], change.ratio),
    }
}

/// The same for a move between two levels.
pub fn size_of_move([before, after]: [f64; 2], ratio: Option<f64>) -> String {
    match ratio {
        Some(ratio) if ratio >= 10.0 => format!("×{}", stepwatch_model::format_number(ratio)),
        Some(ratio) => {
            // Between two negative levels, a ratio above 1 is a fall.
            let sign = if after < before { '-' } else { '+' };
            format!("{sign}{}", format_percent((ratio - 1.0).abs()))
        }
        None if before == 0.0 => "from zero".into(),
        None if after == 0.0 => "to zero".into(),
        None => "across zero".into(),
    }
}

/// What changed, before and after: the level, or the spread where only that moved.
pub fn sides(change: &Change, unit: &Unit) -> [String; 2] {
    [&change.before, &change.after].map(|side| match change.kind {
        ChangeKind::Noise => format!("±{}", format_percent(side.noise)),
        _ => unit.format(side.value),
    })
}

/// A ratio with as many decimals as it takes to tell it from 1.
pub(crate) fn ratio(ratio: f64) -> String {
    match ratio.abs() {
        size if !(0.1..100.0).contains(&size) => stepwatch_model::format_number(ratio),
        size if size != 1.0 && (size - 1.0).abs() < 0.05 => format!("{ratio:.3}"),
        _ => format!("{ratio:.2}"),
    }
}

pub(crate) fn whole_percent(fraction: f64) -> String {
    if (0.095..0.995).contains(&fraction) {
        format!("{:.0}%", 100.0 * fraction)
    } else {
        format_percent(fraction)
    }
}

pub(crate) fn interval(change: &Change) -> Option<String> {
    change.interval.map(|[low, high]| format!("{}–{}", ratio(low), ratio(high)))
}

/// `27 ns (60%) and 31 ns (40%)`.
pub fn modes(modes: &[Mode], unit: &Unit) -> String {
    let each = modes.iter().map(|mode| format!("{} ({:.0}%)", unit.format(mode.center), mode.share * 100.0));
    each.collect::<Vec<_>>().join(" and ")
}

/// How many commits could be the cause. Without git, those that nobody measured cannot be counted.
pub fn suspects(commits: &Commits, range: CommitRange) -> String {
    match commits.count_in_git(range) {
        Some(number) => count(number as usize, "commit"),
        None => count(range.width() as usize, "measured commit"),
    }
}

/// `open`, `partly fixed` or `fixed`. An improvement that goes away is not fixed but `undone`.
pub fn state(incident: &Incident) -> &'static str {
    state_of(incident.state, incident.direction, !incident.recoveries.is_empty())
}

pub(crate) fn state_of(state: IncidentState, direction: Direction, has_recoveries: bool) -> &'static str {
    match (state, !has_recoveries, direction) {
        (IncidentState::Open, true, _) => "open",
        (IncidentState::Open, false, Direction::Regression) => "partly fixed",
        (IncidentState::Open, false, Direction::Improvement) => "partly undone",
        (IncidentState::Fixed, _, Direction::Regression) => "fixed",
        (IncidentState::Fixed, _, Direction::Improvement) => "undone",
        (other, ..) => other.as_str(),
    }
}

/// `2 open regressions, 1 improvement, 1 fixed regression`; empty without incidents.
pub fn tally(findings: &Findings) -> String {
    let kinds = [
        (Direction::Regression, IncidentState::Open, "open regression"),
        (Direction::Improvement, IncidentState::Open, "improvement"),
        (Direction::Regression, IncidentState::Fixed, "fixed regression"),
        (Direction::Improvement, IncidentState::Fixed, "undone improvement"),
        (Direction::Regression, IncidentState::Accepted, "accepted regression"),
        (Direction::Improvement, IncidentState::Accepted, "accepted improvement"),
        (Direction::Regression, IncidentState::Noise, "dismissed regression"),
        (Direction::Improvement, IncidentState::Noise, "dismissed improvement"),
    ];
    let counts = kinds.into_iter().filter_map(|(direction, state, noun)| {
        let number = findings.incidents.iter().filter(|it| (it.direction, it.state) == (direction, state));
        Some(number.count()).filter(|&number| number > 0).map(|number| count(number, noun))
    });
    counts.collect::<Vec<_>>().join(", ")
}

/// The names of the checks that keep a change from being actionable.
pub fn failed_checks(change: &Change) -> impl Iterator<Item = &'static str> {
    change.checks.iter().filter(|check| !check.passed).map(|check| check.name)
}

/// `40 series were typically 1.35 times worse`.
pub fn bad_run(run: &BadRun) -> String {
    format!("{} were typically {} times worse", count(run.series, "series"), ratio(run.ratio))
}

pub(crate) fn adjustment(by: Adjustment) -> &'static str {
    match by {
        Adjustment::MachineFacts => "Values are adjusted for each machine's own level.",
        Adjustment::Neighbours => "Values are adjusted for what the benchmarks of each run did together.",
    }
}

/// How much of a difference one commit explains. Noise alone moves a share by a tenth or more.
pub fn share(share: f64) -> String {
    match 100.0 * share {
        percent @ 130.0.. => {
            format!("{percent:.0}% of the whole change, so other commits took some of it back")
        }
        percent @ 100.5.. => format!("all of the change ({percent:.0}% as measured)"),
        percent => format!("{percent:.0}% of the whole change"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_made_visible_or_blank() {
        assert_eq!(printable("a\r\nb\u{1b}[2J\u{9b}\u{202e}µ"), "a  b\u{fffd}[2J\u{fffd}\u{fffd}µ");
    }

    #[test]
    fn shortening_keeps_both_ends() {
        assert_eq!([shorten("αβγδεζηθ", 5), shorten("αβγδε", 5)], ["αβ…ηθ", "αβγδε"]);
    }

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        let counts = [count(1, "commit"), count(1_234_567, "commit"), count(120, "series")];
        assert_eq!(counts, ["1 commit", "1,234,567 commits", "120 series"]);
    }

    #[test]
    fn a_ratio_near_one_keeps_another_digit() {
        assert_eq!([1.1234, 1.0123, 1.0, 0.004, 250.0].map(ratio), ["1.12", "1.012", "1.00", "0.004", "250"]);
    }
}
