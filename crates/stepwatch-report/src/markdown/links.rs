//! The links that the settings ask for.

use stepwatch_model::Change;

use super::{Page, text};
use crate::ReportSettings;
use crate::template::{Scope, UrlTemplate, Values};

/// Each link's label, as Markdown, with its template.
pub(super) struct Links(Vec<(String, UrlTemplate)>);

impl Links {
    pub fn new(settings: &ReportSettings) -> Self {
        let links = settings.links.iter();
        Self(
            links.filter_map(|it| Some((text::prose(&it.name), UrlTemplate::parse(&it.url).ok()?))).collect(),
        )
    }
}

impl Page<'_> {
    pub(super) fn links(&self, scope: Scope, change: &Change) -> Vec<String> {
        // Other configs may have narrowed the incident to commits at which this one has no payload.
        let range = if scope == Scope::Incident { self.incident.range } else { change.range };
        let values = Values { range, ..self.values(change) };
        let in_scope = self.links.0.iter().filter(|(_, template)| template.scope() == scope);
        in_scope.filter_map(|(label, it)| Some(text::link(label, Some(&it.fill(&values)?)))).collect()
    }

    pub(super) fn values(&self, change: &Change) -> Values<'_> {
        Values {
            key: &self.report.series_of(change).key,
            commits: &self.report.history.commits,
            range: self.incident.range,
            incident: self.incident.id,
        }
    }
}
