#!/usr/bin/env python3
"""Checks `run`, `explain` and `ingest` on a real .NET runtime, with the program in examples/dotnet-gc.

    scripts/check_dotnet.py target/release/stepwatch

The SDK comes from conda-forge. STEPWATCH_DOTNET names a folder with `dotnet` and its SDK to use instead.
"""

import argparse
import csv
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from checks import require
from conda import conda_program
from programs import ROOT
from stated_times import state_times

VERSION = "10.0.401"
EXAMPLE = ROOT / "examples/dotnet-gc"
RUNS, SLOW_RUNS = 20, 8
# The SDK has no corerun. This one also takes the place of the program's coin: 2 runs in 5 are slow.
CORERUN = """#!/bin/sh
echo >> {count}
case $(($(wc -l < {count}) % 5)) in 1|3) export PINNING_MODE=slow ;; *) export PINNING_MODE=fast ;; esac
exec {dotnet} "$@"
"""
COLLECTORS = """
test_executables: {{pinning: bin/Pinning.dll}}
coreclrs: {{a: {{core_root: core_root}}}}
options: {{collect: {collect}, default_min_seconds: 0, default_max_seconds: 900}}
configs:
  background: {{complus_gcserver: false, complus_gcconcurrent: true, complus_gcgen0size: 4194304}}
  server: {{complus_gcserver: true, complus_gcconcurrent: false, complus_gcgen0size: 4194304}}
benchmarks:
  mixed: {{arguments: {{tc: 2, tagb: 0.06, tlgb: 0.01, lohar: 200, sohsi: 5, sohpi: 50}}}}
"""

Run = dict[str, Any]


def install() -> Path:
    if given := os.environ.get("STEPWATCH_DOTNET"):
        return Path(given).resolve()
    otherwise = "set STEPWATCH_DOTNET to the folder of a .NET SDK"
    return conda_program(
        f"dotnet-{VERSION}", "lib/dotnet/dotnet", [f"dotnet-sdk={VERSION}"], otherwise
    ).parent


def build(sdk: Path, folder: Path) -> None:
    """With the compiler alone, which needs no package and no network."""
    compiler, pack = (
        max(sdk.glob("sdk/*/Roslyn/bincore/csc.dll")),
        max(sdk.glob("packs/Microsoft.NETCore.App.Ref/*")),
    )
    (folder / "bin").mkdir()
    references = [f"-r:{library}" for library in pack.glob("ref/*/*.dll")]
    options = ["-nologo", "-optimize", f"-out:{folder}/bin/Pinning.dll", *references]
    subprocess.run([sdk / "dotnet", compiler, *options, EXAMPLE / "Pinning.cs"], check=True)
    framework = {"name": "Microsoft.NETCore.App", "version": pack.name}
    (folder / "bin/Pinning.runtimeconfig.json").write_text(
        json.dumps({"runtimeOptions": {"framework": framework}})
    )
    corerun = folder / "core_root/corerun"
    corerun.parent.mkdir()
    corerun.write_text(
        CORERUN.format(count=shlex.quote(f"{folder}/count"), dotnet=shlex.quote(f"{sdk}/dotnet"))
    )
    corerun.chmod(0o755)


