//! The crate, used from outside.

#[path = "../../benches/lexer/cases.rs"]
mod cases;
mod golden;
#[path = "../../benches/lexer/lexer.rs"]
mod lexer;
mod orders;
mod quotas;
mod refusals;
mod totals;
mod words;

use stepwatch_inputs::{Weights, Words};

fn even<T>(values: impl IntoIterator<Item = T>) -> Weights<T> {
    Weights::even(values).unwrap()
}

fn identifiers(lengths: impl IntoIterator<Item = usize>) -> Words {
    Words::identifiers(even(lengths))
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items
}

/// The same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(9);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
