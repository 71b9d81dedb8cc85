#!/usr/bin/env python3
"""Checks in headless Chromium that the HTML report draws, filters, and runs no user's text."""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from checks import expect as expect
from chromium import Page, open_page

COMMITS = 60
STEP = 40
AWKWARD_NAMES = [
    "</script><script>window.ran = true</script>",
    '<img src=x onerror="window.ran = true">',
    "<!-- a | b `c` @d #12 $e$ & ${window.ran = true}",
    "javascript:window.ran = true",
    "two\nlines",
]
LARGEST = AWKWARD_NAMES[0]
QUIET_NAMES = [f"quiet/{number}" for number in range(40)]
CONFIG = '"><svg onload="window.ran = true">'

NAMES = "[...document.querySelectorAll('.card h3')].map(name => name.textContent)"
TOOLTIP = "document.querySelector('.tooltip').textContent"
# The pixels of the first graph in the colour of a point, and in that of a regression.
PAINTED = """(() => {
  const canvas = document.querySelector('canvas');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const counts = [0, 0];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] > 200 && Math.abs(data[at] - data[at + 2]) > 60) counts[+(data[at] > data[at + 2])]++;
  }
  return counts;
})()"""


def commit_id(index: int) -> str:
    return f"<b>{index}</b>"


def write_history(path: Path) -> dict[str, list[float]]:
    """The awkward names step up at one commit, the first of them furthest."""
    noise = random.Random(1)
    values = {}
    for place, name in enumerate(AWKWARD_NAMES + QUIET_NAMES):
        ratio = 1.9 - 0.1 * place if name in AWKWARD_NAMES else 1.0
        levels = [100.0] * STEP + [100.0 * ratio] * (COMMITS - STEP)
        values[name] = [round(level * noise.gauss(1, 0.01), 1) for level in levels]
    start = datetime(2025, 1, 1, tzinfo=UTC)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["benchmark", "commit", "time", "value", "unit", "config.queue"])
        for name, series in values.items():
            for index, value in enumerate(series):
                day = start + timedelta(days=index)
                table.writerow([name, commit_id(index), day.isoformat(), value, "ns", CONFIG])
    return values


def check_drawing(page: Page, url: str) -> None:
    page.open(url)
    shown = [name.replace("\n", " ") for name in AWKWARD_NAMES]
    expect("names are text, largest change first", page.evaluate(NAMES)[: len(shown)], shown)
    expect("a graph has points and a change", [pixels > 100 for pixels in page.evaluate(PAINTED)], [True] * 2)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.settle()
    last = "[...document.querySelectorAll('canvas')].at(-1).hasAttribute('width')"
    expect("a graph is drawn when it comes into view", page.evaluate(last), True)
    page.open(f"{url}#page=2")
    expect("the last page has the rest", len(page.evaluate(NAMES)), len(AWKWARD_NAMES + QUIET_NAMES) - 25)


def check_filters(page: Page, url: str) -> None:
    page.open(url)
    page.press("/")
    page.type("QUIET/17")
    expect("typing filters the series", page.evaluate(NAMES), ["quiet/17"])
    page.open(page.evaluate("location.href"))
    expect("a filter can be linked to", page.evaluate(NAMES), ["quiet/17"])
    page.open(f"{url}#incident=1")
    expect("an incident's link shows its series", len(page.evaluate(NAMES)), len(AWKWARD_NAMES))
    page.open(page.evaluate("document.querySelector('.card h3 a').href"))
    expect("a series' link shows it alone", page.evaluate(NAMES), [LARGEST])


def check_reading_points(page: Page, url: str, values: list[float]) -> None:
    page.open(url)
    page.press("j")
    for keys, point in [(["n"], STEP), (["ArrowLeft"], STEP - 1), (["+", "+", "Home"], 0)]:
        for key in keys:
            page.press(key)
        reading = f"{values[point]:g} ns{commit_id(point)}"
        expect(f"{' '.join(keys)} reads point {point}", page.evaluate(TOOLTIP)[: len(reading)], reading)
    page.press("Escape")
    box = page.evaluate("document.querySelector('canvas').getBoundingClientRect().toJSON()")
    page.call("Input.dispatchMouseEvent", type="mouseMoved", x=box["right"] - 2, y=box["top"] + 50)
    page.settle()
    expect("the pointer reads a point", commit_id(COMMITS - 1) in page.evaluate(TOOLTIP), True)


def check_inertness(page: Page, url: str) -> None:
    page.open(f"{url}#incident=1")
    page.press("j")
    page.press("n")
    expect("no user's text ran", page.evaluate("window.ran"), None)
    foreign = "document.querySelectorAll('img, .layout svg, .layout script, code b').length"
    expect("no user's text became an element", page.evaluate(foreign), 0)


def check_narrow_screen(page: Page, url: str) -> None:
    page.call("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=2, mobile=False)
    page.open(f"{url}#incident=1")
    expect(
        "a phone's screen needs no sideways scrolling",
        page.evaluate("document.body.scrollWidth <= 360"),
        True,
    )


def check_events(page: Page, url: str) -> None:
    errors = [it for it in page.events_of("Log.entryAdded") if it["entry"]["level"] == "error"]
    expect("the page had no errors", errors + page.events_of("Runtime.exceptionThrown"), [])
    requests = page.requested_urls()
    expect("the page loaded nothing else", [it for it in requests if not it.startswith((url, "data:"))], [])


def time_loading(page: Page, report: Path) -> None:
    start = time.perf_counter()
    page.open(report.resolve().as_uri())
    seconds = time.perf_counter() - start
    print(f"{report}: {report.stat().st_size / 1e6:.1f} MB, painted after {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the stepwatch binary")
    parser.add_argument("--time", type=Path, metavar="HTML", help="also time the loading of this report")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        values = write_history(scratch / "history.csv")
        detect = [arguments.stepwatch.resolve(), "detect", "history.csv", "--html", "report.html"]
        subprocess.run(detect, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        url = (scratch / "report.html").as_uri()
        with open_page(scratch / "profile") as page:
            check_drawing(page, url)
            check_filters(page, url)
            check_reading_points(page, url, values[LARGEST])
            check_inertness(page, url)
            check_narrow_screen(page, url)
            check_events(page, url)
            if arguments.time:
                page.call("Emulation.clearDeviceMetricsOverride")
                time_loading(page, arguments.time)


if __name__ == "__main__":
    main()
