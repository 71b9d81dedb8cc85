//! The clients against the fakes. Those against a real Gitea are ignored; `scripts/gitea.py` runs them.

mod conformance;
mod dry_run;
mod faults;
mod settings;
mod stage;
mod sticky;
