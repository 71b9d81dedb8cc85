"""Every command, on inputs whose usual sizes are the defaults of these functions' parameters."""

import random
import shlex
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

import made_up
from capped import GIB, MIB, Caps, capped_server, cost_so_far, run_capped
from made_up import START_TIME, benchmark_name, git, write
from programs import Cost

CAPS = Caps(memory=4 * GIB, cpu_seconds=300, wall_seconds=300)
HEADER = "benchmark,commit,time,config.queue,value,unit\n"


class Meter:
    """Runs commands in one folder, and keeps what each cost or why it failed."""

    def __init__(self, stepwatch: Path, folder: Path) -> None:
        self.stepwatch, self.folder = stepwatch, folder
        self.costs: dict[str, Cost] = {}
        self.failures: dict[str, str] = {}

    def run(self, arguments: str, label: str | None = None) -> None:
        """Without a label, the command's name is one."""
        words = shlex.split(arguments)
        ending = run_capped([str(self.stepwatch), *words], self.folder, CAPS)
        self.costs[label or words[0]] = ending.cost
        if ending.status != 0:
            self.failures[label or words[0]] = str(ending)


def history(
    meter: Meter,
    series: int = 500,
    points: int = 200,
    configs: int = 2,
    samples: int = 1,
    name_length: int = 30,
    incidents: int = 15,
) -> None:
    """Each incident is a step in two benchmarks of its own."""
    noise, names = random.Random(1), [benchmark_name(number, name_length) for number in range(series)]
    steps = [20 + (points - 40) * (number // 2) // incidents for number in range(2 * incidents)]

    def rows(commits: range) -> Iterator[str]:
        yield HEADER
        for point in commits:
            levels = [130 if point >= step else 100 for step in steps] + [100] * (series - len(steps))
            for config in range(configs):
                place = f"c{point},{START_TIME + 3600 * point},q{config}"
                for name, level in zip(names, levels, strict=True):
                    for _ in range(samples):
                        yield f"{name},{place},{noise.gauss(level, 1):.2f},ns\n"

    follow(meter, rows, points, names)


def long_history(meter: Meter, incidents: int = 100, series: int = 10) -> None:
    """Each series takes its turn to step, for good."""
    noise, names = random.Random(1), [benchmark_name(number, 10) for number in range(series)]

    def rows(commits: range) -> Iterator[str]:
        yield HEADER
        for point in commits:
            for number, name in enumerate(names):
                level = 100 * 1.15 ** ((point // 30 + max(0, 9 - number)) // 10 if number < 10 else 0)
                yield f"{name},c{point},{START_TIME + 600 * point},q0,{level * noise.gauss(1, 0.01):.6g},ns\n"

    follow(meter, rows, 30 * incidents + 20, names)


def flood(meter: Meter, series: int = 1000, branches: int = 20) -> None:
    """All series step at one commit. Each branch has two commits with some of them."""
    noise, names = random.Random(1), [benchmark_name(number, 30) for number in range(series)]

    def rows(commits: range) -> Iterator[str]:
        yield HEADER.replace("\n", ",branch\n")
        places = [(f"c{it}", it, "main", names) for it in commits]
        if len(commits) > 1:
            places += [(f"b{it}", 70, f"topic{it // 2}", names[:500]) for it in range(2 * branches)]
        for commit, point, branch, measured in places:
            for name in measured:
                value = noise.gauss(130 if point >= 60 else 100, 1)
                yield f"{name},{commit},{START_TIME + 3600 * point},q0,{value:.2f},ns,{branch}\n"

    follow(meter, rows, 90, names)


def follow(meter: Meter, rows: Callable[[range], Iterator[str]], points: int, names: list[str]) -> None:
    """Every command that takes a history or a store."""
    write(meter.folder / "history.csv", rows(range(points)))
    write(meter.folder / "next.csv", rows(range(points, points + 1)))
    meter.run("read history.csv")
    meter.run("detect history.csv --json")
    meter.run("detect history.csv --markdown issues --html report.html", "detect, with reports")
    meter.run("explain history.csv --benchmark 'group1/*'")
    meter.run("ingest history.csv")
    meter.run("ingest history.csv", "ingest, repeated")
    meter.run("analyze")
    meter.run("ingest next.csv", "ingest of one commit")
    meter.run("analyze", "analyze after it")
    for command in ["status", "incidents", "report 1", "runs", "export", "copy copy.db"]:
        meter.run(command)
    meter.run(f"compare c{points - 2} c{points}", "compare, stored")
    meter.run("work --list", "work --list")
    with made_up.forge() as settings:
        write(meter.folder / "forge.toml", [settings])
        meter.run("file --dry-run --historical --settings forge.toml", "file --dry-run")
    serve(meter, names[0])
    sync(meter)
    meter.run("triage 1 --as accepted")
    meter.run(f"rename {names[1]} renamed")
    meter.run("declare-machine c50")
    meter.run("delete --config queue=q0")


def serve(meter: Meter, benchmark: str) -> None:
    """The start, and one request for each page's data."""
    start = time.monotonic()
    with capped_server(meter.stepwatch, meter.folder, CAPS) as server:
        server.await_analysis()
        lists = ["inbox", "incidents", "incidents/1", "changes", "health", "commits", "search?q=case"]
        for route in [*lists, f"series?benchmark={quote(benchmark)}", "comparison?base=c50&diff=c80"]:
            server.api(f"/projects/default/{route}")
        meter.costs["serve"] = cost_so_far(server, time.monotonic() - start)


def sync(meter: Meter) -> None:
    git(meter.folder, "init", "--quiet", "--bare", "remote.git")
    git(meter.folder, "init", "--quiet")
    git(meter.folder, "remote", "add", "origin", "remote.git")
    meter.run("sync", "sync, all pushed")
    meter.run("sync --db rebuilt.db", "sync, all pulled")


def repository(meter: Meter, commits: int = 10_000) -> None:
    """200 of the commits are measured."""
    culprit, noise = commits * 9 // 10 + 7, random.Random(1)
    hashes = made_up.repository(meter.folder, commits, culprit)
    measured = range(0, commits, commits // 200)
    rows = (f"parse,{hashes[at]},{noise.gauss(130 if at >= culprit else 100, 1)},us\n" for at in measured)
    write(meter.folder / "history.csv", ["benchmark,commit,value,unit\n", *rows])
    write(meter.folder / "stepwatch.toml", [f"[lab]\nbuild = 'true'\nmeasure = '{made_up.BENCH}'\n"])
    for command in ["detect history.csv", "ingest history.csv", "analyze", "report 1"]:
        meter.run(command)
    meter.run(f"versus {hashes[0]} main")
    meter.run(f"bisect --good {hashes[0]} --bad main")
    meter.run("bisect --incident 1", "bisect --incident")
    meter.run("work")
    sync(meter)


def checkout(meter: Meter, files: int = 2000, benchmarks: int = 1000) -> None:
    made_up.repository(meter.folder, 2, 1)
    for file in range(files):
        write(meter.folder / f"part{file // 20}/a{file}_test.go", ["func BenchmarkA(b *testing.B) {}\n"])
    write(meter.folder / "go.mod", ["module example.com/widget\n"])
    git(meter.folder, "add", "--all")
    meter.run("init --dry-run --forge github", "init --dry-run")
    write(meter.folder / "printed", made_up.go_results(benchmarks, 5, 30, 1, seed=1))
    write(meter.folder / "stepwatch.toml", ["[lab]\nmeasure = 'cat printed'\n"])
    meter.run("measure")
    meter.run("ci --measure --no-sync --no-issues")


def results(
    meter: Meter, benchmarks: int = 1000, samples: int = 10, files: int = 3, name_length: int = 30
) -> None:
    for side, level in [("old", 1.0), ("new", 1.2)]:
        for file in range(files):
            lines = made_up.go_results(benchmarks, samples, name_length, level, seed=file + int(1000 * level))
            write(meter.folder / side / f"{file}.txt", lines)
    meter.run("read old")
    meter.run("compare old new --markdown comment.md --save saved.json")
    meter.run("explain old")
    meter.run("ingest old --commit c1")
    meter.run("compare c1 new", "compare, stored")
    with made_up.forge() as settings:
        write(meter.folder / "stepwatch.toml", [settings])
        meter.run("post saved.json --pr 1 --dry-run", "post --dry-run")


def folder(meter: Meter, files: int = 1000) -> None:
    """Each file has a benchmark, or a commit, of its own."""
    for file in range(files):
        write(meter.folder / f"results/{file}.txt", [f"BenchmarkCase{file}-8 \t1000\t{100 + file} ns/op\n"])
        rows = (f"case{it},c{file},{START_TIME + 60 * file},{100 + (it * file) % 3}\n" for it in range(10))
        write(meter.folder / f"history/{file}.csv", ["benchmark,commit,time,value\n", *rows])
    for command in ["read results", "compare results results", "detect history", "ingest history"]:
        meter.run(command)


def modes(meter: Meter, runs: int = 1000, columns: int = 10) -> None:
    noise = random.Random(1)

    def row(is_slow: bool) -> str:
        facts = ",".join(f"{noise.gauss(50 + 30 * is_slow * (at == 0), 5):.0f}" for at in range(columns))
        return f"parse,{noise.gauss(160 if is_slow else 100, 2):.2f},ns,{facts}\n"

    header = f"benchmark,value,unit,{','.join(f'fact.f{at}' for at in range(columns))}\n"
    write(meter.folder / "runs.csv", [header, *(row(noise.random() < 0.3) for _ in range(runs))])
    meter.run("explain runs.csv --html modes.html")


def streams(meter: Meter, files: int = 20, events: int = 5000) -> None:
    noise = random.Random(1)
    for file in range(files):
        wait = 2 if file % 3 == 0 else 1
        lines = (
            f'{{"event": "k{at % 4}", "time_ms": {at * wait}, "wait_us": {noise.gauss(wait * 99, 9):.0f}}}\n'
            for at in range(events)
        )
        write(meter.folder / f"runs/{file}.jsonl", lines)
    rows = (f"parse,{noise.gauss(100 if it % 3 else 200, 2):.1f},runs/{it}.jsonl\n" for it in range(files))
    write(meter.folder / "runs.csv", ["benchmark,value,fact.events\n", *rows])
    meter.run("explain runs.csv")
    meter.run("ingest runs.csv --commit c1")


def benchfile(meter: Meter, benchmarks: int = 5, variants: int = 2, runs: int = 20) -> None:
    lines = ["variants:\n", *(f"  v{it}: /bin/true\n" for it in range(variants))]
    lines += ["benchmarks:\n", *(f"  b{it}: input{it}\n" for it in range(benchmarks))]
    write(meter.folder / "bench.yaml", lines)
    meter.run(f"run bench.yaml --runs {runs} --out runs.csv")
    meter.run(f"run bench.yaml --runs {runs} --out runs.csv --resume", "run --resume")


def listings(
    meter: Meter, files: int = 10, methods: int = 500, instructions: int = 40, name_length: int = 30
) -> None:
    """Every tenth method differs in all its instructions."""
    for side, constant in [("old", 8), ("new", 16)]:
        for file in range(files):
            names = (f"C{file}:{benchmark_name(it, name_length)}()" for it in range(methods))
            code = (
                made_up.listing(it, instructions, 8 if at % 10 else constant) for at, it in enumerate(names)
            )
            write(meter.folder / side / f"{file}.dasm", code)
    meter.run("codediff --base old --diff new --md summary.md --tsv methods.tsv")
    meter.run("ingest --code new --commit c1", "ingest --code")


def artifact(meter: Meter, mebibytes: int = 20) -> None:
    write(meter.folder / "trace", (f"{it:08}" * (MIB // 8) for it in range(mebibytes)))
    write(meter.folder / "run.csv", ["benchmark,value\nparse,1\n"])
    meter.run("ingest run.csv --commit c1 --artifact trace=trace")
    meter.run("artifact 1")
    meter.run("copy copy.db")


def tokens(meter: Meter, tokens: int = 20) -> None:
    for number in range(tokens):
        meter.run(f"token create job{number} --scope read", "token create")
    meter.run("token list", "token list")
    meter.run("token revoke 1", "token revoke")


def inputs(meter: Meter, identifiers: int = 500_000, name_length: int = 16, files: int = 200) -> None:
    meter.run(f"inputs generate --count {identifiers} --lengths 3..{name_length}", "inputs generate")
    line = f"let {'x' * name_length} = first + second; // why\n"
    for file in range(files):
        write(meter.folder / f"src/{file}.rs", [line * 500])
    meter.run("inputs measure src", "inputs measure")


WORKLOADS: list[Callable[..., None]] = [
    history,
    long_history,
    flood,
    repository,
    checkout,
    results,
    folder,
    modes,
    streams,
    benchfile,
    listings,
    artifact,
    tokens,
    inputs,
]
