//! What harnesses print to a console, as a terminal or a CI log keeps it.

mod log;

pub(crate) use log::clean;

use crate::results::Harness;

pub(crate) const HARNESSES: &[Harness] = &[];
