//! Starts each step as a process of its own, so that it behaves just as it does when typed.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::{Value, json};
use stepwatch_app::pull_request::gitlab_push_variables;
use stepwatch_lab::process::Interrupt;

use super::plan::{OnError, Plan, Step};
use crate::arguments::place::PlaceArguments;
use crate::commands::{Invocation, Outcome};
use crate::console;

const TRIES: usize = 3;
const MOST_SECONDS_BETWEEN_TRIES: u64 = 8;

pub struct Runner<'a> {
    /// They are kept out of the log, since a database's address may hold a password.
    global_flags: Vec<OsString>,
    /// Only `sync` gets these, so that no benchmark does.
    push_variables: Vec<(String, String)>,
    as_json: bool,
    interrupt: &'a Interrupt,
    /// For `--json`.
    pub taken: Vec<Value>,
}

impl<'a> Runner<'a> {
    pub fn new(
        plan: &Plan,
        place: &PlaceArguments,
        invocation: &Invocation,
        interrupt: &'a Interrupt,
    ) -> anyhow::Result<Self> {
        let mut global_flags = place.flags();
        if let Some(file) = invocation.settings.file() {
            global_flags.extend(["--settings".into(), file.into()]);
        }
        global_flags.extend(invocation.as_json.then(|| "--json".into()));
        let branch = &plan.arguments.branch;
        let push_variables = if branch.push_with_forge_token && plan.syncs() && plan.pull_request.is_none() {
            gitlab_push_variables(branch.remote()).map_err(anyhow::Error::msg)?
        } else {
            Vec::new()
        };
        Ok(Self { global_flags, push_variables, as_json: invocation.as_json, interrupt, taken: Vec::new() })
    }

    pub fn take(&mut self, steps: &[Step]) -> anyhow::Result<Outcome> {
        let mut steps = steps.iter().peekable();
        while let Some(step) = steps.next() {
            let status = match step.on_error {
                OnError::TryAgain => self.insist(step, steps.next_if(|it| it.is_sync()))?,
                _ => self.start(step)?,
            };
            match status {
                _ if self.interrupt.is_set() => return Ok(Outcome::Interrupted),
                Some(0) => {}
                Some(1) => return Ok(Outcome::RegressionFound),
                _ if step.on_error == OnError::GoOn => console::note("the job goes on without that step"),
                _ => bail!("`{}` failed", step.line()),
            }
        }
        Ok(if self.interrupt.is_set() { Outcome::Interrupted } else { Outcome::Done })
    }

    fn insist(&mut self, step: &Step, sync: Option<&Step>) -> anyhow::Result<Option<i32>> {
        let mut attempt = 1;
        loop {
            let status = self.start(step)?;
            self.take(sync.map(std::slice::from_ref).unwrap_or_default())?;
            if status == Some(0) || attempt == TRIES || self.interrupt.is_set() {
                return Ok(status);
            }
            // Jobs that collided must not wait equally long.
            let seconds = 1 + RandomState::new().hash_one(attempt) % MOST_SECONDS_BETWEEN_TRIES;
            console::note(&format!("trying again in {seconds} s"));
            self.interrupt.sleep(Duration::from_secs(seconds));
            attempt += 1;
        }
    }

    /// Gives its exit status, unless a signal ended it.
    fn start(&mut self, step: &Step) -> anyhow::Result<Option<i32>> {
        if self.interrupt.is_set() {
            return Ok(None);
        }
        console::step(&step.line());
        let mut command = Command::new(env::current_exe().context("cannot find stepwatch's own program")?);
        command.args(&self.global_flags).args(&step.words).stdin(Stdio::inherit()).stderr(Stdio::inherit());
        command.stdout(if self.as_json { Stdio::piped() } else { Stdio::inherit() });
        if step.is_sync() {
            command.envs(self.push_variables.iter().cloned());
        }
        let output = command.spawn().and_then(|child| self.interrupt.wait_for(child));
        let output = output.with_context(|| format!("cannot start `{}`", step.line()))?;
        let (status, result) = (output.status.code(), serde_json::from_slice::<Value>(&output.stdout).ok());
        self.taken.push(json!({"command": step.line(), "status": status, "result": result}));
        Ok(status)
    }
}
