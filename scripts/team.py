"""A repository on Gitea, a developer's clone of it, and machines that keep nothing."""

import itertools
import json
import os
import re
from pathlib import Path
from typing import Any

from ci_runner import Runner
from gitea import BOT, Gitea

# What a machine needs to reach its toolchains and their packages.
INHERITED = re.compile(r"RUSTUP_|CARGO_(HOME|HTTP|REGISTR)|PIP_|SSL_|.*_CA_|.*_PROXY|NPM_|GO", re.IGNORECASE)


def machine(home: Path, tools: Path) -> Runner:
    homes = {"CARGO_HOME": str(Path.home() / ".cargo"), "RUSTUP_HOME": str(Path.home() / ".rustup")}
    inherited = {name: value for name, value in os.environ.items() if INHERITED.match(name)}
    # Each run of a made-up benchmark adds a byte to this file, and takes its length as the seed of its noise.
    counter = {"RUN_COUNTER": str(tools / "runs")}
    runner = Runner(home, tools, variables=homes | inherited | counter)
    runner.run("git", "config", "--global", "user.name", "Test")
    runner.run("git", "config", "--global", "user.email", "test@example.invalid")
    return runner


def add_tool(tools: Path, name: str, script: str) -> None:
    (tools / name).write_text(script)
    (tools / name).chmod(0o755)


class Team:
    """The repository is named after the folder `scratch`."""

    def __init__(self, gitea: Gitea, scratch: Path, tools: Path) -> None:
        self.gitea, self.scratch, self.tools = gitea, scratch, tools
        self.repository, self.numbers = gitea.create_repository(scratch.name), itertools.count()
        self.url = f"{gitea.url}/{self.repository}"
        self.developer = self.clone()

    def new_home(self) -> Path:
        return self.scratch / str(next(self.numbers))

    def machine(self) -> Runner:
        return machine(self.new_home(), self.tools)

    def bare_runner(self) -> Runner:
        """It has no settings of git, not even a name."""
        return Runner(self.new_home(), self.tools)

    def clone(self) -> Runner:
        runner = self.machine()
        runner.run("git", "clone", f"--config=http.extraheader={self.gitea.git_header(BOT)}", self.url, ".")
        return runner

    def git(self, *arguments: str) -> str:
        return self.developer.run("git", *arguments)

    def commit_files(self, *paths: str) -> str:
        self.git("add", *paths)
        self.git("commit", "--allow-empty", f"--message=Change {next(self.numbers)}")
        return self.git("rev-parse", "HEAD")

    def request_pull(self) -> Any:
        """Pushes the branch that is checked out, and gives its pull request."""
        self.git("push", "origin", "HEAD")
        wish = {"title": "A change", "head": self.git("branch", "--show-current"), "base": "main"}
        return self.gitea.call("POST", f"/repos/{self.repository}/pulls", wish)

    def get(self, path: str) -> Any:
        return self.gitea.call("GET", f"/repos/{self.repository}/{path}")

    def comments(self, number: int) -> list[str]:
        return [comment["body"] for comment in self.get(f"issues/{number}/comments")]

    def issues(self, state: str) -> list[Any]:
        return list(self.get(f"issues?type=issues&state={state}"))

    def stored(self, command: str) -> Any:
        """What a store that is rebuilt from the data branch lists."""
        runner = self.bare_runner()
        runner.run("git", "clone", "--depth=1", self.url, ".")
        runner.run("stepwatch", "sync", "--pull-only")
        return json.loads(runner.run("stepwatch", command, "--json"))[command]
