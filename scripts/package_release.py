#!/usr/bin/env python3
"""Packs a built program into a release archive with its checksum, then unpacks that and tries the program."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

from checks import expect_that
from programs import ROOT, TARGET
from smoke import smoke_test

COMPLETIONS = {
    "bash": "stepwatch.bash",
    "elvish": "stepwatch.elv",
    "fish": "stepwatch.fish",
    "powershell": "_stepwatch.ps1",
    "zsh": "_stepwatch",
}
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def check_glibc(program: Path, oldest: str) -> None:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".")]

    needed = max(re.findall(r"GLIBC_(\d[\d.]*)", output("readelf", "--version-info", program)), key=numbers)
    expect_that(numbers(needed) <= numbers(oldest), f"it runs on glibc {oldest}", f"It needs glibc {needed}.")


def third_party_notices(target: str) -> str:
    """The licence files of the crates that are linked in. Crates with the same text share it."""
    tree = ["tree", "--locked", "--package=stepwatch", f"--target={target}", "--edges=normal,no-proc-macro"]
    lines = output("cargo", *tree, "--prefix=none").splitlines()
    linked = {" ".join(line.split()[:2]) for line in lines}
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}")
    listed, users = [], defaultdict(list)
    for crate in json.loads(metadata)["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if name not in linked or crate["source"] is None:
            continue
        listed.append(f"{name}: {crate['license'] or 'see below'}")
        for file in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
            if NOTICE.match(file.name) and file.is_file():
                users[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    texts = [f"{'=' * 80}\n{', '.join(names)}\n\n{text}" for text, names in users.items()]
    opening = "stepwatch includes SQLite, which is in the public domain, and these crates."
    return "\n\n".join([opening, "\n".join(listed), *texts]) + "\n"


def gather(program: Path, target: str, folder: Path) -> None:
    (folder / "completions").mkdir(parents=True)
    for file in (program, ROOT / "README.md", ROOT / "LICENSE-APACHE", ROOT / "LICENSE-MIT"):
        shutil.copy(file, folder)
    (folder / "THIRD-PARTY.txt").write_bytes(third_party_notices(target).encode())
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(output(program, "completions", shell).encode())
    output(program, "man", "--out", folder / "man/man1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program, which must run on this machine")
    parser.add_argument("--target", help="what it was built for; by default this machine")
    parser.add_argument("--tag", default="", help="fail unless this is v and the version")
    parser.add_argument("--glibc", default="", metavar="VERSION", help="fail if it needs a newer glibc")
    parser.add_argument("--out", type=Path, default=TARGET / "dist", metavar="DIR")
    arguments = parser.parse_args()

    program = arguments.stepwatch.resolve()
    if not program.is_file():
        sys.exit(f"There is no program at {program}.")
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    if arguments.tag:
        expect_that(arguments.tag == f"v{version}", f"the tag {arguments.tag} names the version, {version}")
    if arguments.glibc:
        check_glibc(program, arguments.glibc)

    target = arguments.target or output("rustc", "--print=host-tuple").strip()
    name = f"stepwatch-{version}-{target}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        gather(program, target, scratch / name)
        kind = "zip" if "windows" in target else "gztar"
        archive = Path(
            shutil.make_archive(str(scratch / name), kind, scratch, name, owner="root", group="root")
        )
        shutil.unpack_archive(archive, scratch / "unpacked")
        smoke_test(scratch / "unpacked" / name / program.name, version)

        arguments.out.mkdir(parents=True, exist_ok=True)
        checksum = f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
        (arguments.out / f"{archive.name}.sha256").write_bytes(checksum.encode())
        print(f"wrote {shutil.copy(archive, arguments.out)}")


if __name__ == "__main__":
    main()
