//! `stepwatch post`, and the posting that a command does for its own result.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use stepwatch_app::json;
use stepwatch_app::pull_request::{
    Findings, Gate, Head, Job, Kept, Origin, Post, PostError, Posted, ResultFile, SavedResult,
};
use stepwatch_model::Labels;

use super::{Invocation, Outcome};
use crate::arguments::post::{PostArguments, PullRequestArguments};
use crate::console;

pub fn run(arguments: &PostArguments, invocation: &Invocation) -> anyhow::Result<Outcome> {
    let job = Job::from_environment();
    let number = arguments.pr.number(&job)?;
    let head = arguments.head.as_ref().or(job.head());
    let SavedResult { head, gate, findings } =
        &SavedResult::read(&arguments.file, head, arguments.gate.as_ref())?;
    let (gate, head, is_dry_run) = (gate.as_ref(), head.as_ref(), arguments.dry_run);
    let post = Post { number, gate, head, findings, origin: Origin::File, is_dry_run };
    let mut posted = post.send(&invocation.settings, &job);
    tell(&post, &posted);
    if let Some(error) = posted.errors.pop() {
        posted.errors.iter().for_each(|error| console::note(&error.to_string()));
        return Err(error.into());
    }
    invocation.show(&json::posted(&post, &posted), |out| write_planned(out, &posted))?;
    let failed = arguments.fail_on_regression && findings.has_regression;
    Ok(if failed { Outcome::RegressionFound } else { Outcome::Done })
}

/// Where a command's own result goes besides the terminal. It is settled before the work starts.
pub struct Delivery<'a> {
    job: Job,
    number: Option<u64>,
    head: Option<Head>,
    gate: Option<Gate>,
    file: Option<ResultFile>,
    inputs: &'a [&'a Path],
    is_dry_run: bool,
}

impl<'a> Delivery<'a> {
    pub fn prepare(
        arguments: &PullRequestArguments,
        config: &Labels,
        inputs: &'a [&'a Path],
    ) -> anyhow::Result<Self> {
        let job = Job::from_environment();
        Ok(Self {
            number: arguments.pr.map(|choice| choice.number(&job)).transpose()?,
            head: arguments.head.as_ref().or(job.head()).cloned(),
            gate: arguments.gate.clone().or_else(|| Gate::of_config(config)),
            file: arguments.save.as_deref().map(|file| ResultFile::prepare(file, inputs)).transpose()?,
            inputs,
            is_dry_run: arguments.dry_run,
            job,
        })
    }

    /// Names the commit that was measured, unless a flag or the job did. What was cut short is not posted.
    pub fn measured(&mut self, commit: &str, is_cut_short: bool) {
        self.head = self.head.take().or_else(|| commit.parse().ok());
        self.number = self.number.filter(|_| !is_cut_short);
    }

    pub fn is_kept(&self) -> bool {
        self.number.is_some() || self.file.is_some()
    }

    /// Saves and posts the result, and prints it: as JSON, or else through `print`.
    pub fn deliver(
        &self,
        result: &impl Serialize,
        findings: impl FnOnce(Option<&Gate>) -> Findings,
        invocation: &Invocation,
        print: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let (head, gate) = (self.head.as_ref(), self.gate.as_ref());
        let addressed = json::addressed(result, head, gate, None);
        let save = |file: &ResultFile| {
            file.write(&addressed).map(|()| console::wrote(&file.path().display().to_string()))
        };
        self.file.iter().try_for_each(save)?;
        let Some(number) = self.number else { return invocation.show(&addressed, print).map(drop) };

        if !invocation.as_json {
            console::print(print)?;
        }
        let findings = &findings(gate);
        let post =
            Post { number, gate, head, findings, origin: Origin::ThisRun, is_dry_run: self.is_dry_run };
        let mut posted = post.send(&invocation.settings, &self.job);
        tell(&post, &posted);
        // A fork's job and one that a newer push has overtaken are in order, and keep the gate's exit code.
        let is_in_order =
            |error: &PostError| error.is_lack_of_access() || matches!(error, PostError::OtherHead { .. });
        let failure =
            posted.errors.iter().position(|error| !is_in_order(error)).map(|at| posted.errors.remove(at));
        posted.errors.iter().for_each(|error| console::note(&error.to_string()));
        if posted.comment.is_none() && posted.errors.iter().any(PostError::is_lack_of_access) {
            let default = ResultFile::default_path(gate);
            if self.file.is_none() {
                save(&ResultFile::prepare(&default, self.inputs)?)?;
            }
            let file = self.file.as_ref().map_or(&*default, ResultFile::path).display();
            console::note(&format!(
                "this job may not comment, as is usual for a fork; a trusted one can run `stepwatch post {file} --pr {number}`"
            ));
        }
        if let Some(failure) = failure {
            return Err(failure.into());
        }
        let with_outcome = json::addressed(result, head, gate, Some((&post, &posted)));
        invocation.show(&with_outcome, |out| write_planned(out, &posted)).map(drop)
    }
}

fn tell(post: &Post, posted: &Posted) {
    posted.notes.iter().for_each(|note| console::note(note));
    match &posted.comment {
        Some((Kept::Unchanged, url)) => console::note(&format!("the comment is up to date: {url}")),
        Some((_, url)) if !post.is_dry_run => console::wrote(&format!("the comment {url}")),
        _ => {}
    }
    if let Some(commit) = posted.status.as_ref().filter(|_| !post.is_dry_run) {
        console::wrote(&format!("the status of {commit}"));
    }
}

fn write_planned(out: &mut dyn Write, posted: &Posted) -> io::Result<()> {
    posted.planned.iter().try_for_each(|request| writeln!(out, "\n{request}"))
}
