#!/usr/bin/env python3
"""The whole story, with a compiled program, real timings and a real Gitea.

Every eighth commit is measured. A slow one is found, confirmed, bisected, filed and reverted, and its issue
is closed. It needs `cc`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from check_issues import BODY
from checks import expect
from chromium import Page, open_page
from gitea import BOT, MAINTAINER, STRANGER, Gitea, running_gitea

STRIDE = 8
BROKEN, SLOW, NOTICED, REVERTED, LAST = 254, 253, 312, 315, 408
# The slow commit hashes each word six times over, which dwarfs the shifts of a shared machine.
PROGRAM = """\
#include <stdio.h>
#include <time.h>
#include "passes.h"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void measure(const char *name, int passes) {
    static volatile unsigned long sink;
    double best = 1e18;
    for (int trial = 0; trial < 15; trial++) {
        double start = now();
        unsigned long hash = sink;
        for (long word = 0; word < 200000L * passes; word++) hash = (hash ^ word) * 1099511628211UL;
        sink = hash;
        double took = now() - start;
        if (took < best) best = took;
    }
    printf("Benchmark%s \\t1\\t%.0f ns/op\\n", name, best);
}

int main(void) {
    measure("Hash", PASSES);
    return 0;
}
"""
BUILD = "cc -O1 -o bench bench.c"
# The machine that runs this is shared, and its speed may shift by more than the default threshold.
SETTINGS = f"""
[lab]
build = "{BUILD}"
measure = ["./bench"]

[issues]
only_confirmed = true

[[policy]]
threshold = "60%"
"""


@dataclass(frozen=True)
class Project:
    stepwatch: Path
    folder: Path
    gitea: Gitea
    repository: str

    def run(self, *command: str | Path, given: str | None = None) -> str:
        environment = {
            "PATH": os.environ["PATH"],
            "STEPWATCH_FORGE_TOKEN": self.gitea.tokens[BOT],
            "XDG_CACHE_HOME": str(self.folder.parent / "cache"),
        }
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True, input=given)

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run(self.stepwatch, "--json", *arguments))

    def git(self, *arguments: str, user: str = MAINTAINER) -> str:
        identity = ["-c", f"user.name={user}", "-c", f"user.email={user}@example.invalid"]
        return self.run("git", *identity, *arguments).strip()

    def push(self) -> None:
        header = f"http.extraHeader=Authorization: token {self.gitea.tokens[BOT]}"
        self.git("-c", header, "push", "--quiet", "--force", "origin", "main")

    def develop(self, commits: range, hashes: list[str]) -> None:
        """Makes the commits, and measures every eighth as a nightly job would."""
        for commit in commits:
            passes = "oops" if commit == BROKEN else 6 if SLOW <= commit < REVERTED else 1
            (self.folder / "passes.h").write_text(f"#define PASSES {passes}\n")
            subject = {SLOW: "Hash more thoroughly", REVERTED: 'Revert "Hash more thoroughly"'}
            self.git("add", "bench.c", "passes.h")
            message = f"--message={subject.get(commit, f'Change {commit}')}"
            self.git("commit", "--quiet", "--allow-empty", message, user=author(commit))
            hashes.append(self.git("rev-parse", "HEAD"))
            if commit % STRIDE == 0:
                self.run(self.stepwatch, "ingest", "-", given=self.run("sh", "-c", f"{BUILD} && ./bench"))
        self.push()

    def file(self) -> list[str]:
        return [action["action"] for action in self.ask("file")["actions"]]

    def issue(self, path: str = "") -> Any:
        return self.gitea.call("GET", f"/repos/{self.repository}/issues/1{path}")


def author(commit: int) -> str:
    return STRANGER if commit == SLOW else MAINTAINER


def start(stepwatch: Path, folder: Path, gitea: Gitea) -> Project:
    project = Project(stepwatch, folder, gitea, gitea.create_repository("hasher"))
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("remote", "add", "origin", f"{gitea.url}/{project.repository}.git")
    (folder / "bench.c").write_text(PROGRAM)
    (folder / "stepwatch.toml").write_text(gitea.settings(project.repository) + SETTINGS)
    return project


def tell(project: Project, page: Page, picture: Path | None) -> None:
    hashes: list[str] = []
    project.develop(range(NOTICED + 1), hashes)
    [incident] = project.ask("analyze")["incidents"]
    expect("the history has eight suspects", incident["suspects"], hashes[249:257])
    expect("nothing is filed unconfirmed", project.file(), [])

    project.ask("work", "--once")
    expect("once confirmed, it is filed", project.file(), ["opened"])
    expect("and mentions nobody", "@" in project.issue()["body"], False)

    head = project.git("rev-parse", "HEAD")
    project.ask("work")
    [incident] = project.ask("incidents")["incidents"]
    expect("the slow commit is the culprit", incident["culprit"], hashes[SLOW])
    expect("it explains the change", 0.7 < incident["culprits"][0]["share"] < 1.3)
    checkout = [project.git("rev-parse", "HEAD"), len(project.git("worktree", "list").splitlines())]
    expect("the checkout is as it was", checkout, [head, 1])
    expect("the issue hears of it once", [project.file(), project.file()], [["commented", "edited"], []])

    page.open(f"{project.gitea.url}/{project.repository}/issues/1")
    links = page.evaluate(f"[...{BODY}.querySelectorAll('a')].map(it => it.getAttribute('href'))")
    mentioned = [f"/{user}" in links for user in [STRANGER, MAINTAINER]]
    expect("the culprit's author is mentioned, and no suspect's", mentioned, [True, False])

    versus = project.ask("versus", hashes[SLOW - STRIDE], hashes[SLOW])
    expect("versus would have stopped it", versus["comparisons"][0]["verdict"], "regression")

    project.develop(range(NOTICED + 1, LAST + 1), hashes)
    expect("the revert closes the issue", project.file(), ["commented", "closed", "edited"])
    fix = project.issue("/comments")[-1]["body"]
    expect("with the first commit measured after it", hashes[320] in fix and "**Fixed**" in fix)
    expect("and the revert itself", hashes[REVERTED] in fix)
    expect("and it stays closed", [project.file(), project.issue()["state"]], [[], "closed"])
    if picture:
        page.open(f"{project.gitea.url}/{project.repository}/issues/1")
        page.screenshot(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="save a screenshot of the issue")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, running_gitea() as gitea:
        (folder := Path(scratch, "hasher")).mkdir()
        with open_page(Path(scratch, "profile")) as page:
            tell(start(arguments.stepwatch.resolve(), folder, gitea), page, arguments.picture)


if __name__ == "__main__":
    main()
