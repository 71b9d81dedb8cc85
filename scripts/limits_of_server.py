"""The limits of `stepwatch serve`, and of the commands that use one."""

import gzip
import http.client
import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

import made_up
from capped import MIB
from limit_trials import Trial, expect, limit
from serving import Server

UPLOADS = "/projects/default/uploads"
STORED, UNREADABLE = (200, ""), (400, "bad_request")
TOO_LARGE, REFUSED = (413, "too_large"), (422, "refused")


def upload(size: int = 0, **fields: Any) -> bytes:
    run = {"commit": "c1", "measurements": [{"benchmark": "parse", "samples": [1]}], **fields}
    return json.dumps({"runs": [run]}).encode().ljust(size)


def post(server: Server, route: str, body: bytes, encoding: str = "identity") -> tuple[int, str]:
    """The status, and the error's code."""
    headers = {"Content-Type": "application/json", "Content-Encoding": encoding}
    with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=900)) as connection:
        connection.request("POST", f"/api/v1{route}", body, headers)
        answer = connection.getresponse()
        return answer.status, "" if answer.status < 300 else json.load(answer)["error"]["code"]


def check_bodies(trial: Trial, size: int, *flags: str) -> None:
    with trial.server(*flags) as server:
        for more, answer in [(0, STORED), (1, TOO_LARGE)]:
            expect("a plain body", post(server, UPLOADS, upload(size + more)), answer)
            expect(
                "a packed one", post(server, UPLOADS, gzip.compress(upload(size + more), 1), "gzip"), answer
            )
        bomb = gzip.compress(b" " * 4 * MIB) * 1024
        expect("a bomb", post(server, UPLOADS, bomb, "gzip"), TOO_LARGE)
        trial.expect_alive(server)


@limit()
def an_upload_of_max_body(trial: Trial) -> None:
    check_bodies(trial, 2 * MIB, "--max-body=2MiB")


@limit(mebibytes=1024, quick=False)
def an_upload_of_128_mib(trial: Trial) -> None:
    check_bodies(trial, 128 * MIB)


@limit(mebibytes=1536, seconds=300, quick=False)
def an_uploaded_run_of_10_million_samples(trial: Trial) -> None:
    start, end = upload().split(b"[1]")
    with trial.server() as server:
        # A repeat takes the most memory, and the last fills a body.
        for count, answer in [(10**7, STORED), (10**7, STORED), (10**7 + 1, REFUSED), (63 * MIB, REFUSED)]:
            body = b"".join([start, b"[1", b",1" * (count - 1), b"]", end])
            expect(f"the answer to {count} samples", post(server, UPLOADS, body), answer)
        server.await_analysis()
        trial.expect_alive(server)


@limit()
def the_parts_of_a_request(trial: Trial) -> None:
    def labels(count: int, length: int) -> dict[str, str]:
        return {f"k{it:02}": "v" * length for it in range(count)}

    triage = json.dumps({"ids": [1], "note": "x"}).encode()
    facts = labels(1, MIB - 200)
    sides = {"runs": [{"measurements": [{"benchmark": "parse", "samples": [1] * 1_400_000}]}]}
    cases = [
        ("60 keys", UPLOADS, upload(config=labels(60, 30)), STORED),
        ("90 keys", UPLOADS, upload(config=labels(90, 1)), REFUSED),
        ("a config of 8,000 bytes", UPLOADS, upload(config=labels(1, 8000)), STORED),
        ("one of 8,400", UPLOADS, upload(config=labels(1, 8400)), REFUSED),
        ("64 MiB of facts", UPLOADS, upload(facts=facts, fact_sets=[{}] * 63), STORED),
        ("more facts", UPLOADS, upload(facts=facts, fact_sets=[{}] * 64), REFUSED),
        ("a name of 200 bytes", f"/projects/{'p' * 200}/uploads", upload(), STORED),
        ("a longer one", f"/projects/{'p' * 201}/uploads", upload(), UNREADABLE),
        ("a body of 1 MiB", "/projects/default/triage", triage.ljust(MIB), REFUSED),
        ("a larger one", "/projects/default/triage", triage.ljust(MIB + 1), TOO_LARGE),
        ("endless nesting", UPLOADS, b'{"runs": ' + b"[" * MIB, UNREADABLE),
        (
            "a large side",
            "/projects/default/comparisons",
            json.dumps({"base": sides, "diff": sides}).encode(),
            REFUSED,
        ),
    ]
    with trial.server() as server:
        for what, route, body, answer in cases:
            expect(what, post(server, route, body), answer)
        trial.expect_alive(server)


@limit()
def a_page_of_1000_items(trial: Trial) -> None:
    trial.write("go.txt", made_up.go_results(1001, 1, 10, 1, seed=1))
    with trial.server() as server:
        trial.passes(f"ingest go.txt --commit c1 --server {server.url}")
        server.await_analysis()
        for query, count in [
            ("", 100),
            ("limit=1000", 1000),
            ("limit=1001", 1000),
            (f"offset={2**64 - 1}", 0),
        ]:
            page = server.api(f"/projects/default/search?{query}")
            expect(f"the page `{query}`", (len(page["items"]), page["total"]), (count, 1001))


@limit(mebibytes=512, seconds=300, quick=False)
def a_history_over_16_mib_goes_in_parts(trial: Trial) -> None:
    rows = (f"case{it % 1000},c{it // 1000},{100 + it * 7 % 13 / 9}\n" for it in range(1_000_000))
    trial.write("history.csv", "benchmark,commit,value\n", rows)
    with trial.server("--max-body=17MiB") as server:
        expect("the samples", trial.json(f"ingest history.csv --server {server.url}")["samples"], 1_000_000)
        trial.expect_alive(server)


def connect(server: Server, sent: bytes) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port or 0), timeout=120)
    connection.sendall(sent)
    return connection


def head(server: Server, length: int) -> bytes:
    lines = [f"POST /api/v1{UPLOADS} HTTP/1.1", f"Host: {urlsplit(server.url).netloc}"]
    return "\r\n".join(
        [*lines, "Content-Type: application/json", f"Content-Length: {length}", "", ""]
    ).encode()


@limit(quick=False)
def a_client_that_pauses_for_30_or_75_seconds(trial: Trial) -> None:
    def answer(start: bytes, pause: int, rest: bytes) -> bytes:
        with connect(server, start) as connection:
            time.sleep(pause)
            connection.sendall(rest)
            connection.settimeout(8)
            return connection.recv(12)

    with trial.server() as server, ThreadPoolExecutor(4) as pool:
        body = upload()
        start = head(server, len(body))
        cases = [(start, 26, body), (start, 32, b""), (start[:9], 70, start[9:] + body), (start[:9], 77, b"")]
        answers = list(pool.map(lambda case: answer(*case), cases))
        expect("the answers", answers, [b"HTTP/1.1 200", b"HTTP/1.1 408", b"HTTP/1.1 200", b""])


@limit(quick=False)
def a_server_stops_within_25_seconds(trial: Trial) -> None:
    with trial.server() as server, connect(server, head(server, 100)):
        assert server.process
        trial.expect_alive(server)
        server.process.send_signal(signal.SIGTERM)
        expect("the status", server.process.wait(29), 0)


# Short of the 90 s that it would wait by default.
@limit(wall_seconds=80)
def a_client_gives_up_after_its_patience(trial: Trial) -> None:
    trial.variables["STEPWATCH_SERVER_PATIENCE"] = "1s"
    # A port that is bound and not listening refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        trial.refuses(f"incidents --server {url}", url)
