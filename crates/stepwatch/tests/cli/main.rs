//! The real binary, run as a user runs it.

#[cfg(unix)]
mod ci;
mod codediff;
mod compare;
mod database;
mod detect;
mod events;
mod everywhere;
mod explain;
mod git;
mod init;
mod inputs;
mod limits;
mod manual;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod promises;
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
