#!/usr/bin/env python3
"""Compares stepwatch with asv, Apache Otava and ruptures' PELT, for accuracy and for speed, in one run.

The peers are installed from PyPI into a virtual environment under target/.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from histories import column_by_benchmark, values_by_benchmark
from programs import ROOT, TARGET, Programs, positive, print_table
from scoring import Alert, Alerts, against_marks, against_truth

PEERS = {"asv": "asv detect_steps", "otava": "Apache Otava", "pelt": "ruptures PELT"}
ENVIRONMENT = TARGET / "peers-venv"
PYTHON = ENVIRONMENT / "bin/python"

# The peers have no policy. Where only actionable changes count, they are lent stepwatch's threshold.
THRESHOLD = 0.05


def install_peers() -> None:
    requirements = ROOT / "scripts/requirements-peers.txt"
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    install = [
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        f"--requirement={requirements}",
    ]
    subprocess.run([PYTHON, *install], check=True)
    print("Peers:", ", ".join(requirements.read_text().split()), flush=True)


def run_peer(peer: str, history: Path) -> Any:
    return json.loads(subprocess.check_output([PYTHON, ROOT / "scripts/run_peer.py", peer, history]))


def peer_alerts(changes: dict[str, list[int]], series: dict[str, list[float]], least_size: float) -> Alerts:
    """A change's size and direction come from the medians of the stretches on either side."""
    alerts = {}
    for name, points in changes.items():
        values = series[name]
        inner = sorted(set(points) - {0, len(values)})
        levels = [median(values[start:end]) for start, end in pairwise([0, *inner, len(values)])]
        alerts[name] = [
            Alert(point, after > before)
            for point, (before, after) in zip(inner, pairwise(levels), strict=True)
            if abs(after - before) >= least_size * abs(before)
        ]
    return alerts


def stepwatch_alerts(changes: list[Any], commits: dict[str, list[str]]) -> Alerts:
    alerts: Alerts = {name: [] for name in commits}
    for change in changes:
        name = change["benchmark"]
        rose = (change["direction"] == "regression") == (change["better"] == "lower")
        alerts[name].append(Alert(commits[name].index(change["commit"]), rose))
    return alerts


def compare_on_marks(programs: Programs, folder: Path) -> None:
    history = folder / "history.csv"
    series = values_by_benchmark(history)
    changes = programs.stepwatch("detect", history)["changes"]
    alerts = {"stepwatch": stepwatch_alerts(changes, column_by_benchmark(history, "commit"))}
    for peer, name in PEERS.items():
        alerts[name] = peer_alerts(run_peer(peer, history)["changes"], series, 0)
    labels = json.loads((folder / "labels.json").read_text())
    points = sum(map(len, series.values()))
    rows = [{"detector": name} | against_marks(labels, raised, points) for name, raised in alerts.items()]
    print_table(f"Accuracy on {folder.name}: {len(series)} series, {points:,} points, every change", rows)


def compare_on_simulation(programs: Programs, kind: str, size: tuple[int, int], seed: int) -> None:
    history = programs.simulate(kind, *size, seed) / "history.csv"
    series, commits = values_by_benchmark(history), column_by_benchmark(history, "commit")
    changes = programs.stepwatch("detect", history)["changes"]
    alerts = {
        "stepwatch, actionable": stepwatch_alerts([it for it in changes if it["actionable"]], commits),
        "stepwatch, every change": stepwatch_alerts(changes, commits),
    }
    for peer, name in PEERS.items():
        found = run_peer(peer, history)["changes"]
        alerts[f"{name}, {THRESHOLD:.0%} or more"] = peer_alerts(found, series, THRESHOLD)
        alerts[f"{name}, every change"] = peer_alerts(found, series, 0)
    truth = json.loads(history.with_name("truth.json").read_text())
    points = sum(map(len, series.values()))
    rows = [{"detector": name} | against_truth(truth, raised, points) for name, raised in alerts.items()]
    print_table(f"Accuracy on simulated {kind}: {len(series)} series, {points:,} points, seed {seed}", rows)


def first_series(history: Path, count: int) -> Path:
    """A copy of the table that has only its first series."""
    kept = set(list(column_by_benchmark(history, "value"))[:count])
    subset = history.with_name("subset.csv")
    with history.open(newline="") as source, subset.open("w", newline="") as copy:
        rows = csv.reader(source)
        header = next(rows)
        benchmark = header.index("benchmark")
        csv.writer(copy).writerows([header, *(row for row in rows if row[benchmark] in kept)])
    return subset


def compare_speed(programs: Programs, size: tuple[int, int], seed: int, peer_series: int | None) -> None:
    series, points = size
    history = programs.simulate("steps", series, points, seed) / "history.csv"
    own = programs.time_detect(history, repeats=3)

    def row(name: str, cpu_seconds: float, wall_seconds: float) -> dict[str, str]:
        return {
            "detector": name,
            "CPU s": f"{cpu_seconds:.2f}",
            "wall s": f"{wall_seconds:.2f}",
            "times stepwatch's CPU": f"{cpu_seconds / own.cpu_seconds:.1f}",
            "times stepwatch's wall": f"{wall_seconds / own.wall_seconds:.1f}",
        }

    rows = [row("stepwatch", own.cpu_seconds, own.wall_seconds)]
    timed = min(peer_series or series, series)
    peer_history = first_series(history, timed) if timed < series else history
    scale = series / timed
    for peer, name in PEERS.items():
        cost = run_peer(peer, peer_history)
        label = f"{name} (scaled up from {timed} series)" if timed < series else name
        rows.append(row(label, cost["cpu_seconds"] * scale, cost["wall_seconds"] * scale))
    title = f"Speed on simulated steps: {series:,} series of {points:,} points, reading included"
    print_table(f"{title}, {os.cpu_count()} cores", rows)


def size(text: str) -> tuple[int, int]:
    series, points = text.split("x")
    return positive(series), positive(points)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("labelled", type=Path, nargs="*", help="folders with history.csv and labels.json")
    parser.add_argument("--only", choices=["accuracy", "speed"], help="leave the other part out")
    parser.add_argument("--seed", type=int, default=1, help="of the simulations")
    parser.add_argument(
        "--accuracy-size", type=size, default="400x250", metavar="SERIESxPOINTS", help="each draw"
    )
    parser.add_argument("--speed-size", type=size, default="1000x1000", metavar="SERIESxPOINTS", help="timed")
    parser.add_argument("--peer-series", type=positive, metavar="N", help="time peers on N series, and scale")
    Programs.add_option(parser)
    arguments = parser.parse_args()
    for folder in arguments.labelled:
        if not all((folder / name).is_file() for name in ["history.csv", "labels.json"]):
            parser.error(f"{folder} does not hold history.csv and labels.json")

    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        install_peers()
        if arguments.only != "speed":
            for folder in arguments.labelled:
                compare_on_marks(programs, folder.resolve())
            for kind in ["quiet", "steps", "pool"]:
                compare_on_simulation(programs, kind, arguments.accuracy_size, arguments.seed)
        if arguments.only != "accuracy":
            compare_speed(programs, arguments.speed_size, arguments.seed, arguments.peer_series)


if __name__ == "__main__":
    main()
