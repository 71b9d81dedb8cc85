"""docs/guides/python.md, with the real asv. Its history is one real run, copied with made-up values."""

import json
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tiny_projects
from checks import expect, expect_that
from gitea import Gitea
from ports import reserved_port
from team import add_tool
from walking import Guide, GuidedTeam, await_page

COMMITS, OLD_STEP, NEW_STEP = 150, 60, 143
SLOW_BENCHMARK = "speed.Suite.time_sum"


def walk(gitea: Gitea, scratch: Path, tools: Path) -> None:
    address = f"127.0.0.1:{reserved_port()}"
    guide = Guide("python", {"stepwatch serve\n": f"stepwatch serve --listen {address}\n"})
    team = GuidedTeam(gitea, tiny_projects.ASV, scratch, tools)
    developer = team.developer
    install_asv(scratch / "python", tools)
    team.commit(100)
    write_history(team)

    for word in (".asv/results", "data.js"):
        printed = guide.run(word, developer)
        expect_that("2 open regressions" in printed, f"both slowdowns are found in {word}", printed)
    expect("the page has them", SLOW_BENCHMARK in (developer.home / "report.html").read_text())
    guide.run("stepwatch ingest", developer)
    incidents = json.loads(developer.run("stepwatch", "incidents", "--json"))["incidents"]
    expect("only the old one is historical", sorted(it["historical"] for it in incidents), [False, True])
    guide.run("stepwatch triage", developer)
    printed = guide.run("stepwatch init", developer)
    expect_that("Harness: asv" in printed and "2 benchmarks" in printed, "asv is measured", printed)
    guide.run("stepwatch file --dry-run", developer)

    team.push()
    newest = max(team.stored("runs"), key=lambda run: int(run["id"]))
    expect("the job stores its run beside the history", newest["config"]["machine"], "ci")
    expect_that("cpu" in newest["facts"], "with the runner's CPU", newest)
    with guide.serving(developer):
        expect(
            "the pages have the history",
            SLOW_BENCHMARK in await_page(f"http://{address}/api/v1/projects/default/incidents"),
        )
    guide.expect_finished()


def install_asv(folder: Path, tools: Path) -> None:
    """The environment also stands for the Python that the workflow sets up and installs into."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "asv==0.6.*", "virtualenv"], check=True)
    for name in ("asv", "python3"):
        add_tool(tools, name, f'#!/bin/sh\nexec {folder}/bin/{name} "$@"\n')


def write_history(team: GuidedTeam) -> None:
    developer, noise = team.developer, random.Random(1)
    developer.run("asv", "machine", "--yes", "--machine", "old-box")
    developer.run("asv", "run", "--machine", "old-box", "HEAD^!")
    [real] = (developer.workspace / ".asv/results/old-box").glob("*-*.json")
    run, entries = json.loads(real.read_text()), []
    real.unlink()
    for index in range(COMMITS):
        team.git("commit", "--allow-empty", f"--message=Week {index}")
        commit, when = (
            team.git("rev-parse", "HEAD"),
            datetime(2023, 1, 2, tzinfo=UTC) + timedelta(weeks=index),
        )
        seconds = {
            name: 1e-5
            * noise.gauss(1, 0.01)
            * (1.3 if index >= (NEW_STEP if name == SLOW_BENCHMARK else OLD_STEP) else 1)
            for name in run["results"]
        }
        for name, value in seconds.items():
            run["results"][name][run["result_columns"].index("result")] = [value]
        run |= {"commit_hash": commit, "date": int(when.timestamp() * 1000)}
        real.with_name(f"{commit[:8]}-{run['env_name']}.json").write_text(json.dumps(run))
        benches = [{"name": name, "value": 1 / value, "unit": "iter/sec"} for name, value in seconds.items()]
        about = {"id": commit, "timestamp": when.isoformat(), "message": f"Week {index}"}
        entries.append({"commit": about, "date": run["date"], "tool": "pytest", "benches": benches})
    team.git("push")

    pages = team.clone()
    pages.run("git", "switch", "--orphan", "gh-pages")
    data = {"repoUrl": team.url, "entries": {"Benchmark": entries}}
    tiny_projects.write(
        {"dev/bench/data.js": f"window.BENCHMARK_DATA = {json.dumps(data)}"}, pages.workspace, 0
    )
    for command in (["add", "."], ["commit", "--message=Results"], ["push", "origin", "HEAD"]):
        pages.run("git", *command)
    team.git("fetch")
