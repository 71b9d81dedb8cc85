#!/usr/bin/env python3
"""Measures how the time and memory of `stepwatch detect` grow with ten times the series, or the length.

Memory is the whole process's peak. It never reads below this script's own, about 15 MB, which a child
starts with; so bytes a point mean little under a million points.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from programs import Cost, Programs, positive, print_table


def describe(series: int, points: int, cost: Cost, base: Cost) -> dict[str, str]:
    return {
        "series x points": f"{series:,} x {points:,}",
        "wall s": f"{cost.wall_seconds:.2f}",
        "CPU s": f"{cost.cpu_seconds:.2f}",
        "CPU / wall": f"{cost.cpu_seconds / cost.wall_seconds:.2f}",
        "wall growth": f"{cost.wall_seconds / base.wall_seconds:.1f}x",
        "CPU growth": f"{cost.cpu_seconds / base.cpu_seconds:.1f}x",
        "peak MB": f"{cost.peak_bytes / 1e6:.1f}",
        "bytes a point": f"{cost.peak_bytes / (series * points):.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "--kind", choices=["quiet", "steps", "pool"], default="steps", help="what to simulate"
    )
    parser.add_argument("--series", type=positive, default=1000, help="series of the smallest history")
    parser.add_argument("--points", type=positive, default=1000, help="points in each of them")
    parser.add_argument("--seed", type=int, default=1, help="of the simulation")
    parser.add_argument("--repeats", type=positive, default=3, help="runs of each size; the median counts")
    Programs.add_option(parser)
    arguments = parser.parse_args()

    sizes = [
        (arguments.series * wider, arguments.points * longer) for wider, longer in [(1, 1), (10, 1), (1, 10)]
    ]
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        for series, points in sizes:
            folder = programs.simulate(arguments.kind, series, points, arguments.seed)
            costs.append(programs.time_detect(folder / "history.csv", arguments.repeats))
            shutil.rmtree(folder)
    rows = [describe(*size, cost, costs[0]) for size, cost in zip(sizes, costs, strict=True)]
    print_table(f"stepwatch detect on simulated {arguments.kind}, {os.cpu_count()} cores", rows)


if __name__ == "__main__":
    main()
