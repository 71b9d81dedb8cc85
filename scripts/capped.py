"""Runs stepwatch under caps on its memory, its time and the size of its files. It needs Linux."""

import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from programs import Cost
from serving import Server, running_server

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
# No store, server, forge or CI job of the caller may reach a command.
SET_ASIDE = ("STEPWATCH_", "GIT", "CI_")


@dataclass(frozen=True)
class Caps:
    """The wall time only ends a hang, so it can be long enough for the busiest machine."""

    memory: int
    cpu_seconds: int
    wall_seconds: int
    file_bytes: int = 8 * GIB

    def apply(self, process: int = 0) -> None:
        # Unlike the address space, this leaves out what the allocator only reserves.
        resource.prlimit(process, resource.RLIMIT_DATA, (self.memory, self.memory))
        resource.prlimit(process, resource.RLIMIT_FSIZE, (self.file_bytes, self.file_bytes))
        resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))

    def apply_to_command(self) -> None:
        self.apply()
        # The first limit sends SIGXCPU, which says why it ended.
        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_seconds, self.cpu_seconds + 1))


@dataclass(frozen=True)
class Ending:
    """`status` is None where the wall time ran out, and negative after a signal."""

    status: int | None
    errors: str
    cost: Cost

    def __str__(self) -> str:
        if self.status is None:
            return f"still running after {self.cost.wall_seconds:.0f} s"
        how = f"status {self.status}" if self.status >= 0 else signal.Signals(-self.status).name
        return f"{how}: {self.errors.strip()[-400:]}"


def environment(folder: Path) -> dict[str, str]:
    """A fixed number of threads, so that neither stacks nor CPU times depend on the number of cores."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(SET_ASIDE)}
    threads = {"RAYON_NUM_THREADS": "1", "TOKIO_WORKER_THREADS": "2"}
    own = {"XDG_CACHE_HOME": str(folder / ".cache"), "TMPDIR": str(folder)}
    git = {"GIT_CEILING_DIRECTORIES": str(folder.parent), "GIT_CONFIG_GLOBAL": os.devnull}
    return kept | threads | own | git


def run_capped(
    command: list[str],
    folder: Path,
    caps: Caps,
    *,
    output: Path = Path(os.devnull),
    stdin: int = subprocess.DEVNULL,
    variables: Mapping[str, str] | None = None,
) -> Ending:
    """The cost includes its children. Peak memory never reads below this script's own."""
    with tempfile.TemporaryFile() as errors, output.open("wb") as printed:
        start = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment(folder), **(variables or {})},
            stdin=stdin,
            stdout=printed,
            stderr=errors,
            start_new_session=True,
            preexec_fn=caps.apply_to_command,
        )
        is_late = False
        try:
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                if is_late := time.monotonic() - start > caps.wall_seconds:
                    os.killpg(process.pid, signal.SIGKILL)
                time.sleep(0.005)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        _, status, usage = ended
        process.returncode = os.waitstatus_to_exitcode(status)
        cost = Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * KIB)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - MIB))
        return Ending(None if is_late else process.returncode, errors.read().decode(errors="replace"), cost)


@contextmanager
def capped_server(stepwatch: Path, folder: Path, caps: Caps, *flags: str) -> Iterator[Server]:
    with running_server(stepwatch, folder, *flags, environment=environment(folder)) as server:
        assert server.process
        caps.apply(server.process.pid)
        yield server


def cost_so_far(server: Server, wall_seconds: float) -> Cost:
    assert server.process
    folder = Path(f"/proc/{server.process.pid}")
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    peak = (folder / "status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(wall_seconds, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) * KIB)
