"""What a check of a limit is made of: a folder, commands under caps, and what they must say."""

import gzip
import json
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import made_up
from capped import MIB, Caps, capped_server, cost_so_far, run_capped
from serving import Server

# It packs almost as well as one repeated byte.
BLANK_LINE = b" " * (MIB // 4) + b"\n"


class Broken(Exception):
    pass


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Broken(f"{what} is {str(found)[:300]}, not {str(expected)[:300]}")


class Trial:
    def __init__(self, stepwatch: Path, folder: Path, caps: Caps) -> None:
        self.stepwatch, self.folder, self.caps = stepwatch, folder, caps
        self.variables: dict[str, str] = {}
        self.peak_bytes = 0

    def write(self, name: str, *parts: str | Iterable[str]) -> None:
        pieces = (piece for part in parts for piece in ([part] if isinstance(part, str) else part))
        made_up.write(self.folder / name, pieces)

    def pad(self, name: str, size: int, filler: str = " ") -> None:
        """Brings a file to exactly this size."""
        with (self.folder / name).open("a") as file:
            file.writelines(filled(filler, size - file.tell()))

    def write_gzip(self, name: str, head: bytes, filler: bytes, mebibytes: int) -> None:
        """Members may follow each other, which saves compressing gigabytes."""
        member = gzip.compress(filler * (4 * MIB // len(filler)))
        with (self.folder / name).open("wb") as file:
            file.writelines([gzip.compress(head), *[member] * (mebibytes // 4)])

    def ends(self, arguments: str, status: int, says: str = "", stdin: int = subprocess.DEVNULL) -> Path:
        """`says` must be on standard error. Gives the file that has standard output."""
        command, output = [str(self.stepwatch), *shlex.split(arguments)], self.folder / ".output"
        ending = run_capped(
            command, self.folder, self.caps, output=output, stdin=stdin, variables=self.variables
        )
        self.peak_bytes = max(self.peak_bytes, ending.cost.peak_bytes)
        if ending.status != status or says not in " ".join(ending.errors.split()):
            raise Broken(f"`{arguments[:120]}` should give status {status} and say {says!r}, but: {ending}")
        if len(ending.errors) > 20_000:
            raise Broken(f"`{arguments[:120]}` says too much to be read: {ending}")
        return output

    def json(self, arguments: str, says: str = "") -> Any:
        return json.loads(self.ends(f"--json {arguments}", 0, says).read_bytes())

    def passes(self, arguments: str, says: str = "") -> None:
        self.ends(arguments, 0, says)

    def refuses(self, arguments: str, says: str) -> None:
        self.ends(arguments, 2, says)

    def refuses_endless(self, arguments: str, shell_line: str, says: str) -> None:
        """The shell line writes its standard input, and ends with the pipe."""
        with subprocess.Popen(
            ["sh", "-c", shell_line], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as source:
            assert source.stdout
            self.ends(arguments, 2, says, source.stdout.fileno())

    def server(self, *flags: str) -> AbstractContextManager[Server]:
        return capped_server(self.stepwatch, self.folder, self.caps, *flags)

    def expect_alive(self, server: Server) -> None:
        server.api("/projects")
        self.peak_bytes = max(self.peak_bytes, cost_so_far(server, 0).peak_bytes)


def filled(text: str, size: int) -> Iterator[str]:
    """The text over and over, to exactly this size."""
    block = text * (MIB // len(text))
    for start in range(0, size, len(block)):
        yield block[: size - start]


@dataclass(frozen=True)
class Limit:
    check: Callable[[Trial], None]
    caps: Caps
    is_quick: bool


LIMITS: list[Limit] = []


def limit(
    *,
    mebibytes: int = 256,
    seconds: int = 60,
    wall_seconds: int = 900,
    file_mebibytes: int = 256,
    quick: bool = True,
) -> Callable[[Callable[[Trial], None]], None]:
    """Lists a check, with the caps on each of its commands. `seconds` are of CPU time."""
    caps = Caps(mebibytes * MIB, seconds, wall_seconds, file_mebibytes * MIB)
    return lambda check: LIMITS.append(Limit(check, caps, quick))
