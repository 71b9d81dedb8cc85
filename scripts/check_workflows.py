#!/usr/bin/env python3
"""Lints action.yml, the workflows and the CI examples, then runs their steps against a real Gitea."""

import argparse
import csv
import json
import random
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

from checks import expect_that
from ci_runner import Runner, gitlab_script, load
from conda import conda_program
from gitea import BOT, STRANGER, Gitea, running_gitea
from programs import ROOT
from team import Team, add_tool

# A later release may bring a new rule.
LINTERS = ["actionlint=1.7.12", "shellcheck=0.11.0"]
QUIET_COMMITS = 30
SLOW_COMMITS = 6
# Stands in for the workflows' `cargo bench` and `cargo build`. Its noise follows from the commit and the
# number of the job's run, whichever job wins a race.
CARGO = """\
#!/usr/bin/env bash
cat nanoseconds.txt >> "$HOME/runs"
noise=$(cksum < "$HOME/runs")
echo "test parse ... bench: $(($(cat nanoseconds.txt) + ${noise% *} % 200)) ns/iter (+/- 100)"
"""


def expect(is_true: object, claim: str, *runners: Runner) -> None:
    expect_that(is_true, claim, "\n".join(runner.log for runner in runners))


def install_linters() -> Path:
    otherwise = "put actionlint and shellcheck into target/actionlint/bin"
    return conda_program("actionlint", "bin/actionlint", LINTERS, otherwise).parent


def lint(folder: Path) -> None:
    """actionlint checks an action's inputs, but steps only in a workflow, so it gets the action as both."""
    linters, workflows = install_linters(), folder / ".github/workflows"
    workflows.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    shutil.copy(ROOT / "action.yml", folder)
    examples = {path.name: path.read_text() for path in (ROOT / "examples/ci").glob("*.yml")}
    del examples["gitlab-ci.yml"]
    examples["docs.yml"] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[0]
    for name, text in examples.items():
        (workflows / name).write_text(text.replace("OWNER/stepwatch@main", "./"))
    for path in (ROOT / ".github/workflows").iterdir():
        shutil.copy(path, workflows / f"own-{path.name}")
    action = load(ROOT / "action.yml")
    as_workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}},
        "jobs": {"action": {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}},
    }
    (workflows / "action.yml").write_text(yaml.safe_dump(as_workflow, width=1000))
    subprocess.run([linters / "actionlint", f"-shellcheck={linters / 'shellcheck'}"], cwd=folder, check=True)

    shellcheck: list[str | Path] = [linters / "shellcheck", "--shell=bash"]
    subprocess.run([*shellcheck, ROOT / "action/inputs.sh"], check=True)
    for job in ("benchmarks", "compare"):
        subprocess.run([*shellcheck, "-"], input=gitlab_script(job), text=True, check=True)
    scripts = [step.get("run", "") for step in action["runs"]["steps"]]
    expect(
        all("${{" not in script for script in scripts), "the files lint, and no script has an input pasted in"
    )


