#!/usr/bin/env python3
"""Reproduces docs/figures.md: runs the commands of each section, and keeps what they print."""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from checks import expect, require
from compare_peers import install_peers
from programs import ROOT

PAGE = ROOT / "docs/figures.md"
# The page's commands name `target` outright.
REPORT = ROOT / "target/figures/report.md"
BUILDS = {
    "target/release": "cargo build --release --workspace --bins --examples",
    "target/debug": "cargo build --workspace --bins",
}


@dataclass(frozen=True)
class Section:
    title: str
    commands: list[str]


def sections() -> list[Section]:
    _, *parts = re.split(r"^### (.*)\n", PAGE.read_text(), flags=re.MULTILINE)
    return [
        Section(title, "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines())
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    ]


def check_page() -> None:
    """That no figure lacks its command, and no command its program."""
    expect("each section of figures has a command", [it.title for it in sections() if not it.commands], [])
    places = {
        r"(scripts/\S+\.py)": ["{}"],
        r"--test (\S+)": ["crates/*/tests/{}.rs", "crates/*/tests/{}/main.rs"],
        r"release/examples/(\S+)": ["crates/*/examples/{}.rs"],
    }
    commands = "\n".join(command for section in sections() for command in section.commands)
    for pattern, globs in places.items():
        for name in re.findall(pattern, commands):
            require(any(any(ROOT.glob(it.format(name))) for it in globs), f"{name} is in the repository")


def machine() -> str:
    cpus = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=ROOT, text=True).strip()
    compiler = subprocess.check_output(["rustc", "--version"], text=True).strip()
    cpu = named[1] if named else platform.machine()
    return f"{commit}, on {os.cpu_count()} cores of {cpu}, {platform.system()}, {compiler}"


def run(command: str, variables: dict[str, str]) -> tuple[bool, str]:
    """Shows the output as it comes, and gives it as Markdown."""
    print(f"$ {command}", flush=True)
    started, lines = time.monotonic(), []
    with subprocess.Popen(
        ["bash", "-c", command], cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True
    ) as job:
        for line in job.stdout or []:
            print(line, end="", flush=True)
            lines.append(line)
    ending = f"failed with status {job.returncode}" if job.returncode else "done"
    return (
        not job.returncode,
        f"\n```text\n$ {command}\n{''.join(lines)}({ending} in {time.monotonic() - started:.0f} s)\n```\n",
    )


def omissions(left_out: list[tuple[str, str]]) -> str:
    """As Markdown. Each is a section's title and a command."""
    if not left_out:
        return ""
    opening = "These were left out, since they need the reference data, which `--data DIR` names:"
    return f"\n{opening}\n\n" + "".join(f"- {title}: `{command}`\n" for title, command in left_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    titles = [section.title.lower() for section in sections()]
    parser.add_argument(
        "--only", action="append", choices=titles, type=str.lower, metavar="NAME", help="repeatable"
    )
    parser.add_argument("--data", type=Path, help="the reference data; without it, what needs it is left out")
    parser.add_argument(
        "--list", action="store_true", help="check the page, print its commands, and run none"
    )
    arguments = parser.parse_args()
    chosen = [it for it in sections() if it.title.lower() in (arguments.only or titles)]
    check_page()
    if arguments.list:
        print("\n".join(f"{it.title}\n" + "\n".join(f"    {line}" for line in it.commands) for it in chosen))
        return

    data = arguments.data
    require(data is None or data.is_dir(), f"--data names a folder: {data}")
    every = [(section.title, command) for section in chosen for command in section.commands]
    left_out = [(title, command) for title, command in every if data is None and "$DATA" in command]
    commands = "\n".join(command for title, command in every if (title, command) not in left_out)
    variables = os.environ | {"CARGO_TARGET_DIR": str(ROOT / "target")}
    variables |= {"DATA": str(data.resolve())} if data else {}
    if "peers-venv" in commands:
        install_peers()
    for folder, build in BUILDS.items():
        if folder in commands:
            subprocess.run(build.split(), cwd=ROOT, env=variables, check=True)
    REPORT.parent.mkdir(parents=True, exist_ok=True)
    failed = []
    with REPORT.open("w", buffering=1) as report:
        report.write(f"# Figures\n\n{machine()}\n{omissions(left_out)}")
        for section in chosen:
            report.write(f"\n## {section.title}\n")
            for command in section.commands:
                if (section.title, command) in left_out:
                    report.write(f"\nLeft out, since it needs the reference data: `{command}`\n")
                    continue
                passed, text = run(command, variables)
                report.write(text)
                failed += [] if passed else [command]
    print(f"{omissions(left_out)}\nWrote {REPORT}")
    if failed:
        sys.exit("\n".join(["These failed:", *failed]))


if __name__ == "__main__":
    main()
