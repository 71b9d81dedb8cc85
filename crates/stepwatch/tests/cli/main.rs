//! The real binary, run as a user runs it.

mod compare;
mod detect;
mod everywhere;
mod git;
mod pull_requests;
mod read;
mod reports;
mod sandbox;
mod settings;
mod store;
