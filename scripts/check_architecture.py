#!/usr/bin/env python3
"""Holds the crates to the table in ARCHITECTURE.md, and that page and CONTRIBUTING.md to the tree."""

import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from programs import ROOT

OUTSIDE_WORLD = re.compile(r"\b(fs|net|process|env)::|\b(Instant|SystemTime|Timestamp)::now\b|\be?println!")
NAMED_PATH = re.compile(r"`((?:crates|scripts|docs|fuzz)/[^` *]+)`")


@dataclass(frozen=True)
class Crate:
    name: str
    is_shipped: bool
    # Without those of the tests.
    dependencies: set[str]
    code: dict[Path, str]


def read_crate(folder: Path) -> Crate:
    manifest = tomllib.loads((folder / "Cargo.toml").read_text(encoding="utf-8"))
    tables = [manifest, *manifest.get("target", {}).values()]
    kinds = ["dependencies", "build-dependencies"]
    dependencies = {name for table in tables for kind in kinds for name in table.get(kind, {})}
    files = [*folder.glob("build.rs"), *folder.glob("src/**/*.rs")]
    code = {file: shipped_code(file) for file in files if file.name != "tests.rs"}
    return Crate(folder.name, manifest["package"].get("publish", True), dependencies, code)


def shipped_code(file: Path) -> str:
    text = file.read_text(encoding="utf-8").partition("#[cfg(test)]\nmod tests {")[0]
    return re.sub(r"(?m)^\s*//.*", "", text)


def faults_of_table(page: str, crates: dict[str, Crate]) -> Iterator[str]:
    may_touch = dict(re.findall(r"(?m)^\| `(stepwatch[a-z-]*)` \|.*\| (.*) \|$", page))
    order = list(may_touch)
    yield from (f"the table has {name}, which is no crate" for name in order if name not in crates)
    for name, crate in crates.items():
        if name not in order:
            if crate.is_shipped or f"`{name}`" not in page:
                yield f"ARCHITECTURE.md lacks {name}"
            continue
        below = order[order.index(name) + 1 :]
        for other in sorted(crate.dependencies & crates.keys() - set(below)):
            yield f"{name} depends on {other}, which is not below it in the table"
        for file, code in crate.code.items():
            if may_touch[name] == "nothing" and (use := OUTSIDE_WORLD.search(code)):
                yield f"{name} may touch nothing, but {file.relative_to(ROOT)} has `{use[0]}`"


def unused_dependencies(crate: Crate) -> Iterator[str]:
    roots = set(re.findall(r"(\w+)(?:::|!| as )", "\n".join(crate.code.values())))
    for name in sorted(crate.dependencies):
        root = name.replace("-", "_")
        # A fork such as perf-event2 keeps the original's name in code.
        if not roots & {root, root.removesuffix("2")}:
            yield f"{crate.name} depends on {name}, but only its tests use that, if anything does"


def main() -> None:
    crates = {it.parent.name: read_crate(it.parent) for it in sorted(ROOT.glob("crates/*/Cargo.toml"))}
    pages = {it: (ROOT / it).read_text(encoding="utf-8") for it in ["ARCHITECTURE.md", "CONTRIBUTING.md"]}
    faults = list(faults_of_table(pages["ARCHITECTURE.md"], crates))
    for crate in crates.values():
        faults += unused_dependencies(crate)
    for name, page in pages.items():
        missing = [path for path in NAMED_PATH.findall(page) if not (ROOT / path).exists()]
        faults += [f"{name} names {path}, which is not there" for path in missing]
    if faults:
        sys.exit("\n".join(faults))
    print(f"ok: {len(crates)} crates are as ARCHITECTURE.md has them")


if __name__ == "__main__":
    main()
