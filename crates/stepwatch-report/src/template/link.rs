//! Templates for web addresses.

use super::{Piece, Placeholder, TemplateError, Values, split};
use crate::url;

/// Servers and browsers commonly refuse longer addresses.
const LONGEST_ADDRESS: usize = 2000;

/// What a link is about, which decides where a report shows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Incident,
    Config,
    Series,
}

#[derive(Debug)]
pub(crate) struct UrlTemplate(Vec<Piece>);

impl UrlTemplate {
    pub fn parse(template: &str) -> Result<Self, TemplateError> {
        url::split_web_address(template).ok_or(TemplateError::NotWebAddress)?;
        split(template).map(Self)
    }

    pub fn scope(&self) -> Scope {
        let scopes = self.0.iter().map(|piece| match piece.placeholder {
            Some(Placeholder::Benchmark | Placeholder::Group | Placeholder::Metric) => Scope::Series,
            Some(Placeholder::Config(_)) => Scope::Config,
            _ => Scope::Incident,
        });
        scopes.max().unwrap_or(Scope::Incident)
    }

    /// There is no address when a value is missing or too long.
    pub fn fill(&self, values: &Values) -> Option<String> {
        let mut address = String::new();
        for piece in &self.0 {
            address += &url::encode_address(&piece.text);
            if let Some(placeholder) = &piece.placeholder {
                address += &url::encode_value(&values.get(placeholder)?);
            }
        }
        (address.len() <= LONGEST_ADDRESS).then_some(address)
    }
}
