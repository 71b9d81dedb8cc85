"""A guide's commands, the machines that run them, and the CI jobs that its workflow starts."""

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
from team import Team

START_SECONDS = 300
BASH = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")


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


class GuidedTeam(Team):
    """Its project is a tiny one, and its jobs are those of the workflow that `stepwatch init` wrote."""

    def __init__(self, gitea: Gitea, files: tiny_projects.Files, scratch: Path, tools: Path) -> None:
        super().__init__(gitea, scratch, tools)
        self.secrets: dict[str, str] = {}
        # A forge on loopback is known only by its files.
        self.files = files | {".gitea/issue_template.md": "What happened?\n"}

    def commit(self, work: int) -> str:
        tiny_projects.write(self.files, self.developer.workspace, work)
        return self.commit_files(*self.files)

    def issues_of(self, benchmark: str) -> list[Any]:
        return [issue for issue in self.issues("all") if benchmark in issue["body"]]

    def push(self) -> None:
        self.git("push", "origin", "HEAD")
        self.run_workflow({"event_name": "push", "ref": "refs/heads/main", "event": {}})

    def open_pull_request(self) -> str:
        """Of the branch that is checked out. Gives the comments that its jobs leave."""
        request = self.request_pull()
        number, event = request["number"], {"pull_request": request}
        self.run_workflow(
            {
                "event_name": "pull_request",
                "ref": f"refs/pull/{number}/merge",
                "event": event,
                "base_ref": "main",
            }
        )
        return "\n".join(self.comments(number))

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
