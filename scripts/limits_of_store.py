"""The limits of a store, of its data branch and of a forge."""

import random
import sqlite3
import threading
from contextlib import closing

import made_up
from capped import MIB
from limit_trials import Trial, expect, filled, limit
from postgres import running_postgres

RUN = "benchmark,value\nparse,1\n"


@limit()
def a_synced_artifact_of_5_mib(trial: Trial) -> None:
    for command in ["init --quiet --bare remote.git", "init --quiet", "remote add origin remote.git"]:
        made_up.git(trial.folder, *command.split())
    trial.write("run.csv", RUN)
    for name, size in [("under", 5 * MIB), ("over", 5 * MIB + 1)]:
        trial.write(name, filled("x", size))
    trial.passes("ingest run.csv --commit c1 --artifact under=under --artifact over=over")
    trial.passes("sync", "5 MiB")
    trial.passes("sync --db rebuilt.db")
    artifacts = trial.json("runs --db rebuilt.db")["runs"][0]["artifacts"]
    expect("what was carried", [it["name"] for it in artifacts], ["under"])


@limit(mebibytes=128, file_mebibytes=1024, quick=False)
def an_artifact_larger_than_memory(trial: Trial) -> None:
    trial.write("run.csv", RUN)
    trial.write("trace", filled("x", 512 * MIB))
    trial.passes("ingest run.csv --commit c1 --artifact trace=trace")
    expect("its size", trial.ends("artifact 1", 0).stat().st_size, 512 * MIB)


@limit(seconds=120, quick=False)
def a_writer_waits_for_another(trial: Trial) -> None:
    """For longer than SQLite's usual five seconds, though not for the full 15 minutes."""
    trial.write("run.csv", RUN)
    trial.passes("ingest run.csv --commit c1 --db a.db")
    with closing(sqlite3.connect(trial.folder / "a.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(12, other.rollback).start()
        trial.passes("ingest run.csv --commit c2 --db a.db")


@limit(quick=False)
def a_name_of_2700_bytes_in_postgresql(trial: Trial) -> None:
    trial.write("run.csv", RUN)
    # An index compresses what it can.
    under, over = (random.Random(1).randbytes(size // 2).hex() + "g" for size in (2600, 2800))
    with running_postgres() as postgres:
        trial.variables["STEPWATCH_DB"] = postgres.new_database()
        for flags in ["--commit {}", "--commit c --branch {}", "--commit c --config k={}"]:
            trial.passes(f"ingest run.csv {flags.format(under)}")
            trial.refuses(f"ingest run.csv {flags.format(over)}", "2,700 bytes")


@limit(mebibytes=512)
def a_reply_of_a_forge_of_64_mib(trial: Trial) -> None:
    trial.write("run.csv", RUN)
    trial.passes("compare run.csv run.csv --save saved.json")
    trial.variables = {"STEPWATCH_FORGE_TOKEN": "made-up", "STEPWATCH_FORGE_WAIT_SCALE": "0"}
    with made_up.forge(lambda _: b"{}".ljust(64 * MIB + 1)) as settings:
        trial.write("stepwatch.toml", settings)
        trial.refuses("post saved.json --pr 1", "64 MiB")
