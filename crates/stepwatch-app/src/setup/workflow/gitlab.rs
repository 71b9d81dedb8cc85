//! For GitLab CI.

use super::{JAVA, NODE, ON_FLAGS, PURPOSE, PYTHON, Parts, Workflow, yaml};
use crate::setup::PlannedFile;
use crate::setup::recipe::Toolchain;

const MAIN_FILE: &str = ".gitlab-ci.yml";
const OWN_FILE: &str = ".gitlab/stepwatch.yml";

pub(super) fn plan(parts: &Parts) -> Workflow {
    let main_text = parts.tree.text(MAIN_FILE);
    let is_included = parts.tree.has(MAIN_FILE) && !main_text.starts_with(PURPOSE);
    let mut next = Vec::new();
    if is_included && !main_text.contains(OWN_FILE) {
        next.push(format!("Add the jobs to {MAIN_FILE}, under `include:`, with `- local: {OWN_FILE}`."));
    }
    if is_included && !main_text.contains("merge_request") {
        next.push(format!(
            "Have your other jobs run in merge request pipelines too, by `workflow: rules` in {MAIN_FILE}. Otherwise \
             those pipelines hold only stepwatch, and a merge waits for nothing else."
        ));
    }
    next.push(
        "Set the masked CI/CD variable STEPWATCH_FORGE_TOKEN to a project or personal access token with the role Developer and \
         the scopes api and write_repository."
            .into(),
    );
    next.extend(parts.token_advice("masked variable"));
    if parts.is_hosted() && parts.recipe.toolchain == Toolchain::Unknown {
        next.push("Give the job `stepwatch` an image that has your toolchain.".into());
    }
    let path = if is_included { OWN_FILE } else { MAIN_FILE }.into();
    Workflow { file: PlannedFile { path, text: text(parts) }, next }
}

fn text(parts: &Parts) -> String {
    let mut command = parts.command("$QUEUE");
    if parts.options.server.is_none() {
        command += " --push-with-forge-token";
    }
    let submodules =
        if parts.tree.has(".gitmodules") { "    GIT_SUBMODULE_STRATEGY: recursive\n" } else { "" };
    let (installer, machine) = if parts.is_hosted() {
        hosted(parts)
    } else {
        let queues = yaml(&parts.options.queues);
        (
            String::new(),
            format!("  needs: []\n  parallel:\n    matrix:\n      - QUEUE: {queues}\n  tags: [$QUEUE]\n"),
        )
    };
    format!(
        "\
{PURPOSE}
.stepwatch:
  stage: test
  inherit:
    default: false
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"
{installer}
stepwatch:
  extends: .stepwatch
  timeout: 3h
  variables:
    GIT_DEPTH: \"0\" # to order the commits, and to bisect
{submodules}{machine}  script:
    {ON_FLAGS}
    - {command}
"
    )
}

/// The job that builds stepwatch, and the keys that give the measuring job its tools.
fn hosted(Parts { recipe, origin, .. }: &Parts) -> (String, String) {
    let (version, source) = (origin.version(), origin.arguments());
    let installer = format!(
        "
# A program that is built on this Debian runs in every newer image.
install-stepwatch:
  extends: .stepwatch
  image: rust:bookworm
  needs: []
  cache:
    key: stepwatch-{version}
    paths: [.stepwatch/tools]
  script:
    - cd / # away from any Rust that the repository pins
    - tools=$CI_PROJECT_DIR/.stepwatch/tools
    - test -x \"$tools/bin/stepwatch\" || cargo install --locked --root \"$tools\" {source}
  artifacts:
    paths: [.stepwatch/tools/bin]
    expire_in: 1 day
"
    );
    let image = match &recipe.toolchain {
        Toolchain::Rust => "rust".into(),
        Toolchain::Go(_) => "golang".into(),
        Toolchain::Python(version) => format!("python:{}", version.as_deref().unwrap_or(PYTHON)),
        Toolchain::Dotnet(version) => format!("mcr.microsoft.com/dotnet/sdk:{version}"),
        Toolchain::Java => format!("maven:3-eclipse-temurin-{JAVA}"),
        Toolchain::Node => format!("node:{NODE}"),
        Toolchain::Unknown | Toolchain::Cmake => "buildpack-deps:bookworm".to_owned(),
    };
    let mut machine = format!("  image: {image}\n  needs: [install-stepwatch]\n  before_script:\n");
    machine += "    - export PATH=\"$CI_PROJECT_DIR/.stepwatch/tools/bin:$PATH\"\n";
    if recipe.toolchain == Toolchain::Cmake {
        let packages = Vec::from_iter(["cmake"].into_iter().chain(recipe.debian_package)).join(" ");
        machine += &format!("    - apt-get update && apt-get install --yes {packages}\n");
    }
    machine.extend(recipe.pip_packages.map(|packages| format!("    - python3 -m pip install {packages}\n")));
    (installer, machine)
}
