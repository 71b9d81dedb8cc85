//! Why one change is believed: its graph, its histogram and its checks.

use stepwatch_model::{Change, Check};

use super::{Page, repro, text};
use crate::excerpt::Excerpt;
use crate::explanation::explain;
use crate::graph::{histogram, mermaid, svg};
use crate::{GraphFormat, ReportFile, wording};

pub(super) struct Evidence {
    /// The Markdown that shows the graph, if the change has one.
    pub graph: String,
    pub graph_file: Option<ReportFile>,
    /// The folded section. The largest change's graph is on the first screen instead.
    pub section: String,
}

impl Evidence {
    /// `place` counts the incident's changes from 0, largest first.
    pub fn new(page: &Page, change: &Change, place: usize) -> Self {
        let excerpt = Excerpt::of(page.report, change);
        let series = page.report.series_of(change);
        let (graph, graph_file) = graph(page, &excerpt, place);

        let mut body = if place > 0 { graph.clone() } else { String::new() };
        let mut sentences = explain(page.report, change, text::prose);
        sentences.extend(excerpt.measured.as_ref().map(|(_, by)| wording::adjustment(*by).into()));
        body += &format!("{}\n\n", sentences.join(" "));
        body += &text::fence("text", &histogram::draw(&excerpt, &series.unit));
        body.extend(change.checks.iter().map(check));
        body += "\n";
        body.extend(repro::if_different(page, change));

        let names = [series.key.benchmark.clone()].into_iter().chain(wording::qualifiers(&series.key));
        let names: Vec<_> = names.map(|name| text::html_code(&name)).collect();
        let summary = format!("<b>{}</b> {}", wording::size(change), names.join(" "));
        Self { graph, graph_file, section: text::details(&summary, &body) }
    }
}

fn graph(page: &Page, excerpt: &Excerpt, place: usize) -> (String, Option<ReportFile>) {
    let change = excerpt.change;
    let series = page.report.series_of(change);
    let image = |address: &str| format!("![Graph of the change, {}]({address})\n\n", wording::size(change));
    if let Some(address) = page.issue.and_then(|issue| issue.graph).filter(|_| place == 0) {
        return (image(&crate::url::encode_address(address)), None);
    }
    match page.issue.map_or(page.report.settings.graph, |_| GraphFormat::Mermaid) {
        GraphFormat::Svg => {
            let path = format!("graphs/incident-{}-{}.svg", page.incident.id, place + 1);
            (image(&path), Some(ReportFile { path, contents: svg::draw(page.report, excerpt) }))
        }
        GraphFormat::Mermaid if place == 0 => {
            let caption = format!(
                "The points of {} in blue, far spikes cut short, with its two levels. Point 0 is {}.\n\n",
                text::code(&series.key.benchmark),
                page.commit(change.commit),
            );
            (text::fence("mermaid", &mermaid::draw(excerpt, &series.unit)) + &caption, None)
        }
        // GitLab's limit on Mermaid source is for all the diagrams of a page together.
        GraphFormat::Mermaid => (String::new(), None),
    }
}

fn check(check: &Check) -> String {
    let outcome = if check.passed { "passed" } else { "failed" };
    format!("- **{}** {outcome}: {}\n", check.name, text::prose(&check.detail))
}
