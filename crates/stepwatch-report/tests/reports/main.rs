//! The reports, rendered from findings that the tests make up.

mod comparison;
mod escaping;
mod fixture;
mod graphs;
mod html;
mod markdown;
mod parting;
mod templates;
