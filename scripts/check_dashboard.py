#!/usr/bin/env python3
"""Checks the main paths of a server's pages in headless Chromium."""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sample_project as sample
from check_pages import PAINTED
from checks import expect
from chromium import open_page
from dashboard import Dashboard, all_of
from dashboard_access import check_access
from sample_project import ROUTE, SCRIPT, STEP, WORST, commit
from serving import running_server

SERIES = f"/series?benchmark={quote(WORST)}"
COMPARISON = f"/compare?base={quote(commit(STEP - 10))}&diff={quote(commit(sample.COMMITS - 1))}"


def states(board: Dashboard) -> list[str]:
    """From the worst incident to the least."""
    incidents = board.server.api(f"{ROUTE}/incidents")["items"]
    return [next(it["state"] for it in incidents if name in it["benchmarks"]) for name, _, _ in sample.STEPS]


def check_first_result(board: Dashboard) -> list[dict[str, Any]]:
    board.open(board.server.url)
    command = f"stepwatch ingest - --server {board.server.url}"
    expect("an empty server says how to send a result", command in board.ask("main", "textContent"), True)
    runs = sample.upload(board.server)
    board.wait_for_page("/incidents")
    print("ok: it goes on to the inbox by itself")
    return runs


def check_inbox(board: Dashboard) -> None:
    board.open("/incidents")
    names = [text.split(" (queue")[0] for text in board.texts(".members .name")]
    expect("the inbox is worst first", names, [name for name, _, _ in sample.STEPS])
    board.wait(f"{all_of('.small-graph')}.filter(it => it.naturalWidth > 0).length === 3")
    board.keys("/")
    board.page.type("THIRD")
    board.wait_for_text(".heading", "1 incident")
    board.open(board.address())
    expect("a filter can be linked to", len(board.texts(".incident")), 1)

    board.open("/incidents")
    board.keys("j", "a")
    board.wait_for_text(".state", "accepted")
    expect("one key judges the row", states(board), ["accepted", "open", "open"])
    board.keys("x", "j", "x")
    board.ask("input[aria-label=Note]", "focus()")
    board.page.type(SCRIPT)
    board.keys_until_toast("Escape", "n", text="2 incidents")
    expect("one key judges all that are selected", states(board), ["accepted", "noise", "noise"])
    board.open("/incidents?state=noise")
    expect("the note is kept, as text", [SCRIPT in text for text in board.texts(".incident")], [True, True])
    board.open("/incidents?state=any")
    board.keys_until_toast("*", "o", text="3 incidents")
    expect("all are reopened at once", states(board), ["open"] * 3)


def check_incident(board: Dashboard) -> str:
    """Gives its address."""
    board.open("/incidents")
    board.keys("j", "Enter")
    board.wait_for_page("/incidents/")
    expect("every config has a graph", board.ask(".stacked", "querySelectorAll('canvas').length"), 2)
    expect("it has points and the change", [it > 50 for it in board.page.evaluate(PAINTED)], [True, True])
    expect("the checks are listed", "✓ size" in board.texts(".checks span"), True)
    expect("the suspect is listed", commit(STEP) in board.texts("td code"), True)
    expect(
        "the code diff has the new instruction", "idiv" in "".join(board.texts(".listing .improvement")), True
    )
    schemes = board.page.evaluate(f"[...new Set({all_of('a[href]')}.map(it => it.protocol))]")
    expect("an artifact's address of another scheme is no link", schemes, ["http:"])

    worker = {"worker": "lab-1", "lease_seconds": 600}
    task = board.server.api(f"{ROUTE}/jobs/claim", {**worker, "config": sample.CONFIGS[0]})["task"]
    board.server.api(f"{ROUTE}/jobs/{task['incident']}/renew", {**worker, "progress": f"run 7 {SCRIPT}"})
    board.wait_for_text("#job", f"lab-1: run 7 {SCRIPT}")
    print("ok: a job's progress arrives by itself")
    return board.address()


