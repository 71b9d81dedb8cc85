"""Fuzzes each parser for a bounded time, and fails on a finding. See docs/fuzzing.md.

Needs a C++ compiler and `cargo install cargo-fuzz`.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import ROOT, TARGET, positive, print_table

FUZZ = ROOT / "fuzz"
MEMORY_MIB = 1024
SECONDS_PER_INPUT = 20
LONGEST_INPUT = 16 << 10
# Their seeds are longer, and would be cut.
LONGEST_INPUTS = {"native": 64 << 10, "nettrace": 128 << 10}
# The parsers read files, which is quicker in memory.
MEMORY_FOLDER = Path("/dev/shm")


def build() -> Path:
    """Safe code needs no sanitizer, so stable Rust will do. `--dev` keeps the overflow checks."""
    folder = TARGET / "fuzz"
    options = ["--dev", "--sanitizer=none", "--features=libfuzzer", f"--target-dir={folder}"]
    subprocess.run(["cargo", "fuzz", "build", *options, "parsers"], cwd=FUZZ, check=True)
    return next(folder.glob("*/debug/parsers"))


def run(
    program: Path, target: str, arguments: list[str], variables: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    """In an empty folder, away from this repository and any stepwatch.toml."""
    limits = [f"-rss_limit_mb={MEMORY_MIB}", f"-timeout={SECONDS_PER_INPUT}"]
    with tempfile.TemporaryDirectory(dir=MEMORY_FOLDER if MEMORY_FOLDER.is_dir() else None) as scratch:
        return subprocess.run(
            [program, *limits, *arguments],
            cwd=scratch,
            env={**os.environ, **variables, "STEPWATCH_FUZZ_TARGET": target, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(program: Path, target: str, seconds: int) -> dict[str, str]:
    corpus, artifacts = FUZZ / "corpus" / target, FUZZ / "artifacts" / target
    for folder in corpus, artifacts:
        folder.mkdir(parents=True, exist_ok=True)
    arguments = [
        f"-max_total_time={seconds}",
        f"-max_len={LONGEST_INPUTS.get(target, LONGEST_INPUT)}",
        f"-artifact_prefix={artifacts}/",
        # With so many edges, its bookkeeping slows a short run.
        "-entropic=0",
        "-print_final_stats=1",
        str(corpus),
    ]
    start = cpu_seconds()
    finished = run(program, target, arguments, {"STEPWATCH_FUZZ_SEEDS": str(corpus)})
    if finished.returncode != 0:
        report = [line[:400] for line in finished.stderr.splitlines() if not line.startswith(("#", "\t"))]
        print(f"\n{target} has a finding:", *report[-40:], sep="\n", flush=True)

    def last(label: str) -> str:
        found = re.findall(rf"{label}: +(\d+)", finished.stderr)
        return f"{int(found[-1]):,}" if found else "-"

    return {
        "target": target,
        "CPU seconds": f"{cpu_seconds() - start:.0f}",
        "executions": last("number_of_executed_units"),
        "edges": last(" cov"),
        "peak MiB": last("peak_rss_mb"),
        "finding": "yes" if finished.returncode != 0 else "no",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all of them, unless named")
    parser.add_argument("--seconds", type=positive, default=60, help="for each target")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run the targets once, on this input")
    arguments = parser.parse_args()
    if shutil.which("cargo-fuzz") is None:
        sys.exit("cargo-fuzz is missing; run `cargo install cargo-fuzz --locked`")

    program = build()
    known = subprocess.check_output([program], env={}, encoding="utf-8").split()
    if unknown := set(arguments.targets) - set(known):
        parser.error(f"there is no target {min(unknown)}; the targets are {', '.join(known)}")
    targets = arguments.targets or known

    if arguments.replay:
        replays = [run(program, it, [str(arguments.replay.resolve())], {}) for it in targets]
        print(*(replay.stderr for replay in replays))
        sys.exit(any(replay.returncode != 0 for replay in replays))
    rows = [fuzz(program, target, arguments.seconds) for target in targets]
    print_table(f"At most {arguments.seconds} seconds each", rows)
    sys.exit(any(row["finding"] == "yes" for row in rows))


if __name__ == "__main__":
    main()
