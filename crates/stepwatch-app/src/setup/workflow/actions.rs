//! For GitHub Actions, and for Gitea's and Forgejo's, which take the same file.

use stepwatch_forge::ForgeKind;

use super::{JAVA, NODE, ON_FLAGS, PURPOSE, PYTHON, Parts, Workflow, yaml};
use crate::setup::PlannedFile;
use crate::setup::recipe::Toolchain;

const INSTALL_RUST: &str = r#"      - name: Install Rust, unless the runner has it
        run: |
          if ! command -v cargo; then
            curl --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --profile minimal
            echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
          fi
"#;

pub(super) fn plan(kind: ForgeKind, parts: &Parts) -> Workflow {
    // Gitea reads only the first of these that exists, so a new one would switch the other workflows off.
    let folders = [".forgejo/workflows", ".gitea/workflows", ".github/workflows"];
    let folder = match kind {
        ForgeKind::Gitea => folders.into_iter().find(|folder| parts.tree.has(folder)).unwrap_or(folders[1]),
        _ => folders[2],
    };
    let mut next = Vec::from_iter(parts.token_advice("secret"));
    if parts.is_hosted() && parts.recipe.toolchain == Toolchain::Unknown {
        next.push("Add the steps that install your toolchain to the workflow.".into());
    }
    if parts.is_hosted() && kind == ForgeKind::Gitea {
        next.push(
            "See that the repository has Actions on, and a runner with the label that `runs-on` names."
                .into(),
        );
    }
    Workflow { file: PlannedFile { path: format!("{folder}/stepwatch.yml"), text: text(kind, parts) }, next }
}

fn text(kind: ForgeKind, parts: &Parts) -> String {
    let has_server = parts.options.server.is_some();
    let (branch, command) = (yaml(&parts.host.branch), parts.command("${{ matrix.queue }}"));
    let for_history = if has_server {
        "  contents: read\n"
    } else {
        "  contents: write # for the branch stepwatch-data, which keeps the history\n  issues: write\n"
    };
    let mut job = String::new();
    if !parts.is_hosted() {
        job += "    # Forks and Dependabot get no secrets. A fork can edit this line, so have its jobs wait for approval too.\n";
        job += "    if: >-\n      github.event_name == 'push' ||\n      (github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]')\n";
    }
    job += &if parts.is_hosted() {
        "    runs-on: ubuntu-latest\n".into()
    } else {
        let queues = yaml(&parts.options.queues);
        format!(
            "    strategy:\n      fail-fast: false\n      matrix:\n        queue: {queues}\n    runs-on: ${{{{ matrix.queue }}}}\n"
        )
    };
    let installing = if parts.is_hosted() { installing(kind, parts) } else { String::new() };
    let submodules = if parts.tree.has(".gitmodules") { "          submodules: recursive\n" } else { "" };
    let token = if has_server { "          STEPWATCH_TOKEN: ${{ secrets.STEPWATCH_TOKEN }}\n" } else { "" };
    format!(
        "\
{PURPOSE}
name: stepwatch
on:
  push:
    branches: [{branch}]
  pull_request:
permissions:
{for_history}  pull-requests: write
  statuses: write
jobs:
  # Keep it out of any `concurrency` group, which would cancel a waiting commit's run.
  benchmarks:
{job}    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # to order the commits, and to bisect
{submodules}{installing}      {ON_FLAGS}
      - run: {command}
        env:
          STEPWATCH_FORGE_TOKEN: ${{{{ github.token }}}}
{token}"
    )
}

fn installing(kind: ForgeKind, Parts { recipe, origin, .. }: &Parts) -> String {
    let set_up = |name: &str, inputs: &[(&str, &str)]| {
        let inputs: String =
            inputs.iter().map(|(key, value)| format!("          {key}: {}\n", yaml(value))).collect();
        format!("      - uses: actions/setup-{name}\n        with:\n{inputs}")
    };
    let mut steps = match &recipe.toolchain {
        Toolchain::Go(module) => set_up("go@v5", &[("go-version-file", module)]),
        Toolchain::Python(version) => {
            set_up("python@v5", &[("python-version", version.as_deref().unwrap_or(PYTHON))])
        }
        Toolchain::Dotnet(version) => set_up("dotnet@v4", &[("dotnet-version", &format!("{version}.x"))]),
        Toolchain::Java => set_up("java@v4", &[("distribution", "temurin"), ("java-version", JAVA)]),
        Toolchain::Node => set_up("node@v4", &[("node-version", NODE)]),
        Toolchain::Unknown | Toolchain::Rust | Toolchain::Cmake => String::new(),
    };
    // GitHub's runners have these already.
    let tool = match recipe.toolchain {
        Toolchain::Cmake if kind == ForgeKind::Gitea => Some("cmake"),
        Toolchain::Java if kind == ForgeKind::Gitea => Some("maven"),
        _ => None,
    };
    let packages = Vec::from_iter(tool.into_iter().chain(recipe.debian_package)).join(" ");
    if !packages.is_empty() {
        steps += &format!("      - run: sudo apt-get update && sudo apt-get install --yes {packages}\n");
    }
    steps.extend(
        recipe.pip_packages.map(|packages| format!("      - run: python3 -m pip install {packages}\n")),
    );
    if kind == ForgeKind::Gitea {
        steps += INSTALL_RUST;
    }
    let (version, source) = (origin.version(), origin.arguments());
    steps
        + &format!(
            r#"      - uses: actions/cache@v4
        with:
          path: ${{{{ runner.temp }}}}/stepwatch
          key: stepwatch-{version}-${{{{ runner.os }}}}-${{{{ runner.arch }}}}
      - name: Install stepwatch, unless the cache or the runner has it
        working-directory: ${{{{ runner.temp }}}} # away from any Rust that the repository pins
        run: |
          PATH=$RUNNER_TEMP/stepwatch/bin:$PATH
          command -v stepwatch || cargo install --locked --root "$RUNNER_TEMP/stepwatch" {source}
          echo "$RUNNER_TEMP/stepwatch/bin" >> "$GITHUB_PATH"
"#
        )
}
