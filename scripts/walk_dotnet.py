"""docs/guides/dotnet.md, with a real server and an imitation of BenchmarkDotNet."""

import json
import sys
from pathlib import Path
from typing import Any

import imitated_dotnet
import tiny_projects
from checks import expect, expect_that
from cluster import eventually
from gitea import BOT, Gitea
from ports import reserved_port
from team import add_tool
from walking import Guide, GuidedTeam, await_page

QUEUES = ["linux-x64", "linux-arm64"]
FAST, SLOW = 100, 130
ARCHIVED_COMMITS = 24
MOST_SLOW_PUSHES = 10


def walk(gitea: Gitea, scratch: Path, tools: Path) -> None:
    team = GuidedTeam(gitea, tiny_projects.BENCHMARKDOTNET, scratch, tools)
    address = f"127.0.0.1:{reserved_port()}"
    addresses = {
        "127.0.0.1:7070": address,
        "https://perf.example.com": f"http://{address}",
        "https://github.com/acme/widget": team.url,
        '"github"': '"gitea"',
    }
    guide, server, developer = Guide("dotnet", addresses), team.machine(), team.developer
    add_tool(tools, "dotnet", f'#!/bin/sh\nexec {sys.executable} {imitated_dotnet.__file__} "$@"\n')
    for number in range(ARCHIVED_COMMITS):
        commit = team.commit(FAST)
        for queue in QUEUES:
            imitated_dotnet.write_report(developer.home / "archive" / queue / commit, FAST, queue, -number)

    guide.run("stepwatch token create", server)
    server.variables["STEPWATCH_FORGE_TOKEN"] = gitea.tokens[BOT]
    team.secrets["STEPWATCH_TOKEN"] = (server.workspace / "ci.token").read_text().strip()
    developer.variables["STEPWATCH_TOKEN"] = (server.workspace / "team.token").read_text().strip()
    with guide.serving(server):
        await_page(f"http://{address}/healthz")
        printed = guide.run("stepwatch init", developer)
        expect_that("benchmarkdotnet" in printed and "2 benchmarks" in printed, "it is measured", printed)
        guide.run("../archive", developer)
        guide.run("git push", developer)
        team.push()
        culprit = slow_down(team, ["--server", f"http://{address}", "--project", "widget"])

        [issue] = eventually(
            "the issue names the commit", lambda: naming(team.issues_of("Speed.Sum"), culprit)
        )
        # The server may have filed it before the second queue had uploaded.
        path, labels = f"issues/{issue['number']}", {f"queue-{queue}" for queue in QUEUES}
        eventually("it has both queues", lambda: labels <= {it["name"] for it in team.get(path)["labels"]})
        guide.run("stepwatch triage", developer)
        eventually("triage closes it", lambda: team.get(path)["state"] == "closed")
    guide.expect_finished()


def slow_down(team: GuidedTeam, place: list[str]) -> str:
    """Pushes until a worker has found the commit, which it gives."""
    _, culprit, _ = [team.commit(work) for work in (FAST, SLOW, SLOW)]
    for _ in range(MOST_SLOW_PUSHES):
        team.push()
        incidents = json.loads(team.developer.run("stepwatch", "incidents", "--json", *place))["incidents"]
        standing = [it for it in incidents if it["state"] == "open"]
        if len(standing) == 1 and standing[0]["culprit"] and len(standing[0]["configs"]) == len(QUEUES):
            break
        team.commit(SLOW)
    expect("a queue's job bisects the slowdown", [it["culprit"] for it in standing], [culprit])
    return culprit


def naming(issues: list[Any], commit: str) -> list[Any]:
    issues = [issue for issue in issues if issue["state"] == "open"]
    return (
        issues if len(issues) == 1 and "ulprit" in issues[0]["body"] and commit in issues[0]["body"] else []
    )
