//! The CI workflow that measures each push and pull request.

mod actions;
mod gitlab;

use stepwatch_forge::ForgeKind;

use super::host::Host;
use super::origin::Origin;
use super::recipe::Recipe;
use super::tree::Tree;
use super::{PlannedFile, SetupError, SetupOptions};

const PURPOSE: &str = "\
# On a push, stepwatch measures the commit, keeps the results, and confirms, bisects and files regressions.
# On a pull request, it compares with the base branch and comments. stepwatch.toml has the commands.";

const ON_FLAGS: &str = "# --work bounds confirming and bisecting. Add --fail-on-regression for a gate.";

/// Toolchains are pinned, since a new one would look like a regression of whichever commit met it first.
const PYTHON: &str = "3.13";
const JAVA: &str = "21";
const NODE: &str = "22";

pub(super) struct Parts<'a> {
    pub tree: &'a Tree,
    pub host: &'a Host,
    pub recipe: &'a Recipe,
    pub origin: Origin,
    pub options: &'a SetupOptions,
}

pub(super) struct Workflow {
    pub file: PlannedFile,
    /// What it needs of the user.
    pub next: Vec<String>,
}

pub(super) fn plan(kind: ForgeKind, parts: &Parts) -> Result<Workflow, SetupError> {
    let SetupOptions { queues, server, project, .. } = parts.options;
    // Each forge expands something of its own in these, and so does each queue's shell.
    let is_plain = |text: &&String| text.chars().all(|it| it.is_ascii_alphanumeric() || "-._:/".contains(it));
    if let Some(text) = queues.iter().chain(server).chain(project).find(|text| !is_plain(text)) {
        let shown = if text.contains('@') { "the server's address".into() } else { format!("`{text}`") };
        return Err(SetupError::Refused(format!(
            "{shown} cannot go into a workflow: use only letters, digits and - . _ : /"
        )));
    }
    let mut workflow = match kind {
        ForgeKind::GitHub | ForgeKind::Gitea => actions::plan(kind, parts),
        ForgeKind::GitLab => gitlab::plan(parts),
    };
    if !queues.is_empty() {
        workflow.next.push("Install stepwatch, git and your toolchain on the machines of each queue.".into());
    }
    Ok(workflow)
}

impl Parts<'_> {
    /// `queue` is how the forge spells the job's queue.
    fn command(&self, queue: &str) -> String {
        let SetupOptions { queues, server, project, .. } = self.options;
        let mut command = String::from("stepwatch ci --measure --work 20m");
        // A hosted machine differs from job to job, so only runs side by side prove much.
        if self.is_hosted() {
            command += " --versus 30m";
        } else if queues.len() > 1 || self.recipe.config.is_none() {
            // A harness that names its one machine itself may have a history under that config.
            command += &format!(" --config queue={queue}");
        }
        command.extend(server.iter().map(|url| format!(" --server {url}")));
        command.extend(project.iter().map(|name| format!(" --project {name}")));
        command
    }

    fn is_hosted(&self) -> bool {
        self.options.queues.is_empty()
    }

    fn token_advice(&self, place: &str) -> Option<String> {
        let project = self.options.project.as_deref().unwrap_or("default");
        self.options.server.as_ref().map(|_| {
            format!(
                "Make a token at the server, and set it as the {place} STEPWATCH_TOKEN: stepwatch token create ci \
                 --scope read,upload --project {project}"
            )
        })
    }
}

/// JSON is YAML, and leaves no name to be taken for a number or a truth value.
fn yaml(value: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::json!(value).to_string()
}
