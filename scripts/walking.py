"""A guide's commands, the machines that run them, and the CI jobs that its workflow starts."""

import itertools
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

import tiny_projects
from checks import expect, require
from ci_runner import Runner
from gitea import BOT, Gitea
from programs import ROOT
from serving import OPENER

START_SECONDS = 60
BASH = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
# What a machine needs to reach its toolchains and their packages.
INHERITED = re.compile(r"RUSTUP_|CARGO_(HOME|HTTP|REGISTR)|PIP_|SSL_|.*_CA_|.*_PROXY|NPM_|GO", re.IGNORECASE)


def machine(home: Path, tools: Path) -> Runner:
    homes = {"CARGO_HOME": str(Path.home() / ".cargo"), "RUSTUP_HOME": str(Path.home() / ".rustup")}
    inherited = {name: value for name, value in os.environ.items() if INHERITED.match(name)}
    runner = Runner(home, tools, variables=homes | inherited)
    runner.run("git", "config", "--global", "user.name", "Test")
    runner.run("git", "config", "--global", "user.email", "test@example.invalid")
    return runner


def add_tool(tools: Path, name: str, script: str) -> None:
    (tools / name).write_text(script)
    (tools / name).chmod(0o755)


def await_page(url: str) -> str:
    """Of a server that may still be starting."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            with OPENER.open(url) as answer:
                return str(answer.read().decode())
        except OSError as error:
            require(time.monotonic() < deadline, f"{url} answers", error)
            time.sleep(0.2)


class Guide:
    """Gives out the `sh` blocks of a page in their order. Only addresses are replaced in them."""

    def __init__(self, name: str, replacements: dict[str, str] | None = None) -> None:
        text = (ROOT / "docs/guides" / f"{name}.md").read_text()
        for old, new in (replacements or {}).items():
            text = text.replace(old, new)
        self.name, self.blocks = name, re.findall(r"```sh\n(.*?)```", text, re.DOTALL)

    def next_block(self, word: str) -> str:
        """`word` shows that the script and the page are still in step."""
        require(word in self.blocks[0], f"the next commands of {self.name}.md have `{word}`", self.blocks[0])
        return str(self.blocks.pop(0))

    def run(self, word: str, runner: Runner) -> str:
        """Gives all that the commands printed."""
        block, runner.log = self.next_block(word), ""
        require(runner.attempt(*BASH, block), f"these commands of {self.name}.md work:\n{block}", runner.log)
        if os.environ.get("SHOW_WALK"):
            print(f"$ {block}{runner.log}", flush=True)
        return runner.log

    @contextmanager
    def serving(self, runner: Runner) -> Iterator[None]:
        command, log = [*BASH, f"exec {self.next_block('stepwatch serve')}"], runner.home / "server.log"
        with log.open("w") as out:
            server = subprocess.Popen(
                command, cwd=runner.workspace, env=runner.variables, stdout=out, stderr=out
            )
        try:
            yield
        finally:
            has_ended = server.poll() is not None
            server.kill()
            server.wait()
            require(not has_ended, "the server keeps running", log.read_text())

    def expect_finished(self) -> None:
        expect(f"every command of {self.name}.md has been run", self.blocks, [])


class Team:
    """A repository on Gitea, a developer's clone of it, and runners that keep nothing."""

    def __init__(self, gitea: Gitea, files: tiny_projects.Files, scratch: Path, tools: Path) -> None:
        self.gitea, self.scratch, self.tools = gitea, scratch, tools
        self.repository, self.numbers = gitea.create_repository(scratch.name), itertools.count()
        self.url = f"{gitea.url}/{self.repository}"
        self.secrets: dict[str, str] = {}
        self.developer = self.clone()
        # A forge on loopback is known only by its files.
        self.files = files | {".gitea/issue_template.md": "What happened?\n"}

    def machine(self) -> Runner:
        return machine(self.scratch / str(next(self.numbers)), self.tools)

    def clone(self) -> Runner:
        runner = self.machine()
        runner.run("git", "clone", f"--config=http.extraheader={self.gitea.git_header(BOT)}", self.url, ".")
        return runner

    def git(self, *arguments: str) -> str:
        return self.developer.run("git", *arguments)

    def commit(self, work: int) -> str:
        tiny_projects.write(self.files, self.developer.workspace, work)
        self.git("add", *self.files)
        self.git("commit", "--allow-empty", f"--message=Change {next(self.numbers)}")
        return self.git("rev-parse", "HEAD")

    def get(self, path: str) -> Any:
        return self.gitea.call("GET", f"/repos/{self.repository}/{path}")

    def stored(self, command: str) -> str:
        """The JSON that a store prints which is rebuilt from the data branch."""
        runner = self.clone()
        runner.run("stepwatch", "sync", "--pull-only")
        return runner.run("stepwatch", command, "--json")

    def issues(self, benchmark: str) -> list[Any]:
        return [issue for issue in self.get("issues?type=issues&state=all") if benchmark in issue["body"]]

    def push(self) -> None:
        self.git("push", "origin", "HEAD")
        self.run_workflow({"event_name": "push", "ref": "refs/heads/main", "event": {}})

    def open_pull_request(self) -> str:
        """Of the branch that is checked out. Gives the comments that its jobs leave."""
        self.git("push", "origin", "HEAD")
        wish = {"title": "A change", "head": self.git("branch", "--show-current"), "base": "main"}
        request = self.gitea.call("POST", f"/repos/{self.repository}/pulls", wish)
        number, event = request["number"], {"pull_request": request}
        self.run_workflow(
            {
                "event_name": "pull_request",
                "ref": f"refs/pull/{number}/merge",
                "event": event,
                "base_ref": "main",
            }
        )
        return "\n".join(comment["body"] for comment in self.get(f"issues/{number}/comments"))

    def run_workflow(self, context: dict[str, Any]) -> None:
        """Runs the shell steps of each job. The machine has what the other steps would install."""
        commit = self.git("rev-parse", "HEAD")
        text = self.git("show", f"{commit}:.gitea/workflows/stepwatch.yml")
        for name, value in self.secrets.items():
            text = text.replace(f"${{{{ secrets.{name} }}}}", value)
        [job] = yaml.safe_load(text)["jobs"].values()
        github = context | {"sha": commit, "repository": self.repository, "server_url": self.gitea.url}
        for queue in job["strategy"]["matrix"]["queue"] if "strategy" in job else [""]:
            runner = self.clone()
            runner.variables["GITEA_ACTIONS"] = "true"
            if context["event_name"] == "pull_request":
                runner.run("git", "switch", "--detach", commit)
                runner.run("git", "branch", "--delete", "main")
            steps = [it for it in job["steps"] if "run" in it]
            steps = [it | {"run": it["run"].replace("${{ matrix.queue }}", queue)} for it in steps]
            passed = runner.run_steps(steps, github | {"token": self.gitea.tokens[BOT]}, {}, self.scratch)
            require(passed, f"the workflow passes on a {context['event_name']}", runner.log)
            if os.environ.get("SHOW_WALK"):
                print(runner.log, flush=True)
