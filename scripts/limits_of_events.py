"""The limits on streams of events."""

import json
import random
import struct
from typing import Any

from capped import MIB
from limit_trials import BLANK_LINE, Trial, expect, filled, limit

EVENT = '{"event": "lookup", "wait_us": 1}\n'


def metrics(trial: Trial, says: str = "") -> Any:
    return [it["metric"] for it in trial.json("explain events.jsonl --metric '*'", says)["benchmarks"]]


@limit()
def a_line_of_1_mib(trial: Trial) -> None:
    start = '{"event": "long", "text": "'
    trial.write("events.jsonl", EVENT, start, filled("x", MIB - len(start) - 2), '"}\n')
    expect("whether it is counted", "long.count" in metrics(trial), True)
    trial.write("events.jsonl", EVENT, start, filled("x", MIB - len(start) - 1), '"}\n')
    trial.refuses("explain events.jsonl", "longer than 1 MiB")
    trial.write_gzip("events.gz", (EVENT + start).encode(), b"x", 4096)
    trial.refuses("explain events.gz", "longer than 1 MiB")


@limit(quick=False)
def events_that_expand_600_fold(trial: Trial) -> None:
    trial.write_gzip("events.gz", EVENT.encode(), BLANK_LINE, 16384)
    trial.refuses("explain events.gz", "600-fold")


@limit()
def a_stream_of_100_kinds_and_200_fields(trial: Trial) -> None:
    for more, says in [(0, ""), (1, "some have no metric"), (20_000, "some have no metric")]:
        trial.write("events.jsonl", (f'{{"event": "kind{it}"}}\n' for it in range(100 + more)))
        expect("the kinds", sum(it.endswith(".count") for it in metrics(trial, says)), 100)
        fields = json.dumps({"event": "wide"} | {f"f{it}": it for it in range(200 + more)})
        trial.write("events.jsonl", EVENT.replace(', "wait_us": 1', ""), fields, "\n")
        expect("the fields", sum(it.endswith("_max") for it in metrics(trial, says)), 200)


@limit()
def events_nested_without_end(trial: Trial) -> None:
    trial.write("events.jsonl", EVENT, '{"a":' * 100_000, "1", "}" * 100_000, "\n")
    trial.refuses("explain events.jsonl", "line 2")


@limit(seconds=300, quick=False)
def a_stream_past_4_million_values(trial: Trial) -> None:
    trial.write("events.jsonl", filled(EVENT, 20_000_000 * len(EVENT)))
    expect("whether it is counted", "lookup.count" in metrics(trial), True)


@limit()
def a_block_of_a_trace_that_claims_over_16_mib(trial: Trial) -> None:
    start = b"Nettrace" + struct.pack("<I", 20) + b"!FastSerialization.1"
    block = b"\x05\x05\x01" + struct.pack("<III", 2, 2, 10) + b"StackBlock\x06"
    (trial.folder / "a.nettrace").write_bytes(start + block + struct.pack("<I", 16 * MIB + 1))
    trial.refuses("explain a.nettrace", "a block claims")


@limit(quick=False)
def a_stored_stream_of_5_mib(trial: Trial) -> None:
    noise = random.Random(1)
    trial.write("small.jsonl", filled(EVENT, 10 * MIB))
    trial.write("large.jsonl", (f'{{"event": "{noise.randbytes(512).hex()}"}}\n' for _ in range(11_000)))
    trial.write("runs.csv", "benchmark,value,fact.events\na,1,small.jsonl\nb,1,large.jsonl\n")
    trial.passes("ingest runs.csv --commit c1", "large.jsonl")
    expect("the count of artifacts", len(trial.json("runs")["runs"][0]["artifacts"]), 1)
