#!/usr/bin/env python3
"""Puts the false alarms and catches of `stepwatch compare` beside its peers' rules, on the same samples.

Needs SciPy. benchstat is the program given with --benchstat, or else its Mann-Whitney rule through SciPy.
Google Benchmark's U test is its own code where Debian's libbenchmark-tools is installed.
"""

import argparse
import csv
import importlib
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from scipy import stats

from programs import Programs, positive, print_table

BENCHMARKS = 200
SAMPLES = 10
LEVEL = 0.05
THRESHOLD = 1.05
GO_OUTPUT = ("goos: linux\n", "BenchmarkCase{}\t100\t{} ns/op\n")

Samples = list[float]
Pair = tuple[Samples, Samples]
# Draws one sample's factor, beyond the Gaussian noise.
Shape = Callable[[], float]
# Whether any of the first so many benchmarks of a table is called a regression.
Gate = Callable[[list[Pair], int], bool]

RANDOM = random.Random(1)
P_VALUES_BY_U: dict[int, float] = {}


def log_uniform(low: float, high: float) -> float:
    return math.exp(RANDOM.uniform(math.log(low), math.log(high)))


def clean() -> Shape:
    return lambda: 1.0


def spiky() -> Shape:
    share = RANDOM.uniform(0.04, 0.1)
    return lambda: RANDOM.uniform(1.1, 2.2) if RANDOM.random() < share else 1.0


def often_spiky() -> Shape:
    return lambda: 1 + RANDOM.expovariate(2) if RANDOM.random() < 0.2 else 1.0


def two_modes(least_gap: float = 0.08, most_gap: float = 1.4) -> Shape:
    gap, share = log_uniform(least_gap, most_gap), RANDOM.uniform(0.2, 0.5)
    return lambda: 1 + gap if RANDOM.random() < share else 1.0


def heavy_tailed(noise: float) -> Shape:
    """Student's t with three degrees of freedom."""
    return lambda: math.exp(noise * RANDOM.gauss() / math.sqrt(RANDOM.gammavariate(1.5, 2) / 3))


def measure(shape: Shape, noise: float, ratio: float = 1.0, tick: float = 0.01) -> Pair:
    def side(level: float) -> Samples:
        values = (level * RANDOM.lognormvariate(0, noise) * shape() for _ in range(SAMPLES))
        return [round(round(value / tick) * tick, 2) for value in values]

    return side(1000), side(1000 * ratio)


def unchanged(turn: int) -> Pair:
    noise = log_uniform(0.003, 0.04)
    match turn % 5:
        case 0:
            return measure(clean(), noise)
        case 1:
            return measure(heavy_tailed(noise), 0)
        case 2:
            return measure(spiky(), noise)
        case 3:
            return measure(two_modes(), noise)
        case _:
            return measure(clean(), noise, tick=1000 / RANDOM.uniform(8, 30))


def simulate(slower: Callable[[], Shape] | None) -> list[Pair]:
    """With `slower`, the first benchmark has that shape, 2% noise and a slowdown of 10%."""
    table = [unchanged(turn) for turn in range(BENCHMARKS)]
    if slower:
        table[0] = measure(slower(), 0.02, 1.1)
    return table


def write_sides(folder: str, table: list[Pair], header: str, line: str) -> list[Path]:
    files = [Path(folder, name) for name in ["base", "diff"]]
    for side, file in enumerate(files):
        lines = (line.format(at, value) for at, pair in enumerate(table) for value in pair[side])
        file.write_text(header + "".join(lines))
    return files


def stepwatch(programs: Programs, header: str, line: str) -> Gate:
    def gate(table: list[Pair], watched: int) -> bool:
        with tempfile.TemporaryDirectory(dir=programs.scratch) as folder:
            files = write_sides(folder, table, header, line)
            comparisons = programs.stepwatch("compare", *files)["comparisons"]
        names = {f"Case{at}" for at in range(watched)}
        return any(
            it["verdict"] == "regression" and it["benchmark"].rpartition("Benchmark")[2] in names
            for it in comparisons
        )

    return gate


