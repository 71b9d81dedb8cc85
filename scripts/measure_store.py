#!/usr/bin/env python3
"""Measures the store: one more run on a short and on a long history, and the import of a large one.

The baselines, in the same run, are `detect` on the whole history and a SQLite table with a row per sample.
"""

import argparse
import csv
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from programs import Cost, Programs, median_cost, positive, print_table

Row = dict[str, str]


def describe(work: str, cost: Cost) -> Row:
    return {
        "work": work,
        "wall s": f"{cost.wall_seconds:.3f}",
        "CPU s": f"{cost.cpu_seconds:.2f}",
        "peak MB": f"{cost.peak_bytes / 1e6:.0f}",
    }


def read_rows(table: Path) -> Iterator[Row]:
    with table.open(newline="") as file:
        yield from csv.DictReader(file)


def split(history: Path, commits: int, later: int) -> tuple[Path, list[tuple[Path, list[str]]]]:
    """A table of the first commits, and for each of some later ones a run's table and its flags."""
    times = sorted({row["time"] for row in read_rows(history)})
    past = history.with_name(f"first-{commits}.csv")
    runs: dict[str, list[Row]] = {moment: [] for moment in times[commits : commits + later]}
    with past.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(next(read_rows(history))))
        writer.writeheader()
        for row in read_rows(history):
            if row["time"] < times[commits]:
                writer.writerow(row)
            elif row["time"] in runs:
                runs[row["time"]].append(row)
    uploads = []
    for number, rows in enumerate(runs.values()):
        path = history.with_name(f"run-{commits}-{number}.csv")
        path.write_text("benchmark,value\n" + "".join(f"{row['benchmark']},{row['value']}\n" for row in rows))
        cpu = [f"--fact=cpu={rows[0]['fact.cpu']}"] if "fact.cpu" in rows[0] else []
        uploads.append((path, [f"--commit={rows[0]['commit']}", f"--time={rows[0]['time']}", *cpu]))
    return past, uploads


def row_per_sample(past: Path, run: Path, database: Path) -> list[Row]:
    """The plain layout, clustered by series as analysis needs it. Only the database's own work is timed."""
    series: dict[str, int] = {}
    commits: dict[str, int] = {}
    connection = sqlite3.connect(database)
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE samples (series INTEGER, run INTEGER, number INTEGER, value REAL,"
        " PRIMARY KEY (series, run, number)) WITHOUT ROWID"
    )
    insert = "INSERT INTO samples VALUES (?, ?, 0, ?)"
    with connection:
        keyed = (
            (
                series.setdefault(row["benchmark"], len(series)),
                commits.setdefault(row["commit"], len(commits)),
                float(row["value"]),
            )
            for row in read_rows(past)
        )
        connection.executemany(insert, keyed)
    connection.close()
    samples = [(series[row["benchmark"]], len(commits), float(row["value"])) for row in read_rows(run)]
    start = time.perf_counter()
    with sqlite3.connect(database) as connection:
        connection.executemany(insert, samples)
    connection.close()
    stored = time.perf_counter()
    count, _ = sqlite3.connect(database).execute("SELECT count(*), sum(value) FROM samples").fetchone()
    seconds = {"store one run": stored - start, "only scan the samples": time.perf_counter() - stored}
    size = f"{database.stat().st_size / count:.1f} bytes a sample"
    return [
        {"work": f"a row per sample ({size}): {work}", "wall s": f"{wall:.3f}", "CPU s": "", "peak MB": ""}
        for work, wall in seconds.items()
    ]


def one_more_run(programs: Programs, kind: str, series: int, points: int, repeats: int) -> None:
    history = programs.simulate(kind, series, max(50, points + repeats), seed=1) / "history.csv"
    rows = []
    for commits in [10, points]:
        past, uploads = split(history, commits, repeats)
        store = f"--db={past.with_suffix('.db')}"
        programs.time("ingest", past, store)
        programs.time("analyze", store)
        costs = [
            (programs.time("ingest", run, *flags, store), programs.time("analyze", store, "--json"))
            for run, flags in uploads
        ]
        rows.append(describe(f"ingest onto {commits:,} commits", median_cost([it[0] for it in costs])))
        rows.append(describe("analyze after it", median_cost([it[1] for it in costs])))
    rows.append(describe("analyze with nothing new", programs.time("analyze", store, "--json")))
    rows.append(describe("detect on the whole history", programs.time("detect", past, "--json")))
    rows += row_per_sample(past, uploads[0][0], history.with_name("plain.db"))
    print_table(f"One run of {series:,} benchmarks, simulated {kind}, {os.cpu_count()} cores", rows)
    shutil.rmtree(history.parent)


def large_import(programs: Programs, kind: str, series: int, points: int) -> None:
    folder = programs.simulate(kind, series, points, seed=1)
    database = folder / "history.db"
    rows = [
        describe("ingest", programs.time("ingest", folder / "history.csv", f"--db={database}")),
        describe("first analyze", programs.time("analyze", f"--db={database}", "--json")),
    ]
    size = sum(path.stat().st_size for path in folder.glob("history.db*")) / (series * points)
    print_table(
        f"Import of {series:,} x {points:,}, simulated {kind}: {size:.1f} bytes a sample stored", rows
    )
    shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "--kind", choices=["quiet", "steps", "pool"], default="steps", help="what to simulate"
    )
    parser.add_argument("--series", type=int, default=5000, help="benchmarks of one run; 0 leaves that out")
    parser.add_argument("--points", type=positive, default=1000, help="commits of the long history")
    parser.add_argument("--repeats", type=positive, default=7, help="runs to add; the median counts")
    parser.add_argument(
        "--import-series", type=int, default=100_000, help="needs 8 GB of disk for 100,000; 0 leaves it out"
    )
    Programs.add_option(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        if arguments.series:
            one_more_run(programs, arguments.kind, arguments.series, arguments.points, arguments.repeats)
        if arguments.import_series:
            large_import(programs, arguments.kind, arguments.import_series, arguments.points)


if __name__ == "__main__":
    main()
