"""A small project with something for every page, whose names and notes would run as script if they could."""

import base64
import random
from datetime import UTC, datetime, timedelta
from typing import Any

from check_pages import AWKWARD_NAMES, CONFIG
from serving import Server

PROJECT = "a/b <i>&"
ROUTE = "/projects/a%2Fb%20%3Ci%3E%26"
COMMITS = 70
SCRIPT = "<img src=x onerror='window.ran = true'>"
# Each incident's benchmark, the commit of its step, and its size. The first is the worst.
STEPS = [(AWKWARD_NAMES[0], 55, 1.9), (AWKWARD_NAMES[1], 48, 1.5), ("plain/third", 62, 1.2)]
WORST, STEP, _ = STEPS[0]
QUIET = [f"quiet/{number}" for number in range(35)]
BIMODAL, STOPPED = "flip", "stopped"
# Only the first has the steps, and only the second changes its machine.
CONFIGS = [{"queue": CONFIG}, {"queue": "other"}]
NEW_MACHINE = 20
LISTING = """\
; Assembly listing for method Parser:Next():int:this (FullOpts)
; Emitting BLENDED_CODE for X64 with AVX - Unix

G_M1_IG01:
       mov      eax, dword ptr [rdi+0x08]
{}       ret

; Total bytes of code {}
"""


def commit(index: int) -> str:
    return f"<b>{index}</b>"


def artifacts(index: int) -> list[dict[str, str]]:
    listing = LISTING.format(*(("       idiv     ecx\n", 6) if index == STEP else ("", 4)))
    files = {"listing.dasm": listing, "page.html": "<script>window.ran = true</script>"}
    stored = [
        {"name": name, "file": name, "content": base64.b64encode(text.encode()).decode()}
        for name, text in files.items()
    ]
    return [*stored, {"name": SCRIPT, "url": "javascript://x/%0Awindow.ran = true"}]


def run(index: int, config: dict[str, str], noise: random.Random) -> dict[str, Any]:
    is_first = config == CONFIGS[0]
    levels = {name: 100 * (size if is_first and index >= step else 1) for name, step, size in STEPS}
    levels |= dict.fromkeys(QUIET + [STOPPED] * (index < 40), 100.0)
    levels[BIMODAL] = noise.choice([100, 160])
    samples = {name: [round(it * noise.gauss(1, 0.005), 1) for _ in range(3)] for name, it in levels.items()}
    return {
        "commit": commit(index),
        "config": config,
        "facts": {"cpu": "old" if is_first or index < NEW_MACHINE else SCRIPT},
        "measurements": [{"benchmark": name, "unit": "ns", "samples": it} for name, it in samples.items()],
        "artifacts": artifacts(index) if is_first and index in (STEP - 1, STEP) else [],
    }


def upload(server: Server) -> list[dict[str, Any]]:
    """Gives the first config's runs, once they are analysed."""
    noise, start = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    commits = [
        {"name": commit(index), "time": (start + timedelta(days=index)).isoformat(), "subject": SCRIPT}
        for index in range(COMMITS)
    ]
    runs = [run(index, config, noise) for config in CONFIGS for index in range(COMMITS)]
    server.api(f"{ROUTE}/uploads", {"commits": commits, "runs": runs})
    server.await_analysis(ROUTE.removeprefix("/projects/"))
    return runs[:COMMITS]
