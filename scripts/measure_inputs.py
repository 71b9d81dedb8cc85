"""Measures stepwatch-inputs: the spread of a lexer's work beside independent draws, and the time to generate.

Needs valgrind. Exits with 1 if the spread of instructions is more than a tenth of that of independent draws.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from programs import ROOT, TARGET, positive, print_table

MILLION = 1_000_000
LARGEST_RATIO = 0.1

Samples = dict[str, dict[str, list[float]]]
"""By case, and then by way."""


def rows_of(*command: str | Path) -> list[list[str]]:
    """Each row has a case, a way, and wall and CPU nanoseconds."""
    output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return [line.split() for line in output.splitlines()]


def grouped(rows: list[list[str]], values: list[float]) -> Samples:
    samples: Samples = defaultdict(lambda: defaultdict(list))
    for (case, way, *_), value in zip(rows, values, strict=True):
        samples[case][way].append(value)
    return samples


def times(*command: str | Path) -> tuple[Samples, Samples]:
    """Wall and CPU milliseconds."""
    rows = rows_of(*command)
    wall, cpu = (grouped(rows, [int(row[column]) / MILLION for row in rows]) for column in (2, 3))
    return wall, cpu


def instructions(*command: str | Path) -> Samples:
    """Those inside `lex`: callgrind writes a part after each call."""
    function = "lexer_figures::lexer::lex"
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--callgrind-out-file={scratch}/out", f"--toggle-collect={function}"]
        rows = rows_of("valgrind", "--tool=callgrind", "-q", *options, f"--dump-after={function}", *command)
        parts = [Path(scratch, f"out.{number + 1}").read_text() for number in range(len(rows))]
    totals = [re.findall(r"^totals: (\d+)", part, re.MULTILINE)[0] for part in parts]
    return grouped(rows, [float(total) for total in totals])


def spread(values: list[float]) -> float:
    """The standard deviation, as a share of the mean."""
    return statistics.stdev(values) / (statistics.mean(values) or 1)


def measure_spread(program: Path, tokens: int, runs: int) -> bool:
    command: list[str | Path] = [program, "lex", str(tokens), str(runs)]
    counted, (wall, cpu) = instructions(*command), times(*command)
    table, is_met = [], True
    for case, ways in counted.items():
        exact, independent = spread(ways["exact"]), spread(ways["independent"])
        is_met &= exact <= LARGEST_RATIO * independent
        row = {"case": case, "instructions": f"{statistics.mean(ways['exact']):,.0f}"}
        row |= {"exact": f"{exact:.5%}", "independent": f"{independent:.5%}"}
        row["ratio"] = f"{exact / independent:.4f}" if independent else "-"
        for name, samples in ("wall", wall[case]), ("CPU", cpu[case]):
            row[name] = f"{spread(samples['exact']):.1%} / {spread(samples['independent']):.1%}"
        table.append(row)
    print_table(f"Spread of lexing {tokens:,} tokens, over {runs} runs (times: exact / independent)", table)
    return is_met


def measure_speed(program: Path, runs: int) -> None:
    wall, cpu = times(program, "generate", str(MILLION), str(runs))
    table = []
    for case in wall:
        row = {"case": case}
        for name, samples in ("wall", wall[case]), ("CPU", cpu[case]):
            both = [a + b for a, b in zip(samples["plan"], samples["generate"], strict=True)]
            row[f"generate, {name}"] = f"{statistics.median(samples['generate']):.1f} ms"
            row[f"with its plan, {name}"] = f"{statistics.median(both):.1f} ms"
        table.append(row)
    print_table(f"A million tokens, median of {runs} runs", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, help="use this build of the example lexer_figures")
    parser.add_argument("--tokens", type=positive, default=10_000, help="in each input that is lexed")
    parser.add_argument("--runs", type=positive, default=30)
    arguments = parser.parse_args()
    if arguments.runs < 2:
        parser.error("a spread needs 2 runs or more")
    if not shutil.which("valgrind"):
        sys.exit("valgrind is not installed")
    if arguments.program is None:
        build = ["cargo", "build", "--release", "--package=stepwatch-inputs", "--example=lexer_figures"]
        subprocess.run(build, cwd=ROOT, check=True)
    program = (arguments.program or TARGET / "release/examples/lexer_figures").resolve()
    is_met = measure_spread(program, arguments.tokens, arguments.runs)
    measure_speed(program, arguments.runs)
    if not is_met:
        sys.exit("the spread of instructions is more than a tenth of that of independent draws")


if __name__ == "__main__":
    main()
