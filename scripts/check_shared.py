#!/usr/bin/env python3
"""Checks stepwatch against the reference data. Prints each figure, and fails if one misses its bound."""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import check_listings
import check_store
from check_formats import EXPECT, check_samples
from programs import Programs

# A figure that is not here is only printed.
BOUNDS: dict[str, tuple[str, float]] = {
    "rtt: series F1": ("at least", 0.86),
    "rtt: pooled F1": ("at least", 0.75),
    "rtt: false per 1,000 points": ("at most", 0.5),
    "real, shuffled: changes": ("at most", 1),
    "real: reports missing": ("exactly", 0),
    "quiet: false per 100,000 points": ("at most", 0.5),
    "steps: found": ("at least", 0.985),
    "steps: at the exact commit": ("at least", 0.95),
    "steps: false per true change": ("at most", 0.01),
    "pool: found": ("at least", 0.95),
    "pool: false per 100,000 points": ("at most", 2),
    "fleet: incidents": ("exactly", 2),
    "fleet: causes narrowed to their commit": ("exactly", 2),
    "fleet: changes shown for the CPU swap": ("at least", 1),
    "fleet: actionable changes outside the causes": ("exactly", 0),
    "formats: samples read": ("at least", 95),
    "formats: samples refused": ("exactly", 0),
    "formats: wrong values": ("exactly", 0),
    "formats: wrong benchmark counts": ("exactly", 0),
    "benchfile: commands": ("exactly", 1),
    "benchfile: arguments and settings missing": ("exactly", 0),
    "codediff: reports unlike jit-analyze's": ("exactly", 0),
    "codediff: TSV rows unlike jit-analyze's": ("exactly", 0),
    "codediff: wrong numbers": ("exactly", 0),
    "codediff: pairs called the same code": ("exactly", 2),
    "codediff: edits missed or imagined": ("exactly", 0),
    "store: histories imported": ("at least", 9),
    "store: analyses that differ from detect's": ("exactly", 0),
    "store: samples stored twice": ("exactly", 0),
    "store: harness samples that an export alters": ("exactly", 0),
}

SHUFFLE_SEED = 1

Figures = Iterator[tuple[str, float]]


def run_scorer(programs: Programs, history: Path, scorer: Path, *arguments: Path) -> Any:
    changes = programs.scratch / "changes.json"
    changes.write_text(json.dumps(programs.stepwatch("detect", history)))
    printed = subprocess.check_output([sys.executable, scorer, *arguments, changes], text=True)
    return json.loads(printed.splitlines()[-1])


def labelled(programs: Programs, shared: Path) -> Figures:
    for name in ["rtt", "tcpd"]:
        history = shared / "data/labelled" / name / "history.csv"
        labels = history.with_name("labels.json")
        score = run_scorer(programs, history, shared / "tools/score-changes", labels, history)
        yield f"{name}: series F1", score["series_f1"]
        yield f"{name}: pooled F1", score["f1"]
        yield f"{name}: precision", score["precision"]
        yield f"{name}: recall", score["recall"]
        yield f"{name}: false per 1,000 points", score["false_per_1000_points"]


def simulated(programs: Programs, shared: Path) -> Figures:
    for name in ["quiet", "steps", "pool"]:
        folder = shared / "data/simulated" / name
        score = run_scorer(programs, folder / "history.csv", shared / "tools/score-simulated", folder)
        yield f"{name}: false per 100,000 points", score["false_per_100k_points"]
        if true_changes := sum(map(len, json.loads((folder / "truth.json").read_text()).values())):
            yield f"{name}: found", score["found"]
            yield f"{name}: at the exact commit", score["exact_commit"]
            yield f"{name}: false per true change", score["false"] / true_changes


def fleet(programs: Programs, shared: Path) -> Figures:
    folder = shared / "data/simulated/fleet"
    truth = json.loads((folder / "truth.json").read_text())
    found = programs.stepwatch("detect", folder / "history.csv")

    def is_narrowed(cause: Any) -> bool:
        return any(
            (incident["last_good"], incident["first_bad"]) == (cause["last_good"], cause["first_bad"])
            and all(benchmark.startswith(cause["suite"]) for benchmark in incident["benchmarks"])
            for incident in found["incidents"]
        )

    suites = tuple(cause["suite"] for cause in truth["causes"])
    others = [change for change in found["changes"] if not change["benchmark"].startswith(suites)]
    on_swapped_queue = [it for it in others if it["config"]["queue"] == truth["machine_swap"]["queue"]]
    yield "fleet: incidents", len(found["incidents"])
    yield "fleet: causes narrowed to their commit", sum(map(is_narrowed, truth["causes"]))
    yield "fleet: changes shown for the CPU swap", sum(it["machine"] is not None for it in on_swapped_queue)
    yield "fleet: actionable changes outside the causes", sum(change["actionable"] for change in others)