class Project(Team):
    """Its commits each state how fast they are."""

    def __init__(self, gitea: Gitea, scratch: Path, tools: Path) -> None:
        super().__init__(gitea, scratch, tools)
        self.noise = random.Random(1)

    def commit(self, level: int) -> tuple[str, int]:
        value = round(level * self.noise.uniform(0.995, 1.005))
        (self.developer.workspace / "nanoseconds.txt").write_text(str(value))
        return self.commit_files("."), value

    def push(self, level: int, commits: int) -> list[str]:
        hashes = [self.commit(level)[0] for _ in range(commits)]
        self.git("push", "origin", "HEAD")
        return hashes

    def import_quiet_past(self, *flags: str) -> None:
        rows = ["parse,{},{},ns\n".format(*self.commit(100_000)) for _ in range(QUIET_COMMITS)]
        table = self.developer.home / "past.csv"
        table.write_text("".join(["benchmark,commit,value,unit\n", *rows]))
        self.git("push", "origin", "HEAD")
        # The past must be this machine's, or the jobs' runs are not judged against it.
        probe, results = f"--db={self.developer.home / 'probe.db'}", self.developer.home / "probe.txt"
        results.write_text(self.developer.run("cargo", "bench"))
        self.developer.run("stepwatch", "ingest", str(results), probe)
        facts = json.loads(self.developer.run("stepwatch", "runs", "--json", probe))["runs"][0]["facts"]
        flags += tuple(f"--fact={name}={value}" for name, value in facts.items())
        for command in (["ingest", str(table), *flags], ["analyze"], ["sync"]):
            self.developer.run("stepwatch", *command)

    def open_pull_request(self, level: int) -> tuple[int, str]:
        self.git("switch", "--create", f"change-{next(self.numbers)}")
        head, _ = self.commit(level)
        number = self.request_pull()["number"]
        self.git("switch", "main")
        return number, head

    def github_job(
        self, commit: str, inputs: dict[str, str], user: str = BOT, workflow: Any = None, **context: Any
    ) -> tuple[bool, Runner]:
        """Runs the workflow, or without one measures and runs the action."""
        github = {
            "event_name": "push",
            "event": {"repository": {"default_branch": "main"}},
            "sha": commit,
            "ref": "refs/heads/main",
            "repository": self.repository,
            "server_url": self.gitea.url,
            "token": self.gitea.tokens[user],
        } | context
        runner = self.bare_runner()
        runner.variables["GITEA_ACTIONS"] = "true"
        if github["event_name"] != "workflow_run":
            runner.check_out(
                f"{self.url}.git",
                commit,
                "main" if github["event_name"] == "push" else None,
                self.gitea.git_header(user),
            )
            if workflow:
                return runner.run_workflow(workflow, github, self.scratch / "artifacts"), runner
            for run in range(3):
                (runner.workspace / f"the results {run}.txt").write_text(runner.run("cargo", "bench"))
        return runner.run_action(github, inputs, self.scratch / "artifacts"), runner

    def github_pull_request(
        self, request: tuple[int, str], inputs: dict[str, str], is_fork: bool = False, workflow: Any = None
    ) -> tuple[bool, Runner]:
        number, head = request
        source = {"sha": head, "repo": {"full_name": f"{STRANGER}/fork" if is_fork else self.repository}}
        return self.github_job(
            head,
            inputs,
            STRANGER if is_fork else BOT,
            workflow,
            event_name="pull_request",
            event={
                "repository": {"default_branch": "main"},
                "pull_request": {"number": number, "head": source},
            },
            ref=f"refs/pull/{number}/merge",
            base_ref="main",
            head_ref="change",
        )

    def gitlab_job(self, name: str, commit: str, **variables: str) -> tuple[bool, Runner]:
        runner = self.bare_runner()
        # Like the job's own token, these credentials cannot push.
        url = self.url.replace("://", f"://job:{self.gitea.tokens[STRANGER]}@")
        runner.check_out(f"{url}.git", commit, None)
        runner.variables |= {
            "CI_COMMIT_SHA": commit,
            "CI_DEFAULT_BRANCH": "main",
            "CI_PROJECT_URL": self.url,
            "STEPWATCH_FORGE_TOKEN": self.gitea.tokens[BOT],
            **variables,
        }
        return runner.run_gitlab_job(name), runner

    def expect_one_issue(self, runs: int, *runners: Runner) -> None:
        expect(len(self.stored("runs")) == runs, "every run is on the data branch", *runners)
        standing = [it for it in self.stored("incidents") if it["state"] != "merged"]
        expect([it["state"] for it in standing] == ["open"], "the regression is one incident", *runners)
        expect(len(self.issues("open")) == 1, "it has one open issue", *runners)


def expect_success(jobs: list[tuple[bool, Runner]], claim: str) -> list[Runner]:
    expect(all(passed for passed, _ in jobs), claim, *(runner for passed, runner in jobs if not passed))
    return [runner for _, runner in jobs]


