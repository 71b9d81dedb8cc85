#!/usr/bin/env python3
"""Runs every command of the guides in docs/guides, and the workflows that they write, against a real Gitea.

With SHOW_WALK set, it prints all that a user would see.
"""

import argparse
import tempfile
import time
from pathlib import Path

import walk_dotnet
import walk_python
import walk_rust
from checks import expect
from gitea import running_gitea
from programs import ROOT

WALKS = {"dotnet": walk_dotnet.walk, "python": walk_python.walk, "rust": walk_rust.walk}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwatch", type=Path, help="the program")
    parser.add_argument("--only", choices=WALKS, help="one guide")
    arguments = parser.parse_args()
    expect("each guide has its walk", sorted(it.stem for it in (ROOT / "docs/guides").iterdir()), list(WALKS))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, running_gitea() as gitea:
        for name in [arguments.only] if arguments.only else WALKS:
            started, tools = time.monotonic(), Path(folder, f"{name}-tools")
            tools.mkdir()
            (tools / "stepwatch").symlink_to(arguments.stepwatch.resolve())
            WALKS[name](gitea, Path(folder, name), tools)
            print(f"--  {name}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
