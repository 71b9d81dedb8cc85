"""Checks the store on the reference data, and on a disk that really fills up."""

import csv
import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from programs import Programs

Figures = Iterator[tuple[str, float]]


def export(programs: Programs, database: Path) -> Path:
    table = programs.scratch / f"{database.stem}.csv"
    with table.open("wb") as out:
        subprocess.run(
            [programs.binaries / "stepwatch", "export", f"--db={database}"], stdout=out, check=True
        )
    return table


def changes(found: Any) -> list[Any]:
    """Incidents are numbered in another order in a store."""
    return [change | {"incident": None} for change in found["changes"]]


def histories(programs: Programs, shared: Path) -> Figures:
    """Each history gives the same changes from its file, from a store, and from that store's export."""
    differing = repeated = 0
    for number, history in enumerate(sorted(shared.glob("data/*/*/history.csv"))):
        database = programs.scratch / f"history-{number}.db"
        programs.stepwatch("ingest", history, f"--db={database}")
        repeated += programs.stepwatch("ingest", history, f"--db={database}")["samples"]
        analysed = changes(programs.stepwatch("analyze", f"--db={database}"))
        for table in [history, export(programs, database)]:
            differing += analysed != changes(programs.stepwatch("detect", table))
    yield "store: histories imported", number + 1
    yield "store: analyses that differ from detect's", differing
    yield "store: samples stored twice", repeated


def measurements(reading: Any) -> list[str]:
    fields = ["benchmark", "metric", "config", "unit", "better", "exact"]
    return sorted(
        json.dumps([[it[field] for field in fields], sorted(it["samples"])], sort_keys=True)
        for it in reading["measurements"]
    )


def round_trips(programs: Programs, samples: list[Path]) -> Figures:
    """What `read` shows of each harness's file is what comes out of a store."""
    differing = 0
    for number, sample in enumerate(samples):
        reading = programs.stepwatch("read", sample)
        database = programs.scratch / f"sample-{number}.db"
        has_commits = any(it["commit"] for it in reading["measurements"])
        programs.stepwatch("ingest", sample, f"--db={database}", *([] if has_commits else ["--commit=c1"]))
        if measurements(programs.stepwatch("read", export(programs, database))) != measurements(reading):
            print(f"{sample} is not the same after ingest and export")
            differing += 1
    yield "store: harness samples that an export alters", differing


def full_disk(programs: Programs) -> Figures:
    """Uploads to a small file system until it is full, makes room, and goes on. Mounting one takes root."""
    disk, run = programs.scratch / "disk", programs.scratch / "run.csv"
    disk.mkdir()
    run.write_text("benchmark,value\n" + "".join(f"bench{it},{it}.5\n" for it in range(5000)))
    if (
        os.geteuid() != 0
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", disk]).returncode
    ):
        print("No file system could be mounted, so the full disk was NOT checked.")
        return
    try:
        command: list[str | Path] = [
            programs.binaries / "stepwatch",
            "ingest",
            run,
            f"--db={disk / 'history.db'}",
        ]
        acknowledged, refused = {}, 0
        for number in range(200):
            upload = subprocess.run(
                [*command, f"--commit=c{number}"], cwd=programs.scratch, capture_output=True
            )
            if upload.returncode == 0:
                acknowledged[f"c{number}"] = 5000
                continue
            assert upload.returncode == 2 and b"the disk is full" in upload.stderr, upload.stderr
            refused += 1
            if refused == 5:
                subprocess.run(["mount", "-o", "remount,size=64m", disk], check=True)
        with export(programs, disk / "history.db").open(newline="") as table:
            stored = Counter(row["commit"] for row in csv.DictReader(table))
    finally:
        subprocess.run(["umount", disk], check=True)
    assert refused == 5, f"{refused} uploads were refused"
    assert stored == acknowledged, "the store does not hold exactly the runs that it acknowledged"
    yield "store: runs acknowledged around a full disk", len(acknowledged)
