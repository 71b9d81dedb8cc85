"""A table of real runs with made-up wall times, since a busy machine can give the real ones any shape."""

import csv
import random
from collections.abc import Callable
from pathlib import Path

FAST_NANOSECONDS, SLOW_NANOSECONDS = 2e8, 8e8


def state_times(table: Path, copy: Path, counter: str, is_slow: Callable[[float], bool]) -> None:
    """`table` is from `stepwatch run`. A run's value of the metric `counter` decides its time."""
    with table.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    slow = {row["run"] for row in rows if row["metric"] == counter and is_slow(float(row["value"]))}
    noise = random.Random(1)
    for row in (row for row in rows if row["metric"] == "time"):
        level = SLOW_NANOSECONDS if row["run"] in slow else FAST_NANOSECONDS
        row["value"] = str(round(level * noise.gauss(1, 0.05)))
    with copy.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
