"""Drives a headless Chromium through its DevTools pipe, with the standard library alone."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 300
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    "--window-size=1280,900",
]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


class Page:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._commands, self._replies = process.stdin, process.stdout
        self._unread = b""
        self._last_id = 0
        self._session: dict[str, str] = {}
        self._events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Runtime", "Network", "Log"]:
            self.call(f"{domain}.enable")

    def call(self, method: str, **parameters: Any) -> Any:
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": parameters, **self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        while (message := self._receive()).get("id") != self._last_id:
            self._events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            ready, _, _ = select.select([self._replies], [], [], TIMEOUT_SECONDS)
            chunk = os.read(self._replies.fileno(), 1 << 16) if ready else b""
            if not chunk:
                raise RuntimeError("Chromium has exited or does not answer")
            self._unread += chunk
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def events_of(self, method: str) -> list[Any]:
        return [event["params"] for event in self._events if event.get("method") == method]

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def open(self, url: str) -> None:
        """Loads the page afresh, and returns once it is painted."""
        for address in ["about:blank", url]:
            loads = len(self.events_of("Page.loadEventFired"))
            self.call("Page.navigate", url=address)
            while len(self.events_of("Page.loadEventFired")) == loads:
                self._events.append(self._receive())
        self.settle()

    def settle(self) -> None:
        """Waits for a change to be laid out, seen by the page's observers, and painted."""
        for _ in range(3):
            self.evaluate(NEXT_FRAME)

    def screenshot(self, png: Path) -> None:
        """Of the whole page."""
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        png.write_bytes(base64.b64decode(shot["data"]))

    def requested_urls(self) -> list[str]:
        return [event["request"]["url"] for event in self.events_of("Network.requestWillBeSent")]

    def press(self, key: str) -> None:
        for kind in ["rawKeyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, key=key)
        self.settle()

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)
        self.settle()


@contextmanager
def open_page(profile: Path) -> Iterator[Page]:
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        sys.exit("Chromium is not on PATH. On Debian: apt-get install chromium")
    # Chromium refuses to start its sandbox as root.
    flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
    # The pipe is file descriptors 3 and 4.
    redirect = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    command = [*redirect, program, *flags, f"--user-data-dir={profile}"]
    # Closing the pipe ends Chromium.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Page(process)
        except RuntimeError:
            process.kill()
            raise
