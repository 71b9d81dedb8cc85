//! One entry as a row of blocks, which each format lays out in its own way.

use stepwatch_events::Parting;
use stepwatch_explain::{Explanation, Mode, Separator, TrendKind, Typical};
use stepwatch_model::phrases::list;

use stepwatch_model::Unit;

use super::{Entry, phrases};
use crate::wording::{count, shorten, whole_percent};

const MOST_SEPARATORS: usize = 6;
const MOST_FILES: usize = 6;
/// With fewer, even a column that tells the modes apart without fail may not be proven to.
const ENOUGH_RUNS: usize = 16;
const MOST_TRENDS: usize = 5;

/// All text is plain, and may hold users' names.
#[derive(Debug, Clone)]
pub enum Block<'a> {
    Heading(&'static str),
    Text(String),
    /// Less important.
    Aside(String),
    /// The first row names the columns.
    Table(Vec<Vec<String>>),
    Picture(&'a Explanation),
    Parting(&'a Parting),
}

/// Without `all`, long lists keep only their first entries.
pub fn blocks(entry: &Entry, all: bool) -> Vec<Block<'_>> {
    let it = &entry.explanation;
    let mut blocks = vec![Block::Text(phrases::headline(it))];
    blocks.extend(it.possible_mode_from.map(|from| {
        Block::Text(format!("A second may start at {}; more runs would tell.", it.unit.format(from)))
    }));
    let (trends, most) =
        (it.trends.iter().zip(&entry.trend_commits), if all { usize::MAX } else { MOST_TRENDS });
    let earlier = it.trends.len().saturating_sub(most);
    blocks.extend((earlier > 0).then(|| Block::Aside(format!("The latest {most} are listed."))));
    blocks.extend(
        trends.skip(earlier).map(|(trend, commit)| Block::Text(phrases::trend(it, trend, commit.as_deref()))),
    );
    blocks.extend(
        it.points.iter().any(|point| point.value != it.points[0].value).then_some(Block::Picture(it)),
    );
    if it.modes.len() > 1 {
        blocks.push(Block::Table(modes(it)));
    }
    let mut remarks = phrases::remarks(it);
    if !entry.other_metrics_with_modes.is_empty() {
        let names = list(entry.other_metrics_with_modes.clone());
        remarks.push(format!("There are modes in {names}; --metric explains them."));
    }
    blocks.extend((!remarks.is_empty()).then(|| Block::Aside(remarks.join(" "))));
    blocks.extend(associations(it, if all { usize::MAX } else { MOST_SEPARATORS }));
    if let Some(parting) = &entry.parting {
        blocks.push(Block::Heading("Where the slow runs part"));
        let mut names = entry.slow_files.clone();
        if !all && names.len() > MOST_FILES {
            let rest = names.split_off(MOST_FILES - 1);
            names.push(count(rest.len(), "other"));
        }
        blocks.extend((!names.is_empty()).then(|| Block::Text(format!("Taken as slow: {}.", list(names)))));
        blocks.push(Block::Parting(parting));
    }
    let warm_up = it.trends.first().filter(|trend| trend.kind == TrendKind::WarmUp);
    let advice = [
        warm_up.map(|trend| {
            format!("Discard the first {} as warm-up.", phrases::observations(it, trend.span.end))
        }),
        it.advice.map(|advice| phrases::advice(it, &advice)),
        it.elsewhere.as_ref().map(phrases::elsewhere),
    ];
    if advice.iter().any(Option::is_some) {
        blocks.push(Block::Heading("What to do"));
        blocks.extend(advice.into_iter().flatten().map(Block::Text));
    }
    blocks
}

fn mode_names(it: &Explanation) -> Vec<String> {
    match it.modes.len() {
        2 if it.best_mode() == 0 && (it.unit == Unit::Nanoseconds || it.metric == "time") => {
            vec!["fast".into(), "slow".into()]
        }
        2 => vec!["low".into(), "high".into()],
        modes => (1..=modes).map(|number| format!("mode {number}")).collect(),
    }
}

fn modes(it: &Explanation) -> Vec<Vec<String>> {
    let counted = format!("{}s", it.observation.as_str());
    let heading = ["mode", "center", "spread", &counted, "share", "95% interval"].map(String::from).to_vec();
    let row = |(mode, name): (&Mode, String)| {
        let [share, low, high] =
            [mode.share, mode.share_interval[0], mode.share_interval[1]].map(whole_percent);
        vec![
            name,
            it.unit.format(mode.center),
            phrases::spread(it, mode),
            mode.count.to_string(),
            share,
            format!("{low} to {high}"),
        ]
    };
    [heading].into_iter().chain(it.modes.iter().zip(mode_names(it)).map(row)).collect()
}

fn associations(it: &Explanation, most: usize) -> Vec<Block<'_>> {
    let listing = |heading, found: &[Separator], groups: Vec<String>| {
        let rest = found.len().saturating_sub(most);
        let rest = if rest > 0 {
            format!("{rest} more did better than chance, and --all lists them.  ")
        } else {
            String::new()
        };
        let caveat = format!(
            "{rest}The p-values allow for the {} tried. This is association: each may be a cause, an effect, or neither.",
            count(it.tried, "column")
        );
        vec![
            Block::Heading(heading),
            Block::Table(table(&found[..found.len().min(most)], groups)),
            Block::Aside(caveat),
        ]
    };
    let pair = |names: [&str; 2]| names.map(String::from).to_vec();
    let none = |what: &str| format!("No column {what} better than chance ({} tried).", it.tried);
    if it.modes.len() > 1 {
        const HEADING: &str = "What separates the modes";
        let hint = if it.points.len() < ENOUGH_RUNS && it.tried > 1 {
            "So few runs prove little: measure more."
        } else {
            "Record more of each run, such as its machine and its counters."
        };
        let is_order_alone = it.tried <= usize::from(it.is_ordered);
        return match &it.separated_by[..] {
            [] if is_order_alone => vec![
                Block::Heading(HEADING),
                Block::Text(format!("Nothing that varies was recorded beside them. {hint}")),
            ],
            [] => vec![Block::Heading(HEADING), Block::Text(format!("{} {hint}", none("tells them apart")))],
            found => listing(HEADING, found, mode_names(it)),
        };
    }
    let mut blocks = Vec::new();
    if !it.separated_by.is_empty() {
        let is_only = it.trends.iter().filter(|trend| trend.kind == TrendKind::Step).count() == 1;
        let heading =
            if is_only { "What changed with the step" } else { "What changed with the largest step" };
        blocks.extend(listing(heading, &it.separated_by, pair(["before", "after"])));
    }
    if !it.noise_follows.is_empty() {
        blocks.extend(listing(
            "What the noise follows",
            &it.noise_follows,
            pair(["lower half", "upper half"]),
        ));
    } else if it.tried > 0 && !it.has_too_few() {
        blocks.push(Block::Aside(none("predicts the noise")));
    }
    blocks
}

fn table(separators: &[Separator], groups: Vec<String>) -> Vec<Vec<String>> {
    let has_notes = separators.iter().any(|it| it.restates);
    let row = |name: String, groups: Vec<String>, strength: String, p: String, note: &str| {
        [vec![name], groups, vec![strength, p], has_notes.then(|| note.into()).into_iter().collect()].concat()
    };
    let of_separator = |it: &Separator| {
        let typical = |typical: &Typical| match typical {
            Typical::Median(value) => it.unit.format(*value),
            Typical::Mostly(word, number, all) => format!("{} ({number} of {all})", shorten(word, 40)),
            Typical::Unknown => "not recorded".into(),
        };
        let note = if it.restates { "restates it" } else { "" };
        row(
            it.name.clone(),
            it.groups.iter().map(typical).collect(),
            format!("{:.2}", it.strength),
            phrases::p_value(it.p_value),
            note,
        )
    };
    let heading = row("name".into(), groups, "strength".into(), "p".into(), "");
    [heading].into_iter().chain(separators.iter().map(of_separator)).collect()
}
