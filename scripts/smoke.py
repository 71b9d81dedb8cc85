"""What an installed program must do in an empty folder, on any system."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from checks import expect_that
from programs import ROOT, Programs
from serving import open_patiently, running_server


def fetch(url: str) -> tuple[str, str]:
    """Its media type and its text."""
    with open_patiently(url) as answer:
        return answer.headers.get_content_type(), answer.read().decode()


def smoke_test(stepwatch: Path, version: str) -> None:
    said = subprocess.check_output([stepwatch, "--version"], text=True).strip()
    expect_that(said == f"stepwatch {version}", f"{stepwatch} is version {version}", said)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        programs = Programs(stepwatch.parent, folder)
        shutil.copy(ROOT / "examples/history.csv", folder)

        found = programs.stepwatch("detect", "history.csv", "--html=report.html")["incidents"]
        expect_that(found, "`detect` finds the example's incidents")
        expect_that("<script" in (folder / "report.html").read_text(encoding="utf-8"), "it writes its page")

        # Named, so that no STEPWATCH_DB or STEPWATCH_SERVER of the caller's applies.
        store = "--db=history.db"
        programs.stepwatch("ingest", "history.csv", store)
        with running_server(stepwatch, folder, store) as server:
            kind, page = fetch(f"{server.url}/p/default/incidents")
            expect_that(kind == "text/html", "`serve` gives a page")
            assets = dict(fetch(server.url + it) for it in re.findall(r'"(/assets/[^"]+)"', page))
            expect_that(
                assets.get("text/javascript") and assets.get("text/css"), "it has its script and style"
            )
            server.await_analysis()
            served = server.api("/projects/default/incidents")["items"]
            expect_that(len(served) == len(found), "its API lists as many incidents")
