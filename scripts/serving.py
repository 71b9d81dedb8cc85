"""A real `stepwatch serve` on 127.0.0.1, for as long as a check needs it."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ports import reserved_port

ANALYSIS_SECONDS = 900
# The least time that a server waits, for its database or for a turn, before it answers 503.
SHORTEST_WAIT_SECONDS = 3
MOST_PUT_OFF = 20
# No proxy of the environment stands between a check and loopback.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def was_put_off(status: int, asked_at: float) -> bool:
    """A slow machine explains a 503 that took its time, but not one that came at once."""
    return status == 503 and time.monotonic() - asked_at >= SHORTEST_WAIT_SECONDS


def open_patiently(request: urllib.request.Request | str) -> Any:
    """Asks again while a working server puts the request off. Any other refusal raises HTTPError."""
    for _ in range(MOST_PUT_OFF):
        asked_at = time.monotonic()
        try:
            return OPENER.open(request, timeout=ANALYSIS_SECONDS)
        except urllib.error.HTTPError as refusal:
            if not was_put_off(refusal.code, asked_at):
                raise
    return OPENER.open(request, timeout=ANALYSIS_SECONDS)


class Server:
    """Its log is the file `log`. Started again, it has the same address."""

    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str], log: Path) -> None:
        self.command, self.folder, self.environment, self.log = command, folder, environment, log
        self.url = f"http://127.0.0.1:{reserved_port()}"
        self.token: str | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        command = [*self.command, "--json", "--listen", self.url.removeprefix("http://")]
        environment = {**os.environ, **self.environment}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=log
            )
        assert self.process.stdout
        with self.process.stdout as output:
            if not (announcement := output.readline()):
                sys.exit(f"The server did not start:\n{self.log.read_text()}")
        self.url = json.loads(announcement)["url"]

    def stop(self, *, kill: bool = False) -> int:
        """Gives its exit status."""
        process, self.process = self.process, None
        if process is None:
            return 0
        if kill:
            process.kill()
        else:
            process.terminate()
        return process.wait()

    def api(self, route: str, body: Any = None) -> Any:
        """The JSON of a route under /api/v1. With a body, it is a POST. A refusal raises HTTPError."""
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        data = None if body is None else json.dumps(body).encode()
        with open_patiently(urllib.request.Request(f"{self.url}/api/v1{route}", data, headers)) as answer:
            return json.load(answer)

    def await_analysis(self, project: str = "default") -> None:
        route, deadline = f"/projects/{project}/analysis", time.monotonic() + ANALYSIS_SECONDS
        wanted = self.api(route)["revision"]
        while self.api(route)["analysed_revision"] < wanted:
            if time.monotonic() > deadline:
                sys.exit(f"The server did not analyse {project}:\n{self.log.read_text()[-4000:]}")
            time.sleep(0.1)


@contextmanager
def running_server(
    stepwatch: Path,
    folder: Path,
    *flags: str,
    environment: Mapping[str, str] | None = None,
    name: str = "server",
) -> Iterator[Server]:
    command = [str(stepwatch.resolve()), "serve", *flags]
    server = Server(command, folder, environment or {}, folder / f"{name}.log")
    try:
        server.start()
        yield server
    finally:
        server.stop(kill=True)
