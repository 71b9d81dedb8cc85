#!/usr/bin/env python3
"""Lints each kind of workflow that `stepwatch init` writes. With --harnesses, runs its commands for real too.

That needs cargo, Go, asv with virtualenv, CMake with Google Benchmark, and npm, and takes some minutes.
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import yaml

import tiny_projects
from check_workflows import install_linters
from checks import expect, expect_that, require
from ci_runner import Runner
from team import machine

RUNNABLE = {
    "criterion": tiny_projects.CRITERION,
    "divan": tiny_projects.DIVAN,
    "go": tiny_projects.GO,
    "asv": tiny_projects.ASV,
    "pytest-benchmark": tiny_projects.PYTEST_BENCHMARK,
    "google-benchmark": tiny_projects.GOOGLE_BENCHMARK,
    "vitest": tiny_projects.VITEST,
}
PROJECTS = RUNNABLE | {
    "benchmarkdotnet": tiny_projects.BENCHMARKDOTNET,
    "jmh": {"pom.xml": "<mainClass>org.openjdk.jmh.Main</mainClass>"},
}
LAB = ["--queue=self-hosted", "--server=https://perf.example.com", "--project=widget"]


def repository(files: tiny_projects.Files, home: Path, tools: Path) -> Runner:
    """Its second commit makes `sum` four times as slow."""
    runner = machine(home, tools)
    runner.run("git", "init", "--initial-branch=main")
    for work in (100, 400):
        tiny_projects.write(files, runner.workspace, work)
        runner.run("git", "add", "--all")
        runner.run("git", "commit", "--allow-empty", f"--message=Work {work}")
    return runner


def lint(scratch: Path, tools: Path) -> None:
    linters, workflows, scripts = install_linters(), [], []
    for name, files in PROJECTS.items():
        runner = repository(files, scratch / f"lint-{name}", tools)
        for forge, flags in itertools.product(["github", "gitea", "gitlab"], [[], LAB, LAB[:1], LAB[1:]]):
            setup = json.loads(
                runner.run("stepwatch", "init", "--dry-run", "--json", "--forge", forge, *flags)
            )
            require(setup["harness"] == name, f"{name} is recognised", setup)
            text = setup["files"][1]["text"]
            if forge == "gitlab":
                jobs = yaml.safe_load(text)
                needed = {need for job in jobs.values() for need in job.get("needs", [])}
                require(needed <= set(jobs), "each job that is needed is there", text)
                scripts += [
                    line
                    for job in jobs.values()
                    for line in job.get("before_script", []) + job.get("script", [])
                ]
            else:
                workflows.append(text)
    for number, text in enumerate(sorted(set(workflows))):
        (scratch / f"workflow-{number}.yml").write_text(text)
    shellcheck = linters / "shellcheck"
    subprocess.run([linters / "actionlint", f"-shellcheck={shellcheck}", *scratch.glob("*.yml")], check=True)
    # A queue's name is one plain word, and its shell may be PowerShell.
    options = ["--shell=bash", "--exclude=SC2086", "-"]
    subprocess.run([shellcheck, *options], input="\n".join(sorted(set(scripts))), text=True, check=True)
    expect_that(workflows and scripts, f"{len(set(workflows))} workflows and GitLab's jobs lint")


def run_harness(name: str, runner: Runner) -> None:
    runner.run("stepwatch", "init")
    measured = json.loads(runner.run("stepwatch", "measure", "--runs=1", "--json"))["measurements"]
    names = {it["benchmark"] for it in measured}
    expect(f"{name} gives both benchmarks", len(names), 2)
    [slow] = [it for it in names if "sum" in it.lower()]

    ends = ["--good=HEAD~1", "--bad=HEAD", f"--benchmark={slow}", "--json"]
    found = json.loads(runner.run("stepwatch", "bisect", *ends))
    expect(
        "  a bisection selects it in each commit's own build",
        found["culprit"],
        runner.run("git", "rev-parse", "HEAD"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    parser.add_argument("--harnesses", nargs="*", choices=RUNNABLE, help="all, unless some are named")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch, tools = Path(folder), Path(folder, "tools")
        tools.mkdir()
        (tools / "stepwatch").symlink_to(arguments.stepwatch.resolve())
        lint(scratch, tools)
        for name in [] if arguments.harnesses is None else arguments.harnesses or RUNNABLE:
            run_harness(name, repository(RUNNABLE[name], scratch / name, tools))


if __name__ == "__main__":
    main()
