"""A real `stepwatch serve` on 127.0.0.1, for as long as a check needs it."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ANALYSIS_SECONDS = 900
# No proxy of the environment stands between a check and loopback.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    """Its log is the file `log`. Started again, it has the same address."""

    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str], log: Path) -> None:
        self.command, self.folder, self.environment, self.log = command, folder, environment, log
        self.url = "http://127.0.0.1:0"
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
        with OPENER.open(urllib.request.Request(f"{self.url}/api/v1{route}", data, headers)) as answer:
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
