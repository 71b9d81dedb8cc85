//! The changes of an incident, as a table for each benchmark group.

use stepwatch_model::{Change, ChangeKind, SeriesKey, benchmark_group, format_number};

use super::{Page, text};
use crate::instructions::Instructions;
use crate::template::Scope;
use crate::{title, wording};

/// A group's name is cut from its rows only when it is longer than this.
const LONGEST_REPEATED_GROUP: usize = 24;

pub(super) const LEGEND: &str = "\
- **Baseline** and **Test** are the levels before and after the change. **Ratio** is Test / Baseline.
- **Quality** is the noise over the size of the change. Under 0.25 the two sides barely touch; over 1 \
they mostly overlap.
- **Edge** says whether the new level is a mode that the series has been flipping to and from.
- **IR** is instructions retired before and after, where they were counted. If time rose and IR did \
not, look at caches, branches and alignment rather than at added work.
- In a graph, dots are points, lines are the levels, the band is where the cause lies, and an \
arrowhead is a spike beyond the axis.
- A **suspect** has not been measured against its parent, so it may be innocent.

";

/// One change's cells, as Markdown. A table leaves out the columns that are empty in all its rows.
pub(super) struct Row<'a> {
    key: &'a SeriesKey,
    cells: [String; COLUMNS.len()],
}

const LEFT: &str = ":--";
const RIGHT: &str = "--:";
const COLUMNS: [(&str, &str); 11] = [
    ("Metric", LEFT),
    ("Config", LEFT),
    ("Baseline", RIGHT),
    ("Test", RIGHT),
    ("Ratio (95% interval)", LEFT),
    ("Quality", RIGHT),
    ("Edge", LEFT),
    ("IR", RIGHT),
    ("IR ratio", RIGHT),
    ("Notes", LEFT),
    ("Links", LEFT),
];

impl<'a> Row<'a> {
    pub fn new(page: &Page<'a>, change: &Change) -> Self {
        let series = page.report.series_of(change);
        let key = &series.key;
        // The run information has what all configs share.
        let differs = |name: &String| {
            page.largest_by_config.keys().any(|other| other.get(name) != key.config.get(name))
        };
        let config: Vec<_> = key.config.iter().filter(|it| differs(it.0)).map(|it| it.1.as_str()).collect();
        let [before, after] = wording::sides(change, &series.unit).map(|side| text::quantity(&side));
        let instructions = Instructions::around(page.report, change);
        let cells = [
            if page.is_only_time { String::new() } else { text::code(&key.metric) },
            if config.is_empty() { String::new() } else { text::code(&config.join(", ")) },
            before,
            after,
            ratio(change),
            if change.quality < 100.0 { format!("{:.2}", change.quality) } else { "over 100".into() },
            if change.edge { "yes" } else { "no" }.into(),
            instructions.map(|it| [it.before, it.after].map(format_number).join(" → ")).unwrap_or_default(),
            instructions.and_then(Instructions::ratio).map(wording::ratio).unwrap_or_default(),
            notes(page, change),
            page.links(Scope::Series, change).join(" · "),
        ];
        Self { key, cells }
    }
}

fn ratio(change: &Change) -> String {
    match (change.ratio.map(wording::ratio), wording::interval(change)) {
        (Some(ratio), Some(interval)) => format!("**{ratio}** ({interval})"),
        (Some(ratio), None) => format!("**{ratio}**"),
        (None, _) => format!("**{}**", wording::size(change)),
    }
}

fn notes(page: &Page, change: &Change) -> String {
    let kind = (change.kind != ChangeKind::Step).then(|| change.kind.as_str().to_owned());
    let back = change.reverted_at.filter(|&commit| Some(commit) != page.incident.fixed_by);
    let back = back.map(|commit| format!("back at {}", page.commit(commit)));
    let key = &page.report.series_of(change).key;
    let members = page.case.iter().flat_map(|case| &case.incident.members);
    let verdict = members.filter(|member| member.series == *key).find_map(|member| member.verdict);
    let verdict =
        verdict.map(|verdict| verdict.as_str()).filter(|&verdict| verdict != page.incident.state.as_str());
    [kind, back, verdict.map(str::to_owned)].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Groups come in the order of their largest change. Benchmarks that have no group share a table.
pub(super) fn by_group(page: &Page, rows: &[Row]) -> String {
    let mut groups: Vec<(Option<&str>, Vec<&Row>)> = Vec::new();
    for row in rows {
        let group = group_of(&row.key.benchmark);
        match groups.iter_mut().find(|(name, _)| *name == group) {
            Some((_, rows)) => rows.push(row),
            None => groups.push((group, vec![row])),
        }
    }
    let noun = title::noun(page.incident.direction);
    let section = |(group, rows): &(Option<&str>, Vec<&Row>)| {
        let heading = match group {
            Some(group) => format!("{noun}s in {}", text::code(group)),
            None if groups.len() > 1 => format!("{noun}s in ungrouped benchmarks"),
            None => format!("{noun}s"),
        };
        format!("### {heading}\n\n{}\n", table(*group, rows))
    };
    groups.iter().map(section).collect()
}

fn group_of(benchmark: &str) -> Option<&str> {
    Some(benchmark_group(benchmark)).filter(|&group| group != benchmark)
}

fn table(group: Option<&str>, rows: &[&Row]) -> String {
    let is_used = |&column: &usize| rows.iter().any(|row| !row.cells[column].is_empty());
    let columns: Vec<_> = (0..COLUMNS.len()).filter(is_used).collect();
    let mut table = text::row(["Benchmark"].into_iter().chain(columns.iter().map(|&it| COLUMNS[it].0)));
    table += &text::row([LEFT].into_iter().chain(columns.iter().map(|&it| COLUMNS[it].1)));
    for row in rows {
        let name = text::code(name_within(group, &row.key.benchmark));
        table += &text::row([&name].into_iter().chain(columns.iter().map(|&it| &row.cells[it])));
    }
    table
}

fn name_within<'a>(group: Option<&str>, benchmark: &'a str) -> &'a str {
    let group = group.filter(|group| group.chars().count() > LONGEST_REPEATED_GROUP);
    let rest = group.and_then(|group| benchmark.strip_prefix(group));
    let rest = rest.map(|rest| rest.trim_start_matches(['.', '/', ':', ' ']));
    rest.filter(|rest| !rest.is_empty()).unwrap_or(benchmark)
}
