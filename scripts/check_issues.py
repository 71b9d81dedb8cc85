#!/usr/bin/env python3
"""Takes an issue through its whole life on a real Gitea, and looks at it in Chromium."""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checks import expect as expect
from chromium import Page, open_page
from gitea import BOT, MAINTAINER, STRANGER, Gitea, running_gitea

SLOWER, PARTLY_FIXED, FIXED, SLOWER_AGAIN, COMMITS = 31, 70, 85, 120, 135
HOSTILE = f"json/@{STRANGER} #1 <img src=x> | `a`"
BODY = "document.querySelector('.timeline-item.first .markup')"


def level(benchmark: str, commit: int) -> float:
    end = PARTLY_FIXED if benchmark == HOSTILE else FIXED
    return 130.0 if benchmark != "steady" and (SLOWER <= commit < end or commit >= SLOWER_AGAIN) else 100.0


@dataclass(frozen=True)
class Project:
    stepwatch: Path
    folder: Path
    gitea: Gitea
    repository: str
    hashes: list[str]

    def run(self, *arguments: str) -> str:
        environment = {"PATH": os.environ["PATH"], "STEPWATCH_FORGE_TOKEN": self.gitea.tokens[BOT]}
        return subprocess.check_output(
            [self.stepwatch, *arguments], cwd=self.folder, env=environment, text=True
        )

    def measure(self, arch: str, commits: range) -> None:
        def value(name: str, commit: int) -> float:
            return level(name, commit) * random.Random(f"{arch}{name}{commit}").gauss(1, 0.006)

        rows = [
            f"{name},{self.hashes[commit]},{value(name, commit)},us"
            for commit in commits
            for name in ["json/parse", HOSTILE, "steady"]
        ]
        (self.folder / "runs.csv").write_text("\n".join(["benchmark,commit,value,unit", *rows]) + "\n")
        self.run("ingest", "runs.csv", "--config=os=linux", f"--config=arch={arch}")

    def file(self) -> list[str]:
        return [action["action"] for action in json.loads(self.run("file", "--json"))["actions"]]

    def call(self, method: str, path: str, body: object = None) -> Any:
        """As a person."""
        return self.gitea.call(method, f"/repos/{self.repository}{path}", body, user=MAINTAINER)

    def labels(self, number: int) -> set[str]:
        return {label["name"] for label in self.call("GET", f"/issues/{number}")["labels"]}

    def comments(self, number: int) -> list[str]:
        return [comment["body"] for comment in self.call("GET", f"/issues/{number}/comments")]

    def states(self) -> list[str]:
        return [incident["state"] for incident in json.loads(self.run("incidents", "--json"))["incidents"]]


def start(stepwatch: Path, folder: Path, gitea: Gitea) -> Project:
    repository = gitea.create_repository("widget")
    identity = ["-c", "user.name=Test", "-c", f"user.email={STRANGER}@example.invalid"]

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)

    git("init", "--quiet", "--initial-branch=main")
    git("remote", "add", "origin", f"{gitea.url}/{repository}.git")
    for commit in range(COMMITS):
        git(
            "commit",
            "--quiet",
            "--allow-empty",
            f"--message=Step {commit}, thanks to @{STRANGER} (#{900 + commit})",
        )
    area = f'[[area]]\nmatch = "json/*"\nlabels = ["area-json"]\nowners = ["{MAINTAINER}"]\n'
    (folder / "stepwatch.toml").write_text(
        f'{gitea.settings(repository)}{area}assignees = ["{MAINTAINER}"]\n'
    )
    return Project(stepwatch, folder, gitea, repository, git("rev-list", "--reverse", "HEAD").split())


