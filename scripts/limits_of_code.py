"""The limits of `codediff` and of `inputs`."""

import made_up
from capped import MIB
from limit_trials import BLANK_LINE, Trial, expect, filled, limit

LISTING = made_up.listing("Parser:Next()", 3)
INSTRUCTION = "       mov      eax, dword ptr [rdi+0x08]\n"


@limit(mebibytes=512, quick=False)
def a_listing_of_64_mib(trial: Trial) -> None:
    start, end = LISTING.split("; Total")
    for name, size in [("under", 64 * MIB - 1000), ("over", 64 * MIB + 1000)]:
        trial.write(f"{name}.dasm", start, filled(INSTRUCTION, size), "\n; Total", end)
    expect("the delta", trial.json("codediff --base under.dasm --diff under.dasm")["delta"], 0)
    trial.refuses("codediff --base over.dasm --diff over.dasm", "64 MiB")


@limit(quick=False)
def code_that_expands_600_fold(trial: Trial) -> None:
    trial.write("a.dasm", LISTING)
    trial.write_gzip("under.gz", LISTING.encode(), BLANK_LINE, 16)
    expect("the delta", trial.json("codediff --base a.dasm --diff under.gz")["delta"], 0)
    for start, filler in [(LISTING.encode(), BLANK_LINE), (b"\x7fELF\x02\x01\x01", b"\0")]:
        trial.write_gzip("over.gz", start, filler, 4096)
        trial.refuses("codediff --base a.dasm --diff over.gz", "600-fold")


@limit(file_mebibytes=4200, seconds=300, quick=False)
def code_from_a_pipe_of_4_gib(trial: Trial) -> None:
    trial.write("a.dasm", LISTING)
    trial.refuses_endless("codediff --base a.dasm --diff -", "yes", "4 GiB")


@limit()
def too_many_tokens_or_bytes_are_refused_at_once(trial: Trial) -> None:
    trial.refuses("inputs generate --count 250000001 --lengths 3", "at most 250000000")
    trial.refuses("inputs generate --count 2000001 --lengths 1000", "at most 2000000000")
    trial.refuses("inputs generate --count 10 --lengths 1..4000000000", "at most")


@limit(mebibytes=8192, seconds=600, quick=False)
def the_most_tokens_and_bytes(trial: Trial) -> None:
    made = trial.json("inputs generate --count 250000000 --lengths 7 --out /dev/null")
    expect("the totals", (made["count"], made["bytes"]), (250_000_000, 2_000_000_000))


@limit()
def a_histogram_of_16_mib(trial: Trial) -> None:
    generate = "inputs generate --count 5 --histogram"
    trial.write("lengths.csv", "length,count\n4,1\n# ")
    trial.pad("lengths.csv", 16 * MIB, "x")
    expect("the size", trial.json(f"{generate} lengths.csv")["bytes"], 25)
    trial.pad("lengths.csv", 16 * MIB + 1)
    trial.refuses(f"{generate} lengths.csv", "too large for a histogram")
    trial.refuses_endless(f"{generate} -", "yes", "too large for a histogram")


@limit(quick=False)
def a_source_file_of_64_mib(trial: Trial) -> None:
    for name, size in [("under", 64 * MIB), ("over", 64 * MIB + 1)]:
        trial.write(f"src/{name}.rs", filled("first + second;\n", size))
    measured = trial.json("inputs measure src")
    expect("the files", (measured["files"], measured["skipped"]), ({"rust": 1}, {"huge_files": 1}))