def check_action(project: Project) -> None:
    inputs = {"results": "the res*.txt\n", "config": "os=linux\n\n  label=a b; $(exit 1)\n"}
    expect_success(
        [project.github_pull_request(project.open_pull_request(100_000), inputs)],
        "a pull request passes before there is a history",
    )
    project.import_quiet_past("--config=os=linux", "--config=label=a b; $(exit 1)")

    request = project.open_pull_request(200_000)
    passed, runner = project.github_pull_request(request, inputs | {"fail-on-regression": "true"})
    comments = project.comments(request[0])
    expect(not passed and len(comments) == 1, "a slow pull request fails, and gets a comment", runner)

    request = project.open_pull_request(200_000)
    [runner] = expect_success(
        [project.github_pull_request(request, inputs, is_fork=True)], "a fork's job needs no write access"
    )
    expect("parse" in (runner.home / "summary.md").read_text(), "it leaves a summary", runner)
    comments = project.comments(request[0])
    event = {"workflow_run": {"id": 1, "event": "pull_request", "head_sha": request[1]}}
    [runner] = expect_success(
        [project.github_job("0" * 40, {}, event_name="workflow_run", event=event)], "the trusted job passes"
    )
    posted = project.comments(request[0])
    expect(
        len(posted) == len(comments) + 1 and "parse" in posted[-1],
        "it posts the fork's comparison",
        runner,
    )

    *commits, unfiled, last = project.push(150_000, SLOW_COMMITS + 2)
    with ThreadPoolExecutor(len(commits)) as pool:
        jobs = list(pool.map(lambda commit: project.github_job(commit, inputs), commits))
    runners = expect_success(jobs, f"{len(jobs)} racing jobs pass")
    passed, runner = project.github_job(unfiled, inputs | {"token": "wrong"})
    expect(not passed, "a job that cannot file fails", runner)
    runners += expect_success([project.github_job(last, {})], "a job with no results only files")
    project.expect_one_issue(QUIET_COMMITS + SLOW_COMMITS + 1, *runners)

    [incident] = [it["id"] for it in project.stored("incidents") if it["state"] == "open"]
    for command in (["sync"], ["triage", str(incident), "--as=accepted"], ["sync"]):
        project.developer.run("stepwatch", *command)
    strict = inputs | {"fail-on-regression": "true"}
    runners = expect_success([project.github_job(last, strict)], "an accepted regression fails no job")
    expect(not project.issues("open"), "triage in a clone closes the issue", *runners)


def check_gitlab_jobs(project: Project) -> None:
    (project.developer.workspace / "stepwatch.toml").write_text(project.gitea.settings(project.repository))
    project.import_quiet_past()
    number, head = project.open_pull_request(200_000)
    request = {"CI_MERGE_REQUEST_IID": str(number), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    passed, runner = project.gitlab_job("compare", head, **request)
    comments = project.comments(number)
    expect(not passed and len(comments) == 1, "a slow merge request fails, and gets a comment", runner)

    def push_job(commit: str) -> tuple[bool, Runner]:
        return project.gitlab_job("benchmarks", commit, CI_COMMIT_BRANCH="main")

    *commits, last = project.push(150_000, SLOW_COMMITS)
    with ThreadPoolExecutor(len(commits)) as pool:
        jobs = list(pool.map(push_job, commits))
    runners = expect_success([*jobs, push_job(last)], "racing GitLab jobs pass")
    project.expect_one_issue(QUIET_COMMITS + SLOW_COMMITS, *runners)
    traces = [runner.log + (runner.workspace / ".git/config").read_text() for runner in runners]
    expect(all(project.gitea.tokens[BOT] not in it for it in traces), "no log or checkout has the token")


def check_own_benchmarks(project: Project, binaries: Path) -> None:
    workflow, checkout = load(ROOT / ".github/workflows/benchmarks.yml"), project.developer.workspace
    workflow["env"] = {"SERIES": 10, "RUNS": 2}
    for folder in ("benchmarks", "scripts"):
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    # Stands in for what `cargo build` makes.
    (checkout / "target").mkdir()
    (checkout / "target/release").symlink_to(binaries)

    [commit] = project.push(100_000, 1)
    runners = expect_success([project.github_job(commit, {}, workflow=workflow)], "our own workflow passes")
    project.developer.run("stepwatch", "sync", "--pull-only")
    rows = csv.DictReader(project.developer.run("stepwatch", "export").splitlines())
    timed = {row["benchmark"] for row in rows if row["metric"] == "time"}
    wanted = {"parse", *load(ROOT / "benchmarks/commands.yaml")["benchmarks"]}
    expect(timed == wanted, "each of our benchmarks is on the data branch", *runners)

    request = project.open_pull_request(200_000)
    [runner] = expect_success(
        [project.github_pull_request(request, {}, workflow=workflow)], "it passes on a pull request"
    )
    comments = "".join(project.comments(request[0]))
    expect(all(f"`{name}` time" in comments for name in wanted), "its comment compares each", runner)
    expect("_faults" not in comments, "the policy leaves the counters out", runner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    program = parser.parse_args().stepwatch.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch, tools = Path(folder), Path(folder, "tools")
        lint(scratch / "lint")
        tools.mkdir()
        (tools / "stepwatch").symlink_to(program)
        add_tool(tools, "cargo", CARGO)
        with running_gitea() as gitea:
            check_action(Project(gitea, scratch / "action", tools))
            check_gitlab_jobs(Project(gitea, scratch / "gitlab", tools))
            check_own_benchmarks(Project(gitea, scratch / "own", tools), program.parent)


if __name__ == "__main__":
    main()
