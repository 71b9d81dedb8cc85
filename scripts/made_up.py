"""Inputs of any size, written piece by piece so that the script itself stays small."""

import random
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from capped import environment

START_TIME = 1_700_000_000
# Prints one benchmark within 1% of the commit's level.
BENCH = 'echo benchmark,value,unit; echo "parse,$(($(cat level) * (990 + $$ * 7 % 20))),ns"'


def write(file: Path, pieces: Iterable[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as output:
        output.writelines(pieces)


def benchmark_name(number: int, length: int) -> str:
    return f"group{number % 40}/case{number}_".ljust(length, "x")


def go_results(benchmarks: int, samples: int, name_length: int, level: float, seed: int) -> Iterator[str]:
    """Every tenth benchmark is at `level` times its usual time."""
    noise = random.Random(seed)
    yield "goos: linux\npkg: example.com/widget\n"
    for number in range(benchmarks):
        name, usual = benchmark_name(number, name_length).title(), 1000 * (level if number % 10 == 0 else 1)
        for _ in range(samples):
            yield f"Benchmark{name}-8 \t1000\t{noise.gauss(usual, 10):.1f} ns/op\n"


def listing(method: str, instructions: int, constant: int = 8) -> str:
    body = "".join(f"       mov      eax, dword ptr [rdi+{constant * at}]\n" for at in range(instructions))
    size = 3 * instructions + constant
    head = f"; Assembly listing for method {method} (FullOpts)\nG_M1_IG01:\n"
    return f"{head}{body}; Total bytes of code {size}\n\n"


def git(folder: Path, *arguments: str, text: str | None = None) -> str:
    command = ["git", *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment(folder), input=text, text=True)


def repository(folder: Path, commits: int, culprit: int) -> list[str]:
    """Makes the folder a clone in which `BENCH` is 30% slower from the culprit on. Gives the hashes."""

    def commit(number: int) -> str:
        head = f"commit refs/heads/main\ncommitter T <t@example.com> {START_TIME + 60 * number} +0000\n"
        level = f"M 644 inline level\ndata 3\n{130 if number else 100}\n" * (number in (0, culprit))
        return f"{head}data <<END\nChange {number}\nEND\n{level}"

    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "fast-import", "--quiet", text="".join(map(commit, range(commits))))
    git(folder, "reset", "--quiet", "--hard")
    return git(folder, "rev-list", "--reverse", "main").split()


@contextmanager
def forge(reply: Callable[[str], bytes | None] = lambda _: None) -> Iterator[str]:
    """The settings for a forge on loopback that answers each path with `reply`, or else with 404."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = reply(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            try:
                self.wfile.write(body or b"")
            except ConnectionError:
                pass  # A client need not read a reply that is too large.

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        api = f"http://127.0.0.1:{server.server_port}"
        try:
            yield f'[forge]\nkind = "github"\napi = "{api}"\nrepository = "acme/widget"\n'
        finally:
            server.shutdown()
