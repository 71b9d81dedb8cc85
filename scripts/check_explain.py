#!/usr/bin/env python3
"""Follows the walk-through of docs/explain.md, and checks its page in headless Chromium."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from checks import expect_that
from chromium import Page, open_page
from stated_times import state_times

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "bimodal"
COUNTER = "search.pattern_matches_mean"
RUNS = 40
# Each run has its number as its hash seed. By luck, a streak of one mode would pass for a warm-up.
PYTHON = """#!/bin/sh
echo >> "$0.runs"
PYTHONHASHSEED=${{PYTHONHASHSEED:-$(($(wc -l < "$0.runs")))}} exec {python} "$@"
"""
AWKWARD_NAME = '<img src=x onerror="window.ran = true"></svg><script>window.ran = true</script>'


class Stepwatch:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        (folder / "python3").write_text(PYTHON.format(python=shlex.quote(sys.executable)))
        (folder / "python3").chmod(0o755)

    def text(self, *arguments: str, seed: str = "") -> str:
        command, path = [str(self.binary), *arguments], f"{self.folder}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "PYTHONHASHSEED": seed}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode != 0:
            sys.exit(f"failed: stepwatch {' '.join(arguments)}\n{done.stderr}")
        return done.stdout

    def explain(self, *arguments: str) -> Any:
        return json.loads(self.text("explain", "--json", *arguments))["benchmarks"][0]


def check_walk_through(stepwatch: Stepwatch) -> None:
    """A busy machine can give times any shape, so only the counter must show the modes."""
    stepwatch.text("run", "bimodal/bench.yaml", "--out", "runs.csv", "--runs", str(RUNS))
    counted = stepwatch.explain("runs.csv", "--metric", COUNTER, "--html", "modes.html")
    expect_that(len(counted["modes"]) == 2, "the program has two modes", counted)
    expect_that(counted["parting"]["alike_until"] == 60, "its runs part after event 60", counted)
    times = next((it for it in counted["separated_by"] if it["name"] == "user_time"), None)
    expect_that(times is not None and times["typical"][1] > 1.5 * times["typical"][0], "one is slow", counted)

    print(f"    {stepwatch.explain('runs.csv', '--tries', '100')['summary']}")
    state_times(stepwatch.folder / "runs.csv", stepwatch.folder / "timed.csv", COUNTER, lambda it: it > 60)
    timed = stepwatch.explain("timed.csv", "--tries", "100")
    named = [it["name"] for it in timed["separated_by"]]
    expect_that(COUNTER in named and "events" not in named, "the counter goes with the time", timed)
    expect_that(timed["elsewhere"]["differs"], "100 fast runs elsewhere would be a real difference", timed)

    stepwatch.text("run", "bimodal/bench.yaml", "--out", "fixed.csv", "--runs", "8", seed="0")
    fixed = stepwatch.explain("fixed.csv", "--metric", COUNTER)
    expect_that([it["spread"] for it in fixed["modes"]] == [0], "a fixed hash seed leaves one mode", fixed)


def check_page(page: Page, folder: Path, screenshot: Path | None) -> None:
    page.open((folder / "modes.html").as_uri())
    colours = page.evaluate(
        "[...document.querySelectorAll('svg.modes circle')].map(it => getComputedStyle(it).fill)"
    )
    expect_that(
        len(colours) == RUNS and len(set(colours)) == 2, "each run is drawn in its mode's colour", colours
    )
    heights = page.evaluate(
        "[...document.querySelectorAll('section svg')].map(it => it.getBoundingClientRect().height)"
    )
    expect_that(len(heights) == 2 and min(heights) > 100, "the runs and their events are plotted", heights)
    if screenshot:
        page.screenshot(screenshot)
    page.call("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False)
    page.settle()
    expect_that(
        page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it fits a narrow screen"
    )


def check_inertness(page: Page, stepwatch: Stepwatch) -> None:
    cell = '"' + AWKWARD_NAME.replace('"', '""') + '"'
    rows = [f"{name},{[25, 60][run % 3 == 0]},{cell}" for name in [cell, "plain"] for run in range(30)]
    (stepwatch.folder / "odd.csv").write_text("\n".join(["benchmark,value,unit", *rows]), encoding="utf-8")
    stepwatch.text("explain", "odd.csv", "--html", "odd.html")
    page.open((stepwatch.folder / "odd.html").as_uri())
    titles = page.evaluate("[...document.querySelectorAll('h2')].map(it => it.textContent)")
    expect_that(
        AWKWARD_NAME in titles and not page.evaluate("window.ran"), "a user's text stays text", titles
    )
    requests = page.requested_urls()
    is_offline = all(url.startswith("data:") or url.endswith(".html") for url in requests)
    expect_that(is_offline and not page.events_of("Log.entryAdded"), "nothing is fetched or logged", requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the stepwatch binary")
    parser.add_argument("--screenshot", type=Path, metavar="PNG", help="save a picture of the page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        shutil.copytree(EXAMPLE, folder / "bimodal")
        stepwatch = Stepwatch(arguments.stepwatch.resolve(), folder)
        check_walk_through(stepwatch)
        with open_page(folder / "profile") as page:
            check_page(page, folder, arguments.screenshot)
            check_inertness(page, stepwatch)


if __name__ == "__main__":
    main()
