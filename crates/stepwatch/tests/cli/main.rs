//! The real binary, run as a user runs it.

mod codediff;
mod compare;
mod database;
mod detect;
mod events;
mod everywhere;
mod explain;
mod git;
mod inputs;
mod manual;
mod pull_requests;
mod read;
mod reports;
#[cfg(unix)]
mod revisions;
mod run;
mod sandbox;
mod server;
mod settings;
mod store;
