#!/usr/bin/env python3
"""Measures `sync` with many runs on the data branch of a local bare repository."""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

from measure_store import describe
from programs import Programs, positive, print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=positive, default=1000)
    parser.add_argument("--series", type=positive, default=100)
    parser.add_argument("--pushes", type=positive, default=100, help="how many pushes bring the runs")
    Programs.add_option(parser)
    arguments = parser.parse_args()
    noise = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        remote, table = Path(folder, "remote.git"), Path(folder, "runs.csv")
        binaries = Programs.find_or_build(arguments.binaries, Path(folder)).binaries
        subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)

        def checkout(name: str) -> Programs:
            subprocess.run(["git", "init", "--quiet", name], cwd=folder, check=True)
            subprocess.run(["git", "-C", name, "remote", "add", "origin", remote], cwd=folder, check=True)
            return Programs(binaries, Path(folder, name))

        def ingest(job: Programs, commits: range) -> None:
            rows = (
                f"suite/case-{series},c{commit},{1_700_000_000 + commit},{noise.gauss(1000, 10):.2f}\n"
                for commit in commits
                for series in range(arguments.series)
            )
            table.write_text("benchmark,commit,time,value\n" + "".join(rows))
            job.stepwatch("ingest", table)

        first, step = checkout("first"), max(1, arguments.runs // arguments.pushes)
        for start in range(0, arguments.runs, step):
            ingest(first, range(start, min(start + step, arguments.runs)))
            first.stepwatch("sync")
        subprocess.run(["git", "-C", remote, "gc", "--quiet"], check=True)
        size = sum(pack.stat().st_size for pack in remote.glob("objects/pack/*.pack"))

        job = checkout("job")
        rows = [describe("rebuild the store on a new runner", job.time("sync"))]
        rows.append(describe("nothing new", job.time("sync")))
        ingest(job, range(arguments.runs, arguments.runs + 1))
        rows.append(describe("push one run", job.time("sync")))
        rows.append(describe("pull one run", first.time("sync")))
        print_table(f"{arguments.runs} runs of {arguments.series} series, {size / 1e6:.1f} MB packed", rows)


if __name__ == "__main__":
    main()
