#!/usr/bin/env python3
"""Tries the limits of docs/limits.md from both sides, with caps on each command's memory, time and files.

Under a limit a command must succeed. Over it, it must give its error or note: no panic, kill or hang.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
import time
from http.client import HTTPException
from pathlib import Path

from capped import MIB
from limit_trials import LIMITS, Broken, Limit, Trial

AREAS = ["results", "events", "code", "running", "store", "server"]


def holds(limit: Limit, stepwatch: Path) -> bool:
    start, problem = time.monotonic(), None
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(stepwatch, Path(folder), limit.caps)
        try:
            limit.check(trial)
        except (Broken, OSError, HTTPException, subprocess.TimeoutExpired) as error:
            problem = f"{type(error).__name__}: {error}"
    cost = f"{time.monotonic() - start:5.1f} s {trial.peak_bytes / MIB:5.0f} MiB"
    name = limit.check.__name__.replace("_", " ")
    print(f"FAILED {cost}  {name}\n    {problem}" if problem else f"ok     {cost}  {name}", flush=True)
    return problem is None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the binary")
    parser.add_argument(
        "--full",
        action="store_true",
        help="also what takes gigabytes or long waits; give an optimised binary",
    )
    parser.add_argument("--only", metavar="WORDS", default="", help="the checks with this in their name")
    arguments = parser.parse_args()

    for area in AREAS:
        importlib.import_module(f"limits_of_{area}")
    words = arguments.only.replace(" ", "_")
    chosen = [it for it in LIMITS if (it.is_quick or arguments.full) and words in it.check.__name__]
    if not chosen:
        sys.exit(f"No check has `{arguments.only}` in its name; some need --full.")
    if failed := sum(not holds(limit, arguments.stepwatch.resolve()) for limit in chosen):
        sys.exit(f"{failed} of {len(chosen)} checks failed.")


if __name__ == "__main__":
    main()
