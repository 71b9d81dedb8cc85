#!/usr/bin/env python3
"""Installs HEAD from a git URL and from its packaged crates, and runs each program outside the checkout."""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from checks import expect_that
from programs import ROOT, TARGET
from smoke import smoke_test

DOCUMENTED_URL = "https://github.com/OWNER/stepwatch"
LARGEST_CRATE = 10_000_000
# As .ci/run builds the tests, so that their dependencies can be used again.
CHEAP = {"CARGO_PROFILE_DEV_DEBUG": "0", "CARGO_INCREMENTAL": "0"}


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True)


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text())


def copy_head(repository: Path) -> None:
    """As a repository of one commit, since cargo cannot fetch from a shallow checkout."""
    shutil.rmtree(repository, ignore_errors=True)
    repository.mkdir(parents=True)
    files = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=files, cwd=repository, check=True)
    settings = ["user.name=Test", "user.email=test@example.invalid", "maintenance.auto=false"]
    # The caller's hooks, signing and line endings must not apply.
    git = ["env", f"GIT_CONFIG_GLOBAL={os.devnull}", "GIT_CONFIG_NOSYSTEM=1", "git"]
    git += [word for it in settings for word in ("-c", it)]
    for arguments in (["init", "--quiet"], ["add", "--force", "."], ["commit", "--quiet", "--message=HEAD"]):
        run(*git, *arguments, folder=repository)


def borrow_dependencies(target: Path) -> None:
    """Copies what the tests built of other people's crates. Cargo would take ours for HEAD's, however old."""
    for pattern in (".fingerprint/*", "build/*", "deps/lib*"):
        for built in (TARGET / "debug").glob(pattern):
            if "stepwatch" not in built.name:
                copy = target / built.relative_to(TARGET)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if built.is_dir():
                    shutil.copytree(built, copy)
                else:
                    shutil.copy2(built, copy)


def install(command: list[str], root: Path, target: Path) -> Path:
    root.mkdir()
    tuned = read_toml(ROOT / "Cargo.toml")["profile"]["dev"]["package"]
    unoptimised = ["--debug", *(f"--config=profile.dev.package.{name}.opt-level=0" for name in tuned)]
    places = [f"--root={root}", f"--target-dir={target}"]
    subprocess.run([*command, *unoptimised, *places], cwd=root, env=os.environ | CHEAP, check=True)
    expect_that(os.listdir(root / "bin") == ["stepwatch"], "it installs stepwatch, and nothing else")
    return root / "bin/stepwatch"


def documented_command(repository: Path) -> list[str]:
    page = (repository / "docs/install.md").read_text()
    command: str = re.findall(r"^ *(cargo install .*--git .*)$", page, re.MULTILINE)[0]
    expect_that(DOCUMENTED_URL in command, f"the docs say `{command}`")
    return [word.replace(DOCUMENTED_URL, repository.as_uri()) for word in shlex.split(command)]


def package(repository: Path, folder: Path) -> dict[str, Path]:
    """Gives the unpacked folder of each shipped crate."""
    members = read_toml(repository / "Cargo.toml")["workspace"]["members"]
    manifests = [read_toml(path)["package"] for it in members for path in repository.glob(f"{it}/Cargo.toml")]
    unshipped = [f"--exclude={it['name']}" for it in manifests if it.get("publish") is False]
    # Installing is the verification.
    options = ["--workspace", "--locked", "--no-verify", "--quiet", f"--target-dir={folder}"]
    run("cargo", "package", *options, *unshipped, folder=repository)

    crates, checksums, faults = {}, {}, []
    for file in folder.glob("package/*.crate"):
        run("tar", "-xzf", file, folder=folder)
        crate = folder / file.stem
        manifest = read_toml(crate / "Cargo.toml")["package"]
        crates[manifest["name"]] = crate
        checksums[manifest["name"]] = hashlib.sha256(file.read_bytes()).hexdigest()
        faults += [f"{file.name} {fault}" for fault in faults_of(crate, manifest, file.stat().st_size)]
    expect_that(not faults, f"{len(crates)} crates are fit to publish", "\n".join(faults))

    locked = {it["name"]: it.get("checksum") for it in locked_packages(crates["stepwatch"])}
    expect_that(
        checksums.items() - locked.items() == {("stepwatch", checksums["stepwatch"])}, "its lock names them"
    )
    return crates


def faults_of(crate: Path, manifest: dict[str, Any], size: int) -> list[str]:
    faults = [f"has no {key}" for key in ("description", "license", "readme") if not manifest.get(key)]
    for name in ("LICENSE-MIT", "LICENSE-APACHE"):
        if not (crate / name).exists() or (crate / name).read_bytes() != (ROOT / name).read_bytes():
            faults.append(f"lacks the text of {name}")
    if size > LARGEST_CRATE:
        faults.append(f"has {size:,} bytes, which crates.io refuses")
    return faults


def locked_packages(crate: Path) -> list[dict[str, Any]]:
    return list(read_toml(crate / "Cargo.lock")["package"])


def packaged_command(crates: dict[str, Path]) -> list[str]:
    """Only our crates are replaced. A source for all crates would build every dependency again."""
    program = crates["stepwatch"]
    libraries = {name: json.dumps(str(folder)) for name, folder in crates.items() if folder != program}
    patches = [f"--config=patch.crates-io.{name}.path={folder}" for name, folder in libraries.items()]
    before = [(it["name"], it["version"]) for it in locked_packages(program)]
    run("cargo", "update", "--workspace", "--quiet", *patches, folder=program)
    after = [(it["name"], it["version"]) for it in locked_packages(program)]
    expect_that(before == after, "the unpacked crates stand in for the registry's, and no version moves")
    return ["cargo", "install", "--locked", f"--path={program}", *patches]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    # At a fixed address, so that cargo keeps one clone of it and not one for each run.
    repository = TARGET / "install-check"
    copy_head(repository)
    version = read_toml(repository / "Cargo.toml")["workspace"]["package"]["version"]
    with tempfile.TemporaryDirectory() as folder:
        scratch, target = Path(folder), Path(folder, "target")
        borrow_dependencies(target)
        crates = package(repository, scratch / "crates")
        from_git = install(documented_command(repository), scratch / "from-git", target)
        shutil.rmtree(repository)
        smoke_test(from_git, version)

        from_crates = install(packaged_command(crates), scratch / "from-crates", target)
        shutil.rmtree(scratch / "crates")
        smoke_test(from_crates, version)


if __name__ == "__main__":
    main()
