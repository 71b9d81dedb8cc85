//! What harnesses print to a console, as a terminal or a CI log keeps it.

use std::borrow::Cow;

use crate::results::Harness;

pub(crate) const HARNESSES: &[Harness] = &[];

/// The log as the harness wrote it. Every line keeps its number.
pub(crate) fn clean(log: &str) -> Cow<'_, str> {
    log.into()
}
