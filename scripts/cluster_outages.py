"""Servers are killed and the database restarted under load, and no acknowledged upload is lost."""

import csv
import http.client
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from checks import expect
from cluster import PATIENCE_SECONDS, Machine, eventually, is_served, logged, status_of
from postgres import Postgres
from serving import Server

UPLOADS = "/api/v1/projects/default/uploads"
BENCHMARKS, SAMPLES = ["BenchmarkParse", "BenchmarkRender", "BenchmarkStart"], 3
# Between a client's uploads. Without it the history would grow with the machine's speed.
PAUSE_SECONDS = 0.02


def samples_of(commit: str) -> dict[str, list[int]]:
    draw = random.Random(commit)
    return {name: [draw.randrange(1_000_000, 1_010_000) for _ in range(SAMPLES)] for name in BENCHMARKS}


class Uploader:
    """It posts JSON, and tries again only where the API says that it may."""

    def __init__(self, name: str, server: Server) -> None:
        self.name, self.server, self.failures = name, server, 0
        self.acknowledged: list[str] = []
        self.outcome: Future[None] = Future()

    def keep_uploading(self, stop: threading.Event) -> None:
        while not stop.wait(PAUSE_SECONDS):
            self.send(commit := f"{self.name}-{len(self.acknowledged)}")
            self.acknowledged.append(commit)

    def body(self, commit: str) -> object:
        measured = [{"benchmark": it, "unit": "ns", "samples": all} for it, all in samples_of(commit).items()]
        return {"runs": [{"commit": commit, "config": {"client": self.name}, "measurements": measured}]}

    def send(self, commit: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                status, pause = status_of(self.server, UPLOADS, self.body(commit))
            except (OSError, http.client.HTTPException):
                status, pause = 503, "1"
            if status == 200:
                return
            if status != 503 or pause is None:
                raise SystemExit(f"FAILED: the upload of {commit} got {status}, with Retry-After {pause}")
            self.failures += 1
            time.sleep(int(pause))
        raise SystemExit(f"FAILED: the upload of {commit} was never taken")

    def setbacks(self) -> int:
        return self.failures


class Ingester(Uploader):
    """It runs `stepwatch ingest --server` once for each upload, and leaves the trying again to that."""

    def __init__(self, name: str, server: Server, machine: Machine) -> None:
        super().__init__(name, server)
        self.machine, self.log = machine, machine.folder / f"{name}.log"
        self.log.touch()

    def send(self, commit: str) -> None:
        lines = [f"{name} 1 {it} ns/op\n" for name, all in samples_of(commit).items() for it in all]
        flags = [f"--commit={commit}", f"--config=client={self.name}", "--measured-elsewhere"]
        with self.log.open("a") as log:
            try:
                self.machine.run("ingest", "-", *flags, given="".join(lines), stderr=log)
            except SystemExit as failure:
                raise SystemExit(f"{failure}{self.log.read_text()[-1000:]}") from None

    def setbacks(self) -> int:
        return self.log.read_text().count("trying again")


@contextmanager
def uploading(clients: Sequence[Uploader]) -> Iterator[None]:
    stop = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        for client in clients:
            client.outcome = pool.submit(client.keep_uploading, stop)
        try:
            yield
        finally:
            stop.set()
    for client in clients:
        client.outcome.result()


def each_gains(what: str, clients: Sequence[Uploader], count: Callable[[Uploader], int], least: int) -> None:
    before = {client: count(client) for client in clients}

    def has_gained(client: Uploader) -> bool:
        if client.outcome.done():
            client.outcome.result()
        return count(client) >= before[client] + least

    eventually(what, lambda: all([has_gained(client) for client in clients]))


def go_on(what: str, clients: Sequence[Uploader]) -> None:
    each_gains(what, clients, lambda client: len(client.acknowledged), 5)


@contextmanager
def hindering(clients: Sequence[Uploader]) -> Iterator[None]:
    """Ends once each client has met the outage that begins within."""
    before = {client: client.setbacks() for client in clients}
    yield
    eventually("    its clients meet that", lambda: all(it.setbacks() > before[it] for it in clients))


def expect_unavailable(what: str, server: Server) -> None:
    answers = [status_of(server, path) for path in ["/healthz", "/api/v1/projects/default/inbox"]]
    expect(f"    {what} gives 503 with Retry-After", answers, [(503, "1")] * 2)


def check_outages(machine: Machine, postgres: Postgres) -> None:
    host = machine.within("host").given(STEPWATCH_DB=postgres.new_database())
    token = host.token("admin")
    newcomer = machine.within("newcomer").given(STEPWATCH_DB=postgres.new_database())
    with ExitStack() as stack:
        servers = [stack.enter_context(host.serving(name, token=token)) for name in ["first", "second"]]
        clients: list[Uploader] = []
        for server in servers:
            name = server.log.stem
            clients += [Uploader(f"{name}-json-{number}", server) for number in [1, 2]]
            clients.append(Ingester(f"{name}-ingest", server, machine.client_of(server, token)))

        with uploading(clients):
            go_on("six clients upload to two servers", clients)
            for victim in servers:
                with hindering([client for client in clients if client.server is victim]):
                    expect(f"the {victim.log.stem} server is killed", victim.stop(kill=True), -9)
                go_on("    the other's go on", [client for client in clients if client.server is not victim])
                victim.start()
                go_on("    and all do once it is back", clients)

            for crash in [True, False]:
                with hindering(clients):
                    print("PostgreSQL crashes" if crash else "PostgreSQL is shut down")
                    postgres.stop(crash=crash)
                for server in servers:
                    expect_unavailable(f"the {server.log.stem} server", server)
                if not crash:
                    servers[0].stop(kill=True)
                    servers[0].start()
                    expect_unavailable("a server that starts now", servers[0])
                    late = stack.enter_context(newcomer.serving("late"))
                    expect_unavailable("one whose store is still to be made", late)
                postgres.start()
                go_on("    the uploads go on once it is back", clients)
                expect("    both are healthy", [is_served(it, "/healthz") for it in servers], [True, True])

        eventually("the late server makes its store", lambda: status_of(late, "/healthz")[0] == 200)
        expect("and takes an upload", is_served(late, UPLOADS, clients[0].body("late")))
        # As when an answer is lost, and a balancer picks the other server.
        receipt = servers[1].api("/projects/default/uploads", clients[0].body(clients[0].acknowledged[0]))
        expect("an upload that comes again is known", [receipt["runs"], receipt["samples"]], [[], 0])
        check_export(machine.client_of(servers[0], token), clients)
        servers[1].await_analysis()
        failures = [it for server in servers for it in logged(server) if it.get("status") == 500]
        expect("the analysis catches up, and no request failed", failures, [])


def check_export(reader: Machine, clients: Sequence[Uploader]) -> None:
    rows = csv.DictReader(reader.run("export").splitlines())
    stored = Counter((it["config.client"], it["commit"], it["benchmark"], float(it["value"])) for it in rows)
    sent = Counter(
        (client.name, commit, benchmark, float(value))
        for client in clients
        for commit in client.acknowledged
        for benchmark, values in samples_of(commit).items()
        for value in values
    )
    uploads = sum(len(client.acknowledged) for client in clients)
    expect(f"no sample of the {uploads} acknowledged uploads is lost", list(sent - stored)[:10], [])
    expect("and none is stored twice", list(stored - sent)[:10], [])
