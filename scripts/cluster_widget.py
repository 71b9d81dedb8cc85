"""A git repository on Gitea whose benchmarks get slower one by one, and its issues."""

import random
from dataclasses import dataclass, field
from typing import Any

from check_story import Project
from cluster import Machine
from gitea import BOT, Gitea

STRIDE, COMMITS = 4, 240
# The commit that makes each benchmark slower. None of them is measured.
CULPRITS = {"Parse": 70, "Compile": 101, "Start": 131, "Inflate": 190}
# It waits while the file $GATE exists, so that a check can look at a job that is under way.
# Its noise follows from the number of runs so far, which is the length of the file $RUN_COUNTER.
MEASURE = """\
while [ -e "$GATE" ]; do sleep 0.1; done
echo >> "$RUN_COUNTER"
noise=$(cksum < "$RUN_COUNTER")
while read -r name level; do
    echo "Benchmark$name 1 $((level + ${noise% *} % 256)) ns/op"
done < levels
"""


def level(benchmark: str, commit: int) -> int:
    return 130_000 if commit >= CULPRITS[benchmark] else 100_000


@dataclass(frozen=True)
class Widget:
    project: Project
    hashes: list[str] = field(default_factory=list)

    def settings(self) -> str:
        gitea, repository = self.project.gitea, self.project.repository
        return f'{gitea.settings(repository)}[source]\nurl = "{gitea.url}/{repository}"\n'

    def filer(self, machine: Machine) -> Machine:
        """It may file issues, and has no clone."""
        (machine.folder / "stepwatch.toml").write_text(self.settings())
        return machine.given(STEPWATCH_FORGE_TOKEN=self.project.gitea.tokens[BOT])

    def clone(self, machine: Machine) -> Machine:
        self.project.git("clone", "--quiet", ".", str(machine.folder))
        return machine

    def upload(self, machine: Machine, commits: range) -> None:
        noise = random.Random(commits.start)
        rows = [
            f"Benchmark{name},{self.hashes[commit]},{level(name, commit) + noise.randrange(256)},ns"
            for commit in commits[::STRIDE]
            for name in CULPRITS
        ]
        machine.run("ingest", "-", given="\n".join(["benchmark,commit,value,unit", *rows, ""]))

    def call(self, path: str) -> Any:
        return self.project.gitea.call("GET", f"/repos/{self.project.repository}{path}")

    def issues(self) -> dict[int, Any]:
        """By number, the closed ones too."""
        return {issue["number"]: issue for issue in self.call("/issues?state=all&type=issues")}

    def comments(self, number: int) -> list[str]:
        return [comment["body"] for comment in self.call(f"/issues/{number}/comments")]


def develop(machine: Machine, gitea: Gitea, name: str) -> Widget:
    widget = Widget(Project(machine.stepwatch, machine.folder, gitea, gitea.create_repository(name)))
    git = widget.project.git
    git("init", "--quiet", "--initial-branch=main")
    git("remote", "add", "origin", f"{gitea.url}/{widget.project.repository}.git")
    (machine.folder / "measure.sh").write_text(MEASURE)
    for commit in range(COMMITS):
        if commit == 0 or commit in CULPRITS.values():
            (machine.folder / "levels").write_text("".join(f"{it} {level(it, commit)}\n" for it in CULPRITS))
            git("add", ".")
        git("commit", "--quiet", "--allow-empty", f"--message=Change {commit}")
    widget.hashes.extend(git("rev-list", "--reverse", "HEAD").split())
    widget.project.push()
    return widget