def shuffle_each_series(history: Path, shuffled: Path) -> None:
    with history.open(newline="", encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    values = defaultdict(list)
    for row in rows:
        values[row["benchmark"]].append(row["value"])
    generator = random.Random(SHUFFLE_SEED)
    for series in values.values():
        generator.shuffle(series)
    with shuffled.open("w", newline="", encoding="utf-8") as table:
        writer = csv.DictWriter(table, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"value": values[row["benchmark"]].pop()} for row in rows)


def real(programs: Programs, shared: Path) -> Figures:
    false_changes = missing = 0
    for name in ["fibonacci", "opentelemetry-js", "opentelemetry-rust"]:
        history = shared / "data/real" / name / "history.csv"
        out = programs.scratch / name
        found = programs.stepwatch("detect", history, "--markdown", out, "--html", out / "report.html")
        for count in ["changes", "actionable_changes", "incidents"]:
            yield f"{name}: {count.replace('_', ' ')}", found["summary"][count]
        reports = [out / "report.html", *(out / f"incident-{it['id']}.md" for it in found["incidents"])]
        missing += sum(not (report.is_file() and report.stat().st_size) for report in reports)

        shuffle_each_series(history, out / "shuffled.csv")
        false_changes += len(programs.stepwatch("detect", out / "shuffled.csv")["changes"])
    yield "real: reports missing", missing
    yield "real, shuffled: changes", false_changes


def formats(programs: Programs, shared: Path) -> Figures:
    tally = check_samples(programs, shared / "formats")
    yield "formats: samples read", tally.read
    yield "formats: samples refused", tally.refused
    yield "formats: wrong values", tally.wrong_values
    yield "formats: wrong benchmark counts", tally.wrong_counts


def benchfile(programs: Programs, shared: Path) -> Figures:
    """The benchfile that a report quotes, with its Windows paths as they are."""
    report = (shared / "examples/bimodal-gc-benchmark.txt").read_text(encoding="utf-8")
    quoted = report[report.index("vary:") : report.index("(note that")]
    path = programs.scratch / "gc.yaml"
    path.write_text(quoted, encoding="utf-8")
    commands = programs.stepwatch("run", path, "--dry-run")["commands"]
    arguments = quoted[quoted.index("arguments:") : quoted.index("scores:")].splitlines()[1:]
    expected = [f"-{name} {value}" for name, value in (it.strip().split(": ") for it in arguments)]
    line, environment = " ".join(commands[0]["command"]), commands[0]["environment"]
    settings = [environment.get(name) for name in ["COMPlus_gcServer", "DOTNET_gcConcurrent"]]
    yield "benchfile: commands", len(commands)
    yield (
        "benchfile: arguments and settings missing",
        sum(it not in line for it in expected) + sum(it != "0" for it in settings),
    )


def store(programs: Programs, shared: Path) -> Figures:
    expected = sorted(shared.glob(f"formats/*/*{EXPECT}"))
    yield from check_store.histories(programs, shared)
    yield from check_store.round_trips(
        programs, [it.with_name(it.name.removesuffix(EXPECT)) for it in expected]
    )
    yield from check_store.full_disk(programs)


def meets(figure: float, relation: str, bound: float) -> bool:
    return {"at least": figure >= bound, "at most": figure <= bound, "exactly": figure == bound}[relation]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/, formats/ and tools/")
    Programs.add_option(parser)
    arguments = parser.parse_args()
    shared = arguments.shared.resolve()
    if not all((shared / folder).is_dir() for folder in ["data", "formats", "tools"]):
        parser.error(f"{shared} does not hold data/, formats/ and tools/")

    # A bound whose figure never comes counts as missed.
    missed = set(BOUNDS)
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        for check in [labelled, simulated, fleet, real, formats, benchfile, check_listings.figures, store]:
            for name, figure in check(programs, shared):
                verdict = ""
                if name in BOUNDS:
                    relation, bound = BOUNDS[name]
                    if meets(figure, relation, bound):
                        missed.discard(name)
                    verdict = f"{'MISSED' if name in missed else 'ok':6}  {relation} {bound}"
                print(f"{name:46}{figure:8.4g}  {verdict}".rstrip(), flush=True)
    print(f"figures: {len(BOUNDS) - len(missed)} passed, {len(missed)} failed")
    if missed:
        sys.exit("missed: " + "; ".join(sorted(missed)))


if __name__ == "__main__":
    main()
