//! The pieces of a report that the server's pages show on their own. All but the graphs are plain text.

use stepwatch_model::{Adjustment, Change, CommitRange, Commits, IncidentId, SeriesKey};

use crate::excerpt::Excerpt;
use crate::graph::{svg, thumbnail};
use crate::source::Source;
use crate::template::{CommandTemplate, UrlTemplate, Values};
use crate::{Report, ReportSettings, explanation, url, wording};

pub const COMMON_SCRIPT: &str =
    concat!(include_str!("html/assets/common.js"), include_str!("html/assets/surface.js"));
pub const COMMON_STYLE: &str = include_str!("html/assets/common.css");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GraphSize {
    Full,
    Thumbnail,
}

impl Report<'_> {
    /// The SVG of a series of the history: around one of its changes, or else its newest points.
    pub fn graph(&self, series: usize, change: Option<&Change>, size: GraphSize) -> String {
        match (size, change) {
            (GraphSize::Thumbnail, _) => thumbnail::draw(self, series, change),
            (GraphSize::Full, Some(change)) => svg::draw(self, &Excerpt::of(self, change)),
            (GraphSize::Full, None) => svg::draw_series(self, series),
        }
    }

    pub fn explanation(&self, change: &Change) -> String {
        explanation::explain(self, change, str::to_owned).join(" ")
    }
}

pub fn adjustment(by: Adjustment) -> &'static str {
    wording::adjustment(by)
}

/// Nothing for any other scheme than http(s), which could run code.
pub(crate) fn web_address(text: &str) -> Option<String> {
    url::split_web_address(text).filter(|_| !text.contains(' ')).map(|_| url::encode_address(text))
}

impl ReportSettings {
    /// What comes before a commit's id, before `OLD...NEW`, and before a pull request's number.
    pub fn source_prefixes(&self, source_url: &str) -> Option<[String; 3]> {
        Source::new(source_url, self.source_kind).map(|source| source.prefixes())
    }

    /// The command that runs one series of an incident, and the name and address of each of its links.
    pub fn repro_and_links(
        &self,
        key: &SeriesKey,
        (commits, range): (&Commits, CommitRange),
        incident: IncidentId,
    ) -> (Option<String>, Vec<(String, String)>) {
        let values = Values { key, commits, range, incident };
        let command = |template| CommandTemplate::parse(template).ok()?.fill(&values).ok();
        let links = self.links.iter();
        let links =
            links.filter_map(|it| Some((it.name.clone(), UrlTemplate::parse(&it.url).ok()?.fill(&values)?)));
        (self.repro.as_deref().and_then(command), links.collect())
    }
}
