//! `stepwatch run`

use super::{Invocation, Outcome};
use crate::arguments::run::RunArguments;

pub fn run(_: &RunArguments, _: &Invocation) -> anyhow::Result<Outcome> {
    anyhow::bail!("`run` is not built yet")
}
