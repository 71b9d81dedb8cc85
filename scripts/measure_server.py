#!/usr/bin/env python3
"""Measures `stepwatch serve` on loopback: reads while uploads go on, comparisons, and the rate of uploads.

The baselines, in the same run, are /healthz under the same load and the command line on the same store.
No time fails it, but a failed request or a lost sample does. It needs Linux, for the server's memory and CPU.
"""

import argparse
import json
import math
import os
import random
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode

from postgres import running_postgres
from programs import Programs, positive, print_table
from serving import ANALYSIS_SECONDS, Server, running_server
from simulated_lab import Lab, Run
from traffic import CLIENTS, PROJECT, Client, Traffic, questions

Row = dict[str, str]
# Of so many uploads, a value is read back too.
SPOT_CHECKS = 100


def describe(work: str, seconds: list[float]) -> Row:
    ordered = sorted(seconds)
    shares = {"p50 ms": 0.5, "p95 ms": 0.95, "max ms": 1.0}
    cells = {name: f"{ordered[math.ceil(it * len(ordered)) - 1] * 1000:,.1f}" for name, it in shares.items()}
    return {"work": work, "count": str(len(ordered)), **cells}


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def status_of(server: Server, file: str) -> str:
    assert server.process
    return Path(f"/proc/{server.process.pid}/{file}").read_text()


def cpu_seconds(server: Server) -> float:
    user, system = status_of(server, "stat").rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_memory(server: Server) -> str:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", status_of(server, "status"))
    return f"{int(kibibytes) * 1024 / 1e6:,.0f} MB"


def warm(server: Server, lab: Lab) -> int:
    """Asks for each kind of page once, and gives the number of incidents."""
    incidents: int = server.api("/projects/default/inbox?limit=1")["total"]
    if not incidents:
        sys.exit("The inbox is empty, so its times would say nothing.")
    with closing(Client(server.url)) as client:
        for question in questions(lab, incidents).values():
            client.ask(question(random.Random(0)))
    return incidents


def await_first_analysis(server: Server) -> None:
    """A server analyses once when it starts, and only its log tells of that."""
    deadline = time.monotonic() + ANALYSIS_SECONDS
    while "analysed" not in (log := server.log.read_text()):
        if time.monotonic() > deadline:
            sys.exit(f"The server did not analyse:\n{log[-4000:]}")
        time.sleep(0.05)


