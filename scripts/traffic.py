"""Clients that upload to a server and read from it at the same time. A request that fails ends the script."""

import http.client
import itertools
import json
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlencode

from serving import MOST_PUT_OFF, was_put_off
from simulated_lab import Lab, Run

PROJECT = "/api/v1/projects/default"
CLIENTS = 16
# Of each kind.
READS_A_SECOND = 10
INBOX_PAGE = 50
PATIENCE_SECONDS = 600


class Client:
    """It keeps its connection. An upload that is told to wait is sent again, as is a read that timed out."""

    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=PATIENCE_SECONDS)
        self.put_off = 0

    def ask(self, path: str, body: bytes | None = None) -> bytes:
        asked_at = time.monotonic()
        self.connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
        answer = self.connection.getresponse()
        content = answer.read()
        is_upload_put_off = answer.status == 503 and path.endswith("/uploads")
        if (is_upload_put_off or was_put_off(answer.status, asked_at)) and self.put_off < MOST_PUT_OFF:
            self.put_off += 1
            time.sleep(int(answer.headers["Retry-After"]))
            return self.ask(path, body)
        if answer.status != 200:
            sys.exit(f"{path} was answered {answer.status}: {content[:1000]!r}")
        return content

    def close(self) -> None:
        self.connection.close()


def questions(lab: Lab, incidents: int) -> dict[str, Callable[[random.Random], str]]:
    """For each kind of read, what draws its next path."""

    def series(draw: random.Random) -> str:
        return f"{PROJECT}/series?{urlencode({'benchmark': draw.choice(lab.benchmarks)})}"

    def search(draw: random.Random) -> str:
        """From one part of a name, which thousands have, to all three."""
        words = draw.sample(draw.choice(lab.benchmarks).split("/"), draw.randint(1, 3))
        return f"{PROJECT}/search?{urlencode({'q': ' '.join(words)})}"

    def inbox(draw: random.Random) -> str:
        return f"{PROJECT}/inbox?limit={INBOX_PAGE}&offset={draw.randrange(0, incidents, INBOX_PAGE)}"

    return {"series": series, "search": search, "inbox": inbox, "/healthz (baseline)": lambda _: "/healthz"}


@dataclass(frozen=True)
class Load:
    """Each list has the seconds of one kind of request."""

    samples_a_second: float
    put_off: int
    waits: dict[str, list[float]]


class Traffic:
    def __init__(self, url: str, lab: Lab) -> None:
        self.url, self.lab = url, lab
        self.acknowledged: list[Run] = []
        self._numbers = itertools.count()

    def next_run(self) -> Run:
        return self.lab.run(next(self._numbers))

    def upload(self, client: Client) -> None:
        run = self.next_run()
        receipt = json.loads(client.ask(f"{PROJECT}/uploads", self.lab.body(run)))
        if receipt["samples"] != len(self.lab.benchmarks):
            sys.exit(f"{run} was not stored whole: {receipt}")
        self.acknowledged.append(run)

    def load(self, seconds: float, rate: float | None, incidents: int) -> Load:
        """Uploads `rate` samples a second, or as many as the server takes, while the readers ask."""
        start, samples = time.perf_counter(), len(self.lab.benchmarks)
        put_off: list[int] = []

        def repeat(request: Callable[[Client], object], first: float, gap: float) -> list[float]:
            """A wait counts from when the request was due, so a stall also counts for those behind it."""
            waits: list[float] = []
            with closing(Client(self.url)) as client:
                while True:
                    now = time.perf_counter()
                    due = start + first + gap * len(waits) if gap else now
                    if max(due, now) >= start + seconds and (waits or first >= seconds):
                        put_off.append(client.put_off)
                        return waits
                    time.sleep(max(0.0, due - now))
                    request(client)
                    waits.append(time.perf_counter() - due)

        def reader(question: Callable[[random.Random], str], seed: int) -> list[float]:
            draw = random.Random(seed)
            gap = 1 / READS_A_SECOND
            return repeat(lambda client: client.ask(question(draw)), draw.random() * gap, gap)

        gap, kinds = samples / rate if rate else 0.0, questions(self.lab, incidents)
        with ThreadPoolExecutor(CLIENTS + len(kinds)) as pool:
            uploaders = [pool.submit(repeat, self.upload, gap * it, gap * CLIENTS) for it in range(CLIENTS)]
            readers = {kind: pool.submit(reader, kinds[kind], seed) for seed, kind in enumerate(kinds)}
            uploads = [wait for uploader in uploaders for wait in uploader.result()]
            elapsed = max(seconds, time.perf_counter() - start)
            waits = {kind: it.result() for kind, it in readers.items()}
        return Load(len(uploads) * samples / elapsed, sum(put_off), {**waits, "upload": uploads})
