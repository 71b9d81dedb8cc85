#!/usr/bin/env python3
"""Runs every command at a usual size, and at ten times that along each dimension in turn.

It exits with status 1 if a command fails, or if its CPU time or its memory grows far more than tenfold.
"""

import argparse
import inspect
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from capped import MIB
from programs import Cost, Programs, print_table
from tenfold_workloads import WORKLOADS, Meter

# Sorting and caches take a linear cost somewhat past ten. A quadratic one comes to a hundred.
STEEP = 20
# A shorter time is mostly the start of a process, and noise.
LEAST_SECONDS = 0.02


def measured(stepwatch: Path, workload: Callable[..., None], sizes: dict[str, int]) -> Meter:
    with tempfile.TemporaryDirectory() as folder:
        meter = Meter(stepwatch, Path(folder))
        workload(meter, **sizes)
    return meter


def measured_apart(stepwatch: Path, workload: Callable[..., None], sizes: dict[str, int]) -> Meter:
    """A command's peak memory starts from that of its parent, which large inputs would leave grown."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(measured, stepwatch, workload, sizes).result()


def cpu_growth(usual: Cost, tenfold: Cost) -> float:
    return max(tenfold.cpu_seconds, LEAST_SECONDS) / max(usual.cpu_seconds, LEAST_SECONDS)


def row(command: str, usual: Cost, tenfold: dict[str, Cost]) -> dict[str, str]:
    """With the dimension that costs the most time, and the most memory that any takes."""
    dimension = max(tenfold, key=lambda it: tenfold[it].cpu_seconds)
    return {
        "command": command,
        "CPU s": f"{usual.cpu_seconds:.2f}",
        "MiB": f"{usual.peak_bytes / MIB:.0f}",
        "ten times the": dimension.replace("_", " "),
        "then CPU s": f"{tenfold[dimension].cpu_seconds:.2f}",
        "growth": f"{cpu_growth(usual, tenfold[dimension]):.1f}",
        "then MiB": f"{max(it.peak_bytes for it in tenfold.values()) / MIB:.0f}",
    }


def measure(stepwatch: Path, workload: Callable[..., None], only: list[str], shows_all: bool) -> list[str]:
    """Prints its table, and gives what is wrong."""
    _, *parameters = inspect.signature(workload).parameters.values()
    sizes = {it.name: it.default for it in parameters}
    if not (dimensions := [name for name in sizes if name in only or not only]):
        return []
    usual = measured_apart(stepwatch, workload, sizes)
    grown = {it: measured_apart(stepwatch, workload, sizes | {it: 10 * sizes[it]}) for it in dimensions}

    for name, meter in grown.items():
        # A busy machine can double one time, and seldom does so twice.
        if any(cpu_growth(usual.costs[command], cost) > STEEP for command, cost in meter.costs.items()):
            again = measured_apart(stepwatch, workload, sizes | {name: 10 * sizes[name]})
            for command, cost in again.costs.items():
                meter.costs[command] = min(meter.costs[command], cost, key=lambda it: it.cpu_seconds)

    rows, problems = [], []
    for command, cost in usual.costs.items():
        costs = {name: meter.costs[command] for name, meter in grown.items()}
        rows += [row(command, cost, it) for it in ([{k: costs[k]} for k in costs] if shows_all else [costs])]
        for name, tenfold in costs.items():
            growths = {"CPU time": cpu_growth(cost, tenfold), "memory": tenfold.peak_bytes / cost.peak_bytes}
            steep = {what: growth for what, growth in growths.items() if growth > STEEP}
            problems += [f"{command}: {what} grows {it:.0f}-fold with {name}" for what, it in steep.items()]
    for name, meter in {"none": usual, **grown}.items():
        problems += [f"{command}, with more of {name}: {why}" for command, why in meter.failures.items()]
    described = ", ".join(f"{name.replace('_', ' ')} {size:,}" for name, size in sizes.items())
    print_table(f"{workload.__name__}: {described}", rows)
    return [f"{workload.__name__}, {problem}" for problem in problems]


def main() -> None:
    names = [workload.__name__ for workload in WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", action="append", choices=names, help="only this one; repeatable")
    parser.add_argument("--dimension", action="append", default=[], help="likewise, such as points")
    parser.add_argument("--all", action="store_true", help="show every dimension, not only the costliest")
    Programs.add_option(parser)
    arguments = parser.parse_args()

    stepwatch = Programs.find_or_build(arguments.binaries, Path()).binaries / "stepwatch"
    problems = []
    for workload in WORKLOADS:
        if workload.__name__ in (arguments.workload or names):
            problems += measure(stepwatch, workload, arguments.dimension, arguments.all)
    if problems:
        sys.exit("\n" + "\n".join(problems))
    print(f"\nNo command failed, and none grew more than {STEEP}-fold.")


if __name__ == "__main__":
    main()
