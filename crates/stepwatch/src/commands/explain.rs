//! `stepwatch explain`

use super::{Invocation, Outcome};
use crate::arguments::explain::ExplainArguments;

pub fn run(_: &ExplainArguments, _: &Invocation) -> anyhow::Result<Outcome> {
    anyhow::bail!("`explain` is not built yet")
}