class Check:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder

    def stepwatch(self, *arguments: str | Path) -> Any:
        command = [self.binary, *arguments, "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        require(done.returncode == 0, f"stepwatch {arguments[0]} succeeds", done.stderr)
        return json.loads(done.stdout)

    def run(self, name: str, benchfile: str, late_collections: int) -> tuple[Any, list[Run]]:
        """What `run` says, and each run's metrics, with times in seconds, and the path of its trace.

        `late_collections` may come after the program has counted, while it prints.
        """
        (self.folder / f"{name}.yaml").write_text(benchfile)
        found = self.stepwatch("run", f"{name}.yaml", f"--out={name}.csv", "--warmup=0")
        require(not found["failures"], "no run fails", found["failures"])
        runs: dict[str, Run] = defaultdict(dict)
        with (self.folder / f"{name}.csv").open(encoding="utf-8") as table:
            for row in csv.DictReader(table):
                value = float(row["value"]) / (1e9 if row["unit"] == "ns" else 1)
                runs[row["run"]] |= {row["metric"]: value, "trace": row["fact.events"]}
        for run in runs.values():
            require(bool(run["trace"]), "each run leaves a whole trace", found["warnings"])
            require(miscount(run) <= late_collections, "the trace has the runtime's collections", run)
            require(run["FirstToLastGCSeconds"] < run["time"], "they lie within the run's time", run)
        return found, list(runs.values())

    def parting(self, what: str, *arguments: str | Path) -> None:
        (explained,) = self.stepwatch("explain", *arguments)["benchmarks"]
        expect_parting(what, explained)


def miscount(run: Run) -> float:
    """The runtime counts a collection for each younger generation too."""
    counts = [sum(run[f"gen{old}_collections"] for old in range(young, 3)) for young in range(3)]
    return float(max(abs(count - run[f"collection_counts_{it}"]) for it, count in enumerate(counts)))


def expect_parting(what: str, explained: Any) -> None:
    parting = explained["parting"]
    require(parting is not None and parting["finding"] == "differ", f"{what}: the runs part", explained)
    pinned = [it["slow"] for it in parting["differences"] if it["name"] == "pinned_objects"]
    require(len(pinned) == 1 and 14_000 < pinned[0] < 15_500, f"{what}: 15,000 objects stay pinned", parting)
    # The burst comes after 40% of the 100 or so collections of a fast run.
    require(0.3 < parting["alike_until"] / parting["events"]["fast"] < 0.5, f"{what}: the place", parting)
    print(f"{what}: {parting['summary']}")


def is_slow(full_collections: float) -> bool:
    return full_collections > 40


def check_pauses(runs: list[Run], slow: list[Run]) -> None:
    """The runtime stops its own clock before the threads restart, which a busy machine may delay at will."""
    ratio = statistics.median(run["PauseDurationMSec_Sum"] / run["paused_seconds"] for run in runs)
    require(ratio > 0.9, "the pauses add up to the runtime's own total", runs)
    # Only in a slow run are they long enough to be told from the time that it had no CPU.
    least = min(
        (run["PauseDurationMSec_Sum"] - time_without_cpu(run)) / run["paused_seconds"] for run in slow
    )
    require(least < 1.5, "and to little more", slow)
    print(f"pauses in the trace over the runtime's own total: median {ratio:.3f}")


def time_without_cpu(run: Run) -> float:
    return float(max(0, run["seconds_taken"] - run["user_time"]))


def two_speeds(check: Check) -> None:
    example = (EXAMPLE / "benchfile.yaml").read_text().replace("exact_path: dotnet", "core_root: core_root")
    found, runs = check.run("speeds", example, late_collections=1)
    fast, slow = ([run for run in runs if is_slow(run["gen2_collections"]) == it] for it in [False, True])
    require((len(runs), len(slow)) == (RUNS, SLOW_RUNS), "8 of 20 runs are slow", runs)
    require([it["value"] is not None for it in found["scores"]] == [True], "it has a score", found["scores"])
    for run in slow:
        # It has just collected, so printing cannot fill generation 0.
        require(miscount(run) == 0, "a slow run's counts are exactly the runtime's", run)
        require(run["pinned_objects_max"] >= run["final_pinned_objects"] >= 15_000, "the pins are seen", run)
    check_pauses(runs, slow)

    check.parting("by pins", "speeds.csv", "--metric=pinned_objects")
    state_times(check.folder / "speeds.csv", check.folder / "timed.csv", "gen2_collections", is_slow)
    (by_time,) = check.stepwatch("explain", "timed.csv")["benchmarks"]
    counts = [mode["count"] for mode in by_time["modes"]]
    require(counts == [len(fast), len(slow)], "times far apart are two modes", by_time)
    expect_parting("by time", by_time)
    separators = [it["name"] for it in by_time["separated_by"]]
    require("gen2_collections" in separators, "full collections separate the modes", separators)

    check.parting("bare traces", *(run["trace"] for run in runs), "--metric=pinned_objects")
    extremes = [
        pick(group, key=lambda run: run["FirstToLastGCSeconds"]) for pick, group in [(min, fast), (max, slow)]
    ]
    check.parting("two bare traces", *(run["trace"] for run in extremes))

    check.stepwatch("ingest", "speeds.csv", "--commit=1", "--db=store.db")
    stored = check.stepwatch("runs", "--db=store.db")["runs"]
    require(sum(len(run["artifacts"]) for run in stored) == RUNS, "the store keeps every trace", stored)


def other_collectors(check: Check) -> None:
    miscounts: list[float] = []
    for collect in ["gc", "verbose", "cpu_samples"]:
        # A background collection may bring one of the young generations with it.
        _, runs = check.run(collect, COLLECTORS.format(collect=collect), late_collections=2)
        print(f"collect: {collect}: background and server collections agree in {len(runs)} runs")
        miscounts += map(miscount, runs)
    require(statistics.median_low(miscounts) == 0, "most counts are exactly the runtime's", miscounts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stepwatch", type=Path, help="the program to check")
    binary = parser.parse_args().stepwatch.resolve()
    os.environ.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")
    with tempfile.TemporaryDirectory() as folder:
        build(install(), Path(folder))
        check = Check(binary, Path(folder))
        two_speeds(check)
        other_collectors(check)


if __name__ == "__main__":
    main()
