"""What the parts of check_cluster.py share."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from serving import MOST_PUT_OFF, OPENER, Server, running_server, was_put_off

PATIENCE_SECONDS = 300
Found = TypeVar("Found")


@dataclass(frozen=True)
class Machine:
    """A folder and an environment in which stepwatch runs."""

    stepwatch: Path
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def within(self, name: str) -> "Machine":
        (self.folder / name).mkdir(exist_ok=True)
        return replace(self, folder=self.folder / name)

    def given(self, **variables: str) -> "Machine":
        return replace(self, variables={**self.variables, **variables})

    def client_of(self, server: Server, token: str) -> "Machine":
        return self.given(STEPWATCH_SERVER=server.url, STEPWATCH_TOKEN=token)

    def start(self, *arguments: str, **streams: Any) -> subprocess.Popen[str]:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        # An outage lasts as long as this machine takes to end it.
        patience = {"STEPWATCH_SERVER_PATIENCE": f"{PATIENCE_SECONDS}s"}
        environment = {"PATH": os.environ["PATH"], **patience, **self.variables}
        command = [str(self.stepwatch), *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **streams)

    def run(self, *arguments: str, given: str = "", **streams: Any) -> str:
        process = self.start(*arguments, **streams)
        output, errors = process.communicate(given)
        if process.returncode != 0:
            raise SystemExit(f"FAILED: stepwatch {' '.join(arguments)}:\n{output}{errors or ''}")
        return output

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def token(self, scope: str) -> str:
        return str(self.ask("token", "create", scope, f"--scope={scope}")["token"])

    @contextmanager
    def serving(self, name: str, *flags: str, token: str | None = None) -> Iterator[Server]:
        """A check that fails shows the end of the server's log."""
        place = self.stepwatch, self.folder
        with running_server(*place, *flags, environment=self.variables, name=name) as server:
            server.token = token
            try:
                yield server
            except BaseException:
                print(
                    f"The log of {name}:",
                    *[it for it in logged(server) if "status" not in it][-15:],
                    sep="\n",
                )
                raise


def logged(server: Server) -> list[dict[str, Any]]:
    # The last line may be half written.
    return [json.loads(line) for line in server.log.read_text().split("\n")[:-1]]


def status_of(server: Server, path: str, body: object = None) -> tuple[int, str | None]:
    """With the header Retry-After."""
    headers = {"Content-Type": "application/json"}
    if server.token:
        headers["Authorization"] = f"Bearer {server.token}"
    data = None if body is None else json.dumps(body).encode()
    try:
        answer = OPENER.open(
            urllib.request.Request(server.url + path, data, headers), timeout=PATIENCE_SECONDS
        )
    except urllib.error.HTTPError as refusal:
        answer = refusal
    with answer:
        answer.read()
        return answer.status, answer.headers["Retry-After"]


def is_served(server: Server, path: str, body: object = None) -> bool:
    """By a server that should be working, though perhaps slowly."""
    for _ in range(MOST_PUT_OFF):
        asked_at = time.monotonic()
        status = status_of(server, path, body)[0]
        if not was_put_off(status, asked_at):
            break
    return status == 200


def eventually(what: str, look: Callable[[], Found | None]) -> Found:
    """Waits until `look` gives something true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise SystemExit(f"FAILED: {what}: not within {PATIENCE_SECONDS} s")
        time.sleep(0.2)
    print(f"ok  {what}", flush=True)
    return found
