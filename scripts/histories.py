"""Reads the plain history tables that comparisons use: one row a point, each series in order."""

import csv
from collections import defaultdict
from pathlib import Path


def column_by_benchmark(history: Path, column: str) -> dict[str, list[str]]:
    cells = defaultdict(list)
    with history.open(newline="", encoding="utf-8") as table:
        rows = csv.reader(table)
        header = next(rows)
        benchmark, wanted = header.index("benchmark"), header.index(column)
        for row in rows:
            cells[row[benchmark]].append(row[wanted])
    return cells


def values_by_benchmark(history: Path) -> dict[str, list[float]]:
    return {name: list(map(float, cells)) for name, cells in column_by_benchmark(history, "value").items()}
