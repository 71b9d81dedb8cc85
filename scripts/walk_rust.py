"""docs/guides/rust.md, with the real Criterion, whose benchmarks state their own times."""

import shutil
from pathlib import Path

import tiny_projects
from checks import expect, expect_that
from gitea import Gitea
from team import add_tool
from walking import Guide, GuidedTeam

FAST, SLOW = 100, 400
QUIET_COMMITS = 26
MOST_SLOW_PUSHES = 10
# Stands for a cache of built dependencies. The project's own crate is built for each checkout.
CARGO = """\
#!/usr/bin/env bash
if [[ -d {cache} && ! -d target ]]; then cp -al {cache} target; fi
exec {cargo} "$@"
"""


def walk(gitea: Gitea, scratch: Path, tools: Path) -> None:
    guide, team = Guide("rust"), GuidedTeam(gitea, tiny_projects.CRITERION, scratch, tools)
    developer, cache = team.developer, scratch / "dependencies"
    add_tool(tools, "cargo", CARGO.format(cache=cache, cargo=shutil.which("cargo")))
    team.commit(FAST)
    printed = guide.run("stepwatch init", developer)
    expect_that(
        "Harness: criterion" in printed and "2 benchmarks" in printed, "Criterion is measured", printed
    )
    developer.run("cargo", "clean", "--release", "--package=widget")
    shutil.rmtree(developer.workspace / "target/criterion")
    (developer.workspace / "target").rename(cache)
    guide.run("git push", developer)
    team.push()
    record_quiet_commits(team)

    team.git("switch", "--create", "slow")
    team.commit(SLOW)
    printed = guide.run("stepwatch versus", developer)
    expect_that("1 regression in 2 comparisons" in printed, "versus sees it", printed)
    comment = team.open_pull_request()
    expect_that("1 regression" in comment, "its pull request is proven slower", comment)

    team.git("switch", "main")
    _, culprit, _ = [team.commit(work) for work in (FAST, SLOW, SLOW)]
    for _ in range(MOST_SLOW_PUSHES):
        team.push()
        if issues := team.issues_of("`sum`"):
            break
        team.commit(SLOW)
    expect("the slowdown gets one issue", len(issues), 1)
    body = issues[0]["body"]
    expect_that(
        f"/commit/{culprit}" in body and "ulprit" in body, "it names the commit, which no job measured", body
    )

    printed = guide.run("stepwatch status", developer)
    expect_that(culprit[:7] in printed, "a clone sees the incident", printed)
    guide.run("stepwatch triage", developer)
    states = [it["state"] for it in team.stored("incidents")]
    expect_that("accepted" in states, "the verdict reaches the data branch", states)
    guide.expect_finished()


def record_quiet_commits(team: GuidedTeam) -> None:
    """As many pushes would, but with one run each and no new machine."""
    team.developer.run("stepwatch", "sync")
    for _ in range(QUIET_COMMITS):
        team.commit(FAST)
        team.developer.run("bash", "-o", "pipefail", "-c", "cargo bench --bench widget | stepwatch ingest -")
    team.git("push")
    team.developer.run("stepwatch", "sync")
