#!/usr/bin/env python3
"""Reads every sample of harness output, and checks it against the expect file beside it."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from programs import Programs

EXPECT = ".expect.json"

# Rows named "NAME - unit", which the expected count takes for benchmarks and lets a reader fold into NAME.
FOLDED_ROWS = {"data.js": 2}

# An expect file spells a unit as the harness does. These are the base unit and the factor to it.
BASE_UNITS = {
    "byte": ("B", 1.0),
    "bytes": ("B", 1.0),
    "cycles/iter": ("cycles", 1.0),
    "Ir": ("instructions", 1.0),
    "Megabytes": ("B", 1e6),
    "ops/sec": ("ops/s", 1.0),
    "ops/ms": ("ops/s", 1e3),
}


@dataclass
class Tally:
    read: int = 0
    refused: int = 0
    wrong_values: int = 0
    wrong_counts: int = 0


def identity(measurement: Any) -> str:
    return " ".join([measurement["benchmark"], *measurement["config"].values()])


def is_in_unit(measurement: Any, unit: str) -> bool:
    if unit == "ns":
        return bool(measurement["metric"] == "time" and measurement["unit"] == "ns")
    # A count has no unit, so the expect file gives the name of its metric.
    return bool(unit == measurement["unit"] or unit.lower() == measurement["metric"].lower())


def agrees(measurement: Any, spot: Any) -> bool:
    unit, factor = BASE_UNITS.get(spot["unit"], (spot["unit"], 1.0))
    return (
        all(part in identity(measurement) for part in spot["name_contains"])
        and is_in_unit(measurement, unit)
        and math.isclose(measurement["value"], spot["value"] * factor, rel_tol=1e-6)
        and len(measurement["samples"]) == (spot["samples"] or 1)
    )


def check_samples(programs: Programs, formats: Path) -> Tally:
    """Prints what is wrong."""
    tally = Tally()
    for expect in sorted(formats.glob(f"*/*{EXPECT}")):
        sample = expect.with_name(expect.name.removesuffix(EXPECT))
        name = sample.relative_to(formats)
        command: list[str | Path] = [programs.binaries / "stepwatch", "read", sample, "--json"]
        finished = subprocess.run(command, cwd=programs.scratch, capture_output=True, encoding="utf-8")
        if finished.returncode != 0:
            print(f"{name}: {finished.stderr.strip()}")
            tally.refused += 1
            continue
        tally.read += 1
        measurements = json.loads(finished.stdout)["measurements"]
        expected = json.loads(expect.read_text(encoding="utf-8"))
        for spot in expected["spot"]:
            if not any(agrees(measurement, spot) for measurement in measurements):
                print(f"{name}: nothing was read as {spot}")
                tally.wrong_values += 1
        count = len(set(map(identity, measurements)))
        expected_count = expected["benchmarks"] - FOLDED_ROWS.get(sample.name, 0)
        if count != expected_count:
            print(f"{name}: {count} benchmarks, not {expected_count}")
            tally.wrong_counts += 1
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", type=Path, help="the folder with a folder of samples for each harness")
    Programs.add_option(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        tally = check_samples(programs, arguments.formats.resolve())
    print(tally)
    if tally.refused or tally.wrong_values or tally.wrong_counts or not tally.read:
        sys.exit(1)


if __name__ == "__main__":
    main()