def comparisons(server: Server, programs: Programs, store: str, lab: Lab, repeats: int) -> list[Row]:
    """No pair comes twice, since the server keeps the last comparison."""
    late = lab.commits[len(lab.commits) // 2 :]
    pairs = random.Random(1).sample(
        [(a, b) for at, a in enumerate(late) for b in late[at + 1 :]], 2 * repeats
    )

    def ask(path: str, body: bytes | None, count: Callable[[bytes], int]) -> float:
        with closing(Client(server.url)) as client:
            start = time.perf_counter()
            answer = client.ask(f"{PROJECT}/{path}", body)
            seconds = time.perf_counter() - start
        if count(answer) != lab.series:
            sys.exit(f"{path} compared {count(answer)} series, and not {lab.series}.")
        return seconds

    paged = [
        ask(f"comparison?{urlencode({'base': base, 'diff': diff})}", None, lambda it: json.loads(it)["total"])
        for base, diff in pairs[:repeats]
    ]
    bodies = [json.dumps({"base": {"commit": a}, "diff": {"commit": b}}).encode() for a, b in pairs[repeats:]]
    whole = [ask("comparisons", body, lambda it: len(json.loads(it)["comparisons"])) for body in bodies]
    direct = [programs.time("compare", *pair, store, "--json").wall_seconds for pair in pairs[repeats:]]
    return [
        describe("compare, first page (GET)", paged),
        describe("compare, whole table (POST)", whole),
        describe("`compare --db` (baseline)", direct),
    ]


def single_uploads(
    server: Server, programs: Programs, store: str, traffic: Traffic, repeats: int
) -> list[Row]:
    lab, table = traffic.lab, programs.scratch / "run.csv"
    uploads, analyses, direct = [], [], []
    for _ in range(repeats):
        with closing(Client(server.url)) as client:
            uploads += [timed(lambda: traffic.upload(client)) for _ in range(lab.configs)]
        analyses.append(timed(server.await_analysis))
        # The analyst rests for as long as it worked.
        time.sleep(analyses[-1])
    for run in [traffic.next_run() for _ in range(lab.configs)]:
        table.write_text(lab.table(run))
        flags = [f"--commit={run.commit}", f"--time={run.time}", f"--config=queue={run.queue}"]
        direct.append(programs.time("ingest", table, *flags, "--measured-elsewhere", store).wall_seconds)
        traffic.acknowledged.append(run)
    server.await_analysis()
    return [
        describe(f"upload of {len(lab.benchmarks):,} samples", uploads),
        describe("`ingest --db` (baseline)", direct),
        describe("from a commit's last upload to its analysis", analyses),
    ]


def under_load(server: Server, traffic: Traffic, seconds: float, rate: float | None, incidents: int) -> None:
    before = cpu_seconds(server), time.process_time(), time.perf_counter()
    load = traffic.load(seconds, rate, incidents)
    elapsed = time.perf_counter() - before[2]
    cores = (cpu_seconds(server) - before[0]) / elapsed, (time.process_time() - before[1]) / elapsed
    print_table(
        f"{CLIENTS} clients, {f'paced at {rate:,.0f}' if rate else 'unpaced'}, for {seconds:.3g} s: "
        f"{load.samples_a_second:,.0f} samples a second stored, and 503 {load.put_off} times; "
        f"the server's process took {cores[0]:.2f} cores, and the clients {cores[1]:.2f}",
        [describe(kind, waits) for kind, waits in load.waits.items()],
    )


def check_nothing_lost(server: Server, programs: Programs, store: str, lab: Lab, sent: list[Run]) -> None:
    """The server is killed first, so that only what it had written counts."""
    server.stop(kill=True)
    history = set(lab.commits)
    runs = [it for it in programs.stepwatch("runs", store)["runs"] if it["commit"] not in history]
    stored = sorted((it["commit"], it["config"]["queue"], it["samples"]) for it in runs)
    wanted = sorted((it.commit, it.queue, len(lab.benchmarks)) for it in sent)
    if stored != wanted:
        differing = sorted(set(stored) ^ set(wanted))[:5]
        sys.exit(f"{len(wanted)} runs were acknowledged, and the store has {len(stored)}: {differing}")
    server.start()
    draw = random.Random(2)
    for run in draw.sample(sent, min(len(sent), SPOT_CHECKS)):
        at = draw.randrange(len(lab.benchmarks))
        query = urlencode({"benchmark": lab.benchmarks[at], "commit": run.commit, "config.queue": run.queue})
        found = [it["samples"] for it in server.api(f"/projects/default/series/point?{query}")["runs"]]
        if found != [[lab.values[run.config][run.variant][at]]]:
            sys.exit(f"The store has other samples than were sent for {query}: {found}")
    print(f"\nNone lost: the store has all {len(sent):,} runs, {len(sent) * len(lab.benchmarks):,} samples.")


def measure(programs: Programs, lab: Lab, arguments: argparse.Namespace, stack: ExitStack) -> None:
    figures = {
        "import into SQLite": f"{lab.import_seconds:.1f} s",
        "first analysis, by the command line": f"{lab.analysis_seconds:.1f} s",
    }
    if arguments.postgres:
        postgres = stack.enter_context(running_postgres())
        address = postgres.new_database()
        figures["`copy` to PostgreSQL"] = (
            f"{programs.time('copy', address, f'--db={lab.store}').wall_seconds:.1f} s"
        )
        size = int(postgres.sql("SELECT pg_database_size(current_database())", address))
    else:
        address = str(shutil.copy(lab.store, programs.scratch / "served.db"))
        size = lab.store.stat().st_size
    figures["the store"] = f"{size / 1e6:,.0f} MB, {size / lab.series / len(lab.commits):.1f} bytes a sample"
    store = f"--db={address}"
    # Writing the copy out would slow the first uploads.
    os.sync()

    start = time.perf_counter()
    server = stack.enter_context(running_server(programs.binaries / "stepwatch", programs.scratch, store))
    incidents = warm(server, lab)
    figures["from the start to the first of each page"] = f"{time.perf_counter() - start:.2f} s"
    figures["incidents"] = f"{incidents:,}"
    await_first_analysis(server)
    figures["from the start to the end of its own analysis"] = f"{time.perf_counter() - start:.2f} s"
    figures["peak memory until then"] = peak_memory(server)

    traffic = Traffic(server.url, lab)
    rows = comparisons(server, programs, store, lab, arguments.repeats)
    rows += single_uploads(server, programs, store, traffic, math.ceil(arguments.repeats / 3))
    print_table("One request at a time", rows)
    under_load(server, traffic, arguments.seconds, arguments.rate, incidents)
    figures["from the last paced upload to its analysis"] = f"{timed(server.await_analysis):.1f} s"
    figures["peak memory, with comparisons and paced uploads"] = peak_memory(server)
    under_load(server, traffic, arguments.seconds / 3, None, incidents)
    figures["peak memory, with unpaced uploads"] = peak_memory(server)
    print_table("Sizing", [{"what": what, "figure": figure} for what, figure in figures.items()])
    check_nothing_lost(server, programs, store, lab, traffic.acknowledged)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--series", type=positive, default=10_000, help="of all configs together")
    parser.add_argument("--points", type=positive, default=1000, help="commits of the history; 50 or more")
    parser.add_argument("--configs", type=positive, default=4, help="an upload has one config's series")
    parser.add_argument("--seconds", type=positive, default=30, help="paced; a third as many are unpaced")
    parser.add_argument("--rate", type=positive, default=52_000, help="samples a second, when paced")
    parser.add_argument("--repeats", type=positive, default=9, help="comparisons of each kind")
    parser.add_argument("--postgres", action="store_true", help="serve a copy in a real PostgreSQL")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="prepare the store here, or reuse it")
    Programs.add_option(parser)
    arguments = parser.parse_args()
    if arguments.series % arguments.configs:
        parser.error("--series must be a multiple of --configs")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        programs = Programs.find_or_build(arguments.binaries, Path(scratch))
        folder = (arguments.keep or programs.scratch / "lab").resolve()
        lab = Lab.prepared(programs, folder, arguments.series, arguments.points, arguments.configs)
        print(
            f"{lab.series:,} series of {arguments.points:,} points in {lab.configs} configs, "
            f"on {'PostgreSQL' if arguments.postgres else 'SQLite'}, {os.cpu_count()} cores"
        )
        measure(programs, lab, arguments, stack)


if __name__ == "__main__":
    main()