def check_page(project: Project, page: Page) -> None:
    page.open(f"{project.gitea.url}/{project.repository}/issues/1")
    is_drawn = "image => image.decode().then(() => image.naturalWidth > 300)"
    images = f"Promise.all([...{BODY}.querySelectorAll('img')].map({is_drawn}))"
    expect("the one image is the graph, and it is drawn", page.evaluate(images), [True])
    links = page.evaluate(f"[...{BODY}.querySelectorAll('a')].map(it => it.getAttribute('href'))")
    expect("the owner is mentioned", f"/{MAINTAINER}" in links)
    expect("no name or subject mentions anyone", f"/{STRANGER}" in links, False)
    text = page.evaluate(f"{BODY}.innerText")
    expect("a hostile name shows as it is", HOSTILE in text)
    expect("the markers are hidden", "<!--" in text or "claims" in text, False)


def check_life(project: Project, page: Page, picture: Callable[[str], None]) -> None:
    project.measure("x64", range(0, 60, 3))
    project.measure("x64", range(60, 64))
    expect("a dry run plans an issue", "POST" in project.run("file", "--dry-run"))
    expect("it is opened once", [project.file(), project.file()], [["opened"], []])
    labels = {"regression", "untriaged", "branch-main", "os-linux", "arch-x64", "area-json"}
    expect("its labels", project.labels(1), labels)
    issue = project.call("GET", "/issues/1")
    expect("its assignee", [user["login"] for user in issue["assignees"]], [MAINTAINER])
    expect("an unmeasured suspect is listed", "Step 32," in issue["body"])
    check_page(project, page)
    picture("opened")

    project.call("PATCH", "/issues/1", {"title": "JSON got slow", "body": issue["body"] + "\r\n\r\nOn it."})
    project.measure("arm64", range(64))
    expect("another config is an edit", project.file(), ["labelled", "edited"])
    issue = project.call("GET", "/issues/1")
    expect("the range has narrowed", "Step 32," in issue["body"], False)
    expect("the person's words stay", (issue["title"], issue["body"][-6:]), ("JSON got slow", "On it."))
    expect("the old graph is gone, and nobody was told", (len(issue["assets"]), project.comments(1)), (1, []))

    for commits, news in [(range(64, 80), "**Partly fixed:**"), (range(80, 100), "**Fixed** by")]:
        project.measure("x64", commits)
        project.measure("arm64", commits)
        project.file()
        expect(f"the news is {news}", project.comments(1)[-1].startswith(news))
    expect(
        "it is closed", (project.call("GET", "/issues/1")["state"], len(project.comments(1))), ("closed", 2)
    )
    check_page(project, page)
    picture("fixed")

    project.measure("arm64", range(100, COMMITS))
    expect("a later regression is a new issue", project.file(), ["opened"])
    expect(
        "it links to the old one", "#1, in the same benchmarks" in project.call("GET", "/issues/2")["body"]
    )
    project.call("POST", "/labels", {"name": "noise", "color": "cccccc"})
    project.call("POST", "/issues/2/labels", {"labels": ["noise"]})
    project.call("PATCH", "/issues/2", {"state": "closed"})
    project.file()
    expect("a person's label is the triage", project.states(), ["fixed", "noise"])

    (project.folder / "export.csv").write_text(project.run("export"))
    shutil.rmtree(project.folder / ".stepwatch")
    project.run("ingest", "export.csv")
    expect("a rebuilt store opens nothing", {"opened", "commented", "reopened"} & set(project.file()), set())
    expect("and has the triage again", project.states(), ["fixed", "noise"])
    project.gitea.call("DELETE", f"/repos/{project.repository}/issues/2")
    project.run("triage", "2", "--as=open")
    expect("a deleted issue is not filed again", project.file(), [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save screenshots of the issue here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, running_gitea() as gitea:
        (folder := Path(scratch, "widget")).mkdir()
        with open_page(Path(scratch, "profile")) as page:

            def picture(name: str) -> None:
                if arguments.pictures:
                    page.screenshot(arguments.pictures / f"issue-{name}.png")

            check_life(start(arguments.stepwatch.resolve(), folder, gitea), page, picture)


if __name__ == "__main__":
    main()