def check_series(board: Dashboard, runs: list[dict[str, Any]]) -> None:
    board.open(SERIES)
    expect("the configs are overlaid, each with its histogram", len(board.texts("figure")), 2)
    board.mouse("mouseMoved", 0.985)
    samples = runs[-1]["measurements"][0]["samples"]
    board.wait_for_text(".tooltip", "3 samples: " + ", ".join(f"{value:g} ns" for value in samples))
    tooltip = board.ask(".tooltip", "textContent")
    wanted = [commit(sample.COMMITS - 1), f"{statistics.median(samples):g} ns", f"cpu={SCRIPT}"]
    expect(
        "the pointer reads a commit, its value and its machine", [it in tooltip for it in wanted], [True] * 3
    )

    for kind, share in [("mousePressed", 0.5), ("mouseMoved", 0.9), ("mouseReleased", 0.9)]:
        board.mouse(kind, share)
    zoomed = board.texts("figcaption")
    expect("dragging zooms", 20 < int(zoomed[0].split()[0]) < 40, True)
    board.ask("canvas", "focus()")
    board.keys("ArrowLeft", "ArrowLeft", " ")
    board.wait_for_text(".point", "Run ")
    pinned = board.texts(".point code")
    board.ask(".legend label:last-child input", "click()")
    board.open(board.address())
    # The point is loaded after its page is drawn.
    board.wait_for_text(".point", "Run ")
    found = (board.texts("figcaption"), board.texts(".point code"))
    expect("the zoom, the configs and the point can be linked to", found, (zoomed[:1], pinned))

    board.open(f"{SERIES}&config.queue=other")
    expect(
        "a link to one config switches the others off", board.texts("figure > p:first-child"), ["queue=other"]
    )
    board.open(f"/series?benchmark={sample.BIMODAL}")
    expect("modes are shown", ["2 modes now" in it for it in board.texts("figcaption")], [True, True])
    board.open("/series?benchmark=nothing")
    expect("a wrong link is explained", board.texts(".problem"), ["The project has no benchmark `nothing`."])


def check_lists(board: Dashboard) -> None:
    board.open("/incidents")
    board.keys("g", "b")
    board.wait_for_page("/search")
    board.open(board.ask(".pager a", "href"))
    expect("the last page has the rest", len(board.texts(".rows li")), len(sample.QUIET) + 5 - 30)
    board.open("/search?q=QUIET/1+-quiet/10+-1/")
    expect("a search takes several words", len(board.texts(".row-link")), 10)

    board.open(COMPARISON)
    expect("a comparison lists the regression first", board.texts(".compared .row-link")[0], WORST)
    board.ask("form button[type=button]", "click()")
    board.wait_for_text(".compared .size", "-47")
    print("ok: its sides can be swapped")

    for name, expected in [
        ("noisiest", sample.BIMODAL),
        ("bimodal", sample.BIMODAL),
        ("quiet", sample.STOPPED),
    ]:
        board.open(f"/health?list={name}")
        expect(f"health has the {name}", board.texts(".row-link")[:2], [expected] * 2)


def check_long_inbox(board: Dashboard) -> None:
    def run(index: int) -> dict[str, Any]:
        levels = {f"b{step}": 100 if index < step else 200 for step in range(10, 65)}
        counts = [{"benchmark": name, "samples": [level], "exact": True} for name, level in levels.items()]
        return {"commit": f"c{index}", "measurements": counts}

    board.server.api("/projects/long/uploads", {"runs": [run(index) for index in range(75)]})
    board.server.await_analysis("long")
    board.open(f"{board.server.url}/p/long/incidents")
    board.keys_until_toast("*", "n", text="50 incidents")
    board.open(board.ask("a[rel=next]", "href"))
    expect("after a page is judged, the next has all the rest", len(board.texts(".incident")), 5)


def check_every_page(board: Dashboard, incident: str) -> None:
    page = board.page
    page.call("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=2, mobile=True)
    page.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    point = f"{SERIES}&commit={quote(commit(STEP))}"
    for address in ["/incidents", incident, point, "/search", COMPARISON, "/health"]:
        board.open(address)
        if address == point:
            board.wait_for_text(".point", "Run ")
        found = page.evaluate(
            "[document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor, "
            "window.ran ?? false, document.querySelectorAll('main :is(script, svg, code b, [src=x])').length]"
        )
        name = board.address().split("?")[0].removeprefix(board.root)
        expect(
            f"{name} fits a phone, is dark, and keeps users' text as text",
            found,
            [360, "rgb(13, 17, 23)", False, 0],
        )
    page.call("Emulation.clearDeviceMetricsOverride")
    requests = page.requested_urls()
    expect(
        "nothing is fetched from elsewhere",
        [it for it in requests if not it.startswith(board.server.url)],
        [],
    )
    expect("no script failed", page.events_of("Runtime.exceptionThrown"), [])
    entries = [event["entry"] for event in page.events_of("Log.entryAdded")]
    expect(
        "the pages keep to their own policy", [it["text"] for it in entries if it["source"] == "security"], []
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path)
    stepwatch = parser.parse_args().stepwatch.resolve()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        running_server(stepwatch, Path(folder), environment={"STEPWATCH_DB": "history.db"}) as server,
        open_page(Path(folder) / "profile") as page,
    ):
        board = Dashboard(page, server)
        runs = check_first_result(board)
        check_inbox(board)
        incident = check_incident(board)
        check_series(board, runs)
        check_lists(board)
        check_long_inbox(board)
        check_every_page(board, incident)
        check_access(board, stepwatch)


if __name__ == "__main__":
    main()
