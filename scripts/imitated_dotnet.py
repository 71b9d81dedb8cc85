"""Stands in for `dotnet` with BenchmarkDotNet, whose package cannot be installed where the checks run.

It takes the flags that the harness documents, and writes its full JSON for the project in `tiny_projects`.
"""

import argparse
import fnmatch
import json
import os
import random
import re
import sys
from pathlib import Path


def write_report(folder: Path, work: int, queue: str, seed: int, pattern: str = "*") -> None:
    scale, noise = 2 if "arm" in queue else 1, random.Random(f"{queue} {seed}")
    levels = {"Sum": scale * work * noise.gauss(1, 0.005), "Noop": scale * 100 * noise.gauss(1, 0.005)}
    benchmarks = [
        {
            "DisplayInfo": f"Speed.{method}: DefaultJob",
            "Namespace": "Widget",
            "Type": "Speed",
            "Method": method,
            "Parameters": "",
            "FullName": f"Widget.Speed.{method}",
            "Statistics": {"OriginalValues": [level * noise.gauss(1, 0.005) for _ in range(15)]},
        }
        for method, level in levels.items()
        if fnmatch.fnmatch(f"Widget.Speed.{method}", pattern)
    ]
    host = {"BenchmarkDotNetCaption": "BenchmarkDotNet", "ProcessorName": f"The CPU of {queue}"}
    (folder / "results").mkdir(parents=True, exist_ok=True)
    report = {"Title": "Widget.Speed", "HostEnvironmentInfo": host, "Benchmarks": benchmarks}
    (folder / "results/Widget.Speed-report-full.json").write_text(json.dumps(report))


def main() -> None:
    built = Path("bench/bin/work")
    if sys.argv[1] == "build":
        [work] = re.findall(r"Work = (\d+)", Path(sys.argv[2]).with_name("Program.cs").read_text())
        built.parent.mkdir(exist_ok=True)
        built.write_text(work)
        return
    harness = argparse.ArgumentParser()
    harness.add_argument("--filter", required=True)
    harness.add_argument("--exporters", choices=["fulljson"], required=True)
    harness.add_argument("--artifacts", type=Path, required=True)
    flags = harness.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    queue = os.environ.get("STEPWATCH_CONFIG_QUEUE", "a desk")
    with Path(os.environ["RUN_COUNTER"]).open("ab") as counter:
        counter.write(b"\n")
        write_report(flags.artifacts, int(built.read_text()), queue, counter.tell(), flags.filter)


if __name__ == "__main__":
    main()
