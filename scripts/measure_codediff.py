#!/usr/bin/env python3
"""Times `codediff` on generated listings of a whole framework, beside `cat | wc -l` on the same files."""

import argparse
import random
import resource
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from programs import Cost, Programs, median_cost, positive, print_table

FILES = 256
# As in .NET, where the core library has nearly a quarter of all methods.
SHARE_OF_LARGEST = 0.23
TEMPLATES = 3000
REGISTERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r13", "r14", "r15"]
TYPES = ["int", "long", "byref", "System.String", "System.ReadOnlySpan`1[ushort]", "System.__Canon"]


@dataclass(frozen=True)
class Corpus:
    name: str
    changed_share: float
    has_addresses: bool = False
    files: int = FILES


CORPORA = [
    Corpus("diffable, 0.1% of methods changed", 0.001),
    Corpus("raw addresses, 0.1% changed", 0.001, has_addresses=True),
    Corpus("raw addresses, 5% changed", 0.05, has_addresses=True),
    Corpus("raw addresses, 0.1% changed, one file a side", 0.001, has_addresses=True, files=1),
    Corpus("raw addresses, every method changed", 1, has_addresses=True),
]


def instruction(draw: random.Random, blocks: int) -> str:
    first, second = draw.sample(REGISTERS, 2)
    callee = f"System.Text.Worker{draw.randrange(99)}:Step({draw.choice(TYPES)}):this"
    choices = [
        (f"mov      {first}, {second}", 25),
        (f"mov      {first}, gword ptr [{second}+0x{draw.randrange(32) * 8:02X}]", 25),
        (f"cmp      dword ptr [{first}+0x08], {draw.randrange(64)}", 10),
        (f"je       SHORT G_M4711_IG{draw.randrange(blocks) + 1:02}", 12),
        (f"call     [{callee}]", 10),
        (f"mov      {first}, ADDRESS", 7),
        (f"xor      {first}, {first}", 11),
    ]
    return draw.choices([text for text, _ in choices], [weight for _, weight in choices])[0]


def template(draw: random.Random) -> str:
    """What stands between a header and a footer. Most methods are small, and a few are large."""
    blocks = 1 + int(draw.lognormvariate(1.37, 1))
    lines = ["; Emitting BLENDED_CODE for generic X64 + VEX on Unix", "; FullOpts code", "; optimized code"]
    lines += ["; rbp based frame", "; partially interruptible", "; No PGO data", ""]
    for block in range(blocks):
        lines.append(f"G_M4711_IG{block + 1:02}:                ;; offset=0x{17 * block:04X}")
        lines += ["       " + instruction(draw, blocks) for _ in range(draw.randrange(1, 8))]
        lines.append(" ")
    return "\n".join(lines)


def write_corpus(folder: Path, corpus: Corpus, methods: int) -> int:
    """Gives the number of methods that differ."""
    draw = random.Random(1)
    templates, changed = [template(draw) for _ in range(TEMPLATES)], 0
    largest = int(methods * SHARE_OF_LARGEST) if corpus.files > 1 else methods
    counts = [largest, *[(methods - largest) // max(corpus.files - 1, 1)] * (corpus.files - 1)]
    counts[0] += methods - sum(counts)
    for side in ["base", "diff"]:
        (folder / side).mkdir()
    for file, count in enumerate(counts):
        with (
            (folder / f"base/Library{file}.dasm").open("w") as base,
            (folder / f"diff/Library{file}.dasm").open("w") as diff,
        ):
            for method in range(count):
                arguments = ",".join(draw.choices(TYPES, k=2))
                name = f"System.Library{file}.Type{method // 20}:Method{method}({arguments}):this (FullOpts)"
                body, is_changed = draw.choice(templates), draw.random() < corpus.changed_share
                changed += is_changed
                for out, added in [(base, ""), (diff, "       inc      eax\n" if is_changed else "")]:
                    address = f"0x7F{draw.getrandbits(40):010X}" if corpus.has_addresses else "0xD1FFAB1E"
                    size = len(body) // 9 + 2 * bool(added)
                    out.write(
                        f"; Assembly listing for method {name}\n{body.replace('ADDRESS', address)}\n{added}"
                        f"; Total bytes of code {size}, prolog size 4, PerfScore {size / 4:.2f}, "
                        f"instruction count {size // 4}, allocated bytes for code {size} "
                        f"(MethodHash=47acdce7) for method {name}\n\n"
                    )
    return changed


def count_lines(folder: Path) -> Cost:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = f"cat {shlex.quote(str(folder))}/*/*.dasm | wc -l"
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 0)


def measure(programs: Programs, corpus: Corpus, methods: int, repeats: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        changed = write_corpus(folder, corpus, methods)
        command: list[str | Path] = ["codediff", "--base", folder / "base", "--diff", folder / "diff"]
        pairs = [(programs.time(*command), count_lines(folder)) for _ in range(repeats)]
        ours, baseline = (median_cost([pair[side] for pair in pairs]) for side in range(2))
        expected = f"The instructions differ in {changed} of the {methods:,} methods"
        printed = subprocess.check_output([programs.binaries / "stepwatch", *command], text=True)
        if expected not in printed:
            raise SystemExit(f"{corpus.name}: the report does not say `{expected}`")
        return {
            "listings": corpus.name,
            "MB": f"{sum(it.stat().st_size for it in folder.glob('*/*')) / 1e6:.0f}",
            "CPU s": f"{ours.cpu_seconds:.2f}",
            "wall s": f"{ours.wall_seconds:.2f}",
            "CPU s of cat and wc": f"{baseline.cpu_seconds:.2f}",
            "times that": f"{ours.cpu_seconds / baseline.cpu_seconds:.1f}",
            "peak MiB": f"{ours.peak_bytes / 2**20:.0f}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Programs.add_option(parser)
    parser.add_argument("--methods", type=positive, default=240_000, help="on each side")
    parser.add_argument("--repeats", type=positive, default=5, help="the median counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        rows = [measure(programs, it, arguments.methods, arguments.repeats) for it in CORPORA]
    print_table(f"{arguments.methods:,} methods a side", rows)


if __name__ == "__main__":
    main()