def benchstat(program: Path, level: float = LEVEL, threshold: float = 1.0) -> Gate:
    def gate(table: list[Pair], watched: int) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            # It judges each row alone, so the others need not be measured.
            files = write_sides(folder, table[:watched], *GO_OUTPUT)
            command: list[str | Path] = [program, "-format=csv", f"-alpha={level}", *files]
            output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
        changes = [row[5] for row in csv.reader(output.splitlines()) if row and row[0].startswith("Case")]
        if len(changes) != watched:
            sys.exit(f"{program} compared {len(changes)} of {watched} benchmarks")
        return any(it != "~" and 1 + float(it.rstrip("%")) / 100 > threshold for it in changes)

    return gate


def rule(p_value: Callable[[Pair], float], level: float = LEVEL, threshold: float = 1.0) -> Gate:
    return lambda table, watched: any(
        median(pair[1]) > threshold * median(pair[0]) and p_value(pair) < level for pair in table[:watched]
    )


def exact_u_test(pair: Pair) -> float:
    if len({*pair[0], *pair[1]}) < 2 * SAMPLES:
        return float(stats.mannwhitneyu(*pair, method="asymptotic").pvalue)
    # Without ties the p-value depends on U alone, and SciPy takes milliseconds for each.
    u = sum(base > diff for base in pair[0] for diff in pair[1])
    if u not in P_VALUES_BY_U:
        P_VALUES_BY_U[u] = float(stats.mannwhitneyu(*pair, method="exact").pvalue)
    return P_VALUES_BY_U[u]


def google_benchmark(tools: Path) -> tuple[str, Gate]:
    if not (tools / "gbench").is_dir():
        return "compare.py's rule, through SciPy", rule(lambda pair: float(stats.mannwhitneyu(*pair).pvalue))
    sys.path.append(str(tools))
    report = importlib.import_module("gbench.report")
    return "compare.py's own U test", rule(lambda pair: float(report.calc_utest(pair, pair)[2]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Programs.add_option(parser)
    parser.add_argument(
        "--trials", type=positive, default=100, help="for each catch; false alarms get four times as many"
    )
    parser.add_argument("--gbench", type=Path, default=Path("/usr/share/benchmark"), metavar="DIR")
    parser.add_argument("--benchstat", type=Path, metavar="PROGRAM")
    arguments = parser.parse_args()
    peer = partial(benchstat, arguments.benchstat) if arguments.benchstat else partial(rule, exact_u_test)
    slowdowns: dict[str, Callable[[], Shape]] = {
        "clean": clean,
        "spiky": spiky,
        "often spiky": often_spiky,
        "modes 18-140% apart": lambda: two_modes(0.18, 1.4),
        "modes 8-18% apart": lambda: two_modes(0.08, 0.18),
    }
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as threads:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        gates = [
            ("stepwatch, a process a sample", stepwatch(programs, "benchmark,value\n", "Case{},{}\n")),
            ("stepwatch, Go output", stepwatch(programs, *GO_OUTPUT)),
            ("benchstat" if arguments.benchstat else "benchstat's rule, through SciPy", peer()),
            ("the same, and at least 5%", peer(threshold=THRESHOLD)),
            ("the same, and Bonferroni's correction", peer(LEVEL / BENCHMARKS, THRESHOLD)),
            google_benchmark(arguments.gbench),
        ]
        rows = [{"gate": name} for name, _ in gates]
        for column, shape in [("false alarms", None), *slowdowns.items()]:
            tables = [simulate(shape) for _ in range(arguments.trials * (1 if shape else 4))]
            watched = [1 if shape else BENCHMARKS] * len(tables)
            for row, (name, gate) in zip(rows, gates, strict=True):
                # Only separate programs gain from threads.
                each = threads.map if name.startswith("stepwatch") else map
                row[column] = f"{sum(each(gate, tables, watched)) / len(tables):.1%}"
            print(f"measured {column}", file=sys.stderr)
        print_table(f"{BENCHMARKS} benchmarks of {SAMPLES} samples; catches are of a 10% slowdown", rows)


if __name__ == "__main__":
    main()
