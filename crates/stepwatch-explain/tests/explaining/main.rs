//! Explanations of seeded draws whose truth is known. `--nocapture` prints the rates.

mod advice;
mod draws;
mod figures;
mod observations;
mod order;
mod separators;
