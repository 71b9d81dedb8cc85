#!/usr/bin/env python3
"""Prints what `stepwatch run` adds to each run of a tiny program, beside `hyperfine -N`."""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from programs import positive, print_table


@dataclass(frozen=True)
class PerRun:
    """In seconds."""

    elapsed: float
    """The tool's whole life, divided by its runs."""
    reported: float
    """The mean of the times that it gave the program."""


def elapsed(command: list[str | Path]) -> float:
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, encoding="utf-8")
    if finished.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{finished.stderr}")
    return time.perf_counter() - start


def by_stepwatch(binary: Path, program: str, runs: int, scratch: Path) -> PerRun:
    """Two variants, so that the comparison at the end is paid for too."""
    benchfile, table = scratch / "bench.yaml", scratch / f"{time.time_ns()}.csv"
    benchfile.write_text(json.dumps({"variants": {"a": program, "b": program}, "runs": runs, "warmup": 0}))
    seconds = elapsed([binary, "run", benchfile, "--out", table])
    rows = [line.split(",") for line in table.read_text().splitlines()]
    times = [float(row[2]) / 1e9 for row in rows if row[1] == "time"]
    if len(times) != 2 * runs:
        sys.exit(f"stepwatch measured {len(times)} runs of {2 * runs}")
    return PerRun(seconds / len(times), statistics.mean(times))


def by_hyperfine(program: str, runs: int, scratch: Path) -> PerRun:
    export = scratch / "hyperfine.json"
    options = ["-N", "--style=none", f"--runs={runs}", f"--export-json={export}"]
    seconds = elapsed(["hyperfine", *options, program, program])
    times = [it for result in json.loads(export.read_text())["results"] for it in result["times"]]
    return PerRun(seconds / len(times), statistics.mean(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of stepwatch")
    parser.add_argument("--runs", type=positive, default=500, help="of each of two variants")
    parser.add_argument("--repeats", type=positive, default=7, help="the quickest counts")
    arguments = parser.parse_args()
    if shutil.which("hyperfine") is None:
        sys.exit("hyperfine is not on the PATH")

    rows = []
    for name, *words in (["true"], ["echo", "hello"]):
        program = shlex.join([shutil.which(name) or name, *words])
        ours, theirs = [], []
        with tempfile.TemporaryDirectory() as scratch:
            for _ in range(arguments.repeats):
                ours.append(by_stepwatch(arguments.binary.resolve(), program, arguments.runs, Path(scratch)))
                theirs.append(by_hyperfine(program, arguments.runs, Path(scratch)))
        best = [min(repeats, key=lambda it: it.elapsed) for repeats in (ours, theirs)]
        # The lowest time that either tool reports is the nearest to the program's own.
        own = min(it.reported for it in best)
        for tool, cost in zip(["stepwatch", "hyperfine"], best, strict=True):
            figures = {"elapsed": cost.elapsed, "reported": cost.reported, "added": cost.elapsed - own}
            cells = {heading: f"{seconds * 1e3:.3f} ms" for heading, seconds in figures.items()}
            rows.append({"program": " ".join([name, *words]), "tool": tool} | cells)
    print_table("For each run, with start-up, bookkeeping and the final report", rows)


if __name__ == "__main__":
    main()
