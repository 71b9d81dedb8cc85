"""Programs from conda-forge, installed once under the target folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from programs import TARGET


def conda_program(folder: str, program: str, packages: list[str], otherwise: str) -> Path:
    """`program` is a path inside `folder`. `otherwise` says what to do without micromamba."""
    prefix = TARGET / folder
    if not (prefix / program).exists():
        if shutil.which("micromamba") is None:
            sys.exit(f"Install micromamba, or {otherwise}.")
        options = ["--yes", "--quiet", f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
        subprocess.run(["micromamba", "create", *options, *packages], check=True)
    return prefix / program
