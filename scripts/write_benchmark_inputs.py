#!/usr/bin/env python3
"""Writes the seeded inputs of benchmarks/commands.yaml."""

import argparse
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure_codediff import Corpus, write_corpus
from programs import Programs, positive

POINTS = 250
SAMPLES = 20
METHODS_FOR_EACH_SERIES = 20


def write_results(folder: Path, series: int) -> None:
    """Two sides for `compare`. Every tenth benchmark is slower on the second."""
    draw = random.Random(1)
    for side, slowdown in [("base", 1.0), ("diff", 1.2)]:
        rows = ["benchmark,value,unit\n"]
        for index in range(series):
            level = (100 + index) * (slowdown if index % 10 == 0 else 1)
            rows += [f"case{index},{level * draw.gauss(1, 0.02):.3f},ns\n" for _ in range(SAMPLES)]
        (folder / f"{side}.csv").write_text("".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where they go; it must not exist")
    Programs.add_option(parser)
    parser.add_argument("--series", type=positive, default=2000, help="sets the size of every input")
    arguments = parser.parse_args()
    folder, series = arguments.folder, arguments.series
    if folder.exists():
        parser.error(f"{folder} exists; remove it first")

    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        # A repository of its own, or the commands would read this one's history and slow down as that grows.
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        for kind in ("steps", "pool"):
            shutil.move(
                programs.simulate(kind, series, POINTS, seed=1) / "history.csv", folder / f"{kind}.csv"
            )
    write_results(folder, series)
    corpus = Corpus("5% changed", 0.05, has_addresses=True, files=16)
    write_corpus(folder, corpus, series * METHODS_FOR_EACH_SERIES)


if __name__ == "__main__":
    main()
