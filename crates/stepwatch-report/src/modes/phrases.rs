//! The sentences of an explanation, as plain text that may hold users' names.

use stepwatch_explain::{
    Advice, Elsewhere, Explanation, LEAST_RUNS, MVALUE_LIMITS, Mode, Observation, Trend, TrendKind,
};
use stepwatch_model::phrases::list;
use stepwatch_model::{format_percent, short_id};

use crate::wording::{count, group_digits, whole_percent};

pub(super) fn p_value(value: f64) -> String {
    if value < 0.001 { "< 0.001".into() } else { format!("{value:.3}") }
}

pub(super) fn spread(it: &Explanation, mode: &Mode) -> String {
    let relative = mode.relative_spread().filter(|&spread| spread < 1.0);
    format!("±{}", relative.map_or_else(|| it.unit.format(mode.spread), format_percent))
}

pub(super) fn observations(it: &Explanation, number: usize) -> String {
    count(number, it.observation.as_str())
}

pub fn headline(it: &Explanation) -> String {
    let all = observations(it, it.points.len());
    let [only] = &it.modes[..] else {
        let mode = |mode: &Mode| format!("{} ({})", it.unit.format(mode.center), whole_percent(mode.share));
        return format!("{} modes in {all}: {}.", it.modes.len(), list(it.modes.iter().map(mode)));
    };
    let level = format!("{} {}", it.unit.format(only.center), spread(it, only));
    match it.points.len() {
        1 => format!("{} from {all}, which shows no noise.", it.unit.format(only.center)),
        _ if it.has_too_few() => {
            format!("{level} in {all}. It takes {LEAST_RUNS} to show modes, and 30 to be sure.")
        }
        _ if it.trends.is_empty() => format!("One mode in {all}: {level}."),
        _ => format!("{} in {all}, and otherwise one mode, now at {level}.", capitalised(&trend_kinds(it))),
    }
}

/// `a warm-up and 2 steps`.
pub(super) fn trend_kinds(it: &Explanation) -> String {
    let kinds = [(TrendKind::WarmUp, "warm-up"), (TrendKind::Step, "step"), (TrendKind::Drift, "drift")];
    let name = |(kind, noun)| match it.trends.iter().filter(|trend| trend.kind == kind).count() {
        0 => None,
        1 => Some(format!("a {noun}")),
        number => Some(count(number, noun)),
    };
    list(kinds.into_iter().filter_map(name))
}

fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub(super) fn trend(it: &Explanation, trend: &Trend, commit: Option<&str>) -> String {
    let (noun, [before, after]) = (it.observation.as_str(), trend.levels);
    let size = Some(after / before - 1.0).filter(|_| before > 0.0 && after > 0.0);
    let size = size.map(|size| format!(" ({}{})", if size > 0.0 { "+" } else { "" }, format_percent(size)));
    let levels =
        format!("from {} to {}{}", it.unit.format(before), it.unit.format(after), size.unwrap_or_default());
    let [first, last] = [trend.span.start + 1, trend.span.end].map(group_digits);
    let commit = commit.map(|commit| format!(" ({})", short_id(commit))).unwrap_or_default();
    match trend.kind {
        TrendKind::WarmUp if trend.span.end == 1 => {
            format!("Warm-up: after the first {noun} it goes {levels}.")
        }
        TrendKind::WarmUp => format!("Warm-up: over the first {last} {noun}s it goes {levels}."),
        TrendKind::Step => format!("Step: at {noun} {first}{commit} it goes {levels}."),
        TrendKind::Drift => format!("Drift: from {noun} {first}{commit} to {last} it goes {levels}."),
    }
}

/// What the histogram does not show, or shows in a way that misleads.
pub(super) fn remarks(it: &Explanation) -> Vec<String> {
    let outliers: usize = it.modes.iter().map(|mode| mode.outliers).sum();
    let within = it.within.map(|within| {
        let (noun, spread) = (it.observation.as_str(), it.unit.format(within.spread));
        let warm_up = if within.warm_up > 0 { format!(" Most warm up over their first {}.", count(within.warm_up, "sample")) } else { String::new() };
        format!("The {} vary by ±{spread} within a {noun}. They share its luck, so its median counts once.{warm_up}", count(within.samples, "sample"))
    });
    let is_one_process = it.points.first().map(|it| it.run) == it.points.last().map(|it| it.run);
    let samples = (it.observation == Observation::Sample).then(|| match is_one_process {
        true => "The samples are of one process, and do not show how another would differ.".into(),
        false => {
            "The modes lie within each process, so samples are counted and facts are not tried.".to_owned()
        }
    });
    let mvalue = it.mvalue.map(|mvalue| {
        let view = match (mvalue > MVALUE_LIMITS[0], it.modes.len() > 1) {
            (true, false) => ", which BenchmarkDotNet would take for several modes",
            (false, true) => ", which BenchmarkDotNet would take for one mode",
            _ => "",
        };
        format!("The mvalue is {mvalue:.2}{view}.")
    });
    [
        within,
        samples,
        it.has_streaks.then(|| {
            "It stays in a mode for streaks, so the shares are less certain than their number suggests."
                .into()
        }),
        it.wander.map(|correlation| {
            let noun = it.observation.as_str();
            format!("The noise wanders: each {noun} resembles the last (correlation {correlation:.2}), so compare only runs that took turns.")
        }),
        (outliers > 0).then(|| format!("The spread leaves out {}.", count(outliers, "outlier"))),
        it.tick.map(|tick| format!("Values come in steps of {}, which are not modes.", it.unit.format(tick))),
        mvalue,
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub(super) fn advice(it: &Explanation, advice: &Advice) -> String {
    let side = if it.observation == Observation::Sample {
        "one such process".into()
    } else {
        count(it.modes.iter().map(|mode| mode.count).sum(), "run")
    };
    let within = if it.modes.len() > 1 { " within the modes" } else { "" };
    let needed = advice.runs_needed.map_or("over 100,000 runs".into(), |runs| count(runs, "run"));
    let [smallest, change] = [advice.smallest_change, advice.change].map(format_percent);
    format!(
        "With {side} a side, compare can prove a change of {smallest}{within}, nine times in ten. A change of {change} \
         takes {needed} a side. Set its threshold below the change."
    )
}

pub(super) fn elsewhere(it: &Elsewhere) -> String {
    let needed = it.tries_needed.map_or("over 100,000".into(), group_digits);
    let Some((tries, chance)) = it.asked else {
        return format!(
            "If another machine shows no slow run in {needed} tries, it really differs. In fewer, that may be luck."
        );
    };
    let p = if chance < 0.001 { "p < 0.001".into() } else { format!("p = {}", p_value(chance)) };
    let seen = format!(
        "No slow run in {} {} elsewhere",
        group_digits(tries),
        if tries == 1 { "try" } else { "tries" }
    );
    match it.is_real() {
        Some(true) => {
            format!("{seen} is a real difference ({p}): look at what differs between the machines.")
        }
        _ => format!("{seen} may be luck ({p}). It takes {needed} to be a real difference."),
    }
}
