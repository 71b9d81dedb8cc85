"""Programs from conda-forge, installed once under the target folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from programs import TARGET

TRIES = 3


def install(prefix: Path, packages: list[str]) -> None:
    """A download may fail once. What it leaves must not pass for an installation, or block the next."""
    options = ["--yes", "--quiet", f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
    for _ in range(TRIES):
        shutil.rmtree(prefix, ignore_errors=True)
        if subprocess.run(["micromamba", "create", *options, *packages]).returncode == 0:
            return
    shutil.rmtree(prefix, ignore_errors=True)
    sys.exit(f"micromamba could not install {' and '.join(packages)}.")


def conda_program(folder: str, program: str, packages: list[str], otherwise: str) -> Path:
    """`program` is a path inside `folder`. `otherwise` says what to do without micromamba."""
    prefix = TARGET / folder
    if not (prefix / program).exists():
        if shutil.which("micromamba") is None:
            sys.exit(f"Install micromamba, or {otherwise}.")
        install(prefix, packages)
    return prefix / program
