"""`codediff` on the reference listings, against jit-analyze's own answers."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from programs import Programs

RULE = "-" * 80
FIELDS = [
    "base",
    "diff",
    "delta",
    "relative_delta",
    "methods_improved",
    "methods_regressed",
    "methods_unchanged",
]
# jit-analyze's count is too low by the ten methods that it reconciled.
UNDERSTATED, UNCHANGED = 181, 191


def as_jit_analyze(report: str) -> str:
    """Without what stepwatch adds or corrects."""
    sizes = report[: report.index(RULE) + len(RULE)].replace(
        f"{UNCHANGED} unchanged", f"{UNDERSTATED} unchanged"
    )
    return re.sub(r"\n\d+ files had text diffs but no metric diffs.\n(.+ had \d+ diffs\n)+", "", sizes)


def figures(programs: Programs, shared: Path) -> Iterator[tuple[str, float]]:
    def sides(name: str) -> list[str | Path]:
        return [
            "codediff",
            "--base",
            shared / "codediff" / name / "base",
            "--diff",
            shared / "codediff" / name / "diff",
        ]

    def text(*flags: str) -> str:
        command = [programs.binaries / "stepwatch", *sides("small"), *flags]
        return subprocess.run(
            command, cwd=programs.scratch, capture_output=True, text=True, check=True
        ).stdout

    def expected(name: str) -> str:
        return (shared / "codediff" / name).read_text(encoding="utf-8")

    reports = {
        "expected.txt": text("--md", "small.md", "--tsv", "small.tsv"),
        "expected-all.txt": text("--count", "100000"),
        "expected.md": (programs.scratch / "small.md").read_text(encoding="utf-8"),
    }
    differing = sum(
        as_jit_analyze(report) != expected(f"small/{name}").rstrip() for name, report in reports.items()
    )
    rows = (programs.scratch / "small.tsv").read_text(encoding="utf-8").splitlines()
    yield "codediff: reports unlike jit-analyze's", differing
    yield (
        "codediff: TSV rows unlike jit-analyze's",
        len(set(rows) ^ set(expected("small/expected.tsv").splitlines())),
    )

    found = {
        name: programs.stepwatch(*sides(name)) for name in ["small", "same", "release", "benchmarkdotnet"]
    }
    truths = {name: json.loads(expected(f"{name}/expected.json")) for name in ["small", "same", "release"]}
    truths["small"]["methods_unchanged"] = UNCHANGED
    wrong = sum(found[name][field] != truth[field] for name, truth in truths.items() for field in FIELDS)
    listed = found["benchmarkdotnet"]
    yield (
        "codediff: wrong numbers",
        wrong + ((listed["base"], listed["diff"], listed["methods_compared"]) != (1560, 1560, 15)),
    )
    yield (
        "codediff: pairs called the same code",
        sum(found[name]["same_code"] for name in ["same", "benchmarkdotnet"]),
    )
    edits = {it["name"] for it in found["release"]["changed_at_same_size"]}
    yield "codediff: edits missed or imagined", len(edits ^ set(truths["release"]["same_size_code_changed"]))
