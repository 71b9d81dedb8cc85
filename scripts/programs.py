"""Builds, runs and times the workspace's programs."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Programs:
    """Runs in an empty folder, where neither a stepwatch.toml nor a git repository can alter a figure."""

    binaries: Path
    scratch: Path

    @staticmethod
    def add_option(parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--binaries",
            type=Path,
            metavar="DIR",
            help="use the programs in this folder, and make no release build",
        )

    @classmethod
    def find_or_build(cls, binaries: Path | None, scratch: Path) -> "Programs":
        if binaries is None:
            build = ["cargo", "build", "--release", "--package=stepwatch", "--package=stepwatch-sim"]
            subprocess.run(build, cwd=ROOT, check=True)
        return cls((binaries or TARGET / "release").resolve(), scratch)

    def stepwatch(self, *arguments: str | Path) -> Any:
        """The JSON that a command prints."""
        command = [self.binaries / "stepwatch", *arguments, "--json"]
        finished = subprocess.run(command, cwd=self.scratch, capture_output=True, encoding="utf-8")
        if finished.returncode != 0:
            sys.exit(f"stepwatch {' '.join(map(str, arguments))} failed:\n{finished.stderr}")
        return json.loads(finished.stdout)

    def simulate(self, kind: str, series: int, points: int, seed: int) -> Path:
        """A folder with history.csv and truth.json."""
        folder = self.scratch / f"{kind}-{series}x{points}"
        options = [f"--series={series}", f"--points={points}", f"--seed={seed}", f"--out={folder}"]
        subprocess.run([self.binaries / "stepwatch-sim", kind, *options], check=True)
        return folder

    def time_detect(self, history: Path, repeats: int) -> Cost:
        """The whole process, from its start to its last byte of JSON: the run of median wall time."""
        return median_cost([self.time("detect", history, "--json") for _ in range(repeats)])

    def time(self, *arguments: str | Path) -> Cost:
        return cost_of([self.binaries / "stepwatch", *arguments], self.scratch)


def cost_of(command: Sequence[str | Path], folder: Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_bytes)


def median_cost(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda it: it.wall_seconds)[len(costs) // 2]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def print_table(title: str, rows: list[dict[str, str]]) -> None:
    """As Markdown, with the keys for a header."""
    widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
    header = {name: name for name in widths}
    rule = {name: "-" * width for name, width in widths.items()}
    print(f"\n{title}\n")
    for row in [header, rule, *rows]:
        print("| " + " | ".join(row[name].ljust(width) for name, width in widths.items()) + " |", flush=True)
